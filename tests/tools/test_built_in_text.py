from signseek_engine.lexicon import schema
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.metadata.description import DESCRIBED_KEY_MARKER
from signseek_engine.metadata.meaning import MeaningField
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.lexicons import select_rows
from tools.training.built_in_text import MEANINGS_PATH, SENSES_PATH, read_tsv_rows


def test_built_in_lexicon_has_the_text_of_the_tsv_files():
    lexicon = Lexicon(BUILT_IN_LEXICON_PATH)
    stored_meanings = select_rows(lexicon, *schema.entries.c["gloss", *MeaningField])
    assert set(map(tuple, stored_meanings)) == {
        tuple(row.values()) for row in read_tsv_rows(MEANINGS_PATH)
    }
    stored_senses = {
        key: sense
        for key, sense in select_rows(lexicon, *schema.forms.c["key", "sense"])
        if sense and DESCRIBED_KEY_MARKER not in key
    }
    assert stored_senses == {
        row["key"]: row["sense"] for row in read_tsv_rows(SENSES_PATH) if row["evidence"]
    }
