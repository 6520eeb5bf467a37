import pytest

from signseek_engine.lexicon.edits.entries import delete_entries
from tests.support.erasure import add_private_entry, find_residue
from tests.support.package_helpers import add_entry_with_signs, apply_edit


@pytest.mark.slow
def test_opening_window_erases_data_deleted_before_crash(open_window, empty_lexicon):
    add_entry_with_signs(empty_lexicon, "kept", "circle")
    apply_edit(empty_lexicon, delete_entries, [apply_edit(empty_lexicon, add_private_entry)])
    assert len(find_residue(empty_lexicon.path)) == 2
    open_window(lexicon=empty_lexicon.path)
    assert find_residue(empty_lexicon.path) == []
