import subprocess
import sys
from pathlib import Path

import pytest

SLOW_MODULES = {
    "ai_edge_litert",
    "numba",
    "httpx",
    "alembic",
    "chardet",
    "rapidfuzz",
    "signseek_engine.import_formats.dispatch",
    "signseek_engine.lexicon_packages.merge",
}


@pytest.mark.slow
def test_gui_startup_does_not_import_slow_modules():
    script = "import sys, signseek.gui.window_manager; print(*sys.modules)"
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True
    )
    assert "signseek.gui.main_window" in output.split()
    assert not SLOW_MODULES & set(output.split())
