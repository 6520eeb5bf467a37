"""The stages that train the sign networks: teachers, their students, and those for clustering."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import torch

from signseek_engine.errors import NoSignError
from signseek_engine.features.sign import extract_right_handed_poses
from signseek_engine.import_formats.asl_lex_reader import ASL_LEX_PROPERTIES
from tools.training.clip_forms import get_clustering_directory
from tools.training.job import TrainingJob
from tools.training.network import config
from tools.training.network.checkpoint import load_checkpoint, save_checkpoint
from tools.training.network.distillation import DistillationObjective
from tools.training.network.model import SignModel
from tools.training.network.onnx_export import export_network
from tools.training.network.optimisation import train_model
from tools.training.network.supervision import SupervisedObjective
from tools.training.network.training_set import SignLabels, TrainingSet, write_training_set
from tools.training.subsets import Subset, select_subset_clips


def augment_signs(job: TrainingJob) -> None:
    clips, coding = job.load_clips(), job.load_coding()
    signs = []
    usable_clips = []
    for clip in clips:
        with suppress(NoSignError):
            signs.append(extract_right_handed_poses(clip.track))
            usable_clips.append(clip)
    glosses, gloss_indices = np.unique_inverse([clip.gloss for clip in usable_clips])
    variants = [
        (gloss_index, variant)
        for gloss_index, gloss in enumerate(glosses)
        for variant in coding.get(gloss, [])
    ]
    value_indices = [
        np.unique_inverse([variant[name] for _, variant in variants]).inverse_indices
        for name in ASL_LEX_PROPERTIES
    ]
    clip_ids = [clip.id for clip in usable_clips]
    labels = SignLabels(
        gloss_indices,
        two_handed=np.array([span.two_handed for _, span in signs]),
        subset_masks={
            subset: np.isin(clip_ids, [clip.id for clip in select_subset_clips(clips, subset)])
            for subset in Subset
        },
        variant_values=np.stack(value_indices, axis=1),
        variant_gloss_indices=np.array([gloss_index for gloss_index, _ in variants]),
    )
    write_training_set(job.training_set_directory, signs, labels)


def train_teacher(job: TrainingJob, teacher_index: int) -> None:
    """Train one teacher on each subset in turn, and save it after each."""
    torch.manual_seed(teacher_index)
    training_set = TrainingSet(job.training_set_directory)
    model = SignModel(config.TEACHER_ARCHITECTURE, config.TEACHER_DROPOUT)
    for subset in Subset:
        objective = SupervisedObjective(training_set, subset)
        if subset.get_predecessor():
            objective.initialise_centres(model)
        train_model(model, objective, config.TEACHER_SCHEDULES[subset])
        path = _get_teacher_path(job, subset, teacher_index)
        save_checkpoint(model, config.TEACHER_ARCHITECTURE, path)


def distil_student(job: TrainingJob, subset: Subset) -> None:
    """Train the network of `subset` to imitate its teachers, and export it."""
    torch.manual_seed(0)
    teachers = [
        load_checkpoint(_get_teacher_path(job, subset, teacher_index))
        for teacher_index in range(config.TEACHER_COUNT)
    ]
    if predecessor := subset.get_predecessor():
        student = load_checkpoint(_get_student_path(job, predecessor))
    else:
        student = SignModel(config.STUDENT_ARCHITECTURE)
    schedule = config.STUDENT_SCHEDULES[subset]
    objective = DistillationObjective(
        teachers, student, TrainingSet(job.training_set_directory), subset, schedule.epoch_count
    )
    train_model(student, objective, schedule)
    save_checkpoint(student, config.STUDENT_ARCHITECTURE, _get_student_path(job, subset))
    export_network(student, job.work_directory / subset)


def train_clustering_networks(job: TrainingJob) -> None:
    torch.manual_seed(0)
    training_set = TrainingSet(job.training_set_directory)
    for subset in Subset:
        model = SignModel(config.TEACHER_ARCHITECTURE, config.TEACHER_DROPOUT)
        train_model(model, SupervisedObjective(training_set, subset), config.CLUSTERING_SCHEDULE)
        export_network(model, get_clustering_directory(job.work_directory / subset))


def _get_teacher_path(job: TrainingJob, subset: Subset, teacher_index: int) -> Path:
    return job.work_directory / f"{subset}-teacher-{teacher_index}.pt"


def _get_student_path(job: TrainingJob, subset: Subset) -> Path:
    return job.work_directory / f"{subset}-student.pt"
