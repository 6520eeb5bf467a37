import pytest

from tests.support.cli_runner import parse_json_lines, run_signseek
from tests.support.lexicons import count_built_in_entries


@pytest.mark.slow
def test_search_matches_word_and_description():
    word_matches = parse_json_lines(run_signseek("search", "mom", "--json", "--top", 2).stdout)
    assert [record["gloss"] for record in word_matches] == ["mom", "mother"]
    filters = ("--hands", 1, "--location", "HEAD", "--handshape", "spread", "--topic", "family")
    description_matches = parse_json_lines(run_signseek("search", *filters, "--json").stdout)
    assert {"father", "mother"} <= {record["gloss"] for record in description_matches}
    assert {(record["location"], len(record["estimated"])) for record in description_matches} == {
        ("Head or face", 4)
    }


@pytest.mark.slow
def test_search_prints_signs_of_phrase_in_order():
    result = run_signseek("search", "Brothers meet brothers, Zzqqxx!", "--json")
    glosses = [record["gloss"] for record in parse_json_lines(result.stdout)]
    assert glosses == ["brother", "meet", "brother"]
    assert result.stderr.splitlines() == [
        "No entry for: Zzqqxx.",
        "It can be fingerspelled, as the window's Alphabet page shows: Z-Z-Q-Q-X-X.",
    ]


@pytest.mark.slow
def test_ambiguous_filter_lists_choices():
    result = run_signseek("search", "--handshape", "index")
    assert result.returncode == 1
    assert "Index finger; Thumb and index" in result.stderr


@pytest.mark.slow
def test_show_prints_entry_or_suggestion(small_lexicon_path):
    output = run_signseek("show", "WAVE", "--lexicon", small_lexicon_path).stdout
    assert "Hands: one hand (estimated)" in output
    assert "wave.mp4" in output
    misspelt_result = run_signseek("show", "waev", "--lexicon", small_lexicon_path)
    assert (misspelt_result.returncode, "Try: wave." in misspelt_result.stderr) == (1, True)


@pytest.mark.slow
def test_check_passes_on_first_run():
    result = run_signseek("check")
    assert result.returncode == 0
    assert f"is sound, with {count_built_in_entries():,} entries" in result.stdout
