"""Thresholds on the differences between attempt and example, and the resulting feedback text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from signseek_engine.comparison import metrics
from signseek_engine.comparison.metrics import HandSamples
from signseek_engine.features.trajectory import SPINE_BASE_Y
from signseek_engine.tracking.track import LEFT, RIGHT
from signseek_engine.util.arrays import FloatArray, compute_norms, normalise_vectors

# About 1 in 25 correct pairs (another signer's clip against the form's sketch) exceeds each
# threshold.
FINGER_THRESHOLD_PALM_LENGTHS = 0.58
ORIENTATION_THRESHOLD_DEGREES = 75
LOCATION_THRESHOLDS = np.array([0.55, 0.48])  # shoulder widths, (x, y)
HEAD_LOCATION_THRESHOLDS = np.array([0.42, 0.3])  # stricter, to separate forehead from chin
PATH_THRESHOLDS = np.array([0.135, 0.29])  # for `metrics.compute_path_distances`
WEAK_HAND_TOLERANCE_FACTOR = 1.5  # the weak hand is often occluded, and varies more between signers

HEAD_REGION_MAX_Y = -SPINE_BASE_Y - 0.25  # of the palm
MOVEMENT_SIZE_RATIO_THRESHOLD = 2  # above this extent ratio, feedback describes the size
MIN_DIRECTIONAL_DISPLACEMENT = 0.25  # shoulder widths; below it, the direction is unreliable

_FINGER_NAMES = ["thumb", "index finger", "middle finger", "ring finger", "little finger"]

# Cosine similarity of the attempt's and the form's embeddings, which detects differences that no
# single metric does.
MIN_CLOSE_SIMILARITY = 0.5  # nearly every correct pair reaches it
SINGLE_SIGNER_TOLERANCE_FACTOR = 1.2  # allows for the individual style of one video's signer

NOT_CLOSE_MESSAGE = "Not quite, though no one part stands out. Slow it down and watch the fingers."


class SignParameter(StrEnum):
    HANDSHAPE = "Handshape"
    ORIENTATION = "Orientation"
    LOCATION = "Location"
    MOVEMENT = "Movement"
    WEAK_HAND = "Weak hand"


@dataclass(frozen=True)
class ComparisonFinding:
    """One measured difference.

    `threshold_ratio` is the difference divided by its threshold. `message` describes the attempt.
    """

    parameter: SignParameter
    threshold_ratio: float
    message: str


def compare_strong_hand(attempt: HandSamples, example: HandSamples) -> Iterator[ComparisonFinding]:
    yield from _compare_handshape_and_orientation(attempt, example, RIGHT)
    is_at_head = np.median(example.positions[:, 1]) < HEAD_REGION_MAX_Y
    scaled_offset = metrics.compute_location_offset(attempt, example) / (
        HEAD_LOCATION_THRESHOLDS if is_at_head else LOCATION_THRESHOLDS
    )
    direction = _get_direction_name(
        scaled_offset,
        ["further to your strong side", "further to your weak side", "higher", "lower"],
    )
    yield ComparisonFinding(
        SignParameter.LOCATION,
        float(compute_norms(scaled_offset)),
        f"you sign {direction} than the example",
    )
    yield ComparisonFinding(
        SignParameter.MOVEMENT,
        _compute_path_threshold_ratio(attempt, example),
        _describe_path_difference(attempt, example),
    )


def compare_weak_hand(
    attempt: HandSamples, example: HandSamples, strong_hand_offset: FloatArray
) -> list[ComparisonFinding]:
    """Return the weak hand's findings, with its location measured relative to the strong hand.

    Args:
        strong_hand_offset: Shape (2,), in shoulder widths. It is subtracted because a displaced
            sign moves both hands.
    """
    scaled_offset = (
        metrics.compute_location_offset(attempt, example) - strong_hand_offset
    ) / LOCATION_THRESHOLDS
    ratios_and_messages = [
        *(
            (finding.threshold_ratio, finding.message)
            for finding in _compare_handshape_and_orientation(attempt, example, LEFT)
        ),
        (float(compute_norms(scaled_offset)), "it is in another place beside your strong hand"),
        (
            _compute_path_threshold_ratio(attempt, example),
            _describe_path_difference(attempt, example),
        ),
    ]
    return [
        ComparisonFinding(SignParameter.WEAK_HAND, ratio / WEAK_HAND_TOLERANCE_FACTOR, message)
        for ratio, message in ratios_and_messages
    ]


def _compare_handshape_and_orientation(
    attempt: HandSamples, example: HandSamples, side: int
) -> Iterator[ComparisonFinding]:
    hands = metrics.select_jointly_tracked_joints(attempt, example)
    if hands is None:
        return
    extension_differences = metrics.compute_finger_extension_differences(hands, side)
    finger_index = int(np.abs(extension_differences).argmax())
    flexion = "straighter" if extension_differences[finger_index] > 0 else "more bent"
    message = f"your {_FINGER_NAMES[finger_index]} is {flexion} than in the example"
    yield ComparisonFinding(
        SignParameter.HANDSHAPE,
        abs(float(extension_differences[finger_index])) / FINGER_THRESHOLD_PALM_LENGTHS,
        message,
    )
    orientation_ratio = (
        metrics.compute_orientation_difference_degrees(hands, side) / ORIENTATION_THRESHOLD_DEGREES
    )
    yield ComparisonFinding(
        SignParameter.ORIENTATION, orientation_ratio, "your palm or fingers point another way"
    )


def _compute_path_threshold_ratio(attempt: HandSamples, example: HandSamples) -> float:
    return float((metrics.compute_path_distances(attempt, example) / PATH_THRESHOLDS).max())


def _describe_path_difference(attempt: HandSamples, example: HandSamples) -> str:
    if attempt.extent > MOVEMENT_SIZE_RATIO_THRESHOLD * example.extent:
        return "your hand moves further than in the example"
    if example.extent > MOVEMENT_SIZE_RATIO_THRESHOLD * attempt.extent:
        return "your hand moves less than in the example"
    displacements = np.stack([attempt.displacement, example.displacement])
    direction_names = ["to your strong side", "to your weak side", "up", "down"]
    attempt_direction, example_direction = (
        _get_direction_name(displacement, direction_names) for displacement in displacements
    )
    directions_diverge = normalise_vectors(displacements).prod(axis=0).sum() < 0.5
    if (
        compute_norms(displacements).min() > MIN_DIRECTIONAL_DISPLACEMENT
        and directions_diverge
        and attempt_direction != example_direction
    ):
        return f"your hand goes {attempt_direction}, where it should go {example_direction}"
    return "your hand takes another path than in the example"


def _get_direction_name(vector: FloatArray, direction_names: list[str]) -> str:
    """Return the dominant direction's name. `direction_names` is (left, right, up, down)."""
    axis = int(np.abs(vector).argmax())
    return direction_names[2 * axis + bool(vector[axis] > 0)]


