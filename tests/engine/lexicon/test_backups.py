import os
import shutil
import subprocess
import sys

import pytest

from signseek_engine.lexicon.backups import store
from signseek_engine.lexicon.backups.restore import restore_backup
from signseek_engine.lexicon.backups.store import create_backup, list_backups
from signseek_engine.lexicon.edits.entries import add_entry, delete_entries
from signseek_engine.lexicon.integrity_check import find_integrity_errors
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.media import delete_unreferenced_media, read_video
from signseek_engine.lexicon.queries.text_search import EntryFilter, search_entries
from signseek_engine.lexicon.user_data import read_recent_lookups, store_lookups
from signseek_engine.metadata.entry_text import EntryText
from tests.support.cli_runner import SIGNSEEK_COMMAND, run_signseek
from tests.support.lexicons import dump_all_tables, read_entry_by_gloss


@pytest.fixture
def lexicon(small_lexicon_path, tmp_path):
    return open_lexicon(shutil.copyfile(small_lexicon_path, tmp_path / "50% of #1 שלום.db"))


def delete_entry_permanently(lexicon, entry_id):
    with lexicon.begin_write_transaction() as connection:
        delete_entries(connection, [entry_id])
    delete_unreferenced_media(lexicon)


@pytest.mark.slow
def test_restore_recovers_all_rows_and_videos_and_is_reversible(lexicon):
    original_tables = dump_all_tables(lexicon)
    create_backup(lexicon.path)
    delete_entry_permanently(lexicon, 3)
    edited_tables = dump_all_tables(lexicon)
    restore_backup(lexicon.path, list_backups(lexicon.path)[0])
    assert {name: sorted(rows) for name, rows in dump_all_tables(lexicon).items()} == {
        name: sorted(rows) for name, rows in original_tables.items()
    }
    assert (find_integrity_errors(lexicon), len(search_entries(lexicon, EntryFilter("wvae")))) == (
        [],
        1,
    )
    restore_backup(lexicon.path, list_backups(lexicon.path)[0])
    assert dump_all_tables(lexicon)["examples"] == edited_tables["examples"]


@pytest.mark.slow
def test_backup_skips_unchanged_lexicon_and_excludes_lookups(lexicon):
    create_backup(open_lexicon().path)
    assert list_backups(open_lexicon().path) == []
    for _ in range(2):
        store_lookups(lexicon, [(0, [(1, 0.9)])])
        create_backup(lexicon.path)
    [backup] = list_backups(lexicon.path)
    restore_backup(lexicon.path, backup)
    assert read_recent_lookups(lexicon) == []


@pytest.mark.slow
def test_retention_deletes_expired_backups_and_their_videos(lexicon, monkeypatch):
    monkeypatch.setattr(store, "MAX_RECENT_BACKUPS", 2)
    monkeypatch.setattr(store, "MAX_DAILY_BACKUPS", 0)
    video = read_video(
        lexicon, read_entry_by_gloss(lexicon, "wave").forms[0].examples[0].video_hash
    )

    def count_video_copies():
        backup_directory = list_backups(lexicon.path)[0].path.parent
        return sum(path.read_bytes().count(video[2000:2040]) for path in backup_directory.iterdir())

    for step in range(4):
        create_backup(lexicon.path)
        assert count_video_copies() == (step < 3)
        if step == 1:
            delete_entry_permanently(lexicon, 3)
        with lexicon.begin_write_transaction() as connection:
            add_entry(connection, EntryText("more"))
    assert len(list_backups(lexicon.path)) == 2


