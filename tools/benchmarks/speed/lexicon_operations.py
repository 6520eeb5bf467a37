"""Latency of lexicon operations in a small lexicon, a large one, and one with much video."""

import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtGui import QGuiApplication
from sqlalchemy import select

from signseek.export.formats import export_to_file
from signseek_engine.clips.recording import (
    Recording,
    compute_content_hash,
    create_recording_from_file,
)
from signseek_engine.lexicon.backups.store import create_backup
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.entries import read_entry_text, update_entry_text
from signseek_engine.lexicon.edits.examples import (
    NewExample,
    add_example_to_form,
    add_example_to_gloss,
)
from signseek_engine.lexicon.edits.word_lists import add_entries_to_list, add_word_list
from signseek_engine.lexicon.lifecycle import compute_models_id, open_lexicon
from signseek_engine.lexicon.schema import forms
from signseek_engine.lexicon.undo_stack import UndoStack, UndoStep
from signseek_engine.lexicon_packages.merge import merge_package
from signseek_engine.lexicon_packages.reader import open_package
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.search.service import SearchService
from signseek_engine.util.progress import NULL_TOKEN
from signseek_resources import BUILT_IN_LEXICON_PATH
from tools.benchmarks.speed.harness import LARGE_ENTRY_COUNT, BenchmarkContext

LIST_ENTRY_COUNT = 30  # about one unit of a course
VIDEO_BYTES = 10**6


def benchmark_lexicon_operations(context: BenchmarkContext) -> Iterator[str]:
    _application = QGuiApplication.instance() or QGuiApplication([])
    example = NewExample(create_recording_from_file(context.short_clip_path))
    table: dict[str, list[str]] = defaultdict(list)
    with TemporaryDirectory(dir=context.work_directory) as output_directory:
        small_path = shutil.copyfile(BUILT_IN_LEXICON_PATH, context.work_directory / "small.db")
        large_path = shutil.copyfile(
            context.get_large_lexicon().path, context.work_directory / "large.db"
        )
        # Warm up, to load the code.
        _measure_operations(small_path, example, Path(output_directory), defaultdict(list))
        for path in (small_path, large_path, _get_or_build_video_lexicon(context)):
            _measure_operations(path, example, Path(output_directory), table)
    headers = [
        "2,000 signs",
        f"{LARGE_ENTRY_COUNT:,} signs",
        f"{context.video_gigabytes} GB of video",
    ]
    for name, cells in {"Milliseconds by the clock (and of CPU)": headers, **table}.items():
        yield f"{name:44}" + "".join(f"{cell:>18}" for cell in cells)


def _measure_operations(
    path: Path, example: NewExample, output_directory: Path, table: dict[str, list[str]]
) -> None:
    def measure_operation(name: str, operation: Callable[..., object], *arguments: object) -> None:
        start_time = time.perf_counter()
        start_cpu_time = time.process_time()
        operation(*arguments)
        wall_seconds = time.perf_counter() - start_time
        cpu_seconds = time.process_time() - start_cpu_time
        table[name].append(f"{1000 * wall_seconds:.0f} ({1000 * cpu_seconds:.0f})")

    def add_sign() -> None:
        with undo_stack.begin_undoable_transaction(UndoStep("Add")) as connection:
            add_example_to_gloss(connection, "a new sign", example)

    def edit_note() -> None:
        with undo_stack.begin_undoable_transaction(UndoStep("Edit")) as connection:
            update_entry_text(
                connection, 1, replace(read_entry_text(connection, 1), notes=str(time.time()))
            )

    def merge_list_package(target: Lexicon) -> None:
        with open_package(output_directory / "list.signseek") as package:
            merge_package(target, package)

    measure_operation("Opening it", open_lexicon, path)
    lexicon = open_lexicon(path)
    undo_stack = UndoStack(lexicon)
    search_service = SearchService(lexicon)
    measure_operation("Loading its models", search_service.preload_models)
    measure_operation("Editing a note", edit_note)
    measure_operation("Being ready to search after that", search_service.preload_models)
    measure_operation("Adding one sign, already tracked", add_sign)
    measure_operation("Being ready to search after adding", search_service.preload_models)
    measure_operation("Undoing it", undo_stack.undo)
    measure_operation("A backup, with no new video", create_backup, path)
    with undo_stack.begin_undoable_transaction(UndoStep("List")) as connection:
        list_id = add_word_list(connection, "Unit")
        add_entries_to_list(connection, list_id, list(range(1, LIST_ENTRY_COUNT + 1)))
    for name, suffix in [("a package", ".signseek"), ("a PDF", ".pdf")]:
        output_path = output_directory / f"list{suffix}"
        output_path.unlink(missing_ok=True)
        measure_operation(
            f"Exporting {LIST_ENTRY_COUNT} entries as {name}",
            export_to_file,
            lexicon,
            list_id,
            output_path,
            NULL_TOKEN,
        )
    undo_stack.undo()
    measure_operation("Merging that package, with its backup", merge_list_package, lexicon)


def _get_or_build_video_lexicon(context: BenchmarkContext) -> Path:
    """Return the built-in lexicon plus padded copies of one clip as side views, with one backup."""
    path = context.work_directory / f"filmed-{context.video_gigabytes}-{compute_models_id()}.db"
    if not path.exists():
        temporary_path = path.with_suffix(".draft")
        clip_bytes = context.short_clip_path.read_bytes()
        with open_lexicon(
            shutil.copyfile(BUILT_IN_LEXICON_PATH, temporary_path)
        ).begin_write_transaction() as connection:
            unlisted_query = select(forms.c.id).where(forms.c.entry_id > LIST_ENTRY_COUNT)
            form_ids = cycle(connection.scalars(unlisted_query).all())
            for index in range(context.video_gigabytes * 10**9 // VIDEO_BYTES):
                video = (clip_bytes + str(index).encode()).ljust(VIDEO_BYTES, b"\0")
                side_view = Recording(compute_content_hash(video), CameraAngle.SIDE, video)
                add_example_to_form(connection, next(form_ids), NewExample(side_view))
        create_backup(temporary_path.replace(path))
    return path
