import json

from signseek.cli.handlers.search import print_named_entries
from signseek_engine.export.captions import format_meaning_lines
from signseek_engine.lexicon.lifecycle import open_lexicon
from tests.support.lexicons import read_entry_by_gloss
from tests.support.meanings import write_meaning


def test_output_marks_only_the_text_that_a_model_wrote(capsys):
    lexicon = open_lexicon()
    write_meaning(lexicon, "right", definition="Ours.")
    print_named_entries(lexicon.path, "right", as_json=True)
    record = json.loads(capsys.readouterr().out)
    assert record["meaning"] == "Ours."
    assert record["model_labelled_keys"] == ["part_of_speech", "example_sentence"]
    assert [form["sense"] for form in record["forms"]] == ["correct", "direction", ""]
    print_named_entries(lexicon.path, "right", as_json=False)
    assert "Definition: Ours." in capsys.readouterr().out.splitlines()
    assert format_meaning_lines(read_entry_by_gloss(lexicon, "right").meaning)[1:] == [
        "Ours.",
        "“Your answer is right.” (model-labelled)",
    ]
