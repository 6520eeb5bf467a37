"""Import of corpus files as they are published, including their irregularities."""

from collections import Counter

import numpy as np
import pytest

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.asl_lex_reader import ASL_LEX_PROPERTIES
from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.import_formats.options import ImportOptions
from signseek_engine.import_formats.row import ClipRange, TimeUnit
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.importer import ImportStatus, import_rows
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.metadata.description import Aspect
from signseek_engine.tracking.pose_file import read_pose_file
from signseek_engine.tracking.track import HAND_SLICES, LEFT, RIGHT
from tests.support.lexicons import read_database_bytes, read_entry_by_gloss, select_rows

DGS_FILE = "elan/dgs-1418836-15524810-15550340.eaf"


@pytest.fixture(scope="module")
def formats_directory(data_directory):
    return data_directory / "formats"


@pytest.fixture(scope="module")
def asl_lex_rows(formats_directory):
    return {
        row.coding["Code"]: row
        for row in read_import_source(formats_directory / "asl-lex/signdata.csv").rows
    }


def test_asl_lex_rows_are_keyed_by_code_despite_mixed_encoding(asl_lex_rows):
    codes = list(asl_lex_rows)
    assert (len(codes), codes[0], codes[-1]) == (2723, "A_01_002", "K_03_127")
    assert (asl_lex_rows[codes[0]].gloss, asl_lex_rows[codes[-1]].gloss) == ("tree", "a-line bob")
    assert not any(row.error_message for row in asl_lex_rows.values())
    glosses = Counter(row.gloss for row in asl_lex_rows.values())
    assert all(glosses[gloss] >= 2 for gloss in ("type", "take off", "bite", "drag"))
    assert {"TRUE", "none", "murder", "release, rescue", "this/it", "only one"} <= glosses.keys()


def test_asl_lex_none_is_value_and_other_is_unspecified(asl_lex_rows):
    movements = Counter(row.stated.get(Aspect.MOVEMENT) for row in asl_lex_rows.values())
    assert (movements["In place"], movements[None]) == (417, 45)
    tree = asl_lex_rows["A_01_002"]
    assert list(tree.coding) == [*ASL_LEX_PROPERTIES, "Code"]
    assert list(tree.stated.values()) == ["In the air", "Spread fingers", "In place"]
    assert not tree.list_names  # its `List` column identifies an experiment, not a word list


def test_asl_lex_alternative_export_yields_same_signs(formats_directory, asl_lex_rows):
    alternative_rows = read_import_source(
        formats_directory / "asl-lex/signdata-11-5-20.head60.csv"
    ).rows
    assert (len(alternative_rows), alternative_rows[0].gloss, alternative_rows[-1].gloss) == (
        59,
        "1 dollar",
        "and",
    )
    assert alternative_rows[0].coding["Code"] == "C_02_025"
    recoded_glosses = [
        row.gloss
        for row in alternative_rows
        if row.stated != asl_lex_rows[row.coding["Code"]].stated
    ]
    assert recoded_glosses == ["8 hour"]  # handshape 8 in this export, and 1 in the other


def test_asl_lex_key_file_yields_no_rows(formats_directory):
    source = read_import_source(formats_directory / "asl-lex/signdataKEY.csv")
    assert (source.rows, len(source.layout.headings)) == ([], 6)
    assert source.missing_option_message


def test_asl_lex_import_assigns_one_form_per_code_and_is_idempotent(asl_lex_rows):
    lexicon = open_lexicon()
    selected_rows = [
        row for row in asl_lex_rows.values() if row.gloss in ("book", "bite", "what", "a-line bob")
    ]
    book = read_entry_by_gloss(lexicon, "book")
    status_counts = Counter(status for _, status in import_rows(lexicon, selected_rows))
    assert status_counts == {ImportStatus.ENTRY_UPDATED: len(selected_rows)}
    codes = [coding["Code"] for (coding,) in select_rows(lexicon, schema.forms.c.coding) if coding]
    assert [codes.count(row.coding["Code"]) for row in selected_rows] == [1] * len(selected_rows)
    assert [form.id for form in read_entry_by_gloss(lexicon, "book").forms] == [
        form.id for form in book.forms
    ]
    original_bytes = read_database_bytes(lexicon.path)
    assert {status for _, status in import_rows(lexicon, selected_rows)} == {ImportStatus.UNCHANGED}
    assert read_database_bytes(lexicon.path) == original_bytes


