import numpy as np
import pytest

from signseek_engine.spelling.incremental import IncrementalSpellingReader
from signseek_engine.tracking.track import mirror_points
from tests.support.spelling import generate_spelled_points

FRAME_RATE = 6


@pytest.mark.slow
@pytest.mark.parametrize(("right_text", "left_text"), [("bali", "y"), ("l", "iby")])
def test_change_of_hand_loses_no_letter(right_text, left_text):
    right_points = generate_spelled_points(right_text, FRAME_RATE)[:-2]
    left_points = mirror_points(generate_spelled_points(left_text, FRAME_RATE))[2:]
    reader = IncrementalSpellingReader()
    for index, points in enumerate(np.concatenate([right_points, left_points])):
        reader.add_frame(index / FRAME_RATE, points)
    assert reader.text == right_text + left_text
