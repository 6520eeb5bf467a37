from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signseek_engine.clips.clip import get_sign_network
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.phrases.clip_features import PhraseClip
from signseek_engine.phrases.recogniser import PhraseRecogniser
from signseek_engine.search.searcher import Searcher
from signseek_engine.timeline.last_sign import find_last_sign
from signseek_engine.timeline.open_clip import OpenClip
from signseek_engine.timeline.time_ranges import format_time, subtract_ranges
from signseek_engine.tracking.track import SHOULDERS
from signseek_engine.video.region import Region
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.phrases import ASL_GLOSSES, make_phrase_track
from tests.support.signs import SYNTHETIC_SIGNS, generate_sign_points, make_track_from_points
from tests.support.videos import render_sign_frames, write_video

time_ranges = st.tuples(st.integers(0, 20), st.integers(0, 20)).map(
    lambda pair: tuple(sorted(pair))
)


@pytest.fixture(scope="module")
def searcher():
    return Searcher.from_lexicon(Lexicon(BUILT_IN_LEXICON_PATH))


@given(time_ranges, st.lists(time_ranges))
def test_subtraction_leaves_exactly_the_uncovered_seconds(time_range, covered_ranges):
    covered_seconds = {second for covered in covered_ranges for second in range(*covered)}
    gaps = subtract_ranges(time_range, covered_ranges)
    assert [second for gap in gaps for second in range(*gap)] == [
        second for second in range(*time_range) if second not in covered_seconds
    ]


@pytest.mark.parametrize(
    ("seconds", "expected"), [(0, "0:00.0"), (59.96, "1:00.0"), (3725.2, "1:02:05.2")]
)
def test_time_is_formatted_as_in_a_player(seconds, expected):
    assert format_time(seconds) == expected


@pytest.mark.slow
def test_last_sign_is_chosen_by_time_and_not_by_prominence(searcher):
    wave, two_handed = (generate_sign_points(SYNTHETIC_SIGNS[name]) for name in ("wave", "open"))
    twitch = np.concatenate([wave[:3], wave[14:17], wave[:3]])
    track = make_track_from_points(np.concatenate([two_handed, wave[:5], wave, wave[:5], twitch]))
    last_sign = find_last_sign(track, [], searcher)
    assert not last_sign.two_handed
    assert 2.3 < last_sign.start_seconds < last_sign.end_seconds < 4.4
    assert find_last_sign(track, [], searcher, 1.0).two_handed
    assert find_last_sign(track, [], searcher, 0.0).two_handed


@pytest.mark.slow
def test_region_selects_one_of_two_signers(tmp_path):
    images = np.concatenate([render_sign_frames("open"), render_sign_frames("wave")], axis=2)
    clip = OpenClip.from_file(write_video(tmp_path / "two.mp4", list(images)))
    part = clip.track_part(0, clip.duration_seconds, Region(0.5, 0, 1, 1))
    attempt = part.extract_attempt()
    assert not attempt.sign.two_handed
    assert attempt.source is None  # or an example would be made from the whole frame
    assert attempt.frames[0].pixels.shape == (360, 480, 3)
    points = np.array([part.get_frame_points(time, 960 / 360) for time in part.track.times])
    assert np.nanmean(points[:, SHOULDERS, 0]) * 360 == pytest.approx(720, abs=15)


@pytest.mark.slow
def test_phrase_is_split_only_if_one_of_its_signs_matches_better_than_the_whole(searcher):
    def set_scores(score):
        return [
            replace(segment, matches=[replace(segment.matches[0], score=score)])
            for segment in segments
        ]

    track = make_phrase_track(ASL_GLOSSES)
    recogniser = PhraseRecogniser(searcher, get_sign_network())
    segments = recogniser.recognise_signs(PhraseClip.from_track(track))
    assert find_last_sign(track, set_scores(1), searcher) is segments[-1].sign
    assert (
        find_last_sign(track, set_scores(1), searcher, segments[1].end_seconds - 0.1)
        is segments[1].sign
    )
    assert find_last_sign(track, set_scores(0), searcher).start_seconds < segments[1].start_seconds
