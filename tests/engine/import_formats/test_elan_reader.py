import pytest

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.import_formats.options import ImportOptions
from tests.support.elan_files import write_annotated_elan_file


def test_two_handed_sign_gives_one_row_with_video_offset(tmp_path):
    right_hand_annotations = [(1000, 2000, "BOOK"), (2000, 3000, "BOOK"), (3000, 4000, "?")]
    tiers = {
        "RH-IDgloss": right_hand_annotations,
        "LH-IDgloss": [(1040, 1960, "BOOK")],
        "Free": [(0, 9, "A book")],
    }
    rows = read_import_source(write_annotated_elan_file(tmp_path, tiers, origin=500)).rows
    assert [(row.gloss, row.compute_range_seconds()) for row in rows] == [
        *(("BOOK", (1.5, 2.5)), ("BOOK", (2.5, 3.5)), ("", (3.5, 4.5)))
    ]
    assert (rows[0].path, rows[0].credit.signer) == (tmp_path / "my talk.mp4", "Ann")


def test_unrecognised_tier_names_require_tier_option(tmp_path):
    path = write_annotated_elan_file(tmp_path, {"A": [(0, 900, "book")], "B": [(0, 900, "bu")]})
    assert "from: A, B" in read_import_source(path).missing_option_message
    (video_path := tmp_path / "other.mp4").touch()
    (row,) = read_import_source(path, ImportOptions(tiers=("a",), videos=video_path)).rows
    assert (row.gloss, row.path) == ("book", video_path)


def test_truncated_file_raises_error_with_remedy(tmp_path):
    path = write_annotated_elan_file(tmp_path, {"Gloss": [(0, 900, "book")]})
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(UnreadableFileError, match="Open it in ELAN"):
        read_import_source(path)
