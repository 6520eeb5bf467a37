import shutil

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from signseek.gui.core.action_ids import ActionId
from signseek.gui.import_export import export_actions, package_actions
from signseek.gui.widgets.dialogs import RadioChoiceDialog
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.lexicon.user_data import set_starred
from tests.support.cli_runner import run_signseek
from tests.support.gui_helpers import click_and_wait, find_unnamed_controls, wait_until_idle
from tests.support.lexicons import read_entry_by_gloss
from tests.support.package_helpers import (
    add_entry_with_signs,
    create_word_list,
    export_test_package,
    read_sorted_glosses,
)

INITIAL_GLOSSES = ["circle", "open", "wave"]


@pytest.fixture
def small_window(open_window, small_lexicon_path, tmp_path):
    return open_window(lexicon=shutil.copyfile(small_lexicon_path, tmp_path / "own.db"))


@pytest.fixture
def package_path(tmp_path):
    source_lexicon = create_lexicon(tmp_path / "teacher.db", "ISL")
    add_entry_with_signs(source_lexicon, "<b>", "wave")
    return export_test_package(source_lexicon)


def choose_next_option(name):
    """Select the option that starts with `name` in the next `RadioChoiceDialog`, and accept it."""

    def answer_dialog():
        if not isinstance(dialog := QApplication.activeModalWidget(), RadioChoiceDialog):
            QTimer.singleShot(10, answer_dialog)
            return
        unnamed_controls = find_unnamed_controls(dialog)
        next(button for button in dialog.radio_buttons if button.text().startswith(name)).click()
        dialog.accept_button.click()
        assert not unnamed_controls

    QTimer.singleShot(0, answer_dialog)


def drop_file(qtbot, window, path):
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(path)])
    button_and_modifier = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime_data, *button_and_modifier)
    )
    wait_until_idle(qtbot, window)


@pytest.mark.slow
def test_word_list_is_exported_with_sanitised_file_name(qtbot, small_window, tmp_path, monkeypatch):
    create_word_list(small_window.services.lexicon, "../Unit: 1", "wave")
    monkeypatch.setattr(
        export_actions, "prompt_for_save_path", lambda *arguments: tmp_path / arguments[-1].name
    )
    click_and_wait(qtbot, small_window, small_window.sidebar.buttons[ActionId.SHOW_WORD_LISTS])
    choose_next_option("Printable sheet")
    click_and_wait(qtbot, small_window, small_window.editor.word_lists_page.export_button)
    path = tmp_path / "Unit 1.pdf"
    assert (
        small_window.browser.notification_bar.message_label.text() == f"Exported 1 entry to {path}."
    )
    assert path.read_bytes().startswith(b"%PDF")


@pytest.mark.slow
def test_dropped_package_is_merged_and_can_be_undone(qtbot, small_window, package_path):
    choose_next_option("Merge")
    drop_file(qtbot, small_window, package_path)
    assert (
        small_window.browser.notification_bar.message_label.text() == "Added 1 entry and 1 example."
    )
    assert read_sorted_glosses(small_window.services.lexicon) == ["<b>", *INITIAL_GLOSSES]
    click_and_wait(qtbot, small_window, small_window.browser.notification_bar.action_button)
    assert read_sorted_glosses(small_window.services.lexicon) == INITIAL_GLOSSES


@pytest.mark.slow
def test_merged_lesson_is_selected_in_study(qtbot, small_window, tmp_path):
    create_word_list(small_window.services.lexicon, "Mine", "wave")
    teacher = create_lexicon(tmp_path / "teacher.db", "")
    add_entry_with_signs(teacher, "door", "open")
    package_path = export_test_package(teacher, create_word_list(teacher, "Unit 2", "door"))
    choose_next_option("Merge")
    drop_file(qtbot, small_window, package_path)
    home_page = small_window.study.home_page
    assert home_page.isVisible()
    assert home_page.deck_name_label.full_text == "Unit 2"
    assert small_window.browser.notification_bar.action_button.isVisible()


@pytest.mark.slow
def test_starred_signs_are_exported(qtbot, small_window, tmp_path, monkeypatch):
    lexicon = small_window.services.lexicon
    set_starred(lexicon, read_entry_by_gloss(lexicon, "wave").id, starred=True)
    monkeypatch.setattr(
        export_actions, "prompt_for_save_path", lambda *arguments: tmp_path / arguments[-1].name
    )
    click_and_wait(qtbot, small_window, small_window.sidebar.buttons[ActionId.SHOW_STARRED])
    choose_next_option("Spreadsheet")
    click_and_wait(qtbot, small_window, small_window.browser.export_starred_button)
    rows = (tmp_path / "Starred signs.csv").read_text("utf-8-sig").splitlines()
    assert [row.split(",")[0] for row in rows] == ["gloss", "wave"]
    run_signseek("export", tmp_path / "cli.csv", "--starred", "--lexicon", lexicon.path)
    assert (tmp_path / "cli.csv").read_text("utf-8-sig").splitlines() == rows


@pytest.mark.slow
def test_package_opens_as_new_lexicon(qtbot, small_window, package_path, tmp_path, monkeypatch):
    monkeypatch.setattr(
        package_actions, "prompt_for_save_path", lambda *arguments: tmp_path / arguments[-1].name
    )
    requested_paths = []
    small_window.services.package_lexicon_created.connect(
        lambda path, _: requested_paths.append(path)
    )
    choose_next_option("Open it as a new")
    drop_file(qtbot, small_window, package_path)
    assert requested_paths == [tmp_path / "ISL signs.db"]
    assert (
        read_sorted_glosses(Lexicon(requested_paths[0])),
        read_sorted_glosses(small_window.services.lexicon),
    ) == (["<b>"], INITIAL_GLOSSES)


@pytest.mark.slow
def test_truncated_package_shows_error(qtbot, small_window, package_path):
    package_path.write_bytes(package_path.read_bytes()[:500])
    drop_file(qtbot, small_window, package_path)
    assert "cut short" in small_window.browser.notification_bar.message_label.text()
