"""Measure the accuracy of Compare's feedback, on real signs and with one injected error.

    python -m tools.benchmarks.comparison_feedback ../shared/data --split test

Forms are built from the `train` signers, and attempts are other signers' clips of the same form.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from signseek_engine.clips.attempt import Attempt
from signseek_engine.comparison.alignment import AlignedSign, align_model, align_sign, align_sketch
from signseek_engine.comparison.compare import compare_attempt_with_example
from signseek_engine.comparison.feedback import SignParameter
from signseek_engine.errors import NoSignError
from signseek_engine.features.network import SignNetwork
from signseek_engine.features.poses import PoseSequence
from signseek_engine.features.sign import extract_right_handed_poses, extract_sign_features
from signseek_engine.matching.clustering import cluster_into_forms, find_matching_form_index
from signseek_engine.matching.form_model import FormModels, estimate_form_model
from signseek_engine.tracking.track import HAND_SLICES, RIGHT, Track
from signseek_engine.util.arrays import FloatArray
from signseek_resources import SIGN_NETWORK_DIRECTORY
from tools.benchmarks import error_injection
from tools.training.asl_lex import read_asl_lex_coding
from tools.training.sketch_averaging import build_average_sketch
from tools.training.synthetic_phrases import convert_poses_to_track
from tools.training.wlasl import read_wlasl_clips

VERDICT_LABELS = ["Close", "Not quite", *SignParameter]
MIN_ROTATED_PATH_EXTENT = 0.5  # In shoulder widths. Rotation barely changes a smaller movement.


def count_verdicts(
    data_directory: Path, split: str, clip_count: int, network: SignNetwork
) -> dict[str, Counter[str]]:
    """Count the verdict labels for each combination of example kind and attempt kind."""
    all_clips = read_wlasl_clips(data_directory / "wlasl-tracks")
    rng = random.Random(0)
    coding = read_asl_lex_coding(data_directory / "formats/asl-lex/signdata.csv")
    queries = [
        clip for clip in all_clips if clip.split == split and len(coding.get(clip.gloss, [])) == 1
    ]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    previous_attempts: list[tuple[str, Attempt]] = []
    for clip in rng.sample(queries, min(clip_count, len(queries))):
        training_tracks = [
            clip.track for clip in all_clips if clip.split == "train" and clip.gloss == clip.gloss
        ]
        with suppress(NoSignError):
            correct_attempt = _create_attempt(clip.track, network)
            form = _build_matching_form(
                correct_attempt,
                [_create_attempt(track, network) for track in training_tracks],
                network,
            )
            if form is None:
                continue
            handshape = coding[clip.gloss][0]["Handshape"]
            other_attempts = [
                other_attempt
                for other_handshape, other_attempt in previous_attempts
                if other_handshape != handshape
            ]
            previous_attempts.append((handshape, correct_attempt))
            attempts = {"right": correct_attempt}
            if other_attempts:
                attempts["another sign"] = other_attempt = rng.choice(other_attempts)
                hand = other_attempt.sign.poses.points[
                    len(other_attempt.sign.poses) // 2, HAND_SLICES[RIGHT]
                ]
                for name, poses in _inject_errors(correct_attempt, hand):
                    attempts[name] = _create_attempt(convert_poses_to_track(poses), network)
            model, examples = form
            for kind, example in examples.items():
                for name, attempt in attempts.items():
                    verdict = compare_attempt_with_example(attempt, example, model).verdict
                    label = verdict.parameter or ("Close" if verdict.is_close else "Not quite")
                    counts[f"{kind}: {name}"][label] += 1
    return counts


def _create_attempt(track: Track, network: SignNetwork) -> Attempt:
    return Attempt(track, extract_sign_features(track, network))


def _build_matching_form(
    attempt: Attempt, examples: Sequence[Attempt], network: SignNetwork
) -> tuple[FormModels, dict[str, AlignedSign]] | None:
    """Return the largest form's model and one example of each kind, if `attempt` matches it."""
    group = [
        examples[index]
        for index in cluster_into_forms(np.stack([example.sign.embedding for example in examples]))[
            0
        ]
    ]
    signs = [member.sign for member in group]
    model = estimate_form_model(signs)
    average = build_average_sketch(signs, two_handed=bool(model.two_handed[0]))
    if (
        average is None
        or find_matching_form_index(attempt.sign.embedding, model.embeddings) is None
    ):
        return None
    return model, {
        "sketch": align_sketch(average[0], model, network),
        "video": align_sign(group[0].sign, group[0].track, model),
        "model": align_model(model),
    }


def _inject_errors(attempt: Attempt, other_hand: FloatArray) -> Iterator[tuple[str, PoseSequence]]:
    poses, span = extract_right_handed_poses(attempt.track)
    yield "another handshape", error_injection.replace_handshape(poses, other_hand)
    yield "palm turned over", error_injection.flip_strong_palm(poses)
    for distance in (0.35, 0.6):
        yield (
            f"{distance} higher or lower",
            error_injection.shift_sign_vertically(poses, span, distance),
        )
    yield "a sweep of 0.8 added", error_injection.add_lateral_sweep(poses, span, 0.8)
    if np.ptp(attempt.sign.trajectory[2:-2, 0, :2], axis=0).max() > MIN_ROTATED_PATH_EXTENT:
        yield "path at right angles", error_injection.rotate_strong_hand_path(poses, span)
    if span.two_handed:
        yield "weak hand dropped", error_injection.remove_weak_hand(poses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test", choices=["val", "test"])
    parser.add_argument("--clips", type=int, default=400)
    parser.add_argument("--network", type=Path, default=SIGN_NETWORK_DIRECTORY)
    arguments = parser.parse_args()
    counts = count_verdicts(
        arguments.data, arguments.split, arguments.clips, SignNetwork(arguments.network)
    )
    print(f"{'% of answers':32}{'clips':>6}", *(f"{label:>11}" for label in VERDICT_LABELS))
    for name, label_counts in sorted(counts.items()):
        percentages = (
            f"{100 * label_counts[label] / label_counts.total():11.0f}" for label in VERDICT_LABELS
        )
        print(f"{name:32}{label_counts.total():6}", *percentages)


if __name__ == "__main__":
    main()
