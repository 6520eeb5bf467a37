import pytest

from signseek_engine.lexicon.lifecycle import create_lexicon
from tests.support.cli_runner import run_signseek

pytestmark = pytest.mark.slow


def test_spelling_is_refused_in_lexicon_of_another_language(tmp_path):
    lexicon = create_lexicon(tmp_path / "bsl.db", "BSL")
    result = run_signseek("lookup", "--spelling", "--sample", "--lexicon", lexicon.path)
    assert (result.returncode, result.stdout) == (1, "")
    assert "language is BSL" in result.stderr
