"""Saving of an attempt as a video: the only code that writes a query's recording to disk."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication, QStandardPaths
from PySide6.QtWidgets import QWidget

from signseek.gui.widgets.dialogs import prompt_for_save_path
from signseek_engine.clips.attempt import Attempt, encode_attempt
from signseek_engine.util.atomic_file import write_bytes_atomically


def prompt_for_attempt_path(parent: QWidget) -> Path | None:
    videos_directory = QStandardPaths.writableLocation(
        QStandardPaths.StandardLocation.MoviesLocation
    )
    return prompt_for_save_path(
        parent,
        QCoreApplication.translate("AttemptSaving", "Save my attempt"),
        QCoreApplication.translate("AttemptSaving", "Video"),
        Path(
            videos_directory, QCoreApplication.translate("AttemptSaving", "unknown sign") + ".mp4"
        ),
    )


def save_attempt_video(attempt: Attempt, path: Path) -> None:
    save_file_atomically(encode_attempt(attempt), path)


def save_file_atomically(data: bytes, path: Path) -> None:
    """Write `data`, overwriting `path`, which `prompt_for_save_path` has had the user confirm."""
    write_bytes_atomically(path, data, overwrite=True)
