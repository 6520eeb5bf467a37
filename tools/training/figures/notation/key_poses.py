"""Resolve a morpheme's key poses into placed hands."""

from dataclasses import replace

import numpy as np

from signseek_engine.figure.geometry import create_rotations
from signseek_engine.figure.skeleton import REFLECTIONS, WEAK
from signseek_engine.figure.surfaces import HAND_RADII
from signseek_engine.util.arrays import FloatArray
from tools.training.figures.notation.collisions import measure_body_exits
from tools.training.figures.notation.parser import (
    Contact,
    GridPosition,
    HandScore,
    KeyPose,
    Morpheme,
    Symmetry,
)
from tools.training.figures.notation.placement import (
    IDLE_HAND,
    SKIN_RADIUS,
    PlacedHand,
    convert_offset,
    get_part_joints,
    orient_hand,
    place_on_body,
    place_on_grid,
    place_on_hand,
)
from tools.training.figures.notation.vocabulary import (
    FORWARDS,
    HAND_SITES,
    THUMB_TIP,
    Region,
    get_direction,
)

_DEFAULT_POSITION, _PAIR_POSITION = GridPosition(4, -1), GridPosition(4, -3)
_BASE_POSITION = GridPosition(0, -4)
_APPROACH_DISTANCE = 0.28  # shoulder widths
_MAX_SURFACE_GAP, _MAX_RESTING_SHIFT = 0.03, 0.16
_DEPTH_GAIN, _MAX_ENLARGED_DEPTH = 1.6, 0.32
_CROSSING_OFFSET = np.array([0, -0.03, -0.14])  # of the strong hand, where the hands overlap
_MIN_LEVER_LENGTH = 0.22
_UNDER_ELBOW = np.array([0, 0.14, 0])


def is_tap(morpheme: Morpheme) -> bool:
    """Return whether `morpheme` states only a contact, so that its movement is the approach."""
    (pose, *others), oscillations = morpheme.strong.poses, morpheme.strong.oscillations
    return not (others or oscillations) and is_touching(pose)


def is_touching(pose: KeyPose) -> bool:
    location = pose.location
    return location is not None and (isinstance(location, Contact) or location.x is None)


def find_anchor_joints(score: HandScore, hand: PlacedHand) -> list[int]:
    """Return the joints that stay on their site while `hand` flexes or nods, if there are any.

    They are a thumb, or fingertips on the head. Other contacts scratch or knock as they move.
    """
    pose, *others = score.poses
    if others or not isinstance(pose.location, Contact):
        return []
    part = pose.location.part or "tip"
    is_anchored = part == "thumb" or (pose.region is Region.HEAD and not HAND_SITES[part].normal)
    is_on_site = convert_offset(pose.offset) @ hand.normal < _MAX_SURFACE_GAP
    joints = get_part_joints(pose, part) if is_anchored and is_on_site else []
    # Where a pinch opens, the thumb leaves the site.
    return [joint for joint in joints if joint != THUMB_TIP] or joints


