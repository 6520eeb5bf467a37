"""Place one key pose in figure space, so that it touches its site and passes through nothing."""

from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from signseek_engine.figure import skeleton
from signseek_engine.figure.animation import IDLE_ARM
from signseek_engine.figure.geometry import convert_to_matrices, create_rotations
from signseek_engine.figure.hand import JOINT_COUNT, compute_hand_joints
from signseek_engine.figure.skeleton import PALM_LENGTH, REFLECTIONS, WEAK, compute_elbows
from signseek_engine.figure.surfaces import (
    HAND_RADII,
    compute_arm_spheres,
    compute_hand_spheres,
    measure_arm_gaps,
    measure_body_distances,
)
from signseek_engine.util.arrays import FloatArray, compute_norms, normalise_vectors
from tools.training.figures.arms import solve_arm
from tools.training.figures.handshapes import VARIANT_NAMES, get_variant_angles
from tools.training.figures.notation.collisions import (
    locate_on_upper_arm,
    measure_arm_exits,
    measure_body_exits,
)
from tools.training.figures.notation.parser import Contact, GridPosition, KeyPose, Offset
from tools.training.figures.notation.vocabulary import (
    BODY_SITES,
    FOREARM_SITES,
    GRID_STEP,
    HAND_SITES,
    HANDSHAPES,
    Region,
    get_direction,
)

SKIN_RADIUS = 0.03
_MIRROR = REFLECTIONS[WEAK]
_FOREARM_RADIUS, _UPPER_ARM_RADIUS = 0.08, 0.12
_BICEPS_FRACTION = 0.52  # of the way from the shoulder to the elbow
_WRIST_SITE_DISTANCE = 0.09  # up the forearm, because the wrist joint is at the heel of the hand
# A hand that would have to move further to be clear of the other is interlocked with it.
_MAX_HAND_PUSH, _MAX_FINGERTIP_PUSH = 0.44, 0.12
_MAX_BODY_PUSH, _MAX_PULL = 0.25, 0.1
_PART_RADIUS = 0.08
_TILTS = np.radians([*product([0, -15, 15, -30, 30], repeat=2)])
_RECESSED_TILT_GAIN = 1.6
_FLAT_THUMB_ANGLES = np.radians([-4, 15])  # elevation and twist


@dataclass(frozen=True)
class PlacedHand:
    """A right hand in figure space. The weak hand is reflected.

    Attributes:
        normal: The direction (3,) in which the hand leaves its contact.
        contact_point: The part (3,) that touches, from the wrist in hand space, or None.
        is_interlocked: The hand is meant to pass into the other one.
    """

    angles: FloatArray
    rotation: FloatArray
    wrist: FloatArray
    normal: FloatArray = field(default_factory=lambda: get_direction("f"))
    contact_point: FloatArray | None = None
    is_interlocked: bool = False

    def shift(self, offset: FloatArray) -> PlacedHand:
        return replace(self, wrist=self.wrist + offset)

    def compute_points(self) -> FloatArray:
        return self.wrist + compute_surface_points(self.angles) @ self.rotation.T

    def compute_centre(self) -> FloatArray:
        centre: FloatArray = self.compute_points()[:JOINT_COUNT].mean(axis=0)
        return centre

    def compute_elbow(self) -> FloatArray:
        channels = self._solve_arm()
        return compute_elbows(channels[skeleton.WRIST_POSITION], channels[skeleton.ELBOW_SWIVEL])

    def compute_legal_rotation(self) -> FloatArray:
        """Return the nearest rotation that is within the wrist's limit."""
        return convert_to_matrices(self._solve_arm()[skeleton.HAND_ROTATION])

    def _solve_arm(self) -> FloatArray:
        rows = solve_notated_arm(self.wrist[None], self.rotation[None], self.angles[None])
        channels: FloatArray = rows[0]
        return channels


IDLE_HAND = PlacedHand(
    IDLE_ARM[skeleton.FINGER_ANGLES],
    convert_to_matrices(IDLE_ARM[skeleton.HAND_ROTATION]),
    IDLE_ARM[skeleton.WRIST_POSITION],
)


def get_handshape_angles(handshape: str) -> FloatArray:
    definition = HANDSHAPES[handshape]
    angles: FloatArray = get_variant_angles()[VARIANT_NAMES.index(definition.variant)].copy()
    if definition.is_flat:
        angles[1:3] = _FLAT_THUMB_ANGLES
    return angles


