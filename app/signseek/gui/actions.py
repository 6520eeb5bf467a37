"""The action table of the main window: what each menu item, button and shortcut does.

To add an action, add an `ActionId`, a row in `build_action_table`, and a position in `gui.menu`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QWidget

from signseek.gui import lexicon_actions
from signseek.gui.capture.input_panel import InputPanel
from signseek.gui.controllers.editor_pages import EditorPagesController
from signseek.gui.controllers.lookup_pages import LookupPagesController
from signseek.gui.controllers.spelling_pages import SpellingPagesController
from signseek.gui.controllers.study_pages import StudyPagesController
from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.services import WindowServices
from signseek.gui.downloads.controls import DownloadControls
from signseek.gui.editor import entry_actions
from signseek.gui.help_dialog import HelpDialog
from signseek.gui.menu import show_about_dialog
from signseek.gui.sidebar import Sidebar
from signseek.gui.top_bar import TopBar


@dataclass(frozen=True)
class Action:
    handler: Callable[[], object]
    buttons: Sequence[QAbstractButton] = ()
    # While false, the handler is not called and the buttons are disabled. Menu items stay enabled.
    is_enabled: Callable[[], bool] = lambda: True
    is_in_menu: Callable[[], bool] = lambda: True


def build_action_table(
    window: QWidget,
    services: WindowServices,
    *,
    top_bar: TopBar,
    input_panel: InputPanel,
    browser: LookupPagesController,
    editor: EditorPagesController,
    study: StudyPagesController,
    spelling: SpellingPagesController,
    downloads: DownloadControls,
) -> dict[ActionId, Action]:
    def create_input_action(handler: Callable[[], object], *buttons: QAbstractButton) -> Action:
        """Create an action that first navigates to a page that shows the input panel."""

        def show_panel_and_run() -> None:
            if input_panel.isHidden():
                browser.show_lookup_page()
            handler()

        return Action(show_panel_and_run, buttons)

    def look_up_last_sign() -> None:
        browser.show_lookup_page()  # another page would take the sign as the user's own attempt
        input_panel.look_up_last_sign()

    def create_lexicon_action(
        handler: Callable[[QWidget, WindowServices], None], *buttons: QAbstractButton
    ) -> Action:
        return Action(partial(handler, window, services), buttons)

    def restore_backup() -> None:
        if input_panel.discard_corrections():  # first, because a restore must replace the window
            lexicon_actions.prompt_restore_backup(window, services)

    def handle_record_key() -> None:
        if not study.session_page.handle_record_key():
            input_panel.handle_record_key()

    def go_back() -> None:
        if browser.page_stack.currentWidget() is study.session_page:
            study.session_page.finish_button.click()
        else:
            browser.page_stack.go_back()

    lexicon_page = editor.lexicon_page

    return {
        ActionId.TOGGLE_RECORDING: replace(
            create_input_action(handle_record_key),
            is_enabled=lambda: input_panel.isVisible() or browser.is_showing_lookup_page,
        ),
        ActionId.OPEN_VIDEO: create_input_action(
            input_panel.prompt_open_file, input_panel.open_button, top_bar.open_button
        ),
        ActionId.OPEN_SAMPLE: create_input_action(input_panel.open_sample, top_bar.sample_button),
        ActionId.CAPTURE_SCREEN: create_input_action(
            input_panel.show_screen_page, input_panel.screen_button, top_bar.screen_button
        ),
        ActionId.LOOK_UP_LAST_SIGN: Action(
            look_up_last_sign, [input_panel.capture_indicator.look_up_button]
        ),
        ActionId.FIND_WORD: Action(top_bar.focus_search_field),
        ActionId.SHOW_LOOKUP: Action(browser.show_lookup_page),
        ActionId.SHOW_STUDY: Action(study.show_home_page),
        ActionId.SHOW_ALPHABET: Action(
            spelling.show_alphabet_page,
            is_enabled=lambda: spelling.is_available,
            is_in_menu=lambda: spelling.is_available,
        ),
        ActionId.SHOW_STARRED: Action(browser.show_starred_page),
        ActionId.SHOW_HISTORY: Action(browser.show_history_page),
        ActionId.SHOW_LEXICON: Action(editor.show_lexicon_page),
        ActionId.SHOW_WORD_LISTS: Action(editor.show_word_lists_page),
        ActionId.GO_BACK: Action(
            go_back,
            [top_bar.back_button],
            is_enabled=lambda: browser.page_stack.can_go_back,
        ),
        ActionId.ADD_SIGN: Action(
            editor.add_sign, [lexicon_page.add_sign_button, lexicon_page.first_sign_button]
        ),
        ActionId.UNDO: Action(services.undo_edit),
        ActionId.REDO: Action(services.redo_edit),
        ActionId.NEW_LEXICON: create_lexicon_action(lexicon_actions.prompt_new_lexicon),
        ActionId.OPEN_LEXICON: create_lexicon_action(lexicon_actions.prompt_open_lexicon),
        ActionId.IMPORT_FILE: create_lexicon_action(
            entry_actions.prompt_import_file, lexicon_page.import_file_button
        ),
        ActionId.IMPORT_DIRECTORY: create_lexicon_action(
            entry_actions.prompt_import_directory, lexicon_page.import_directory_button
        ),
        ActionId.EXPORT_LEXICON: Action(
            partial(entry_actions.start_export, window, services, None)
        ),
        ActionId.CHECK_INTEGRITY: create_lexicon_action(lexicon_actions.run_integrity_check),
        ActionId.RESTORE_BACKUP: Action(restore_backup),
        ActionId.PURGE_BACKUPS: create_lexicon_action(lexicon_actions.confirm_and_purge_backups),
        ActionId.DOWNLOAD_VIDEOS: Action(
            downloads.manager.prompt_download,
            [downloads.welcome_banner.options_button, downloads.entry_monitor.download_button],
            is_in_menu=lambda: downloads.manager.is_supported,
        ),
        ActionId.DISABLE_DOWNLOADS: Action(
            downloads.manager.withdraw_consent,
            [downloads.welcome_banner.turn_off_button],
            is_in_menu=lambda: downloads.manager.has_consent,
        ),
        ActionId.SHOW_HELP: Action(lambda: HelpDialog(window).show()),
        ActionId.SHOW_SHORTCUTS: Action(lambda: HelpDialog(window, show_shortcuts=True).show()),
        ActionId.SHOW_ABOUT: Action(partial(show_about_dialog, window)),
        ActionId.QUIT: Action(window.close),
    }


class WindowActions(QObject):
    """Connects the buttons and shortcuts of `table`, and creates one `QAction` per row."""

    def __init__(self, window: QWidget, table: Mapping[ActionId, Action], sidebar: Sidebar) -> None:
        super().__init__(window)
        self.table = table
        self.qt_actions: dict[ActionId, QAction] = {}
        for action_id, action in table.items():
            self.qt_actions[action_id] = qt_action = QAction(action_id.text, self)
            qt_action.setShortcuts([QKeySequence(shortcut) for shortcut in action_id.shortcuts])
            qt_action.setAutoRepeat(False)
            window.addAction(qt_action)
            buttons = list(action.buttons)
            if action_id in sidebar.buttons:
                buttons.append(sidebar.buttons[action_id])
            for signal in (qt_action.triggered, *(button.clicked for button in buttons)):
                signal.connect(lambda _=False, action_id=action_id: self.trigger_action(action_id))
        self.qt_actions[ActionId.SHOW_ABOUT].setMenuRole(QAction.MenuRole.AboutRole)
        self.qt_actions[ActionId.QUIT].setMenuRole(QAction.MenuRole.QuitRole)
        self.update_buttons()

    def trigger_action(self, action_id: ActionId) -> None:
        action = self.table[action_id]
        if action.is_enabled():
            action.handler()

    def update_buttons(self) -> None:
        for action in self.table.values():
            for button in action.buttons:
                button.setEnabled(action.is_enabled())

    def update_menu_items(self) -> None:
        for action_id, action in self.table.items():
            self.qt_actions[action_id].setVisible(action.is_in_menu())
