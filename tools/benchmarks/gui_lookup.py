"""python -m tools.benchmarks.gui_lookup INDEX.csv [--rest-seconds 2] [--baseline DIR]

Play clips through the window as `--camera` does, and measure the latencies that a learner sees.
A sign ends when its end is detected: after 0.45 s of rest, or else at the end of the file.
"""

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

# The same thread limits as in the application. The baseline inherits them.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

import numpy as np
import typer
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from signseek.__main__ import GC_ALLOCATION_THRESHOLD
from signseek.gui.main_window import MainWindow
from signseek.gui.menu import apply_saved_theme
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.import_formats.dispatch import read_clip_rows
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.video import Frame, encode_video, read_frames
from signseek_resources import BUILT_IN_LEXICON_PATH

PLAYBACK_SECONDS = 3
TIMEOUT_SECONDS = 20


def main(
    index: Annotated[Path, typer.Argument(help="A folder of videos, or an index file.")],
    clips: Annotated[int, typer.Option(help="How many to take, evenly spread.")] = 12,
    lexicon: Annotated[Path, typer.Option(help="The lexicon to search.")] = BUILT_IN_LEXICON_PATH,
    rest_seconds: Annotated[float, typer.Option(help="Of rest to append to each clip.")] = 0,
    baseline: Annotated[Path | None, typer.Option(help="A checkout of version 0.1.0.")] = None,
) -> None:
    rows = read_clip_rows(index)
    with tempfile.TemporaryDirectory() as temporary_directory:
        clip_paths: list[Path] = []
        for row in rows[:: max(len(rows) // clips, 1)][:clips]:
            clip_paths.append(Path(temporary_directory, f"{len(clip_paths)}-{row.path.name}"))
            clip_paths[-1].write_bytes(
                _append_rest(row.path, rest_seconds) if rest_seconds else row.path.read_bytes()
            )
        _report_latencies(clip_paths, lexicon)
        if baseline:
            print("The baseline, on the same clips:", flush=True)
            command = [sys.executable, "-m", "tools.benchmarks.window", temporary_directory]
            subprocess.run([*command, f"--clips={clips}"], cwd=baseline, check=True)


def _append_rest(path: Path, rest_seconds: float) -> bytes:
    """Return the video followed by its first frame, in which the hands have not yet risen."""
    images = [frame.pixels for frame in read_frames(path, FEATURE_FPS)]
    images += images[:1] * round(rest_seconds * FEATURE_FPS)
    return encode_video(Frame(index / FEATURE_FPS, pixels) for index, pixels in enumerate(images))


def _report_latencies(clip_paths: list[Path], lexicon_path: Path) -> None:
    gc.set_threshold(GC_ALLOCATION_THRESHOLD)
    application = QApplication([])
    measurements = []
    with tempfile.TemporaryDirectory() as temporary_directory:
        settings = QSettings(
            str(Path(temporary_directory, "settings.ini")), QSettings.Format.IniFormat
        )
        apply_saved_theme(settings)
        for clip_path in clip_paths:
            window = MainWindow(open_lexicon(lexicon_path), settings, clip_path)
            window.show()
            if measurement := _measure_lookup(window):
                measurements.append(measurement)
            window.close()
            window.deleteLater()
    application.shutdown()

    print(f"{len(measurements)} of {len(clip_paths)} clips gave a lookup")
    metric_names = [
        "End of the sign to results (ms)",
        "End of the sign to six moving pictures (ms)",
        "Longest stall of the GUI thread, twelve results looping (ms)",
        "CPU while they loop (% of a core)",
    ]
    for name, values in zip(metric_names, np.transpose(measurements), strict=True):
        print(f"{name}: median {np.median(values):.0f}, worst {values.max():.0f}")


def _measure_lookup(window: MainWindow) -> tuple[float, float, float, float] | None:
    sign_end_times: list[float] = []
    window.input_panel.sign_ended.connect(lambda: sign_end_times.append(time.perf_counter()))
    grid = window.browser.results_page.card_grid
    if not wait_until(grid.isVisible, TIMEOUT_SECONDS):
        return None
    window.repaint()
    results_latency = time.perf_counter() - sign_end_times[-1]
    wait_until(
        lambda: all(
            card.animation_view.animation or card.animation_view.placeholder
            for card in grid.cards[:6]
        ),
        TIMEOUT_SECONDS,
    )
    window.repaint()
    animation_latency = time.perf_counter() - sign_end_times[-1]

    # Fit all twelve cards in the viewport, because hidden cards do not play.
    for card in grid.cards:
        card.setFixedHeight(grid.height() // 4 - 10)
    poll_times: list[float] = []
    start_cpu_time = time.process_time()
    wait_until(lambda: poll_times.append(time.perf_counter()), PLAYBACK_SECONDS)
    cpu_load = (time.process_time() - start_cpu_time) / PLAYBACK_SECONDS
    return (
        1000 * results_latency,
        1000 * animation_latency,
        1000 * float(np.diff(poll_times).max()),
        100 * cpu_load,
    )


def wait_until(condition: Callable[[], object], timeout_seconds: float) -> bool:
    """Run the event loop, polling `condition` every 2 ms. Return False on timeout."""
    loop = QEventLoop()
    poll_timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    poll_timer.timeout.connect(lambda: loop.exit(1) if condition() else None)
    poll_timer.start()
    QTimer.singleShot(round(1000 * timeout_seconds), loop, loop.quit)
    is_satisfied = bool(loop.exec())
    poll_timer.stop()
    return is_satisfied


if __name__ == "__main__":
    typer.run(main)