@dataclass(frozen=True)
class ComparisonVerdict:
    """The overall result. `parameter` is the one furthest above its threshold, if any."""

    is_close: bool
    parameter: SignParameter | None
    message: str


def build_verdict(
    findings: Sequence[ComparisonFinding], similarity: float, *, is_averaged: bool
) -> ComparisonVerdict:
    """Summarise `findings`. `is_averaged` is true if the example is a mean of several signers."""
    worst_finding = max(findings, key=lambda finding: finding.threshold_ratio)
    if worst_finding.threshold_ratio > (1 if is_averaged else SINGLE_SIGNER_TOLERANCE_FACTOR):
        message = f"{worst_finding.parameter} differs most: {worst_finding.message}."
        return ComparisonVerdict(is_close=False, parameter=worst_finding.parameter, message=message)
    if similarity < MIN_CLOSE_SIMILARITY:
        return ComparisonVerdict(is_close=False, parameter=None, message=NOT_CLOSE_MESSAGE)
    if all(finding.parameter is not SignParameter.HANDSHAPE for finding in findings):
        return ComparisonVerdict(
            is_close=True,
            parameter=None,
            message="Close in location and movement. Handshape was not compared.",
        )
    return ComparisonVerdict(
        is_close=True,
        parameter=None,
        message="Close. No clear difference in handshape, location or movement.",
    )
