"""Input that exceeds a limit is rejected by its header or size, with bounded memory use."""

import tracemalloc
from contextlib import suppress
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from signseek_engine.clips.clip import read_clip
from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.import_formats.workbook import MAX_UNPACKED_WORKBOOK_MEGABYTES
from signseek_engine.video import read_frames
from tests.support.videos import write_video

MAX_PEAK_MEMORY_BYTES = 5_000_000


def is_rejected_within_memory_limit(read_file, path, message):
    with pytest.raises(UnreadableFileError, match=message):
        read_file(path)  # a warm-up, so that lazy imports are not measured
    tracemalloc.start()
    try:
        with suppress(UnreadableFileError):
            read_file(path)
        return tracemalloc.get_traced_memory()[1] < MAX_PEAK_MEMORY_BYTES
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "read_file"),
    [
        *((f"a.{extension}", read_import_source) for extension in ("csv", "xlsx", "eaf")),
        ("a.pose", read_clip),
    ],
)
def test_oversized_file_is_not_read(tmp_path, name, read_file):
    with (tmp_path / name).open("wb") as file:
        file.truncate(2**30)
    assert is_rejected_within_memory_limit(read_file, tmp_path / name, "larger than the limit")


def test_oversized_workbook_is_not_decompressed(tmp_path):
    with ZipFile(tmp_path / "a.xlsx", "w", ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.filelist[0].file_size = (MAX_UNPACKED_WORKBOOK_MEGABYTES + 1) * 2**20
    assert is_rejected_within_memory_limit(
        read_import_source, tmp_path / "a.xlsx", "unpacks to more"
    )


def test_frame_larger_than_8k_is_rejected(tmp_path):
    path = write_video(tmp_path / "a.gif", [np.zeros((16, 16, 3), np.uint8)] * 6, codec="gif")
    data = path.read_bytes()
    path.write_bytes(data[:6] + (9000).to_bytes(2, "little") * 2 + data[10:])
    with pytest.raises(UnreadableFileError, match="larger than 8K"):
        next(read_frames(path))
