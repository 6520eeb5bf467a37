"""python -m tests.support.screen_session LEXICON VIDEO, on an X display of its own.

Drive the window through a real screen capture. A test process cannot, as it is offscreen.
"""

import sys
import weakref
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
import numpy as np
from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from signseek.gui.capture import screen_capture
from signseek.gui.main_window import MainWindow
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.video import read_frames
from signseek_engine.video.region import Region
from signseek_engine.video.replay_buffer import JpegFrame
from tools.benchmarks.clip_window import WINDOW_SIZE, WINDOW_TITLE, open_clip_window
from tools.benchmarks.gui_lookup import wait_until

TIMEOUT_SECONDS = 60


def start_capture(window, source_name):
    page = window.input_panel.screen_page

    def select_source():
        items = page.source_list.findItems(source_name, Qt.MatchFlag.MatchStartsWith)
        if items:
            page.source_list.setCurrentItem(items[0])
        elif not window.input_panel.is_busy:
            page.refresh_button.click()
        return items and not window.input_panel.is_busy

    window.input_panel.show_screen_page()
    assert wait_until(select_source, TIMEOUT_SECONDS)
    QTest.keyClick(page.source_list, Qt.Key.Key_Return)
    assert wait_until(lambda: page.preview.pixels is not None, TIMEOUT_SECONDS)


def capture_each_frame(buffer, play_clip, video_path, clock):
    """Show each frame until `buffer` holds it, with `clock` at the frame's time.

    The recording is then independent of the rate at which the machine captures.
    """
    with TemporaryDirectory() as directory:
        for index, frame in enumerate(read_frames(video_path, max_side_pixels=min(WINDOW_SIZE))):
            pixels = np.zeros((*WINDOW_SIZE[::-1], 3), np.uint8)
            height, width = frame.pixels.shape[:2]
            pixels[:height, :width] = frame.pixels[..., ::-1]
            image_path = Path(directory, f"{index}.png")
            cv2.imwrite(image_path, pixels)
            expected_data = JpegFrame.from_bgr(frame.time, pixels).data
            clock.return_value = frame.time
            play_clip(image_path)
            assert wait_until(
                lambda data=expected_data: buffer.frames[-1].data == data, TIMEOUT_SECONDS
            ), f"Frame {index} was not captured."


def check_lookup(window, play_clip, video_path, clock):
    panel = window.input_panel
    buffer = panel.screen_capture.buffer
    start_capture(window, WINDOW_TITLE)
    window.editor.show_lexicon_page()
    assert panel.capture_indicator.isVisible()
    assert WINDOW_TITLE in panel.capture_indicator.label.full_text
    capture_each_frame(buffer, play_clip, video_path, clock)
    panel.capture_indicator.look_up_button.click()
    results_page, status_line = window.browser.results_page, panel.file_page.status_line
    wait_until(lambda: results_page.isVisible() or status_line.warning_text, TIMEOUT_SECONDS)
    assert results_page.isVisible(), status_line.warning_text
    assert results_page.hits[0].gloss == video_path.stem
    assert not window.browser.lookup_controller.current_lookup.attempts[0].frames

    replay_reference = weakref.ref(panel.file_page.clip)
    panel.capture_indicator.stop_button.click()
    assert not buffer.frames
    assert not panel.capture_indicator.isVisible()
    assert wait_until(lambda: replay_reference() is None, TIMEOUT_SECONDS)


def check_screen_region(window):
    panel = window.input_panel
    frames = panel.screen_capture.buffer.frames
    start_capture(window, "Screen 1")
    assert panel.capture_indicator.label.full_text == "● Capturing: Screen 1"
    panel.screen_page.preview.set_region(Region(0, 0, 0.25, 0.5))
    panel.screen_page.preview.region_changed.emit()
    assert panel.capture_indicator.label.full_text == "● Capturing a region: Screen 1"
    assert wait_until(lambda: frames, TIMEOUT_SECONDS)
    size = window.screen().size()
    assert {frame.size for frame in frames} == {(size.width() // 4, size.height() // 2)}
    panel.screen_capture.stop_capture()


def check_closed_window(window, close_clip_window):
    panel = window.input_panel
    start_capture(window, WINDOW_TITLE)
    close_clip_window()
    assert wait_until(lambda: panel.screen_page.status_line.warning_text, TIMEOUT_SECONDS)
    assert "Keep the window open" in panel.screen_page.status_line.warning_text
    assert not panel.capture_indicator.isVisible()
    assert not panel.screen_capture.buffer.frames


def main():
    lexicon_path, video_path = map(Path, sys.argv[1:])
    with (
        open_clip_window() as (play_clip, close_clip_window),
        patch.object(screen_capture, "time") as time_module,
    ):
        time_module.monotonic.return_value = -1.0  # before the video's first frame
        application = QApplication([])
        settings = QSettings(str(lexicon_path.with_suffix(".ini")), QSettings.Format.IniFormat)
        window = MainWindow(open_lexicon(lexicon_path), settings, None)
        # Without a compositor, a covered window has no pixels to capture.
        window.move(window.screen().size().width() - window.width(), 0)
        window.show()
        try:
            check_lookup(window, play_clip, video_path, time_module.monotonic)
            check_screen_region(window)
            check_closed_window(window, close_clip_window)
        finally:
            window.close()
            application.shutdown()


if __name__ == "__main__":
    main()