def corrupt_video(lexicon):
    video = read_video(
        lexicon, read_entry_by_gloss(lexicon, "wave").forms[0].examples[0].video_hash
    )
    lexicon.path.write_bytes(lexicon.path.read_bytes().replace(video[-900:-880], bytes(20)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("damage", "expected_message"),
    [
        (corrupt_video, "A video of “wave” is damaged"),
        (lambda lexicon: os.truncate(lexicon.path, 100_000), "is damaged"),
        (lambda lexicon: lexicon.path.write_bytes(bytes(100_000)), "not a SignSeek lexicon"),
    ],
)
def test_check_reports_corruption_and_restore_repairs_it(lexicon, damage, expected_message):
    create_backup(lexicon.path)
    damage(lexicon)
    corrupt_bytes = lexicon.path.read_bytes()
    lexicon_arguments = ("--lexicon", lexicon.path)
    result = run_signseek("check", *lexicon_arguments)
    assert (result.returncode, expected_message in result.stderr) == (1, True)
    assert run_signseek("restore", 1, *lexicon_arguments).returncode == 0
    assert find_integrity_errors(lexicon) == []
    assert [path.read_bytes() for path in lexicon.path.parent.glob("*.damaged-*")] == [
        corrupt_bytes
    ]


def run_in_mount_namespace(script, *arguments):
    """Run `script` in a private mount namespace, so that its mounts affect no other process."""
    unshare_command = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*unshare_command, "true"]).returncode:
        pytest.skip("needs Linux's mount namespaces")
    command = [*unshare_command, "sh", "-c", script, "sh", *map(str, arguments), *SIGNSEEK_COMMAND]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.slow
def test_full_disk_leaves_lexicon_intact_and_reports_remedy(lexicon, examples_directory, tmp_path):
    (mount_point := tmp_path / "disk").mkdir()
    shutil.copyfile(examples_directory / "wave.mp4", video := tmp_path / "new.mp4")
    script = """disk=$1 file=$2 video=$3; shift 3
        mount -t tmpfs -o size=2m none "$disk" && cp "$file" "$disk/a.db"
        cat /dev/zero > "$disk/rest" 2> /dev/null
        "$@" import "$video" --lexicon "$disk/a.db"; status=$?
        cp "$disk/a.db" "$file.after"; exit $status"""
    result = run_in_mount_namespace(script, mount_point, lexicon.path, video)
    assert (result.returncode, "Free some space" in result.stderr) == (1, True), result.stderr
    assert dump_all_tables(
        open_lexicon(tmp_path / f"{lexicon.path.name}.after")
    ) == dump_all_tables(lexicon)


@pytest.mark.slow
def test_read_only_directory_allows_search_and_rejects_import(lexicon, examples_directory):
    video = shutil.copyfile(examples_directory / "wave.mp4", lexicon.path.with_name("new.mp4"))
    script = """directory=$1 file=$2 video=$3; shift 3
        mount --bind -o ro "$directory" "$directory"
        "$@" search wave --lexicon "$file" && "$@" import "$video" --lexicon "$file" """
    result = run_in_mount_namespace(script, lexicon.path.parent, lexicon.path, video)
    assert "wave" in result.stdout
    assert (result.returncode, "Copy it to a folder of your own" in result.stderr) == (1, True)


@pytest.mark.slow
def test_process_killed_during_transaction_leaves_lexicon_unchanged(lexicon):
    original_tables = dump_all_tables(lexicon)
    script = """
import os, sys, pathlib
from signseek_engine.lexicon.database import Lexicon
with Lexicon(pathlib.Path(sys.argv[1])).begin_write_transaction() as connection:
    connection.exec_driver_sql("UPDATE videos SET data = zeroblob(9000000)")
    os._exit(9)"""
    original_size = lexicon.path.stat().st_size
    assert subprocess.run([sys.executable, "-c", script, lexicon.path]).returncode == 9
    assert (
        sum(path.stat().st_size for path in lexicon.path.parent.iterdir())
        > original_size + 9_000_000
    )
    assert dump_all_tables(open_lexicon(lexicon.path)) == original_tables


@pytest.mark.slow
def test_deleted_id_is_not_reused_after_restore(lexicon):
    delete_entry_permanently(lexicon, 3)
    create_backup(lexicon.path)
    restore_backup(lexicon.path, list_backups(lexicon.path)[0])
    with lexicon.begin_write_transaction() as connection:
        assert add_entry(connection, EntryText("new")) == 4
