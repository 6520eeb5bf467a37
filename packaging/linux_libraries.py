"""Removal of the duplicate libraries in the Linux bundle."""

import re
import subprocess
from pathlib import Path

_FFMPEG_NAME_PATTERN = re.compile(r"(libav(?:codec|format|util)|libswscale)-\w+(\.so\.\d+)\..+")


def share_ffmpeg(internal_directory: Path) -> None:
    """Replace OpenCV's FFmpeg, which SignSeek never calls, with links to that of PyAV.

    OpenCV does not load without it. Libraries of one major version have the same ABI.
    """
    opencv_directory = internal_directory / "opencv_python_headless.libs"
    for path in sorted(opencv_directory.iterdir()):
        if match := _FFMPEG_NAME_PATTERN.fullmatch(path.name):
            pattern = f"av.libs/{match[1]}-*{match[2]}.*"
            if not (replacements := list(internal_directory.glob(pattern))):
                raise SystemExit(
                    f"OpenCV needs {path.name}, but no file matches {pattern}. "
                    "Pin PyAV and OpenCV to one major version of FFmpeg in constraints.txt."
                )
            path.unlink()
            path.symlink_to(Path("..", "av.libs", replacements[0].name))
    required_names = _list_required_names(internal_directory / "cv2/cv2.abi3.so", opencv_directory)
    for path in sorted(opencv_directory.iterdir()):
        if path.name not in required_names:
            path.unlink()
            (internal_directory / path.name).unlink()  # PyInstaller's link to it


def _list_required_names(library_path: Path, directory: Path) -> set[str]:
    """Return the libraries in `directory` that `library_path` loads, directly or not."""
    headers = subprocess.check_output(["objdump", "--private-headers", library_path], text=True)
    names = {name for name in re.findall(r"NEEDED +(\S+)", headers) if (directory / name).exists()}
    return names.union(*(_list_required_names(directory / name, directory) for name in names))
