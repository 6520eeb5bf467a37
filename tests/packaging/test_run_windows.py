"""run.py on Windows under Python 3.11, whose `shutil.which` adds no suffix to a full path."""

import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import run
from tests.conftest import REPOSITORY_ROOT


def simulate_python_311_which(command, path=None):
    if path is not None:
        command = Path(path, f"{command}.exe")
    elif Path(command).name == command:
        return command
    return str(command) if Path(command).is_file() else None


@pytest.fixture
def executed_commands(tmp_path, monkeypatch):
    for name in run.INSTALL_INPUTS:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    scripts_directory = tmp_path / "Scripts"
    scripts_directory.mkdir()
    for name in ("python", "pip", "pyinstaller"):
        (scripts_directory / f"{name}.exe").touch()
    commands = []
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "SCRIPTS_DIRECTORY", scripts_directory)
    monkeypatch.setattr(run, "INSTALL_STAMP_PATH", tmp_path / "installed.txt")
    monkeypatch.setattr(run, "os", SimpleNamespace(name="nt"))
    monkeypatch.setattr(run, "shutil", SimpleNamespace(which=simulate_python_311_which))
    monkeypatch.setattr(run, "install_system_packages", lambda _: None)
    monkeypatch.setattr(subprocess, "call", lambda command, **_: commands.append(command))
    return commands


def test_install_finds_python_exe_and_runs_once(executed_commands):
    run.install_project("")
    run.install_project("")
    assert [Path(command[0]).name for command in executed_commands] == ["python.exe"]


def test_bundle_build_finds_pyinstaller_exe(executed_commands, monkeypatch, tmp_path):
    (tmp_path / "pyproject.toml").write_text('project.version = "1"')
    # `python packaging/build.py` puts the script's directory on `sys.path`; `run_path` does not.
    monkeypatch.syspath_prepend(REPOSITORY_ROOT / "packaging")
    build_bundle = runpy.run_path(str(REPOSITORY_ROOT / "packaging" / "build.py"))["build_bundle"]
    monkeypatch.setitem(
        build_bundle.__globals__, "sys", SimpleNamespace(platform="win32", exit=sys.exit)
    )
    build_bundle()
    assert Path(executed_commands[-1][0]).name == "pyinstaller.exe"
