"""python -m tools.benchmarks.figure_geometry [--sample-count N]

Measure the contacts, joints and visibility of the figures that the notation's rows generate.
Lengths are in shoulder widths.
"""

import random
from typing import Annotated

import numpy as np
import typer

from signseek_engine.figure.animation import Animation
from signseek_engine.figure.camera import ViewAngle
from signseek_engine.figure.hand import MAX_ANGLES, MIN_ANGLES
from signseek_engine.figure.rasteriser import rasterise_shapes
from signseek_engine.figure.renderer import FigureRenderer
from signseek_engine.figure.shapes import Material, create_arm_capsules
from signseek_engine.figure.skeleton import (
    FINGER_ANGLES,
    PALM_LENGTH,
    STRONG,
    WEAK,
    Skeleton,
    compute_skeleton,
)
from signseek_engine.figure.surfaces import (
    HAND_RADII,
    compute_arm_spheres,
    compute_hand_spheres,
    measure_arm_gaps,
    measure_body_distances,
)
from signseek_engine.util.arrays import FloatArray, compute_norms, normalise_vectors
from tools.training.figures.notation.key_poses import is_touching
from tools.training.figures.notation.parser import Contact, Notation, read_notations
from tools.training.figures.notation.synthesis import synthesise_animation
from tools.training.figures.notation.vocabulary import BODY_SITES, Region

# The range of each measurement outside which a row counts as faulty.
LIMITS = {
    "contact_gap": (0, 0.025),
    "body_penetration": (0, 0.03),
    "hand_penetration": (0, 0.04),
    "elbow_height": (-np.inf, 0.1),
    "elbow_jump": (0, 0.1),
    "wrist_bend_degrees": (0, 90),
    "finger_limit_excess_degrees": (0, 1),
    "visible_finger_fraction": (0.5, np.inf),
}
_SITE_RADIUS = 0.25
_PIXELS_PER_UNIT, _IMAGE_SIZE = 60, 180
_MIN_ACTIVE_LENGTH = 0.55 * PALM_LENGTH  # from a finger's knuckle to its tip


def measure_geometry(notation: Notation, animation: Animation) -> dict[str, float]:
    """`elbow_height` is above the wrist or mid-chest, whichever is higher. `elbow_jump` is how much
    further than the wrist the elbow moves in one frame.
    """
    posed, arms = compute_skeleton(animation.get_poses()), slice(animation.hand_count)
    spheres = compute_hand_spheres(posed.hands[:, arms])
    body_gaps = measure_body_distances(spheres) - HAND_RADII
    weak_arm = compute_arm_spheres(posed.hands[:, WEAK], posed.elbows[:, WEAK])
    arm_gaps = measure_arm_gaps(spheres[:, STRONG], weak_arm).min(axis=-1)
    wrists, elbows = posed.hands[:, arms, 0], posed.elbows[:, arms]
    elbow_steps, wrist_steps = (compute_norms(np.diff(rows, axis=0)) for rows in (elbows, wrists))
    cosines = (normalise_vectors(wrists - elbows) * posed.hand_axes[:, arms, :, 1]).sum(axis=-1)
    angles = animation.channels[..., FINGER_ANGLES]
    excess = np.abs(angles - angles.clip(MIN_ANGLES, MAX_ANGLES))
    measurements = {
        "body_penetration": max(-body_gaps.min(), 0),
        "elbow_height": (np.minimum(wrists[..., 1], 0.3) - elbows[..., 1]).max(),
        "elbow_jump": (elbow_steps - wrist_steps).max(initial=0),
        "wrist_bend_degrees": np.degrees(np.arccos(cosines.min().clip(-1, 1))),
        "finger_limit_excess_degrees": np.degrees(excess.max()),
    }
    if animation.hand_count == 2:
        measurements["hand_penetration"] = max(-arm_gaps.min(), 0)
    if gaps := _measure_contact_gaps(notation, animation, spheres[:, STRONG], arm_gaps):
        measurements["contact_gap"] = max(*gaps, 0)
    return {name: float(value) for name, value in measurements.items()}


