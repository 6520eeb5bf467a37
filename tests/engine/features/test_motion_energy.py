import cv2
import numpy as np
import pytest

from signseek_engine.clips.clip import TrackedClip
from signseek_engine.features.hand_motion_energy import TIME_SEGMENT_COUNT, compute_hand_meis
from signseek_engine.features.motion_energy import (
    MEI_SIDE_PIXELS,
    compute_motion_energy,
    compute_pixel_mei,
)
from signseek_engine.features.poses import BodyCoordinateSystem
from signseek_engine.matching.mei import MeiScorer
from tests.support.signs import (
    SYNTHETIC_SIGNS,
    SyntheticSign,
    generate_sign_points,
    make_sign_track,
    make_track_from_points,
)


def compute_correlation(first_image, second_image):
    return MeiScorer(first_image[None], np.array([0]), 1).compute_scores(second_image[None])[0]


def render_pixel_mei(gloss, face_position=(120, 60), shoulder_width=50):
    """Return the pixel MEI of a disc that follows a sign's wrist path. Lengths are in pixels."""
    frames = np.zeros((16, 240, 320), np.uint8)
    for frame, progress in zip(frames, np.linspace(0, 1, len(frames)), strict=True):
        centre = face_position + shoulder_width * np.add(
            SYNTHETIC_SIGNS[gloss].wrist_path(progress), [0, 0.6]
        )
        cv2.circle(frame, centre.round().astype(int).tolist(), round(shoulder_width / 12), 200, -1)
    body = BodyCoordinateSystem(np.zeros(2), shoulder_width / 240, 0, np.array(face_position) / 240)
    return compute_pixel_mei(list(frames), body)


def test_motion_energy_matches_manual_calculation():
    # A bright spot crosses the first four pixels. The last pixel flickers.
    frames = np.array(
        [[200, 0, 0, 0, 10], [0, 200, 0, 0, 40], [0, 0, 200, 0, 20], [0, 0, 0, 200, 25]], np.uint8
    )
    assert compute_motion_energy(frames[:, None]).tolist() == [[0, 200, 200, 0, 20 + 5]]


def test_brightness_step_has_no_motion_energy():
    assert not compute_motion_energy(np.uint8([0, 0, 90, 90]).reshape(4, 1, 1)).any()


@pytest.mark.parametrize(("face_position", "shoulder_width"), [((220, 100), 50), ((160, 50), 100)])
def test_pixel_mei_is_invariant_to_position_and_scale(face_position, shoulder_width):
    transformed_mei = render_pixel_mei("circle", face_position, shoulder_width)
    assert compute_correlation(render_pixel_mei("circle"), transformed_mei) > 0.97
    assert compute_correlation(render_pixel_mei("wave"), transformed_mei) < 0.2


def test_figure_mei_is_invariant_to_position_and_scale():
    transformed_mei = (
        TrackedClip(
            make_track_from_points(
                generate_sign_points(SYNTHETIC_SIGNS["circle"]), (0.2, 0.7), 0.11
            )
        )
        .extract_sign()
        .figure_mei
    )
    assert (
        compute_correlation(
            TrackedClip(make_sign_track("circle")).extract_sign().figure_mei, transformed_mei
        )
        > 0.99
    )
    assert (
        compute_correlation(
            TrackedClip(make_sign_track("wave")).extract_sign().figure_mei, transformed_mei
        )
        < 0.5
    )


def test_form_score_is_correlation_of_best_example():
    first, second, query = np.random.default_rng(0).random((3, MEI_SIDE_PIXELS, MEI_SIDE_PIXELS))
    scorer = MeiScorer(np.stack([first, 3 * query + 1, second]), np.array([0, 0, 2]), 3)
    pearson = np.corrcoef(second.ravel(), query.ravel())[0, 1]
    assert scorer.compute_scores(query[None]) == pytest.approx([1, -np.inf, pearson], abs=1e-5)


def extract_hand_meis(sign):
    return TrackedClip(make_track_from_points(generate_sign_points(sign))).extract_sign().hand_meis


def test_hand_meis_distinguish_direction_and_handshape():
    def get_wrist_position(progress):
        return -0.2 - 0.7 * progress, 0.1

    forward = extract_hand_meis(SyntheticSign(get_wrist_position))
    backward = extract_hand_meis(SyntheticSign(lambda progress: get_wrist_position(1 - progress)))
    fist = extract_hand_meis(SyntheticSign(get_wrist_position, finger_curls=(1, 1, 1, 1, 1)))
    location_layers = slice(TIME_SEGMENT_COUNT)
    finger_layers = slice(TIME_SEGMENT_COUNT, None)
    assert compute_correlation(
        forward[location_layers], backward[location_layers]
    ) < compute_correlation(forward[location_layers], fist[location_layers])
    assert compute_correlation(forward[finger_layers], fist[finger_layers]) < 0.9
    assert compute_correlation(forward[finger_layers], backward[finger_layers]) > 0.95


def test_flipped_hand_meis_match_mirrored_sign():
    sign = TrackedClip(make_sign_track("circle", noise=0.004)).extract_sign()
    mirrored = compute_hand_meis(sign.poses.to_mirrored())
    assert compute_correlation(mirrored, sign.hand_meis[..., ::-1]) > 0.99
    assert compute_correlation(mirrored, sign.hand_meis) < 0.2
