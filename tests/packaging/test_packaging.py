import re
import subprocess
import tomllib
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import run
from signseek_engine.lexicon.schema import SCHEMA_REVISION
from tests.conftest import REPOSITORY_ROOT


@pytest.mark.slow
def test_wheel_contains_all_files_required_offline(tmp_path):
    (wheel_path,) = WheelBuilder(str(REPOSITORY_ROOT)).build(
        directory=str(tmp_path), versions=["standard"]
    )
    with zipfile.ZipFile(wheel_path) as wheel:
        names = set(wheel.namelist())
    assert names >= {
        "signseek_resources/lexicon.db",
        "signseek_resources/docs/learners.md",
        "signseek_engine/lexicon/migrations/env.py",
        "signseek_resources/fusion.json",
        "signseek_resources/generated-sample.pose",
        "signseek_resources/mediapipe/LICENSE",
        "signseek_resources/phrases.json",
        "signseek_resources/sign-network/hand.onnx",
        "signseek_resources/sign-network/sign.onnx",
    }
    assert sum(name.endswith(".tflite") for name in names) == 5
    assert any(f"migrations/versions/{SCHEMA_REVISION}_" in name for name in names)
    assert all(name.startswith("signseek") for name in names)


def test_every_dependency_is_pinned_to_allowed_version():
    pyproject_text = (REPOSITORY_ROOT / "pyproject.toml").read_text(encoding="utf-8")
    project = tomllib.loads(pyproject_text)["project"]
    constraints = (REPOSITORY_ROOT / "constraints.txt").read_text(encoding="utf-8")
    pinned_versions = dict(re.findall(r"^([\w-]+)==(\S+)", constraints, re.MULTILINE))
    for line in project["dependencies"] + project["optional-dependencies"]["test"]:
        requirement = Requirement(line)
        assert pinned_versions[canonicalize_name(requirement.name)] in requirement.specifier, line


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", True),
        ("--camera a.mp4 --lexicon=b.db", True),
        ("--lexicon b.db lookup a.mp4", False),
        ("--help", False),
    ],
)
def test_only_gui_arguments_require_system_libraries(arguments, expected):
    assert run.is_gui_command(arguments.split()) == expected


@pytest.fixture
def checkout_directory(tmp_path, monkeypatch):
    """Return a temporary directory that replaces `run.ROOT`."""
    for name in run.INSTALL_INPUTS:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "INSTALL_STAMP_PATH", tmp_path / "installed.txt")
    monkeypatch.setattr(run.shutil, "which", lambda name, **_: name)
    return tmp_path


@pytest.fixture
def executed_commands(checkout_directory, monkeypatch):
    """Record the commands that run.py starts, without running them."""
    commands = []
    monkeypatch.setattr(subprocess, "call", lambda command, **_: commands.append(command))
    return commands


def test_install_repeats_only_for_new_extras_or_pins(checkout_directory, executed_commands):
    for extras in ("", "", "[test]", "[test]", ""):
        run.install_project(extras)
    assert [command[-1] for command in executed_commands] == [".", ".[test]"]
    (checkout_directory / "constraints.txt").write_text("numpy==3")
    run.install_project("")
    assert len(executed_commands) == 3


def test_failed_install_is_repeated(executed_commands, monkeypatch):
    run.install_project("")
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "call", lambda *_, **__: 1)
        with pytest.raises(SystemExit, match="install failed"):
            run.install_project("[test]")
    run.install_project("")
    assert len(executed_commands) == 2


def test_python_version_change_recreates_venv(executed_commands, monkeypatch):
    run.install_project("")
    monkeypatch.setattr(run, "PYTHON_VERSION", "3.99")
    run.install_project("")
    (venv_command,) = (" ".join(command) for command in executed_commands if "venv" in command)
    assert "3.99 -m venv --clear" in venv_command


def test_missing_python_error_names_required_version(executed_commands, monkeypatch):
    monkeypatch.setattr(run, "PYTHON_VERSION", "3.99")
    monkeypatch.setattr(run.shutil, "which", lambda *_, **__: None)
    with pytest.raises(SystemExit, match=r"needs Python 3\.99"):
        run.install_project("")
    assert not executed_commands


@pytest.mark.parametrize(("user_id", "expected_program"), [(0, "env"), (1000, "sudo")])
def test_only_missing_system_packages_are_installed(
    executed_commands, monkeypatch, user_id, expected_program
):
    monkeypatch.setattr(run.os, "geteuid", lambda: user_id, raising=False)
    monkeypatch.setattr(run, "list_installed_system_packages", lambda: {"libgl1"})
    run.install_system_packages(["libgl1"])
    assert not executed_commands
    run.install_system_packages(["libgl1", "libva2"])
    assert (executed_commands[-1][0], executed_commands[-1][-1]) == (expected_program, "libva2")
    assert "libgl1" not in executed_commands[-1]


def test_failed_check_fails_run_without_skipping_other_checks(monkeypatch):
    exit_codes = [1, 0]
    monkeypatch.setattr(subprocess, "call", lambda *_, **__: exit_codes.pop(0))
    assert run.run_checks([["ruff"], ["pytest"]]) == 1
    assert not exit_codes
