"""Counting of the fingers that a learner holds up, to choose a word without the keyboard."""

import numpy as np

from signseek_engine.features.hand_geometry import FINGER_JOINTS, to_palm_coordinates
from signseek_engine.features.sign import SignFeatures
from signseek_engine.tracking.track import KNUCKLES, RIGHT, WRIST, get_hand_points
from signseek_engine.util.arrays import compute_norms, normalise_vectors

MIN_HOLD_FRAMES = 8  # about half a second
MIN_HOLD_FRACTION = 0.5  # of the sign's frames, so that an imitation of a sign seldom counts
MAX_HOLD_DRIFT_SHOULDER_WIDTHS = 0.12
MIN_UPRIGHT_COSINE = 0.6  # a relaxed hand leans about 40 degrees
MIN_EXTENSION_PALM_LENGTHS = 0.55  # of a fingertip beyond its knuckle
MIN_THUMB_SPREAD_PALM_LENGTHS = 0.6  # of its tip from the palm's centre line
MIN_FOUR_FINGER_SPREAD_PALM_LENGTHS = 0.8  # from the index to the little fingertip

# Thumb, index, middle, ring and little finger. The thumb counts only in the ASL numeral 3.
_COUNTS_BY_EXTENDED_FINGERS = {
    (0, 1, 0, 0, 0): 1,
    (0, 1, 1, 0, 0): 2,
    (1, 1, 1, 0, 0): 3,
    (0, 1, 1, 1, 0): 3,
    (0, 1, 1, 1, 1): 4,
}


def count_held_fingers(sign: SignFeatures) -> int | None:
    """Return 1 to 4 if `sign` is one upright hand that holds that many fingers still, else None."""
    hands = get_hand_points(sign.poses.points)[sign.poses.hand_visibility[:, RIGHT] > 0.5, RIGHT]
    if sign.two_handed or len(hands) < MIN_HOLD_FRAMES:
        return None
    joints = to_palm_coordinates(hands, RIGHT)
    tips = joints[:, FINGER_JOINTS[:, -1]]
    extended_fingers = np.column_stack(
        [
            tips[:, 0, 0] > MIN_THUMB_SPREAD_PALM_LENGTHS,
            tips[:, 1:, 1] - joints[:, FINGER_JOINTS[1:, 0], 1] > MIN_EXTENSION_PALM_LENGTHS,
        ]
    )
    counts = np.array([_COUNTS_BY_EXTENDED_FINGERS.get(tuple(row), 0) for row in extended_fingers])
    is_flat_hand = tips[:, 1, 0] - tips[:, 4, 0] < MIN_FOUR_FINGER_SPREAD_PALM_LENGTHS
    counts[(counts == 4) & is_flat_hand] = 0
    directions = normalise_vectors(hands[:, KNUCKLES].mean(axis=1) - hands[:, WRIST])
    fingertips = hands[:, FINGER_JOINTS[1, -1], :2]
    drifts = compute_norms(fingertips - np.median(fingertips, axis=0))
    is_held = (-directions[:, 1] > MIN_UPRIGHT_COSINE) & (drifts < MAX_HOLD_DRIFT_SHOULDER_WIDTHS)
    frame_counts = np.bincount(counts[is_held], minlength=2)[1:]
    if frame_counts.max() < max(MIN_HOLD_FRAMES, MIN_HOLD_FRACTION * len(hands)):
        return None
    return int(frame_counts.argmax()) + 1
