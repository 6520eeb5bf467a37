import sqlite3
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from signseek_engine.lexicon.connection import build_database_uri


@pytest.mark.parametrize(
    ("path", "expected_uri"),
    [
        (PureWindowsPath(r"\\server\share\class.db"), "file:////server/share/class.db?mode=rw"),
        (PureWindowsPath(r"C:\My signs\class.db"), "file:///C:/My%20signs/class.db?mode=rw"),
        (PurePosixPath("/signs/a?b#c%.db"), "file:///signs/a%3Fb%23c%25.db?mode=rw"),
    ],
)
def test_database_uri_has_empty_authority(path, expected_uri):
    assert build_database_uri(path, "rw") == expected_uri


def test_sqlite_opens_uri_of_relative_path_with_reserved_characters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = Path("é 100%25 #1&a=b.db")
    with closing(sqlite3.connect(build_database_uri(path, "rwc"), uri=True)) as connection:
        connection.execute("CREATE TABLE example (id)")
    assert [child.name for child in tmp_path.iterdir()] == [path.name]
