"""The stages that turn the released network and the clips into the built-in lexicon.

They run with the staged resource package, so every resource path is in the work directory.
"""

import json
import pickle
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from signseek_engine.features.network import SignNetwork
from signseek_engine.metadata.description import DESCRIPTION_WEIGHTS_FILE_NAME
from signseek_engine.phonemes.inventory import load_inventory
from signseek_engine.util.atomic_file import write_atomically
from signseek_resources import BUILT_IN_LEXICON_PATH, SAMPLE_QUERY_PATH, SIGN_NETWORK_DIRECTORY
from tools.training import sample_query
from tools.training.clip_forms import build_clip_forms
from tools.training.coded_signs import merge_coded_signs, predict_coded_signs
from tools.training.figures.checkpoint import open_checkpoint
from tools.training.fit_description import fit_description
from tools.training.fit_phonemes import fit_phonemes
from tools.training.form_keys import KeyRecord, read_registry, validate_clips, write_registry
from tools.training.hand_counts import correct_hand_counts
from tools.training.job import TrainingJob
from tools.training.lexicon_builder import BuiltForm, validate_glosses, write_built_in_lexicon
from tools.training.popsign import read_popsign_verdicts
from tools.training.sketch_averaging import build_average_sketch
from tools.training.staging import copy_atomically

SAMPLE_GLOSS = "book"


def check_inputs(job: TrainingJob) -> None:
    """Track the videos, and fail before the training if a key or a gloss cannot be built."""
    clips = job.load_clips()
    validate_clips(clips, read_registry())
    validate_glosses({clip.gloss for clip in clips} | job.load_coding().keys())


def build_forms(job: TrainingJob) -> None:
    for path in job.network_directory.iterdir():
        copy_atomically(path, SIGN_NETWORK_DIRECTORY / path.name)
    registry = read_registry()
    verdicts = read_popsign_verdicts(job.data_directory / "popsign")
    forms = build_clip_forms(job.network_directory, job.load_clips(), registry, verdicts)
    forms = correct_hand_counts(forms, job.load_coding())
    with (
        write_atomically(_get_forms_path(job), overwrite=True) as new_path,
        new_path.open("wb") as file,
    ):
        pickle.dump(forms, file)
    _discard_unregistered_figures(job, registry)

    registered_records = set(registry)
    registered_glosses = {record.gloss for record in registry}
    outcomes = Counter(
        "in registered forms"
        if form.key_record in registered_records
        else f"in new forms of {'old' if gloss in registered_glosses else 'new'} glosses"
        for gloss, gloss_forms in forms.items()
        for form in gloss_forms
        for _ in form.signs
    )
    print("Clips:", ", ".join(f"{count} {label}" for label, count in outcomes.items()), flush=True)


def fit_description_models(job: TrainingJob) -> None:
    """Fit the estimator of descriptions from models, and that of models from descriptions."""
    forms, coding = _load_forms(job), job.load_coding()
    np.save(SIGN_NETWORK_DIRECTORY / DESCRIPTION_WEIGHTS_FILE_NAME, fit_description(forms, coding))
    fit_phonemes(forms, coding).save(SIGN_NETWORK_DIRECTORY)


def build_lexicon(job: TrainingJob) -> None:
    forms = _load_forms(job)
    coded_signs = predict_coded_signs(job.load_coding(), forms, load_inventory(), SignNetwork())
    forms, described_forms = merge_coded_signs(forms, coded_signs)
    new_path = job.work_directory / "new-lexicon.db"
    for path in job.work_directory.glob(f"{new_path.name}*"):  # left by an interrupted run
        path.unlink()
    registry = write_built_in_lexicon(
        new_path, forms, SIGN_NETWORK_DIRECTORY, read_registry(), described_forms
    )
    new_path.replace(BUILT_IN_LEXICON_PATH)
    write_registry(job.registry_path, registry)
    write_registry(
        job.form_clips_path,
        [
            replace(form.key_record, clip_ids=form.clip_ids)
            for gloss_forms in forms.values()
            for form in gloss_forms
            if form.key_record
        ],
    )
    _write_sample_query(forms[SAMPLE_GLOSS][0])
    variant_count = sum(form.gloss in forms for form in described_forms)
    print(
        f"Lexicon: {len(forms)} entries with {sum(map(len, forms.values()))} forms from clips and "
        f"{variant_count} described forms, and "
        f"{len({form.gloss for form in described_forms} - forms.keys())} described entries; "
        f"{BUILT_IN_LEXICON_PATH.stat().st_size / 1e6:.1f} MB",
        flush=True,
    )


def _discard_unregistered_figures(job: TrainingJob, registry: Sequence[KeyRecord]) -> None:
    """An earlier run that installed nothing may have given its new keys to other signs."""
    keys_json = json.dumps([record.key for record in registry])
    with closing(open_checkpoint(job.work_directory / "figures.sqlite")) as connection, connection:
        connection.execute(
            "DELETE FROM figures WHERE key NOT IN (SELECT value FROM json_each(?))", [keys_json]
        )


def _get_forms_path(job: TrainingJob) -> Path:
    return job.work_directory / "forms.pickle"


def _load_forms(job: TrainingJob) -> dict[str, list[BuiltForm]]:
    forms: dict[str, list[BuiltForm]] = pickle.loads(_get_forms_path(job).read_bytes())
    return forms


def _write_sample_query(form: BuiltForm) -> None:
    average = build_average_sketch(form.signs, two_handed=bool(form.model.two_handed[0]))
    if average is None:
        raise ValueError(f"{SAMPLE_GLOSS} has no sketch. Set SAMPLE_GLOSS to another gloss.")
    sketch, _ = average
    times = np.arange(0, sketch.duration_seconds, 1 / sample_query.POSE_FILE_FRAME_RATE)
    sample_query.write_pose_file(SAMPLE_QUERY_PATH, sketch.interpolate_points(times))
