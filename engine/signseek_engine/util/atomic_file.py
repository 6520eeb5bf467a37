"""Atomic file writes: the output path never contains partial content."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from signseek_engine.errors import SignSeekError


class OutputExistsError(SignSeekError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} already exists. Choose another name.")


def check_output_path(path: Path, *, overwrite: bool) -> None:
    """Raise SignSeekError if `write_atomically` would refuse `path`."""
    if path.exists() and not path.is_file():
        raise SignSeekError(f"{path} is a folder or a device. Choose another name.")
    if path.exists(follow_symlinks=False) and not overwrite:
        raise OutputExistsError(path)


@contextmanager
def create_temporary_sibling(path: Path) -> Iterator[Path]:
    """Yield an empty file beside `path`, which is deleted on exit unless the caller renames it.

    It inherits that directory's permissions. A file from `tempfile` would stay owner-only after a
    rename: by its mode, or on Windows by its directory's ACL. If `path` exists, its group and
    others gain no permission.
    """
    temporary_path = path.with_name(f".signseek-{uuid4().hex}.tmp")
    mode = path.stat().st_mode & 0o666 | 0o600 if path.exists() else 0o666
    temporary_path.touch(mode, exist_ok=False)
    try:
        yield temporary_path
    finally:
        temporary_path.unlink(missing_ok=True)


@contextmanager
def write_atomically(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """Yield an empty temporary file, which is renamed to `path` if the block succeeds.

    A symlink is followed.

    Raises:
        OutputExistsError: If `overwrite` is false and `path` exists, before or after the block.
        SignSeekError: In place of any OSError.
    """
    check_output_path(path, overwrite=overwrite)
    try:
        target_path = path.resolve()
        with create_temporary_sibling(target_path) as temporary_path:
            yield temporary_path
            with temporary_path.open("r+b") as file:
                os.fsync(file.fileno())
            if overwrite:
                temporary_path.replace(target_path)
            else:
                _rename_exclusively(temporary_path, path)
    except OSError as error:
        raise SignSeekError(
            f"{path} was not written: {error.strerror}. Check that its folder exists and has "
            "room, and that no other program has the file open."
        ) from error


def write_bytes_atomically(path: Path, data: bytes, *, overwrite: bool) -> None:
    with write_atomically(path, overwrite=overwrite) as temporary_path:
        temporary_path.write_bytes(data)


def _rename_exclusively(source_path: Path, target_path: Path) -> None:
    """Reserve `target_path` with O_EXCL. A hard link would do it in one step, but FAT has none."""
    try:
        target_path.touch(exist_ok=False)
    except FileExistsError:
        raise OutputExistsError(target_path) from None
    try:
        source_path.replace(target_path)
    except OSError:
        target_path.unlink()
        raise
