import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from pympi.Elan import Eaf

from signseek_engine.clips.clip import get_sign_network, read_clip
from signseek_engine.errors import NoSignError, SignSeekError
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.phrases.clip_features import PhraseClip
from signseek_engine.phrases.elan_writer import GLOSS_TIER, OTHER_MATCHES_TIER, write_elan_file
from signseek_engine.phrases.recogniser import PhraseRecogniser, has_multiple_signs
from signseek_engine.phrases.segment_editing import move_segment_boundary
from signseek_engine.search.searcher import Searcher
from signseek_engine.tracking.track import Track
from signseek_resources import BUILT_IN_LEXICON_PATH, SAMPLE_QUERY_PATH
from tests.support.cli_runner import parse_json_lines, run_signseek
from tests.support.lexicons import add_track_example
from tests.support.phrases import ASL_GLOSSES, make_phrase_track, write_phrase_pose_file
from tests.support.signs import (
    SYNTHETIC_SIGNS,
    generate_sign_points,
    make_mirrored_track,
    make_sign_track,
    make_track_from_points,
)
from tools.benchmarks.recognition_errors import RecognitionErrorCounts, count_recognition_errors


@pytest.fixture(scope="module")
def built_in_recogniser():
    return PhraseRecogniser(
        Searcher.from_lexicon(Lexicon(BUILT_IN_LEXICON_PATH)), get_sign_network()
    )


@pytest.fixture(scope="module")
def synthetic_recogniser(tmp_path_factory):
    """Return a recogniser whose lexicon has exactly one example of each synthetic sign."""
    lexicon = open_lexicon(tmp_path_factory.mktemp("synthetic") / "own.db", create=True)
    for gloss in SYNTHETIC_SIGNS:
        add_track_example(lexicon, gloss, make_sign_track(gloss))
    return PhraseRecogniser(Searcher.from_lexicon(lexicon), get_sign_network())


@pytest.fixture(scope="module")
def phrase_segments(built_in_recogniser):
    return built_in_recogniser.recognise_signs(
        PhraseClip.from_track(make_phrase_track(ASL_GLOSSES))
    )


def get_top_glosses(segments):
    return [segment.matches[0].gloss if segment.is_known else "?" for segment in segments]


@pytest.mark.slow
def test_built_in_lexicon_recognises_phrase_in_order(phrase_segments):
    assert all(
        gloss in [match.gloss for match in segment.matches]
        for gloss, segment in zip(ASL_GLOSSES, phrase_segments, strict=True)
    )
    assert all(
        previous.start_seconds < previous.end_seconds < following.start_seconds
        for previous, following in itertools.pairwise(phrase_segments)
    )
    assert has_multiple_signs(phrase_segments)


@pytest.mark.slow
def test_mirrored_phrase_returns_same_segments(built_in_recogniser, phrase_segments):
    mirrored_segments = built_in_recogniser.recognise_signs(
        PhraseClip.from_track(make_mirrored_track(make_phrase_track(ASL_GLOSSES)))
    )
    assert get_top_glosses(mirrored_segments) == get_top_glosses(phrase_segments)
    assert [(segment.start_seconds, segment.end_seconds) for segment in mirrored_segments] == [
        (segment.start_seconds, segment.end_seconds) for segment in phrase_segments
    ]


@pytest.mark.slow
@pytest.mark.parametrize("signed_glosses", list(itertools.permutations(SYNTHETIC_SIGNS))[::2])
def test_one_example_per_sign_recognises_phrase(synthetic_recogniser, signed_glosses):
    assert get_top_glosses(
        synthetic_recogniser.recognise_signs(
            PhraseClip.from_track(make_phrase_track(signed_glosses))
        )
    ) == list(signed_glosses)


def test_rest_is_skipped_and_strong_hand_may_change(synthetic_recogniser):
    wave = make_sign_track("wave").points
    circle = make_mirrored_track(make_sign_track("circle")).points
    points = np.concatenate([wave, np.repeat(wave[-1:], 45, axis=0), circle])
    first, second = synthetic_recogniser.recognise_signs(
        PhraseClip.from_track(Track(7 + np.arange(len(points)) / 15, points))
    )
    assert get_top_glosses([first, second]) == ["wave", "circle"]
    assert 7 < first.start_seconds < first.end_seconds < 9
    assert 12 < second.start_seconds < second.end_seconds < 14


@pytest.mark.slow
def test_repeated_movement_returns_one_segment(synthetic_recogniser):
    wave = replace(
        SYNTHETIC_SIGNS["wave"], wrist_path=lambda t: SYNTHETIC_SIGNS["wave"].wrist_path(4 * t)
    )
    segments = synthetic_recogniser.recognise_signs(
        PhraseClip.from_track(make_track_from_points(generate_sign_points(wave, seconds=4)))
    )
    assert get_top_glosses(segments) == ["wave"]
    assert not has_multiple_signs(segments)


@pytest.mark.slow
def test_out_of_vocabulary_sign_is_marked_unknown(synthetic_recogniser):
    segments = synthetic_recogniser.recognise_signs(
        PhraseClip.from_track(make_phrase_track(["wave", "apple", "open"], seed=3))
    )
    assert get_top_glosses(segments) == ["wave", "?", "open"]


def test_rest_only_clip_raises_no_sign_error():
    with pytest.raises(NoSignError, match="never left their rest"):
        PhraseClip.from_track(
            make_track_from_points(
                np.repeat(generate_sign_points(SYNTHETIC_SIGNS["wave"])[:1], 30, axis=0)
            )
        )


