"""Reader for the gloss tiers of an ELAN file. Each annotation is a time range in a video."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from pympi.Elan import Eaf

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.clip_locator import ClipLocator
from signseek_engine.import_formats.column_mapping import format_name_list
from signseek_engine.import_formats.options import ElanTier, ImportOptions, ParsedSource
from signseek_engine.import_formats.row import ClipRange, ImportRow, TimeUnit
from signseek_engine.metadata.credit import Credit
from signseek_engine.metadata.glosses import make_gloss_key, normalise_text, to_search_text
from signseek_engine.util.filesystem import read_limited_bytes, sanitise_file_name

MAX_ELAN_FILE_MEGABYTES = 50  # 200,000 annotations

_FORMAT_DESCRIPTION = "an ELAN file"
_GLOSS_TIER_PATTERN = re.compile(r"glos|lexem|^(signs?|both|left|right|[lr]h|(left|right) hand)$")
_NON_GLOSS_TIER_PATTERN = re.compile(r"mouth|transl|comment|note|free|literal")
_NO_TIMES_MESSAGE = (
    "It has no times of its own. Choose a tier with one gloss for each stretch of video."
)
_UNLABELLED_PATTERN = re.compile(r"\?+")

# An annotation's value, and its start and end in milliseconds unless they are unset or shared.
_Annotation = tuple[str, tuple[int, int] | None]


def read_elan_file(path: Path, options: ImportOptions) -> ParsedSource:
    read_limited_bytes(path, MAX_ELAN_FILE_MEGABYTES)  # raises a specific error if unreadable
    try:
        document = Eaf(path.absolute(), suppress_version_warning=True)
        annotations_by_tier = {
            name: list(_iter_annotations(document, name)) for name in document.tiers
        }
        offsets_ms = [int(media.get("TIME_ORIGIN", 0)) for media in document.media_descriptors]
    except Exception as error:  # pympi raises Exception itself
        raise UnreadableFileError(
            "The ELAN file is damaged or cut short. Open it in ELAN and save it again."
        ) from error
    non_empty_tiers = {
        name: annotations
        for name, annotations in annotations_by_tier.items()
        if any(value for value, _ in annotations)
    }
    if not non_empty_tiers:
        raise UnreadableFileError("The ELAN file has no annotations. Gloss it in ELAN first.")
    parents_by_tier = {name: document.tiers[name][2].get("PARENT_REF") for name in non_empty_tiers}
    selected_tiers = select_tiers(parents_by_tier, options.tiers)
    tiers = [
        ElanTier(name, len(annotations), annotations[0][0], name in selected_tiers)
        for name, annotations in non_empty_tiers.items()
    ]
    if not selected_tiers:
        message = format_tier_question(tiers)
        return ParsedSource(_FORMAT_DESCRIPTION, [], tiers=tiers, missing_option_message=message)
    rows = []
    for name in selected_tiers:
        signer = normalise_text(document.tiers[name][2].get("PARTICIPANT", ""))
        licence = normalise_text(" ".join(text or url for text, url in document.licenses))
        template_row = ImportRow(None, "", Credit(signer, sanitise_file_name(path.name), licence))
        offset_ms = 0
        try:
            video_path, media_index = _find_tier_video(document, name, path, options.videos)
            template_row = replace(template_row, path=video_path)
            offset_ms = sum(offsets_ms[media_index : media_index + 1])
        except UnreadableFileError as error:
            template_row = replace(template_row, error_message=str(error))
        rows += [
            _build_row(template_row, name, annotation, offset_ms)
            for annotation in non_empty_tiers[name]
        ]
    return ParsedSource(_FORMAT_DESCRIPTION, deduplicate_two_handed_rows(rows), tiers=tiers)


def format_tier_question(tiers: list[ElanTier]) -> str:
    tier_names = format_name_list([tier.name for tier in tiers], 40)
    return f"Choose the tiers that hold the glosses, from: {tier_names}."


def _iter_annotations(document: Eaf, tier_name: str) -> Iterator[_Annotation]:
    """Yield a tier's annotations.

    A reference annotation inherits the times of its root, unless others on the tier share that
    root.
    """
    aligned, references = document.tiers[tier_name][:2]
    root_ids = {
        annotation_id: _find_root_annotation(document, annotation_id)
        for annotation_id in (*aligned, *references)
    }
    counts_by_root = Counter(root_ids.values())
    for annotation_id, root_id in root_ids.items():
        value = (
            aligned[annotation_id][2] if annotation_id in aligned else references[annotation_id][1]
        )
        slots = document.tiers[document.annotations[root_id]][0][root_id][:2]
        start, end = (document.timeslots[slot] for slot in slots)
        has_own_times = counts_by_root[root_id] == 1 and None not in (start, end) and start < end
        yield normalise_text(value), (start, end) if has_own_times else None


def _find_root_annotation(document: Eaf, annotation_id: str) -> str:
    for _ in document.tiers:  # each step leads to a parent tier
        if reference := document.tiers[document.annotations[annotation_id]][1].get(annotation_id):
            annotation_id = reference[0]
        else:
            break
    return annotation_id


def select_tiers(
    parents_by_tier: Mapping[str, str | None], requested_tiers: tuple[str, ...] | None
) -> list[str]:
    """Return the names of the tiers to import.

    The default is each tier that is named like a gloss tier and is not a child of another such
    tier. Children usually contain translations of the glosses.
    """
    non_empty_tiers = list(parents_by_tier)
    if requested_tiers is not None:
        tiers_by_name = {make_gloss_key(name): name for name in non_empty_tiers}
        tiers_by_name |= {name: name for name in non_empty_tiers}
        for name in requested_tiers:
            if name not in tiers_by_name and make_gloss_key(name) not in tiers_by_name:
                raise UnreadableFileError(
                    f"It has no annotations on a tier “{name}”, only on: "
                    f"{format_name_list(non_empty_tiers, 40)}."
                )
        return list(
            dict.fromkeys(
                tiers_by_name.get(name) or tiers_by_name[make_gloss_key(name)]
                for name in requested_tiers
            )
        )
    gloss_tiers = [
        name
        for name in non_empty_tiers
        if _GLOSS_TIER_PATTERN.search(to_search_text(name))
        and not _NON_GLOSS_TIER_PATTERN.search(to_search_text(name))
    ]
    root_tiers = [name for name in gloss_tiers if parents_by_tier[name] not in gloss_tiers]
    return root_tiers or (non_empty_tiers if len(non_empty_tiers) == 1 else [])


def _find_tier_video(
    document: Eaf, tier_name: str, elan_path: Path, video_location: Path | None
) -> tuple[Path, int]:
    """Return the path of a tier's video, and its index in `document.media_descriptors`."""
    names_by_index = {}
    for media_index, media in enumerate(document.media_descriptors):
        relative_url = media.get("RELATIVE_MEDIA_URL", "").removeprefix("file:").lstrip("/")
        url = media.get("MEDIA_URL", "")
        # ELAN does not percent-encode a path, and other tools do.
        names = [
            relative_url,
            unquote(relative_url),
            url,
            url.replace("%", "%25"),
            Path(relative_url).name,
        ]
        if any(names) and not media.get("MIME_TYPE", "").startswith("audio"):
            names_by_index[media_index] = list(filter(None, names))
    if video_location and video_location.is_file():
        matching_indices = (
            index
            for index, names in names_by_index.items()
            if video_location.name in (Path(name).name for name in names)
        )
        return video_location, next(matching_indices, next(iter(names_by_index), 0))
    # The DGS Corpus records the signer of the tiers `..._A` in `..._1a1.mp4`, and so on.
    camera_pattern = re.compile(rf"_1{re.escape(tier_name[-1:].lower())}1\.\w+$")
    signer_media = {
        index: names
        for index, names in names_by_index.items()
        if tier_name[-2:-1] == "_" and camera_pattern.search(names[0])
    }
    clip_locator = ClipLocator(elan_path, video_location)
    names_by_index = signer_media or names_by_index or {0: [elan_path.stem]}
    existing_indices = (
        media_index
        for media_index, names in names_by_index.items()
        if any(map(clip_locator.find_existing_clip, names))
    )
    media_index = next(existing_indices, next(iter(names_by_index)))
    return clip_locator.resolve_clip_path(*names_by_index[media_index]), media_index


