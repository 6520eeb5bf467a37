"""Place the hands in 3D, so that they touch what the sign touches and pass through nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from signseek_engine.figure import skeleton
from signseek_engine.figure.geometry import smooth_rows
from signseek_engine.figure.hand import PALM_JOINTS, compute_hand_joints
from signseek_engine.figure.skeleton import PALM_LENGTH, REFLECTIONS, STRONG, WEAK
from signseek_engine.util.arrays import FloatArray, compute_norms
from tools.training.figures.coding import Location
from tools.training.figures.consensus import HandMotion
from tools.training.figures.kernels import decode_cheapest_path, measure_squared_distances

_SKIN_RADIUS = 0.03
_HOVER_DISTANCE = 0.08
_MAX_CONTACT_SHIFT = 0.2
_MIN_OUTWARD_TRAVEL = 0.35
_HEAD_SHAPES = np.array([skeleton.HEAD, skeleton.JAW, skeleton.NOSE])
_BODY_SHAPES = np.array(
    [skeleton.NECK, skeleton.CHEST, skeleton.ABDOMEN, [[0, 0.03, 0.01], [0.68, 0.2, 0.17]]]
)
# The range in y of each region of the face.
_FACE_REGIONS = {
    "Forehead": (-0.97, -0.8),
    "Eye": (-0.8, -0.65),
    "CheekNose": (-0.68, -0.47),
    "UpperLip": (-0.55, -0.49),
    "Mouth": (-0.52, -0.45),
    "Chin": (-0.45, -0.35),
}
# Hands that work on each other are raised towards this y, which lets the camera come closer.
_WORKING_HEIGHT, _MAX_RAISE = 0.35, 0.2
_TORSO_OUTLINE = np.array([[0, 0.5, 0], [0.68, 1.0, 0.28]])
_ANCHOR_WEIGHTS = np.array([0.5, *[0.3, 0.5, 1, 2] * 5])
_OFFSETS = np.array(
    list(
        product([-0.1, -0.05, 0, 0.05, 0.1], np.linspace(-0.1, 0.1, 5), np.linspace(-0.3, 0.3, 13))
    )
)
_OFFSET_COSTS = ((_OFFSETS / [0.07, 0.07, 0.2]) ** 2).sum(axis=1)
_OFFSET_CHANGE_COSTS = (((_OFFSETS[:, None] - _OFFSETS) / [0.04, 0.04, 0.035]) ** 2).sum(axis=-1)


@dataclass(frozen=True)
class Constraints:
    """What is known of a sign apart from its tracks."""

    location: Location
    has_contact: bool
    is_symmetric: bool
    moves_away: bool
    minor_location: str = ""  # ASL-LEX's name for where the sign starts
    has_coded_contact: bool = False  # otherwise `has_contact` is only a guess


def place_hands(motions: Sequence[HandMotion], constraints: Constraints) -> FloatArray:
    """Return the collision points (frame_count, hand_count, 25, 3) of each hand, as a right hand.

    The first 21 points are its joints.
    """
    points = np.stack([_create_points(motion) for motion in motions], axis=1)
    targets = np.stack([motion.targets for motion in motions], axis=1)
    weights = _weigh_anchors(targets, constraints)
    errors = targets - points[:, :, :21, :2]
    # The palm gives the path, so that moving fingers do not drag the hand along.
    palm_shifts = errors[:, :, PALM_JOINTS].mean(axis=2)
    contact_shifts = np.einsum("hj,fhjx->fhx", weights, errors) - palm_shifts
    points[..., :2] += (palm_shifts + smooth_rows(contact_shifts, 20))[:, :, None]
    depths = _combine_depths(motions, constraints)
    if len(motions) == 2 and constraints.has_contact:
        # Hands that meet in the picture occlude each other, which corrupts their apparent sizes.
        gaps = smooth_rows(_measure_joint_gaps(targets).min(axis=(1, 2)), 8)
        mean = depths.mean(axis=1, keepdims=True)
        depths = mean + (depths - mean) * np.interp(gaps, [0.06, 0.25], [0.25, 1])[:, None]
    points[..., 2] += (depths - points[:, :, :21, 2].mean(axis=2))[..., None]

    if constraints.location in (Location.HEAD, Location.BODY):
        for arm in range(len(motions) if constraints.is_symmetric else 1):
            _attach_to_body(points[:, arm], constraints)
    elif len(motions) == 2 and constraints.has_contact and points[..., 1].min() > -0.1:
        excess = points[:, :, :21, 1].mean() - _WORKING_HEIGHT
        points[..., 1] -= np.clip(0.6 * excess, 0, _MAX_RAISE)
    _push_out_of_body(points)
    if len(motions) == 2:
        _resolve_hand_contact(points, constraints)
        _push_out_of_body(points, together=True)
    if constraints.has_coded_contact:
        _close_contact_gap(points, constraints)
    return points


def _close_contact_gap(points: FloatArray, constraints: Constraints) -> None:
    """Shift the moving hands, in place, so that their nearest approach is a contact."""
    strong = points[:, STRONG, :23]
    if constraints.location is Location.HEAD:
        offsets = _HEAD_SHAPES[:, 0] - strong[:, :, None]
        radii = compute_norms(offsets / (_HEAD_SHAPES[:, 1] + _SKIN_RADIUS))
        gaps = offsets * (1 - 1 / radii.clip(min=1))[..., None]
    elif constraints.location is not Location.BODY and points.shape[1] == 2:
        offsets = points[:, WEAK, None] * REFLECTIONS[WEAK] - strong[:, :, None]
        distances = compute_norms(offsets).clip(min=2 * _SKIN_RADIUS)
        gaps = offsets * (1 - 2 * _SKIN_RADIUS / distances)[..., None]
        gaps *= 0.5 if constraints.is_symmetric else 1
    else:
        return
    gap = gaps.reshape(-1, 3)[compute_norms(gaps).argmin()]
    if compute_norms(gap) < _MAX_CONTACT_SHIFT:
        points[:, STRONG] += gap
        if constraints.is_symmetric and points.shape[1] == 2:
            is_mirrored = constraints.location is Location.HEAD
            points[:, WEAK] += gap if is_mirrored else -gap * REFLECTIONS[WEAK]


def _create_points(motion: HandMotion) -> FloatArray:
    """Return the joints, two points in the palm and two in the forearm, from the wrist."""
    joints = compute_hand_joints(motion.angles)[0]
    extra = np.broadcast_to([[0.15, 0.6, 0], [-0.2, 0.5, 0]], (len(joints), 2, 3))
    hand = PALM_LENGTH * np.concatenate([joints, extra], axis=1) @ motion.rotations.swapaxes(1, 2)
    forearm = np.pad(motion.elbows - motion.targets[:, 0], ((0, 0), (0, 1)))
    forearm[:, 2] = np.sqrt((0.8**2 - compute_norms(forearm) ** 2).clip(min=0))
    return np.concatenate([hand, forearm[:, None] * [[0.15], [0.3]]], axis=1)


def _measure_joint_gaps(targets: FloatArray) -> FloatArray:
    """Return (frame_count, 21, 21): from each strong joint to each weak one, in x and y."""
    return compute_norms(targets[:, STRONG, :, None] - targets[:, WEAK, None] * [-1, 1])


def _weigh_anchors(targets: FloatArray, constraints: Constraints) -> FloatArray:
    """Return (hand_count, 21): the joints that make contact must be placed most exactly."""
    weights = np.tile(_ANCHOR_WEIGHTS, (targets.shape[1], 1))
    if constraints.location is Location.HEAD:
        distances = compute_norms(targets - [0, -0.62])
    elif targets.shape[1] == 2:
        pairs = _measure_joint_gaps(targets)
        distances = np.stack([pairs.min(axis=2), pairs.min(axis=1)], axis=1)
    else:
        distances = np.zeros(targets.shape[:3])
    weights *= np.exp(-distances / 0.1).mean(axis=0) + 1e-3
    shares: FloatArray = weights / weights.sum(axis=1, keepdims=True)
    return shares


def _combine_depths(motions: Sequence[HandMotion], constraints: Constraints) -> FloatArray:
    depths = np.stack([motion.depths for motion in motions], axis=1)
    if len(motions) == 1:
        return depths
    changes = depths - depths.mean(axis=0)
    paths = [motion.targets.mean(axis=1) - motion.targets.mean(axis=(0, 1)) for motion in motions]
    if constraints.is_symmetric:
        is_alternating = (paths[STRONG] * paths[WEAK])[:, 1].sum() + changes.prod(axis=1).sum() < 0
        shared: FloatArray = changes if is_alternating else changes.mean(axis=1, keepdims=True)
        return np.broadcast_to(depths.mean() + shared, depths.shape)
    # A base hand moves in depth only as far as it moves at all, or together with the strong hand.
    travel_ratio = (paths[WEAK].std() + 0.005) / (paths[STRONG].std() + 0.01)
    changes[:, WEAK] *= min(travel_ratio, 1)
    gap = np.clip(-1.2 * np.log(motions[STRONG].scale / motions[WEAK].scale), -0.12, 0.12)
    combined: FloatArray = depths.mean() + changes + [gap / 2, -gap / 2]
    return combined


def _measure_clearances(points: FloatArray, shapes: FloatArray) -> FloatArray:
    """Return how far `points` (..., n, 3) can move back before they touch `shapes`: (...).

    Beside a shape the result grows continuously, so a hand that leaves its outline does not jump.
    """
    centres, radii = shapes[:, 0], shapes[:, 1] + _SKIN_RADIUS
    remainders = 1 - (((points[..., None, :2] - centres[:, :2]) / radii[:, :2]) ** 2).sum(axis=-1)
    heights = np.sqrt(remainders.clip(min=0)) + 1.5 * remainders.clip(max=0)
    gaps = centres[:, 2] - radii[:, 2] * heights - points[..., None, 2]
    clearances: FloatArray = gaps.min(axis=(-1, -2))
    return clearances


def _attach_to_body(points: FloatArray, constraints: Constraints) -> None:
    """Move one hand's `points` (frame_count, 25, 3) to the head or torso, in place."""
    shapes = _HEAD_SHAPES if constraints.location is Location.HEAD else _BODY_SHAPES
    main_shape = skeleton.HEAD if constraints.location is Location.HEAD else _TORSO_OUTLINE
    if constraints.has_contact and constraints.minor_location in _FACE_REGIONS:
        _move_to_face_region(points, _FACE_REGIONS[constraints.minor_location])
    offsets = points[:, :23, :2] - main_shape[0, :2]
    radii = compute_norms(offsets / (main_shape[1, :2] + _SKIN_RADIUS))
    gaps = compute_norms(offsets) * (1 - 0.93 / radii).clip(min=0)
    if gaps.min() > 1.8 * _MAX_CONTACT_SHIFT:
        return
    if constraints.has_contact and constraints.location is Location.HEAD:
        nearest = offsets.reshape(-1, 2)[gaps.argmin()]
        points[..., :2] -= nearest / compute_norms(nearest) * min(gaps.min(), _MAX_CONTACT_SHIFT)
    is_near = gaps.min(axis=1) < gaps.min() + 0.03

    depths = points[:, :21, 2].mean(axis=1)
    surface_depths = depths + _measure_clearances(points[:, :23], shapes).clip(max=1.5)
    if constraints.location is Location.HEAD:
        surface_depths = surface_depths.clip(max=-0.12)
    # A hand that has left the face or chest is in front of it, whatever its apparent size says.
    departures = (gaps[:, 4:21:4].min(axis=1) - gaps[:, 4:21:4].min()).clip(max=0.4)
    estimates = depths - 0.6 * smooth_rows(departures, 2)
    lifts = (estimates[is_near].max() - estimates).clip(min=0)
    if constraints.moves_away and len(points) > 1:
        steps = compute_norms(np.diff(points[:, :21, :2], axis=0)).mean(axis=1) + 0.004
        progress = np.append(0, np.cumsum(steps)) / steps.sum()
        is_visible = steps.sum() > 1.5 * _MIN_OUTWARD_TRAVEL
        travel = np.clip(
            lifts[-1] - lifts[0], _MIN_OUTWARD_TRAVEL * (0.6 if is_visible else 1), 0.6
        )
        lifts = travel * np.interp(progress, [0.1, 1], [0, 1])
    contact_depth = surface_depths[np.where(is_near, lifts, np.inf).argmin()]
    followed = np.where(is_near, surface_depths, contact_depth)
    followed = smooth_rows(followed.clip(contact_depth - 0.1, contact_depth + 0.06), 4)
    lifts += -lifts[is_near].min() + (0 if constraints.has_contact else _HOVER_DISTANCE)
    points[..., 2] += (followed - lifts - depths)[:, None]


