"""Helpers that edit a lexicon and inspect its backup files."""

from signseek_engine.lexicon import schema
from signseek_engine.lexicon.backups.store import create_backup, list_backups
from signseek_engine.lexicon.edits.entries import add_entry
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.util.filesystem import get_user_data_directory
from tests.support.lexicons import select_rows


def add_gloss(path, gloss):
    with open_lexicon(path).begin_write_transaction() as connection:
        return add_entry(connection, EntryText(gloss))


def read_glosses(path):
    return {gloss for (gloss,) in select_rows(open_lexicon(path), schema.entries.c.gloss)}


def add_gloss_and_back_up(path, gloss):
    add_gloss(path, gloss)
    create_backup(path)
    return list_backups(path)[0]


def find_backup_files_containing(data):
    paths = (get_user_data_directory() / "backups").rglob("*")
    return [path for path in paths if path.is_file() and data in path.read_bytes()]