def place_key_poses(morpheme: Morpheme) -> list[list[PlacedHand]]:
    """Return the poses of each hand, the strong hand first. The lists have one length."""
    weak_score, weak = morpheme.weak, []
    if weak_score:
        weak = _place_score(weak_score, _BASE_POSITION, [])
    bases = [*zip(weak_score.poses, weak, strict=True)] if weak_score else []
    default_position = _PAIR_POSITION if morpheme.symmetry else _DEFAULT_POSITION
    strong = _place_score(morpheme.strong, default_position, bases)
    if (depth := _measure_crowding(morpheme.strong, strong)) > 0:
        weak = [hand.shift(depth * FORWARDS) for hand in weak]
        bases = [(pose, hand) for (pose, _), hand in zip(bases, weak, strict=True)]
        strong = _place_score(morpheme.strong, default_position, bases)
    first = morpheme.strong.poses[0].location
    if morpheme.symmetry and isinstance(first, Contact) and not first.is_contralateral:
        strong = _keep_on_own_side(morpheme.strong, strong)
    if is_tap(morpheme):
        strong.insert(0, strong[0].shift(_APPROACH_DISTANCE * strong[0].normal))
    if weak_score and weak_score.is_under_elbow:
        target = (strong[0].compute_elbow() + _UNDER_ELBOW) * REFLECTIONS[WEAK]
        weak = [weak[0].shift(target - weak[0].compute_centre())]
    if morpheme.symmetry:
        weak = strong[::-1] if morpheme.symmetry is Symmetry.ALTERNATING else strong
    if morpheme.symmetry is Symmetry.MIRRORED:
        strong = [_cross_in_front(h) if h.compute_points()[:, 0].max() > 0 else h for h in strong]
    return [strong, weak * (len(strong) // len(weak))] if weak else [strong]


def _cross_in_front(hand: PlacedHand) -> PlacedHand:
    """Move the wrist in front of its mirror image. Fingertips that touch the body stay on it."""
    if hand.contact_point is None:
        return hand.shift(_CROSSING_OFFSET)
    lever = hand.rotation @ hand.contact_point
    if lever @ lever < _MIN_LEVER_LENGTH**2:
        return hand.shift(_CROSSING_OFFSET)
    turn = create_rotations(np.cross(_CROSSING_OFFSET, lever) / (lever @ lever))
    return replace(hand, rotation=turn @ hand.rotation, wrist=hand.wrist + lever - turn @ lever)


def _keep_on_own_side(score: HandScore, hands: list[PlacedHand]) -> list[PlacedHand]:
    """Shift a symmetric hand whose fingers reach past the midline, and keep it on the body."""
    overlap = max(float(hands[0].compute_points()[:, 0].max()) + SKIN_RADIUS, 0)
    hands = [hand.shift(overlap * get_direction("o")) for hand in hands]
    return [
        _rest_on_body(hand) if overlap and pose.is_on_body and not pose.offset else hand
        for pose, hand in zip(score.poses, hands, strict=True)
    ]


def _rest_on_body(hand: PlacedHand) -> PlacedHand:
    """Move `hand` along its normal until it touches the body, unless the body is out of range."""
    distance = measure_body_exits(hand.compute_points(), HAND_RADII, hand.normal)
    return hand.shift(distance * hand.normal) if abs(distance) < _MAX_RESTING_SHIFT else hand


def _measure_crowding(score: HandScore, hands: list[PlacedHand]) -> float:
    """Return how far the weak hand must move forwards to leave room for the poses on it."""
    depths = [
        measure_body_exits(hand.compute_points(), HAND_RADII + 0.01, FORWARDS)
        for pose, hand in zip(score.poses, hands, strict=True)
        if pose.is_on_weak_hand
    ]
    return float(np.max(depths, initial=0))


def _place_score(
    score: HandScore, default_position: GridPosition, bases: list[tuple[KeyPose, PlacedHand]]
) -> list[PlacedHand]:
    hands: list[PlacedHand] = []
    previous: KeyPose | None = None
    for index, pose in enumerate(score.poses):
        is_turning = previous and (pose.fingers, pose.palm) != (previous.fingers, previous.palm)
        if previous is None:
            pose = replace(pose, location=pose.location or default_position)
        elif is_turning and not (pose.location or pose.offset) and is_touching(previous):
            # A hand that only turns keeps its contact.
            pose = replace(pose, location=previous.location, offset=previous.offset)
        offset = convert_offset(pose.offset)
        if pose.location:
            base = bases[min(index, len(bases) - 1)] if bases else None
            hand = _place_pose(orient_hand(pose), pose, base)
            # The wrist's limit would turn the hand off its contact, so it is applied first.
            if is_touching(pose):
                rotation = hand.shift(offset).compute_legal_rotation()
                if not np.allclose(rotation, hand.rotation, atol=0.02):
                    hand = _place_pose(replace(orient_hand(pose), rotation=rotation), pose, base)
        else:
            hand = replace(orient_hand(pose), wrist=hands[-1].wrist, normal=hands[-1].normal)
            if not is_turning:
                hand = replace(hand, rotation=hands[-1].rotation)
            if not any(other.is_on_weak_hand for other in score.poses):
                offset = _enlarge_depth(offset)
        hand = hand.shift(offset)
        # Steps along the body's surface refine the site, and do not end the contact.
        is_on_surface = pose.offset and offset @ hand.normal < _MAX_SURFACE_GAP
        is_along_body = is_on_surface and pose.region in (Region.HEAD, Region.TORSO)
        hands.append(_rest_on_body(hand) if is_along_body else hand)
        previous = pose
    return hands


def _place_pose(
    hand: PlacedHand, pose: KeyPose, base: tuple[KeyPose, PlacedHand] | None
) -> PlacedHand:
    match pose.location:
        case GridPosition():
            return place_on_grid(hand, pose.location)
        case Contact() if base and pose.is_on_weak_hand:
            return place_on_hand(hand, pose, pose.location, *base)
        case Contact():
            return place_on_body(hand, pose, pose.location, base[1] if base else IDLE_HAND)
    return hand


def _enlarge_depth(offset: FloatArray) -> FloatArray:
    """Lengthen a short step that is mainly in depth, because every default view foreshortens it."""
    depth = abs(offset[2])
    if depth <= np.abs(offset[:2]).max():
        return offset
    enlarged: FloatArray = offset * np.clip(_MAX_ENLARGED_DEPTH / depth, 1, _DEPTH_GAIN)
    return enlarged
