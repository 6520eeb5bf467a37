"""The stages that build everything that is trained or fitted, and the installation of it.

Each stage reads and writes the ordinary resource paths, but imports a staged copy of the resource
package. So it sees the earlier stages' files, and the installed ones change only at the end.
"""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

import signseek_resources
from signseek_resources import BUILT_IN_LEXICON_PATH, FIGURES_PATH
from tools.training import lexicon_stages, network_stages
from tools.training.asl_lex import ASL_LEX_LABELS_PATH
from tools.training.built_in_text import MEANINGS_PATH, SENSES_PATH
from tools.training.coded_signs import CODED_NOTATION_PATH
from tools.training.corpus import VIDEO_LABELS_PATH
from tools.training.figures.alphabet import write_alphabet_figures
from tools.training.figures.notation.parser import ALPHABET_NOTATION_PATH, NOTATION_PATH
from tools.training.figures.stage import build_figures
from tools.training.form_keys import REGISTRY_PATH, read_registry
from tools.training.held_out_fit import write_fusion_weights, write_rescoring_weights
from tools.training.instructions import rebuild_instructions
from tools.training.job import TrainingJob, limit_to_one_thread
from tools.training.lexicon_builder import LABELS_PATH
from tools.training.network.config import TEACHER_COUNT
from tools.training.popsign import rebuild_popsign_table
from tools.training.popsign_reviews import REVIEWS_PATH
from tools.training.spelling.stage import train_spelling
from tools.training.stage_runner import Stage, StageRunner
from tools.training.staging import StagedPackage, copy_atomically
from tools.training.subsets import Subset


def define_stages(job: TrainingJob) -> list[Stage]:
    def bind_job(function: Callable[..., object], *arguments: object) -> Callable[[], None]:
        return partial(_run_on_one_thread, function, job, *arguments)

    def define_student(subset: Subset, dependencies: list[str]) -> Stage:
        return Stage(
            f"student-{subset}", bind_job(network_stages.distil_student, subset), dependencies
        )

    teachers = [
        Stage(f"teacher-{index}", bind_job(network_stages.train_teacher, index), ["augmentation"])
        for index in range(TEACHER_COUNT)
    ]
    teacher_names = [stage.name for stage in teachers]
    word_tables = [LABELS_PATH, MEANINGS_PATH, SENSES_PATH]
    notation_tables = [NOTATION_PATH, CODED_NOTATION_PATH]
    clip_tables = [VIDEO_LABELS_PATH, ASL_LEX_LABELS_PATH, REVIEWS_PATH]
    return [
        Stage("inputs", bind_job(lexicon_stages.check_inputs), [], word_tables + clip_tables),
        Stage("augmentation", bind_job(network_stages.augment_signs), prerequisites=["inputs"]),
        *teachers,
        define_student(Subset.LEFT_OUT, teacher_names),
        define_student(Subset.TRAIN, ["student-left-out"]),
        define_student(Subset.ALL, ["student-train"]),
        # These two wait, so that they run beside the students, which use one core.
        Stage(
            "clustering",
            bind_job(network_stages.train_clustering_networks),
            ["augmentation"],
            prerequisites=teacher_names,
        ),
        Stage("spelling", bind_job(_train_spelling), [], [LABELS_PATH], ["clustering"]),
        Stage(
            "fusion",
            bind_job(write_fusion_weights),
            ["student-train", "clustering"],
            notation_tables,
        ),
        Stage(
            "phrases",
            bind_job(write_rescoring_weights),
            ["student-train", "clustering"],
            prerequisites=["fusion"],
        ),
        Stage(
            "forms",
            bind_job(lexicon_stages.build_forms),
            ["student-all", "clustering"],
            clip_tables,
        ),
        Stage("descriptions", bind_job(lexicon_stages.fit_description_models), ["forms"]),
        Stage(
            "lexicon",
            bind_job(lexicon_stages.build_lexicon),
            ["descriptions"],
            word_tables + notation_tables,
        ),
        Stage("popsign", bind_job(_match_popsign_clips), ["lexicon", "fusion"]),
        Stage("figures", bind_job(_fit_figures), ["lexicon"], [NOTATION_PATH], ["popsign"]),
        Stage("alphabet", bind_job(_write_alphabet), [], [ALPHABET_NOTATION_PATH]),
        Stage("instructions", bind_job(_write_instructions), ["figures", "alphabet"]),
    ]


def rebuild_resources(
    job: TrainingJob, target_names: Collection[str] = (), repeat_names: Collection[str] = ()
) -> None:
    """Run every unfinished stage and install the files, or only run those of `target_names`."""
    stages = define_stages(job)
    source_directory = Path(signseek_resources.__file__).parent
    import_directory = job.work_directory / "resources"
    package = StagedPackage(
        source_directory,
        import_directory / source_directory.name,
        {BUILT_IN_LEXICON_PATH.name: BUILT_IN_LEXICON_PATH},
    )
    package.refresh_files()
    runner = StageRunner(stages, job.work_directory / "stages", import_directory)
    runner.run_stages(target_names or [stage.name for stage in stages], repeat_names)
    if not target_names:
        copy_atomically(job.registry_path, REGISTRY_PATH)
        print(f"Installed {', '.join([REGISTRY_PATH.name, *package.install_files()])}")


def _run_on_one_thread(function: Callable[..., object], *arguments: object) -> None:
    limit_to_one_thread()
    function(*arguments)


def _train_spelling(job: TrainingJob) -> None:
    train_spelling(job.data_directory, job.work_directory)


def _match_popsign_clips(job: TrainingJob) -> None:
    form_clips = read_registry(job.form_clips_path)
    rebuild_popsign_table(job.data_directory, job.track_directory, form_clips)


def _fit_figures(job: TrainingJob) -> None:
    form_clips = read_registry(job.form_clips_path)
    path = build_figures(job.data_directory, job.work_directory, BUILT_IN_LEXICON_PATH, form_clips)
    copy_atomically(path, FIGURES_PATH)


def _write_alphabet(_: TrainingJob) -> None:
    write_alphabet_figures()


def _write_instructions(job: TrainingJob) -> None:
    rebuild_instructions(job.asl_lex_path, job.work_directory / "figures.sqlite")
