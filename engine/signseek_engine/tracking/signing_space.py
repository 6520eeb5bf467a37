"""The position of a hand or wrist relative to a detected body."""

from signseek_engine.tracking.crop_region import CropRegion
from signseek_engine.tracking.networks import BodyDetection
from signseek_engine.util.arrays import FloatArray, compute_norms

# In shoulder widths.
HAND_SEARCH_REGION_SIZE = 3.2  # side of the square signing space
LOW_HAND_Y = 0.9  # below the shoulders; a lower hand is probably at rest, or in transition
HANGING_CROP_Y = 1.15  # below the shoulders; a hand whose crop is centred lower rarely signs
MAX_RAISED_WRIST_Y = 1.25  # below the shoulders; a lower arm is not searched for a hand
MAX_TRACKED_PALM_Y = 1.45  # below the shoulders; a lower hand is no longer tracked
MAX_HAND_DISTANCE = 2.6  # from the shoulder midpoint; a farther hand is another person's


def compute_search_region(body: BodyDetection) -> CropRegion:
    return CropRegion(
        body.shoulder_midpoint, HAND_SEARCH_REGION_SIZE * body.shoulder_width, -body.down_vector
    )


def compute_distance_below_shoulders(point: FloatArray, body: BodyDetection) -> float:
    """Return the distance in shoulder widths. `point` has shape (2,), in pixels."""
    return float((point - body.shoulder_midpoint) @ body.down_vector) / body.shoulder_width


def is_arm_raised(body: BodyDetection, side: int) -> bool:
    return (
        body.is_wrist_visible(side)
        and compute_distance_below_shoulders(body.get_wrist_position(side), body)
        < MAX_RAISED_WRIST_Y
    )


def is_in_signing_space(palm: FloatArray, body: BodyDetection) -> bool:
    distance = float(compute_norms(palm - body.shoulder_midpoint)) / body.shoulder_width
    return (
        distance < MAX_HAND_DISTANCE
        and compute_distance_below_shoulders(palm, body) < MAX_TRACKED_PALM_Y
    )
