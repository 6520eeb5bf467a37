"""Hand counts, described forms and rounding in the built-in lexicon."""

from dataclasses import replace

import numpy as np
import pytest

from signseek_engine.features.poses import PoseSequence
from signseek_engine.matching.form_model import FormModels, estimate_form_model
from signseek_engine.tracking.track import HAND_SLICES, LEFT, RIGHT
from tests.support.described import make_coding
from tests.support.lexicons import make_sign_recording
from tools.training.hand_counts import correct_hand_counts
from tools.training.lexicon_builder import BuiltForm
from tools.training.model_rounding import round_model


@pytest.mark.parametrize(
    ("sign_type", "weak_hand_offset", "seen_flags", "expected"),
    [
        ("AsymmetricalSameHandshape", 0.3, [False], True),
        ("AsymmetricalSameHandshape", 2, [False], False),  # the signer drops the weak hand
        ("OneHanded", 0.3, [False], False),
        ("OneHanded", 2, [True, False], False),
        ("OneHanded", 2, [True, True], True),  # a supporting arm
    ],
)
def test_hand_count_changes_only_if_tracks_and_coding_agree(
    sign_type, weak_hand_offset, seen_flags, expected
):
    sign = make_sign_recording("tap").sign
    points = sign.poses.points.copy()
    points[:, HAND_SLICES[LEFT]] = points[:, HAND_SLICES[RIGHT]] + [0, weak_hand_offset, 0]
    poses = PoseSequence(points, sign.poses.hand_visibility)
    signs = [replace(sign, poses=poses, two_handed=flag) for flag in seen_flags]
    forms = dict.fromkeys("ab", (BuiltForm(signs, estimate_form_model(signs)),))
    coding = {gloss: [make_coding("A") | {"SignType": sign_type}] for gloss in forms}
    assert correct_hand_counts(forms, coding)["a"][0].model.two_handed[0] == expected


def test_rounding_keeps_the_model_and_reduces_its_distinct_values():
    model = estimate_form_model([make_sign_recording("circle").sign])
    rounded = FormModels.from_bytes(round_model(model).to_bytes())
    assert rounded.embeddings[0] @ model.embeddings[0] == pytest.approx(1, abs=0.005)
    assert np.allclose(rounded.learned_chains.means, model.learned_chains.means, atol=0.01)
    assert np.allclose(rounded.hand_meis, model.hand_meis, atol=0.04)
    assert len(np.unique(rounded.learned_chains.means)) <= 129
