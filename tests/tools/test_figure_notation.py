import random

import numpy as np
import pytest

from signseek_engine.figure.animation import Animation
from signseek_engine.figure.arrow_layout import project_arrow
from signseek_engine.figure.arrows import ArrowKind, find_arrows
from signseek_engine.figure.camera import ViewAngle
from signseek_engine.figure.renderer import FigureRenderer, Palette
from signseek_engine.figure.skeleton import STRONG, WEAK, compute_skeleton
from signseek_engine.metadata.description import TWO_HANDS, Aspect
from tests.tools.test_figure_fitting import create_coding, create_take
from tools.benchmarks.figure_geometry import LIMITS, measure_geometry, measure_visible_fraction
from tools.training.figures.coding import Location
from tools.training.figures.notation.coded_stills import create_coded_still
from tools.training.figures.notation.parser import parse_notation, read_notations
from tools.training.figures.notation.sentences import build_sentence, derive_aspect_values
from tools.training.figures.notation.synthesis import synthesise_animation
from tools.training.figures.notation.validation import matches_tracked_path
from tools.training.form_keys import read_registry


def build_animation(text):
    return synthesise_animation(parse_notation(text))


def compute_hands(animation):
    return compute_skeleton(animation.get_poses()).hands


@pytest.fixture(scope="module")
def notations():
    return read_notations()


def test_every_row_names_registered_form_and_has_sentence(notations):
    assert notations.keys() <= {record.key for record in read_registry()}
    assert all(build_sentence(notation).endswith(".") for notation in notations.values())


@pytest.mark.slow
def test_sampled_rows_meet_geometric_limits_and_survive_serialisation(notations):
    faults = []
    for key in random.Random(0).sample(sorted(notations), 30):
        animation = synthesise_animation(notations[key])
        restored = Animation.from_bytes(animation.to_bytes())
        assert restored.strokes == animation.strokes, key
        assert len(restored.contact_points) == len(animation.contact_points), key
        measurements = measure_geometry(notations[key], restored)
        assert measurements["body_penetration"] < 0.06, key
        assert measurements["finger_limit_excess_degrees"] < 1, key
        # Interlocked hands overlap on purpose, so `hand_penetration` has a test of its own.
        for name in measurements.keys() & {"contact_gap", "elbow_height", "elbow_jump"}:
            if measurements[name] > LIMITS[name][1]:
                faults.append((key, name))
    assert len(faults) <= 2


@pytest.mark.parametrize(
    "text",
    [
        "B fi/u back@palm x2 | B fi/u 1,-6",
        "A i/b knu@elbow:d x2 | S ui/b -3,2",
        "both B f/i 2,-4 f2 > u/i =,-1 b1",
        "1 u/b @chin",
        "both 5c ui/b tip@collar' ~5b",
        "A f/i palm@palm > o5 | A f/i 1,-5",
        "both 5 i/db thumb@collar x2",
        "B i/d 0,-1 > 0,-7 | B i/d 3,-4 f1",
        "R u/b @corner > @corner' ^f",
        "1 fd/d tip@palm x2 | B fi/u 0,-6",
    ],
)
def test_contacts_and_joints_are_within_limits(text):
    measurements = measure_geometry(parse_notation(text), build_animation(text))
    assert {n: v for n, v in measurements.items() if not LIMITS[n][0] <= v <= LIMITS[n][1]} == {}


@pytest.mark.parametrize("text", ["10 i/f thumb@palm x2 | B fi/u", "B f/i 4,-4 nod"])
def test_default_angle_shows_fingers_that_are_edge_on_from_front(text):
    assert measure_visible_fraction(build_animation(text)) > 0.5


def test_contact_mark_is_drawn_only_during_contact():
    animation = Animation.from_bytes(build_animation("1 u/b @chin").to_bytes())
    renderer, palette = FigureRenderer(animation), Palette(*[(0, 0, 0)] * 7, contact=(255, 0, 0))
    first, last = (
        renderer.render_frame(seconds, (96, 96), palette=palette)[..., 0]
        for seconds in (0, animation.duration_seconds)
    )
    assert (first.any(), last.any()) == (False, True)
    assert np.allclose(animation.contact_points[-1].point, [0, -0.38, -0.3], atol=0.1)


