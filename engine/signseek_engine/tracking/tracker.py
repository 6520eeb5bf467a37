"""Tracking of multiple people, and selection of the signer's track."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from signseek_engine.tracking.crop_region import UP_VECTOR, CropRegion
from signseek_engine.tracking.interpolation import interpolate_body, interpolate_hand
from signseek_engine.tracking.networks import BodyDetection, TrackingNetworks
from signseek_engine.tracking.person_tracker import PersonObservation, PersonTracker
from signseek_engine.tracking.preprocessing import PreparedFrame, prepare_frame
from signseek_engine.tracking.track import HAND_SLICES, POINT_COUNT, SHOULDERS, Track
from signseek_engine.util.arrays import FloatArray, compute_norms
from signseek_engine.video import Frame

MAX_PEOPLE = 3  # each person adds about as much processing time as the first
# Each search for more people adds half a frame's processing time.
PERSON_SEARCH_INTERVAL_SECONDS = 2.0
PERSON_LOST_TIMEOUT_SECONDS = 1.0  # a person undetected for longer is no longer tracked
WALKING_HALF_WINDOW_FRAMES = 7  # the full window is about one second
MIN_WALKING_DISTANCE = 0.3  # shoulder widths per window; a standing signer sways less
# A clip may be rotated without rotation metadata. Upright is tried most often.
_SEARCH_UP_VECTORS = [
    UP_VECTOR,
    UP_VECTOR,
    np.array([1.0, 0]),
    UP_VECTOR,
    np.array([-1.0, 0]),
    UP_VECTOR,
    -UP_VECTOR,
]

# One frame's observations by person id. Ids are assigned in detection order, largest face first.
ObservationsByPerson = dict[int, PersonObservation]


class MultiPersonTracker:
    """A tracker for up to MAX_PEOPLE people over the consecutive frames of one clip."""

    def __init__(self, networks: TrackingNetworks) -> None:
        self._networks = networks
        self._frame_shape: tuple[int, ...] = ()
        self._person_trackers = {0: PersonTracker(networks)}
        self._last_seen_times = {0: -math.inf}
        self._next_person_id = 1
        self._detected_faces: list[tuple[FloatArray, CropRegion]] = []
        self._last_detection_time = -math.inf
        self._failed_search_count = 0

    def process_frame(
        self, raw_frame: Frame, *, dense_inference: bool = False
    ) -> ObservationsByPerson:
        """Track `raw_frame`. With `dense_inference`, a raised hand is inferred in every frame."""
        frame = prepare_frame(raw_frame)
        if frame.pixels.shape != self._frame_shape:  # optical flow requires frames of one size
            self._frame_shape = frame.pixels.shape
            self._person_trackers = {
                person_id: PersonTracker(self._networks) for person_id in self._person_trackers
            }
        observations: ObservationsByPerson = {}
        for person_id in self._person_trackers:
            self._track_person(person_id, frame, observations, dense_inference=dense_inference)
        if not observations:
            self._failed_search_count += 1
        elif (
            frame.time == self._last_detection_time
            or frame.time - self._last_detection_time >= PERSON_SEARCH_INTERVAL_SECONDS
        ):
            self._add_new_people(frame, observations)
        # Retain the last tracker, so that a temporarily lost signer keeps the same id.
        for person_id in reversed(list(self._person_trackers)):
            if (
                len(self._person_trackers) > 1
                and frame.time - self._last_seen_times[person_id] > PERSON_LOST_TIMEOUT_SECONDS
            ):
                del self._person_trackers[person_id], self._last_seen_times[person_id]
        return observations

    def _track_person(
        self,
        person_id: int,
        frame: PreparedFrame,
        observations: ObservationsByPerson,
        *,
        dense_inference: bool = False,
    ) -> None:
        other_bodies = [
            tracker.body
            for other_id, tracker in self._person_trackers.items()
            if other_id != person_id and tracker.body
        ]
        if observation := self._person_trackers[person_id].process_frame(
            frame,
            other_bodies,
            partial(self._find_untracked_body, frame, other_bodies),
            dense_inference=dense_inference,
        ):
            observations[person_id] = observation
            self._last_seen_times[person_id] = frame.time

    def _add_new_people(self, frame: PreparedFrame, observations: ObservationsByPerson) -> None:
        while len(self._person_trackers) < MAX_PEOPLE:
            person_id = self._next_person_id
            self._person_trackers[person_id] = PersonTracker(self._networks)
            self._last_seen_times[person_id] = -math.inf
            self._track_person(person_id, frame, observations)
            if person_id not in observations:
                del self._person_trackers[person_id], self._last_seen_times[person_id]
                return
            self._next_person_id += 1

    def _find_untracked_body(
        self, frame: PreparedFrame, tracked_bodies: Sequence[BodyDetection]
    ) -> BodyDetection | None:
        """Return the body with the largest face that is not in `tracked_bodies`, or None."""
        if frame.time != self._last_detection_time:
            frame_size = np.array(frame.pixels.shape[1::-1], float)
            up = _SEARCH_UP_VECTORS[self._failed_search_count % len(_SEARCH_UP_VECTORS)]
            self._detected_faces = self._networks.detect_people(
                frame.pixels, CropRegion(frame_size / 2, frame_size.max(), up)
            )
            self._last_detection_time = frame.time
        for face, region in self._detected_faces:
            if any(other.has_face_at(face) for other in tracked_bodies):
                continue
            body = self._networks.detect_body(frame.pixels, region)
            if body and not any(other.has_face_at(body.face_position) for other in tracked_bodies):
                return body
        return None


def sum_hand_motion_by_person(
    frame_observations: Iterable[ObservationsByPerson],
) -> dict[int, float]:
    """Return total hand motion in shoulder widths by person id; 0 if absent or walking."""
    histories = defaultdict(list)
    for observations in frame_observations:
        for person_id, observation in observations.items():
            histories[person_id].append(observation)
    return defaultdict(
        float,
        {
            person_id: _sum_hand_motion_unless_walking(history)
            for person_id, history in histories.items()
        },
    )


def _sum_hand_motion_unless_walking(observations: Sequence[PersonObservation]) -> float:
    """Return total hand motion, or 0 if the person walks, which also moves the hands."""
    left_shoulders, right_shoulders = np.array(
        [observation.latest_points[SHOULDERS, :2] for observation in observations]
    ).swapaxes(0, 1)
    midpoints = np.pad(
        (left_shoulders + right_shoulders) / 2,
        [(WALKING_HALF_WINDOW_FRAMES, WALKING_HALF_WINDOW_FRAMES), (0, 0)],
        "edge",
    )
    is_walking = compute_norms(
        midpoints[2 * WALKING_HALF_WINDOW_FRAMES :] - midpoints[: -2 * WALKING_HALF_WINDOW_FRAMES]
    ) > MIN_WALKING_DISTANCE * compute_norms(left_shoulders - right_shoulders)
    return (
        0
        if is_walking.mean() > 0.5
        else sum(observation.hand_motion for observation in observations)
    )


def build_signer_track(
    times: Sequence[float], frame_observations: Sequence[ObservationsByPerson]
) -> Track:
    """Return the track of the person with the most hand motion. `times` is in seconds."""
    hand_motion = sum_hand_motion_by_person(frame_observations)
    signer_id = max(hand_motion, key=hand_motion.__getitem__, default=0)
    missing_points = np.full((POINT_COUNT, 3), np.nan, np.float32)
    missing = PersonObservation(missing_points, missing_points, 0)
    signer_observations = [
        observations.get(signer_id, missing) for observations in frame_observations
    ]
    track = Track.from_frames(
        times, [observation.measured_points for observation in signer_observations]
    )
    for side, hand_slice in enumerate(HAND_SLICES):
        sources = [observation.hand_sources[side] for observation in signer_observations]
        track.points[:, hand_slice] = interpolate_hand(
            track.times, track.points[:, hand_slice], sources
        )
    return interpolate_body(track)
