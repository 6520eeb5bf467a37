"""The table model of an import preview, which holds the user's corrections to its rows."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QWidget

from signseek.gui.core.terms import translate_term
from signseek_engine.errors import LexiconError
from signseek_engine.import_formats.corrections import RowCorrection, make_row_key
from signseek_engine.import_formats.row import ImportRow
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.metadata.glosses import make_gloss_key

INCLUDE_COLUMN, CLIP_COLUMN, GLOSS_COLUMN, ENTRY_COLUMN, FIRST_DETAIL_COLUMN = range(5)

AnyModelIndex = QModelIndex | QPersistentModelIndex
_ROOT_INDEX = QModelIndex()
_NO_CORRECTION = RowCorrection()


@dataclass(frozen=True)
class PreviewRows:
    """The parsed rows, and the lexicon's glosses.

    Attributes:
        details: A header row, then the read-only cells of each of `rows`.
        glosses_by_key: The glosses of the existing entries, by gloss key.
    """

    rows: list[ImportRow] = field(default_factory=list)
    details: list[list[str]] = field(default_factory=lambda: [[]])
    glosses_by_key: Mapping[str, list[str]] = field(default_factory=dict)


class PreviewTableModel(QAbstractTableModel):
    """A correction stays with its row when the source is parsed again with other options."""

    gloss_rejected = Signal(str)  # the error message

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.content = PreviewRows()
        self._corrections_by_key: dict[Hashable, RowCorrection] = {}
        self._corrections: list[RowCorrection] = []
        self._chosen_glosses_by_entry_id: dict[int, str] = {}

    def set_content(self, content: PreviewRows) -> None:
        self.beginResetModel()
        self.content = content
        self._corrections = [
            self._corrections_by_key.get(make_row_key(row), _NO_CORRECTION) for row in content.rows
        ]
        self.endResetModel()

    @property
    def has_corrections(self) -> bool:
        return bool(self._corrections_by_key)

    def get_gloss(self, row_index: int) -> str:
        return self._corrections[row_index].gloss or self.content.rows[row_index].gloss

    def is_included(self, row_index: int) -> bool:
        return bool(self.get_gloss(row_index)) and not self._corrections[row_index].is_excluded

    def count_included_rows(self) -> int:
        return sum(map(self.is_included, range(self.rowCount())))

    def build_included_rows(self) -> list[ImportRow]:
        pairs = enumerate(zip(self.content.rows, self._corrections, strict=True))
        return [
            row if correction is _NO_CORRECTION else correction.apply_to_row(row)
            for row_index, (row, correction) in pairs
            if self.is_included(row_index)
        ]

    def is_labelled_by_user(self, row: ImportRow) -> bool:
        return not row.gloss and bool(
            self._corrections_by_key.get(make_row_key(row), _NO_CORRECTION).gloss
        )

    def set_target_entry(
        self, row_indices: list[int], entry_id: int | None, entry_gloss: str = ""
    ) -> None:
        """Make the rows join `entry_id` or, if that is None, a new entry."""
        if entry_id:
            self._chosen_glosses_by_entry_id[entry_id] = entry_gloss
        unlabelled_indices = [index for index in row_indices if not self.get_gloss(index)]
        self.correct_rows(unlabelled_indices, gloss=entry_gloss)
        self.correct_rows(row_indices, target_entry_id=entry_id, starts_new_entry=not entry_id)

    def correct_rows(self, row_indices: Iterable[int], **changes: Any) -> None:
        for row_index in row_indices:
            correction = replace(self._corrections[row_index], **changes)
            self._corrections[row_index] = correction
            self._corrections_by_key[make_row_key(self.content.rows[row_index])] = correction
        self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, ENTRY_COLUMN))

    def rowCount(self, parent: AnyModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.content.rows)

    def columnCount(self, parent: AnyModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else FIRST_DETAIL_COLUMN + len(self.content.details[0])

    def flags(self, index: AnyModelIndex) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        if index.column() == INCLUDE_COLUMN:
            return flags | Qt.ItemFlag.ItemIsUserCheckable
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() == GLOSS_COLUMN else flags

    def data(self, index: AnyModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        row_index, column = index.row(), index.column()
        if role == Qt.ItemDataRole.CheckStateRole and column == INCLUDE_COLUMN:
            return Qt.CheckState.Checked if self.is_included(row_index) else Qt.CheckState.Unchecked
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole):
            return None
        if column >= FIRST_DETAIL_COLUMN:
            return self.content.details[row_index + 1][column - FIRST_DETAIL_COLUMN]
        if column == ENTRY_COLUMN:
            return self._format_entry_cell(row_index)
        return self.get_gloss(row_index) if column == GLOSS_COLUMN else None

    def setData(
        self, index: AnyModelIndex, value: Any, role: int = Qt.ItemDataRole.EditRole
    ) -> bool:
        row_index = index.row()
        if role == Qt.ItemDataRole.CheckStateRole:
            is_excluded = Qt.CheckState(value) is Qt.CheckState.Unchecked
            self.correct_rows([row_index], is_excluded=is_excluded)
        elif value != self.get_gloss(row_index):
            try:
                gloss = EntryText(value).to_normalised().gloss
            except LexiconError as error:
                self.gloss_rejected.emit(str(error))
                return False
            self.correct_rows(
                [row_index], gloss=gloss, target_entry_id=None, starts_new_entry=False
            )
        return True

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        if role == Qt.ItemDataRole.DisplayRole and orientation is Qt.Orientation.Horizontal:
            headings = [self.tr("Import"), self.tr("Clip"), self.tr("Gloss"), self.tr("Entry")]
            return [*headings, *map(translate_term, self.content.details[0])][section]
        return None

    def _format_entry_cell(self, row_index: int) -> str:
        correction = self._corrections[row_index]
        if correction.is_excluded:
            return self.tr("Left out")
        if not (gloss := self.get_gloss(row_index)):
            return self.tr("Needs a gloss")
        if correction.target_entry_id:
            return self.tr("Joins “{gloss}”").format(
                gloss=self._chosen_glosses_by_entry_id[correction.target_entry_id]
            )
        glosses = self.content.glosses_by_key.get(make_gloss_key(gloss), [])
        if correction.starts_new_entry or not glosses:
            return self.tr("New entry")
        if len(glosses) > 1:
            return self.tr("Joins one of {count} “{gloss}”").format(
                count=len(glosses), gloss=glosses[0]
            )
        return self.tr("Joins “{gloss}”").format(gloss=glosses[0])
