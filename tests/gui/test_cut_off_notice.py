import pytest

from tests.support.gui_helpers import TIMEOUT_MS
from tests.support.videos import render_sign_frames, write_video


@pytest.mark.slow
def test_cut_off_notice_is_shown_only_for_cut_off_attempt(qtbot, window, tmp_path):
    results_page = window.browser.results_page
    for frame_count, expected in [(16, True), (None, False)]:
        path = write_video(
            tmp_path / f"{frame_count}.mp4", render_sign_frames("wave")[:frame_count]
        )
        with qtbot.waitSignal(window.browser.results_shown, timeout=TIMEOUT_MS):
            window.input_panel.open_file(path)
        assert results_page.hits
        assert (
            "cut off" in results_page.advice_label.text() and results_page.advice_label.isVisible()
        ) == expected
