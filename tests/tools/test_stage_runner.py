"""The training command resumes after any stage, and installs only what its stages wrote."""

import os
from functools import partial

import pytest

from tools.training.stage_runner import Stage, StageRunner
from tools.training.staging import StagedPackage

# Stages run in other processes, in which `exec` is quicker to import than this module.
APPEND_SCRIPT = "import staged_module\nwith open(path, 'a') as file: file.write(text)"


@pytest.mark.slow
def test_stages_resume_after_a_failure_and_repeat_after_an_input_changes(tmp_path):
    log_path, input_path = tmp_path / "log", tmp_path / "input"
    (tmp_path / "staged_module.py").touch()
    input_path.write_text("1")

    def run_stages(second_script=APPEND_SCRIPT):
        def define_stage(name, script=APPEND_SCRIPT, **options):
            variables = {"path": str(log_path), "text": name}
            return Stage(name, partial(exec, script, variables), **options)

        stages = [
            define_stage("a", input_paths=[input_path]),
            define_stage("b", second_script, dependencies=["a"]),
            define_stage("c", prerequisites=["b"]),
        ]
        StageRunner(stages, tmp_path / "stages", tmp_path).run_stages(["c"])
        return log_path.read_text()

    with pytest.raises(ZeroDivisionError):
        run_stages("1 / 0")
    assert log_path.read_text() == "a"
    assert [run_stages(), run_stages()] == ["abc", "abc"]
    input_path.write_text("2")
    assert run_stages() == "abcab"


def test_only_written_files_are_installed_and_others_are_refreshed(tmp_path):
    source_directory, staged_directory = tmp_path / "package", tmp_path / "work/package"
    source_directory.mkdir()
    icon_path, lexicon_path = source_directory / "icon", tmp_path / "lexicon"
    for path in (icon_path, lexicon_path):
        path.write_text("old")
        os.utime(path, (0, 0))
    package = StagedPackage(source_directory, staged_directory, {"lexicon": lexicon_path})
    package.refresh_files()
    for name in ("lexicon", "weights"):
        (staged_directory / name).write_text("trained")
    icon_path.write_text("edited")
    package.refresh_files()
    assert (lexicon_path.read_text(), (staged_directory / "icon").read_text()) == ("old", "edited")
    assert package.install_files() == ["lexicon", "weights"]
    assert lexicon_path.read_text() == (source_directory / "weights").read_text() == "trained"
