"""Detection of local file systems, which SQLite's WAL mode requires."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath, PurePosixPath

# An allowlist: an unknown type, such as FUSE or a virtual machine's mount, may be remote.
_LOCAL_TYPES = {
    *("apfs", "bcachefs", "btrfs", "exfat", "ext2", "ext3", "ext4", "f2fs", "hfs"),
    *("msdos", "ntfs3", "overlay", "tmpfs", "vfat", "xfs", "zfs"),
}
_LINUX_MOUNT = re.compile(r"^\S+ (\S+) (\S+)", re.MULTILINE)
_MACOS_MOUNT = re.compile(r"^.+? on (/.*) \((\w+)[^()]*\)$", re.MULTILINE)
_OCTAL_ESCAPE = re.compile(r"\\([0-7]{3})")


def is_on_local_file_system(path: Path) -> bool:
    resolved_path = path.resolve()  # on Windows, converts a mapped drive to a UNC path
    if sys.platform == "win32":
        return not resolved_path.drive.startswith("\\\\")
    try:
        if sys.platform == "darwin":
            output = subprocess.check_output(["/sbin/mount"], errors="surrogateescape")
            mounts = dict(parse_macos_mounts(output))
        else:
            output = Path("/proc/self/mounts").read_text(errors="surrogateescape")
            mounts = dict(parse_linux_mounts(output))
    except OSError, subprocess.CalledProcessError:
        return False
    return has_local_mount(resolved_path, mounts)


def parse_linux_mounts(output: str) -> Iterator[tuple[PurePath, str]]:
    """Yield each mount point and its file system type."""
    for escaped_path, file_system_type in _LINUX_MOUNT.findall(output):
        mount_point = _OCTAL_ESCAPE.sub(lambda match: chr(int(match[1], 8)), escaped_path)
        yield PurePosixPath(mount_point), file_system_type


def parse_macos_mounts(output: str) -> Iterator[tuple[PurePath, str]]:
    """Yield each mount point and its file system type."""
    for mount_point, file_system_type in _MACOS_MOUNT.findall(output):
        yield PurePosixPath(mount_point), file_system_type
        # A firmlink exposes a mount on the data volume without this prefix.
        yield PurePosixPath(mount_point.removeprefix("/System/Volumes/Data")), file_system_type


def has_local_mount(path: PurePath, mounts: dict[PurePath, str]) -> bool:
    """Return whether the innermost mount that contains `path` has a local type."""
    return next((mounts[parent] for parent in path.parents if parent in mounts), "") in _LOCAL_TYPES
