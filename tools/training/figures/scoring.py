"""Score a figure against its clips and its coding."""

from collections.abc import Mapping, Sequence

import numpy as np

from signseek_engine.figure.hand import FINGERTIPS
from signseek_engine.figure.skeleton import REFLECTIONS, STRONG, WEAK
from signseek_engine.util.arrays import FloatArray, compute_norms
from tools.training.figures.alignment import Alignment
from tools.training.figures.coding import Location, SignCoding
from tools.training.figures.consensus import HandMotion
from tools.training.figures.handshape_prior import HandshapePrior

# The range of each measurement in which a figure is trusted.
_LIMITS = {
    "clip_distance": (0, 4.5),  # from the medoid to the nearest clip, in alignment features
    "handshape_support": (0.2, np.inf),  # probability
    "fit_error": (0, 0.2),  # palm lengths
    "rotation_spread": (0, 0.9),  # radians between the clips and the figure
    "rotation_step": (0, 1.5),  # radians in one frame; more is a tracker's flip
    "tracked_share": (0.35, np.inf),
    "contact_gap": (0, 0.18),  # shoulder widths between hands that are coded as touching
}


def measure_fit(
    alignment: Alignment,
    priors: Sequence[HandshapePrior],
    motions: Sequence[HandMotion],
    points: FloatArray,
    coding: SignCoding | None,
) -> dict[str, float]:
    """`points` has shape (frame_count, hand_count, point_count, 3), from `place_hands`."""
    clips = alignment.observations
    traces = [np.einsum("fij,fij->f", m.rotations[1:], m.rotations[:-1]) for m in motions]
    contact_gap = 0.0
    if coding and coding.has_contact and coding.location is Location.HAND and len(motions) == 2:
        offsets = points[:, STRONG, :, None] - points[:, WEAK, None] * REFLECTIONS[WEAK]
        contact_gap = float(compute_norms(offsets).min())
    elif coding and coding.location is Location.HAND and len(motions) == 1:
        # The weak arm hangs idle, which is right only for a sign on the upper arm.
        contact_gap = 0.0 if coding.minor_location == "UpperArm" else 1.0
    return {
        "clip_distance": alignment.distance if len(clips) > 1 else 0,
        "handshape_support": priors[STRONG].support,
        "fit_error": max(motion.fit_error for motion in motions),
        "rotation_spread": max(motion.rotation_spread for motion in motions),
        "rotation_step": float(np.arccos(np.clip((np.min(traces) - 1) / 2, -1, 1))),
        "tracked_share": float(np.mean([clip.seen.mean(axis=0) for clip in clips], axis=0).min()),
        "contact_gap": contact_gap,
        "travel": float(compute_norms(np.ptp(points[:, :, FINGERTIPS], axis=0)).max()),
    }


def find_doubts(measurements: Mapping[str, float]) -> list[str]:
    """Return the names of the measurements that are outside their limits."""
    return [name for name, (low, high) in _LIMITS.items() if not low <= measurements[name] <= high]
