"""The training command: python -m tools.training DATA"""

from pathlib import Path
from typing import Annotated

import typer

from tools.training.job import TrainingJob
from tools.training.pipeline import define_stages, rebuild_resources


def main(
    data: Annotated[
        Path, typer.Argument(help="The directory with wlasl-tracks/.", exists=True, file_okay=False)
    ],
    work_directory: Annotated[
        Path, typer.Option(help="Keeps each stage's output. Empty it to train from the start.")
    ] = Path("build/training"),
    until: Annotated[
        list[str] | None,
        typer.Option(metavar="STAGE", help="Run only what this stage needs, and install nothing."),
    ] = None,
    repeat: Annotated[
        list[str] | None,
        typer.Option(metavar="STAGE", help="Run this stage and those after it again."),
    ] = None,
) -> None:
    """Train the networks, and rebuild lexicon.db and every fitted resource. It resumes."""
    job = TrainingJob(data.resolve(), work_directory.resolve())
    stage_names = [stage.name for stage in define_stages(job)]
    for name in [*(until or []), *(repeat or [])]:
        if name not in stage_names:
            raise typer.BadParameter(f"There is no stage {name!r}. Use: {', '.join(stage_names)}.")
    rebuild_resources(job, until or [], repeat or [])


if __name__ == "__main__":
    typer.run(main)
