"""Training samples for rescoring: labelled synthetic phrases with their candidate segments."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from signseek_engine.errors import NoSignError
from signseek_engine.features.network import SignNetwork
from signseek_engine.matching.form_index import FormIndex
from signseek_engine.matching.form_model import FormModels, estimate_form_model
from signseek_engine.phrases.candidates import (
    CandidateSegments,
    FrameRange,
    find_candidate_segments,
)
from signseek_engine.phrases.clip_features import PhraseClip
from signseek_engine.util.arrays import IntArray
from tools.training.lexicon_builder import BuiltForm, build_catalogue_from_models
from tools.training.phrase_augmentation import splice_augmented_phrase
from tools.training.sign_augmentation import RandomGenerator
from tools.training.synthetic_phrases import (
    SpliceSource,
    SyntheticPhrase,
    sample_phrase_sources,
    splice_phrase,
)

SINGLE_SIGN_PROBABILITY = 0.15  # that a sample is one real clip
UNAUGMENTED_PROBABILITY = 0.2  # that a sample is spliced without augmentation
# The other samples use a one-shot lexicon, like a teacher's: one example per sign.
FULL_LEXICON_PROBABILITY = 0.25
ONE_SHOT_ENTRY_COUNT_RANGE = 20, 400
MISSING_SIGN_PROBABILITY = 0.25  # that a one-shot lexicon lacks a sign of the phrase


@dataclass(frozen=True)
class PhraseTrainingSample:
    """A phrase's candidate segments and its reference labels.

    `expected_entries` has the entry index for each of `spans`, or -1 if the lexicon lacks the sign.
    """

    candidates: CandidateSegments
    spans: list[FrameRange]
    expected_entries: IntArray


def generate_phrase_samples(
    pools: Sequence[Sequence[SpliceSource]],
    forms: Mapping[str, Sequence[BuiltForm]],
    network: SignNetwork,
    sample_count: int,
    rng: RandomGenerator,
) -> Iterator[PhraseTrainingSample]:
    """Yield up to `sample_count` samples, skipping phrases in which no sign is detected.

    The signers of `pools` must be held out from `network` and from `forms`.
    """
    full_catalogue = build_catalogue_from_models(
        {gloss: [form.model for form in gloss_forms] for gloss, gloss_forms in forms.items()}
    )
    distractors = {
        gloss: _estimate_one_shot_model(gloss_forms[0], rng) for gloss, gloss_forms in forms.items()
    }

    def sample_one_shot_lexicon(sources: Sequence[SpliceSource]) -> tuple[list[str], FormIndex]:
        entry_count = round(np.exp(rng.uniform(*np.log(ONE_SHOT_ENTRY_COUNT_RANGE))))
        model_by_gloss = {
            gloss: distractors[gloss]
            for gloss in rng.permutation([*distractors])[:entry_count].tolist()
        }
        for source in sources:
            model_by_gloss.pop(source.gloss, None)
            if rng.random() > MISSING_SIGN_PROBABILITY:
                form = _find_nearest_form(forms[source.gloss], source, network)
                model_by_gloss[source.gloss] = _estimate_one_shot_model(form, rng)
        catalogue = build_catalogue_from_models(
            {gloss: [model] for gloss, model in model_by_gloss.items()}
        )
        return catalogue.glosses, catalogue.index

    for sources in sample_phrase_sources(pools, sample_count, rng):
        phrase = _synthesise_phrase(sources, rng)
        use_full_lexicon = rng.random() < FULL_LEXICON_PROBABILITY
        glosses, index = (
            (full_catalogue.glosses, full_catalogue.index)
            if use_full_lexicon
            else sample_one_shot_lexicon(sources)
        )
        expected_entries = [
            glosses.index(gloss) if gloss in glosses else -1 for gloss in phrase.glosses
        ]
        with suppress(NoSignError):
            candidates = find_candidate_segments(
                PhraseClip.from_track(phrase.track), index, network
            )
            yield PhraseTrainingSample(candidates, phrase.spans, np.array(expected_entries))


def _synthesise_phrase(sources: Sequence[SpliceSource], rng: RandomGenerator) -> SyntheticPhrase:
    variate = rng.random()
    first_source = sources[0]
    if variate < SINGLE_SIGN_PROBABILITY:
        return SyntheticPhrase(
            [first_source.gloss],
            [(first_source.span.start, first_source.span.stop)],
            first_source.poses,
        )
    return (
        splice_phrase
        if variate < SINGLE_SIGN_PROBABILITY + UNAUGMENTED_PROBABILITY
        else splice_augmented_phrase
    )(sources, rng)


def _find_nearest_form(
    forms: Sequence[BuiltForm], source: SpliceSource, network: SignNetwork
) -> BuiltForm:
    """Return the form most similar to `source`, as a teacher records the variant in use."""
    (embedding,) = network.compute_embeddings([source.poses[source.span.start : source.span.stop]])
    return max(forms, key=lambda form: float(form.model.embeddings[0] @ embedding))


def _estimate_one_shot_model(form: BuiltForm, rng: RandomGenerator) -> FormModels:
    return estimate_form_model([form.signs[rng.integers(len(form.signs))]])
