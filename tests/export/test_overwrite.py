"""An export replaces a file only with `overwrite`, and gets its directory's default permissions."""

import os
import shutil
import stat
import sys
from pathlib import Path

import pytest

from signseek.export.formats import EXPORT_FORMATS, export_to_file
from signseek_engine.errors import SignSeekError
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.phrases.elan_writer import write_elan_file
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken
from tests.support.cli_runner import run_signseek
from tests.support.package_helpers import add_entry_with_signs

SUFFIXES = [export_format.suffix for export_format in EXPORT_FORMATS]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and symlinks")


@pytest.fixture
def lexicon(empty_lexicon, qapp):
    add_entry_with_signs(empty_lexicon, "cat")
    return empty_lexicon


@pytest.mark.slow
def test_export_keeps_imported_sheet_unless_overwrite_is_given(tmp_path):
    sheet = tmp_path / "mine.csv"
    options = ["--lexicon", tmp_path / "mine.db"]
    sheet.write_text(original := "gloss,lesson plan\ncat,week 1\n")
    assert run_signseek("import", sheet, *options).returncode == 0
    result = run_signseek("export", sheet, *options)
    assert (result.returncode, sheet.read_text()) == (1, original)
    assert "--overwrite" in result.stderr
    assert run_signseek("export", sheet, "--overwrite", *options).returncode == 0
    assert sheet.read_text("utf-8-sig").startswith("gloss,words,")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_existing_file_is_refused_before_any_work(lexicon, tmp_path, suffix):
    path = tmp_path / f"mine{suffix}"
    progress = []
    path.write_text("original")
    with pytest.raises(SignSeekError, match="already exists"):
        export_to_file(
            lexicon, None, path, CancellationToken(lambda *counts: progress.append(counts))
        )
    assert (path.read_text(), progress) == ("original", [])


def test_file_created_during_export_is_not_replaced(lexicon, tmp_path):
    path = tmp_path / "mine.csv"
    with pytest.raises(SignSeekError, match="already exists"):
        export_to_file(
            lexicon, None, path, CancellationToken(lambda *_: path.write_text("original"))
        )
    assert path.read_text() == "original"
    assert set(tmp_path.iterdir()) == {lexicon.path, path}


def test_existing_elan_file_is_refused_before_video_is_read(tmp_path):
    path = tmp_path / "mine.eaf"
    path.write_text("original")
    result = run_signseek("lookup", "--phrase", tmp_path / "absent.mp4", "--elan", path)
    assert (result.returncode, path.read_text()) == (1, "original")
    assert "already exists" in result.stderr


@pytest.fixture
def owner_only_paths(monkeypatch):
    """Fake Windows ACLs: `mkdir(mode=0o700)` sets an owner-only ACL, which files inherit.

    A rename within a volume keeps the file's ACL.
    """
    paths = set()
    make_directory = os.mkdir
    replace_file = os.replace

    def make_directory_with_acl(path, mode=0o777, **options):
        make_directory(path, mode, **options)
        if mode == 0o700:
            paths.add(Path(path))

    def replace_file_with_acl(source, destination, **options):
        replace_file(source, destination, **options)
        if paths.intersection(Path(source).parents):
            paths.add(Path(destination))

    monkeypatch.setattr(os, "mkdir", make_directory_with_acl)
    monkeypatch.setattr(os, "replace", replace_file_with_acl)
    return paths


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_export_inherits_acl_of_its_directory(lexicon, tmp_path, owner_only_paths, suffix):
    export_to_file(lexicon, None, path := tmp_path / f"class{suffix}", NULL_TOKEN)
    assert path.stat().st_size > 0
    assert path not in owner_only_paths


@posix_only
def test_new_export_has_default_mode(lexicon, tmp_path):
    (reference := tmp_path / "reference").touch()
    export_to_file(lexicon, None, path := tmp_path / "class.csv", NULL_TOKEN)
    assert path.stat().st_mode == reference.stat().st_mode


@posix_only
def test_overwrite_follows_symlink_and_keeps_private_mode(lexicon, tmp_path):
    target = tmp_path / "target.csv"
    link = tmp_path / "link.csv"
    target.touch(0o600)
    link.symlink_to(target)
    export_to_file(lexicon, None, link, NULL_TOKEN, overwrite=True)
    assert link.is_symlink()
    assert "cat" in target.read_text("utf-8")
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_overwrite_never_replaces_lexicon(lexicon, tmp_path):
    path = shutil.copyfile(lexicon.path, tmp_path / "lexicon.csv")
    with pytest.raises(SignSeekError, match="is the lexicon itself"):
        export_to_file(open_lexicon(path), None, path, NULL_TOKEN, overwrite=True)


def test_failed_rename_leaves_no_file(lexicon, tmp_path, monkeypatch):
    def raise_permission_error(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(os, "replace", raise_permission_error)
    with pytest.raises(SignSeekError, match="was not written: Permission denied"):
        export_to_file(lexicon, None, tmp_path / "class.csv", NULL_TOKEN)
    assert set(tmp_path.iterdir()) == {lexicon.path}


def test_full_disk_leaves_no_partial_elan_file(tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(SignSeekError, match="was not written"):
            write_elan_file([], tmp_path / "clip.mp4", tmp_path / "clip.eaf")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == []
