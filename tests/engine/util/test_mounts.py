from pathlib import PurePosixPath

import pytest

from signseek_engine.util.mounts import has_local_mount, parse_linux_mounts, parse_macos_mounts

LINUX_MOUNTS = r"""/dev/sda1 / ext4 rw,relatime 0 0
//server/class /mnt/class\040share cifs rw 0 0
server:/home /home nfs4 rw 0 0
/dev/sdb1 /home/usb vfat rw 0 0
"""
MACOS_MOUNTS = """/dev/disk3s1s1 on / (apfs, sealed, local, read-only, journaled)
/dev/disk3s5 on /System/Volumes/Data (apfs, local, journaled, nobrowse)
//user@server/class on /Volumes/Class (2) (smbfs, nodev, nosuid, mounted by user)
server:/signs on /System/Volumes/Data/mnt/signs (nfs)
"""


@pytest.mark.parametrize(
    ("directory", "expected"),
    [("/mnt/class", True), ("/mnt/class share", False), ("/home/a", False), ("/home/usb", True)],
)
def test_innermost_linux_mount_determines_locality(directory, expected):
    mounts = dict(parse_linux_mounts(LINUX_MOUNTS))
    assert has_local_mount(PurePosixPath(directory, "class.db"), mounts) is expected


@pytest.mark.parametrize(
    ("directory", "expected"),
    [("/Users/a", True), ("/Volumes/Class (2)", False), ("/mnt/signs", False)],
)
def test_innermost_macos_mount_determines_locality(directory, expected):
    mounts = dict(parse_macos_mounts(MACOS_MOUNTS))
    assert has_local_mount(PurePosixPath(directory, "class.db"), mounts) is expected
