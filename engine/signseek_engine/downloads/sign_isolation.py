"""Reduction of a dictionary video to one sign.

A video may also contain a title card, fingerspelling, or an explanation in several signs.
"""

from dataclasses import replace

import numpy as np
from sqlalchemy import select

from signseek_engine.clips.clip import get_sign_network
from signseek_engine.clips.recording import (
    Recording,
    create_recording_from_video,
    encode_time_range,
)
from signseek_engine.downloads.entry_assignment import find_named_entry_ids
from signseek_engine.downloads.item_index import ArchiveTitle
from signseek_engine.errors import NoSignError
from signseek_engine.features.poses import FEATURE_FPS, PoseSequence, normalise_track
from signseek_engine.features.segmentation import (
    build_sign_span,
    detect_active_hands,
    find_active_runs,
)
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.schema import ACTIVE_MODEL_COLUMN, forms, models
from signseek_engine.matching.clustering import find_matching_form_index
from signseek_engine.matching.form_model import FormModels
from signseek_engine.tracking.track import LEFT, RIGHT, SHOULDERS, Track
from signseek_engine.util.arrays import BoolArray, FloatArray
from signseek_engine.util.progress import CancellationToken

# A single sign seldom lasts longer. A short fingerspelled word and its sign take 1.9 s or more.
MAX_SINGLE_SIGN_SECONDS = 1.75
MIN_NEW_SIGN_SECONDS = 0.45  # a shorter span that matches no form may be part of a sign
# Above the threshold for a whole video, because the best of many windows is selected.
MIN_WINDOW_SIMILARITY = 0.6

_MIN_SIGN_RUN_FRAMES = round(0.5 * FEATURE_FPS)  # a shorter run of raised hands is a fidget
_MAX_BODY_GAP_SECONDS = 0.45  # the tracker measures a visible body every 0.3 s
_REST_MARGIN_SECONDS = 0.7  # video retained on each side of a sign that starts from rest
_WINDOW_FRAME_COUNTS = (12, 18, 26, 36)
_WINDOW_STRIDE_FRAMES = 3


def isolate_sign(
    lexicon: Lexicon,
    title: ArchiveTitle,
    recording: Recording,
    cancellation_token: CancellationToken,
) -> Recording:
    """Return `recording` trimmed to its sign, or with only its video if that is not identified.

    One of several signs is identified by its similarity to a form of an entry that `title` names.
    """
    video, track, sign = recording.video, recording.track, recording.sign
    if video is None or track is None or sign is None:
        return recording

    def trim_recording(start_seconds: float, end_seconds: float) -> Recording:
        return create_recording_from_video(
            encode_time_range(video, start_seconds, end_seconds),
            origin=recording.origin,
            cancellation_token=cancellation_token,
        )

    poses = normalise_track(track)
    active_hands = detect_active_hands(poses)
    runs = [
        (start, stop)
        for start, stop in find_active_runs(active_hands.any(axis=1))
        if poses.hand_visibility[start:stop].max(axis=1).sum() >= _MIN_SIGN_RUN_FRAMES
    ]
    duration_seconds = sign.end_seconds - sign.start_seconds
    form_embeddings = _read_form_embeddings(lexicon, title)
    is_fragment = (
        duration_seconds < MIN_NEW_SIGN_SECONDS
        and find_matching_form_index(sign.embedding, form_embeddings) is None
    )
    if len(runs) <= 1 and duration_seconds <= MAX_SINGLE_SIGN_SECONDS and not is_fragment:
        start_seconds, end_seconds = _find_visible_range(
            track, sign.start_seconds, sign.end_seconds
        )
        if (start_seconds, end_seconds) == (track.times[0], track.times[-1]):
            return recording
        return trim_recording(
            max(start_seconds, sign.start_seconds - _REST_MARGIN_SECONDS),
            min(end_seconds, sign.end_seconds + _REST_MARGIN_SECONDS),
        )

    unmatched = replace(recording, track=None, sign=None, pixel_mei=None)
    if not len(form_embeddings) or not runs:
        return unmatched
    window = _find_best_window(poses, active_hands, runs, form_embeddings, cancellation_token)
    try:
        trimmed = trim_recording(*(track.times[0] + np.array(window) / FEATURE_FPS))
    except NoSignError:
        return unmatched
    if trimmed.sign and (form_embeddings @ trimmed.sign.embedding).max() >= MIN_WINDOW_SIMILARITY:
        return trimmed
    return unmatched


def _find_visible_range(
    track: Track, start_seconds: float, end_seconds: float
) -> tuple[float, float]:
    """Extend the time range in both directions, for as long as the signer's body is visible."""
    body_times = track.times[np.isfinite(track.points[:, SHOULDERS[LEFT], 0])]
    first_time = track.times[0] if body_times[0] - track.times[0] < 0.2 else body_times[0]
    last_time = track.times[-1]
    for gap_start, gap_end in zip(body_times, [*body_times[1:], last_time], strict=True):
        if gap_end - gap_start > _MAX_BODY_GAP_SECONDS:
            if gap_end <= start_seconds:
                first_time = gap_end
            elif gap_start >= end_seconds - _MAX_BODY_GAP_SECONDS:
                return float(first_time), max(float(gap_start), end_seconds)
    return float(first_time), float(last_time)


def _read_form_embeddings(lexicon: Lexicon, title: ArchiveTitle) -> FloatArray:
    with lexicon.begin_read_transaction() as connection:
        is_named = forms.c.entry_id.in_(find_named_entry_ids(connection, title))
        query = select(ACTIVE_MODEL_COLUMN).join_from(forms, models).where(is_named)
        return FormModels.from_bytes(b"".join(connection.scalars(query))).embeddings


def _find_best_window(
    poses: PoseSequence,
    active_hands: BoolArray,
    runs: list[tuple[int, int]],
    form_embeddings: FloatArray,
    cancellation_token: CancellationToken,
) -> tuple[int, int]:
    """Return the first and last frame index of the window that is most similar to any form."""
    similarities = {}
    for run_start, run_stop in runs:
        for frame_count in {min(count, run_stop - run_start) for count in _WINDOW_FRAME_COUNTS}:
            for start in range(run_start, run_stop - frame_count + 1, _WINDOW_STRIDE_FRAMES):
                cancellation_token.raise_if_cancelled()
                stop = start + frame_count
                window = poses[start:stop]
                if build_sign_span(poses, active_hands, start, stop).strong_hand != RIGHT:
                    window = window.to_mirrored()
                (embedding,) = get_sign_network().compute_embeddings([window])
                similarities[start, stop - 1] = float((form_embeddings @ embedding).max())
    return max(similarities, key=similarities.__getitem__)
