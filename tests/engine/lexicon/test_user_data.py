import pytest

from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.user_data import (
    MAX_SAVED_LOOKUPS,
    clear_recent_lookups,
    read_recent_lookups,
    read_starred_entries,
    set_starred,
    store_lookups,
)


def test_set_starred_is_idempotent_and_reversible():
    lexicon = open_lexicon()
    for entry_id, starred in [(7, True), (7, True), (3, True), (9, True), (9, False)]:
        set_starred(lexicon, entry_id, starred=starred)
    assert sorted(read_starred_entries(lexicon)) == [3, 7]


@pytest.mark.slow
def test_lookup_history_is_bounded_and_clearing_preserves_stars():
    lexicon = open_lexicon()
    set_starred(lexicon, 1, starred=True)
    for entry_id in range(1, MAX_SAVED_LOOKUPS + 3):
        store_lookups(lexicon, [(0, [(entry_id, 0.7), (1000, 0.1)])])
    saved_entry_ids = [
        [result.entry_id for result in lookup.results] for lookup in read_recent_lookups(lexicon)
    ]
    assert saved_entry_ids == [[entry_id, 1000] for entry_id in range(MAX_SAVED_LOOKUPS + 2, 2, -1)]
    clear_recent_lookups(lexicon)
    assert read_recent_lookups(lexicon) == []
    assert list(read_starred_entries(lexicon)) == [1]
