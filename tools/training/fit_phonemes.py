"""Training of the phoneme inventory on the clips whose glosses ASL-LEX has coded."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from signseek_engine.features.hand_geometry import compute_palm_axes
from signseek_engine.features.network import EMBEDDING_SIZE
from signseek_engine.features.sign import STRONG, WEAK, SignFeatures
from signseek_engine.import_formats.asl_lex_reader import map_asl_lex_coding
from signseek_engine.phonemes.inventory import (
    HANDSHAPE_AXIS_COUNT,
    ORIENTATION_AXIS_COUNT,
    PhonemeInventory,
    list_traits,
    split_into_channels,
)
from signseek_engine.phonemes.sign_properties import merge_sign_properties
from signseek_engine.phonemes.transcription import (
    IDLE_HAND_TRANSCRIPTION,
    PhonemeChannel,
    SignProperties,
    transcribe_sign,
)
from signseek_engine.tracking.track import HAND_SLICES, RIGHT
from signseek_engine.util.arrays import FloatArray, normalise_vectors
from tools.training.asl_lex import AslLexCoding
from tools.training.baum_welch import Utterance, reestimate_phonemes
from tools.training.lexicon_builder import BuiltForm
from tools.training.trait_regression import (
    compute_shrinkage_matrix,
    encode_traits,
    index_shared_traits,
    solve_ridge_regression,
)

MEI_COMPONENT_COUNT = 32  # a description predicts no finer detail

# A gloss, one of its variants, and that variant's clips.
CodedVariant = tuple[str, SignProperties, list[SignFeatures]]


def fit_phonemes(
    forms: Mapping[str, Sequence[BuiltForm]], coding: AslLexCoding
) -> PhonemeInventory:
    coded_variants = _group_by_variant(forms, coding)
    axes = _fit_feature_axes(coded_variants)
    utterances = defaultdict(list)
    for gloss, properties, clips in coded_variants:
        strong, weak = transcribe_sign(properties)
        for sign in clips:
            channels = split_into_channels(sign.trajectory, sign.learned, axes)
            # A signer may omit the weak hand of a sign that is coded as two-handed.
            for hand, transcription in (
                (STRONG, strong),
                (WEAK, weak if sign.two_handed else IDLE_HAND_TRANSCRIPTION),
            ):
                for channel, frames in channels.items():
                    utterances[channel].append(
                        Utterance(gloss, transcription[channel], frames[:, hand])
                    )

    meis = np.stack([_average_meis(clips) for *_, clips in coded_variants])
    basis = _compute_principal_axes(meis, MEI_COMPONENT_COUNT).T
    targets = np.hstack([_average_embeddings(coded_variants), meis @ basis.T])
    full_and_reduced_codings = [
        (gloss, coded_properties)
        for gloss, properties, _ in coded_variants
        for coded_properties in (
            properties,
            merge_sign_properties(map_asl_lex_coding(properties), {}),
        )
    ]
    traits, weights = _fit_ridge_regression(full_and_reduced_codings, np.repeat(targets, 2, axis=0))
    predicted = (
        _encode_properties([properties for _, properties, _ in coded_variants], traits) @ weights
    )
    weights[:, :EMBEDDING_SIZE] @= compute_shrinkage_matrix(
        (targets - predicted)[:, :EMBEDDING_SIZE]
    )
    return PhonemeInventory(
        {channel: reestimate_phonemes(utterances[channel]) for channel in PhonemeChannel},
        axes,
        traits,
        weights,
        basis,
    )


def _average_meis(clips: Iterable[SignFeatures]) -> FloatArray:
    meis: FloatArray = np.mean(
        [np.append(sign.figure_mei, sign.hand_meis) for sign in clips], axis=0
    )
    return meis


def _group_by_variant(
    forms: Mapping[str, Sequence[BuiltForm]], coding: AslLexCoding
) -> list[CodedVariant]:
    """Assign each clip, whose variant is unlabelled, to the one that best predicts it."""
    clips_by_gloss = {
        gloss: [sign for form in gloss_forms for sign in form.signs]
        for gloss, gloss_forms in forms.items()
        if gloss in coding
    }
    unambiguous_variants = [
        (gloss, merge_sign_properties({}, coding[gloss][0]), gloss_clips)
        for gloss, gloss_clips in clips_by_gloss.items()
        if len(coding[gloss]) == 1
    ]
    traits, weights = _fit_ridge_regression(
        [(gloss, properties) for gloss, properties, _ in unambiguous_variants],
        _average_embeddings(unambiguous_variants),
    )
    coded_variants = []
    for gloss, gloss_clips in clips_by_gloss.items():
        variants = [merge_sign_properties({}, variant_coding) for variant_coding in coding[gloss]]
        predicted = normalise_vectors(_encode_properties(variants, traits) @ weights)
        variant_indices = [int((predicted @ sign.embedding).argmax()) for sign in gloss_clips]
        for index in sorted(set(variant_indices)):
            variant_clips = [
                sign
                for sign, variant_index in zip(gloss_clips, variant_indices, strict=True)
                if variant_index == index
            ]
            coded_variants.append((gloss, variants[index], variant_clips))
    return coded_variants


def _average_embeddings(coded_variants: Sequence[CodedVariant]) -> FloatArray:
    return np.stack(
        [np.mean([sign.embedding for sign in clips], axis=0) for *_, clips in coded_variants]
    )


def _fit_ridge_regression(
    signs: Sequence[tuple[str, SignProperties]], targets: FloatArray
) -> tuple[dict[str, int], FloatArray]:
    traits = index_shared_traits((gloss, list_traits(properties)) for gloss, properties in signs)
    inputs = _encode_properties([properties for _, properties in signs], traits)
    return traits, solve_ridge_regression(inputs, targets)


def _encode_properties(signs: Sequence[SignProperties], traits: dict[str, int]) -> FloatArray:
    return encode_traits([list_traits(properties) for properties in signs], traits)


def _fit_feature_axes(coded_variants: Sequence[CodedVariant]) -> FloatArray:
    """Return a rotation of the learned features: handshape axes first, then orientation axes."""
    clips = [
        (properties["Handshape"], sign)
        for _, properties, gloss_clips in coded_variants
        for sign in gloss_clips
    ]
    features = np.stack([sign.learned[:, STRONG].mean(axis=0) for _, sign in clips])
    features -= features.mean(axis=0)
    handshapes = np.array([label for label, _ in clips])
    means = {label: features[handshapes == label].mean(axis=0) for label in np.unique(handshapes)}
    handshape_axes = _compute_principal_axes(
        np.stack([means[label] for label in handshapes]), HANDSHAPE_AXIS_COUNT
    )

    palm_axes = [
        compute_palm_axes(sign.poses.points[:, HAND_SLICES[RIGHT]], RIGHT) for _, sign in clips
    ]
    orientations = np.stack([palm.mean(axis=0).ravel() for palm in palm_axes])
    residuals = features - features @ handshape_axes @ handshape_axes.T
    orientation_axes = _compute_principal_axes(orientations.T @ residuals, ORIENTATION_AXIS_COUNT)
    return np.linalg.qr(np.hstack([handshape_axes, orientation_axes]), "complete").Q


def _compute_principal_axes(rows: FloatArray, axis_count: int) -> FloatArray:
    """Return the uncentred principal axes of `rows` as columns, the largest first."""
    axes: FloatArray = np.linalg.eigh(rows.T @ rows).eigenvectors[:, ::-1][:, :axis_count]
    return axes
