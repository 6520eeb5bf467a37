"""One feature at one scale: its directories, its window and its measurements."""

import gc
import io
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from signseek.__main__ import GC_ALLOCATION_THRESHOLD
from signseek.cli.main import cli_app
from signseek.gui.main_window import MainWindow
from signseek.gui.menu import apply_saved_theme
from signseek_engine.lexicon.database import Lexicon
from tools.page_tour import wait_until_idle

STALL_SAMPLE_INTERVAL_MS = 20


@dataclass
class Trial:
    """`scale` multiplies each input's usual size. `directory` is deleted afterwards."""

    scale: int
    data_directory: Path
    work_directory: Path
    directory: Path
    _application: QApplication = field(default_factory=QApplication)
    _window: MainWindow | None = None

    def __post_init__(self) -> None:
        gc.set_threshold(GC_ALLOCATION_THRESHOLD)

    @contextmanager
    def open_window(self, lexicon: Lexicon) -> Iterator[MainWindow]:
        settings = QSettings(str(self.directory / "settings.ini"), QSettings.Format.IniFormat)
        apply_saved_theme(settings)
        self._window = window = MainWindow(lexicon, settings, None)
        window.services.message_posted.connect(lambda message: print(f"  ({message})"))
        window.show()
        wait_until_idle(window)
        while window.services.render_worker.is_busy or window.backup_scheduler.worker.is_busy:
            wait_until_idle(window)
        try:
            yield window
        finally:
            self._window = None
            window.close()

    def measure_actions(self, name: str, *actions: Callable[[], object]) -> None:
        """Print the total cost of `actions`. After each, wait until an open window is idle."""
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak memory
        thread_times = [time.thread_time()]
        timer = QTimer(interval=STALL_SAMPLE_INTERVAL_MS)
        timer.timeout.connect(lambda: thread_times.append(time.thread_time()))
        timer.start()
        start_cpu_time = time.process_time()
        for action in actions:
            action()
            if self._window:
                wait_until_idle(self._window)
        cpu_seconds = time.process_time() - start_cpu_time
        timer.stop()
        stall_seconds = max(b - a for a, b in pairwise([*thread_times, time.thread_time()]))
        stall_text = f"stall {1000 * stall_seconds:.0f} ms" if self._window else ""
        print(f"{name:56}{cpu_seconds:7.2f} s of CPU{stall_text:>15}{_read_peak_megabytes():6} MB")

    def measure_command(self, name: str, *arguments: object) -> None:
        """Measure a command in this process, so without the start of Python and its imports."""

        def run_command() -> None:
            with redirect_stdout(io.StringIO()) as output, redirect_stderr(output):
                exit_status = cli_app(list(map(str, arguments)), standalone_mode=False)
            if exit_status:
                raise RuntimeError(f"{arguments} failed: {output.getvalue()}")

        self.measure_actions(f"`{arguments[0]}`: {name}", run_command)


def _read_peak_megabytes() -> int:
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) // 1024
