import shutil

import pytest

from signseek.cli.handlers.import_ import import_source
from signseek_engine.errors import SignSeekError
from signseek_engine.import_formats.options import ImportOptions
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.backups.store import list_backups
from signseek_engine.lexicon.lifecycle import open_lexicon
from tests.support.cli_runner import run_signseek, start_signseek
from tests.support.lexicons import read_entry_by_gloss, select_rows


@pytest.mark.slow
def test_preview_uses_selected_columns_and_creates_no_lexicon(tmp_path):
    sheet_path = tmp_path / "signs.csv"
    lexicon_path = tmp_path / "new.db"
    sheet_path.write_text("Begriff;Datei;Thema\nBuch;;Schule\nHund;hund.mp4;\n")
    unmapped_result = run_signseek("import", sheet_path, "--lexicon", lexicon_path)
    assert (unmapped_result.returncode, unmapped_result.stdout) == (1, "")
    assert "only: Begriff, Datei, Thema" in unmapped_result.stderr
    assert "--column gloss=HEADING" in unmapped_result.stderr

    columns = ["--column=gloss=Begriff", "--column=file=2", "--column=topics=thema"]
    preview_result = run_signseek(
        "import", sheet_path, "--preview", *columns, "--lexicon", lexicon_path
    )
    assert preview_result.returncode == 1
    assert preview_result.stdout.splitlines()[1:] == [
        *("Columns: gloss=Begriff, file=Datei, topics=Thema", "", "Gloss  Topics", "Buch   Schule")
    ]
    assert (
        f"Line 3 (Hund), {tmp_path / 'hund.mp4'}: The file does not exist" in preview_result.stderr
    )
    assert not lexicon_path.exists()


@pytest.mark.slow
def test_import_backs_up_first_or_warns(small_lexicon_path, tmp_path, home_directory):
    sheet_path = tmp_path / "signs.csv"
    lexicon_path = shutil.copyfile(small_lexicon_path, tmp_path / "copy.db")
    data_version = open_lexicon(lexicon_path).data_version
    sheet_path.write_text("gloss\nbook\n")
    assert run_signseek("import", sheet_path, "--lexicon", lexicon_path).returncode == 0
    (backup,) = list_backups(lexicon_path)
    assert backup.data_version == data_version

    backups_directory = backup.path.parents[1]
    shutil.rmtree(backups_directory)
    backups_directory.write_text("a file in place of the directory")
    sheet_path.write_text("gloss\ncat\n")
    result = run_signseek("import", sheet_path, "--lexicon", lexicon_path)
    assert (result.returncode, "goes on without a backup" in result.stderr) == (0, True)
    assert read_entry_by_gloss(open_lexicon(lexicon_path), "cat")


@pytest.mark.slow
def test_import_killed_in_transaction_stays_consistent_and_resumes(examples_directory, tmp_path):
    sheet_path = tmp_path / "signs.csv"
    lexicon_path = tmp_path / "new.db"
    lines = [f"word {index},,Unit" for index in range(5500)]  # more than one batch
    lines = [
        f"wave,{examples_directory}/wave.mp4,Unit",
        *lines,
        f"open,{examples_directory}/open.mp4,Unit",
    ]
    sheet_path.write_text("\n".join(["gloss,file,list", *lines]))
    with start_signseek("import", sheet_path, "--lexicon", lexicon_path) as process:
        assert process.stderr.readline().startswith("Importing: ")
        while not lexicon_path.with_name("new.db-wal").exists():
            assert process.poll() is None
        process.kill()
    lexicon = open_lexicon(lexicon_path)
    committed_count = len(select_rows(lexicon, schema.entries.c.id))
    assert 50 <= committed_count < len(lines)
    assert (
        len(select_rows(lexicon, schema.forms))
        == len(select_rows(lexicon, schema.list_items))
        == committed_count
    )
    with lexicon.begin_read_transaction() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"

    resumed_result = run_signseek("import", sheet_path, "--lexicon", lexicon_path)
    assert resumed_result.stdout.endswith(f"Already there: {committed_count:,}. Skipped: 0.\n")
    tables = (schema.entries, schema.list_items, schema.lists, schema.examples)
    assert [len(select_rows(lexicon, table)) for table in tables] == [len(lines), len(lines), 1, 2]


def test_question_about_times_has_no_gloss_hint(tmp_path):
    (sheet_path := tmp_path / "signs.csv").write_text("gloss,start_ms,end_frame\nbook,1,2\n")
    with pytest.raises(SignSeekError, match=r"two units.*\(--times\)\.$"):
        import_source(sheet_path, tmp_path / "new.db", ImportOptions(), preview_only=True)
