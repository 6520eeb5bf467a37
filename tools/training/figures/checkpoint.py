"""The SQLite file of the figures fitted so far, with their diagnostics."""

import json
import sqlite3
from pathlib import Path

from signseek_engine.figure.animation import Animation
from signseek_engine.figure.store import Figure
from tools.training.figures.credited_clips import format_credit
from tools.training.figures.fitting import FittedFigure

_SCHEMA = """
CREATE TABLE IF NOT EXISTS figures (
    key TEXT PRIMARY KEY,
    animation BLOB NOT NULL,
    credit TEXT NOT NULL,
    clip_ids TEXT NOT NULL,
    handshapes TEXT NOT NULL,
    asl_lex_entry TEXT,
    measurements TEXT NOT NULL,
    doubts TEXT NOT NULL
)
"""


def open_checkpoint(path: Path) -> sqlite3.Connection:
    """Open the file, and create it if it is missing."""
    connection = sqlite3.connect(path)
    connection.execute(_SCHEMA)
    return connection


def insert_figure(connection: sqlite3.Connection, key: str, figure: FittedFigure) -> None:
    """Store the animation of `figure` if it is trusted, and otherwise its still."""
    connection.execute(
        "INSERT INTO figures VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            key,
            (figure.trusted_animation or figure.still).to_bytes(),
            format_credit(figure.clip_ids),
            json.dumps(figure.clip_ids),
            json.dumps(figure.handshapes),
            figure.coding.entry_id if figure.coding else None,
            json.dumps({name: round(value, 3) for name, value in figure.measurements.items()}),
            json.dumps(figure.doubts),
        ),
    )


def read_figures(connection: sqlite3.Connection) -> dict[str, Figure]:
    """Return every stored figure, by form key."""
    rows = connection.execute("SELECT key, animation, credit FROM figures")
    return {key: Figure(Animation.from_bytes(data), credit) for key, data, credit in rows}
