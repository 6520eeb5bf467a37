from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog

from signseek.gui.widgets.dialogs import PromptDialog, prompt_for_save_path


@pytest.fixture
def run_save_prompt(qapp, monkeypatch, tmp_path):
    """Fake a native dialog, which confirms only the typed name. Qt appends its suffix later."""

    def run_prompt(typed_name, *, replace):
        confirmations = []

        def get_selected_files(dialog):
            suffix = "" if Path(typed_name).suffix else dialog.defaultSuffix()
            return [str(tmp_path / ".".join(filter(None, [typed_name, suffix])))]

        monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
        monkeypatch.setattr(QFileDialog, "selectedFiles", get_selected_files)
        monkeypatch.setattr(
            PromptDialog, "run_modal", lambda dialog: confirmations.append(dialog) or replace
        )
        path = prompt_for_save_path(None, "Export", "Spreadsheet", tmp_path / "Signs.csv")
        return path, len(confirmations)

    return run_prompt


@pytest.mark.parametrize("replace", [False, True])
def test_existing_file_behind_appended_suffix_needs_confirmation(
    run_save_prompt, tmp_path, replace
):
    (path := tmp_path / "mine.csv").touch()
    assert run_save_prompt("mine", replace=replace) == (path if replace else None, 1)


def test_new_or_already_confirmed_name_needs_no_confirmation(run_save_prompt, tmp_path):
    (tmp_path / "mine.csv").touch()
    assert run_save_prompt("mine.csv", replace=False) == (tmp_path / "mine.csv", 0)
    assert run_save_prompt("other", replace=False) == (tmp_path / "other.csv", 0)
