import shutil
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from signseek.gui.core import services
from signseek.gui.editor import entry_actions
from signseek.gui.import_export.import_actions import open_import_preview
from signseek.gui.import_export.import_preview_dialog import ImportPreviewDialog
from signseek.gui.import_export.import_report_dialog import ImportReportDialog
from signseek.gui.import_export.preview_model import GLOSS_COLUMN
from signseek.gui.widgets.progress_dialog import ProgressDialog
from signseek_engine.import_formats.column_mapping import ImportField
from signseek_engine.lexicon import schema, undo_stack
from tests.support.elan_files import write_annotated_elan_file
from tests.support.gui_helpers import click_and_wait, wait_until_idle
from tests.support.lexicons import read_entry_by_gloss, select_rows


@pytest.fixture
def window(open_window, small_lexicon_path, tmp_path):
    return open_window(lexicon=shutil.copyfile(small_lexicon_path, tmp_path / "copy.db"))


def open_preview(qtbot, window, source):
    dialog = open_import_preview(window, window.services, source)
    wait_until_idle(qtbot, window)
    return dialog


def get_preview_cells(dialog):
    model = dialog.ready_table.row_model
    return [
        [model.index(row, column).data() for column in range(GLOSS_COLUMN, model.columnCount())]
        for row in range(model.rowCount())
    ]


def count_entries(window):
    return len(select_rows(window.services.lexicon, schema.entries.c.id))


@pytest.mark.slow
def test_sheet_is_mapped_previewed_imported_reported_and_undone(
    qtbot, window, examples_directory, tmp_path
):
    sheet = tmp_path / "signs.csv"
    sheet.write_text(
        f"Begriff,Video\n<b>Buch,\nHallo,{examples_directory}/wave.mp4\nHund,gone.mp4\n"
    )
    dialog = open_preview(qtbot, window, sheet)
    assert "choose the column" in dialog.summary_label.text()
    assert not dialog.accept_button.isEnabled()
    qtbot.keyClick(dialog.options_form.column_combos[ImportField.GLOSS], Qt.Key.Key_Down)
    wait_until_idle(qtbot, window)
    assert get_preview_cells(dialog) == [
        ["<b>Buch", "New entry", ""],
        ["Hallo", "New entry", "wave.mp4"],
    ]
    assert count_entries(window) == 3

    click_and_wait(qtbot, window, dialog.accept_button)
    assert read_entry_by_gloss(window.services.lexicon, "Hallo").forms[0].has_video
    report = window.findChild(ImportReportDialog)
    assert (
        report.summary_label.text()
        == "Examples added: 1. Entries added without a video: 1. Skipped: 1."
    )
    assert report.skipped_table.text_model.rows[1][:3] == ["Line 4", "Hund", "gone.mp4"]
    click_and_wait(qtbot, window, report.copy_button)
    assert "gone.mp4: The file does not exist" in QApplication.clipboard().text()
    report.accept()

    assert window.services.undo_stack.undo_redo_names == ("Import signs.csv", "")
    window.services.undo_edit()
    wait_until_idle(qtbot, window)
    assert count_entries(window) == 3


def test_slow_undo_shows_progress_and_cancel_keeps_its_step(qtbot, window, tmp_path, monkeypatch):
    (tmp_path / "signs.csv").write_text("gloss\nHallo\nHund\n")
    click_and_wait(qtbot, window, open_preview(qtbot, window, tmp_path / "signs.csv").accept_button)
    window.findChild(ImportReportDialog).accept()
    monkeypatch.setattr(services, "WRITE_PROGRESS_DELAY_SECONDS", 0)
    monkeypatch.setattr(undo_stack, "_RESTORE_BATCH_SIZE", 1)
    cancel_clicked = threading.Event()
    execute_sql = undo_stack.execute_sql

    def block_deletion(connection, sql, *parameters):
        if sql.startswith("DELETE"):
            cancel_clicked.wait(30)
        return execute_sql(connection, sql, *parameters)

    monkeypatch.setattr(undo_stack, "execute_sql", block_deletion)
    window.services.undo_edit()
    qtbot.waitUntil(lambda: isinstance(QApplication.activeModalWidget(), ProgressDialog))
    QApplication.activeModalWidget().cancel_button.click()
    cancel_clicked.set()
    wait_until_idle(qtbot, window)
    assert QApplication.activeModalWidget() is None
    assert count_entries(window) == 5
    assert window.services.undo_stack.undo_redo_names == ("Import signs.csv", "")


def test_directory_import_offers_undo(qtbot, window, tmp_path, monkeypatch):
    (tmp_path / "Index.csv").write_text("gloss\nbook\n")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    entry_actions.prompt_import_directory(window, window.services)
    wait_until_idle(qtbot, window)
    click_and_wait(qtbot, window, window.findChild(ImportPreviewDialog).accept_button)
    assert count_entries(window) == 4
    click_and_wait(qtbot, window, window.browser.notification_bar.action_button)
    assert count_entries(window) == 3


def test_tier_selection_updates_preview_and_cancel_imports_nothing(qtbot, window, tmp_path):
    path = write_annotated_elan_file(
        tmp_path, {"Gloss": [(0, 900, "BOOK")], "R&D": [(0, 900, "Buch")]}
    )
    (tmp_path / "my talk.mp4").write_text("video")
    dialog = open_preview(qtbot, window, path)
    for checkbox in dialog.options_form.tier_checkboxes.values():
        checkbox.toggle()
    wait_until_idle(qtbot, window)
    assert [row[0] for row in get_preview_cells(dialog)] == ["Buch"]
    click_and_wait(qtbot, window, dialog.cancel_button)
    assert window.services.undo_stack.undo_redo_names == ("", "")


def test_unreadable_file_shows_error_and_disables_import(qtbot, window, tmp_path):
    dialog = open_preview(qtbot, window, tmp_path / "gone.xlsx")
    assert "does not exist" in dialog.summary_label.text()
    assert not dialog.accept_button.isEnabled()


@pytest.mark.slow
def test_cancelled_import_shows_resume_hint(qtbot, window, tmp_path):
    (tmp_path / "signs.csv").write_text("\n".join(["gloss", *map(str, range(3000))]))
    dialog = open_preview(qtbot, window, tmp_path / "signs.csv")
    dialog.accept_button.click()
    window.findChild(ProgressDialog).reject()
    wait_until_idle(qtbot, window)
    assert "Import it again to go on" in window.browser.notification_bar.message_label.text()
    assert count_entries(window) < 3000


@pytest.mark.slow
def test_button_selects_video_for_subtitles(
    qtbot, window, examples_directory, tmp_path, monkeypatch
):
    (subtitles_path := tmp_path / "a.srt").write_text("1\n00:00:00,100 --> 00:00:00,900\nHallo\n")
    video_path = examples_directory / "wave.mp4"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(video_path), ""))
    dialog = open_preview(qtbot, window, subtitles_path)
    assert dialog.options_form.find_videos_button.text() == "Find the video…"
    click_and_wait(qtbot, window, dialog.options_form.find_videos_button)
    assert get_preview_cells(dialog)[0][:3] == ["Hallo", "New entry", "wave.mp4"]
