"""The bundles must start on the oldest systems that docs/install.md names."""

import runpy
import sys
from unittest.mock import MagicMock

import run
from tests.conftest import REPOSITORY_ROOT


def test_linux_release_is_built_on_debian_12_with_required_python():
    workflow = (REPOSITORY_ROOT / ".github/workflows/release.yml").read_text(encoding="utf-8")
    assert "ubuntu-22.04" not in workflow
    assert f"container: python:{run.PYTHON_VERSION}-bookworm" in workflow
    assert "container: ${{ matrix.container }}" in workflow


def test_macos_bundle_requires_macos_15_and_leaves_open_events_to_qt(tmp_path, monkeypatch):
    pyinstaller = {name: MagicMock() for name in ("Analysis", "PYZ", "EXE", "COLLECT", "BUNDLE")}
    with monkeypatch.context() as patch:
        for name in ("PyInstaller.utils.hooks", "PySide6.QtGui", "contents"):
            patch.setitem(sys.modules, name, MagicMock())
        patch.setitem(sys.modules, "notices", MagicMock(build_notices=lambda _: ""))
        patch.setattr(sys, "path", list(sys.path))
        patch.setattr(sys, "platform", "darwin")
        spec_globals = {**pyinstaller, "SPECPATH": str(tmp_path), "workpath": str(tmp_path)}
        runpy.run_path(str(REPOSITORY_ROOT / "packaging" / "signseek.spec"), spec_globals)
    assert not pyinstaller["EXE"].call_args.kwargs.get("argv_emulation")
    assert pyinstaller["BUNDLE"].call_args.kwargs["info_plist"]["LSMinimumSystemVersion"] == "15.0"
