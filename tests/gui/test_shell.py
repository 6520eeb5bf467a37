"""The sidebar, the menu bar and the layout around the pages."""

import re
import shutil

import pytest
from PySide6.QtCore import QLocale, Qt, QUrl
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from signseek.gui.core.action_ids import ActionId
from signseek.gui.help_dialog import HelpDialog
from signseek.gui.import_export.import_actions import open_import_preview
from signseek.gui.widgets.icons import get_icon
from signseek.gui.widgets.panel_size import PanelSize
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_resources import ICONS_DIRECTORY
from tests.support.gui_helpers import (
    TIMEOUT_MS,
    click_and_wait,
    find_unnamed_controls,
    make_attempt_from_track,
    press_key,
    submit_attempt,
    wait_until_idle,
)
from tests.support.signs import make_sign_track
from tools.page_tour import visit_pages


@pytest.fixture
def window(qtbot, open_window, lexicon_path):
    window = open_window(lexicon=lexicon_path)
    qtbot.waitUntil(window.isActiveWindow)
    return window


def look_up_wave(qtbot, window):
    submit_attempt(qtbot, window, make_attempt_from_track(make_sign_track("wave")))


def list_tab_stops(qtbot, window):
    next(iter(window.sidebar.buttons.values())).setFocus()
    tab_stops = []
    while (widget := QApplication.focusWidget()) not in tab_stops:
        tab_stops.append(widget)
        qtbot.keyClick(widget, Qt.Key.Key_Tab)
    return tab_stops


@pytest.mark.slow
def test_every_page_fits_and_has_named_controls_that_tab_reaches(qtbot, window):
    for name in visit_pages(window, "wave"):
        assert (window.width(), window.height()) == (1280, 720), name
        assert find_unnamed_controls(window) == [], name
        controls = {
            widget
            for widget in window.centralWidget().findChildren(QWidget)
            if widget.isVisible()
            and widget.isEnabled()
            and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            and not widget.focusProxy()
            and not widget.property("autoExclusive")  # the arrow keys move within a group
        }
        assert controls <= set(list_tab_stops(qtbot, window)), name
        assert not any("English" in label.text() for label in window.findChildren(QLabel)), name


@pytest.mark.slow
def test_camera_is_open_only_on_a_page_that_shows_it(
    qtbot, open_window, lexicon_path, examples_directory
):
    window = open_window(camera=examples_directory / "wave.mp4", lexicon=lexicon_path)
    camera_page = window.input_panel.camera_page
    camera_page.hands_free_checkbox.setChecked(False)
    controller = camera_page.camera_controller
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_LOOKUP])
    qtbot.waitUntil(lambda: controller.active_device_id is not None, timeout=TIMEOUT_MS)
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_STARRED])
    assert controller.active_device_id is None
    assert not window.input_panel.isVisible()
    press_key(qtbot, window, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: controller.active_device_id is not None, timeout=TIMEOUT_MS)
    assert window.sidebar.buttons[ActionId.SHOW_LOOKUP].isChecked()


@pytest.mark.slow
def test_input_panel_gets_the_width_that_it_requests(qtbot, window):
    panel = window.input_panel
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_LOOKUP])
    qtbot.waitUntil(window.top_bar.sample_button.isVisible, timeout=TIMEOUT_MS)
    qtbot.waitUntil(lambda: window.browser.width() == window.top_bar.width())
    assert window.top_bar.camera_status_label.text().startswith("No camera was found.")
    panel.set_panel_size(PanelSize.FULL_WIDTH)
    qtbot.waitUntil(lambda: panel.width() == window.top_bar.width())
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_STARRED])
    assert window.browser.starred_page.isVisible()


@pytest.mark.slow
def test_empty_lexicon_opens_on_adding_signs(qtbot, open_window, tmp_path):
    create_lexicon(tmp_path / "empty.db", "DGS")
    window = open_window(lexicon=tmp_path / "empty.db")
    qtbot.waitUntil(window.editor.lexicon_page.first_sign_button.hasFocus)
    press_key(qtbot, window, Qt.Key.Key_Return)
    assert window.editor.record_page.isVisible()


@pytest.mark.slow
def test_player_goes_full_screen_and_escape_returns_to_the_entry(qtbot, window):
    look_up_wave(qtbot, window)
    window.browser.open_entry(window.browser.results_page.hits[0])
    wait_until_idle(qtbot, window)
    player = window.browser.entry_page.player
    press_key(qtbot, window, Qt.Key.Key_F)
    dialog = player.full_screen_dialog
    qtbot.waitUntil(dialog.isActiveWindow)
    assert dialog.isFullScreen()
    assert dialog.animation_view.animation is player.animation_view.animation
    press_key(qtbot, window, Qt.Key.Key_S)
    press_key(qtbot, window, Qt.Key.Key_Escape)
    assert player.full_screen_dialog is None
    assert player.isVisible()
    assert player.controls.speed_combo.currentData() == "¾ speed"


@pytest.mark.slow
def test_recent_shows_the_found_entry_and_the_locales_date(qtbot, window, request):
    look_up_wave(qtbot, window)
    default_locale = QLocale()
    request.addfinalizer(lambda: QLocale.setDefault(default_locale))
    QLocale.setDefault(QLocale("de"))
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_HISTORY])
    lookup_list = window.browser.history_page.lookup_list
    assert lookup_list.hasFocus()
    assert re.fullmatch(r"wave, .*, \d+\. \w+ \d{4}, \d\d:\d\d", lookup_list.item(0).text())
    entry_id = window.browser.results_page.hits[0].entry_id
    qtbot.waitUntil(lambda: bool(lookup_list.thumbnails.request_thumbnail(entry_id)))
    image = lookup_list.thumbnails.request_thumbnail(entry_id).image
    assert len({image.pixel(x, image.height() // 2) for x in range(image.width())}) > 1


@pytest.mark.slow
def test_import_preview_shows_the_whole_stretch_column(qtbot, window, examples_directory, tmp_path):
    file_name = "Unterricht, Woche 3, zweite Aufnahme von vorn.mp4"
    shutil.copyfile(examples_directory / "wave.mp4", tmp_path / file_name)
    sheet_path = tmp_path / "signs.csv"
    sheet_path.write_text(f'gloss,file,start,end\nHAUS,"{file_name}",0.25,1.15\n')
    dialog = open_import_preview(window, window.services, sheet_path)
    wait_until_idle(qtbot, window)
    view = dialog.ready_table.view
    assert dialog.ready_table.row_model.content.details[0][-1] == "Stretch"
    qtbot.waitUntil(lambda: view.horizontalHeader().length() <= view.viewport().width())
    last_column = view.model().columnCount() - 1
    assert view.columnWidth(last_column) >= view.sizeHintForColumn(last_column)
    dialog.reject()


def test_help_follows_links_between_pages_and_lists_the_shortcuts(qtbot):
    parent = QWidget()
    qtbot.addWidget(parent)
    dialog = HelpDialog(parent, show_shortcuts=True)
    assert "Ctrl+Shift+Z" in dialog.text_browser.toPlainText()
    dialog.text_browser.anchorClicked.emit(QUrl("sharing.md#packages"))
    assert dialog.text_browser.toPlainText().startswith(dialog.topic_list.currentItem().text())
    assert "Anki" in dialog.text_browser.toPlainText()


def test_every_icon_is_drawn_in_the_palettes_colour(qapp):
    for state, brush in [
        (QIcon.State.Off, qapp.palette().buttonText()),
        (QIcon.State.On, qapp.palette().accent()),
    ]:
        for path in ICONS_DIRECTORY.iterdir():
            image = get_icon(path.stem).pixmap(48, QIcon.Mode.Normal, state).toImage()
            colours = [image.pixelColor(x, y) for x in range(48) for y in range(0, 48, 2)]
            opaque_colours = {colour.name() for colour in colours if colour.alpha() == 255}
            assert opaque_colours == {brush.color().name()}, path.name
