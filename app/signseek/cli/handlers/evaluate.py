"""Handler for `signseek evaluate`."""

import json
import sys
import time
from dataclasses import asdict
from pathlib import Path

from signseek.cli.output import (
    iterate_with_progress,
    prefix_errors_with_path,
    print_error,
    print_table,
)
from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.dispatch import read_clip_rows
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.matching.matcher_ids import HandCountFilter
from signseek_engine.search.evaluation import (
    LISTED_MATCH_COUNT,
    RANK_PERCENTILES,
    TOP_K_VALUES,
    AccuracyMetrics,
    EvaluationMethod,
    Evaluator,
)
from signseek_engine.search.searcher import DESCRIBED_MATCH_COUNT, Searcher
from signseek_engine.util.text import format_count


def print_evaluation_report(
    index_path: Path, lexicon_path: Path | None, methods: list[EvaluationMethod], *, as_json: bool
) -> None:
    with prefix_errors_with_path(index_path):
        all_rows = read_clip_rows(index_path)
        labelled_rows = [row for row in all_rows if row.gloss]
        if not labelled_rows:
            raise UnreadableFileError("No row has a gloss, so there is nothing to measure.")
    searcher = Searcher.from_lexicon(open_lexicon(lexicon_path))
    evaluator = Evaluator(searcher, methods)
    failure_count = 0
    wall_start = time.perf_counter()
    cpu_start = time.process_time()
    for row, error in iterate_with_progress(
        evaluator.evaluate_queries(labelled_rows), len(labelled_rows), "Evaluating"
    ):
        if error:
            failure_count += 1
            print_error(error, path=row.path)
    wall_seconds = time.perf_counter() - wall_start
    cpu_seconds = time.process_time() - cpu_start

    entry_count = len(searcher.catalogue.glosses)
    described_entry_count = int(searcher.catalogue.described_entry_mask.sum())
    query_count = len(labelled_rows)
    unknown_gloss_count = sum(not evaluator.has_gloss(row.gloss) for row in labelled_rows)
    accuracy_by_method = {
        _format_method_name(method): accuracy
        for method, accuracy in evaluator.compute_accuracy().items()
    }
    if as_json:
        report = {
            "entries": entry_count,
            "described_entries": described_entry_count,
            "queries": query_count,
            "failed": failure_count,
            "not_in_lexicon": unknown_gloss_count,
            "unlabelled": len(all_rows) - query_count,
            "accuracy": {name: asdict(accuracy) for name, accuracy in accuracy_by_method.items()},
            "seconds": round(wall_seconds, 2),
            "cpu_seconds": round(cpu_seconds, 2),
            "peak_megabytes": _get_peak_memory_megabytes(),
        }
        print(json.dumps(report))
        return
    print(
        f"{format_count(query_count, 'query', 'queries')} "
        f"against {format_count(entry_count, 'entry', 'entries')}"
    )
    print(
        f"Counted as misses: {failure_count} failed, "
        f"{unknown_gloss_count} with a gloss that the lexicon lacks"
    )
    print(f"Counted apart: {len(all_rows) - query_count} with no gloss\n")
    _print_accuracy_tables(accuracy_by_method, has_described_entries=described_entry_count > 0)
    print(
        f"\nTime: {wall_seconds:.1f} s, or {wall_seconds / query_count:.2f} s a query "
        f"({cpu_seconds / query_count:.2f} s of CPU)"
    )
    print(f"Peak memory: {_get_peak_memory_megabytes()} MB")


def _format_method_name(method: EvaluationMethod) -> str:
    matcher, hand_count_filter = method
    return (
        matcher.value
        if hand_count_filter is HandCountFilter.ANY
        else f"{matcher}+{hand_count_filter}"
    )


def _print_accuracy_tables(
    accuracy_by_method: dict[str, AccuracyMetrics], *, has_described_entries: bool
) -> None:
    columns = accuracy_by_method.values()
    top_k_rows = [
        [f"top-{count}", *(f"{metrics.top[count]:.1f}%" for metrics in columns)]
        for count in TOP_K_VALUES
    ]
    described_rows = [
        [
            f"{DESCRIBED_MATCH_COUNT} described",
            *(f"{metrics.described:.1f}%" for metrics in columns),
        ],
        [
            f"top-{LISTED_MATCH_COUNT} or described",
            *(f"{metrics.listed:.1f}%" for metrics in columns),
        ],
    ]
    print_table(
        [
            ["", *accuracy_by_method],
            *top_k_rows,
            *(described_rows if has_described_entries else []),
            ["MRR", *(f"{metrics.mrr:.3f}" for metrics in columns)],
        ],
        text_columns=[0],
    )
    print("\nPercentile of the right entry's rank that is reached by this share of queries:")
    rows = [
        [
            f"{query_percent}%",
            *(f"{metrics.rank_percentiles[query_percent]:.2f}" for metrics in columns),
        ]
        for query_percent in RANK_PERCENTILES
    ]
    print_table([["queries", *accuracy_by_method], *rows], text_columns=[0])


def _get_peak_memory_megabytes() -> int:
    if sys.platform == "win32":
        import psutil

        return int(psutil.Process().memory_info().peak_wset) // 2**20
    import resource

    peak_rss = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # ru_maxrss is in bytes on macOS and in kilobytes on Linux.
    return peak_rss // (2**20 if sys.platform == "darwin" else 2**10)
