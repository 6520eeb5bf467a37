"""Battison's conditions on two-handed signs: the hands are symmetric, or one is a base."""

from dataclasses import replace

import numpy as np

from tools.training.figures.consensus import HandMotion, damp_motion, measure_amplitude
from tools.training.figures.hand_fit import project_to_rotations

_MAX_MIRROR_ANGLE = np.radians(45)  # between the rotations of two hands that mirror each other
_MAX_UNCODED_SWAY = 0.04  # shoulder widths, as a standard deviation


def symmetrise_hands(strong: HandMotion, weak: HandMotion) -> list[HandMotion]:
    """Give both hands one handshape, and one rotation and path where they nearly mirror."""
    motions = [replace(m, angles=(strong.angles + weak.angles) / 2) for m in (strong, weak)]
    cosines = (np.einsum("fij,fij->f", strong.rotations, weak.rotations) - 1) / 2
    paths = [m.targets - m.targets.mean(axis=(0, 1)) for m in motions]
    difference, total = ((paths[0] + sign * paths[1]).mean(axis=1) for sign in (-1, 1))
    is_mirrored = measure_amplitude(difference) < 0.4 * measure_amplitude(total)
    if not is_mirrored or np.quantile(cosines, 0.2) < np.cos(_MAX_MIRROR_ANGLE):
        return motions
    rotations = project_to_rotations(strong.rotations + weak.rotations)
    centres = np.array([m.targets.mean(axis=(0, 1)) for m in motions])
    if np.ptp(centres[:, 1]) < 0.1:
        centres[:, 1] = centres[:, 1].mean()
    return [
        replace(motion, rotations=rotations, targets=centre + (paths[0] + paths[1]) / 2)
        for motion, centre in zip(motions, centres, strict=True)
    ]


def steady_base_hand(
    strong: HandMotion, weak: HandMotion, *, is_coded_base: bool
) -> list[HandMotion]:
    """Damp the sway of a weak hand that is only a base, and keep the hands' relative movement."""
    strong_path, weak_path = strong.targets.mean(axis=1), weak.targets.mean(axis=1)
    strong_amplitude, weak_amplitude = map(measure_amplitude, (strong_path, weak_path))
    is_carried = measure_amplitude(strong_path - weak_path * [-1, 1]) < 0.7 * strong_amplitude
    max_sway = 0.6 * strong_amplitude
    if not is_carried:
        max_sway = np.inf if is_coded_base else max(max_sway, _MAX_UNCODED_SWAY)
    if weak_amplitude > min(max_sway, 0.13):
        return [strong, weak]
    # The strong hand occludes its base, so the clips agree less on the base's rotation.
    base = replace(damp_motion(weak, 0.2), rotation_spread=0.7 * weak.rotation_spread)
    shift = (base.targets - weak.targets).mean(axis=1, keepdims=True) * [-1, 1]
    return [replace(strong, targets=strong.targets + 0.8 * shift), base]
