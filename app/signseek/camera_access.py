"""Error messages for camera access that the operating system denies."""

import sys

PERMISSION_DENIED_MESSAGE = (
    "SignSeek may not use the camera. Allow it in the system's privacy settings, "
    "or open a video or try the sample."
)
# Qt requests the permission only if Info.plist has a camera usage description. Python's has none.
BUNDLE_REQUIRED_MESSAGE = (
    "On macOS only the SignSeek app can ask for the camera, and Python cannot. Install the app, "
    "or build it with “python packaging/build.py”. Videos can still be looked up."
)
_WINDOWS_PRIVACY_HINT = (
    "Windows may be blocking the camera: in Settings > Privacy & security > Camera, "
    "turn on camera access, also for desktop apps."
)


def append_privacy_hint(message: str) -> str:
    """Return `message`, followed on Windows by a hint about the camera privacy setting.

    On Windows, Qt reports a camera that this setting blocks as absent, not as denied.
    """
    return f"{message} {_WINDOWS_PRIVACY_HINT}" if sys.platform == "win32" else message
