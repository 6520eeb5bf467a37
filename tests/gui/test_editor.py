from dataclasses import replace

import pytest
from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from signseek.gui import lexicon_actions
from signseek.gui.core.action_ids import ActionId
from signseek.gui.widgets.progress_dialog import ProgressDialog
from signseek.gui.window_manager import WindowManager
from signseek.painting import animation_loading
from signseek_engine.errors import OperationCancelledError
from signseek_engine.lexicon.backups.store import create_backup
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.media import read_video
from signseek_engine.metadata.description import Aspect
from signseek_engine.video.stripping import strip_metadata
from tests.support.gui_helpers import (
    TIMEOUT_MS,
    accept_next_dialog,
    click_and_wait,
    find_unnamed_controls,
    get_table_glosses,
    get_visible_glosses,
    make_attempt_from_track,
    press_key,
    select_picker_value,
    submit_attempt,
    wait_until_idle,
)
from tests.support.lexicons import (
    count_built_in_entries,
    dump_all_tables,
    mark_models_outdated,
    read_entry_by_gloss,
)
from tests.support.signs import make_sign_track
from tests.support.videos import read_attempt

CONTROL_MODIFIER = Qt.KeyboardModifier.ControlModifier


@pytest.mark.slow
def test_search_and_filters_narrow_table_and_header_sorts_it(qtbot, window):
    page = window.editor.lexicon_page
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_LEXICON])
    assert page.heading_label.text() == f"{count_built_in_entries():,} entries"
    assert not window.input_panel.isVisible()
    select_picker_value(qtbot, window, page.filter_bar.pickers[Aspect.HANDSHAPE], "Spread fingers")
    select_picker_value(qtbot, window, page.filter_bar.pickers[Aspect.LOCATION], "Head or face")
    qtbot.keyClicks(page.filter_bar.search_field, "father")
    wait_until_idle(qtbot, window)
    assert get_table_glosses(window)[0] == page.preview_card.gloss_label.full_text == "father"
    click_and_wait(qtbot, window, page.filter_bar.clear_button)
    page.table_view.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    wait_until_idle(qtbot, window)
    assert get_table_glosses(window)[0] > "z"


@pytest.mark.slow
def test_video_is_read_only_when_displayed(qtbot, open_window, lexicon_path, monkeypatch):
    read_hashes = []
    monkeypatch.setattr(
        animation_loading,
        "read_video",
        lambda *arguments: read_hashes.append(arguments[1]) or read_video(*arguments),
    )
    window = open_window(lexicon=lexicon_path)
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_LEXICON])
    assert set(read_hashes) == {
        read_entry_by_gloss(window.services.lexicon, "circle").forms[0].examples[0].video_hash
    }
    click_and_wait(qtbot, window, window.editor.lexicon_page.gallery_button)
    qtbot.waitUntil(lambda: len(set(read_hashes)) == 3, timeout=TIMEOUT_MS)


@pytest.mark.slow
def test_rename_is_saved_on_leaving_page_and_supports_undo_and_redo(qtbot, editor_window):
    click_and_wait(qtbot, editor_window, editor_window.editor.lexicon_page.edit_button)
    editor_window.editor.edit_page.text_form.gloss_field.setText("<b>round & round")
    click_and_wait(qtbot, editor_window, editor_window.top_bar.back_button)
    assert get_table_glosses(editor_window)[0] == "<b>round & round"
    editor_window.editor.lexicon_page.table_view.setFocus()
    press_key(qtbot, editor_window, Qt.Key.Key_Z, CONTROL_MODIFIER)
    assert get_table_glosses(editor_window) == ["circle", "open", "wave"]
    press_key(qtbot, editor_window, Qt.Key.Key_Y, CONTROL_MODIFIER)
    assert get_table_glosses(editor_window)[0] == "<b>round & round"


@pytest.mark.slow
def test_unsaved_notes_are_saved_on_window_close(qtbot, editor_window, lexicon_path):
    click_and_wait(qtbot, editor_window, editor_window.editor.lexicon_page.edit_button)
    qtbot.keyClicks(editor_window.editor.edit_page.text_form.notes_field, "Keep it small.")
    editor_window.close()
    assert read_entry_by_gloss(open_lexicon(lexicon_path), "circle").text.notes == "Keep it small."


