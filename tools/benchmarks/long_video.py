"""python -m tools.benchmarks.long_video VIDEO...

Open each video in the window, and measure the time to its picture, after opening and after a seek.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import typer
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from signseek.gui.main_window import MainWindow
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_resources import BUILT_IN_LEXICON_PATH
from tools.benchmarks.gui_lookup import wait_until

SEEK_FRACTIONS = (0.9, 0.13, 0.52, 0.31, 0.74)
TIMEOUT_SECONDS = 300


def main(videos: list[Path]) -> None:
    application = QApplication([])
    with tempfile.TemporaryDirectory() as directory:
        settings = QSettings(str(Path(directory, "settings.ini")), QSettings.Format.IniFormat)
        window = MainWindow(open_lexicon(BUILT_IN_LEXICON_PATH), settings, None)
        window.show()
        for path in videos:
            _measure_video(window, path)
        window.close()
    application.shutdown()


def _measure_video(window: MainWindow, path: Path) -> None:
    panel = window.input_panel
    view = panel.file_page.view

    def wait_until_idle() -> None:
        wait_until(
            lambda: not (panel.is_busy or window.services.is_busy),
            TIMEOUT_SECONDS,
        )

    def measure_seconds(action: Callable[[], object]) -> tuple[float, float]:
        """Return the wall time and the CPU time until `action` has led to another frame."""
        wait_until_idle()
        previous_frame = view.player.frame
        start_time, start_cpu_time = time.perf_counter(), time.process_time()
        action()
        wait_until(
            lambda: view.player.frame and view.player.frame is not previous_frame, TIMEOUT_SECONDS
        )
        window.repaint()
        seconds = time.perf_counter() - start_time, time.process_time() - start_cpu_time
        panel.file_page.scanner.set_enabled(enabled=False)
        return seconds

    opening = measure_seconds(partial(panel.open_file, path))
    seeks = [
        measure_seconds(partial(view.player.seek, fraction * view.time_view.clip_seconds))
        for fraction in SEEK_FRACTIONS
    ]
    for name, (seconds, cpu_seconds) in (("opening", opening), ("worst seek", np.max(seeks, 0))):
        print(f"{path.name}, {name}: {seconds:.2f} s, with {cpu_seconds:.2f} s of CPU", flush=True)


if __name__ == "__main__":
    typer.run(main)