def test_asl_citizen_glosses_come_from_sheet_and_codes_match_asl_lex(
    formats_directory, asl_lex_rows
):
    rows = read_import_source(formats_directory / "asl-citizen/train.excerpt.csv").rows
    assert (len(rows), rows[0].gloss) == (12, "PROPOSE")
    assert (len({row.gloss for row in rows}), len({row.credit.signer for row in rows})) == (10, 9)
    glosses = {row.path.name: row.gloss for row in rows}
    assert glosses["9717397360056315-ALL GONE.mp4"] == "ALLGONE"
    assert glosses["03681771406333234-THIS-IT.mp4"] == "THIS/IT"
    assert glosses["4.7299129501965353e-7-seedSOUR.mp4"] == "SOUR"
    asl_lex_glosses = {row.gloss: asl_lex_rows[row.coding["Code"]].gloss for row in rows}
    assert (asl_lex_glosses["ONLYONE"], asl_lex_glosses["TRUE"]) == ("only one", "TRUE")


def test_asllvd_token_sheet_yields_tokens_without_divider_rows(formats_directory):
    source = read_import_source(next((formats_directory / "asllvd").glob("*.xlsx")))
    tokens = {int(row.source_location.split()[1]): row for row in source.rows}
    assert (len(tokens), source.warnings) == (9763, [])
    assert not any(row.error_message for row in source.rows)
    assert len({row.gloss for row in source.rows}) == 2746
    signers = Counter(row.credit.signer for row in source.rows)
    assert (len(signers), signers["Liz"]) == (6, 3160)
    first_row = source.rows[0]
    assert (first_row.gloss, first_row.credit.signer) == ("TWENTY", "Liz")
    assert first_row.path.name == "ASL_2008_01_11_scene2-camera1.mov"
    assert first_row.clip_range == ClipRange(2635, 2661, TimeUnit.FRAMES)
    assert first_row.stated == {Aspect.HANDS: "One hand"}
    assert (tokens[4006].gloss, tokens[4006].coding["Dominant start handshape"]) == ("FALSE", "1")
    assert "NONE" in {row.gloss for row in source.rows}
    assert tokens[1499].clip_range == ClipRange(201.91, 258.49, TimeUnit.FRAMES)
    assert [row_number for row_number, row in tokens.items() if row.clip_range.start % 1] == [
        1499,
        7430,
        11173,
    ]


def test_asllvd_sign_bank_list_yields_frame_range_per_sign(formats_directory):
    rows = read_import_source(formats_directory / "asllvd/asllvd_signs_2024_06_27.head300.csv").rows
    glosses = {row.gloss for row in rows}
    assert (len(rows), len(glosses)) == (299, 105)
    assert (rows[0].gloss, rows[0].clip_range) == (
        "(1)CHEAT",
        ClipRange(1365, 1400, TimeUnit.FRAMES),
    )
    assert rows[0].path.name == "ASL_2008_01_11_scene71-camera1.mov"
    assert {"#AC", '"WHAT"'} <= glosses
    assert {row.credit.signer for row in rows if "Brady" in row.path.name} == {"Brady"}
    assert sum("Non-dominant start handshape" not in row.coding for row in rows) == 165


def test_dgs_file_selects_hand_tiers_and_fetches_no_video(formats_directory):
    source = read_import_source(formats_directory / DGS_FILE)
    selected_tiers = {tier.name: tier.annotation_count for tier in source.tiers if tier.is_selected}
    assert (len(source.tiers), selected_tiers) == (
        11,
        {"Lexem_Gebärde_r_A": 171, "Lexem_Gebärde_l_A": 14},
    )
    assert all("on the web" in row.error_message for row in source.rows)
    right_hand_rows = read_import_source(
        formats_directory / DGS_FILE, ImportOptions(tiers=("Lexem_Gebärde_r_A",))
    ).rows
    assert (
        len(right_hand_rows),
        len({row.gloss for row in right_hand_rows}),
        right_hand_rows[0].gloss,
    ) == (171, 122, "THEMA1*")
    assert right_hand_rows[0].clip_range == ClipRange(820, 1000, TimeUnit.MILLISECONDS)


