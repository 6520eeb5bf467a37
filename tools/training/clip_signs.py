"""The features of training clips, computed once for each network."""

import pickle
from collections.abc import Sequence
from pathlib import Path

from signseek_engine.errors import NoSignError
from signseek_engine.features.network import SignNetwork
from signseek_engine.features.sign import SignFeatures, extract_sign_features
from signseek_engine.lexicon.lifecycle import compute_models_id
from signseek_engine.util.atomic_file import write_atomically
from tools.training.wlasl import WlaslClip


def try_extract_sign(clip: WlaslClip, network: SignNetwork) -> SignFeatures | None:
    try:
        return extract_sign_features(clip.track, network)
    except NoSignError:
        return None


def load_clip_signs(
    clips: Sequence[WlaslClip], network_directory: Path
) -> list[SignFeatures | None]:
    """Return the features of each of `clips`, or None for a clip that has no sign.

    They are cached beside `network_directory`, by clip ID, network and `MODEL_VERSION`.
    """
    cache_path = network_directory.with_name(
        f"{network_directory.name}-signs-{compute_models_id(network_directory)}.pickle"
    )
    signs_by_id: dict[str, SignFeatures | None] = (
        pickle.loads(cache_path.read_bytes()) if cache_path.exists() else {}
    )
    if missing_clips := [clip for clip in clips if clip.id not in signs_by_id]:
        network = SignNetwork(network_directory)
        signs_by_id |= {clip.id: try_extract_sign(clip, network) for clip in missing_clips}
        with write_atomically(cache_path, overwrite=True) as path, path.open("wb") as file:
            pickle.dump(signs_by_id, file)
    return [signs_by_id[clip.id] for clip in clips]
