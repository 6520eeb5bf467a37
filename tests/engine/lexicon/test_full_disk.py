"""`max_page_count` makes SQLite raise SQLITE_FULL, as a full disk does."""

import os
import shutil
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from signseek_engine.errors import LexiconError
from signseek_engine.import_formats.row import ImportRow
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.edits.examples import add_example_to_entry
from signseek_engine.lexicon.importer import import_rows
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.media import store_media
from tests.support.lexicons import select_rows
from tests.support.package_helpers import (
    add_entry_with_signs,
    apply_edit,
    export_test_package,
    make_example_with_video,
    merge_package_file,
    read_sorted_glosses,
)


def limit_file_size(lexicon):
    @contextmanager
    def open_transaction():
        with lexicon.begin_write_transaction() as connection:
            connection.exec_driver_sql("PRAGMA max_page_count = 1")  # clamped to the current size
            yield connection

    return open_transaction


@pytest.mark.slow
def test_import_reports_full_disk(empty_lexicon, examples_directory):
    rows = [ImportRow(examples_directory / "wave.mp4", "wave")]
    with pytest.raises(LexiconError, match=r"new\.db .*disk is full"):
        list(import_rows(empty_lexicon, rows, limit_file_size(empty_lexicon)))


@pytest.mark.slow
def test_merge_reports_full_disk_for_target_lexicon(empty_lexicon, tmp_path):
    apply_edit(
        empty_lexicon,
        add_example_to_entry,
        add_entry_with_signs(empty_lexicon, "large"),
        make_example_with_video("wave", os.urandom(200_000)),
    )
    student = open_lexicon(tmp_path / "student.db", create=True)
    with pytest.raises(LexiconError, match=r"student\.db .*disk is full"):
        merge_package_file(
            student, export_test_package(empty_lexicon), begin_transaction=limit_file_size(student)
        )
    assert read_sorted_glosses(student) == []


def test_transaction_that_fits_only_in_wal_is_rolled_back(empty_lexicon, monkeypatch):
    def fill_disk_before_commit():
        with empty_lexicon.begin_write_transaction() as connection:
            store_media(connection, schema.videos, os.urandom(200_000))
            monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100_000))

    with pytest.raises(LexiconError, match=r"new\.db .*disk is full"):
        fill_disk_before_commit()
    assert select_rows(empty_lexicon, schema.videos) == []
