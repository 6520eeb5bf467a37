"""Navigation through every page of the window, for screenshots and for checks of all pages."""

from collections.abc import Iterator

from PySide6.QtCore import QEventLoop, QTimer

from signseek.gui.core.action_ids import ActionId
from signseek.gui.main_window import MainWindow


def visit_pages(window: MainWindow, word: str) -> Iterator[str]:
    """Show each page, and yield its name once it has loaded. `word` must be in the lexicon."""
    for name in _open_pages(window, word):
        wait_until_idle(window)
        yield name


def wait_until_idle(window: MainWindow) -> None:
    run_event_loop(10)
    while window.services.is_busy or window.input_panel.is_busy:
        run_event_loop(10)


def run_event_loop(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop, loop.quit)
    loop.exec()


def _open_pages(window: MainWindow, word: str) -> Iterator[str]:
    browser, editor = window.browser, window.editor
    trigger_action = window.window_actions.trigger_action
    trigger_action(ActionId.SHOW_LOOKUP)
    yield "welcome"
    trigger_action(ActionId.OPEN_SAMPLE)
    yield "results"
    browser.open_entry(browser.results_page.hits[0])
    yield "entry"
    browser.entry_page.star_button.click()
    browser.entry_page.compare_button.click()
    yield "compare"
    browser.practice_page.answer_view.comparison_view.details_button.click()
    yield "compare-details"
    browser.practice_page.answer_view.comparison_view.details_button.click()
    trigger_action(ActionId.GO_BACK)
    wait_until_idle(window)
    window.input_panel.show_camera_page()
    browser.entry_page.practise_button.click()
    yield "practise"
    for action_id, button in window.sidebar.buttons.items():
        button.click()
        yield action_id.name.lower().removeprefix("show_").replace("_", "-")
    window.study.study_deck(None)
    yield "study-new-sign"
    card_view = window.study.session_page.card_view
    card_view.next_button.click()
    yield "study-question"
    card_view.answer_buttons.buttons[0].click()
    yield "study-answer"
    window.study.session_page.finish_button.click()
    yield "study-summary"
    window.spelling.read_button.click()
    window.spelling.reading_page.submit_button.click()
    yield "read-spelling"
    window.spelling.spell_button.click()
    window.spelling.camera_page.hint_button.setChecked(True)
    yield "spell-to-camera"
    trigger_action(ActionId.SHOW_ALPHABET)
    window.spelling.spell_word(word)
    yield "spell-word"
    trigger_action(ActionId.SHOW_LEXICON)
    editor.lexicon_page.gallery_button.click()
    yield "gallery"
    editor.lexicon_page.gallery_button.click()
    trigger_action(ActionId.ADD_SIGN)
    yield "add-sign"
    browser.search_word(word)
    yield "word-search"
    browser.open_entry(browser.word_search_page.hits[0])
    yield "word-entry"
    browser.entry_page.edit_button.click()
    yield "edit-entry"