def _move_to_face_region(points: FloatArray, region: tuple[float, float]) -> None:
    """Shift `points` in y, in place, so that the first contact with the face is in `region`."""
    early = points[: max(len(points) // 2, 1), :21].reshape(-1, 1, 3)
    is_local = compute_norms(np.ptp(points[:, :21, :2].mean(axis=1), axis=0)) < 0.2
    if not is_local:
        return
    shifts = np.linspace(-0.09, 0.09, 7)
    clearances = _measure_clearances(early + shifts[:, None, None, None] * [0, 1, 0], _HEAD_SHAPES)
    contact_ys = early[clearances.argmin(axis=1), 0, 1] + shifts
    errors = np.abs(contact_ys - contact_ys.clip(*region))
    points[..., 1] += shifts[(errors + 0.3 * np.abs(shifts)).argmin()]


def _push_out_of_body(points: FloatArray, *, together: bool = False) -> None:
    shapes = np.concatenate([_HEAD_SHAPES, _BODY_SHAPES])
    shifts = _measure_clearances(points, shapes).clip(max=0)
    shifts = shifts.min(axis=1, keepdims=True) if together else shifts
    points[..., 2] += np.minimum(shifts, smooth_rows(shifts, 3))[..., None]


def _resolve_hand_contact(points: FloatArray, constraints: Constraints) -> None:
    """Find the smooth offset between the hands that makes their contact without intersection."""
    strong = np.ascontiguousarray(points[:, STRONG])
    weak = np.ascontiguousarray((points[:, WEAK] * REFLECTIONS[WEAK]).swapaxes(1, 2))
    flat_gaps = compute_norms(strong[:, :, None, :2] - weak.swapaxes(1, 2)[:, None, :, :2])
    flat_gaps = flat_gaps.min(axis=(1, 2))
    if flat_gaps.min() > 0.2:
        return
    gaps = np.sqrt(measure_squared_distances(strong, weak, _OFFSETS)) - 2 * _SKIN_RADIUS
    costs = 0.5 * _OFFSET_COSTS + (gaps.clip(max=0) / 0.014) ** 2
    is_on_body = constraints.location in (Location.HEAD, Location.BODY)
    if constraints.has_contact and not is_on_body:
        closeness = np.exp(-(flat_gaps - max(float(flat_gaps.min()), 0.02)).clip(min=0) / 0.025)
        costs += 1.5 * closeness[:, None] * np.log1p((gaps.clip(min=0) / 0.025) ** 2)
        if constraints.minor_location in ("Palm", "PalmBack") and not constraints.is_symmetric:
            palm = np.ascontiguousarray(weak[..., [9, 21, 22]].mean(axis=2, keepdims=True))
            palm_gaps = np.sqrt(measure_squared_distances(strong, palm, _OFFSETS)) - 0.08
            costs += 1.5 * closeness[:, None] * np.log1p((palm_gaps.clip(min=0) / 0.04) ** 2)
    offsets = smooth_rows(_OFFSETS[decode_cheapest_path(costs, _OFFSET_CHANGE_COSTS)], 3)[:, None]
    strong_share = 0.5 if constraints.is_symmetric else 0.0 if is_on_body else 1.0
    points[:, STRONG] += strong_share * offsets
    points[:, WEAK] -= (1 - strong_share) * offsets * REFLECTIONS[WEAK]
