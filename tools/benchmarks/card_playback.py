"""python -m tools.benchmarks.card_playback

Measure the longest stall and the CPU use while twelve cards loop their figures.
"""

import gc
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from signseek.__main__ import GC_ALLOCATION_THRESHOLD
from signseek.gui.core.services import WindowServices
from signseek.gui.lookup.card_grid import CardGrid
from signseek.gui.menu import apply_saved_theme
from signseek_engine.figure.renderer import preload_kernels
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.queries.catalogue import read_catalogue
from signseek_engine.search.service import SearchResult
from signseek_resources import BUILT_IN_LEXICON_PATH

GLOSSES = "help milk yellow where friend family turtle water apple book finish more"
GRID_SIZE = (830, 1120)  # shows all twelve cards at their size in a 1280x720 window
CARD_HEIGHT_PIXELS = 265
PHASE_SECONDS = {"Loading and the first loops": 8, "Looping": 10}
PROBE_INTERVAL_MS = 5


def main() -> None:
    gc.set_threshold(GC_ALLOCATION_THRESHOLD)
    application = QApplication([])
    preload_kernels()
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        settings = QSettings(str(directory / "settings.ini"), QSettings.Format.IniFormat)
        apply_saved_theme(settings)
        lexicon = open_lexicon(shutil.copyfile(BUILT_IN_LEXICON_PATH, directory / "lexicon.db"))
        catalogue = read_catalogue(lexicon)
        entry_ids = dict(zip(catalogue.glosses, catalogue.entry_ids, strict=True))
        services = WindowServices(lexicon, settings, application)
        grid = CardGrid(services, "Cards")
        grid.resize(*GRID_SIZE)
        grid.show()
        grid.set_hits([SearchResult(entry_ids[gloss], gloss) for gloss in GLOSSES.split()])
        for card in grid.cards:
            card.setFixedHeight(CARD_HEIGHT_PIXELS)
        for name, seconds in PHASE_SECONDS.items():
            print(f"{name}: {_measure_phase(seconds)}")
        visible_count = sum(not card.visibleRegion().isEmpty() for card in grid.cards)
        print(f"Visible cards: {visible_count}")
        services.shut_down()
    application.shutdown()


def _measure_phase(seconds: int) -> str:
    """Run the event loop, and measure the intervals between the ticks of a short timer.

    Other processes lengthen an interval's wall time, but not the GUI thread's CPU time in it.
    """
    samples = [(time.perf_counter(), time.thread_time())]
    start_cpu_seconds = time.process_time()
    loop = QEventLoop()
    timer = QTimer(loop, interval=PROBE_INTERVAL_MS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: samples.append((time.perf_counter(), time.thread_time())))
    timer.start()
    QTimer.singleShot(1000 * seconds, loop, loop.quit)
    loop.exec()
    timer.stop()
    wall_ms, cpu_ms = 1000 * np.diff(samples, axis=0).max(axis=0)
    cpu_fraction = (time.process_time() - start_cpu_seconds) / seconds
    return (
        f"longest stall {wall_ms:.0f} ms ({cpu_ms:.0f} ms of the GUI thread's CPU time), "
        f"{cpu_fraction:.0%} of one core"
    )


if __name__ == "__main__":
    main()
