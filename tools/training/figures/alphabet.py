"""The figures of the letters and digits alone: python -m tools.training.figures.alphabet"""

from signseek_engine.figure.store import Figure, write_figures
from signseek_resources import ALPHABET_FIGURES_PATH
from tools.training.figures.notation.parser import ALPHABET_NOTATION_PATH, read_notations
from tools.training.figures.notation.synthesis import synthesise_animation


def synthesise_alphabet() -> dict[str, Figure]:
    notations = read_notations(ALPHABET_NOTATION_PATH)
    return {key: Figure(synthesise_animation(notation)) for key, notation in notations.items()}


def write_alphabet_figures() -> None:
    write_figures(ALPHABET_FIGURES_PATH, synthesise_alphabet())


if __name__ == "__main__":
    write_alphabet_figures()