def _build_row(
    template_row: ImportRow, tier_name: str, annotation: _Annotation, offset_ms: int
) -> ImportRow:
    value, times = annotation
    row = replace(
        template_row,
        gloss="" if _UNLABELLED_PATTERN.fullmatch(value) else value,
        source_location=f"Tier {tier_name}",
    )
    if times is None:
        return replace(row, error_message=_NO_TIMES_MESSAGE)
    clip_range = ClipRange(times[0] + offset_ms, times[1] + offset_ms, TimeUnit.MILLISECONDS)
    return replace(
        row,
        clip_range=clip_range,
        source_location=f"{row.source_location} at {times[0] / 1000:.2f} s",
    )


def deduplicate_two_handed_rows(rows: list[ImportRow]) -> list[ImportRow]:
    """Remove overlapping duplicates: a two-handed sign may be glossed on each hand's tier."""
    end_times: dict[tuple[str, str, Path | None], float] = defaultdict(float)
    unique_rows = []
    for row in sorted(rows, key=lambda row: row.clip_range.start if row.clip_range else 0):
        sign_key = make_gloss_key(row.gloss), row.credit.signer, row.path
        if not row.clip_range or row.clip_range.start >= end_times[sign_key]:
            unique_rows.append(row)
            end_times[sign_key] = row.clip_range.end if row.clip_range else end_times[sign_key]
    return unique_rows
