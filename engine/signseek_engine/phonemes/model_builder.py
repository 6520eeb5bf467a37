"""Construction of a form model from a sign's description, without an example."""

import numpy as np

from signseek_engine.features.hand_motion_energy import HAND_MEI_SHAPE
from signseek_engine.features.motion_energy import MEI_SIDE_PIXELS
from signseek_engine.features.network import EMBEDDING_SIZE
from signseek_engine.matching.form_model import MODEL_SIZE_BYTES, FormModels
from signseek_engine.matching.pahmm import BASE_HAND_WEIGHT, PRIOR_TRANSITIONS, STATE_COUNT
from signseek_engine.phonemes.inventory import (
    ChannelPhonemes,
    PhonemeInventory,
    list_traits,
    merge_channels,
)
from signseek_engine.phonemes.transcription import (
    HANDSHAPE_KEY,
    LOCATION_KEY,
    PASSIVE_ARM,
    Phoneme,
    SignProperties,
    has_base_hand,
    is_two_handed,
    transcribe_sign,
)
from signseek_engine.util.arrays import FloatArray, normalise_vectors

REQUIRED_PROPERTIES = LOCATION_KEY, HANDSHAPE_KEY  # without both, too many signs match


def build_model_from_phonemes(
    sign_properties: SignProperties, inventory: PhonemeInventory
) -> FormModels | None:
    """Return a model with no examples, or None if any of `REQUIRED_PROPERTIES` is missing."""
    if not all(name in sign_properties for name in REQUIRED_PROPERTIES):
        return None
    record = np.zeros_like(FormModels.from_bytes(bytes(MODEL_SIZE_BYTES)).records)
    for hand, transcription in enumerate(transcribe_sign(sign_properties)):
        state_means = {
            channel: _build_state_means(inventory.channels[channel], phonemes)
            for channel, phonemes in transcription.items()
        }
        trajectory, learned = merge_channels(state_means, inventory.feature_rotation)
        record["trajectory_means"][0, hand] = trajectory
        record["learned_means"][0, hand] = learned
    record["trajectory_moves"] = record["learned_moves"] = PRIOR_TRANSITIONS
    if is_two_handed(sign_properties):
        record["two_handed_examples"] = 1
        record["weak_weight"] = BASE_HAND_WEIGHT if has_base_hand(sign_properties) else 1
    elif PASSIVE_ARM in sign_properties:
        record["two_handed_examples"] = 1  # for the hands filter; the weak hand has no weight

    trait_rows = [
        inventory.trait_indices[trait]
        for trait in list_traits(sign_properties)
        if trait in inventory.trait_indices
    ]
    embedding, image_coefficients = np.split(
        inventory.trait_vectors[trait_rows].sum(axis=0), [EMBEDDING_SIZE]
    )
    record["embedding"] = normalise_vectors(embedding)
    figure_mei, hand_meis = np.split(
        (image_coefficients @ inventory.image_basis).clip(min=0), [MEI_SIDE_PIXELS**2]
    )
    record["figure_mei"] = _quantise_images(figure_mei.reshape(MEI_SIDE_PIXELS, MEI_SIDE_PIXELS))
    record["hand_meis"] = _quantise_images(hand_meis.reshape(HAND_MEI_SHAPE))
    return FormModels(record)


def compute_resampling_weights(durations: FloatArray, part_count: int) -> FloatArray:
    """Return weights that resample consecutive intervals into parts of equal duration.

    Args:
        durations: Shape (interval_count,), in any time unit.

    Returns:
        Shape (part_count, interval_count). Each row sums to 1.
    """
    boundaries = np.append(0, np.cumsum(durations)) / durations.sum() * part_count
    part_starts = np.arange(part_count)[:, None]
    weights: FloatArray = np.diff(np.clip(boundaries, part_starts, part_starts + 1), axis=1)
    return weights


def _quantise_images(images: FloatArray) -> FloatArray:
    return np.round(images / images.max(initial=1e-6) * 255)


def _build_state_means(channel: ChannelPhonemes, phonemes: list[Phoneme]) -> FloatArray:
    """Return the phonemes' state means, resampled to the `STATE_COUNT` of a stored form."""
    state_indices = channel.get_state_indices(phonemes)
    return (
        compute_resampling_weights(channel.mean_duration_frames[state_indices], STATE_COUNT)
        @ channel.means[state_indices]
    )
