from dataclasses import replace

import numpy as np
import pytest

from signseek_engine.clips.clip import get_sign_network, read_clip
from signseek_engine.import_formats.dispatch import read_clip_rows
from signseek_engine.lexicon.importer import ImportStatus, import_rows
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.matching.matcher_ids import HandCountFilter, Matcher
from signseek_engine.phrases.clip_features import PhraseClip
from signseek_engine.phrases.recogniser import PhraseRecogniser
from signseek_engine.search.evaluation import Evaluator
from signseek_engine.search.searcher import Searcher
from signseek_engine.video import read_frames
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.videos import write_video

METHOD = (Matcher.FUSION, HandCountFilter.ANY)


@pytest.fixture(scope="module")
def built_in_searcher():
    return Searcher.from_lexicon(open_lexicon(BUILT_IN_LEXICON_PATH))


def compute_top_accuracy(searcher, queries):
    evaluator = Evaluator(searcher, [METHOD])
    list(evaluator.evaluate_queries(queries))
    return evaluator.compute_accuracy()[METHOD].top


def test_unseen_signers_meet_accuracy_floor(data_directory, built_in_searcher):
    top_accuracy = compute_top_accuracy(
        built_in_searcher, read_clip_rows(data_directory / "queries-studio")[::7]
    )
    assert top_accuracy[10] >= 85
    assert top_accuracy[1] >= 50


@pytest.mark.parametrize("transform", [np.fliplr, np.rot90], ids=["mirrored", "sideways"])
def test_mirrored_or_rotated_clip_ranks_sign_in_top_three(
    data_directory, built_in_searcher, tmp_path, transform
):
    frames = read_frames(data_directory / "queries-home" / "a-apple.mp4", max_fps=15)
    path = write_video(tmp_path / "a.mp4", [transform(frame.pixels) for frame in frames])
    assert "apple" in [
        match.gloss
        for match in built_in_searcher.rank_entries(read_clip(path).to_query()).get_top_matches(3)
    ]


def test_imported_language_clips_rank_first(data_directory, tmp_path):
    lexicon = open_lexicon(tmp_path / "isl.db", create=True)
    rows = read_clip_rows(data_directory / "phrases-isl" / "signs")[::5]
    assert [status for _, status in import_rows(lexicon, rows)] == [ImportStatus.EXAMPLE_ADDED] * 11
    assert compute_top_accuracy(Searcher.from_lexicon(lexicon), rows[::2])[1] == 100


def test_real_phrases_are_recognised_from_one_clip_per_sign(data_directory, tmp_path):
    expected_phrases = {
        "10": "I need schedule appointment doctor",
        "11": "I need schedule appointment",
        "04": "I need doctor",
    }
    lexicon = open_lexicon(tmp_path / "isl.db", create=True)
    corpus_directory = data_directory / "phrases-isl"
    imported_glosses = {*expected_phrases["10"].split(), "you", "help", "phone", "1"}
    list(
        import_rows(
            lexicon,
            [
                row
                for row in read_clip_rows(corpus_directory / "signs")
                if row.path.stem in imported_glosses
            ],
        )
    )
    recogniser = PhraseRecogniser(Searcher.from_lexicon(lexicon), get_sign_network())
    for name, glosses in expected_phrases.items():
        track = read_clip(corpus_directory / f"phrases/{name}.mp4").track
        for time_scale in (1, 0.7):
            segments = recogniser.recognise_signs(
                PhraseClip.from_track(replace(track, times=track.times * time_scale))
            )
            assert [segment.matches[0].gloss for segment in segments] == glosses.split()
