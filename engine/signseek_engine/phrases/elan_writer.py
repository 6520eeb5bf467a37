"""Export of a recognised phrase as an ELAN annotation file."""

import mimetypes
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from pympi.Elan import Eaf, etree, to_adocument

from signseek_engine.clips.clip import is_pose_file
from signseek_engine.phrases.recogniser import RecognisedSegment
from signseek_engine.util.atomic_file import write_bytes_atomically

GLOSS_TIER = "Gloss"
OTHER_MATCHES_TIER = "Other matches"
MAX_MATCHES_PER_SIGN = 5  # total across both tiers

_INVALID_XML_CHARACTER_PATTERN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def build_elan_document(segments: Sequence[RecognisedSegment], clip_path: Path | None) -> bytes:
    """Return EAF XML that links the video, if any, by its absolute path and by its file name."""
    document = Eaf(author="SignSeek")
    document.remove_tier("default")
    document.add_tier(GLOSS_TIER)
    document.add_tier(OTHER_MATCHES_TIER)
    if clip_path and not is_pose_file(clip_path):
        # ELAN strips the scheme and opens the rest as a path, without percent-decoding it.
        urls = unquote(clip_path.resolve().as_uri()), f"./{clip_path.name}"
        mime_type = mimetypes.guess_type(clip_path)[0] or "video/*"
        document.add_linked_file(
            *(_INVALID_XML_CHARACTER_PATTERN.sub("?", url) for url in urls), mime_type
        )
    for segment in segments:
        glosses = [match.gloss for match in segment.matches[:MAX_MATCHES_PER_SIGN]]
        if segment.gloss in glosses:
            glosses.remove(segment.gloss)
        top_gloss, *other_glosses = (
            _INVALID_XML_CHARACTER_PATTERN.sub("?", gloss) for gloss in (segment.gloss, *glosses)
        )
        range_milliseconds = round(segment.start_seconds * 1000), round(segment.end_seconds * 1000)
        document.add_annotation(GLOSS_TIER, *range_milliseconds, top_gloss)
        if other_glosses:
            document.add_annotation(
                OTHER_MATCHES_TIER, *range_milliseconds, "; ".join(other_glosses)
            )
    xml_bytes: bytes = etree.tostring(to_adocument(document), "UTF-8", xml_declaration=True)
    return xml_bytes


def write_elan_file(
    segments: Sequence[RecognisedSegment], clip_path: Path, output_path: Path
) -> None:
    """Write an EAF file. Never overwrite `output_path`, which may contain manual annotations."""
    write_bytes_atomically(output_path, build_elan_document(segments, clip_path), overwrite=False)
