"""File reading with user-facing errors, and the location of the user's data directory."""

from pathlib import Path
from typing import BinaryIO

from platformdirs import user_data_path

from signseek_engine.errors import UnreadableFileError


def open_for_reading(path: Path) -> BinaryIO:
    try:
        if not path.exists():
            raise UnreadableFileError("The file does not exist. Check its name and folder.")
        if not path.is_file():
            raise UnreadableFileError("This is a folder or a device. Choose a file.")
        if path.stat().st_size == 0:
            raise UnreadableFileError("The file is empty. Copy or record it again.")
        return path.open("rb")
    except OSError as error:
        raise UnreadableFileError(f"The file cannot be opened: {error.strerror}.") from error


def read_limited_bytes(path: Path, max_megabytes: int) -> bytes:
    with open_for_reading(path) as file:
        if path.stat().st_size > max_megabytes * 2**20:
            raise UnreadableFileError(f"The file is larger than the limit of {max_megabytes} MB.")
        return file.read()


def get_user_data_directory() -> Path:
    return user_data_path("SignSeek", appauthor=False)


def sanitise_file_name(name: str) -> str:
    """Replace undecodable bytes in a file name, which cannot be stored or printed."""
    return name.encode(errors="replace").decode()
