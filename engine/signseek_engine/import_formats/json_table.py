"""Conversion of a JSON or JSON Lines list to a table, with one column per key."""

import json
from collections.abc import Iterator

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.column_mapping import ImportField, guess_column_mapping
from signseek_engine.import_formats.directory_reader import has_clip_suffix
from signseek_engine.import_formats.table import RawTable, TableLine
from signseek_engine.util.filesystem import sanitise_file_name

MAX_JSON_KEYS = 300  # every record has a cell for each

_Record = dict[str, str]


def parse_json_table(text: str, *, is_json_lines: bool) -> RawTable:
    try:
        if is_json_lines:
            text = f"[{',\n'.join(filter(str.strip, text.split('\n')))}]"
        # Numbers stay text, so that the gloss 1.50 keeps its digits.
        records = list(_iter_top_level_records(json.loads(text, parse_int=str, parse_float=str)))
    except json.JSONDecodeError as error:
        raise UnreadableFileError(
            f"Line {error.lineno} is not valid JSON ({error.msg}). Correct it, or export it again."
        ) from error
    except RecursionError as error:
        raise UnreadableFileError("The JSON is nested too deeply to be a list of signs.") from error
    headings = list(dict.fromkeys(key for record in records for key in record))
    if not 0 < len(headings) <= MAX_JSON_KEYS:
        raise UnreadableFileError(
            'The JSON is not a list of signs, such as [{"gloss": "book", "file": "book.mp4"}].'
        )
    lines = [
        TableLine(number, [record.get(heading, "") for heading in headings])
        for number, record in enumerate(records, start=1)
    ]
    header = TableLine(0, list(map(sanitise_file_name, headings)))
    return RawTable([header, *lines], 0, line_label="Item")


def _iter_top_level_records(document: object) -> Iterator[_Record]:
    """Accept a list, an object that wraps a list, or an object that is keyed by gloss or ID."""
    if isinstance(document, list):
        for item in document:
            if isinstance(item, dict):
                yield from _flatten_object(item)
            elif isinstance(item, list):  # a group of synonyms
                yield {"gloss": _format_value(item[:1]), "words": _format_value(item[1:])}
            elif item is not None:
                yield {"gloss": _format_value(item)}
    elif isinstance(document, dict):
        object_lists = [value for value in document.values() if _is_object_list(value)]
        if _has_gloss_key(document) and isinstance(document.get("gloss"), str):
            yield from _flatten_object(document)
        elif labelled_lists := [items for items in object_lists if _has_gloss_key(items[0])]:
            for items in labelled_lists:
                yield from _iter_top_level_records(items)
        elif len(document) == 1 and isinstance(items := next(iter(document.values())), list):
            yield from _iter_top_level_records(items)
        else:
            for key, value in document.items():
                yield from _iter_keyed_records(_format_value(key), value)


def _iter_keyed_records(key: str, value: object) -> Iterator[_Record]:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            yield from _flatten_object({"id" if _has_gloss_key(item) else "label": key, **item})
        elif has_clip_suffix(key):
            yield {"label": _format_value(item), "file": key}
        else:
            text = _format_value(item)
            is_clip = has_clip_suffix(text) or "://" in text
            yield {"label": key, "file" if is_clip else "text": text}


def _flatten_object(item: dict[str, object]) -> Iterator[_Record]:
    """Yield one record per nested clip, such as each of WLASL's `instances`, or else one record."""
    record = {key: _format_value(value) for key, value in item.items()}
    for key, value in item.items():
        if isinstance(value, dict) and _describes_clip(value):
            del record[key]
            record = {name: _format_value(field) for name, field in value.items()} | record
    child_lists = [
        [child if isinstance(child, dict) else {"file": child} for child in value]
        for value in item.values()
        if isinstance(value, list)
        and value
        and (_is_object_list(value) or all(has_clip_suffix(str(child)) for child in value))
    ]
    if not child_lists:
        yield record
    for child in max(child_lists, key=_count_known_keys, default=[]):
        for child_record in _flatten_object(child):
            yield record | {key: cell for key, cell in child_record.items() if cell}


def _count_known_keys(items: list[dict[str, object]]) -> int:
    return len(guess_column_mapping(list(items[0])))


def _describes_clip(item: dict[str, object]) -> bool:
    return ImportField.START in guess_column_mapping(list(item)) or any(
        isinstance(value, str) and has_clip_suffix(value) for value in item.values()
    )


def _has_gloss_key(item: dict[str, object]) -> bool:
    return "text" in item or ImportField.GLOSS in guess_column_mapping(list(item))


def _is_object_list(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _format_value(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(filter(None, map(_format_value, value)))
    # A JSON string may contain a lone surrogate, which cannot be stored.
    return "" if isinstance(value, dict | None) else sanitise_file_name(str(value)).strip()
