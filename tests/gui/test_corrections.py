"""Corrections in the import preview, flagged clips, list rows and exports of a subset."""

import shutil

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from signseek.gui.entry_picker import EntryPickerDialog
from signseek.gui.import_export import export_actions
from signseek.gui.import_export.flagged_clips_dialog import FlaggedClipsDialog
from signseek.gui.import_export.import_actions import open_import_preview
from signseek.gui.import_export.import_report_dialog import ImportReportDialog
from signseek.gui.import_export.preview_model import ENTRY_COLUMN, GLOSS_COLUMN
from signseek_engine.lexicon.edits.entries import add_entry
from signseek_engine.lexicon.queries.summaries import read_word_list_items, read_word_lists
from signseek_engine.lexicon_packages.reader import open_package
from signseek_engine.metadata.entry_text import EntryText
from tests.support.gui_helpers import (
    TIMEOUT_MS,
    accept_next_dialog,
    click_and_wait,
    find_unnamed_controls,
    press_key,
    wait_until_idle,
)
from tests.support.lexicons import add_synthetic_sign, read_entry_by_gloss
from tests.support.package_helpers import apply_edit, create_word_list

pytestmark = pytest.mark.slow

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def window(open_window, empty_lexicon):
    for gloss, sign_name in [("cat", "wave"), ("dog", "tap")]:
        add_synthetic_sign(empty_lexicon, gloss, sign_name)
    return open_window(lexicon=empty_lexicon.path)


def open_preview(qtbot, window, source):
    dialog = open_import_preview(window, window.services, source)
    wait_until_idle(qtbot, window)
    return dialog


def choose_in_next_picker(entry_index, search_text=None):
    def choose_row():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, EntryPickerDialog):
            if search_text not in (None, dialog.search_field.text()):
                dialog.search_field.setText(search_text)
            if dialog.accept_button.isEnabled():
                dialog.entry_list.setCurrentRow(entry_index + 1)
                dialog.accept_button.click()
                return
        QTimer.singleShot(10, choose_row)

    QTimer.singleShot(0, choose_row)


def read_list_rows(window):
    lexicon = window.services.lexicon
    items = read_word_list_items(lexicon, read_word_lists(lexicon)[0].id)
    return [(item.word, item.gloss) for item in items]


def test_preview_corrections_are_imported_and_reported(qtbot, window, tmp_path):
    (tmp_path / "signs.csv").write_text("gloss,notes\nbrid,a\npuppy,b\nfish,c\n")
    dialog = open_preview(qtbot, window, tmp_path / "signs.csv")
    table = dialog.ready_table
    qtbot.keyClick(table.view, Qt.Key.Key_F2)
    editor = table.view.focusWidget()
    qtbot.keyClicks(editor, "bird")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: table.row_model.get_gloss(0) == "bird")
    wait_until_idle(qtbot, window)
    assert "(bird, puppy, fish)" in dialog.summary_label.text()
    table.view.selectRow(1)
    choose_in_next_picker(0, "dog")
    click_and_wait(qtbot, window, table.choose_entry_button)
    table.view.selectRow(2)
    qtbot.keyClick(table.view, Qt.Key.Key_Space)
    dialog.options_form.options_changed.emit()
    wait_until_idle(qtbot, window)
    entry_cells = [table.row_model.index(row, ENTRY_COLUMN).data() for row in range(3)]
    assert entry_cells == ["New entry", "Joins “dog”", "Left out"]
    assert "(bird, puppy)" in dialog.summary_label.text()
    assert find_unnamed_controls(dialog) == []

    click_and_wait(qtbot, window, dialog.accept_button)
    report = window.findChild(ImportReportDialog)
    assert [row[0] for row in report.new_table.text_model.rows[1:]] == ["bird"]
    assert [row[0] for row in report.joined_table.text_model.rows[1:]] == ["dog"]
    assert read_entry_by_gloss(window.services.lexicon, "dog").text.notes == "b"


def test_unlabelled_clip_is_included_once_it_has_gloss(qtbot, window, tmp_path):
    (tmp_path / "clips").mkdir()
    (tmp_path / "clips" / "IMG_0042.mp4").write_text("not a video")
    dialog = open_preview(qtbot, window, tmp_path / "clips")
    model = dialog.ready_table.row_model
    assert not model.setData(model.index(0, GLOSS_COLUMN), " ")
    assert not dialog.accept_button.isEnabled()
    model.setData(model.index(0, GLOSS_COLUMN), "book")
    assert dialog.accept_button.isEnabled()
    assert dialog.tab_widget.tabText(1) == "To be skipped (0)"
    dialog.reject()


