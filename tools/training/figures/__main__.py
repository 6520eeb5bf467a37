"""The figure stage alone: python -m tools.training.figures DATA"""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from signseek_resources import BUILT_IN_LEXICON_PATH, FIGURES_PATH
from tools.training.figures.stage import build_figures
from tools.training.form_keys import read_registry


def main(
    data: Annotated[Path, typer.Argument(help="The directory with wlasl-tracks/ and formats/.")],
    work: Annotated[
        Path, typer.Option(help="Keeps tracks and fitted forms. Delete figures.sqlite to refit.")
    ] = Path("build/training"),
) -> None:
    """Fit a figure to every built-in form, and rebuild the figure resource."""
    work.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(build_figures(data, work, BUILT_IN_LEXICON_PATH, read_registry()), FIGURES_PATH)


if __name__ == "__main__":
    typer.run(main)
