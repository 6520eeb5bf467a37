"""Correction of a heading-based column mapping by the values in the columns."""

import re
from collections.abc import Sequence

from signseek_engine.import_formats.clip_locator import ClipLocator, is_web_url
from signseek_engine.import_formats.column_mapping import (
    ColumnMapping,
    ImportField,
    guess_column_mapping,
    normalise_heading,
)
from signseek_engine.import_formats.directory_reader import has_clip_suffix
from signseek_engine.import_formats.table import TableLine, sample_column

# Headings that name the gloss only if no better column does, in order of priority.
_SECONDARY_GLOSS_PATTERNS = [
    "text",
    "cleantext|(sign|class|label|word)(name|text)|vocab(ulary)?(words?)?",
]
_CLASS_HEADING_PATTERN = re.compile("label|class")
_LINK_HEADING_PATTERN = re.compile(r"\w*(video|youtube|vimeo)\w*|links?|url")
_CLIP_ID_HEADING_PATTERN = re.compile("(video|clip|file)(id|name)")
_METADATA_HEADING_PATTERN = re.compile(r"split|subset|set|id|\w+id")
_SIDE_PATTERN = re.compile("(l(eft)?|r(ight)?)(h|hand|handed)?")
_NO_SIDE_VALUES = {"both", "na", "unknown"}
_NUMBER_WORD_PATTERN = re.compile(
    r"\b(zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand"
    r"|million|(twen|thir|for|four|fif|six|seven|eigh|nine)(teen|ty))\b",
    re.IGNORECASE,
)
_MAX_PROBED_CLIPS = 20


class AmbiguousColumnsError(Exception):
    """The sheet has two readings. The message names both, and asks the user to choose."""


def is_class_number_column(cells: Sequence[str], word_cells: Sequence[str]) -> bool:
    """Return whether `cells` are integers that number `word_cells`, and are not signs for them."""
    is_integer_column = _is_majority([re.fullmatch(r"-?\d+(\.0)?", cell) for cell in cells])
    return (
        is_integer_column
        and _is_word_column(word_cells)
        and not _is_majority([_NUMBER_WORD_PATTERN.search(cell) for cell in word_cells])
    )


