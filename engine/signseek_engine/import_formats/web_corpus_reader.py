"""Formats of WLASL and MS-ASL, whose JSON lists refer to videos on the web."""

import math
from dataclasses import replace

from signseek_engine.import_formats.clip_locator import ClipLocator
from signseek_engine.import_formats.clip_ranges import read_video_length
from signseek_engine.import_formats.column_mapping import ImportField
from signseek_engine.import_formats.corpus_format import CellGetter, CorpusFormat
from signseek_engine.import_formats.row import ClipRange, ImportRow, TimeUnit
from signseek_engine.metadata.credit import Credit

_WLASL_FRAME_RATE = 25  # WLASL numbers frames from 1 at this rate, whatever the video's own
_LENGTH_TOLERANCE_SECONDS = 0.1


def _complete_wlasl_row(row: ImportRow, get_cell: CellGetter, _: ClipLocator) -> ImportRow:
    row = _add_credit(row, get_cell, ", ".join(filter(None, ["WLASL", get_cell("source")])))
    if not (frames := row.clip_range):
        return row
    clip_range = ClipRange(
        max(0, frames.start - 1) / _WLASL_FRAME_RATE, frames.end / _WLASL_FRAME_RATE
    )
    # WLASL's preprocessing cuts each sign from its video, and names the clip by `video_id`.
    is_named_by_id = row.path and row.path.stem == get_cell("video_id")
    if is_named_by_id and _is_already_cut(row, clip_range):
        return replace(row, clip_range=None)
    return replace(row, clip_range=clip_range)


def _is_already_cut(row: ImportRow, clip_range: ClipRange) -> bool:
    if not (clip_range.start and clip_range.end < math.inf and row.path):
        return False
    length = read_video_length(row.path)
    return length is None or length.seconds < max(
        clip_range.end - _LENGTH_TOLERANCE_SECONDS,
        clip_range.end - clip_range.start + _LENGTH_TOLERANCE_SECONDS,
    )


def _add_credit(row: ImportRow, get_cell: CellGetter, source: str) -> ImportRow:
    signer_id = get_cell("signer_id")
    signer = f"{source.partition(',')[0]} signer {signer_id}" if signer_id.isdecimal() else ""
    credit = Credit(row.credit.signer or signer, row.credit.source or source, row.credit.licence)
    return replace(row, credit=credit)


WLASL_FORMAT = CorpusFormat(
    "a WLASL list",
    {
        ImportField.GLOSS: "gloss",
        ImportField.FILE: "video_id",
        ImportField.START: "frame_start",
        ImportField.END: "frame_end",
    },
    ["instance_id"],
    _complete_wlasl_row,
    TimeUnit.FRAMES,
    fallback_file_heading="url",
    directory_names=("raw_videos_mp4", "raw_videos"),
)
# The JSON nests each gloss's clips, and a sheet that is made from it numbers them.
WLASL_JSON_FORMAT = replace(WLASL_FORMAT, required_headings=["instances"])
MS_ASL_FORMAT = CorpusFormat(
    "an MS-ASL list",
    {
        ImportField.GLOSS: "text",
        ImportField.FILE: "url",
        ImportField.START: "start_time",
        ImportField.END: "end_time",
    },
    ["label", "signer_id"],
    lambda row, get_cell, _: _add_credit(row, get_cell, "MS-ASL"),
    TimeUnit.SECONDS,
    fallback_file_heading="file",
)
