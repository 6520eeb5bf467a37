from dataclasses import replace

import pytest

from signseek_engine.figure.store import load_built_in_figures
from signseek_engine.lexicon.database import Lexicon
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.lexicons import read_entry_by_gloss


@pytest.fixture(scope="module")
def entry():
    """An entry whose forms 1, 2 and 3 have no figure, a still and an animation."""
    store = load_built_in_figures()
    keys = [
        next(key for key in store.form_keys if store.get_figure(key).is_still == is_still)
        for is_still in (True, False)
    ]
    book = read_entry_by_gloss(Lexicon(BUILT_IN_LEXICON_PATH), "book")
    forms = [
        replace(book.forms[0], id=form_id, key=key)
        for form_id, key in enumerate(["own", *keys], start=1)
    ]
    return replace(book, forms=forms)


@pytest.mark.parametrize(("matched_id", "expected_id"), [(None, 3), (1, 3), (2, 2), (3, 3)])
def test_animation_replaces_only_a_form_with_nothing_to_show(entry, matched_id, expected_id):
    assert entry.get_displayable_form(matched_id).id == expected_id
