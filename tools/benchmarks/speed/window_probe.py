"""window_probe START_TIME VIDEO: run the application with VIDEO as its camera, and print metrics.

Heavy imports are deferred, so that they do not distort the measured start-up time.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

REST_SECONDS = 10  # in the video, before and after its sign
SAMPLING_SECONDS = 3
TIMEOUT_SECONDS = 60


def main() -> None:
    from PySide6.QtWidgets import QApplication

    from signseek.__main__ import main as run_application

    start_time = float(sys.argv[1])
    sys.argv = ["signseek", "--camera", sys.argv[2]]
    QApplication.exec = lambda self: _measure_window(self, start_time)  # type: ignore
    run_application()


def _measure_window(application: QApplication, start_time: float) -> int:
    from signseek.gui.main_window import MainWindow

    [window] = [
        widget for widget in application.topLevelWidgets() if isinstance(widget, MainWindow)
    ]
    application.processEvents()
    window.repaint()
    metrics = {"usable": time.time() - start_time, "usable_cpu": time.process_time()}
    _wait_until(lambda: window.input_panel.camera_page.preview.pixels is not None)
    metrics["picture"] = time.time() - start_time
    _wait_until(lambda: not (window.services.is_busy or window.services.render_worker.is_busy))
    metrics["waiting"] = _measure_cpu_load()
    _wait_until(window.browser.results_page.card_grid.isVisible)
    _measure_cpu_load()
    window.showMinimized()
    _run_event_loop(0.5)
    metrics["minimised"] = _measure_cpu_load()
    window.close()
    print(json.dumps(metrics))
    return 0


def _measure_cpu_load() -> float:
    """Return the fraction of one core used during the next SAMPLING_SECONDS."""
    start_cpu_time = time.process_time()
    start_wall_time = time.perf_counter()
    _run_event_loop(SAMPLING_SECONDS)
    return (time.process_time() - start_cpu_time) / (time.perf_counter() - start_wall_time)


def _wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(
                f"The window did not reach the expected state in {TIMEOUT_SECONDS} s."
            )
        _run_event_loop(0.02)


def _run_event_loop(seconds: float) -> None:
    from PySide6.QtCore import QEventLoop, QTimer

    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop, loop.quit)
    loop.exec()


if __name__ == "__main__":
    main()
