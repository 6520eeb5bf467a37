"""python -m tools.benchmarks.label_check DATA [--tracks DIRECTORY]

Measure how many clips an import flags under a wrong label, and under their right label.
"""

import csv
import shutil
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated
from uuid import uuid4

import numpy as np
import typer

from signseek_engine.clips.recording import Recording, create_recording_from_track
from signseek_engine.errors import NoSignError
from signseek_engine.import_formats.row import ImportRow
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.row_writer import (
    ImportState,
    ImportStatus,
    PreparedRow,
    RowWriter,
    StoredRow,
)
from signseek_engine.lexicon.lifecycle import create_lexicon, open_lexicon
from signseek_engine.lexicon.queries.summaries import read_glosses_by_key
from signseek_engine.metadata.glosses import make_gloss_key
from signseek_resources import BUILT_IN_LEXICON_PATH
from tools.training.popsign import load_or_compute_track
from tools.training.wlasl import read_wlasl_clips

CLIP_COUNT = 100
LSA_REFERENCE_SIGNER = "001"
LSA_QUERY_SIGNERS = ("004", "005")  # 002 and 003 were inspected when the margin was chosen

LabelledClip = tuple[str, Recording]


def main(
    data: Annotated[Path, typer.Argument(help="The directory of the real data.")],
    tracks: Annotated[Path, typer.Option(help="Caches the studio tracks.")] = Path(
        "build/training/tracks/queries-studio"
    ),
) -> None:
    with TemporaryDirectory() as directory:

        def copy_lexicon(source: Path, name: str) -> Lexicon:
            return open_lexicon(Path(shutil.copyfile(source, Path(directory, name))))

        def report_flags(title: str, source: Path, clips: list[LabelledClip]) -> None:
            print(f"{title}, {len(clips)} clips")
            mislabelled = _shuffle_labels(clips, read_glosses_by_key(Lexicon(source)))
            for label_type, labelled in [("wrong", mislabelled), ("right", clips)]:
                lexicon = copy_lexicon(source, f"{uuid4().hex}.db")
                results = _import_clips(lexicon, labelled)
                flagged_count = sum(row.status is ImportStatus.EXAMPLE_FLAGGED for row in results)
                print(f"  flagged under the {label_type} label: {flagged_count}")

        clips = _read_studio_clips(data / "queries-studio", tracks)
        report_flags("queries-studio, into the built-in lexicon", BUILT_IN_LEXICON_PATH, clips)

        references = _read_lsa_clips(data, [LSA_REFERENCE_SIGNER])
        own_lexicon = create_lexicon(Path(directory, "own.db"), "LSA")
        _import_clips(own_lexicon, references)
        glosses = {gloss for gloss, _ in references}
        clips = [clip for clip in _read_lsa_clips(data, LSA_QUERY_SIGNERS) if clip[0] in glosses]
        title = f"LSA64, into a lexicon of {len(glosses)} signs with one clip each"
        report_flags(title, own_lexicon.path, clips[:CLIP_COUNT])


def _read_studio_clips(directory: Path, track_directory: Path) -> list[LabelledClip]:
    """Return CLIP_COUNT random clips whose signer has no clip in the built-in lexicon."""
    with (directory / "index.csv").open(newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["source"] != "asl5200"]
    track_directory.mkdir(parents=True, exist_ok=True)
    clips = []
    for row in Random(0).sample(rows, CLIP_COUNT):
        with suppress(NoSignError):
            track = load_or_compute_track(directory / row["file"], track_directory)
            clips.append((row["gloss"], create_recording_from_track(track)))
    return clips


def _read_lsa_clips(data: Path, signers: Container[str]) -> list[LabelledClip]:
    """Return the first take of each sign by `signers`, if a sign is found in it."""
    clips = []
    for clip in read_wlasl_clips(data / "lsa64-tracks"):
        if clip.signer in signers and clip.id.endswith("_001"):
            with suppress(NoSignError):
                clips.append((clip.gloss, create_recording_from_track(clip.track)))
    return clips


def _shuffle_labels(clips: list[LabelledClip], known_keys: Container[str]) -> list[LabelledClip]:
    """Give each clip the gloss of a random other clip, among those in `known_keys`."""
    rng = np.random.default_rng(0)
    glosses = {gloss for gloss, _ in clips if make_gloss_key(gloss) in known_keys}
    return [(str(rng.choice(sorted(glosses - {gloss}))), recording) for gloss, recording in clips]


def _import_clips(lexicon: Lexicon, clips: list[LabelledClip]) -> list[StoredRow]:
    results = []
    with lexicon.begin_write_transaction() as connection:
        writer = RowWriter(connection, ImportState({}))
        for gloss, recording in clips:
            row = ImportRow(Path("clip.mp4"), gloss)
            result = writer.write_row(PreparedRow(row, recording.origin, recording))
            if not isinstance(result, StoredRow):
                raise result
            results.append(result)
    return results


if __name__ == "__main__":
    typer.run(main)
