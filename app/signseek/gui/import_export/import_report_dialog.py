"""The dialog that lists an import's new and joined entries, flagged clips and skipped rows."""

from PySide6.QtCore import QCoreApplication, Qt, Signal
from PySide6.QtWidgets import QApplication, QDialog, QTabWidget, QVBoxLayout, QWidget

from signseek.gui.import_export.import_tables import TextTableView
from signseek.gui.widgets.controls import create_button, create_label, create_row_layout
from signseek_engine.import_formats.preview import build_skipped_table
from signseek_engine.lexicon.import_summary import ImportedEntry, ImportSummary


class ImportReportDialog(QDialog):
    review_requested = Signal()

    def __init__(self, parent: QWidget, message: str, summary: ImportSummary) -> None:
        super().__init__(parent)
        self._summary = summary
        self.setWindowTitle(self.tr("Import"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(980, 480)
        self.summary_label = create_label(message, wrap=True)
        self.flagged_table = TextTableView(self.tr("Clips to confirm"), word_wrap=True)
        self.skipped_table = TextTableView(self.tr("Skipped rows"), word_wrap=True)
        self.new_table = TextTableView(self.tr("New entries"))
        self.joined_table = TextTableView(self.tr("Joined an entry"))
        self.tab_widget = QTabWidget()
        self.tab_widget.setAccessibleName(self.tr("Results"))
        for table, rows in [
            (self.flagged_table, build_skipped_table(summary.flagged)),
            (self.skipped_table, build_skipped_table(summary.skipped)),
            (self.new_table, _build_entry_table(summary.new_entries)),
            (self.joined_table, _build_entry_table(summary.joined_entries)),
        ]:
            if row_count := len(rows) - 1:
                self.tab_widget.addTab(table, f"{table.accessibleName()} ({row_count:,})")
                table.set_rows(rows)
        self.copy_button = create_button(self.tr("Copy the report"))
        self.review_button = create_button(self.tr("Review the clips…"), "primary")
        close_button = create_button(self.tr("Close"), "" if summary.flagged else "primary")
        close_button.clicked.connect(self.accept)
        self.copy_button.clicked.connect(self._copy_to_clipboard)
        self.review_button.clicked.connect(self.accept)
        self.review_button.clicked.connect(self.review_requested)
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        title_label = create_label(self.tr("What was imported"), "section")
        for widget in (title_label, self.summary_label, self.tab_widget):
            layout.addWidget(widget)
        layout.addLayout(
            create_row_layout(self.copy_button, None, close_button, self.review_button)
        )
        self.review_button.setVisible(bool(summary.flagged))
        (self.review_button if summary.flagged else close_button).setDefault(True)

    def _copy_to_clipboard(self) -> None:
        summary = self._summary
        lines = [f"{row.location_text}: {row.reason}" for row in summary.flagged + summary.skipped]
        QApplication.clipboard().setText("\n".join([*summary.format_entry_lines(), *lines]))


def _build_entry_table(entries: list[ImportedEntry]) -> list[list[str]]:
    return [
        [
            QCoreApplication.translate("ImportReportDialog", "Gloss"),
            QCoreApplication.translate("ImportReportDialog", "Clips added"),
            QCoreApplication.translate("ImportReportDialog", "Signed much like"),
        ],
        *([entry.gloss, str(entry.clip_count), entry.lookalike_gloss] for entry in entries),
    ]
