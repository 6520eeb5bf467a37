import numpy as np
import pytest

from signseek_engine.clips.clip import get_sign_network
from signseek_engine.features.network_input import _compute_time_gradient, _find_adjacent_frames
from signseek_engine.features.poses import PoseSequence, normalise_track
from signseek_engine.util.arrays import normalise_vectors
from tests.support.signs import make_sign_track


@pytest.fixture
def asymmetric_poses():
    poses = normalise_track(make_sign_track("open"))
    generator = np.random.default_rng(0)
    return PoseSequence(
        poses.points + generator.normal(0, 0.05, poses.points.shape).astype(np.float32),
        generator.uniform(0.5, 1, poses.hand_visibility.shape).astype(np.float32),
    )


def test_time_gradient_equals_numpy_gradient_of_each_sequence():
    values = np.random.default_rng(0).normal(size=(2, 12, 2, 3))
    expected = [np.gradient(sequence, axis=1) for sequence in np.split(values, [2, 7], axis=1)]
    gradient = _compute_time_gradient(*_find_adjacent_frames(12, [2, 7]), values)
    np.testing.assert_allclose(gradient, np.concatenate(expected, axis=1))


def test_mirrored_embedding_is_mean_over_sign_and_mirror_image(asymmetric_poses):
    network = get_sign_network()
    embeddings = network.compute_embeddings([asymmetric_poses, asymmetric_poses.to_mirrored()])
    np.testing.assert_allclose(
        network.compute_embedding(asymmetric_poses, include_mirrored=True),
        normalise_vectors(embeddings.mean(axis=0)),
        atol=1e-5,
    )


def test_combined_inference_equals_separate_calls(asymmetric_poses):
    network = get_sign_network()
    context_poses, sign_poses = asymmetric_poses[6:-6], asymmetric_poses[9:-9]
    frame_features, embedding = network.compute_frame_features_and_embedding(
        context_poses, sign_poses, include_mirrored=True
    )
    np.testing.assert_allclose(
        frame_features, network.compute_frame_features(context_poses), atol=1e-5
    )
    np.testing.assert_allclose(
        embedding, network.compute_embedding(sign_poses, include_mirrored=True), atol=1e-5
    )
