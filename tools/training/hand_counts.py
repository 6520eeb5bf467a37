"""Correction of the forms whose clips were segmented with the wrong number of hands.

Neither ASL-LEX nor the embedding decides alone: signers drop the weak hand of many signs that are
coded with two, and `OneHanded` ignores a supporting arm and every morpheme but the first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from signseek_engine.features.poses import compute_palm_centres
from signseek_engine.features.sign import SignFeatures
from signseek_engine.import_formats.asl_lex_reader import derive_stated_values
from signseek_engine.matching.form_model import estimate_form_model
from signseek_engine.metadata.description import Aspect
from signseek_engine.tracking.track import LEFT, RIGHT
from signseek_engine.util.arrays import FloatArray, compute_norms, normalise_vectors
from tools.training.asl_lex import AslLexCoding
from tools.training.lexicon_builder import BuiltForm
from tools.training.trait_regression import solve_ridge_regression

# In shoulder widths. Depths are below the shoulders. A lost hand is at its arm's wrist.
MAX_BASE_HAND_DISTANCE = 0.75  # from the strong hand
MAX_BASE_HAND_DEPTH = 1.15
MIN_RESTING_HAND_DEPTH = 0.9
MIN_TWO_HANDED_PROBABILITY = 0.45
FOLD_COUNT = 8  # a gloss is classified by a regression that has not seen its coding
RIDGE_PENALTY = 1.0


def correct_hand_counts(
    forms: Mapping[str, Sequence[BuiltForm]], coding: AslLexCoding
) -> dict[str, list[BuiltForm]]:
    """Return `forms`, with the model of each corrected one estimated again."""
    coded_two_handed = {gloss: _get_coded_two_handed(coding.get(gloss, [])) for gloss in forms}
    fold_weights = _fit_fold_weights(forms, coded_two_handed)
    corrected_forms: dict[str, list[BuiltForm]] = {}
    for gloss_index, (gloss, gloss_forms) in enumerate(forms.items()):
        for form in gloss_forms:
            probability = float(_build_input(form) @ fold_weights[gloss_index % FOLD_COUNT])
            two_handed = _decide_two_handed(form, probability, coded_two_handed[gloss])
            if two_handed != form.model.two_handed[0]:
                signs = [replace(sign, two_handed=two_handed) for sign in form.signs]
                form = replace(form, signs=signs, model=estimate_form_model(signs))
            corrected_forms.setdefault(gloss, []).append(form)
    _report_corrections(forms, corrected_forms, coded_two_handed)
    return corrected_forms


def _decide_two_handed(form: BuiltForm, probability: float, coded_two_handed: bool | None) -> bool:
    distance, depth = np.median([_measure_weak_hand(sign) for sign in form.signs], axis=0)
    is_probable = probability >= MIN_TWO_HANDED_PROBABILITY
    if not form.model.two_handed[0]:
        return bool(
            is_probable and distance <= MAX_BASE_HAND_DISTANCE and depth <= MAX_BASE_HAND_DEPTH
        )
    has_majority = sum(sign.two_handed for sign in form.signs) > max(len(form.signs) / 2, 1)
    is_resting = coded_two_handed is False and depth >= MIN_RESTING_HAND_DEPTH
    return bool(has_majority or is_probable or not is_resting)


def _measure_weak_hand(sign: SignFeatures) -> tuple[float, float]:
    """Return the weak palm's distance from the strong one when near it, and its median depth."""
    palms = compute_palm_centres(sign.poses.points)[..., :2]
    distances = compute_norms(palms[:, LEFT] - palms[:, RIGHT])
    return float(np.quantile(distances, 0.25)), float(np.median(palms[:, LEFT, 1]))


def _get_coded_two_handed(variants: Sequence[Mapping[str, str]]) -> bool | None:
    """Return whether all `variants` use two hands, or None if they differ or there are none."""
    values = {Aspect.HANDS in derive_stated_values(variant) for variant in variants}
    return values.pop() if len(values) == 1 else None


def _build_input(form: BuiltForm) -> FloatArray:
    return np.append(normalise_vectors(form.model.embeddings)[0], 1)


def _fit_fold_weights(
    forms: Mapping[str, Sequence[BuiltForm]], coded_two_handed: Mapping[str, bool | None]
) -> list[FloatArray]:
    """Regress the coded hand count on each gloss's largest form, leaving out one fold in turn."""
    inputs = np.array([_build_input(gloss_forms[0]) for gloss_forms in forms.values()])
    targets = np.array([coded_two_handed[gloss] for gloss in forms], float)  # None becomes NaN
    weights = []
    for fold in range(FOLD_COUNT):
        mask = ~np.isnan(targets) & (np.arange(len(forms)) % FOLD_COUNT != fold)
        weights.append(solve_ridge_regression(inputs[mask], targets[mask], RIDGE_PENALTY))
    return weights


def _report_corrections(
    forms: Mapping[str, Sequence[BuiltForm]],
    corrected_forms: Mapping[str, Sequence[BuiltForm]],
    coded_two_handed: Mapping[str, bool | None],
) -> None:
    for two_handed, label in [(True, "two hands"), (False, "one hand")]:
        glosses = [
            gloss
            for gloss in forms
            for old_form, new_form in zip(forms[gloss], corrected_forms[gloss], strict=True)
            if new_form is not old_form and new_form.model.two_handed[0] == two_handed
        ]
        coded_values = [coded_two_handed[gloss] for gloss in glosses]
        print(
            f"{len(glosses)} forms corrected to {label}; ASL-LEX agrees with "
            f"{coded_values.count(two_handed)} and contradicts {coded_values.count(not two_handed)}"
            f": {', '.join(glosses)}",
            flush=True,
        )
