import shutil

import pytest
from sqlalchemy import delete, update

from signseek_engine.clips.clip import TrackedClip
from signseek_engine.lexicon import rebuild, schema
from signseek_engine.lexicon.backups.store import create_backup, list_backups
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.entries import (
    add_entry_without_form,
    delete_entries,
    merge_entries,
    update_entry_text,
)
from signseek_engine.lexicon.edits.forms import add_form, delete_form, set_form_description
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.user_data import set_starred
from signseek_engine.metadata.description import Aspect
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.search.searcher import Searcher
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.lexicons import (
    add_track_example,
    dump_all_tables,
    mark_models_outdated,
    read_entry_by_gloss,
    select_rows,
)
from tests.support.signs import make_sign_track, make_track_from_points, remove_hands


@pytest.mark.slow
def test_model_rebuild_preserves_all_user_edits():
    lexicon = open_lexicon()
    book, cat, dog, mom, mother = (
        read_entry_by_gloss(lexicon, gloss) for gloss in ["book", "cat", "dog", "mom", "mother"]
    )
    add_track_example(lexicon, "book", make_track_from_points(book.forms[0].sketch.points))
    add_track_example(lexicon, "my sign", make_sign_track("circle"))
    set_starred(lexicon, book.id, starred=True)
    with lexicon.begin_write_transaction() as connection:
        update_entry_text(connection, cat.id, EntryText("Kitty", notes="Ours."))
        set_form_description(connection, cat.forms[0].id, {Aspect.MOVEMENT: "Circle"})
        delete_entries(connection, [dog.id])
        merge_entries(connection, mother.id, [mom.id])
        delete_form(connection, mother.forms[0].id)

    create_backup(lexicon.path)  # the first backup stores the lexicon's identity in `properties`
    original_tables = dump_all_tables(lexicon)
    mark_models_outdated(lexicon)
    searcher = Searcher.from_lexicon(open_lexicon())
    rebuilt_tables = dump_all_tables(lexicon)
    assert [
        name
        for name in original_tables
        if sorted(original_tables[name]) != sorted(rebuilt_tables[name])
    ] == []
    assert (
        searcher.rank_entries(TrackedClip(make_sign_track("circle", 1.2)).to_query())
        .get_top_matches(1)[0]
        .gloss
        == "my sign"
    )
    assert len(list_backups(lexicon.path)) == 2


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    path = shutil.copyfile(BUILT_IN_LEXICON_PATH, tmp_path / "next.db")
    monkeypatch.setattr(rebuild, "BUILT_IN_LEXICON_PATH", path)
    return Lexicon(path)


@pytest.mark.slow
def test_rebuild_adds_new_built_in_signs_and_keeps_forms_with_user_data(next_release):
    lexicon = open_lexicon()
    apple, book, cat = (read_entry_by_gloss(lexicon, gloss) for gloss in ("apple", "book", "cat"))
    with (
        next_release.begin_write_transaction() as connection,
        lexicon.begin_read_transaction() as source,
    ):
        entry_id = add_entry_without_form(connection, EntryText("zebu"), "wlasl:zebu")
        form_id = add_form(connection, entry_id, "wlasl:zebu#1")
        rebuild.copy_built_in_form(connection, source, form_id, apple.forms[0].key)
        for entry in (book, cat):
            connection.execute(delete(schema.forms).filter_by(entry_id=entry.id))
    add_track_example(lexicon, "book", make_track_from_points(book.forms[0].sketch.points))

    mark_models_outdated(lexicon)
    open_lexicon()
    assert (
        read_entry_by_gloss(lexicon, "zebu").forms[0].model_clip_count
        == apple.forms[0].model_clip_count
    )
    assert [
        (form.id, form.model_clip_count) for form in read_entry_by_gloss(lexicon, "book").forms
    ] == [(book.forms[0].id, 1)]
    assert [form.model_clip_count for form in read_entry_by_gloss(lexicon, "cat").forms] == [0]


@pytest.mark.slow
def test_rebuild_keeps_example_without_detectable_sign(empty_lexicon):
    for gloss in ("wave", "open"):
        add_track_example(empty_lexicon, gloss, make_sign_track(gloss))
    original_examples = read_entry_by_gloss(empty_lexicon, "wave").forms[0].examples
    with empty_lexicon.begin_write_transaction() as connection:
        update_track = update(schema.tracks).filter_by(hash=original_examples[0].track_hash)
        connection.execute(
            update_track.values(data=remove_hands(make_sign_track("wave")).to_bytes())
        )
    mark_models_outdated(empty_lexicon)
    assert Searcher.from_lexicon(open_lexicon(empty_lexicon.path)).catalogue.glosses == ["open"]
    assert read_entry_by_gloss(empty_lexicon, "wave").forms[0].examples == original_examples
    assert len(select_rows(empty_lexicon, schema.videos)) == 2
