"""The camera line of `signseek check`."""

import sys

from PySide6.QtCore import Qt

from signseek.camera_access import (
    BUNDLE_REQUIRED_MESSAGE,
    PERMISSION_DENIED_MESSAGE,
    append_privacy_hint,
)


def format_camera_report(device_names: list[str], permission: Qt.PermissionStatus) -> str:
    if not device_names:
        return append_privacy_hint("none found. Videos can still be looked up.")
    names = ", ".join(device_names)
    if permission is Qt.PermissionStatus.Denied:
        return f"{names}. {PERMISSION_DENIED_MESSAGE}"
    # Of the desktop systems, only macOS reports Undetermined.
    if permission is Qt.PermissionStatus.Undetermined and not getattr(sys, "frozen", False):
        return f"{names}. {BUNDLE_REQUIRED_MESSAGE}"
    return names
