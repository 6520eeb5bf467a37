"""Lexicons and queries for the two networks that exist to measure the released one."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np

from signseek_engine.features.network import SignNetwork
from signseek_engine.features.sign import SignFeatures
from signseek_engine.lexicon.queries.catalogue import SearchCatalogue
from signseek_engine.matching.form_model import FormModels, estimate_form_model
from signseek_engine.phonemes.inventory import PhonemeInventory
from tools.training.asl_lex import AslLexCoding
from tools.training.clip_forms import build_clip_forms
from tools.training.clip_signs import load_clip_signs
from tools.training.coded_signs import merge_coded_signs, predict_coded_signs
from tools.training.described_forms import DescribedForm
from tools.training.fit_phonemes import fit_phonemes
from tools.training.job import TrainingJob
from tools.training.lexicon_builder import BuiltForm, build_catalogue_from_models
from tools.training.scored_queries import ScoredQueries
from tools.training.subsets import Subset, select_left_out_glosses, select_subset_clips
from tools.training.wlasl import WlaslClip

ModelsByGloss = dict[str, list[FormModels]]


class HeldOutNetwork:
    """The network of `subset`, with the forms of the clips that it was trained on."""

    def __init__(self, job: TrainingJob, subset: Subset) -> None:
        self.directory = job.work_directory / subset
        self.clips = job.load_clips()
        self.coding: AslLexCoding = job.load_coding()
        self.left_out_glosses = select_left_out_glosses(self.clips)
        self._subset = subset

    @cached_property
    def forms(self) -> dict[str, list[BuiltForm]]:
        return build_clip_forms(self.directory, select_subset_clips(self.clips, self._subset))

    @cached_property
    def example_models(self) -> ModelsByGloss:
        return _get_models_by_gloss(self.forms)

    @cached_property
    def inventory(self) -> PhonemeInventory:
        return fit_phonemes(self.forms, self.coding)

    @cached_property
    def coded_signs(self) -> list[DescribedForm]:
        network = SignNetwork(self.directory)
        return predict_coded_signs(self.coding, self.forms, self.inventory, network)

    @cached_property
    def full_catalogue(self) -> SearchCatalogue:
        """The forms with examples and the described ones, as in the built-in lexicon."""
        forms, described_forms = merge_coded_signs(self.forms, self.coded_signs)
        models = _get_models_by_gloss(forms)
        for form in described_forms:
            models.setdefault(form.gloss, []).append(form.model)
        return build_catalogue_from_models(models)

    def select_clips(self, splits: Collection[str], *, left_out: bool) -> list[WlaslClip]:
        """Return the clips of `splits` whose gloss is, or is not, one of the left-out glosses."""
        return [
            clip
            for clip in self.clips
            if clip.split in splits
            and (clip.gloss in self.left_out_glosses) == left_out
            and not clip.id.startswith("letters/")
        ]

    def sample_examples(
        self, seed: int, excluded_signers: Collection[str] = ()
    ) -> dict[str, tuple[WlaslClip, SignFeatures]]:
        """Return one random `train` clip of each WLASL gloss that has one, with its features."""
        rng = np.random.default_rng(seed)
        sampled_examples = {}
        for gloss, examples in self._train_examples.items():
            candidates = [
                (clip, sign) for clip, sign in examples if clip.signer not in excluded_signers
            ]
            if candidates:
                sampled_examples[gloss] = candidates[rng.integers(len(candidates))]
        return sampled_examples

    def score_clips(self, clips: Sequence[WlaslClip], catalogue: SearchCatalogue) -> ScoredQueries:
        signs = load_clip_signs(clips, self.directory)
        queries = zip((clip.gloss for clip in clips), signs, strict=True)
        return ScoredQueries.from_queries(queries, catalogue)

    @cached_property
    def _train_examples(self) -> dict[str, list[tuple[WlaslClip, SignFeatures]]]:
        clips = [c for c in self.clips if c.split == "train" and c.id.startswith("wlasl/")]
        examples = defaultdict(list)
        for clip, sign in zip(clips, load_clip_signs(clips, self.directory), strict=True):
            if sign:
                examples[clip.gloss].append((clip, sign))
        return examples


def build_one_example_models(
    examples: Mapping[str, tuple[WlaslClip, SignFeatures]],
) -> ModelsByGloss:
    return {gloss: [estimate_form_model([sign])] for gloss, (_, sign) in examples.items()}


def _get_models_by_gloss(forms: Mapping[str, Sequence[BuiltForm]]) -> ModelsByGloss:
    return {gloss: [form.model for form in gloss_forms] for gloss, gloss_forms in forms.items()}
