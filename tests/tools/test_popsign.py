"""Tests of the stage that matches PopSign's clips to forms."""

import pytest

from signseek_engine.downloads.popsign_table import load_popsign_clips
from signseek_engine.lexicon.edits.entries import update_entry_text
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.metadata.entry_text import EntryText
from tests.support.lexicons import add_synthetic_sign, make_sign_recording, read_entry_by_gloss
from tools.training.form_keys import read_registry, select_active_records
from tools.training.popsign import FormMatcher, list_title_words
from tools.training.popsign_reviews import REVIEWS_PATH, make_clip_name, read_clip_reviews


@pytest.mark.parametrize(
    ("title", "included_word", "excluded_word"),
    [
        ("cut-scissors", "cut", "scissors"),
        ("flower (1)", "flower", "flower (1)"),
        ("shoe", "shoes", "sho"),
        ("I,me", "me", "is"),
    ],
)
def test_title_words_exclude_hints(title, included_word, excluded_word):
    assert included_word in list_title_words(title)
    assert excluded_word not in list_title_words(title)


@pytest.mark.slow
def test_clip_needs_both_title_and_sign_to_match(tmp_path):
    lexicon = create_lexicon(tmp_path / "asl.db", "ASL")
    for gloss, sign_name in [("right", "wave"), ("right", "circle"), ("left", "wave")]:
        add_synthetic_sign(lexicon, gloss, sign_name)
    matcher = FormMatcher(lexicon)
    sign = make_sign_recording("circle").sign
    expected_key = read_entry_by_gloss(lexicon, "right").forms[1].key
    assert matcher.find_form_keys("right", sign) == (expected_key,)
    assert matcher.find_form_keys("left", sign) == ()
    assert matcher.find_form_keys("left-right", sign) == ()


@pytest.mark.slow
def test_title_matches_synonym_only_with_same_sign(tmp_path):
    lexicon = create_lexicon(tmp_path / "asl.db", "ASL")
    for gloss, sign_name in [("dad", "circle"), ("priest", "wave")]:
        add_synthetic_sign(lexicon, gloss, sign_name)
        entry_id = read_entry_by_gloss(lexicon, gloss).id
        with lexicon.begin_write_transaction() as connection:
            update_entry_text(connection, entry_id, EntryText(gloss, words=("father",)))
    form_keys = FormMatcher(lexicon).find_form_keys("father", make_sign_recording("circle").sign)
    assert form_keys == (read_entry_by_gloss(lexicon, "dad").forms[0].key,)


def read_single_review(tmp_path, row):
    path = tmp_path / "reviews.tsv"
    path.write_text(f"clip\tkey\tverdict\n{row}\n", encoding="utf-8")
    return read_clip_reviews(path, ["Animals/deer"], ["a", "b", "c"])["Animals/deer"]


@pytest.mark.parametrize(
    ("row", "expected_keys"),
    [("", ("a", "b")), ("Animals/deer\ta\treject", ("b",)), ("Animals/deer\tc\taccept", ("c",))],
)
def test_review_overrides_automatic_match(tmp_path, row, expected_keys):
    assert read_single_review(tmp_path, row).select_form_keys(["a", "b"]) == expected_keys


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("deer\ta\treject", "clip 'deer'"),
        ("Animals/deer\tz\treject", "key 'z'"),
        ("Animals/deer\ta\tno", "verdict 'no'"),
    ],
)
def test_review_with_unknown_value_is_rejected(tmp_path, row, message):
    with pytest.raises(ValueError, match=f"line 2: unknown {message}"):
        read_single_review(tmp_path, row)


def test_bundled_table_agrees_with_reviews():
    keys_by_name = {make_clip_name(clip.path): clip.form_keys for clip in load_popsign_clips()}
    form_keys = {record.key for record in select_active_records(read_registry())}
    reviews = read_clip_reviews(REVIEWS_PATH, keys_by_name, form_keys)
    for name, keys in keys_by_name.items():
        assert set(reviews[name].accepted_keys) <= set(keys) <= form_keys
        assert not set(reviews[name].rejected_keys) & set(keys)


def test_clip_attaches_to_trained_form_beside_accepted_one(tmp_path):
    review = read_single_review(tmp_path, "Animals/deer\tc\taccept")
    assert review.select_form_keys(["a"], "b") == ("b", "c")