def test_guessed_encoding_is_named_and_can_be_changed(qtbot, window, tmp_path):
    (tmp_path / "signs.csv").write_bytes("\n".join(["gloss", "кошка", "лошадь"]).encode("cp1251"))
    dialog = open_preview(qtbot, window, tmp_path / "signs.csv")
    combo = dialog.options_form.encoding_combo
    assert combo.isVisible()
    assert "guessed" in combo.currentText()
    for encoding, expected in [("cp1252", "êîøêà"), ("utf-8", None), ("cp1251", "кошка")]:
        combo.setCurrentIndex(combo.findData(encoding))
        combo.activated.emit(combo.currentIndex())
        wait_until_idle(qtbot, window)
        assert dialog.accept_button.isEnabled() == bool(expected)
        assert not expected or dialog.ready_table.row_model.get_gloss(0) == expected


def test_mislabelled_clip_has_thumbnail_and_is_moved_after_review(
    qtbot, window, examples_directory, tmp_path
):
    (tmp_path / "clips").mkdir()
    shutil.copyfile(examples_directory / "wave.mp4", tmp_path / "clips" / "dog.mp4")
    lexicon = window.services.lexicon
    dialog = open_preview(qtbot, window, tmp_path / "clips")
    table = dialog.ready_table
    (row,) = table.row_model.content.rows
    qtbot.waitUntil(lambda: table.thumbnails.request_thumbnail(row) is not None, timeout=TIMEOUT_MS)
    assert not table.thumbnails.request_thumbnail(row).isNull()
    click_and_wait(qtbot, window, dialog.accept_button)
    assert not read_entry_by_gloss(lexicon, "dog").get_form(None).has_video

    click_and_wait(qtbot, window, window.findChild(ImportReportDialog).review_button)
    review = window.findChild(FlaggedClipsDialog)
    assert review.clip_list.item(0).text() == "dog.mp4: labelled “dog”, looks like “cat”"
    assert not review.undo_button.isEnabled()
    click_and_wait(qtbot, window, review.move_button)
    assert review.focusWidget() is review.close_button
    assert review.clip_list.count() == 0
    assert read_entry_by_gloss(lexicon, "cat").get_form(None).has_video
    click_and_wait(qtbot, window, review.undo_button)
    assert review.clip_list.count() == 1
    assert not review.undo_button.isEnabled()


def test_list_rows_are_moved_edited_linked_and_undone_from_keyboard(qtbot, window):
    create_word_list(window.services.lexicon, "Pets", "cat", "dgo", "kitten")
    window.editor.show_word_lists_page()
    wait_until_idle(qtbot, window)
    for _ in range(2):
        press_key(qtbot, window, Qt.Key.Key_Down, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    assert [word for word, _ in read_list_rows(window)] == ["dgo", "kitten", "cat"]
    page = window.editor.word_lists_page
    press_key(qtbot, window, Qt.Key.Key_Home)
    accept_next_dialog("dog")
    press_key(qtbot, window, Qt.Key.Key_F2)
    window.activateWindow()
    qtbot.waitUntil(page.word_table.hasFocus)
    press_key(qtbot, window, Qt.Key.Key_Down)
    choose_in_next_picker(0, "cat")
    press_key(qtbot, window, Qt.Key.Key_L, CONTROL)
    assert read_list_rows(window) == [("dog", "dog"), ("kitten", "cat"), ("cat", "cat")]
    for _ in range(4):
        window.services.undo_edit()
    wait_until_idle(qtbot, window)
    assert read_list_rows(window) == [("cat", "cat"), ("dgo", None), ("kitten", None)]


def test_word_with_several_entries_asks_which(qtbot, window):
    lexicon = window.services.lexicon
    for gloss in ("bat-1", "bat-2"):
        apply_edit(lexicon, add_entry, EntryText(gloss, ("bat",)))
    window.editor.show_word_lists_page()
    wait_until_idle(qtbot, window)
    accept_next_dialog("Unit 1", "bat, cat")
    choose_in_next_picker(1)
    click_and_wait(qtbot, window, window.editor.word_lists_page.new_list_button)
    assert read_list_rows(window) == [("bat", "bat-2"), ("cat", "cat")]


def test_filtered_entries_are_exported_and_saved_as_list(qtbot, window, tmp_path, monkeypatch):
    output_path = tmp_path / "some.signseek"
    monkeypatch.setattr(export_actions, "prompt_for_save_path", lambda *_: output_path)
    page = window.editor.lexicon_page
    window.editor.show_lexicon_page()
    wait_until_idle(qtbot, window)
    qtbot.keyClicks(page.filter_bar.search_field, "dog")
    qtbot.waitUntil(lambda: page.entry_model.rowCount() == 1)
    accept_next_dialog()
    click_and_wait(qtbot, window, page.export_shown_button)
    with open_package(output_path) as package:
        assert (package.manifest.entry_count, package.manifest.whole) == (1, False)
    accept_next_dialog("Dogs")
    click_and_wait(qtbot, window, page.save_as_list_button)
    assert read_list_rows(window) == [("dog", "dog")]
