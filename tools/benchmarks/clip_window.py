"""A window of another process that plays clips in real time, as a target for screen capture.

Run as a module, it plays each path that it reads from standard input, and then prints a line.
A PNG file stays on display until the next path arrives.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from signseek_engine.video import read_frames

WINDOW_TITLE = "Lesson video"
WINDOW_SIZE = (854, 480)
LEAD_IN_SECONDS = 0.5  # for which the first frame is shown


@contextmanager
def open_clip_window() -> Iterator[tuple[Callable[[Path], None], Callable[[], None]]]:
    """Start a window manager and the window on this X display, before the `QApplication` exists.

    Yields:
        A function that runs the event loop while a clip plays, and one that closes the window.
    """
    os.environ.update(QT_QPA_PLATFORM="xcb", XDG_SESSION_TYPE="x11")  # selects Qt's X11 capture
    with ExitStack() as stack:
        window_manager = stack.enter_context(subprocess.Popen(["evilwm", "--fn", "fixed"]))
        stack.callback(window_manager.terminate)
        player = stack.enter_context(
            subprocess.Popen(
                [sys.executable, "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        )
        stack.callback(player.terminate)

        def play_clip(path: Path) -> None:
            assert player.stdout
            print(path, file=player.stdin, flush=True)
            with ThreadPoolExecutor(1) as pool:
                loop = QEventLoop()
                reply = pool.submit(player.stdout.readline)
                timer = QTimer(interval=50)
                timer.timeout.connect(lambda: loop.quit() if reply.done() else None)
                timer.start()
                loop.exec()
                timer.stop()

        yield play_clip, player.terminate


def _play_clips() -> None:
    _application = QApplication([])
    label = QLabel()
    label.setWindowTitle(WINDOW_TITLE)
    label.setFixedSize(*WINDOW_SIZE)
    label.setStyleSheet("background: black; qproperty-alignment: AlignCenter")
    label.show()
    QTest.qWaitForWindowExposed(label)  # a repaint before that draws nothing
    for line in sys.stdin:
        path = Path(line.rstrip("\n"))
        if path.suffix == ".png":
            _show_image(label, QImage(str(path)))
        else:
            _play_video(label, path)
        print("played", flush=True)


def _play_video(label: QLabel, path: Path) -> None:
    frames = list(read_frames(path, max_side_pixels=max(WINDOW_SIZE)))
    start_time = time.monotonic() + LEAD_IN_SECONDS
    for index, frame in enumerate(frames):
        if index + 1 < len(frames) and time.monotonic() > start_time + frames[index + 1].time:
            continue  # a late frame is dropped, as in any player
        if index:
            time.sleep(max(start_time + frame.time - time.monotonic(), 0))
        height, width = frame.pixels.shape[:2]
        image = QImage(frame.pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
        _show_image(label, image)
    time.sleep(LEAD_IN_SECONDS)


def _show_image(label: QLabel, image: QImage) -> None:
    label.setPixmap(QPixmap.fromImage(image))
    label.repaint()
    QApplication.processEvents()


if __name__ == "__main__":
    _play_clips()
