"""The bundled table of PopSign's clips, which `tools.training.popsign` builds."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from signseek_resources import POPSIGN_TABLE_PATH

_COLUMN_NAMES = ["path", "size_bytes", "sha256", "title", "form_keys"]
_FORM_KEY_SEPARATOR = "|"


@dataclass(frozen=True)
class PopSignClip:
    """A published clip.

    Attributes:
        path: Relative to the root of PopSign's repository, not percent-encoded.
        form_keys: The built-in forms that the clip shows. Empty if none is certain.
    """

    path: str
    size_bytes: int
    sha256: str
    title: str
    form_keys: tuple[str, ...] = ()


@cache
def load_popsign_clips() -> tuple[PopSignClip, ...]:
    return read_popsign_table(POPSIGN_TABLE_PATH)


def read_popsign_table(table_path: Path) -> tuple[PopSignClip, ...]:
    with table_path.open(newline="", encoding="utf-8") as file:
        return tuple(
            PopSignClip(
                row["path"],
                int(row["size_bytes"]),
                row["sha256"],
                row["title"],
                tuple(filter(None, row["form_keys"].split(_FORM_KEY_SEPARATOR))),
            )
            for row in csv.DictReader(file, delimiter="\t")
        )


def write_popsign_table(table_path: Path, clips: Iterable[PopSignClip]) -> None:
    with table_path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(_COLUMN_NAMES)
        for clip in clips:
            form_keys = _FORM_KEY_SEPARATOR.join(clip.form_keys)
            writer.writerow([clip.path, clip.size_bytes, clip.sha256, clip.title, form_keys])
