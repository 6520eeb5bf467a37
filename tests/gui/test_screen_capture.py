import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from signseek.gui.capture.screen_capture import get_platform_advice


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs Xvfb")
def test_sign_in_another_window_is_captured_and_found(lexicon_path, examples_directory):
    assert shutil.which("evilwm"), "Install run.TEST_PACKAGES, as `python run.py test` does."
    result = subprocess.run(
        [
            *("xvfb-run", "--auto-servernum", "--server-args=-screen 0 2200x760x24"),
            *(sys.executable, "-m", "tests.support.screen_session"),
            *(lexicon_path, examples_directory / "wave.mp4"),
        ],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Traceback" not in result.stdout + result.stderr


def test_last_sign_key_without_capture_offers_sources(harness):
    panel = harness.open_panel().panel
    panel.look_up_last_sign()
    harness.wait_until(panel.screen_page.source_list.count)
    assert panel.screen_page.isVisible()
    assert not panel.capture_indicator.isVisible()
    assert harness.camera.open_device_id is None


def test_macos_advice_names_the_permission(qapp, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "Screen Recording" in get_platform_advice()
