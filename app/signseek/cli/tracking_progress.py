"""Parallel processing of clip files, with a progress bar for the tracking."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

from signseek.cli.output import show_progress_bar
from signseek_engine.errors import SignSeekError
from signseek_engine.util.parallel import map_in_parallel
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken
from signseek_engine.video import MAX_FRAME_SIDE_PIXELS
from signseek_engine.video.seekable_reader import SeekableReader


def map_files_with_progress[Result](
    function: Callable[[Path, CancellationToken], Result],
    files: Sequence[Path],
    start_seconds: float,
    end_seconds: float,
) -> Iterator[tuple[Path, Result | SignSeekError]]:
    """Yield as `map_in_parallel` does, and show the progress of the file whose result is next.

    The bar is erased before each yield, so that the caller can print to the same terminal.

    Args:
        function: Reports the time of the frame being tracked, in seconds, to its token.
    """
    bar_tokens = [NULL_TOKEN] * len(files)

    def process_file(file_index: int) -> Result:
        @cache
        def read_range_seconds() -> int:
            with closing(SeekableReader(files[file_index], MAX_FRAME_SIDE_PIXELS)) as reader:
                return max(round(min(reader.read_duration(), end_seconds) - start_seconds), 1)

        def update_bar(time_seconds: int, _: int) -> None:
            if (bar_token := bar_tokens[file_index]) is not NULL_TOKEN:
                bar_token.report_progress(time_seconds - round(start_seconds), read_range_seconds())

        return function(files[file_index], CancellationToken(update_bar))

    with closing(map_in_parallel(process_file, range(len(files)))) as results:
        for file_index, path in enumerate(files):
            with show_progress_bar("Tracking") as bar_tokens[file_index]:
                _, result = next(results)
            yield path, result
