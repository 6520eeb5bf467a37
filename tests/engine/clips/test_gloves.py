"""The error for a rendered signer whose gloves defeat the hand networks."""

import cv2
import pytest

from signseek_engine.clips.clip import read_clip
from signseek_engine.errors import NoSignError
from signseek_engine.tracking.track import get_hand_points
from tests.support.signs import SYNTHETIC_SIGNS, generate_sign_points
from tests.support.videos import (
    SHOULDER_CENTRE_PIXELS,
    SHOULDER_WIDTH_PIXELS,
    render_signer_frame,
    write_video,
)

GLOVE_COLOUR = (255, 20, 140)


def render_gloved_frame(points):
    image = render_signer_frame(points, draw_hands=False)
    for hand in get_hand_points(points):
        pixels = (hand[:, :2] * SHOULDER_WIDTH_PIXELS + SHOULDER_CENTRE_PIXELS).astype("int32")
        cv2.fillConvexPoly(image, cv2.convexHull(pixels), GLOVE_COLOUR)
    return image


@pytest.mark.slow
def test_error_for_gloved_signer_mentions_gloves(tmp_path):
    images = [*map(render_gloved_frame, generate_sign_points(SYNTHETIC_SIGNS["wave"]))]
    with pytest.raises(NoSignError, match="Take off any gloves"):
        read_clip(write_video(tmp_path / "a.mp4", images)).extract_sign()
