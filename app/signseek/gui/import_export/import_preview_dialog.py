"""The dialog that previews an import, and reads the source again when an option changes."""

from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QHBoxLayout, QScrollArea, QTabWidget, QVBoxLayout, QWidget

from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.import_export.import_options_form import ImportOptionsForm
from signseek.gui.import_export.import_tables import TextTableView
from signseek.gui.import_export.preview_model import PreviewRows
from signseek.gui.import_export.preview_table import PreviewTable
from signseek.gui.widgets.controls import (
    ElidedLabel,
    create_button,
    create_label,
    create_row_layout,
    set_style_role,
)
from signseek_engine.import_formats.corrections import is_unlabelled_clip
from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.import_formats.options import ImportOptions
from signseek_engine.import_formats.preview import (
    ImportPreview,
    SkippedRow,
    build_detail_table,
    build_skipped_table,
)
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.summaries import read_glosses_by_key
from signseek_engine.util.filesystem import sanitise_file_name
from signseek_engine.util.progress import CancellationToken

OPTIONS_WIDTH_PIXELS = 300


@dataclass(frozen=True)
class _PreviewContent:
    preview: ImportPreview
    summary: str
    rows: PreviewRows


class ImportPreviewDialog(QDialog):
    import_requested = Signal(object)  # the ImportPreview, with the user's corrections

    def __init__(self, parent: QWidget, services: WindowServices, source_path: Path) -> None:
        super().__init__(parent)
        self._services = services
        self._source_path = source_path
        self._read_task = LatestTaskHandle()
        self._preview: ImportPreview | None = None
        self.summary_label = create_label(wrap=True)
        self.remarks_label = create_label(role="secondary", wrap=True)
        self.options_form = ImportOptionsForm(source_path)
        self._options_scroll_area = QScrollArea(widgetResizable=True)
        self.ready_table = PreviewTable(services)
        self.skipped_table = TextTableView(self.tr("Skipped rows"), word_wrap=True)
        self.tab_widget = QTabWidget()
        self.accept_button = create_button(self.tr("Import"), "primary")
        self.cancel_button = create_button(self.tr("Cancel"))
        self.setWindowTitle(self.tr("Import"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1160, 620)
        self._build_layout()
        self.options_form.options_changed.connect(self._reload_preview)
        self.accept_button.clicked.connect(self.accept)
        self.cancel_button.clicked.connect(self.reject)
        self.accepted.connect(self._request_import)
        self.ready_table.row_model.dataChanged.connect(self._update_row_counts)
        self.ready_table.row_model.dataChanged.connect(self._update_summary)
        self.tab_widget.currentChanged.connect(self._show_skipped_rows)
        self.finished.connect(self.ready_table.thumbnails.stop_loading)
        self.finished.connect(lambda: self._read_task.replace_task(None))
        self._reload_preview()

    def _build_layout(self) -> None:
        title_label = ElidedLabel("section")
        title_label.set_full_text(
            self.tr("Import {name}").format(name=sanitise_file_name(self._source_path.name))
        )
        self._options_scroll_area.setWidget(self.options_form)
        self._options_scroll_area.setFixedWidth(OPTIONS_WIDTH_PIXELS)
        self._options_scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._options_scroll_area.hide()
        self.tab_widget.setAccessibleName(self.tr("Rows"))
        self.tab_widget.addTab(self.ready_table, self.tr("To import"))
        self.tab_widget.addTab(self.skipped_table, self.tr("To be skipped"))
        self.accept_button.setDefault(True)
        content_layout = QHBoxLayout()
        layout = QVBoxLayout(self)
        content_layout.addWidget(self._options_scroll_area)
        content_layout.addWidget(self.tab_widget, 1)
        hint_text = self.tr("An import only adds. It overwrites nothing, and can be undone.")
        layout.setSpacing(10)
        for label in (title_label, self.summary_label, self.remarks_label):
            layout.addWidget(label)
        layout.addLayout(content_layout, 1)
        layout.addLayout(
            create_row_layout(
                create_label(hint_text, "secondary"), None, self.cancel_button, self.accept_button
            )
        )

    def _reload_preview(self) -> None:
        source_path = self._source_path
        options = self.options_form.options
        lexicon = self._services.lexicon
        self._preview = None
        self.summary_label.setText(self.tr("Reading…"))
        self.accept_button.setEnabled(False)
        task = self._services.media_worker.submit_task(
            lambda task: _read_preview_content(
                lexicon, source_path, options, task.cancellation_token
            ),
            self._show_preview,
            self._on_read_failed,
            self._show_progress,
        )
        self._read_task.replace_task(task)

    def _show_progress(self, completed_count: int, total_count: int) -> None:
        self.summary_label.setText(
            self.tr("Reading… {count:,} of {total:,}").format(
                count=completed_count, total=total_count
            )
        )

    def _show_preview(self, content: _PreviewContent) -> None:
        preview = self._preview = content.preview
        parsed_source = preview.parsed_source
        self.options_form.show_parsed_source(parsed_source)
        for widget, next_widget in pairwise(
            [*self.options_form.focusable_widgets, self.tab_widget]
        ):
            self.setTabOrder(widget, next_widget)
        self._options_scroll_area.setVisible(
            bool(
                parsed_source.layout
                or parsed_source.has_single_video
                or self.options_form.has_encoding
            )
        )
        self._show_summary(
            parsed_source.missing_option_message or content.summary,
            parsed_source.warnings,
            is_error=bool(parsed_source.missing_option_message),
        )
        self._show_rows(content.rows)
        if self.ready_table.row_model.has_corrections:
            self._update_summary()
        self.tab_widget.setCurrentIndex(int(bool(preview.skipped_rows and not content.rows.rows)))
        self._show_skipped_rows()

    def _on_read_failed(self, message: str) -> None:
        self._show_summary(message, [], is_error=True)
        self._show_rows(PreviewRows())
        self._show_skipped_rows()

    def _show_summary(self, text: str, remarks: list[str], *, is_error: bool) -> None:
        set_style_role(self.summary_label, "notice" if is_error else "")
        self.summary_label.setText(text)
        self.remarks_label.setText("\n".join(remarks))
        self.remarks_label.setVisible(bool(remarks))

    def _show_rows(self, rows: PreviewRows) -> None:
        self.ready_table.set_content(rows)
        self._update_row_counts()

    def _get_skipped_rows(self) -> list[SkippedRow]:
        return [
            skipped_row
            for skipped_row in (self._preview.skipped_rows if self._preview else [])
            if not self.ready_table.row_model.is_labelled_by_user(skipped_row.row)
        ]

    def _update_row_counts(self) -> None:
        included_count = self.ready_table.row_model.count_included_rows()
        self.tab_widget.setTabText(
            0, self.tr("To import ({included_count:,})").format(included_count=included_count)
        )
        self.tab_widget.setTabText(
            1, self.tr("To be skipped ({count:,})").format(count=len(self._get_skipped_rows()))
        )
        self.accept_button.setEnabled(bool(self._preview and included_count))

    def _show_skipped_rows(self) -> None:
        """Fill the table only when its tab is shown, because a correction may change it."""
        if self.tab_widget.currentWidget() is self.skipped_table:
            self.skipped_table.set_rows(build_skipped_table(self._get_skipped_rows()))

    def _update_summary(self) -> None:
        if self._preview and not self._preview.parsed_source.missing_option_message:
            preview = self._apply_corrections(self._preview)
            self._read_task.replace_task(
                self._services.submit_media_task(
                    lambda: preview.summary_text, self.summary_label.setText
                )
            )

    def _apply_corrections(self, preview: ImportPreview) -> ImportPreview:
        rows = self.ready_table.row_model.build_included_rows()
        return replace(preview, valid_rows=rows, skipped_rows=self._get_skipped_rows())

    def _request_import(self) -> None:
        if self._preview:
            self.import_requested.emit(self._apply_corrections(self._preview))


def _read_preview_content(
    lexicon: Lexicon,
    source_path: Path,
    options: ImportOptions,
    cancellation_token: CancellationToken,
) -> _PreviewContent:
    parsed_source = read_import_source(source_path, options, cancellation_token)
    preview = ImportPreview.from_parsed_source(parsed_source)
    # Unlabelled clips are listed too, so that the user can give them a gloss.
    rows = [
        *(skipped.row for skipped in preview.skipped_rows if is_unlabelled_clip(skipped.row)),
        *preview.valid_rows,
    ]
    preview_rows = PreviewRows(rows, build_detail_table(rows), read_glosses_by_key(lexicon))
    return _PreviewContent(preview, preview.summary_text, preview_rows)
