"""Time imports, each run twice, and segment reads at the start and the end of a long video.

python -m tools.benchmarks.import_speed ../shared/data
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.importer import ImportSummary, import_rows
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.video import Frame, encode_video, read_frames
from signseek_resources import BUILT_IN_LEXICON_PATH

FRAME_RATE = 25  # of the long video, in frames per second


@contextmanager
def report_duration(label: str) -> Iterator[None]:
    start_time = time.perf_counter()
    start_cpu_time = time.process_time()
    yield
    wall_seconds = time.perf_counter() - start_time
    cpu_seconds = time.process_time() - start_cpu_time
    print(f"{label}: {wall_seconds:.2f} s ({cpu_seconds:.2f} s of CPU)")


def import_twice(lexicon: Lexicon, source: Path) -> None:
    for run_name in ("first", "second"):
        summary = ImportSummary()
        with report_duration(f"{source.name}, {run_name} run"):
            for row, outcome in import_rows(lexicon, read_import_source(source).rows):
                summary.add_outcome(row, outcome)
        print(f"  {summary.summary_text}")


def benchmark_segment_reads(clip_path: Path, long_video_path: Path, duration_seconds: int) -> None:
    images = islice(
        cycle(frame.pixels for frame in read_frames(clip_path)), duration_seconds * FRAME_RATE
    )
    long_video_path.write_bytes(
        encode_video(Frame(index / FRAME_RATE, pixels) for index, pixels in enumerate(images))
    )
    for first_second in (0, duration_seconds - 20):
        with report_duration(f"20 cuts of a second, from {first_second} s on"):
            for start in range(first_second, first_second + 20):
                list(read_frames(long_video_path, start_seconds=start, end_seconds=start + 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=25_000, help="of the generated sheet")
    parser.add_argument("--seconds", type=int, default=300, help="of the long video")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        built_in_lexicon = open_lexicon(
            shutil.copyfile(BUILT_IN_LEXICON_PATH, directory / "asl.db")
        )
        import_twice(built_in_lexicon, arguments.data / "formats/asl-lex/signdata.csv")
        lines = (f"sign {index},word {index},Unit {index // 50}" for index in range(arguments.rows))
        (directory / "words.csv").write_text("\n".join(["gloss,words,list", *lines]))
        import_twice(open_lexicon(directory / "words.db", create=True), directory / "words.csv")
        signs_directory = arguments.data / "phrases-isl/signs"
        import_twice(open_lexicon(directory / "isl.db", create=True), signs_directory)
        benchmark_segment_reads(
            min((arguments.data / "gallery-992").glob("*.mp4")),
            directory / "long.mp4",
            arguments.seconds,
        )


if __name__ == "__main__":
    main()
