"""Conversion of Anki's "Notes in Plain Text" export to a table.

The export has `#key:value` lines, and then one note per record. Its fields have no names.
"""

import csv
import html
import io
import re
from collections.abc import Iterator, Sequence

from platformdirs import user_data_path

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.column_inference import is_class_number_column
from signseek_engine.import_formats.column_mapping import format_name_list, guess_column_mapping
from signseek_engine.import_formats.directory_reader import has_clip_suffix
from signseek_engine.import_formats.table import (
    MAX_HEADER_SEARCH_LINES,
    RawTable,
    TableLine,
    sample_column,
)
from signseek_engine.metadata.glosses import make_gloss_key, normalise_text

_SEPARATORS_BY_NAME = {"comma": ",", "semicolon": ";", "space": " ", "pipe": "|", "colon": ":"}
_SETTING_PATTERN = re.compile(
    r"#(separator|html|tags|columns|notetype|deck|if matches|\w+ column):(.*)", re.IGNORECASE
)
_MEDIA_PATTERN = re.compile(
    r"""\[sound:([^][]+)]|\bsrc=(?:"([^"]+)"|'([^']+)'|([^\s>]+))""", re.IGNORECASE
)
_LINE_BREAK_PATTERN = re.compile(r"<(br|/?div|/?p|/?li|hr)\b[^<>]*>", re.IGNORECASE)
_MARKUP_PATTERN = re.compile(r"</?[a-z!][^<>]*>", re.IGNORECASE)
_PLAYBACK_TAG_PATTERN = re.compile(r"\[(sound|anki):[^][]*]", re.IGNORECASE)
_ENTITY_PATTERN = re.compile(r"&#?\w+;")
_CLOZE_START_PATTERN = re.compile(r"\{\{c[\d,]+::")
_CLOZE_PATTERN = re.compile(r"\{\{c[\d,]+::((?:(?!::)[^{}])*+)(::[^{}]*)?}}")


def is_anki_export(text: str) -> bool:
    """Exports from before Anki 2.1.54 have no settings, and are detected by a media tag."""
    first_lines = text.lower().split("\n", MAX_HEADER_SEARCH_LINES)[:MAX_HEADER_SEARCH_LINES]
    return (
        bool(_SETTING_PATTERN.match(first_lines[0]))
        or "[sound:" in first_lines[0]
        or any(line.startswith(("#separator:", "#html:")) for line in first_lines)
    )


def has_sound_tag(lines: Sequence[TableLine]) -> bool:
    first_lines = lines[:MAX_HEADER_SEARCH_LINES]
    return any("[sound:" in cell.lower() for line in first_lines for cell in line.cells)


def parse_anki_table(text: str) -> RawTable:
    text_lines = io.StringIO(text, None).readlines()
    settings, start_index, titles = _parse_settings(text_lines)
    # A spreadsheet that saves the export again pads these lines with its own separator.
    if padding := re.search(r"(?<=\w)[,;\t]+$", settings.get("separator", "")):
        settings = {name: value.rstrip(padding[0]) for name, value in settings.items()}
        settings["separator"] = padding[0][0]
    records = list(_iter_records(text_lines, start_index, settings))
    title_count = _count_title_records(records)
    titles += [" ".join(record.cells).strip() for record in records[:title_count]]
    records = records[title_count:]
    special_indices = {
        name.removesuffix(" column"): int(value) - 1
        for name, value in settings.items()
        if name.endswith(" column") and re.fullmatch(r"[1-9]\d{0,3}", value.strip())
    }
    field_indices = [
        index
        for index in range(max((len(record.cells) for record in records), default=0))
        if index not in special_indices.values()
    ]
    is_html = settings.get("html", "").strip().lower() != "false"
    notes = [
        TableLine(
            record.line_number,
            [_to_plain_text(record.get_cell(index), is_html=is_html) for index in field_indices],
        )
        for record in records
    ]
    gloss_index = _find_gloss_field(notes, len(field_indices))
    field_headings = [f"Field {number}" for number in range(1, len(field_indices) + 1)]
    lines = [TableLine(0, ["gloss", "file", "notes", "list", "topics", *field_headings])]
    ambiguous_line_numbers = []
    for record, note in zip(records, notes, strict=True):
        # A deck may mix notes that have the word on the front with those that have the clip there.
        gloss_text = note.get_cell(gloss_index) or next(filter(None, note.cells), "")
        gloss, _, remainder = gloss_text.partition("\n")
        other_texts = [cell for cell in note.cells if cell != gloss_text]
        # A cloze after the gloss field is an example sentence.
        for index, cell in zip(field_indices, note.cells, strict=True):
            if _CLOZE_START_PATTERN.search(field := record.get_cell(index)):
                gloss = _parse_cloze_answer(field, is_html=is_html)
                remainder = ""
                other_texts = [cell for cell in note.cells if cell and cell != gloss]
                if not gloss:
                    ambiguous_line_numbers.append(str(record.line_number))
                break
            if cell and cell == gloss_text:
                break
        deck = record.get_cell(special_indices.get("deck")) or settings.get("deck", "")
        tags = f"{settings.get('tags', '')} {record.get_cell(special_indices.get('tags'))}".split()
        cells = [
            "\n".join(filter(None, [remainder, *other_texts])),
            "" if deck == "Default" else deck.replace("::", " / "),
            ";".join(tag.rpartition("::")[2].replace("_", " ") for tag in tags),
            *note.cells,
        ]
        for clip_name in _find_clip_names(record) or [""]:
            lines.append(TableLine(record.line_number, [gloss, clip_name, *cells]))
    # The export contains no media: those stay in each profile's directory.
    anki_directory = user_data_path("Anki2", appauthor=False, roaming=True)
    media_directories = sorted(anki_directory.glob("*/collection.media"))
    warnings = []
    if titles:
        warnings.append(f"Lines above the notes are not read: {format_name_list(titles)}.")
    if ambiguous_line_numbers:
        warnings.append(
            "A cloze note has a gloss only if it has exactly one text answer. Lines with no gloss: "
            f"{format_name_list(ambiguous_line_numbers)}."
        )
    return RawTable(
        lines,
        0,
        warnings=warnings,
        format_name="an Anki export",
        media_directories=media_directories,
    )


