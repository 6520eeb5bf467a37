from contextlib import closing
from dataclasses import fields, replace

import numpy as np
import pytest

from signseek_engine.features.poses import TYPICAL_FACE_POINTS, PoseSequence
from signseek_engine.figure.arrows import ArrowKind
from signseek_engine.figure.geometry import create_rotations
from signseek_engine.figure.hand import compute_hand_joints
from signseek_engine.figure.renderer import FigureRenderer
from signseek_engine.tracking.track import ELBOWS, FACE_SLICE, HAND_SLICES, RIGHT
from tools.training.figures.checkpoint import insert_figure, open_checkpoint, read_figures
from tools.training.figures.classifier import HandshapeClassifier
from tools.training.figures.coding import Location, SignCoding
from tools.training.figures.fitting import fit_figure
from tools.training.figures.hand_fit import DEPTH_GAIN, fit_hands
from tools.training.figures.handshapes import HANDSHAPE_NAMES, VARIANT_NAMES, get_variant_angles
from tools.training.figures.takes import Take

V_ANGLES = get_variant_angles()[VARIANT_NAMES.index("v")]
PALM_FORWARDS = np.diag([1.0, -1, -1])


def create_tracked_hand(rotation):
    return 0.26 * compute_hand_joints(V_ANGLES)[0] @ rotation.T / [1, 1, DEPTH_GAIN]


def create_take(clip_id, frame_count=30, height=0.0, amplitude=0.12, stroke_count=6):
    """A V hand that moves from side to side."""
    points = np.zeros((frame_count, 51, 3))
    xs = -0.5 + amplitude * np.cos(np.linspace(0, stroke_count * np.pi, frame_count))
    wrists = np.column_stack(np.broadcast_arrays(xs, height, 0))
    points[:, HAND_SLICES[RIGHT]] = wrists[:, None] + create_tracked_hand(PALM_FORWARDS)
    points[:, ELBOWS[RIGHT]], points[:, FACE_SLICE] = (-0.8, 0.8, 0), TYPICAL_FACE_POINTS
    poses = PoseSequence(points, np.tile([0.0, 1], (frame_count, 1)))
    return Take(clip_id, poses, 0, frame_count, two_handed=False)


def create_coding(**changes):
    """A one-handed V in the air, with no movement."""
    flags = {field.name: False for field in fields(SignCoding) if field.type is bool}
    coding = SignCoding(
        entry_id="sign",
        code="A_01_001",
        handshape=HANDSHAPE_NAMES.index("v"),
        weak_handshape=None,
        second_handshape=None,
        location=Location.NEUTRAL,
        minor_location="Neutral",
        selected_fingers="im",
        **flags,
    )
    return replace(coding, **changes)


def create_classifier():
    """It takes every hand for a V."""
    layer = np.zeros((77, len(HANDSHAPE_NAMES)))
    layer[-1, HANDSHAPE_NAMES.index("v")] = 10
    return HandshapeClassifier([layer])


def fit_takes(*takes, codings=(), siblings=()):
    return fit_figure(takes, codings, create_classifier(), Location.NEUTRAL, (), siblings)


def test_hand_fit_recovers_rotation():
    rotation = create_rotations(np.array([0.7, -1.1, 0.4]))
    fit = fit_hands(create_tracked_hand(rotation)[None], V_ANGLES[None], is_rigid=True)
    assert np.allclose(fit.rotations[0], rotation, atol=0.02)


def test_repetition_survives_clips_of_different_speeds():
    figure = fit_takes(create_take("wlasl/1"), create_take("wlasl/2", 41, height=0.15))
    (arrow,) = FigureRenderer(figure.animation).arrows
    assert arrow.repeat_count == 3


@pytest.mark.parametrize("clip_ids", [["wlasl/1"], ["wlasl/1", "wlasl/2"]])
def test_one_distinct_wlasl_clip_gives_only_still(clip_ids):
    figure = fit_takes(*map(create_take, clip_ids))
    assert figure.animation is None
    assert figure.still.is_still


def test_one_popsign_clip_gives_animation():
    assert fit_takes(create_take("popsign/1")).animation.duration_seconds > 1


def test_matching_clip_of_other_form_supports_single_clip():
    sibling = create_take("wlasl/2", 41, height=0.15)
    assert fit_takes(create_take("wlasl/1"), siblings=[sibling]).animation is not None


def test_different_clip_of_other_form_does_not_support_single_clip():
    sibling = create_take("wlasl/2", height=-0.9, amplitude=0.6, stroke_count=1)
    assert fit_takes(create_take("wlasl/1"), siblings=[sibling]).animation is None


def test_coded_twist_is_synthesised():
    coding = create_coding(has_twist=True, is_repeated=True)
    figure = fit_takes(create_take("popsign/1", amplitude=0), codings=[coding])
    (arrow,) = FigureRenderer(figure.animation).arrows
    assert (arrow.kind, arrow.repeat_count) == (ArrowKind.TWIST, 2)


def test_stroke_survives_majority_of_motionless_clips():
    holds = [create_take(f"wlasl/{i}", height=0.15 * i, amplitude=0) for i in range(3)]
    strokes = [
        create_take(f"wlasl/{i}", height=0.15 * (i - 3), amplitude=0.3, stroke_count=1)
        for i in (3, 4)
    ]
    assert sorted(fit_takes(*holds, *strokes).clip_ids) == ["wlasl/3", "wlasl/4"]


def test_checkpoint_keeps_credit_and_replaces_doubted_animation_with_still(tmp_path):
    figure = fit_takes(create_take("popsign/1"))
    with closing(open_checkpoint(tmp_path / "figures.sqlite")) as connection:
        insert_figure(connection, "trusted", figure)
        insert_figure(connection, "doubted", replace(figure, doubts=["fit_error"]))
        figures = read_figures(connection)
    assert figures["trusted"].credit.startswith("PopSign")
    assert not figures["trusted"].animation.is_still
    assert figures["doubted"].animation.is_still
