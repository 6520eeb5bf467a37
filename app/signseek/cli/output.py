"""Terminal output: error messages, tables and progress bars."""

import re
import sys
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.cells import cell_len

from signseek_engine.errors import UnreadableFileError
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken

_CONTROL_OR_SURROGATE_PATTERN = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def replace_control_characters(text: object) -> str:
    """Replace control characters and surrogates with "?", to block terminal escape sequences."""
    return _CONTROL_OR_SURROGATE_PATTERN.sub("?", str(text))


def print_error(message: object, path: Path | None = None) -> None:
    print(replace_control_characters(f"{path}: {message}" if path else message), file=sys.stderr)


@contextmanager
def prefix_errors_with_path(path: Path) -> Iterator[None]:
    """Prefix the message of any `UnreadableFileError` with `path`."""
    try:
        yield
    except UnreadableFileError as error:
        raise UnreadableFileError(f"{path}: {error}") from error


def print_table(rows: Sequence[Sequence[str]], text_columns: Container[int]) -> None:
    """Print `rows` untruncated, with `text_columns` aligned left and other columns right."""
    cells = [[replace_control_characters(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        paddings = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        padded_cells = [
            cell + padding if column in text_columns else padding + cell
            for column, (cell, padding) in enumerate(zip(row, paddings, strict=True))
        ]
        print("  ".join(padded_cells).rstrip())


def iterate_with_progress[Item](
    items: Iterable[Item], total: int, description: str
) -> Iterator[Item]:
    """Yield `items`, and report progress on standard error.

    A terminal shows a progress bar. Any other stream gets one line per 10% of `total`.
    """
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(
            *columns, console=Console(stderr=True), redirect_stdout=False
        ) as progress_bar:
            yield from progress_bar.track(items, total, description=description)
        return
    for completed_count, item in enumerate(items, start=1):
        yield item
        if completed_count * 10 // total > (completed_count - 1) * 10 // total:
            print(f"{description}: {completed_count} of {total}", file=sys.stderr)


@contextmanager
def show_progress_bar(description: str) -> Iterator[CancellationToken]:
    """Yield a token that updates a progress bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield NULL_TOKEN
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(
        console=Console(stderr=True), redirect_stdout=False, transient=True
    ) as progress_bar:
        task = progress_bar.add_task(description, total=None)
        yield CancellationToken(
            lambda count, total: progress_bar.update(task, completed=count, total=total)
        )
