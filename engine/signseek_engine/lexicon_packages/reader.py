"""Reader for packages: zip archives of a manifest, and of videos and tracks named by hash.

No member is extracted to disk, and no member name is used as a path.
"""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np
from sqlalchemy import Table

from signseek_engine.clips.recording import MAX_VIDEO_MEGABYTES, compute_content_hash
from signseek_engine.errors import UnreadableFileError
from signseek_engine.lexicon.schema import tracks
from signseek_engine.lexicon_packages.manifest import (
    MAX_MANIFEST_MEGABYTES,
    PackageManifest,
    make_damaged_package_error,
    parse_manifest,
)
from signseek_engine.tracking.track import MAX_COORDINATE_MAGNITUDE, POINT_COUNT, Track
from signseek_engine.util.filesystem import open_for_reading
from signseek_engine.video import MAX_VIDEO_SECONDS

MANIFEST_FILE_NAME = "manifest.json"
MAX_TRACK_MEGABYTES = 100  # unpacked: ten minutes at 240 fps
# Videos and tracks are already compressed, so zip compression barely reduces them.
MAX_COMPRESSION_RATIO = 2

NOT_A_PACKAGE_MESSAGE = "The file is not a SignSeek package, or was cut short. Ask for a new copy."
# zipfile raises RuntimeError for an encrypted member or an unsupported compression method.
_ZIP_ERRORS = (BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError, zlib.error)


def make_media_member_name(table: Table, media_hash: str) -> str:
    return f"{table.name}/{media_hash}"


class PackageReader:
    def __init__(self, archive: ZipFile, manifest: PackageManifest) -> None:
        self._archive = archive
        self.manifest = manifest

    def read_media(self, table: Table, media_hash: str) -> bytes:
        """Return the data of a video or track.

        Raises:
            UnreadableFileError: If the member is unreadable, does not match `media_hash`, or is
                an invalid track.
        """
        max_megabytes = MAX_TRACK_MEGABYTES if table is tracks else MAX_VIDEO_MEGABYTES
        try:
            data = _read_zip_member(
                self._archive, make_media_member_name(table, media_hash), max_megabytes
            )
        except _ZIP_ERRORS as error:
            raise make_damaged_package_error(
                f"one of its {table.name} is missing or cannot be read"
            ) from error
        if compute_content_hash(data) != media_hash:
            raise make_damaged_package_error(f"one of its {table.name} has been changed")
        if table is tracks and not _is_valid_track(data):
            raise make_damaged_package_error("one of its tracks is not a track")
        return data


@contextmanager
def open_package(path: Path) -> Iterator[PackageReader]:
    with open_for_reading(path) as file:
        try:
            archive = ZipFile(file)
            max_bytes = MAX_COMPRESSION_RATIO * path.stat().st_size + MAX_MANIFEST_MEGABYTES * 2**20
            if not _is_within_unpacked_limit(archive, max_bytes):
                raise make_damaged_package_error(
                    "it is not packed as SignSeek packs it, or unpacks to far too much"
                )
            manifest = parse_manifest(
                _read_zip_member(archive, MANIFEST_FILE_NAME, MAX_MANIFEST_MEGABYTES)
            )
        except _ZIP_ERRORS as error:
            raise UnreadableFileError(NOT_A_PACKAGE_MESSAGE) from error
        with archive:
            yield PackageReader(archive, manifest)


def read_manifest(path: Path) -> PackageManifest:
    with open_package(path) as package:
        return package.manifest


def _is_within_unpacked_limit(archive: ZipFile, max_bytes: int) -> bool:
    """Return whether `archive` decompresses to at most `max_bytes`.

    Only stored and deflated members qualify: with other methods, zipfile may decompress more than a
    member's declared size.
    """
    members = archive.infolist()
    is_bounded = all(member.compress_type in (ZIP_STORED, ZIP_DEFLATED) for member in members)
    return is_bounded and sum(member.file_size for member in members) <= max_bytes


def _read_zip_member(archive: ZipFile, name: str, max_megabytes: int) -> bytes:
    size = archive.getinfo(name).file_size
    if size > max_megabytes * 2**20:
        raise make_damaged_package_error(
            f"a part of it is larger than the limit of {max_megabytes} MB"
        )
    with archive.open(name) as member:
        # An explicit size bounds memory use even if the declared size is false.
        return member.read(size)


def _is_valid_track(data: bytes) -> bool:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            if not _is_within_unpacked_limit(archive, MAX_TRACK_MEGABYTES * 2**20):
                return False
            if not data.startswith(b"PK") or archive.namelist() != ["times.npy", "points.npy"]:
                return False
            # numpy would read a member in any other format entirely into memory.
            for name in archive.namelist():
                with archive.open(name) as member:
                    if np.lib.format.read_magic(member) != (1, 0):
                        return False
        track = Track.from_bytes(data)  # rejects pickles
    except Exception:  # numpy parses a header as Python, so it may raise any exception
        return False
    times = track.times
    points = track.points
    return bool(
        times.dtype in (np.float32, np.float64)
        and points.dtype == np.float32
        and times.ndim == 1
        and len(times) > 0
        and points.shape == (len(times), POINT_COUNT, 3)
        and np.isfinite(times).all()
        and (np.diff(times) > 0).all()
        and times[-1] <= times[0] + MAX_VIDEO_SECONDS
        and not (np.abs(points[np.isfinite(points)]) > MAX_COORDINATE_MAGNITUDE).any()
    )
