"""Live tracking of camera frames, and capture of each sign from a rolling buffer."""

import math
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace

import cv2
import numpy as np

from signseek_engine.clips.attempt import Attempt, downscale_frame, extract_attempt
from signseek_engine.clips.clip import (
    TrackedClip,
    create_tracker,
    get_sign_network,
    to_small_greyscale,
)
from signseek_engine.errors import NoSignError
from signseek_engine.features.sign import SignFeatures, warm_up_network
from signseek_engine.live.framing import FramingMonitor, FramingWarning
from signseek_engine.live.sign_detector import (
    HOLD_TIMEOUT_SECONDS,
    MAX_GESTURE_SECONDS,
    FramePose,
    Gesture,
    SignDetector,
    compute_frame_pose,
)
from signseek_engine.spelling.network import get_spelling_network
from signseek_engine.spelling.spelled_words import (
    SpelledWord,
    find_longest_word,
    read_spelled_words,
)
from signseek_engine.tracking.track import Track
from signseek_engine.tracking.tracker import (
    ObservationsByPerson,
    build_signer_track,
    sum_hand_motion_by_person,
)
from signseek_engine.util.arrays import FloatArray, ImageArray
from signseek_engine.video import Frame

LEAD_IN_SECONDS = 0.6  # buffered before the hands rise: segmentation needs the rest pose
SIGN_START_TIMEOUT_SECONDS = 5.0  # for the hands to rise after a manual recording starts
PRECOMPUTE_REST_SECONDS = 0.3  # two frames before the rest timeout, so the result is ready by then
MAX_TRACKING_PAUSE_SECONDS = 0.5  # while the image is static
# Applies while the hands are still and the image changes slightly. A longer pause misses signs by a
# signer who is small in the frame.
MAX_SWAY_TRACKING_PAUSE_SECONDS = 0.1

# Excess hand motion, in shoulder widths, at which another person becomes the signer.
SIGNER_SWITCH_MOTION_MARGIN = 0.2

PIXEL_CHANGE_THRESHOLD = 16  # of 255; above the sensor noise of a downscaled frame
MAX_STATIC_CHANGED_FRACTION = 0.002  # of the pixels; an entering fingertip changes more
MAX_SWAY_CHANGED_FRACTION = 0.02  # a rising arm changes more


@dataclass(frozen=True)
class CapturedSegment:
    """The track and frames of one sign.

    Attributes:
        is_manual: Whether the user started the recording.
        sign: The sign's features, if they were computed while the hands rested.
        spelled_words: The words in `track`, if they were read while the hands rested.
    """

    track: Track
    frames: tuple[Frame, ...]
    is_manual: bool
    sign: SignFeatures | None = None
    spelled_words: list[SpelledWord] | None = None

    def to_attempt(self, *, reads_spelling: bool = False) -> Attempt:
        """Extract the attempt. Raise `NoSignError` if the segment contains no sign."""
        segment = self.analyse_track(reads_spelling=reads_spelling)
        attempt = extract_attempt(self.track, self.frames, segment.sign)
        return replace(attempt, spelled_word=find_longest_word(segment.spelled_words or ()))

    def analyse_track(self, *, reads_spelling: bool) -> CapturedSegment:
        """Return a copy with `sign` and, if `reads_spelling`, `spelled_words`.

        Raises:
            NoSignError: If the segment contains no sign.
        """
        sign = self.sign or TrackedClip(self.track).extract_sign()
        spelled_words = self.spelled_words if reads_spelling else None
        if reads_spelling and spelled_words is None:
            spelled_words = read_spelled_words(self.track)
        return replace(self, sign=sign, spelled_words=spelled_words)


@dataclass(frozen=True)
class FrameResult:
    """The result of processing one frame. `captured_segment` is set when a sign ends."""

    frame: Frame
    points: FloatArray | None
    framing_warning: FramingWarning | None
    is_recording: bool
    captured_segment: CapturedSegment | None