def test_default_angle_does_not_look_along_tap():
    assert abs(FigureRenderer(build_animation("1 i/d mid@nose d1")).best_angle.yaw_degrees) >= 20


def test_default_angle_faces_sideways_stroke_on_face():
    animation = build_animation("X u/b @corner' > @corner")
    assert abs(FigureRenderer(animation).best_angle.yaw_degrees) <= 20


def test_default_angle_shows_c_hand_in_profile():
    assert FigureRenderer(build_animation("C uf/f thumb@back x2 | S i/d")).best_angle.yaw_degrees


@pytest.mark.parametrize("text", ["both R uf/f 5,-3 ~o1", "both fO u/i 7,-1 > ui/i =,2 ^u3"])
def test_mirrored_arrows_have_same_height(text):
    pixels = FigureRenderer(build_animation(text)).render_frame(
        0, (128, 128), angle=ViewAngle(), palette=Palette(arrow=(0, 0, 255))
    )
    is_arrow = (pixels[..., 2] > 100) & (pixels[..., 0] < 20)
    bottom_rows = [np.flatnonzero(half.any(axis=1)).max() for half in np.hsplit(is_arrow, 2)]
    assert np.ptp(bottom_rows) <= 1


def test_arc_in_depth_is_curved_from_front_with_level_ends():
    (arrow,) = find_arrows(build_animation("S u/i rad@collar' > rad@collar ^f"))
    heights = project_arrow(arrow, np.eye(3))[:, 1]
    assert abs(heights[0] - heights[-1]) < 0.03 < 0.08 < np.ptp(heights)


def test_level_half_circle_is_curved_from_front():
    arrow, _ = find_arrows(build_animation("both F u/f =,1 b1 > u/i 5,1 f1 ^ob > u/b =,1 f3 ^of"))
    assert np.ptp(project_arrow(arrow, np.eye(3))[:, 1]) > 0.15


def test_weak_hand_rests_in_one_handed_part():
    animation = build_animation("1 fd/d tip@palm | B fi/u ; 1 u/f 4,0 > u3")
    assert animation.find_active_hands()[[0, -1], WEAK].tolist() == [True, False]


@pytest.mark.parametrize(
    ("text", "joints"),
    [("L u/i thumb@chin ~Lb", [4]), ("V u/i @cheek ~Vb", [8, 12]), ("Y u/f thumb@side nod", [4])],
)
def test_contact_is_anchored_during_local_movement(text, joints):
    hands = compute_hands(build_animation(text))[:, STRONG]
    assert np.ptp(hands[:, joints].mean(axis=1), axis=0).max() < 0.06


def test_biceps_contact_is_on_weak_upper_arm():
    contact_points = build_animation("B i/b tip@biceps x2 | S fi/b 1,-8").contact_points
    assert min(contact_point.point[0] for contact_point in contact_points) > 0.45


def test_crossed_fingertips_stay_together():
    hand = compute_hands(build_animation("R u/f"))[0, STRONG]
    assert np.linalg.norm(hand[8] - hand[12]) < 0.08


def test_arc_has_notated_size():
    heights = compute_hands(build_animation("S uf/f 2,-4 > o4 ^u4"))[:, STRONG, 0, 1]
    assert np.ptp(heights) == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("H i/d 2,-2 > o4 ~Hb", ArrowKind.FINGERS),
        ("L fu/d 2,-2 > o6 twist", ArrowKind.TWIST),
        ("5 uf/f 4,3 > d6 wiggle", ArrowKind.WIGGLE),
    ],
)
def test_local_movement_along_path_has_its_own_arrow(text, kind):
    assert [arrow.kind for arrow in find_arrows(build_animation(text))] == [ArrowKind.PATH, kind]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a handshape"),
        ("1 u/u", "same axis"),
        ("1 u/f @knee", "Unknown token '@knee'"),
        ("1 u/f @palm", "needs a weak hand"),
        ("both 1 u/f | B f/u", "defines the weak hand"),
        ("1 u/f | B f/u > u1", "needs 1 pose"),
    ],
)
def test_malformed_notation_is_rejected(text, message):
    with pytest.raises(ValueError, match=message):
        parse_notation(text)