@pytest.mark.slow
def test_description_is_estimated_until_corrected_or_confirmed(qtbot, editor_window):
    click_and_wait(qtbot, editor_window, editor_window.editor.lexicon_page.edit_button)
    form = editor_window.editor.edit_page.description_form
    select_picker_value(qtbot, editor_window, form.pickers[Aspect.MOVEMENT], "Circle")
    assert [label.text() for label in form.status_labels.values()] == ["estimated"] * 3 + [
        "confirmed"
    ]
    click_and_wait(qtbot, editor_window, form.confirm_button)
    assert {label.text() for label in form.status_labels.values()} == {"confirmed"}


@pytest.mark.slow
def test_entries_are_merged_split_deleted_and_restored_by_undo(qtbot, editor_window):
    page = editor_window.editor.lexicon_page
    edit_page = editor_window.editor.edit_page
    page.table_view.selectAll()
    accept_next_dialog(combo_text="wave")
    page.merge_button.setFocus()
    click_and_wait(qtbot, editor_window, page.merge_button)
    assert editor_window.focusWidget() is page.table_view
    assert get_table_glosses(editor_window) == ["wave"]
    click_and_wait(qtbot, editor_window, page.edit_button)
    accept_next_dialog("apart")
    click_and_wait(qtbot, editor_window, edit_page.split_button)
    click_and_wait(qtbot, editor_window, editor_window.top_bar.back_button)
    assert get_table_glosses(editor_window) == ["apart", "wave"]
    click_and_wait(qtbot, editor_window, page.delete_button)
    assert len(get_table_glosses(editor_window)) == 1
    click_and_wait(qtbot, editor_window, editor_window.browser.notification_bar.action_button)
    assert get_table_glosses(editor_window) == ["apart", "wave"]


@pytest.mark.slow
def test_added_sign_is_found_immediately_among_built_in_entries(qtbot, window, examples_directory):
    page = window.editor.record_page
    window.editor.add_sign()
    submit_attempt(qtbot, window, read_attempt(examples_directory / "circle.mp4"))
    page.gloss_field.setText("name sign")
    click_and_wait(qtbot, window, page.save_button)
    [example] = read_entry_by_gloss(window.services.lexicon, "name sign").forms[0].examples
    stored_video = read_video(window.services.lexicon, example.video_hash)
    assert stored_video == strip_metadata((examples_directory / "circle.mp4").read_bytes())
    submit_attempt(qtbot, window, make_attempt_from_track(make_sign_track("circle", 1.2)))
    assert get_visible_glosses(window)[0] == "name sign"


@pytest.mark.slow
def test_missing_list_words_are_recorded_in_order_then_studied(
    qtbot, editor_window, examples_directory
):
    lists_page = editor_window.editor.word_lists_page
    record_page = editor_window.editor.record_page
    click_and_wait(qtbot, editor_window, editor_window.sidebar.buttons[ActionId.SHOW_WORD_LISTS])
    accept_next_dialog("Unit 1", "1. Wave\n2. hello\n3. later")
    click_and_wait(qtbot, editor_window, lists_page.new_list_button)
    assert "Missing from the lexicon: 2" in lists_page.summary_label.text()

    click_and_wait(qtbot, editor_window, lists_page.record_button)
    assert (record_page.heading_label.text(), editor_window.input_panel.isVisible()) == (
        "Record: hello (1 of 2)",
        True,
    )
    attempt = read_attempt(examples_directory / "wave.mp4")
    submit_attempt(qtbot, editor_window, replace(attempt, source=None), is_deliberate=False)
    # An incidental movement, which must not replace the unsaved attempt.
    submit_attempt(
        qtbot, editor_window, read_attempt(examples_directory / "open.mp4"), is_deliberate=False
    )
    assert "looks like “wave”" in record_page.warning_label.text()
    click_and_wait(qtbot, editor_window, record_page.save_button)
    click_and_wait(qtbot, editor_window, record_page.skip_button)
    assert [item.has_video for item in lists_page.items] == [True, True, False]
    assert (
        lists_page.items[1].form_id
        == read_entry_by_gloss(editor_window.services.lexicon, "hello").forms[0].id
    )

    click_and_wait(qtbot, editor_window, lists_page.study_button)
    assert editor_window.study.session_page.card_view.title_label.full_text == "New sign: wave"


