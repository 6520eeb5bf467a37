"""Menu actions that create, open, check and restore a lexicon, and purge its backups."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication, QDateTime, QLocale, QSettings, QStandardPaths
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from signseek.gui.core.services import WindowServices
from signseek.gui.core.settings import RECENT_LEXICONS
from signseek.gui.core.terms import translate_term
from signseek.gui.widgets.controls import create_combo_box, create_line_edit
from signseek.gui.widgets.dialogs import PromptDialog, prompt_for_save_path
from signseek.gui.widgets.progress_dialog import run_with_progress_dialog
from signseek_engine.lexicon.backups.purge import PURGE_RESULT, PURGE_WARNING, purge_backups
from signseek_engine.lexicon.backups.restore import restore_backup
from signseek_engine.lexicon.backups.store import Backup, list_backups
from signseek_engine.lexicon.integrity_check import find_integrity_errors
from signseek_engine.lexicon.lifecycle import create_lexicon, get_default_lexicon_path
from signseek_engine.lexicon.sqlite_errors import RESTORE_BACKUP_HINT

MAX_RECENT_LEXICONS = 8


def get_lexicon_display_name(path: Path) -> str:
    return (
        QCoreApplication.translate("LexiconActions", "My dictionary")
        if path == get_default_lexicon_path()
        else path.stem
    )


def get_recent_lexicons(settings: QSettings) -> list[Path]:
    """Return the paths of the recent lexicons that still exist, most recent first."""
    return [Path(name) for name in RECENT_LEXICONS.read_value(settings) if Path(name).is_file()]


def add_recent_lexicon(settings: QSettings, path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *get_recent_lexicons(settings)])
    RECENT_LEXICONS.write_value(
        settings, [str(recent_path) for recent_path in paths][:MAX_RECENT_LEXICONS]
    )


def add_recent_lexicons_menu(menu: QMenu, services: WindowServices) -> None:
    def populate_recent_menu() -> None:
        recent_menu.clear()
        for path in dict.fromkeys(
            [get_default_lexicon_path(), *get_recent_lexicons(services.settings)]
        ):
            is_default = path == get_default_lexicon_path()
            name = get_lexicon_display_name(path) if is_default else str(path)
            action = recent_menu.addAction(name.replace("&", "&&"))
            action.triggered.connect(
                lambda _=False, path=path: services.lexicon_switch_requested.emit(path)
            )
            action.setEnabled(path != services.lexicon.path.absolute())

    recent_menu = menu.addMenu(QCoreApplication.translate("LexiconActions", "Recent lexicons"))
    recent_menu.aboutToShow.connect(populate_recent_menu)


def prompt_new_lexicon(window: QWidget, services: WindowServices) -> None:
    language_field = create_line_edit(
        QCoreApplication.translate("LexiconActions", "Sign language"),
        QCoreApplication.translate("LexiconActions", "Such as ASL, BSL or DGS"),
    )
    if not PromptDialog(
        window,
        QCoreApplication.translate("LexiconActions", "New lexicon"),
        QCoreApplication.translate(
            "LexiconActions", "A new lexicon starts empty. Which sign language is it for?"
        ),
        QCoreApplication.translate("LexiconActions", "Next"),
        [language_field],
    ).run_modal():
        return
    language = language_field.text().strip()
    documents_directory = QStandardPaths.writableLocation(
        QStandardPaths.StandardLocation.DocumentsLocation
    )
    if path := prompt_for_save_path(
        window,
        QCoreApplication.translate("LexiconActions", "New lexicon"),
        QCoreApplication.translate("LexiconActions", "Lexicon"),
        Path(documents_directory, QCoreApplication.translate("LexiconActions", "My signs") + ".db"),
    ):
        services.submit_write(
            lambda _: create_lexicon(path, language),
            lambda _: services.lexicon_switch_requested.emit(path),
        )


def prompt_open_lexicon(window: QWidget, services: WindowServices) -> None:
    name, _ = QFileDialog.getOpenFileName(
        window,
        QCoreApplication.translate("LexiconActions", "Open a lexicon"),
        "",
        QCoreApplication.translate("LexiconActions", "Lexicons (*.db);;All (*)"),
    )
    if name:
        services.lexicon_switch_requested.emit(Path(name))


def run_integrity_check(window: QWidget, services: WindowServices) -> None:
    def report_errors(errors: list[str]) -> None:
        error_message = f"{' '.join(errors[:3])} {translate_term(RESTORE_BACKUP_HINT)}"
        services.message_posted.emit(
            error_message
            if errors
            else QCoreApplication.translate("LexiconActions", "No damage was found.")
        )

    run_with_progress_dialog(
        window,
        services,
        QCoreApplication.translate("LexiconActions", "Checking"),
        lambda cancellation_token: find_integrity_errors(services.lexicon, cancellation_token),
        report_errors,
    )


def prompt_restore_backup(window: QWidget, services: WindowServices) -> None:
    path = services.lexicon.path

    def offer_backups(backups: list[Backup]) -> None:
        if not backups:
            services.message_posted.emit(
                QCoreApplication.translate(
                    "LexiconActions",
                    "This lexicon has no backup yet. One is made after it has been changed.",
                )
            )
        elif backup := prompt_for_backup(
            window,
            backups,
            QCoreApplication.translate(
                "LexiconActions",
                "Go back to the lexicon as it was at this time. What it holds now is kept too.",
            ),
        ):
            services.restore_started.emit()
            run_with_progress_dialog(
                window,
                services,
                QCoreApplication.translate("LexiconActions", "Restoring the backup"),
                lambda _: restore_backup(path, backup),
                lambda _: services.lexicon_switch_requested.emit(path),
            )

    services.submit_read(lambda _: list_backups(path), offer_backups)


def confirm_and_purge_backups(window: QWidget, services: WindowServices) -> None:
    def confirm_purge(backups: list[Backup]) -> None:
        if not backups:
            services.message_posted.emit(
                QCoreApplication.translate(
                    "LexiconActions",
                    "This lexicon has no backup yet. One is made after it has been changed.",
                )
            )
        elif PromptDialog(
            window,
            QCoreApplication.translate("LexiconActions", "Remove deleted items from backups"),
            translate_term(PURGE_WARNING),
            QCoreApplication.translate("LexiconActions", "Remove"),
        ).run_modal():
            run_with_progress_dialog(
                window,
                services,
                QCoreApplication.translate("LexiconActions", "Replacing the backups"),
                lambda cancellation_token: purge_backups(services.lexicon, cancellation_token),
                lambda _: services.message_posted.emit(translate_term(PURGE_RESULT)),
            )

    # Queued as a read, so that it runs after any pending edits.
    services.submit_read(lambda lexicon: list_backups(lexicon.path), confirm_purge)


def prompt_for_backup(window: QWidget | None, backups: list[Backup], text: str) -> Backup | None:
    backup_combo = create_combo_box(QCoreApplication.translate("LexiconActions", "Backup"))
    for backup in backups:
        created_at = QDateTime.fromSecsSinceEpoch(int(backup.created_at.timestamp()))
        date_text = QLocale().toString(created_at.date(), QLocale.FormatType.LongFormat)
        backup_combo.addItem(f"{date_text}, {created_at.time().toString()}")
    if (
        backups
        and PromptDialog(
            window,
            QCoreApplication.translate("LexiconActions", "Restore a backup"),
            text,
            QCoreApplication.translate("LexiconActions", "Restore"),
            [backup_combo],
        ).run_modal()
    ):
        return backups[backup_combo.currentIndex()]
    return None
