"""The stages that fit the fusion and rescoring weights, and report the accuracy.

No weight is fitted on `test`, asl5200-tracks or lsa64-tracks.
"""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import numpy as np

from signseek_engine.features.network import SignNetwork
from signseek_engine.matching.fusion import FusionWeights
from signseek_engine.phrases.rescoring import RescoringWeights
from signseek_resources import FUSION_WEIGHTS_PATH, PHRASE_WEIGHTS_PATH
from tools.training.fit_fusion import Candidates, fit_fusion
from tools.training.fit_rescoring import fit_rescoring
from tools.training.held_out_lexicons import HeldOutNetwork, build_one_example_models
from tools.training.held_out_report import report_accuracy
from tools.training.job import TrainingJob
from tools.training.lexicon_builder import build_catalogue_from_models
from tools.training.phrase_samples import generate_phrase_samples
from tools.training.subsets import Subset
from tools.training.synthetic_phrases import group_sources_by_signer

RESCORING_SAMPLE_COUNT = 1500  # synthetic phrases
# The assumed fraction of lookups that are for a described sign. It is well below their share of
# the entries: they are rarer words, and are also shown in a row of their own.
DESCRIBED_SIGN_PRIOR = 0.005
# The same for the fifth of the entries that stand for a user's own, which are looked up more.
NEW_SIGN_PRIOR = 0.35
_NEW_SIGN_QUERY_STRIDE = 2  # more queries do not change the weights


def write_fusion_weights(job: TrainingJob) -> None:
    signer_network = HeldOutNetwork(job, Subset.TRAIN)
    gloss_network = HeldOutNetwork(job, Subset.LEFT_OUT)
    candidates = collect_candidates(signer_network, gloss_network)
    _write_weights(fit_fusion(candidates), FUSION_WEIGHTS_PATH)
    report_accuracy(job.data_directory, signer_network, gloss_network, candidates)


def write_rescoring_weights(job: TrainingJob) -> None:
    network = HeldOutNetwork(job, Subset.TRAIN)
    pools = group_sources_by_signer(clip for clip in network.clips if clip.split == "val")
    rng = np.random.default_rng(0)
    samples = generate_phrase_samples(
        pools, network.forms, SignNetwork(network.directory), RESCORING_SAMPLE_COUNT, rng
    )
    _write_weights(fit_rescoring([*samples], rng), PHRASE_WEIGHTS_PATH)


def collect_candidates(signer_network: HeldOutNetwork, gloss_network: HeldOutNetwork) -> Candidates:
    """Score queries in the built-in lexicon, in one with a user's signs, and in a teacher's own.

    Each kind of entry gets the share of its lexicon's queries that its prior calls for. A query's
    signer has no example in its lexicon: the PaHMM and MEI would match that signer's other signs,
    and get too little weight. The described signs are an exception, as `val` has too few.
    """
    validation_clips = [clip for clip in signer_network.clips if clip.split == "val"]
    known_clips = gloss_network.select_clips(["val"], left_out=False)
    new_clips = gloss_network.select_clips(["train", "val"], left_out=True)
    new_validation_clips = [clip for clip in new_clips if clip.split == "val"]
    signer_counts = Counter(clip.signer for clip in new_clips if clip.split == "train")
    # Every second signer by clip count, so that queries and examples are similar in number.
    query_signers = {signer for signer, _ in signer_counts.most_common()[1::2]}
    other_signer_clips = [clip for clip in new_clips if clip.signer in query_signers]
    examples = gloss_network.sample_examples(seed=0, excluded_signers=query_signers)
    one_example_models = build_one_example_models(examples)
    own_catalogue = build_catalogue_from_models(one_example_models)
    mixed_catalogue = build_catalogue_from_models(one_example_models | gloss_network.example_models)
    return Candidates.from_queries(
        [
            (signer_network.score_clips(validation_clips, signer_network.full_catalogue), 1),
            (
                gloss_network.score_clips(
                    new_clips[::_NEW_SIGN_QUERY_STRIDE], gloss_network.full_catalogue
                ),
                DESCRIBED_SIGN_PRIOR,
            ),
            (gloss_network.score_clips(known_clips, mixed_catalogue), 1 - NEW_SIGN_PRIOR),
            (gloss_network.score_clips(new_validation_clips, mixed_catalogue), NEW_SIGN_PRIOR),
            (
                gloss_network.score_clips(new_validation_clips + other_signer_clips, own_catalogue),
                1,
            ),
        ]
    )


def _write_weights(weights: FusionWeights | RescoringWeights, path: Path) -> None:
    path.write_text(json.dumps(asdict(weights), indent=2) + "\n", encoding="utf-8")
