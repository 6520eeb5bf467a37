"""The trained phoneme inventory, and the mapping between hand features and phoneme channels."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from signseek_engine.features.trajectory import TRAJECTORY_FEATURE_COUNT
from signseek_engine.matching.pahmm import (
    LEARNED_STANDARD_DEVIATION,
    TRAJECTORY_STANDARD_DEVIATIONS,
)
from signseek_engine.phonemes.transcription import (
    STATE_COUNTS_BY_SEGMENT,
    Phoneme,
    PhonemeChannel,
    SignProperties,
    list_backoff_phonemes,
)
from signseek_engine.util.arrays import FloatArray, IntArray
from signseek_resources import SIGN_NETWORK_DIRECTORY

INVENTORY_FILE_NAME = "phonemes.npz"

# Leading axes of the rotated learned features. The remaining axes encode location and movement.
HANDSHAPE_AXIS_COUNT = 20
ORIENTATION_AXIS_COUNT = 6


@dataclass(frozen=True)
class ChannelPhonemes:
    """The phonemes of one channel.

    `first_state_indices` maps each phoneme to its first row in the arrays. `means` has shape
    (state_count, feature_count), in standard deviations. `mean_duration_frames` has shape
    (state_count,).
    """

    first_state_indices: dict[Phoneme, int]
    means: FloatArray
    mean_duration_frames: FloatArray

    def get_state_indices(self, phonemes: Sequence[Phoneme]) -> IntArray:
        """Return the concatenated state indices of `phonemes`, backing off for untrained ones."""
        state_indices: list[int] = []
        for phoneme in phonemes:
            trained_phoneme = next(
                (
                    backoff
                    for backoff in list_backoff_phonemes(phoneme)
                    if backoff in self.first_state_indices
                ),
                None,
            )
            if trained_phoneme:
                first_index = self.first_state_indices[trained_phoneme]
                state_indices += range(
                    first_index, first_index + STATE_COUNTS_BY_SEGMENT[trained_phoneme[0]]
                )
        return np.array(state_indices, np.intp)


@dataclass(frozen=True)
class PhonemeInventory:
    """Trained phonemes, plus additive models of the embedding and the motion-energy images.

    `feature_rotation` is an orthonormal rotation of the learned features.

    The embedding and the images have no states, so each is a sum over a sign's traits:
    `trait_indices` maps a trait to a row of `trait_vectors`, whose first columns are the embedding
    and whose last columns are coefficients of `image_basis`.
    """

    channels: dict[PhonemeChannel, ChannelPhonemes]
    feature_rotation: FloatArray
    trait_indices: dict[str, int]
    trait_vectors: FloatArray
    image_basis: FloatArray

    def save(self, network_directory: Path) -> None:
        phonemes_by_channel = {
            channel_name: list(channel.first_state_indices.items())
            for channel_name, channel in self.channels.items()
        }
        arrays = {
            "axes": self.feature_rotation,
            "whole": self.trait_vectors,
            "images": self.image_basis,
        }
        for channel_name, channel in self.channels.items():
            arrays |= {
                f"{channel_name} means": channel.means,
                f"{channel_name} frames": channel.mean_duration_frames,
            }
        np.savez_compressed(
            network_directory / INVENTORY_FILE_NAME,
            allow_pickle=False,
            names=np.array(json.dumps([phonemes_by_channel, self.trait_indices]).encode()),
            **{name: array.astype("<f2") for name, array in arrays.items()},
        )


@cache
def load_inventory(network_directory: Path = SIGN_NETWORK_DIRECTORY) -> PhonemeInventory:
    with np.load(network_directory / INVENTORY_FILE_NAME) as file:
        phonemes_by_channel, trait_indices = json.loads(file["names"].item())
        arrays = {name: file[name].astype(np.float32) for name in file if name != "names"}
    channels = {
        channel_name: ChannelPhonemes(
            {
                tuple(phoneme): first_index
                for phoneme, first_index in phonemes_by_channel[channel_name]
            },
            arrays[f"{channel_name} means"],
            arrays[f"{channel_name} frames"],
        )
        for channel_name in PhonemeChannel
    }
    return PhonemeInventory(
        channels, arrays["axes"], trait_indices, arrays["whole"], arrays["images"]
    )


def split_into_channels(
    trajectory: FloatArray, learned_features: FloatArray, feature_rotation: FloatArray
) -> dict[PhonemeChannel, FloatArray]:
    """Split hand features into phoneme channels, in units of standard deviations.

    Args:
        trajectory: Shape (..., TRAJECTORY_FEATURE_COUNT).
        learned: Shape (..., learned_feature_count).
        feature_rotation: Shape (learned_feature_count, learned_feature_count).

    Returns:
        For each channel, shape (..., channel_feature_count).
    """
    rotated = learned_features @ feature_rotation / LEARNED_STANDARD_DEVIATION
    handshape, orientation, remaining_axes = np.split(
        rotated, np.cumsum([HANDSHAPE_AXIS_COUNT, ORIENTATION_AXIS_COUNT]), axis=-1
    )
    movement = np.concatenate(
        [trajectory / TRAJECTORY_STANDARD_DEVIATIONS, remaining_axes], axis=-1
    )
    return {
        PhonemeChannel.MOVEMENT: movement,
        PhonemeChannel.HANDSHAPE: handshape,
        PhonemeChannel.ORIENTATION: orientation,
    }


def merge_channels(
    channels: dict[PhonemeChannel, FloatArray], feature_rotation: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Invert `split_into_channels`. The rotation is orthonormal, so it preserves distances.

    Args:
        channels: For each channel, shape (..., channel_feature_count), in standard deviations.
        feature_rotation: Shape (learned_feature_count, learned_feature_count).

    Returns:
        Trajectory features (..., TRAJECTORY_FEATURE_COUNT) and learned features (...,
        learned_feature_count).
    """
    trajectory, remaining_axes = np.split(
        channels[PhonemeChannel.MOVEMENT], [TRAJECTORY_FEATURE_COUNT], axis=-1
    )
    rotated = np.concatenate(
        [channels[PhonemeChannel.HANDSHAPE], channels[PhonemeChannel.ORIENTATION], remaining_axes],
        -1,
    )
    return (
        trajectory * TRAJECTORY_STANDARD_DEVIATIONS,
        rotated @ feature_rotation.T * LEARNED_STANDARD_DEVIATION,
    )


def list_traits(sign_properties: SignProperties) -> list[str]:
    """Return the sign's trait names, prefixed by their source ("coded" or "typed").

    The four typed aspects weigh more when there is no coding, so they are separate traits then.
    """
    source = "coded" if "Handshape" in sign_properties else "typed"
    return [source, *(f"{source} {name}={value}" for name, value in sign_properties.items())]
