import shutil

import pytest

from tests.support.cli_runner import run_signseek
from tests.support.lexicons import add_synthetic_sign, read_entry_by_gloss


@pytest.mark.slow
def test_import_reports_entries_and_flagged_clip_is_confirmed_later(
    empty_lexicon, examples_directory, tmp_path
):
    for gloss, sign_name in [("cat", "wave"), ("dog", "tap")]:
        add_synthetic_sign(empty_lexicon, gloss, sign_name)
    shutil.copyfile(examples_directory / "wave.mp4", tmp_path / "dog.mp4")
    sheet_path = tmp_path / "signs.csv"
    sheet_path.write_bytes(
        "gloss,file,notes\ndog,dog.mp4,\nMöwe,,für Grüße\ncat,,schön\n".encode("cp1252")
    )
    lexicon_option = "--lexicon", empty_lexicon.path
    output = run_signseek("import", sheet_path, *lexicon_option).stdout
    assert "New entries (1): Möwe\nJoined an entry (1): cat\n" in output
    assert "dog.mp4: It looks much more like “cat” than “dog”." in output
    assert "(guessed)." in output

    result = run_signseek("flagged", "--confirm", 3, "--move", 1, *lexicon_option)
    assert "Clip 1 is not waiting" in result.stderr
    assert len(read_entry_by_gloss(empty_lexicon, "dog").forms) == 1
    assert "Confirmed: 1." in run_signseek("flagged", "--confirm", 3, *lexicon_option).stdout
    assert read_entry_by_gloss(empty_lexicon, "dog").forms[1].has_video