def test_dgs_english_glosses_inherit_times_and_signer_video(formats_directory, tmp_path):
    for camera in ("1c", "1a1", "1b1"):
        (tmp_path / f"1418836-15524810-15550340_{camera}.mp4").touch()
    first_row = read_import_source(
        formats_directory / DGS_FILE, ImportOptions(tiers=("Lexeme_Sign_r_A",), videos=tmp_path)
    ).rows[0]
    assert (first_row.gloss, first_row.clip_range.start, first_row.credit.signer) == (
        "SUBJECT1*",
        820,
        "ber-38",
    )
    assert first_row.path.name.endswith("_1a1.mp4")
    assert first_row.compute_range_seconds() == pytest.approx((0.71, 1.11))


def test_ksl_file_selects_hand_tiers_not_mouthings(formats_directory):
    source = read_import_source(formats_directory / "elan/ksl-weather_002.eaf")
    assert {tier.name: tier.annotation_count for tier in source.tiers if tier.is_selected} == {
        "both": 10,
        "right": 2,
    }
    first_row = source.rows[0]
    assert (len(source.rows), first_row.gloss) == (12, "today1")
    assert first_row.clip_range == ClipRange(1500, 1970, TimeUnit.MILLISECONDS)
    assert first_row.path == formats_directory / "elan/NIA_SL_G1_COLDWAVE000016_1_TW07_F.mp4"


def test_rsl_file_resolves_video_from_windows_path(formats_directory, tmp_path):
    (video := tmp_path / "10030--скучать--MVI_1147.mp4").touch()
    source = read_import_source(
        formats_directory / "elan/rsl-10030.eaf", ImportOptions(videos=tmp_path)
    )
    (row,) = source.rows
    assert (row.gloss, row.path, row.compute_range_seconds()) == ("скучать", video, (0.32, 2.47))
    assert len(source.tiers) == 12
    with pytest.raises(UnreadableFileError, match="no annotations on a tier “H1 Width”"):
        read_import_source(
            formats_directory / "elan/rsl-10030.eaf", ImportOptions(tiers=("H1 Width",))
        )


@pytest.mark.parametrize(
    ("name", "frame_rate", "frame_count", "expected_hand_counts"),
    [
        ("kinder", 24, 45, [0, 30]),
        ("mediapipe", 24, 170, [0, 145]),
        ("fs-*", 25, 21, [0, 21]),
        ("6fb0*", 25, 5, [5, 5]),
    ],
)
def test_each_pose_layout_yields_hands(
    formats_directory, name, frame_rate, frame_count, expected_hand_counts
):
    track = read_pose_file(next((formats_directory / "pose").glob(f"{name}.pose")))
    assert (len(track.times), track.times[1]) == (frame_count, pytest.approx(1 / frame_rate))
    wrist_x_by_hand = [track.points[:, HAND_SLICES[side].start, 0] for side in (LEFT, RIGHT)]
    assert [np.isfinite(wrist_x).sum() for wrist_x in wrist_x_by_hand] == expected_hand_counts


def test_pose_directory_imports_without_videos(empty_lexicon, formats_directory):
    statuses = {
        row.gloss: status
        for row, status in import_rows(
            empty_lexicon, read_import_source(formats_directory / "pose").rows
        )
    }
    assert "no gloss" in str(statuses.pop(""))  # the file that is named by a hash
    assert list(statuses.values()) == [ImportStatus.EXAMPLE_ADDED] * 3
    (example,) = read_entry_by_gloss(empty_lexicon, "kinder").forms[0].examples
    assert (example.video_hash, bool(example.track_hash)) == (None, True)
