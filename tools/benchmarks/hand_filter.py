"""python -m tools.benchmarks.hand_filter DATA [--work-directory DIRECTORY]

Measure how often `--hands auto` removes every form of the expected entry from the query videos'
results: in the built-in lexicon, and in one that has one asl5200-tracks clip a sign.
"""

import csv
from contextlib import suppress
from pathlib import Path

import numpy as np
import typer

from signseek_engine.clips.clip import TrackedClip
from signseek_engine.errors import NoSignError
from signseek_engine.features.sign import SignFeatures
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.catalogue import SearchCatalogue, read_catalogue
from signseek_engine.matching.form_model import estimate_form_model
from signseek_engine.matching.matcher_ids import HandCountFilter
from signseek_engine.search.hand_filter import compute_allowed_mask
from signseek_resources import BUILT_IN_LEXICON_PATH
from tools.training.lexicon_builder import build_catalogue_from_models
from tools.training.popsign import load_or_compute_track
from tools.training.wlasl import read_wlasl_clips


def main(data: Path, work_directory: Path = Path("build/training")) -> None:
    one_example_models = {}
    for clip in read_wlasl_clips(data / "asl5200-tracks"):
        with suppress(NoSignError):
            sign = TrackedClip(clip.track).extract_sign()
            one_example_models[clip.gloss] = [estimate_form_model([sign])]
    built_in_catalogue = read_catalogue(Lexicon(BUILT_IN_LEXICON_PATH))
    one_example_catalogue = build_catalogue_from_models(one_example_models)
    for name in ("queries-studio", "queries-home"):
        track_directory = work_directory / "tracks" / name
        track_directory.mkdir(parents=True, exist_ok=True)
        queries, other_site_queries = [], []
        with (data / name / "index.csv").open(newline="", encoding="utf-8") as file:
            for row in csv.DictReader(file):
                with suppress(NoSignError):
                    track = load_or_compute_track(data / name / row["file"], track_directory)
                    queries.append((row["gloss"], TrackedClip(track).extract_sign()))
                    if row.get("source") != "asl5200":
                        other_site_queries.append(queries[-1])
        print(f"{name}, built-in: {_measure_filter(queries, built_in_catalogue)}")
        print(f"{name}, one example: {_measure_filter(other_site_queries, one_example_catalogue)}")


def _measure_filter(queries: list[tuple[str, SignFeatures]], catalogue: SearchCatalogue) -> str:
    index = catalogue.index
    form_glosses = np.array(catalogue.glosses)[index.entry_indices]
    outcomes = []
    for gloss, sign in queries:
        if (is_expected := form_glosses == gloss).any():
            allowed_mask = compute_allowed_mask(index, HandCountFilter.AUTO, sign)
            is_miscounted = sign.two_handed not in index.two_handed[is_expected]
            is_removed = not allowed_mask[is_expected].any()
            outcomes.append([is_miscounted, is_removed, not allowed_mask.all()])
    miscounted, removed, applied = np.mean(outcomes, axis=0)
    return (
        f"of {len(outcomes)} queries, {miscounted:.1%} show another number of hands than their "
        f"entry; the filter removes {removed:.1%}, and applies to {applied:.1%}"
    )


if __name__ == "__main__":
    typer.run(main)