def solve_notated_arm(wrists: FloatArray, rotations: FloatArray, angles: FloatArray) -> FloatArray:
    """Return the arm's channels, with an elbow that tends to keep the wrist straight."""
    straight = wrists - skeleton.FOREARM_LENGTH * rotations[..., 1]
    return solve_arm(wrists, rotations, angles, 0.45 * straight[:, :2] + [-0.35, 0.42])


def compute_surface_points(angles: FloatArray) -> FloatArray:
    """Return the hand's sphere centres (..., sphere_count, 3) in hand space, in shoulder widths."""
    return PALM_LENGTH * compute_hand_spheres(compute_hand_joints(angles)[0])


def convert_offset(offset: Offset) -> FloatArray:
    return sum((GRID_STEP * count * get_direction(d) for d, count in offset), np.zeros(3))


def orient_hand(pose: KeyPose) -> PlacedHand:
    """Return the handshape and rotation of `pose`, with the wrist at the origin."""
    fingers, palm = get_direction(pose.fingers), get_direction(pose.palm)
    palm = normalise_vectors(palm - fingers * (palm @ fingers))
    rotation = np.column_stack([np.cross(fingers, palm), fingers, palm])
    return PlacedHand(get_handshape_angles(pose.handshape), rotation, np.zeros(3))


def place_on_grid(hand: PlacedHand, position: GridPosition) -> PlacedHand:
    """`hand` is from `orient_hand`, here and in the other placing functions."""
    x = position.x or 0
    # A raised hand is nearer to the body, and one beside the head nearer still.
    depth = np.interp(position.y, [0, 5], [-0.82, np.interp(abs(x), [3, 6], [-0.62, -0.42])])
    target = np.array([-GRID_STEP * x, -GRID_STEP * position.y, depth])
    hand = hand.shift(target - hand.compute_centre())
    if position.x is not None:
        return hand
    points, normal = hand.compute_points(), get_direction("o")
    distance = measure_arm_exits(points, points * _MIRROR, normal)
    return replace(hand.shift(distance / 2 * normal), normal=normal)


def place_on_body(
    hand: PlacedHand, pose: KeyPose, contact: Contact, base: PlacedHand
) -> PlacedHand:
    """Tilt the hand, if its part then reaches the site or the wrist bends less.

    `base` is the weak hand, whose upper arm is a site.
    """
    site = BODY_SITES[contact.site]
    side = _MIRROR if contact.is_contralateral else 1
    point, normal = np.array(site.origin) * side, get_direction(site.normal) * side
    if site.region is Region.ARM:
        elbow = base.compute_elbow() * _MIRROR
        point = locate_on_upper_arm(elbow, _BICEPS_FRACTION)
        # The biceps is on the front of a hanging arm, and on top of a raised one.
        axis, front = normalise_vectors(elbow - point), get_direction("fu")
        normal = normalise_vectors(front - axis * (front @ axis))
        point += normal * (_UPPER_ARM_RADIUS + SKIN_RADIUS / 2)
    for _ in range(2):
        point += normal * max(measure_body_exits(point[None], np.array([SKIN_RADIUS]), normal), 0)
    normal = get_direction(contact.normal) if contact.normal else normal
    part = _locate_part(pose, contact.part or "tip" * (site.region is Region.HEAD), hand, normal)
    tilts = _TILTS * (_RECESSED_TILT_GAIN if site.is_recessed else 1)
    rotations, wrists, points = _tilt_hand(hand, part, point, normal, tilts)
    exits = measure_body_exits(points, HAND_RADII, normal)
    pushes = np.where(exits > -_MAX_PULL * (site.region is not Region.ARM), exits, 0)
    pushes = pushes.clip(max=_MAX_BODY_PUSH)
    forearms = normalise_vectors(wrists[:, None] - compute_elbows(wrists[:, None], np.arange(2.0)))
    bends = np.arccos(np.einsum("tsx,tx->ts", forearms, rotations[..., 1]).max(axis=1).clip(-1, 1))
    gaps = measure_body_distances(points + pushes[:, None, None] * normal) - HAND_RADII
    costs = _compute_miss_costs(hand, part, gaps) * (site.region is not Region.ARM)
    costs += (pushes / 0.04) ** 2 + (compute_norms(_TILTS) / 0.3) ** 2
    best = (costs + ((bends - 1.1).clip(min=0) / 0.2) ** 2).argmin()
    wrist = wrists[best] + pushes[best] * normal
    return PlacedHand(hand.angles, rotations[best], wrist, normal, part)


