"""Handlers for `signseek check`, `signseek restore` and `signseek purge-backups`."""

import sys
from collections.abc import Callable
from pathlib import Path

import typer

from signseek.cli.output import print_error, replace_control_characters
from signseek_engine.clips.clip import create_tracker, read_clip
from signseek_engine.errors import LexiconError, SignSeekError
from signseek_engine.lexicon.backups.purge import PURGE_RESULT, PURGE_WARNING, purge_backups
from signseek_engine.lexicon.backups.restore import restore_backup
from signseek_engine.lexicon.backups.store import list_backups
from signseek_engine.lexicon.integrity_check import find_integrity_errors
from signseek_engine.lexicon.lifecycle import get_default_lexicon_path, open_lexicon
from signseek_engine.lexicon.queries.text_search import EntryFilter, search_entries
from signseek_engine.lexicon.sqlite_errors import RESTORE_BACKUP_HINT
from signseek_engine.util.text import format_count
from signseek_resources import SAMPLE_QUERY_PATH


def run_health_checks(lexicon_path: Path | None) -> int:
    """Print each check's result and return the exit status, which ignores the camera check."""
    check_results = [
        _run_check("Lexicon", lambda: _check_lexicon(lexicon_path)),
        _run_check("Networks", _check_networks),
    ]
    _run_check("Cameras", _check_cameras)
    return int(not all(check_results))


def list_or_restore_backup(lexicon_path: Path | None, backup_number: int | None) -> None:
    path = lexicon_path or get_default_lexicon_path()
    backups = list_backups(path)
    if not backups:
        raise LexiconError(f"The lexicon {path} has no backup on this computer.")
    if backup_number is None:
        for number, backup in enumerate(backups, start=1):
            print(f"{number:2}  {backup.created_at:%Y-%m-%d %H:%M:%S}")
    elif backup_number > len(backups):
        raise LexiconError(f"It has {format_count(len(backups), 'backup')}. Choose a lower number.")
    else:
        backup = backups[backup_number - 1]
        restore_backup(path, backup)
        print(
            replace_control_characters(
                f"{path} is now as it was on {backup.created_at:%Y-%m-%d at %H:%M:%S}."
            )
        )


def confirm_and_purge_backups(lexicon_path: Path | None, *, is_confirmed: bool) -> None:
    lexicon = open_lexicon(lexicon_path)
    if not list_backups(lexicon.path):
        print(
            replace_control_characters(
                f"The lexicon {lexicon.path} has no backup on this computer."
            )
        )
        return
    if not is_confirmed:
        print_error(PURGE_WARNING)
        is_interactive = sys.stdin is not None and sys.stdin.isatty()
        if not (is_interactive and typer.confirm("Continue?", err=True)):
            raise SignSeekError("Nothing was removed. To confirm without being asked, add --yes.")
    purge_backups(lexicon)
    print(PURGE_RESULT)


def _run_check(name: str, check: Callable[[], str]) -> bool:
    try:
        print(replace_control_characters(f"{name}: {check()}"))
    except SignSeekError as error:
        print_error(f"{name}: {error}")
        return False
    return True


def _check_lexicon(path: Path | None) -> str:
    lexicon = open_lexicon(path)
    if integrity_errors := find_integrity_errors(lexicon):
        raise LexiconError(
            f"{lexicon.path} is damaged. {' '.join(integrity_errors[:20])} {RESTORE_BACKUP_HINT}"
        )
    entry_count_text = format_count(len(search_entries(lexicon, EntryFilter())), "entry", "entries")
    return f"{lexicon.path} is sound, with {entry_count_text}."


def _check_networks() -> str:
    create_tracker()
    read_clip(SAMPLE_QUERY_PATH).extract_sign()
    return "sound."


def _check_cameras() -> str:
    try:
        from PySide6.QtCore import QCameraPermission, QCoreApplication, QLoggingCategory
        from PySide6.QtMultimedia import QMediaDevices

        from signseek.cli.handlers.camera_report import format_camera_report
    except ImportError as error:
        raise SignSeekError(f"they cannot be listed ({error}). See docs/install.md.") from error
    QLoggingCategory.setFilterRules("qt.multimedia*=false")
    application = QCoreApplication([])
    device_names = [device.description() for device in QMediaDevices.videoInputs()]
    permission = application.checkPermission(QCameraPermission())
    application.shutdown()
    return format_camera_report(device_names, permission)
