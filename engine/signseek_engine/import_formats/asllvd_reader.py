"""The two spreadsheet formats of the ASL Lexicon Video Dataset (ASLLVD).

Each row is a frame range within a long scene video.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.clip_locator import ClipLocator
from signseek_engine.import_formats.column_mapping import ImportField
from signseek_engine.import_formats.corpus_format import CellGetter, CorpusFormat
from signseek_engine.import_formats.row import ImportRow, TimeUnit
from signseek_engine.metadata.description import ONE_HAND, TWO_HANDS, Aspect

_ASLLVD_SOURCE = "ASLLVD, Boston University"
_SIGN_BANK_FRAME_HEADING_SUFFIX = "frame of the sign (relative to full videos)"
_SCENE_FILE_PATTERN = re.compile(r"(.+)[_/]scene(\d+)-camera1(\.\w+)?")
_SESSION_SIGNER_PATTERN = re.compile(r"\d_([A-Z][a-z]+)")  # ASL_2011_06_08_Brady
_MANGLED_QUOTES_PATTERN = re.compile(r'\\(.+)\\"(.*)"')  # the Sign Bank exports "WHAT" as \WHAT\""
# In each list, the second and fourth headings are for the weak hand.
_TOKEN_HANDSHAPE_HEADINGS = ["D Start HS", "N-D Start HS", "D End HS", "N-D End HS"]
_SIGN_BANK_HANDSHAPE_HEADINGS = [
    f"{hand} {end} handshape" for end in ("start", "end") for hand in ("Dominant", "Non-dominant")
]


def _complete_asllvd_token_row(
    row: ImportRow, get_cell: CellGetter, clip_locator: ClipLocator
) -> ImportRow:
    handshapes = [get_cell(heading) for heading in _TOKEN_HANDSHAPE_HEADINGS]
    return _complete_scene_row(
        row, get_cell("Session"), get_cell("Scene"), handshapes, clip_locator
    )


def _complete_sign_bank_row(
    row: ImportRow, get_cell: CellGetter, clip_locator: ClipLocator
) -> ImportRow:
    if not (scene_match := _SCENE_FILE_PATTERN.fullmatch(name := get_cell("full video file"))):
        raise UnreadableFileError(f"“{name}” is not the name of a scene's front view.")
    signer = row.credit.signer or "".join(_SESSION_SIGNER_PATTERN.findall(scene_match[1])[:1])
    gloss = _MANGLED_QUOTES_PATTERN.sub(r'"\1"\2', row.gloss)
    row = replace(row, gloss=gloss, credit=replace(row.credit, signer=signer))
    return _complete_scene_row(
        row,
        scene_match[1],
        scene_match[2],
        [get_cell(heading) for heading in _SIGN_BANK_HANDSHAPE_HEADINGS],
        clip_locator,
    )


def _complete_scene_row(
    row: ImportRow, session: str, scene: str, handshapes: Sequence[str], clip_locator: ClipLocator
) -> ImportRow:
    """Add the scene video's path, the credit and the handshapes.

    The video is in its session's directory or has the session as a name prefix. It may have been
    converted from `.mov` to another format.
    """
    if not row.clip_range:
        raise UnreadableFileError("It has no start and end. Fill in both frames.")
    stems = [f"{session}{separator}scene{scene}-camera1" for separator in "_/"]
    names = [stem + suffix for suffix in (".mov", "") for stem in stems]
    hands = {Aspect.HANDS: TWO_HANDS if any(handshapes[1::2]) else ONE_HAND}
    return replace(
        row,
        path=row.path or clip_locator.resolve_clip_path(*names),
        credit=replace(row.credit, source=row.credit.source or _ASLLVD_SOURCE),
        stated={**hands, **row.stated} if any(handshapes) else row.stated,
        coding={
            name: handshape
            for name, handshape in zip(_SIGN_BANK_HANDSHAPE_HEADINGS, handshapes, strict=True)
            if handshape
        },
    )


ASLLVD_TOKENS_FORMAT = CorpusFormat(
    "the ASLLVD token sheet",
    {
        ImportField.GLOSS: "Main New Gloss",
        ImportField.SIGNER: "Consultant",
        ImportField.START: "Start",
        ImportField.END: "End",
    },
    ["Session", "Scene", *_TOKEN_HANDSHAPE_HEADINGS],
    _complete_asllvd_token_row,
    TimeUnit.FRAMES,
    lambda get_cell: not (get_cell("Session") + get_cell("Start")).strip("=-"),
)
ASLLVD_SIGN_BANK_FORMAT = CorpusFormat(
    "the Sign Bank's list of ASLLVD signs",
    {
        ImportField.GLOSS: "main entry gloss label",
        ImportField.START: f"start {_SIGN_BANK_FRAME_HEADING_SUFFIX}",
        ImportField.END: f"end {_SIGN_BANK_FRAME_HEADING_SUFFIX}",
    },
    ["full video file", *_SIGN_BANK_HANDSHAPE_HEADINGS],
    _complete_sign_bank_row,
    TimeUnit.FRAMES,
)
