"""Selection of the sign that a viewer has just seen."""

from collections.abc import Sequence

from signseek_engine.clips.clip import SearchQuery, TrackedClip
from signseek_engine.features.poses import FEATURE_FPS, normalise_track
from signseek_engine.features.segmentation import detect_active_hands, find_active_runs
from signseek_engine.features.sign import SignFeatures
from signseek_engine.live.sign_detector import MIN_GESTURE_SECONDS
from signseek_engine.phrases.recogniser import RecognisedSegment, has_multiple_signs
from signseek_engine.search.searcher import Searcher
from signseek_engine.tracking.track import Track


def find_last_sign(
    track: Track,
    segments: Sequence[RecognisedSegment],
    searcher: Searcher,
    time_seconds: float | None = None,
) -> SignFeatures:
    """Return the last sign of `track` that starts by `time_seconds`, or else its first sign.

    A movement between rests is one sign, unless `segments`, the track's phrase, has several in it
    and one of them matches better than the whole. A compound sign therefore stays whole.

    Raises:
        NoSignError: If `track` contains no sign.
    """
    first_seconds, last_seconds = track.times[[0, -1]].tolist()
    time_seconds = last_seconds if time_seconds is None else time_seconds
    runs = [
        (first_seconds + start / FEATURE_FPS, first_seconds + stop / FEATURE_FPS)
        for start, stop in find_active_runs(detect_active_hands(normalise_track(track)).any(axis=1))
    ]
    # A twitch after the sign must not replace it.
    indices = [
        index for index, (start, end) in enumerate(runs) if end - start > MIN_GESTURE_SECONDS
    ]
    indices = indices or list(range(len(runs)))
    index = max((index for index in indices if runs[index][0] <= time_seconds), default=indices[0])
    start_seconds = runs[index - 1][1] if index else first_seconds
    end_seconds = runs[index + 1][0] if index + 1 < len(runs) else last_seconds
    run_segments = [
        segment
        for segment in segments
        if start_seconds <= (segment.start_seconds + segment.end_seconds) / 2 <= end_seconds
    ]
    started_segments = [
        segment for segment in run_segments if segment.start_seconds <= time_seconds
    ]
    if any(segment.spelled_word for segment in run_segments):
        return (started_segments or run_segments[:1])[-1].sign
    whole_sign = TrackedClip(track.slice_by_time(start_seconds, end_seconds)).extract_sign()
    if not has_multiple_signs(run_segments):
        return whole_sign
    whole_score = searcher.rank_entries(SearchQuery(whole_sign)).get_top_matches(1)[0].score
    if all(segment.matches[0].score <= whole_score for segment in run_segments):
        return whole_sign
    return (started_segments or run_segments[:1])[-1].sign
