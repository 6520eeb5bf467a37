"""The read-only file of the built-in forms' figures, by form key."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from signseek_engine.figure.animation import Animation
from signseek_engine.util.atomic_file import write_atomically
from signseek_resources import ALPHABET_FIGURES_PATH, FIGURES_PATH


@dataclass(frozen=True)
class Figure:
    """A form's animation or still.

    Attributes:
        credit: The attribution that the source of its clips requires, or empty.
    """

    animation: Animation
    credit: str = ""

    @property
    def is_still(self) -> bool:
        return self.animation.is_still


class FigureStore:
    """The figures of some files, of which the last has priority. Each is decoded on request."""

    def __init__(self, *paths: Path) -> None:
        self._records: dict[str, tuple[bytes, str]] = {}
        for path in paths:
            with np.load(path) as arrays:
                data = arrays["data"].tobytes()
                blobs = [data[start:stop] for start, stop in pairwise(arrays["offsets"].tolist())]
                records = zip(blobs, arrays["credits"].tolist(), strict=True)
                self._records.update(zip(arrays["keys"].tolist(), records, strict=True))

    @property
    def form_keys(self) -> list[str]:
        return list(self._records)

    def get_figure(self, form_key: str) -> Figure | None:
        if (record := self._records.get(form_key)) is None:
            return None
        return Figure(Animation.from_bytes(record[0]), record[1])


def write_figures(path: Path, figures: Mapping[str, Figure]) -> None:
    """Replace the file at `path` with `figures`, a mapping from form key."""
    keys = sorted(figures)
    blobs = [figures[key].animation.to_bytes() for key in keys]
    with (
        write_atomically(path, overwrite=True) as temporary_path,
        temporary_path.open("wb") as file,
    ):
        np.savez_compressed(
            file,
            keys=np.array(keys, str),
            credits=np.array([figures[key].credit for key in keys], str),
            offsets=np.cumsum([0, *map(len, blobs)]),
            data=np.frombuffer(b"".join(blobs), np.uint8),
        )


@cache
def load_built_in_figures() -> FigureStore:
    return FigureStore(FIGURES_PATH, ALPHABET_FIGURES_PATH)
