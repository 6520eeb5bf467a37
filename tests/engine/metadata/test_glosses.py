import pytest
from hypothesis import given
from hypothesis import strategies as st

from signseek_engine.metadata.glosses import (
    ONLINE_DICTIONARY_URL,
    build_online_dictionary_url,
    parse_word_list,
    split_gloss_into_words,
)


def test_gloss_splits_into_words_at_slash():
    assert split_gloss_into_words("THIS/IT") == ["this", "it"]
    assert split_gloss_into_words("/") == ["/"]


@pytest.mark.slow
@given(st.text(min_size=1))
def test_online_dictionary_url_escapes_reserved_characters(gloss):
    assert not set(build_online_dictionary_url(gloss).removeprefix(ONLINE_DICTIONARY_URL)) & set(
        "/?#:@\\ "
    )


def test_parse_word_list_handles_separators_bullets_and_numbering():
    text = "1. Hello\r\n2) thank you, please;\tsorry\n\n\u2022 good-bye\n- 7\n12"
    assert parse_word_list(text) == [
        "Hello",
        "thank you",
        "please",
        "sorry",
        "good-bye",
        "7",
        "12",
    ]
