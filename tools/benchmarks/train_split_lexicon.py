"""The lexicon that `python -m tools.training` builds from the `train` signers alone."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from signseek_engine.features.network import SignNetwork, compute_network_id
from signseek_engine.matching.form_model import MODEL_VERSION, FormModels
from tools.training.clip_forms import build_clip_forms
from tools.training.job import TrainingJob

WorkDirectoryOption = Annotated[
    Path, typer.Option(help="The folder in which tools.training kept its networks.")
]
DEFAULT_WORK_DIRECTORY = Path("build/training")


def load_train_split_models(job: TrainingJob) -> tuple[dict[str, list[FormModels]], SignNetwork]:
    """Return each gloss's form models, cached in `job.work_directory`, and their network."""
    network_directory = job.work_directory / "train"
    cache_path = (
        job.work_directory
        / f"train-forms-{MODEL_VERSION}-{compute_network_id(network_directory)}.npz"
    )
    if not cache_path.exists():
        clips = [clip for clip in job.load_clips() if clip.split == "train"]
        forms_by_gloss = build_clip_forms(network_directory, clips)
        pairs = [
            (gloss, form.model.records)
            for gloss, gloss_forms in forms_by_gloss.items()
            for form in gloss_forms
        ]
        np.savez(
            cache_path,
            glosses=[gloss for gloss, _ in pairs],
            records=[record for _, record in pairs],
        )
    forms = defaultdict(list)
    with np.load(cache_path) as file:
        for gloss, record in zip(file["glosses"].tolist(), file["records"], strict=True):
            forms[gloss].append(FormModels(record))
    return dict(forms), SignNetwork(network_directory)