class LiveSession:
    """One continuous camera session. Create and use it on a single thread."""

    def __init__(self) -> None:
        self._tracker = create_tracker()
        # Preload the networks, so that the first sign is not delayed.
        warm_up_network(get_sign_network())
        get_spelling_network()
        self._framing_monitor = FramingMonitor()
        self._detector = SignDetector()
        self._frame_buffer: deque[tuple[Frame, ObservationsByPerson]] = deque()
        self._signer_id = 0
        self._last_tracked_frame: tuple[float, ImageArray] | None = None
        self._frame_pose: FramePose | None = None  # in the last tracked frame
        # At most one item, keyed by the segment's start time and the hands' last active time.
        self._analysed_segments: dict[tuple[float, float], CapturedSegment | None] = {}
        self._is_manual_recording = False
        self._manual_start_time = math.inf

    def process_frame(
        self,
        frame: Frame,
        *,
        hands_free: bool = True,
        dense_inference: bool = False,
        reads_spelling: bool = False,
    ) -> FrameResult:
        """Track `frame`.

        Args:
            dense_inference: Whether to infer a raised hand in every frame passed.
            reads_spelling: Whether to precompute a segment's `spelled_words` too.
        """
        small_frame = downscale_frame(frame)
        grey_frame = to_small_greyscale(small_frame.pixels)
        if not dense_inference and self._can_skip_tracking(frame.time, grey_frame):
            observations = {
                person_id: replace(observation, hand_motion=0)
                for person_id, observation in self._frame_buffer[-1][1].items()
            }
            frame_pose = self._frame_pose and replace(self._frame_pose, time=frame.time)
        else:
            observations = self._tracker.process_frame(frame, dense_inference=dense_inference)
            self._last_tracked_frame = (frame.time, grey_frame)
            self._select_signer(observations)
            frame_pose = self._frame_pose = (
                compute_frame_pose(frame.time, observations[self._signer_id].latest_points)
                if observations
                else None
            )
        self._frame_buffer.append((small_frame, observations))
        # A manual recording has no hold timeout: the user may pause with raised hands.
        ended_gesture = self._detector.process_frame(
            frame.time, frame_pose, math.inf if self._is_manual_recording else HOLD_TIMEOUT_SECONDS
        )

        segment = None
        if self._is_manual_recording:
            self._manual_start_time = min(self._manual_start_time, frame.time)
            start_timed_out = (
                frame.time - self._manual_start_time >= SIGN_START_TIMEOUT_SECONDS
                and not self._detector.current_gesture
            )
            exceeded_max_duration = (
                frame.time - self._manual_start_time
                >= SIGN_START_TIMEOUT_SECONDS + MAX_GESTURE_SECONDS
            )
            if (
                start_timed_out
                or exceeded_max_duration
                or (ended_gesture and ended_gesture.is_sign_candidate)
            ):
                segment = self.stop_recording()
        elif hands_free:
            segment = self._capture_gesture(ended_gesture)
        if self._is_manual_recording or hands_free:
            self._precompute_sign(frame.time, reads_spelling=reads_spelling)
        self._discard_frames_before(
            min(self._manual_start_time, self._get_gesture_start_time(frame.time) - LEAD_IN_SECONDS)
        )

        gesture = self._detector.current_gesture
        is_recording = self._is_manual_recording or bool(
            hands_free and gesture and gesture.frame_count > 1
        )
        warning = self._framing_monitor.process_frame(frame.time, grey_frame, frame_pose)
        return FrameResult(
            frame, None if frame_pose is None else frame_pose.points, warning, is_recording, segment
        )

    def start_recording(self) -> None:
        """Record from the next frame until the hands rest or `stop_recording` is called."""
        self._is_manual_recording = True
        self._manual_start_time = math.inf
        self._detector = SignDetector()

    def stop_recording(self) -> CapturedSegment | None:
        """End the current manual or hands-free recording and return its segment, if any."""
        segment = self._capture_gesture(self._detector.end_gesture())
        if self._is_manual_recording:
            segment = self._capture_segment(self._manual_start_time)
        self._is_manual_recording = False
        self._manual_start_time = math.inf
        return segment

    def _capture_gesture(self, gesture: Gesture | None) -> CapturedSegment | None:
        is_candidate = gesture and gesture.is_sign_candidate
        return (
            self._capture_segment(gesture.start_seconds - LEAD_IN_SECONDS)
            if gesture and is_candidate
            else None
        )

    def _capture_segment(self, start_seconds: float) -> CapturedSegment:
        buffered_frames = [
            (frame, observations)
            for frame, observations in self._frame_buffer
            if frame.time >= start_seconds
        ]
        track = build_signer_track(
            [frame.time for frame, _ in buffered_frames],
            [observations for _, observations in buffered_frames],
        )
        frames = tuple(frame for frame, _ in buffered_frames)
        if analysed := self._analysed_segments.get(
            (start_seconds, self._detector.last_active_time)
        ):
            return replace(
                analysed, track=track, frames=frames, is_manual=self._is_manual_recording
            )
        return CapturedSegment(track, frames, self._is_manual_recording)

    def _precompute_sign(self, time_seconds: float, *, reads_spelling: bool) -> None:
        """Compute the sign's features once, during a rest that will probably end the gesture."""
        gesture = self._detector.current_gesture
        rest_seconds = time_seconds - self._detector.last_active_time
        if not (gesture and gesture.is_sign_candidate and rest_seconds >= PRECOMPUTE_REST_SECONDS):
            return
        start_seconds = (
            self._manual_start_time
            if self._is_manual_recording
            else gesture.start_seconds - LEAD_IN_SECONDS
        )
        key = start_seconds, self._detector.last_active_time
        if key not in self._analysed_segments:
            self._analysed_segments = {key: None}
            with suppress(NoSignError):
                segment = self._capture_segment(start_seconds)
                self._analysed_segments[key] = segment.analyse_track(reads_spelling=reads_spelling)

    def _select_signer(self, observations: ObservationsByPerson) -> None:
        if len(observations) < 2:
            self._signer_id = next(iter(observations), self._signer_id)
            return
        motion_by_person = sum_hand_motion_by_person(
            [*(earlier for _, earlier in self._frame_buffer), observations]
        )
        motion_by_person[self._signer_id] += SIGNER_SWITCH_MOTION_MARGIN
        self._signer_id = max(observations, key=motion_by_person.__getitem__)

    def _get_gesture_start_time(self, current_time: float) -> float:
        return (
            self._detector.current_gesture.start_seconds
            if self._detector.current_gesture
            else current_time
        )

    def _discard_frames_before(self, time_seconds: float) -> None:
        while self._frame_buffer[0][0].time < time_seconds:
            self._frame_buffer.popleft()

    def _can_skip_tracking(self, time_seconds: float, grey_frame: ImageArray) -> bool:
        """Return whether no sign is in progress and the image changed little since last tracked."""
        if (
            self._last_tracked_frame is None
            or self._detector.current_gesture
            or self._is_manual_recording
        ):
            return False
        tracked_time, tracked_frame = self._last_tracked_frame
        if (
            time_seconds - tracked_time >= MAX_TRACKING_PAUSE_SECONDS
            or tracked_frame.shape != grey_frame.shape
        ):
            return False
        hands_are_still = not any(
            observation.hand_motion for observation in self._frame_buffer[-1][1].values()
        )
        max_changed_fraction = (
            MAX_SWAY_CHANGED_FRACTION
            if hands_are_still and time_seconds - tracked_time < MAX_SWAY_TRACKING_PAUSE_SECONDS
            else MAX_STATIC_CHANGED_FRACTION
        )
        return bool(
            np.mean(cv2.absdiff(grey_frame, tracked_frame) > PIXEL_CHANGE_THRESHOLD)
            < max_changed_fraction
        )