class ColumnInference:
    """The inference for one sheet. It never assigns a column in `reserved_indices`."""

    def __init__(
        self,
        headings: Sequence[str],
        lines: Sequence[TableLine],
        reserved_indices: Sequence[int],
        clip_locator: ClipLocator,
    ) -> None:
        self._headings = headings
        self._clip_locator = clip_locator
        self._samples = {
            index: cells
            for index in range(len(headings))
            if index not in reserved_indices and (cells := sample_column(lines, index))
        }
        self._keys = {index: normalise_heading(headings[index]) for index in self._samples}
        self._linked_indices = {index for line in lines for index in line.links}

    def guess_columns(self) -> ColumnMapping:
        """Map the fields by heading, except where a column's values contradict its heading."""
        columns = guess_column_mapping(self._headings)
        gloss_cells = self._samples.get(columns.get(ImportField.GLOSS, -1), [])
        if ImportField.GLOSS in columns and (not gloss_cells or _is_clip_column(gloss_cells)):
            excluded_index = columns[ImportField.GLOSS]
            headings = [
                "" if index == excluded_index else heading
                for index, heading in enumerate(self._headings)
            ]
            if ImportField.GLOSS in (other_columns := guess_column_mapping(headings)):
                columns = other_columns
        if (file_index := self._find_file_column(columns)) is not None:
            columns[ImportField.FILE] = file_index
        self._correct_handedness_column(columns)
        return columns

    def correct_gloss_column(self, columns: ColumnMapping) -> None:
        """Replace a missing gloss column, or one of class numbers, with the column of words.

        Raises:
            AmbiguousColumnsError: If two columns could contain the glosses.
        """
        unmapped_indices = [index for index in self._samples if index not in columns.values()]
        named_indices = [
            index
            for index in self._samples
            if ImportField.GLOSS in guess_column_mapping([self._headings[index]])
        ] + [
            index
            for pattern in _SECONDARY_GLOSS_PATTERNS
            for index in unmapped_indices
            if re.fullmatch(pattern, self._keys[index])
        ]
        if (gloss_index := columns.get(ImportField.GLOSS)) is None:
            if named_indices:
                columns[ImportField.GLOSS] = named_indices[0]
            return

        def filter_word_columns(indices: Sequence[int]) -> list[int]:
            cells = self._samples.get(gloss_index, [])
            return [i for i in indices if is_class_number_column(cells, self._samples[i])]

        is_class_heading = _CLASS_HEADING_PATTERN.fullmatch(self._keys.get(gloss_index, ""))
        candidates = filter_word_columns(named_indices)[:1]
        if is_class_heading and not candidates:
            other_indices = [columns.get(ImportField.WORDS, -1), *unmapped_indices]
            candidates = filter_word_columns(
                [
                    index
                    for index in other_indices
                    if index in self._keys
                    and not _METADATA_HEADING_PATTERN.fullmatch(self._keys[index])
                ]
            )
        if not candidates:
            return
        if len(candidates) > 1 or not is_class_heading:
            del columns[ImportField.GLOSS]
            first, second = (
                f"“{self._headings[index]}” ({self._samples[index][0][:30]})"
                for index in [*candidates, gloss_index][:2]
            )
            raise AmbiguousColumnsError(
                f"The glosses could be in {first} or in {second}. Choose the column."
            )
        if columns.get(ImportField.WORDS) == candidates[0]:
            del columns[ImportField.WORDS]
        columns[ImportField.GLOSS] = candidates[0]

    def guess_headerless_columns(self) -> ColumnMapping:
        """Map the only column of words to the gloss, and the only column of clips to the file."""
        columns = ColumnMapping()
        for field, is_match in (
            (ImportField.GLOSS, _is_word_column),
            (ImportField.FILE, _is_clip_column),
        ):
            indices = [index for index, cells in self._samples.items() if is_match(cells)]
            if len(indices) == 1:
                columns[field] = indices[0]
        return columns

    def _find_file_column(self, columns: ColumnMapping) -> int | None:
        """Return the first column that names existing clips, or else a column of video links."""
        file_index = columns.get(ImportField.FILE)
        unmapped_indices = [index for index in self._samples if index not in columns.values()]
        candidates = [
            index
            for index in unmapped_indices
            if _is_clip_column(self._samples[index])
            or _CLIP_ID_HEADING_PATTERN.fullmatch(self._keys[index])
        ]
        link_indices = [
            index
            for index in unmapped_indices
            if _LINK_HEADING_PATTERN.fullmatch(self._keys[index])
            and (index in self._linked_indices or any(map(is_web_url, self._samples[index])))
        ]
        for index in [file_index, *candidates, *link_indices]:
            names = self._samples.get(-1 if index is None else index, [])[:_MAX_PROBED_CLIPS]
            if any(map(self._clip_locator.find_existing_clip, names)):
                return index
        return file_index if file_index in self._samples else next(iter(link_indices), file_index)

    def _correct_handedness_column(self, columns: ColumnMapping) -> None:
        """In Signbank, Handedness is the number of hands and Strong Hand is a handshape."""
        index = columns.get(ImportField.HANDEDNESS, -1)
        keys = list(map(normalise_heading, self._samples.get(index, [])))
        # L and R are also handshapes.
        if not any(keys) or _is_majority(
            [_SIDE_PATTERN.fullmatch(key) or key in _NO_SIDE_VALUES for key in keys if key]
        ):
            return
        if self._keys[index] != "handedness":
            columns.setdefault(ImportField.HANDSHAPE, columns.pop(ImportField.HANDEDNESS))
        elif not any(map(_SIDE_PATTERN.fullmatch, keys)):
            columns.setdefault(ImportField.HANDS, columns.pop(ImportField.HANDEDNESS))


def _is_word_column(cells: Sequence[str]) -> bool:
    return not _is_clip_column(cells) and _is_majority(
        [re.search(r"[^\W\d_]", cell) and not is_web_url(cell) for cell in cells]
    )


def _is_clip_column(cells: Sequence[str]) -> bool:
    return _is_majority(list(map(has_clip_suffix, cells)))


def _is_majority(results: Sequence[object]) -> bool:
    return 2 * sum(map(bool, results)) > len(results)
