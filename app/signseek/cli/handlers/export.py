"""Handlers for `signseek export` and for `signseek import` of a package."""

import sys
from pathlib import Path

from signseek.cli.output import (
    prefix_errors_with_path,
    replace_control_characters,
    show_progress_bar,
)
from signseek.export.formats import export_to_file, get_export_format
from signseek.export.messages import format_merge_summary
from signseek_engine.errors import SignSeekError
from signseek_engine.export.selection import ExportScope, read_starred_subset
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.queries.summaries import find_word_list_id
from signseek_engine.util.atomic_file import OutputExistsError


def export_lexicon(
    output_path: Path,
    list_name: str | None,
    lexicon_path: Path | None,
    *,
    starred: bool,
    overwrite: bool,
) -> None:
    if get_export_format(output_path).needs_qt:
        _start_headless_qt()
    lexicon = open_lexicon(lexicon_path)
    scope: ExportScope = read_starred_subset(lexicon) if starred else None
    if list_name is not None:
        scope = find_word_list_id(lexicon, list_name)
    try:
        with show_progress_bar("Exporting") as cancellation_token:
            summary_text = export_to_file(
                lexicon, scope, output_path, cancellation_token, overwrite=overwrite
            )
    except OutputExistsError as error:
        raise SignSeekError(f"{error} To replace the file, add --overwrite.") from error
    print(replace_control_characters(summary_text))


def import_package(package_path: Path, lexicon_path: Path | None) -> int:
    from signseek_engine.lexicon_packages.merge import merge_package
    from signseek_engine.lexicon_packages.reader import open_package

    with (
        prefix_errors_with_path(package_path),
        open_package(package_path) as package,
        show_progress_bar("Merging") as cancellation_token,
    ):
        merge_summary = merge_package(
            open_lexicon(lexicon_path, create=True), package, cancellation_token
        )
    print(replace_control_characters(format_merge_summary(merge_summary)))
    return 0


def _start_headless_qt() -> None:
    """Create the QGuiApplication, offscreen on Linux only: elsewhere that plugin finds no fonts."""
    try:
        from PySide6.QtGui import QGuiApplication
    except ImportError as error:
        raise SignSeekError(
            f"Qt, which draws the pictures, cannot start: {error}. "
            "docs/install.md lists its libraries."
        ) from error
    if QGuiApplication.instance() is None:
        QGuiApplication(["signseek", *(["-platform", "offscreen"] * (sys.platform == "linux"))])
