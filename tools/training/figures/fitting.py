"""Fit one form's figure to its clips."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from signseek_engine.figure.animation import Animation
from signseek_engine.figure.geometry import smooth_rows
from signseek_engine.figure.hand import FINGERTIPS
from signseek_engine.figure.skeleton import STRONG, WEAK
from signseek_engine.util.arrays import FloatArray, compute_norms
from tools.training.figures.alignment import (
    align_observations,
    count_strokes,
    drop_motionless_clips,
)
from tools.training.figures.arms import solve_arm
from tools.training.figures.classifier import HandshapeClassifier
from tools.training.figures.coded_movement import add_twist, repeat_stroke
from tools.training.figures.coding import Location, SignCoding
from tools.training.figures.consensus import (
    HandMotion,
    combine_hand,
    damp_motion,
    measure_amplitude,
)
from tools.training.figures.credited_clips import is_credited
from tools.training.figures.depth_movement import add_depth_movement, point_at_body
from tools.training.figures.handshape_prior import (
    HandshapePrior,
    create_frame_weights,
    decode_handshapes,
    measure_support,
)
from tools.training.figures.handshapes import VARIANT_NAMES
from tools.training.figures.matching import (
    is_coded_hand_weak,
    match_coding,
    predict_handshapes,
    select_matching_clips,
)
from tools.training.figures.observations import Observation, create_observation
from tools.training.figures.placement import Constraints, place_hands
from tools.training.figures.scoring import find_doubts, measure_fit
from tools.training.figures.stills import reduce_to_still
from tools.training.figures.takes import Take
from tools.training.figures.trimming import find_stroke_frames
from tools.training.figures.two_hands import steady_base_hand, symmetrise_hands

_MIN_TRAVEL = 0.15  # shoulder widths that some fingertip moves in nearly every sign
_REST_HEIGHT = 1.0  # a weak hand wholly below this is idle


@dataclass(frozen=True)
class FittedFigure:
    """`doubts` names each check that the animation failed. If there is one, show `still`.

    `animation` is None if the data rule forbids one. `handshapes` lists each hand's variants.
    """

    animation: Animation | None
    still: Animation
    clip_ids: list[str]
    handshapes: list[list[str]]
    coding: SignCoding | None
    measurements: dict[str, float]
    doubts: list[str]

    @property
    def trusted_animation(self) -> Animation | None:
        return None if self.doubts else self.animation


def fit_figure(
    takes: Sequence[Take],
    codings: Sequence[SignCoding],
    classifier: HandshapeClassifier,
    estimated_location: Location,
    unassigned_takes: Sequence[Take] = (),
    sibling_takes: Sequence[Take] = (),
) -> FittedFigure | None:
    """Return None if no take has usable hands.

    Args:
        codings: The ASL-LEX variants that may be this form.
        unassigned_takes: Clips of the gloss that belong to no form. Those that match are used.
        sibling_takes: Clips of related forms. Those that match support a single clip.
    """

    def fit_subset(members: Sequence[Take], others: Sequence[Take] = ()) -> FittedFigure | None:
        return _fit_takes(members, codings, classifier, estimated_location, others)

    figure = fit_subset(takes, unassigned_takes)
    if figure is None:
        return None
    if len(figure.handshapes) == 1 and any(coding.has_base_hand for coding in codings):
        # A low base hand or forearm is taken for a resting one.
        retry = fit_subset([replace(take, two_handed=True) for take in takes], unassigned_takes)
        is_unexplained = figure.coding is None or figure.coding.has_base_hand
        if is_unexplained and retry and not retry.doubts and _has_coded_base(retry.coding):
            return retry
    is_motionless = figure.coding is None and figure.measurements["travel"] < _MIN_TRAVEL
    if is_motionless and len(figure.handshapes) == 2:
        # Only letters and numbers have no movement, so it is in the rise that was cut.
        retry = fit_subset([replace(take, includes_rise=True) for take in takes])
        if retry and retry.trusted_animation and retry.measurements["travel"] > 2 * _MIN_TRAVEL:
            return retry
    if figure.trusted_animation:
        return figure
    # The fault is often one clip's tracking, so try without each of the two most influential.
    subsets = [
        [[take for take in group if take.clip_id != clip_id] for group in (takes, unassigned_takes)]
        for clip_id in figure.clip_ids[:2]
        if len(takes) > 2
    ]
    subsets += [[[take], []] for take in takes if is_credited(take.clip_id) and len(takes) > 1]
    if figure.animation is None and sibling_takes:
        subsets = [[list(takes), [*unassigned_takes, *sibling_takes]]]
    retries = (fit_subset(*subset) for subset in subsets)
    return next((retry for retry in retries if retry and retry.trusted_animation), figure)


def _fit_takes(
    takes: Sequence[Take],
    codings: Sequence[SignCoding],
    classifier: HandshapeClassifier,
    estimated_location: Location,
    unassigned_takes: Sequence[Take],
) -> FittedFigure | None:
    observations = _create_observations(takes)
    if not observations:
        return None
    observations += select_matching_clips(unassigned_takes, observations, classifier)
    coding = match_coding(observations, codings, classifier)
    observations = [
        clip.resample(np.arange(*find_stroke_frames(clip.targets, coding), dtype=float))
        for clip in observations
    ]
    # A sign that only taps or touches the head moves less than a clip's leftover rise does.
    is_small = coding and (
        (coding.is_repeated and not coding.is_borrowed) or coding.location is Location.HEAD
    )
    if not is_small:
        observations = drop_motionless_clips(observations)
    alignment = align_observations(observations, is_repeated=bool(coding and coding.is_repeated))
    clips = alignment.observations
    probabilities = predict_handshapes(clips, classifier)
    if coding and is_coded_hand_weak(probabilities, coding):
        clips, probabilities = [clip.swap_arms() for clip in clips], probabilities[::-1]
    constraints = _derive_constraints(clips, probabilities, coding, estimated_location)
    priors, motions = _fit_hands(clips, probabilities, coding, constraints)

    if constraints.location is Location.BODY and constraints.has_contact:
        motions = [
            point_at_body(motion, prior) for motion, prior in zip(motions, priors, strict=True)
        ]
    points = place_hands(motions, constraints)
    key_frame_index = _choose_key_frame(points, priors[STRONG], probabilities[STRONG], constraints)
    stills = [reduce_to_still(m, p, key_frame_index) for m, p in zip(motions, priors, strict=True)]
    if stills[-1].targets[..., 1].min() > _REST_HEIGHT:
        stills = stills[:1]
    still = _create_animation(stills, place_hands(stills, constraints), 0)
    motions, points, key_frame_index = add_depth_movement(
        motions, points, key_frame_index, coding, constraints
    )
    if coding:
        for arm in range(len(motions) if constraints.is_symmetric else 1):
            motions[arm] = add_twist(motions[arm], points[:, arm], coding)
        motions, points = repeat_stroke(motions, points, coding, observations)
    is_allowed = len(clips) > 1 or is_credited(clips[0].clip_id)
    measurements = measure_fit(alignment, priors, motions, points, coding)
    return FittedFigure(
        animation=_create_animation(motions, points, key_frame_index) if is_allowed else None,
        still=still,
        clip_ids=[clip.clip_id for clip in clips],
        handshapes=[[VARIANT_NAMES[v] for v in dict.fromkeys(prior.variants)] for prior in priors],
        coding=coding,
        measurements=measurements,
        doubts=find_doubts(measurements),
    )


def _has_coded_base(coding: SignCoding | None) -> bool:
    return bool(coding and coding.has_base_hand)


def _create_observations(takes: Sequence[Take]) -> list[Observation]:
    is_two_handed = np.mean([take.two_handed for take in takes]) >= 0.5
    for hand_count in (2, 1) if is_two_handed else (1,):
        matching = [take for take in takes if 1 + take.two_handed == hand_count]
        for candidates in (matching, takes):
            observations = [o for t in candidates if (o := create_observation(t, hand_count))]
            observations = [observation for observation in observations if len(observation) > 2]
            if len(observations) >= min(len(takes), 2):
                return observations
    return observations


def _derive_constraints(
    clips: Sequence[Observation],
    probabilities: FloatArray,
    coding: SignCoding | None,
    estimated_location: Location,
) -> Constraints:
    is_symmetric = False
    if len(probabilities) == 2:
        travel = np.mean([clip.measure_travel() for clip in clips], axis=0)
        overlap = np.sqrt(probabilities.mean(axis=1).prod(axis=0)).sum()
        is_symmetric = bool(travel[WEAK] > 0.65 * travel[STRONG] and overlap > 0.75)
        if coding and not coding.is_compound and coding.is_two_handed:
            is_symmetric = coding.is_symmetric and bool(overlap > 0.45)
        elif coding and coding.is_compound and not coding.is_two_handed:
            is_symmetric = False  # the strong hand makes the first morpheme alone
    if coding and not coding.is_compound:
        moves_away = coding.moves_away and not coding.is_repeated and coding.has_path
        return Constraints(
            coding.location,
            coding.has_contact,
            is_symmetric,
            moves_away,
            coding.minor_location,
            has_coded_contact=coding.has_contact,
        )
    tips = np.mean([clip.targets[:, STRONG, FINGERTIPS] for clip in clips], axis=0)
    is_at_face = (compute_norms((tips - [0, -0.68]) / [0.36, 0.42]).min(axis=1) < 1).mean() > 0.25
    location = coding.location if coding else estimated_location
    if location is Location.HEAD and not is_at_face:
        location = Location.NEUTRAL
    if location is Location.BODY and len(probabilities) == 2 and not is_symmetric:
        location = Location.HAND
    has_contact = location is not Location.NEUTRAL or len(probabilities) == 2
    return Constraints(location, has_contact, is_symmetric, moves_away=False)


def _fit_hands(
    clips: Sequence[Observation],
    probabilities: FloatArray,
    coding: SignCoding | None,
    constraints: Constraints,
) -> tuple[list[HandshapePrior], list[HandMotion]]:
    hands = np.array([clip.hands for clip in clips])
    stroke_counts = [count_strokes(clip.targets[:, STRONG, FINGERTIPS]) for clip in clips]
    is_repeated = stroke_counts[0] > 2 and (
        coding.is_repeated if coding else bool(np.median(stroke_counts) > 2)
    )
    palm_path = clips[0].targets[:, STRONG, :1]
    is_travelling = count_strokes(palm_path) < 3 and measure_amplitude(palm_path[:, 0]) > 0.08
    priors, motions = [], []
    for arm in range(len(probabilities)):
        evidence, evidence_hands = probabilities[arm], hands[:, :, arm]
        handshape, has_finger_movement = None, None
        if coding:
            handshape = coding.handshape
            has_finger_movement = None if coding.is_compound else coding.has_finger_movement
            if coding.is_borrowed and not has_finger_movement:
                has_finger_movement = None
        if constraints.is_symmetric:
            evidence, evidence_hands = (
                probabilities.mean(axis=0),
                np.concatenate([hands[:, :, STRONG], hands[:, :, WEAK]]),
            )
        elif arm == WEAK:
            handshape = coding.weak_handshape if coding else None
            has_finger_movement = None if coding and coding.is_compound else False
            if handshape is not None and measure_support(evidence)[:, handshape].mean() < 0.08:
                handshape = None
        prior = decode_handshapes(
            evidence,
            evidence_hands,
            handshape,
            has_finger_movement=has_finger_movement,
            coding=coding,
        )
        priors.append(prior)
        is_moving = arm == STRONG or constraints.is_symmetric
        if (
            coding
            and coding.is_repeated
            and is_moving
            and is_travelling
            and not has_finger_movement
        ):
            has_finger_movement = None  # the coded repetition is not the arm's
        motions.append(
            combine_hand(
                clips,
                arm,
                prior,
                coding,
                is_repeated=is_repeated and is_moving and not has_finger_movement,
                has_finger_movement=has_finger_movement,
            )
        )
    if (
        coding
        and coding.moves_only_fingers
        and measure_amplitude(motions[STRONG].targets[:, 0]) < 0.07
    ):
        motions = [damp_motion(motion, 0.25) for motion in motions]
    if constraints.is_symmetric:
        motions = symmetrise_hands(*motions)
    elif len(motions) == 2:
        motions = steady_base_hand(
            *motions, is_coded_base=bool(coding and coding.has_base_hand and not coding.is_compound)
        )
    return priors, motions


def _choose_key_frame(
    points: FloatArray, prior: HandshapePrior, probabilities: FloatArray, constraints: Constraints
) -> int:
    """Prefer a slow frame with a clear handshape, near the body if the sign is made there."""
    centres = points[:, STRONG, :21].mean(axis=1)
    scores = probabilities.max(axis=1) * create_frame_weights(len(points))
    # Of several handshapes, the first is the one that names the sign.
    scores += 0.3 * (prior.variants == prior.variants[min(2, len(points) - 1)])
    scores -= 4 * compute_norms(np.gradient(centres, axis=0))
    scores -= 0.5 * compute_norms(np.gradient(prior.angles, axis=0))
    if constraints.location in (Location.HEAD, Location.BODY):
        scores += 2 * centres[:, 2]
    return int(smooth_rows(scores).argmax())


def _create_animation(
    motions: Sequence[HandMotion], points: FloatArray, key_frame_index: int
) -> Animation:
    arms = [
        solve_arm(points[:, arm, 0], motion.rotations, motion.angles, motion.elbows)
        for arm, motion in enumerate(motions)
    ]
    return Animation(np.stack(arms, axis=1), key_frame_index)
