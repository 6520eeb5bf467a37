"""Reads during writes, and the files that a closed lexicon consists of."""

import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from signseek_engine.lexicon import database, schema
from signseek_engine.lexicon.database import Lexicon, get_property, set_property
from signseek_engine.lexicon.media import store_media
from tests.conftest import REPOSITORY_ROOT
from tests.support.lexicons import select_rows

LARGE_VIDEO_BYTES = 8 * 2**20  # exceeds SQLite's default page cache
ROLLBACK_JOURNAL_HEADER = b"\x01\x01"

WRITER_SCRIPT = f"""
import os, pathlib, sys
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.media import store_media
from signseek_engine.lexicon.database import Lexicon
with Lexicon(pathlib.Path(sys.argv[1])).begin_write_transaction() as connection:
    store_media(connection, schema.videos, os.urandom({LARGE_VIDEO_BYTES}))
    print("written", flush=True)
    sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def _shorten_timeouts(monkeypatch):
    monkeypatch.setattr(database, "_READ_TIMEOUT_SECONDS", 2)


@pytest.fixture
def network_share(monkeypatch):
    monkeypatch.setattr(database, "is_on_local_file_system", lambda _: False)


def start_writer(path):
    command = [sys.executable, "-c", WRITER_SCRIPT, path]
    process = subprocess.Popen(
        command, cwd=REPOSITORY_ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    assert process.stdout.readline().strip() == b"written"
    return process


def count_videos(path):
    return len(select_rows(Lexicon(path), schema.videos.c.hash))


def assert_is_single_file(path):
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes()[18:20] == ROLLBACK_JOURNAL_HEADER


@pytest.mark.slow
def test_read_succeeds_during_large_write_by_another_process(empty_lexicon):
    with start_writer(empty_lexicon.path):
        assert count_videos(empty_lexicon.path) == 0
    assert_is_single_file(empty_lexicon.path)
    assert count_videos(empty_lexicon.path) == 1


@pytest.mark.slow
def test_next_read_recovers_single_file_after_writer_is_killed(empty_lexicon):
    with start_writer(empty_lexicon.path) as process:
        process.kill()
    assert count_videos(empty_lexicon.path) == 0
    assert_is_single_file(empty_lexicon.path)


@pytest.mark.slow
def test_reader_that_outlives_writer_leaves_single_file(empty_lexicon):
    with (
        start_writer(empty_lexicon.path) as process,
        empty_lexicon.begin_read_transaction() as connection,
    ):
        assert get_property(connection, "missing") is None
        process.communicate()
        assert process.returncode == 0
    assert_is_single_file(empty_lexicon.path)
    assert count_videos(empty_lexicon.path) == 1


@pytest.mark.slow
def test_concurrent_threads_lose_no_write_and_leave_single_file(empty_lexicon):
    def increment_counter(_):
        with empty_lexicon.begin_write_transaction() as connection:
            set_property(connection, "count", str(int(get_property(connection, "count") or 0) + 1))
        return [empty_lexicon.data_version for _ in range(5)]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(increment_counter, range(40)))
    assert_is_single_file(empty_lexicon.path)
    with empty_lexicon.begin_read_transaction() as connection:
        assert get_property(connection, "count") == "40"


@pytest.mark.slow
def test_network_share_is_readable_during_large_write_without_wal(empty_lexicon, network_share):
    with Lexicon(empty_lexicon.path).begin_write_transaction() as connection:
        store_media(connection, schema.videos, os.urandom(LARGE_VIDEO_BYTES))
        assert count_videos(empty_lexicon.path) == 0
        assert {path.name for path in empty_lexicon.path.parent.iterdir()} == {
            "new.db",
            "new.db-journal",
        }
    assert_is_single_file(empty_lexicon.path)


def test_wal_copied_to_network_share_is_recovered(empty_lexicon, network_share, tmp_path_factory):
    share_directory = tmp_path_factory.mktemp("share")
    with closing(sqlite3.connect(empty_lexicon.path, isolation_level=None)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("INSERT INTO videos VALUES ('hash', x'00')")
        for suffix in ("", "-wal"):
            shutil.copy(f"{empty_lexicon.path}{suffix}", share_directory)
    assert count_videos(share_directory / "new.db") == 1
    assert_is_single_file(share_directory / "new.db")


def test_read_does_not_modify_file(empty_lexicon):
    original_bytes = empty_lexicon.path.read_bytes()
    assert count_videos(empty_lexicon.path) == 0
    assert empty_lexicon.path.read_bytes() == original_bytes
