"""The queue of package files that the operating system asks the application to open."""

from collections import deque
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from signseek.export.formats import is_package_file
from signseek.gui.window_manager import WindowManager

POLL_INTERVAL_MS = 100  # Qt has no signal for the last modal dialog closing


class PackageQueue(QObject):
    """Opens packages one at a time, once the window exists and has no modal dialog."""

    def __init__(self, window_manager: WindowManager) -> None:
        super().__init__(window_manager)
        self._window_manager = window_manager
        self._pending_paths: deque[Path] = deque()
        self._current_path: Path | None = None
        self._timer = QTimer(self, interval=POLL_INTERVAL_MS)
        self._timer.timeout.connect(self._open_next)

    def add_path(self, path: Path) -> None:
        path = path.absolute()
        if path != self._current_path and path not in self._pending_paths:
            self._pending_paths.append(path)
            self._timer.start()

    def handle_file_open(self, path: Path) -> None:
        """Queue `path` if it is a package. At launch, macOS also sends each command-line file."""
        if is_package_file(path):
            self.add_path(path)

    def _open_next(self) -> None:
        window = self._window_manager.window
        if window is None or QApplication.activeModalWidget():
            return
        if self._pending_paths:
            self._current_path = self._pending_paths.popleft()
            window.open_package(self._current_path)
        else:
            self._current_path = None
            self._timer.stop()