def measure_visible_fraction(animation: Animation) -> float:
    """Return the rendered area of the extended fingers at the default angle, as a fraction of their
    area side-on. It is the mean of the strokes' ends, for the hand with the lower share.
    """
    angle, poses = FigureRenderer(animation).best_angle, animation.get_poses()
    indices = {index for stroke in animation.strokes for index in (stroke.start, stroke.stop)}
    is_active = animation.find_active_hands()[..., None]
    areas = np.sum(
        [_measure_areas(compute_skeleton(poses[i]), angle) * is_active[i] for i in indices], axis=0
    )
    fractions = [visible / total for visible, total in areas[: animation.hand_count] if total]
    return float(min(fractions, default=np.nan))


def _measure_contact_gaps(
    notation: Notation, animation: Animation, spheres: FloatArray, arm_gaps: FloatArray
) -> list[float]:
    """Return the least gap during its stroke, for each contact that is notated with no offset."""
    gaps, body_gaps = [], measure_body_distances(spheres) - HAND_RADII
    for morpheme, stroke in zip(notation, animation.strokes, strict=True):
        for pose in morpheme.strong.poses:
            site = BODY_SITES.get(pose.location.site) if type(pose.location) is Contact else None
            has_target = site.region is not Region.ARM if site else morpheme.is_two_handed
            if is_touching(pose) and has_target and not pose.offset:
                rows = arm_gaps
                if site:
                    # Only the spheres at the site's height count.
                    heights = np.abs(spheres[..., 1] - site.origin[1])
                    rows = body_gaps + (heights - _SITE_RADIUS).clip(min=0)
                gaps.append(float(rows[stroke.start : stroke.stop + 1].min()))
    return gaps


def _measure_areas(posed: Skeleton, angle: ViewAngle) -> FloatArray:
    """Return each hand's visible and side-on area (2, 2) of extended fingers, in pixels."""
    arms, totals = [], []
    for arm in (STRONG, WEAK):
        capsules = create_arm_capsules(posed, arm)
        capsules[:, 8] = Material.SKIN
        fingers = capsules[4:20].reshape(4, 4, -1)  # three bones and a nail each
        is_active = compute_norms(fingers[:, 2, 4:7] - fingers[:, 0, :3]) > _MIN_ACTIVE_LENGTH
        fingers[is_active, :, 8] = 1 + arm
        bones = fingers[is_active, :3]
        lengths = compute_norms(bones[..., 4:7] - bones[..., :3])
        totals.append((lengths * (bones[..., 3] + bones[..., 7])).sum() * _PIXELS_PER_UNIT**2)
        arms.append(capsules)
    capsules, rotation = np.concatenate(arms), angle.compute_rotation()
    centre = posed.hands[STRONG].mean(axis=0) * [0, 1, 1]
    for columns in (slice(0, 3), slice(4, 7)):
        capsules[:, columns] = (capsules[:, columns] - centre) @ rotation.T
    capsules[:, :8] *= _PIXELS_PER_UNIT
    capsules[:, [0, 1, 4, 5]] += _IMAGE_SIZE / 2
    colours = 255 * np.eye(len(Material), 3)
    size = (_IMAGE_SIZE, _IMAGE_SIZE)
    pixels = rasterise_shapes(capsules, np.empty((0, 14)), colours, size, _PIXELS_PER_UNIT, 1)
    return np.column_stack([(pixels[..., 1:3] > 0).sum(axis=(0, 1)), totals])


def main(
    *, sample_count: Annotated[int, typer.Option(help="Random rows, or 0 for all.")] = 0
) -> None:
    notations = read_notations()
    keys = random.Random(0).sample(sorted(notations), sample_count or len(notations))
    values: dict[str, dict[str, float]] = {name: {} for name in LIMITS}
    for key in keys:
        animation = synthesise_animation(notations[key])
        measurements = measure_geometry(notations[key], animation)
        measurements["visible_finger_fraction"] = measure_visible_fraction(animation)
        for name, value in measurements.items():
            if not np.isnan(value):
                values[name][key] = value
    for name, (low, high) in LIMITS.items():
        excesses = {key: max(low - value, value - high) for key, value in values[name].items()}
        faulty = sorted((k for k in excesses if excesses[k] > 0), key=lambda k: -excesses[k])
        print(
            f"{name}: median {np.median([*values[name].values()]):.3f}, {len(faulty)} of "
            f"{len(excesses)} rows outside {low} to {high}; worst: {', '.join(faulty[:6])}"
        )


if __name__ == "__main__":
    typer.run(main)