def test_editor_controls_have_accessible_names_and_fit_window(qtbot, editor_window):
    editor = editor_window.editor
    for control in (
        editor.lexicon_page.gallery_button,
        editor.lexicon_page.edit_button,
        editor.edit_page.record_button,
        editor_window.sidebar.buttons[ActionId.SHOW_WORD_LISTS],
    ):
        click_and_wait(qtbot, editor_window, control)
        assert find_unnamed_controls(editor_window) == []
        assert editor_window.size().toTuple() == (1280, 720)


@pytest.fixture
def window_manager(home_directory):
    window_manager = WindowManager(
        QSettings(str(home_directory / "settings.ini"), QSettings.Format.IniFormat), None
    )
    yield window_manager
    window_manager.window.close()


@pytest.mark.slow
def test_new_lexicon_replaces_window_and_opens_at_next_start(
    qtbot, window_manager, home_directory, monkeypatch
):
    monkeypatch.setattr(
        lexicon_actions, "prompt_for_save_path", lambda *_: home_directory / "Gebärden.db"
    )
    window_manager.open_initial_window(None)
    accept_next_dialog("DGS")
    lexicon_actions.prompt_new_lexicon(window_manager.window, window_manager.window.services)
    qtbot.waitUntil(
        lambda: window_manager.window.windowTitle().startswith("Gebärden"), timeout=TIMEOUT_MS
    )
    window_manager.open_initial_window(None)
    assert window_manager.window.services.lexicon.language == "DGS"


def test_damaged_lexicon_is_restored_from_backup_at_startup(qtbot, window_manager, lexicon_path):
    create_backup(lexicon_path)
    lexicon_path.write_bytes(bytes(50_000))
    accept_next_dialog()
    window_manager.open_initial_window(lexicon_path)
    click_and_wait(
        qtbot, window_manager.window, window_manager.window.sidebar.buttons[ActionId.SHOW_LEXICON]
    )
    assert get_table_glosses(window_manager.window) == ["circle", "open", "wave"]


def test_startup_rebuild_shows_progress_and_can_be_cancelled(window_manager, lexicon_path):
    def cancel_rebuild():
        [dialog] = [
            widget
            for widget in QApplication.topLevelWidgets()
            if isinstance(widget, ProgressDialog)
        ]
        progress_maximums.append(dialog.progress_bar.maximum())
        dialog.cancel_button.click()

    lexicon = open_lexicon(lexicon_path)
    progress_maximums = []
    mark_models_outdated(lexicon)
    tables_before = dump_all_tables(lexicon)
    QTimer.singleShot(0, cancel_rebuild)
    with pytest.raises(OperationCancelledError, match="was stopped"):
        window_manager.open_initial_window(lexicon_path)
    assert (progress_maximums, dump_all_tables(lexicon)) == ([3], tables_before)
    window_manager.open_initial_window(lexicon_path)
    assert dump_all_tables(lexicon) != tables_before


@pytest.mark.slow
def test_backup_is_restored_from_window(qtbot, window_manager, lexicon_path):
    window_manager.open_initial_window(lexicon_path)
    first_window = window_manager.window
    qtbot.waitUntil(lambda: not first_window.backup_scheduler.worker.is_busy, timeout=TIMEOUT_MS)
    click_and_wait(qtbot, first_window, first_window.sidebar.buttons[ActionId.SHOW_LEXICON])
    click_and_wait(qtbot, first_window, first_window.editor.lexicon_page.delete_button)
    accept_next_dialog()
    lexicon_actions.prompt_restore_backup(first_window, first_window.services)
    qtbot.waitUntil(lambda: window_manager.window is not first_window, timeout=TIMEOUT_MS)
    assert read_entry_by_gloss(window_manager.window.services.lexicon, "circle").forms[0].has_video