def place_on_hand(
    hand: PlacedHand, pose: KeyPose, contact: Contact, base_pose: KeyPose, base: PlacedHand
) -> PlacedHand:
    """`base` is the weak hand, placed from `base_pose`. The hand tilts as on the body."""
    joints = base.compute_points()[:JOINT_COUNT] * _MIRROR
    elbow = base.compute_elbow() * _MIRROR
    if site := HAND_SITES.get(contact.site):
        indices = np.array(site.joints or HANDSHAPES[base_pose.handshape].tip_joints)
        point = joints[indices].mean(axis=0)
        point += _WRIST_SITE_DISTANCE * normalise_vectors(elbow - point) * (not indices.any())
        bones = joints[indices] - joints[indices - 1]
        normal = base.rotation @ site.normal * _MIRROR if site.normal else bones.sum(axis=0)
    else:
        _, fraction, letters = FOREARM_SITES[contact.site]
        point, normal = joints[0] + fraction * (elbow - joints[0]), get_direction(letters)
    normal = get_direction(contact.normal) if contact.normal else normalise_vectors(normal)
    part = _locate_part(pose, contact.part, hand, normal)
    if (site and site.is_enclosed) or (contact.part and HAND_SITES[contact.part].is_enclosed):
        wrist = point - hand.rotation @ part
        return PlacedHand(hand.angles, hand.rotation, wrist, normal, part, is_interlocked=True)
    rotations, wrists, points = _tilt_hand(hand, part, point, normal, _TILTS)
    arm = compute_arm_spheres(joints, elbow)
    exits = measure_arm_exits(points, arm, normal)
    nominal_push = SKIN_RADIUS + (SKIN_RADIUS if site else _FOREARM_RADIUS)
    pushes = np.where(exits > -_MAX_PULL, exits, nominal_push)
    gaps = measure_arm_gaps(points + pushes[:, None, None] * normal, arm)
    costs = _compute_miss_costs(hand, part, gaps) + ((pushes - nominal_push) / 0.08) ** 2
    best = (costs + (compute_norms(_TILTS) / 0.25) ** 2).argmin()
    is_fingertip = site and contact.part and not (site.normal or HAND_SITES[contact.part].normal)
    is_interlocked = bool(pushes[best] > (_MAX_FINGERTIP_PUSH if is_fingertip else _MAX_HAND_PUSH))
    wrist = wrists[best] + normal * (nominal_push if is_interlocked else pushes[best])
    return PlacedHand(hand.angles, rotations[best], wrist, normal, part, is_interlocked)


def _compute_miss_costs(hand: PlacedHand, part: FloatArray, gaps: FloatArray) -> FloatArray:
    """Penalise each tilt at which `part` does not touch. `gaps` has shape (tilt_count, spheres)."""
    distances = compute_norms(compute_surface_points(hand.angles) - part)
    part_gaps = gaps[:, distances < distances.min() + _PART_RADIUS].min(axis=1)
    return np.interp(part_gaps, [0.008, 0.025], [0, 3.5])


def _tilt_hand(
    hand: PlacedHand, part: FloatArray, point: FloatArray, normal: FloatArray, tilts: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return each tilt's rotation, wrist and sphere centres, with `part` at `point`."""
    tangents = np.linalg.svd(normal[None])[2][1:]
    rotations = create_rotations(tilts @ tangents) @ hand.rotation
    wrists = point - rotations @ part
    points = wrists[:, None] + compute_surface_points(hand.angles) @ rotations.swapaxes(1, 2)
    return rotations, wrists, points


def get_part_joints(pose: KeyPose, part: str) -> list[int]:
    return list(HAND_SITES[part].joints or HANDSHAPES[pose.handshape].tip_joints)


def _locate_part(pose: KeyPose, part: str, hand: PlacedHand, normal: FloatArray) -> FloatArray:
    """Return `part` (3,) in hand space, or without one the surface that faces the site."""
    points = compute_surface_points(hand.angles)
    if part:
        centre: FloatArray = points[get_part_joints(pose, part)].mean(axis=0)
        return centre
    heights = points @ hand.rotation.T @ normal
    surface: FloatArray = np.average(points, 0, np.exp((heights.min() - heights) / 0.035))
    return surface
