"""The cost of operations on many entries, and their ratio to version 0.1.0 in the same run."""

import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from signseek_engine.clips.recording import create_recording_from_file
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.examples import NewExample, add_example_to_gloss
from signseek_engine.lexicon.queries.text_search import EntryFilter, search_entries
from signseek_engine.search.service import SearchService
from signseek_resources import BUILT_IN_LEXICON_PATH, SAMPLE_QUERY_PATH
from tools.benchmarks.speed.harness import (
    LARGE_ENTRY_COUNT,
    BenchmarkContext,
    ProcessCost,
    build_baseline_python,
    format_result,
    measure_cpu_time,
    measure_process_cost,
)

LIST_NAME = "Everything"
TYPED_TEXTS = ["colours", "libary", "nice to meet you"]


@dataclass(frozen=True)
class _Release:
    """A version of SignSeek. It writes its own files in `directory`, as the formats differ."""

    command: list[object]
    directory: Path

    def measure_command(self, lexicon_name: str, *arguments: object) -> ProcessCost:
        lexicon_path = self.directory / lexicon_name
        return measure_process_cost([*self.command, *arguments, "--lexicon", lexicon_path])


def benchmark_bulk_operations(context: BenchmarkContext) -> Iterator[str]:
    """Measure whole commands, so each figure includes the start of the process."""
    with TemporaryDirectory(dir=context.work_directory) as directory:
        sheet_path = Path(directory, "sheet.csv")
        _write_sheet(sheet_path, context.row_count)
        releases = _create_releases(context, Path(directory))
        # The releases alternate, because the machine's speed drifts.
        for jobs in zip(
            *(_iter_sheet_costs(release, sheet_path) for release in releases), strict=True
        ):
            seconds, *baseline_seconds = (cost.cpu_seconds for _, cost in jobs)
            detail = "".join(
                f"baseline {baseline:.1f} s: {baseline / seconds:.1f}x"
                for baseline in baseline_seconds
            )
            name = f"{jobs[0][0]}, {context.row_count:,} rows"
            yield format_result(name, seconds, " s of CPU", detail)


def benchmark_reload_after_edit(context: BenchmarkContext) -> Iterator[str]:
    """Compare with reading every model, which version 0.1.0 did after any edit of a form."""
    example = NewExample(create_recording_from_file(SAMPLE_QUERY_PATH))
    with TemporaryDirectory(dir=context.work_directory) as directory:
        lexicon = Lexicon(context.get_large_lexicon().path.copy_into(directory))
        search_service = SearchService(lexicon)
        search_service.preload_models()
        with lexicon.begin_write_transaction() as connection:
            add_example_to_gloss(connection, "a new sign", example)
        seconds, _ = measure_cpu_time(search_service.preload_models)
        full_seconds, _ = measure_cpu_time(SearchService(lexicon).preload_models)
    detail = f"a full reload {1000 * full_seconds:.0f} ms: {full_seconds / seconds:.1f}x"
    name = f"Reloading after an edit, {LARGE_ENTRY_COUNT:,} signs"
    yield format_result(name, 1000 * seconds, " ms of CPU", detail)


def benchmark_text_search(context: BenchmarkContext) -> Iterator[str]:
    for lexicon in (Lexicon(BUILT_IN_LEXICON_PATH), context.get_large_lexicon()):
        search_by_text = SearchService(lexicon).search_by_text
        first_seconds, _ = measure_cpu_time(search_by_text, TYPED_TEXTS[0])
        seconds = [
            measure_cpu_time(search_by_text, text[:length])[0]
            for text in TYPED_TEXTS
            for length in range(1, len(text) + 1)
        ]
        detail = f"at worst {1000 * max(seconds):.0f}; the first {1000 * first_seconds:.0f}"
        name = f"A key typed among {len(search_entries(lexicon, EntryFilter())):,} entries"
        yield format_result(name, 1000 * median(seconds), " ms of CPU", detail)


def benchmark_peak_memory(context: BenchmarkContext) -> Iterator[str]:
    """The baseline needs a large lexicon of its own, which its `tools` generate."""
    phrase_path = min((context.data_directory / "phrases-isl/phrases").glob("*.mp4"))
    lexicon_paths = [context.get_large_lexicon().path]
    if context.baseline_directory:
        lexicon_paths.append(_get_baseline_lexicon(context))
    arguments_by_name: dict[str, list[object]] = {
        "A lookup": [context.short_clip_path],
        "A phrase": ["--phrase", phrase_path],
    }
    with TemporaryDirectory(dir=context.work_directory) as directory:
        releases = _create_releases(context, Path(directory))
        for release, path in zip(releases, lexicon_paths, strict=True):
            shutil.copyfile(path, release.directory / "large.db")
        for name, arguments in arguments_by_name.items():
            megabytes, *baseline_megabytes = (
                release.measure_command("large.db", "lookup", *arguments).peak_megabytes
                for release in releases
            )
            detail = "".join(
                f"baseline {baseline:.0f} MB: {baseline / megabytes:.2f}x"
                for baseline in baseline_megabytes
            )
            yield format_result(
                f"{name} among {LARGE_ENTRY_COUNT:,} signs", megabytes, " MB", detail
            )


def _create_releases(context: BenchmarkContext, directory: Path) -> list[_Release]:
    commands: dict[str, list[object]] = {"current": [sys.executable, "-m", "signseek"]}
    if context.baseline_directory:
        commands["baseline"] = [*build_baseline_python(context), "-m", "app"]
    for name in commands:
        (directory / name).mkdir()
    return [_Release(command, directory / name) for name, command in commands.items()]


def _get_baseline_lexicon(context: BenchmarkContext) -> Path:
    directory = context.work_directory / "baseline"
    directory.mkdir(exist_ok=True)
    script = (
        "import pathlib, sys; from tools.benchmarks.large_lexicon import large_lexicon;"
        f"print(large_lexicon(pathlib.Path(sys.argv[1]), {LARGE_ENTRY_COUNT}).path)"
    )
    command = [*build_baseline_python(context), "-c", script, directory]
    return Path(measure_process_cost(command).output)


def _write_sheet(path: Path, row_count: int) -> None:
    lines = (
        f"sign {index},word {index},Topic {index % 40},A note on sign {index}.,{LIST_NAME}"
        for index in range(row_count)
    )
    path.write_text("\n".join(["gloss,words,topics,notes,list", *lines]), encoding="utf-8")


def _iter_sheet_costs(release: _Release, sheet_path: Path) -> Iterator[tuple[str, ProcessCost]]:
    package_path = release.directory / "all.signseek"
    csv_path = release.directory / "all.csv"
    measure_command = release.measure_command
    yield "Previewing a sheet", measure_command("a.db", "import", sheet_path, "--preview")
    yield "Importing it", measure_command("a.db", "import", sheet_path)
    yield (
        "Exporting a list as CSV",
        measure_command("a.db", "export", csv_path, "--list", LIST_NAME),
    )
    yield "Exporting a package", measure_command("a.db", "export", package_path)
    yield "Merging it", measure_command("b.db", "import", package_path)
