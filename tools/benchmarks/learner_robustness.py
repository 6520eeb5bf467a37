"""python -m tools.benchmarks.learner_robustness INDEX.csv

Rank labelled videos unmodified, and in variants that simulate a learner's recording. Also report
the precision of the likelihood labels on the unmodified videos.
"""

from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import Annotated

import cv2
import typer

from signseek_engine.clips.clip import TrackedClip
from signseek_engine.errors import NoSignError
from signseek_engine.features.sign import SignFeatures
from signseek_engine.import_formats.dispatch import read_clip_rows
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.matching.fusion import FusionWeights
from signseek_engine.search.searcher import Searcher
from signseek_engine.tracking.track import Track
from signseek_engine.video import read_frames
from signseek_resources import BUILT_IN_LEXICON_PATH
from tools.benchmarks.clip_variants import (
    CLIP_VARIANTS,
    OriginalClip,
    make_one_handed,
    track_at_frame_rate,
)
from tools.training.accuracy_report import report_likelihoods, report_ranks
from tools.training.scored_queries import ScoredQueries


def main(
    index: Annotated[Path, typer.Argument(help="A file,gloss index of videos.")],
    every: Annotated[int, typer.Option(help="Take one clip in this many.")] = 1,
    only: Annotated[list[str] | None, typer.Option(help=", ".join(CLIP_VARIANTS))] = None,
    lexicon: Path = BUILT_IN_LEXICON_PATH,
) -> None:
    cv2.setNumThreads(0)
    queries: dict[str, list[tuple[str, SignFeatures | None]]] = defaultdict(list)
    for row in [row for row in read_clip_rows(index) if row.gloss][::every]:
        frames = list(read_frames(row.path))
        clip = OriginalClip(frames, track_at_frame_rate(frames))
        original_sign = _extract_variant_sign(attrgetter("track"), clip)
        signs = {"plain": original_sign}
        signs |= {
            name: _extract_variant_sign(CLIP_VARIANTS[name], clip) for name in only or CLIP_VARIANTS
        }
        if original_sign and original_sign.two_handed:
            signs["two-handed, plain"] = original_sign
            signs["two-handed, made with one"] = _extract_variant_sign(
                lambda original: make_one_handed(original.track), clip
            )
        for name, sign in signs.items():
            queries[name].append((row.gloss, sign))

    catalogue = Searcher.from_lexicon(open_lexicon(lexicon)).catalogue
    fusion = FusionWeights.load()
    for name, variant_queries in queries.items():
        report_ranks(
            name,
            [ScoredQueries.from_queries(variant_queries, catalogue)],
            fusion.compute_fused_scores,
        )
    report_likelihoods("plain", [ScoredQueries.from_queries(queries["plain"], catalogue)], fusion)


def _extract_variant_sign(
    variant: Callable[[OriginalClip], Track], clip: OriginalClip
) -> SignFeatures | None:
    try:
        return TrackedClip(variant(clip)).extract_sign()
    except NoSignError:
        return None


if __name__ == "__main__":
    typer.run(main)
