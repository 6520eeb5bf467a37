"""The layout of the menu bar, its appearance submenu, and the About dialog."""

from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from typing import cast

from PySide6.QtCore import QCoreApplication, QSettings, Qt, QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices
from PySide6.QtWidgets import QApplication, QMenu, QMenuBar, QWidget

from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.services import WindowServices
from signseek.gui.core.settings import APPEARANCE
from signseek.gui.lexicon_actions import add_recent_lexicons_menu
from signseek.gui.widgets.dialogs import PromptDialog
from signseek.gui.widgets.theme import apply_theme
from signseek_resources import LICENCES_PATH, TERMS_PATH

# The keys are the stored values of `APPEARANCE`.
_COLOUR_SCHEMES = {
    "Like the desktop": Qt.ColorScheme.Unknown,
    "Light": Qt.ColorScheme.Light,
    "Dark": Qt.ColorScheme.Dark,
}


def apply_saved_theme(settings: QSettings) -> None:
    scheme = _COLOUR_SCHEMES.get(APPEARANCE.read_value(settings), Qt.ColorScheme.Unknown)
    apply_theme(cast(QApplication, QApplication.instance()), scheme)


def populate_menu_bar(
    menu_bar: QMenuBar,
    qt_actions: Mapping[ActionId, QAction],
    services: WindowServices,
    *,
    page_action_ids: Sequence[ActionId],
    before_show: Callable[[], object],
) -> None:
    def add_menu(title: str) -> QMenu:
        menu = menu_bar.addMenu(title)
        menu.aboutToShow.connect(before_show)
        return menu

    def add_section(menu: QMenu, *action_ids: ActionId) -> None:
        menu.addSeparator()
        menu.addActions([qt_actions[action_id] for action_id in action_ids])

    def update_undo_redo_text() -> None:
        step_names = services.undo_stack.undo_redo_names
        for action_id, step_name in zip((ActionId.UNDO, ActionId.REDO), step_names, strict=True):
            suffix = f": {step_name[:60].replace('&', '&&')}" if step_name else ""
            qt_actions[action_id].setText(action_id.text + suffix)

    menu = add_menu(QCoreApplication.translate("Menu", "&File"))
    add_section(menu, ActionId.NEW_LEXICON, ActionId.OPEN_LEXICON)
    add_recent_lexicons_menu(menu, services)
    add_section(menu, ActionId.IMPORT_FILE, ActionId.IMPORT_DIRECTORY, ActionId.EXPORT_LEXICON)
    add_section(menu, ActionId.DOWNLOAD_VIDEOS, ActionId.DISABLE_DOWNLOADS)
    add_section(menu, ActionId.CHECK_INTEGRITY, ActionId.RESTORE_BACKUP, ActionId.PURGE_BACKUPS)
    add_section(menu, ActionId.QUIT)

    menu = add_menu(QCoreApplication.translate("Menu", "&Edit"))
    add_section(menu, ActionId.UNDO, ActionId.REDO)
    add_section(menu, ActionId.ADD_SIGN)
    menu.aboutToShow.connect(update_undo_redo_text)

    menu = add_menu(QCoreApplication.translate("Menu", "&View"))
    add_section(menu, *page_action_ids)
    add_section(menu, ActionId.GO_BACK)
    menu.addSeparator()
    _add_appearance_menu(menu, services.settings)

    menu = add_menu(QCoreApplication.translate("Menu", "&Look up"))
    add_section(menu, ActionId.TOGGLE_RECORDING, ActionId.OPEN_VIDEO, ActionId.OPEN_SAMPLE)
    add_section(menu, ActionId.CAPTURE_SCREEN, ActionId.LOOK_UP_LAST_SIGN)
    add_section(menu, ActionId.FIND_WORD)

    menu = add_menu(QCoreApplication.translate("Menu", "&Help"))
    add_section(menu, ActionId.SHOW_HELP, ActionId.SHOW_SHORTCUTS)
    add_section(menu, ActionId.SHOW_ABOUT)


def _add_appearance_menu(menu: QMenu, settings: QSettings) -> None:
    def select_scheme(name: str) -> None:
        APPEARANCE.write_value(settings, name)
        apply_saved_theme(settings)

    submenu = menu.addMenu(QCoreApplication.translate("Menu", "Appearance"))
    group = QActionGroup(submenu)
    group.triggered.connect(lambda action: select_scheme(action.data()))
    labels = (
        QCoreApplication.translate("Menu", "Like the desktop"),
        QCoreApplication.translate("Menu", "Light"),
        QCoreApplication.translate("Menu", "Dark"),
    )
    for name, label in zip(_COLOUR_SCHEMES, labels, strict=True):
        action = submenu.addAction(label)
        action.setData(name)
        action.setCheckable(True)
        action.setChecked(name == APPEARANCE.read_value(settings))
        group.addAction(action)


def show_about_dialog(parent: QWidget) -> None:
    title = f"SignSeek {version('signseek')}"
    dialog = PromptDialog(
        parent,
        title,
        TERMS_PATH.read_text(encoding="utf-8").strip(),
        QCoreApplication.translate("Menu", "Close"),
    )
    dialog.setMinimumWidth(600)
    dialog.cancel_button.setText(QCoreApplication.translate("Menu", "Licences"))
    dialog.cancel_button.setVisible(LICENCES_PATH.exists())
    dialog.cancel_button.clicked.connect(
        lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(LICENCES_PATH))
    )
    dialog.run_modal()
