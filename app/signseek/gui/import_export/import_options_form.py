"""The form for import options: the encoding, a sheet's column mapping, or an ELAN file's tiers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QFormLayout, QWidget

from signseek.gui.core.terms import translate_term
from signseek.gui.widgets.controls import create_button, create_combo_box, create_label
from signseek_engine.import_formats.column_mapping import ImportField
from signseek_engine.import_formats.options import (
    ElanTier,
    ImportOptions,
    ParsedSource,
    SheetLayout,
)
from signseek_engine.import_formats.row import TimeUnit


class ImportOptionsForm(QWidget):
    """A form whose controls are created once and updated in place, which preserves the focus."""

    options_changed = Signal()

    def __init__(self, source_path: Path) -> None:
        super().__init__()
        self.options = ImportOptions()
        self._source_path = source_path
        self.column_combos: dict[ImportField, QComboBox] = {}
        self.tier_checkboxes: dict[str, QCheckBox] = {}
        self._has_single_video = False
        self.find_videos_button = create_button("")
        self._form_layout = QFormLayout(self)
        self._form_layout.setContentsMargins(0, 0, 10, 0)
        self._form_layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form_layout.addRow(self.find_videos_button)
        self.find_videos_button.clicked.connect(self._prompt_for_videos_path)
        self.encoding_combo = self._add_combo(self.tr("Encoding"))
        self._form_layout.setRowVisible(self.encoding_combo, False)
        self.encoding_combo.activated.connect(
            lambda: self.update_options(encoding=self.encoding_combo.currentData())
        )

    @property
    def has_encoding(self) -> bool:
        """Whether the source's encoding was guessed, so that the user may choose another."""
        return self.encoding_combo.count() > 0

    @property
    def focusable_widgets(self) -> list[QWidget]:
        """The tab stops, top to bottom.

        They are created after the dialog's buttons, so the dialog must move them earlier in the tab
        order.
        """
        children = self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        return [child for child in children if child.focusPolicy() & Qt.FocusPolicy.TabFocus]

    def show_parsed_source(self, parsed_source: ParsedSource) -> None:
        self._has_single_video = parsed_source.has_single_video
        self.find_videos_button.setText(
            self.tr("Find the video…")
            if self._has_single_video
            else self.tr("Find the videos' folder…")
        )
        if parsed_source.guessed_encoding and not self.has_encoding:
            self.encoding_combo.addItem(
                self.tr("{guessed_encoding} (guessed)").format(
                    guessed_encoding=parsed_source.guessed_encoding
                ),
                "",
            )
            for encoding, script in _get_encoding_scripts().items():
                self.encoding_combo.addItem(f"{script} ({encoding})", encoding)
            self._form_layout.setRowVisible(self.encoding_combo, True)
        if parsed_source.layout:
            self._show_table_layout(parsed_source.layout)
        elif parsed_source.tiers and not self.tier_checkboxes:
            self._add_tier_checkboxes(parsed_source.tiers)

    def update_options(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        self.options_changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Ignore wheel events on combo boxes, so that scrolling changes no column mapping."""
        if is_wheel := event.type() is QEvent.Type.Wheel:
            event.ignore()
        return is_wheel

    def _add_sheet_controls(self, layout: SheetLayout) -> None:
        self.sheet_combo = self._add_combo(self.tr("Sheet"))
        self.header_checkbox = QCheckBox(self.tr("It has a header row"))
        self._form_layout.setRowVisible(self.sheet_combo, len(layout.sheet_names) > 1)
        self.sheet_combo.textActivated.connect(
            lambda name: self.update_options(sheet=name, columns={})
        )
        self.header_checkbox.setChecked(True)
        self.header_checkbox.toggled.connect(
            lambda checked: self.update_options(has_header=checked, columns={})
        )
        self._form_layout.addRow(self.header_checkbox)
        self._form_layout.addRow(create_label(self.tr("Columns"), "heading"))
        for field in ImportField:
            self.column_combos[field] = self._add_combo(_get_field_label(field))
            self.column_combos[field].activated.connect(partial(self._map_field_to_column, field))
            if field is ImportField.END:
                self.time_unit_combo = self._add_combo(self.tr("Times in"))
                self.time_unit_combo.activated.connect(
                    lambda index: self.update_options(unit=list(_get_time_unit_labels())[index])
                )

    def _show_table_layout(self, layout: SheetLayout) -> None:
        if not self.column_combos:
            self._add_sheet_controls(layout)
        _sync_combo_items(
            self.sheet_combo, layout.sheet_names, [*layout.sheet_names, ""].index(layout.sheet_name)
        )
        _sync_combo_items(
            self.time_unit_combo,
            list(_get_time_unit_labels().values()),
            list(_get_time_unit_labels()).index(layout.unit),
        )
        for field, combo in self.column_combos.items():
            _sync_combo_items(combo, ["—", *layout.headings], layout.columns.get(field, -1) + 1)

    def _map_field_to_column(self, field: ImportField, column_number: int) -> None:
        self.update_options(columns={**self.options.columns, field: str(column_number or "")})

    def _add_combo(self, name: str) -> QComboBox:
        combo = create_combo_box(name)
        combo.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        combo.installEventFilter(self)
        self._form_layout.addRow(create_label(name), combo)
        return combo

    def _add_tier_checkboxes(self, tiers: Sequence[ElanTier]) -> None:
        self._form_layout.addRow(create_label(self.tr("Tiers that hold glosses"), "heading"))
        for tier in tiers:
            checkbox = self.tier_checkboxes[tier.name] = QCheckBox(tier.name.replace("&", "&&"))
            checkbox.setChecked(tier.is_selected)
            checkbox.toggled.connect(self._on_tier_toggled)
            self._form_layout.addRow(checkbox)
            self._form_layout.addRow(
                create_label(
                    self.tr("{count:,}, from “{value}”").format(
                        count=tier.annotation_count, value=tier.first_value[:30]
                    ),
                    "small",
                )
            )

    def _on_tier_toggled(self) -> None:
        self.update_options(
            tiers=tuple(
                name for name, checkbox in self.tier_checkboxes.items() if checkbox.isChecked()
            )
        )

    def _prompt_for_videos_path(self) -> None:
        start_directory = str(self._source_path.parent)
        if self._has_single_video:
            selected_path, _ = QFileDialog.getOpenFileName(
                self, self.tr("The annotated video"), start_directory
            )
        else:
            selected_path = QFileDialog.getExistingDirectory(
                self, self.tr("The folder of the videos"), start_directory
            )
        if selected_path:
            self.update_options(videos=Path(selected_path))


def _sync_combo_items(combo: QComboBox, texts: list[str], current_index: int) -> None:
    if texts != [combo.itemText(index) for index in range(combo.count())]:
        combo.clear()
        combo.addItems(texts)
    combo.setCurrentIndex(current_index)


def _get_field_label(field: ImportField) -> str:
    labels = {
        ImportField.FILE: QCoreApplication.translate("ImportOptionsForm", "Video file"),
        ImportField.LIST: QCoreApplication.translate("ImportOptionsForm", "Word list"),
        ImportField.VIEW: QCoreApplication.translate("ImportOptionsForm", "Camera view"),
    }
    return labels.get(field) or translate_term(field.replace("_", " ").capitalize())


def _get_time_unit_labels() -> dict[TimeUnit, str]:
    return {
        TimeUnit.SECONDS: QCoreApplication.translate("ImportOptionsForm", "Seconds"),
        TimeUnit.MILLISECONDS: QCoreApplication.translate("ImportOptionsForm", "Milliseconds"),
        TimeUnit.FRAMES: QCoreApplication.translate("ImportOptionsForm", "Frames"),
    }


def _get_encoding_scripts() -> dict[str, str]:
    return {
        "utf-8": QCoreApplication.translate("ImportOptionsForm", "Unicode"),
        "utf-16": QCoreApplication.translate("ImportOptionsForm", "Unicode"),
        "cp1252": QCoreApplication.translate("ImportOptionsForm", "Western"),
        "mac-roman": QCoreApplication.translate("ImportOptionsForm", "Western, Mac"),
        "cp850": QCoreApplication.translate("ImportOptionsForm", "Western, DOS"),
        "cp1250": QCoreApplication.translate("ImportOptionsForm", "Central European"),
        "iso8859-2": QCoreApplication.translate("ImportOptionsForm", "Central European"),
        "cp1257": QCoreApplication.translate("ImportOptionsForm", "Baltic"),
        "cp1254": QCoreApplication.translate("ImportOptionsForm", "Turkish"),
        "cp1253": QCoreApplication.translate("ImportOptionsForm", "Greek"),
        "cp1251": QCoreApplication.translate("ImportOptionsForm", "Cyrillic"),
        "koi8-r": QCoreApplication.translate("ImportOptionsForm", "Cyrillic"),
        "cp1255": QCoreApplication.translate("ImportOptionsForm", "Hebrew"),
        "cp1256": QCoreApplication.translate("ImportOptionsForm", "Arabic"),
        "cp874": QCoreApplication.translate("ImportOptionsForm", "Thai"),
        "cp1258": QCoreApplication.translate("ImportOptionsForm", "Vietnamese"),
        "gb18030": QCoreApplication.translate("ImportOptionsForm", "Chinese, simplified"),
        "big5": QCoreApplication.translate("ImportOptionsForm", "Chinese, traditional"),
        "cp932": QCoreApplication.translate("ImportOptionsForm", "Japanese"),
        "euc-jp": QCoreApplication.translate("ImportOptionsForm", "Japanese"),
        "cp949": QCoreApplication.translate("ImportOptionsForm", "Korean"),
    }
