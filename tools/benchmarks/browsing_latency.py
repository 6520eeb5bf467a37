"""python -m tools.benchmarks.browsing_latency

Measure the latency of searching, filtering, scrolling and editing a large lexicon in the window.
"""

import gc
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QAbstractItemView, QApplication

from signseek.__main__ import GC_ALLOCATION_THRESHOLD
from signseek.gui.main_window import MainWindow
from signseek.gui.menu import apply_saved_theme
from signseek_engine.lexicon.edits.entries import delete_entries
from signseek_engine.metadata.description import ASPECT_VALUES
from tools.benchmarks.large_lexicon import get_or_build_large_lexicon

SEARCH_TERMS = ["thank you", "book", "s", "like", "elefant", "libary"]
SCROLL_STEP_COUNT = 200


def main(
    entries: int = 25_000,
    work: Annotated[Path, typer.Option(help="Keeps the lexicon.")] = Path("build/speed"),
) -> None:
    gc.set_threshold(GC_ALLOCATION_THRESHOLD)
    application = QApplication([])
    work.mkdir(parents=True, exist_ok=True)
    lexicon = get_or_build_large_lexicon(work, entries)
    with tempfile.TemporaryDirectory() as temporary_directory:
        settings = QSettings(
            str(Path(temporary_directory, "settings.ini")), QSettings.Format.IniFormat
        )
        apply_saved_theme(settings)
        window = MainWindow(lexicon, settings, None)
        window.show()
        window.editor.show_lexicon_page()
        for name, latencies in _measure_latencies(window).items():
            print(f"{name} (ms): median {np.median(latencies):.0f}, worst {max(latencies):.0f}")
        window.close()
    application.shutdown()


def _measure_latencies(window: MainWindow) -> dict[str, list[float]]:
    page = window.editor.lexicon_page
    services = window.services
    reset_times: list[float] = []
    page.entry_model.modelReset.connect(lambda: reset_times.append(time.perf_counter()))

    def wait_until_idle() -> None:
        while services.is_busy or window.backup_scheduler.worker.is_busy:
            QApplication.processEvents()
            time.sleep(0.001)

    def measure_latency(action: Callable[..., object], *arguments: object) -> float:
        """Return the milliseconds from calling `action` to the table model's last reset."""
        wait_until_idle()
        start_time = time.perf_counter()
        action(*arguments)
        wait_until_idle()
        return 1000 * (reset_times[-1] - start_time)

    prefixes = [word[:length] for word in SEARCH_TERMS for length in range(1, len(word) + 1)]
    latencies = {
        "A key typed": [
            measure_latency(page.filter_bar.search_field.setText, prefix)
            for prefix in [*prefixes, ""]
        ]
    }
    latencies["A filter"] = []
    for aspect, picker in page.filter_bar.pickers.items():
        for value in [*ASPECT_VALUES[aspect], ""]:
            picker.set_value(value)
            latencies["A filter"].append(measure_latency(picker.value_selected.emit))
    for combo_box in (page.filter_bar.topic_combo, page.filter_bar.video_combo):
        for index in (2, 1, 0):
            combo_box.setCurrentIndex(index)
            latencies["A filter"].append(measure_latency(combo_box.activated.emit, index))
    sort_order = Qt.SortOrder.DescendingOrder
    latencies["A sort"] = [
        measure_latency(page.table_view.sortByColumn, column, sort_order) for column in range(8)
    ]
    measure_latency(page.table_view.sortByColumn, -1, sort_order)
    latencies["Deleting an entry"] = [
        measure_latency(
            services.submit_edit, "Delete", lambda connection: delete_entries(connection, [7])
        )
    ]
    latencies["Undoing that"] = [measure_latency(services.undo_edit)]
    latencies["A frame of scrolling the table"] = _measure_scrolling(page.table_view)
    page.gallery_button.setChecked(True)
    latencies["A frame of scrolling the gallery"] = _measure_scrolling(page.gallery_view)
    return latencies


def _measure_scrolling(view: QAbstractItemView) -> list[float]:
    """Return the GUI thread's milliseconds for each frame of scrolling `view` at 60 Hz."""
    scroll_bar = view.verticalScrollBar()
    latencies = []
    for _ in range(SCROLL_STEP_COUNT):
        start_time = time.perf_counter()
        scroll_bar.setValue(scroll_bar.value() + scroll_bar.pageStep() // 4)
        QApplication.processEvents()
        latencies.append(1000 * (time.perf_counter() - start_time))
        time.sleep(max(1 / 60 - latencies[-1] / 1000, 0))
    return latencies


if __name__ == "__main__":
    typer.run(main)