def _parse_settings(text_lines: list[str]) -> tuple[dict[str, str], int, list[str]]:
    """Return the settings, the index of the line after them, and the titles above them."""
    settings = {}
    start_index = 0
    for index, line in enumerate(text_lines[:MAX_HEADER_SEARCH_LINES]):
        if match := _SETTING_PATTERN.match(line):
            settings[match[1].lower()] = match[2]
            start_index = index + 1
        elif line.strip(",;\t\n ") and (settings or _MEDIA_PATTERN.search(line)):
            break
    titles = [
        line.strip(",;\t\n ") for line in text_lines[:start_index] if not line.startswith("#")
    ]
    return settings, start_index, list(filter(None, titles))


def _count_title_records(records: list[TableLine]) -> int:
    """Count the leading records that are titles or field names, which Anki does not write."""
    title_count = 0
    for index, record in enumerate(records[:MAX_HEADER_SEARCH_LINES]):
        if _MEDIA_PATTERN.search("\n".join(record.cells)):
            break
        has_field_names = {"front", "back"} <= {cell.strip().lower() for cell in record.cells}
        is_header = has_field_names or len(guess_column_mapping(record.cells)) > 1
        if is_header and all(title.filled_cell_count == 1 for title in records[:index]):
            return index + 1
        # Anki writes every field of a note, including the empty ones.
        if index == title_count and len(record.cells) == 1 < len(records[-1].cells):
            title_count += 1
    return title_count


def _select_separator(text_lines: list[str], name: str) -> str:
    """Return the separator that most lines contain, because a `#separator` may be outdated."""
    stated = _SEPARATORS_BY_NAME.get(name.strip().lower(), name if len(name) == 1 else "\t")
    samples = [
        _ENTITY_PATTERN.sub("", _MARKUP_PATTERN.sub("", _PLAYBACK_TAG_PATTERN.sub("", line)))
        for line in text_lines[:MAX_HEADER_SEARCH_LINES]
        if line.strip()
    ]
    line_counts = {
        separator: sum(separator in line for line in samples)
        for separator in ("\t", stated, *";,|")
    }
    if 2 * line_counts["\t"] > len(samples):
        return "\t"
    if name and line_counts[stated]:
        return stated
    return max(line_counts, key=line_counts.__getitem__)


def _iter_records(
    text_lines: list[str], start_index: int, settings: dict[str, str]
) -> Iterator[TableLine]:
    separator = _select_separator(text_lines[start_index:], settings.get("separator", ""))
    line_number = start_index + 1
    try:
        reader = csv.reader(text_lines[start_index:], delimiter=separator, strict=True)
        for cells in reader:
            # Without the space it may be a gloss, such as #BUS.
            is_comment = text_lines[line_number - 1].startswith("# ")
            if any(map(str.strip, cells)) and not is_comment:
                yield TableLine(line_number, cells)
            line_number = start_index + reader.line_num + 1
    except (csv.Error, ValueError) as error:
        raise UnreadableFileError(
            f"Line {line_number} cannot be read ({error}). Export the notes from Anki again."
        ) from error


def _find_gloss_field(notes: list[TableLine], field_count: int) -> int | None:
    """Return the index of the first field that is neither a fixed prompt nor a serial number."""
    samples = [sample_column(notes, index) for index in range(field_count)]
    return next(
        (
            index
            for index, cells in enumerate(samples)
            if len(set(cells)) > 1
            and not any(is_class_number_column(cells, other_cells) for other_cells in samples)
        ),
        None,
    )


def _find_clip_names(record: TableLine) -> list[str]:
    """Return the names of the note's videos. Its audio and still images are ignored."""
    matches = _MEDIA_PATTERN.findall("\n".join(record.cells))
    names = (html.unescape("".join(groups)) for groups in matches)
    return list(dict.fromkeys(filter(has_clip_suffix, names)))


def _parse_cloze_answer(field: str, *, is_html: bool) -> str:
    """Return the only text answer in `field`, or "" if there are none, several or nested ones."""
    matches = _CLOZE_PATTERN.findall(field)
    if len(matches) != len(_CLOZE_START_PATTERN.findall(field)):
        return ""
    answers = [_to_plain_text(answer, is_html=is_html) for answer, _ in matches]
    if not any(answers):
        # In `apple {{c1::[sound:apple.mp4]}}` the answer is the clip, and the prompt is its gloss.
        prompt = _to_plain_text(field, is_html=is_html)
        return prompt if re.fullmatch(r"[\w'-]+", prompt) else ""
    answers = list(filter(None, answers))
    return answers[0] if len(set(map(make_gloss_key, answers))) == 1 else ""


def _to_plain_text(field: str, *, is_html: bool) -> str:
    text = _CLOZE_PATTERN.sub(r"\1", _PLAYBACK_TAG_PATTERN.sub("", field))
    if is_html:
        text = html.unescape(_MARKUP_PATTERN.sub("", _LINE_BREAK_PATTERN.sub("\n", text)))
    return "\n".join(filter(None, map(normalise_text, text.split("\n"))))