def test_duplicate_row_is_rejected_with_line_number(tmp_path):
    path = tmp_path / "notation.tsv"
    path.write_text("form\tnotation\na#1\tA u/f\na#1\tS u/f\n")
    with pytest.raises(ValueError, match=r"line 3 \(a#1\)"):
        read_notations(path)


def test_offsets_add_up():
    wrists = compute_hands(build_animation("S uf/f 4,-2 b1 > f4 d1"))[:, STRONG, 0]
    assert np.allclose(wrists[-1] - wrists[0], [0, 0.1, -0.4], atol=0.01)


def test_fingertip_reaches_weak_palm():
    hands = compute_hands(build_animation("1 fd/d tip@palm | B fi/u"))
    gaps = np.linalg.norm(hands[:, STRONG, 8] - hands[:, WEAK, [0, 5, 9, 13, 17]].mean(1), axis=1)
    assert gaps[-1] < 0.1 < 0.2 < gaps[0]


def test_carried_hand_follows_strong_hand():
    wrists = compute_hands(build_animation("10 f/i uln@palm > d1 o2 | B fi/u carry"))[:, :, 0]
    assert np.allclose(wrists[-1] - wrists[0], [[-0.2, 0.1, 0]] * 2, atol=0.01)


@pytest.mark.parametrize(
    ("text", "kind", "repeat_count"),
    [
        ("X ui/d mid@cheek twist", ArrowKind.TWIST, 2),
        ("W u/i index@chin x3", ArrowKind.PATH, 3),
        ("A u/f 4,3 Ood1", ArrowKind.PATH, 2),
        ("5 u/f wiggle", ArrowKind.WIGGLE, 1),
        ("fO f/u rub", ArrowKind.FINGERS, 2),
        ("C f/i ~S", ArrowKind.FINGERS, 2),
    ],
)
def test_arrow_has_notated_kind_and_repeat_count(text, kind, repeat_count):
    (arrow,) = find_arrows(build_animation(text))
    assert (arrow.kind, arrow.repeat_count) == (kind, repeat_count)


def test_sentence_names_handshapes_site_and_repetition():
    notation = parse_notation("D fi/d tip@pulse x2 | B f/u")
    assert build_sentence(notation) == "Tap a D hand on the wrist of the other flat hand twice."
    assert derive_aspect_values(notation)[Aspect.HANDS] == TWO_HANDS


def test_coded_still_touches_coded_site():
    coding = create_coding(location=Location.HEAD, minor_location="Chin", has_contact=True)
    still = create_coded_still(coding)
    assert still.is_still
    assert np.linalg.norm(compute_hands(still)[0, STRONG, 8] - [0, -0.38, -0.3]) < 0.15


def test_compound_shows_only_current_arrow():
    animation = build_animation("1 u/f 6,-3 > u3 ; 1 u/f 1,0 > i3")
    renderer = FigureRenderer(animation)

    def locate_arrow(seconds):
        with_arrow, without = (
            renderer.render_frame(seconds, (96, 96), angle=ViewAngle(), show_arrows=is_shown)
            for is_shown in (True, False)
        )
        return (with_arrow != without).any(axis=-1)

    first, last = locate_arrow(0), locate_arrow(animation.duration_seconds)
    assert first.any()
    assert last.any()
    assert not (first & last).any()


@pytest.mark.parametrize(("text", "expected"), [("V u/f 5,2 ~o", True), ("V f/d 5,-9 ~o", False)])
def test_clips_reject_notation_with_another_path(text, expected):
    assert matches_tracked_path(build_animation(text), [create_take("wlasl/1")]) == expected
