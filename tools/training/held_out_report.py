"""The accuracy on signers and glosses that a network has not seen, as docs/figures.md gives it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from signseek_engine.features.network import SignNetwork
from signseek_engine.import_formats.asl_lex_reader import map_asl_lex_coding
from signseek_engine.matching.form_model import estimate_form_model
from signseek_engine.matching.fusion import FusionWeights
from signseek_engine.metadata.description import DescriptionEstimator
from signseek_engine.phonemes.model_builder import build_model_from_phonemes
from signseek_engine.phonemes.sign_properties import merge_sign_properties
from tools.training.accuracy_report import (
    report_ablation,
    report_described_ranks,
    report_likelihoods,
    report_ranks,
)
from tools.training.clip_forms import build_clip_forms
from tools.training.clip_signs import try_extract_sign
from tools.training.fit_description import fit_description, report_description
from tools.training.fit_fusion import Candidates, fit_fusion
from tools.training.held_out_lexicons import HeldOutNetwork, build_one_example_models
from tools.training.lexicon_builder import build_catalogue_from_models
from tools.training.scored_queries import ScoredQueries
from tools.training.wlasl import read_wlasl_clips

REPORTED_SPLITS = ("test", "asl5200")
EXAMPLE_SEEDS = (1, 2, 3)  # one draw of examples is noisy
# The cues that each ablation removes.
ABLATIONS = {
    "the embedding": ("embedding", "entry", "doubt_embedding"),
    "the PaHMM": ("learned", "trajectory"),
    "MEI": ("mei",),
    "the PaHMM and MEI": ("learned", "trajectory", "mei"),
    "the prior for common words": ("common",),
}


def report_accuracy(
    data_directory: Path,
    signer_network: HeldOutNetwork,
    gloss_network: HeldOutNetwork,
    candidates: Candidates,
) -> None:
    fusion = FusionWeights.load()
    print(fusion, flush=True)
    ablations = {name: fit_fusion(candidates, cues) for name, cues in ABLATIONS.items()}
    for title, query_sets in _score_query_sets(data_directory, signer_network, gloss_network):
        report_ranks(title, query_sets, fusion.compute_fused_scores)
        report_likelihoods(title, query_sets, fusion)
        report_ablation(title, query_sets, fusion, ablations)
    _report_described_signs(gloss_network, fusion)
    _report_descriptions(gloss_network)


def _score_query_sets(
    data_directory: Path, signer_network: HeldOutNetwork, gloss_network: HeldOutNetwork
) -> Iterator[tuple[str, Sequence[ScoredQueries]]]:
    catalogue = signer_network.full_catalogue
    for split in REPORTED_SPLITS:
        clips = [clip for clip in signer_network.clips if clip.split == split]
        title = f"{split} among {len(catalogue.glosses)} entries"
        yield title, [signer_network.score_clips(clips, catalogue)]

    draws = [build_one_example_models(gloss_network.sample_examples(s)) for s in EXAMPLE_SEEDS]
    catalogues = [build_catalogue_from_models(models) for models in draws]
    for split in REPORTED_SPLITS:
        clips = gloss_network.select_clips([split], left_out=True)
        yield (
            f"{split}, new signs, one example of every sign",
            [gloss_network.score_clips(clips, catalogue) for catalogue in catalogues],
        )
    mixed_catalogue = build_catalogue_from_models(draws[0] | gloss_network.example_models)
    clips = gloss_network.select_clips(REPORTED_SPLITS, left_out=True)
    yield (
        "new signs with one example, among signs with all theirs",
        [gloss_network.score_clips(clips, mixed_catalogue)],
    )
    yield "lsa64, one signer's takes", _score_foreign_signs(data_directory, signer_network)


def _score_foreign_signs(data_directory: Path, network: HeldOutNetwork) -> list[ScoredQueries]:
    """Use each signer's takes in turn as the lexicon, and the other signers' as queries."""
    sign_network = SignNetwork(network.directory)
    clips = read_wlasl_clips(data_directory / "lsa64-tracks")
    signs = [(clip, try_extract_sign(clip, sign_network)) for clip in clips]
    query_sets = []
    for signer in sorted({clip.signer for clip in clips}):
        # One example a sign: its first usable take.
        models = {
            clip.gloss: [estimate_form_model([sign])]
            for clip, sign in reversed(signs)
            if sign and clip.signer == signer
        }
        queries = [(clip.gloss, sign) for clip, sign in signs if clip.signer != signer]
        query_sets.append(ScoredQueries.from_queries(queries, build_catalogue_from_models(models)))
    return query_sets


def _report_described_signs(network: HeldOutNetwork, fusion: FusionWeights) -> None:
    clips = network.select_clips(REPORTED_SPLITS, left_out=True)
    clips = [clip for clip in clips if clip.gloss in network.coding]
    queries = network.score_clips(clips, network.full_catalogue)
    report_described_ranks("described by ASL-LEX's coding", queries, fusion)
    typed_models = {
        gloss: models
        for gloss in network.left_out_glosses & network.coding.keys()
        if (
            models := [
                model
                for variant in network.coding[gloss]
                if (
                    model := build_model_from_phonemes(
                        merge_sign_properties(map_asl_lex_coding(variant), {}), network.inventory
                    )
                )
            ]
        )
    }
    catalogue = build_catalogue_from_models(network.example_models | typed_models)
    report_described_ranks(
        "described by four values", network.score_clips(clips, catalogue), fusion
    )


def _report_descriptions(network: HeldOutNetwork) -> None:
    clips = network.select_clips(["train"], left_out=True)
    forms = build_clip_forms(network.directory, clips)
    report_description(
        DescriptionEstimator(fit_description(network.forms, network.coding)),
        forms,
        {gloss: network.coding[gloss] for gloss in forms.keys() & network.coding.keys()},
    )