@pytest.mark.parametrize("times", [(-5, 99), (99, 99), (0.5, 0.5)])
def test_time_range_is_clamped_to_clip(synthetic_recogniser, times):
    track = make_sign_track("wave")
    segment = synthetic_recogniser.recognise_time_range(PhraseClip.from_track(track), *times)
    assert 0 <= segment.start_seconds < segment.end_seconds <= track.times[-1] + 1e-6


@pytest.mark.slow
def test_peak_memory_is_linear_in_clip_length(synthetic_recogniser):
    peak_bytes_per_frame = []
    for repeat_count in (1, 4):
        phrase_clip = PhraseClip.from_track(make_phrase_track(list(SYNTHETIC_SIGNS) * repeat_count))
        tracemalloc.start()
        synthetic_recogniser.recognise_signs(phrase_clip)
        peak_bytes_per_frame.append(tracemalloc.get_traced_memory()[1] / len(phrase_clip))
        tracemalloc.stop()
    assert peak_bytes_per_frame[1] < 1.2 * peak_bytes_per_frame[0]


def test_boundary_is_clamped_to_neighbour_clip_and_minimum_duration():
    segment_ranges = [(1, 2), (3, 4)]
    clip_range = (0, 5)
    assert move_segment_boundary(segment_ranges, 0, 3.5, clip_range, is_start=False) == (1, 3)
    assert move_segment_boundary(segment_ranges, 1, 0, clip_range, is_start=True) == (2, 4)
    assert move_segment_boundary(segment_ranges, 1, 9, clip_range, is_start=False) == (3, 5)
    assert 1.8 < move_segment_boundary(segment_ranges, 0, 9, clip_range, is_start=True)[0] < 2


def test_error_counts_match_paper_definition():
    recognised_glosses = [["x"], ["a"], ["y", "b"], ["z"], ["d"], ["f"]]
    assert count_recognition_errors(list("abcdef"), recognised_glosses) == RecognitionErrorCounts(
        4, 1, 1, 1, 0, 1
    )
    assert count_recognition_errors(["a"], [["a"]]) == RecognitionErrorCounts(1, 0, 0, 0, 1, 1)
    # the paper's Table 3
    assert round(RecognitionErrorCounts(297, 12, 3, 3).sign_accuracy, 2) == 94.23


def test_elan_file_escapes_glosses_and_is_never_overwritten(phrase_segments, tmp_path):
    markup_segment = replace(
        phrase_segments[0], matches=[replace(phrase_segments[0].matches[0], gloss="<b>&\x07 수어")]
    )
    segments = [markup_segment, replace(phrase_segments[1], is_known=False)]
    path = tmp_path / "a.eaf"
    write_elan_file(segments, tmp_path / "my clip.mp4", path)
    document = Eaf(path)
    times = [
        (round(segment.start_seconds * 1000), round(segment.end_seconds * 1000))
        for segment in segments
    ]
    assert document.get_annotation_data_for_tier(GLOSS_TIER) == [
        (*times[0], "<b>&? 수어"),
        (*times[1], "?"),
    ]
    assert document.get_annotation_data_for_tier(OTHER_MATCHES_TIER)[0][2].count(";") == 4
    assert document.get_linked_files()[0]["MEDIA_URL"] == f"{tmp_path.as_uri()}/my clip.mp4"
    original_bytes = path.read_bytes()
    with pytest.raises(SignSeekError, match="Choose another name"):
        write_elan_file(phrase_segments, tmp_path / "my clip.mp4", path)
    assert path.read_bytes() == original_bytes


@pytest.mark.slow
def test_phrase_command_lists_signs_and_continues_after_missing_file(tmp_path):
    clip_path = write_phrase_pose_file(ASL_GLOSSES, tmp_path / "phrase.pose")
    process = run_signseek(
        "lookup", "--phrase", "--json", "--top", 3, tmp_path / "none.mp4", clip_path
    )
    error_record, phrase_record = parse_json_lines(process.stdout)
    assert (process.returncode, set(error_record)) == (1, {"query", "error"})
    assert [len(sign["matches"]) for sign in phrase_record["signs"]] == [3] * len(ASL_GLOSSES)
    assert phrase_record["signs"][1]["matches"][0]["gloss"] == "book"
    assert all(sign["known"] and sign["start"] < sign["end"] for sign in phrase_record["signs"])


@pytest.mark.slow
def test_phrase_command_prints_table_and_writes_elan_file(tmp_path):
    clip_path = write_phrase_pose_file(ASL_GLOSSES, tmp_path / "phrase.pose")
    eaf_path = tmp_path / "phrase.eaf"
    heading, _, *rows = run_signseek(
        "lookup", "--phrase", "--elan", eaf_path, clip_path
    ).stdout.splitlines()
    assert heading.endswith("4 signs")
    elan_glosses = [gloss for _, _, gloss in Eaf(eaf_path).get_annotation_data_for_tier(GLOSS_TIER)]
    assert elan_glosses == [row.split(maxsplit=3)[3].split(",")[0] for row in rows]
    assert "needs --phrase" in run_signseek("lookup", "--elan", eaf_path, clip_path).stderr


@pytest.mark.slow
def test_clip_trimmed_to_one_sign_is_known_only_in_its_lexicon(
    built_in_recogniser, synthetic_recogniser
):
    phrase_clip = PhraseClip.from_track(read_clip(SAMPLE_QUERY_PATH).track)
    assert get_top_glosses(built_in_recogniser.recognise_signs(phrase_clip)) == ["book"]
    assert get_top_glosses(synthetic_recogniser.recognise_signs(phrase_clip)) == ["?"]
