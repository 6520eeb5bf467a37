"""python -m tools.benchmarks.study_grading DATA [--tracks DIRECTORY] [--tuning]

Grade each query video as an attempt at its own gloss, at every other gloss of its set, and at the
five entries that look most like its gloss. Synonyms that share its sign count as neither.
"""

import csv
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from signseek_engine.clips.clip import SearchQuery, TrackedClip, read_clip
from signseek_engine.errors import NoSignError
from signseek_engine.features.sign import SignFeatures
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.matching.form_model import estimate_form_model
from signseek_engine.matching.fusion import FusionWeights
from signseek_engine.search.searcher import Searcher
from signseek_engine.study.grading import Verdict, decide_verdict, find_same_sign_forms
from signseek_engine.tracking.track import Track
from signseek_engine.util.arrays import BoolArray
from signseek_resources import BUILT_IN_LEXICON_PATH
from tools.training.lexicon_builder import build_catalogue_from_models

LOOKALIKE_COUNT = 5
SMALL_LEXICON_ENTRY_COUNT = 20
TEACHER_SOURCE = "asl5200"
TUNING_SOURCES = {"asl5200", "nabboud"}


@dataclass(frozen=True)
class LabelledQuery:
    gloss: str
    source: str
    sign: SignFeatures | None


def main(
    data: Annotated[
        Path, typer.Argument(help="The folder with queries-home/ and queries-studio/.")
    ],
    tracks: Annotated[
        Path | None, typer.Option(help="Cached tracks, as SET/STEM.npz. Others are tracked.")
    ] = None,
    lexicon: Annotated[Path, typer.Option(help="The lexicon to search.")] = BUILT_IN_LEXICON_PATH,
    tuning: Annotated[bool, typer.Option(help="Only the rows that may choose settings.")] = False,
) -> None:
    searcher = Searcher.from_lexicon(Lexicon(lexicon))
    print("| Videos | Graded as | Attempts | Right | Nearly | A different sign |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name in ["queries-studio"] if tuning else ["queries-home", "queries-studio"]:
        queries = read_queries(data / name, tracks, tuning=tuning)
        print_rows(name, count_verdicts(searcher, queries, is_built_in=True))
    print_rows(f"{SMALL_LEXICON_ENTRY_COUNT}-sign lexicons", count_small_lexicon_verdicts(queries))


def read_queries(
    directory: Path, tracks_directory: Path | None, *, tuning: bool
) -> list[LabelledQuery]:
    with (directory / "index.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["gloss"]]
    queries = []
    for row in rows:
        if tuning and row["source"] not in TUNING_SOURCES:
            continue
        path = directory / row["file"]
        track_path = tracks_directory and tracks_directory / directory.name / f"{path.stem}.npz"
        sign = None
        with suppress(NoSignError):
            sign = (
                TrackedClip(Track.from_bytes(track_path.read_bytes()))
                if track_path and track_path.exists()
                else read_clip(path)
            ).extract_sign()
        queries.append(LabelledQuery(row["gloss"], row.get("source", ""), sign))
    return queries


def count_verdicts(
    searcher: Searcher, queries: Sequence[LabelledQuery], *, is_built_in: bool
) -> dict[str, Counter[Verdict]]:
    """Count verdicts by the kind of expected sign. A right attempt with no sign is not accepted."""
    index = searcher.catalogue.index
    entry_indices = {gloss: i for i, gloss in reversed(list(enumerate(searcher.catalogue.glosses)))}
    query_entry_indices = {entry_indices[q.gloss] for q in queries if q.gloss in entry_indices}
    built_in_mask = np.full(len(index.entry_indices), is_built_in)

    @cache
    def get_expected_mask(entry_index: int) -> BoolArray:
        form_indices = np.flatnonzero(
            (index.entry_indices == entry_index) & ~index.description_only_mask
        ).tolist()
        return find_same_sign_forms(searcher, form_indices, built_in_mask)

    counts: dict[str, Counter[Verdict]] = defaultdict(Counter)
    for query in queries:
        own_index = entry_indices.get(query.gloss)
        if query.sign is None:
            counts["Its own gloss"][Verdict.DIFFERENT] += own_index is not None
            continue
        ranking = searcher.rank_entries(SearchQuery(query.sign))
        expected_indices = {"Other glosses": sorted(query_entry_indices)}
        if own_index is not None:
            same_sign_indices = set(index.entry_indices[get_expected_mask(own_index)].tolist())
            form_index = index.find_best_form_index(own_index, ranking.form_scores)
            similarities = index.embeddings @ index.embeddings[form_index]
            similarities[index.description_only_mask] = -1
            nearest_indices = np.argsort(-index.compute_entry_scores(similarities)).tolist()
            lookalikes = [i for i in nearest_indices if i not in same_sign_indices]
            expected_indices = {
                "Its own gloss": [own_index],
                "Other glosses": sorted(query_entry_indices - same_sign_indices),
                "Five nearest look-alikes": lookalikes[:LOOKALIKE_COUNT],
            }
        for kind, indices in expected_indices.items():
            counts[kind].update(decide_verdict(ranking, get_expected_mask(i))[0] for i in indices)
    return counts


def count_small_lexicon_verdicts(queries: Sequence[LabelledQuery]) -> dict[str, Counter[Verdict]]:
    """Grade the other signers against lexicons that have one example a sign, by one signer."""
    models = {
        query.gloss: [estimate_form_model([query.sign])]
        for query in queries
        if query.source == TEACHER_SOURCE and query.sign
    }
    attempts = [query for query in queries if query.source != TEACHER_SOURCE]
    lexicon_count = len(models) // SMALL_LEXICON_ENTRY_COUNT
    counts: dict[str, Counter[Verdict]] = {}
    for offset in range(lexicon_count):
        glosses = list(models)[offset::lexicon_count][:SMALL_LEXICON_ENTRY_COUNT]
        catalogue = build_catalogue_from_models({gloss: models[gloss] for gloss in glosses})
        searcher = Searcher(catalogue, FusionWeights.load())
        for kind, verdicts in count_verdicts(searcher, attempts, is_built_in=False).items():
            counts[kind] = counts.get(kind, Counter()) + verdicts
    return counts


def print_rows(title: str, counts: dict[str, Counter[Verdict]]) -> None:
    for kind, verdicts in counts.items():
        shares = " | ".join(f"{verdicts[verdict] / verdicts.total():.1%}" for verdict in Verdict)
        print(f"| {title} | {kind} | {verdicts.total():,} | {shares} |")


if __name__ == "__main__":
    typer.run(main)
