"""python -m tools.benchmarks.phrases {real,spliced,offers,speed} DATA"""

import csv
import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import typer

from signseek_engine.errors import NoSignError
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.matching.fusion import FusionWeights
from signseek_engine.phrases.clip_features import PhraseClip
from signseek_engine.phrases.decoding_network import DecodingNetwork
from signseek_engine.phrases.recogniser import PhraseRecogniser, has_multiple_signs
from signseek_engine.search.searcher import Searcher
from tools.benchmarks.recognition_errors import RecognitionErrorCounts, count_recognition_errors
from tools.benchmarks.train_split_lexicon import (
    DEFAULT_WORK_DIRECTORY,
    WorkDirectoryOption,
    load_train_split_models,
)
from tools.training.job import TrainingJob, limit_to_one_thread
from tools.training.lexicon_builder import build_catalogue_from_models
from tools.training.synthetic_phrases import (
    SpliceSource,
    SyntheticPhrase,
    group_sources_by_signer,
    sample_phrase_sources,
    splice_phrase,
)

PAPER_GLOSSES = (
    "i,man,woman,father,mother,interpreter,teacher,chair,try,inform,sit,teach,interpret,get,lie,"
    "relate,don't mind,good,gross,sorry,stupid,beautiful"
)

cli = typer.Typer(add_completion=False, callback=limit_to_one_thread)


@cli.command("real")
def benchmark_real_phrases(data: Path) -> None:
    """Import the Israeli signs and look up their phrases, through the command line."""
    corpus_directory = data / "phrases-isl"
    with (corpus_directory / "phrases/index.csv").open(newline="", encoding="utf-8") as file:
        glosses_by_path = {
            corpus_directory / "phrases" / row["file"]: row["glosses"]
            for row in csv.DictReader(file)
        }
    with tempfile.TemporaryDirectory() as temporary_directory:
        base_command = [
            sys.executable,
            "-m",
            "signseek",
            "--lexicon",
            f"{temporary_directory}/isl.db",
        ]
        subprocess.run([*base_command, "import", corpus_directory / "signs"], check=True)
        lookup_command = [
            *base_command,
            "lookup",
            "--phrase",
            "--json",
            "--top",
            "5",
            *map(str, glosses_by_path),
        ]
        lines = subprocess.run(
            lookup_command, stdout=subprocess.PIPE, text=True, check=False
        ).stdout
    totals = {1: RecognitionErrorCounts(), 5: RecognitionErrorCounts()}
    for glosses, line in zip(glosses_by_path.values(), lines.splitlines(), strict=True):
        signs = json.loads(line).get("signs", [])
        recognised_glosses = [[match["gloss"] for match in sign["matches"]] for sign in signs]
        print(
            glosses,
            "->",
            *("?" * (not sign["known"]) + sign["matches"][0]["gloss"] for sign in signs),
        )
        for match_count in totals:
            totals[match_count] += count_recognition_errors(
                glosses.split(), [candidates[:match_count] for candidates in recognised_glosses]
            )
    _print_errors({"first match": totals[1], "any of the first five": totals[5]})


@cli.command("spliced")
def benchmark_spliced_phrases(
    data: Path,
    work: WorkDirectoryOption = DEFAULT_WORK_DIRECTORY,
    split: str = "test",
    phrases: int = 99,
) -> None:
    """Measure accuracy on synthetic phrases, with the paper's glosses and with all glosses."""
    job = TrainingJob(data, work)
    forms, network = load_train_split_models(job)
    signer_pools = _load_sources(job, split)
    paper_forms = {gloss: forms[gloss] for gloss in PAPER_GLOSSES.split(",") if gloss in forms}
    # No signer has enough of the paper's glosses, so those phrases mix signers.
    mixed_pool = [source for pool in signer_pools for source in pool if source.gloss in paper_forms]
    for lexicon, pools in ((paper_forms, [mixed_pool]), (forms, signer_pools)):
        recogniser = PhraseRecogniser(
            Searcher(build_catalogue_from_models(lexicon), FusionWeights.load()), network
        )
        totals: dict[str, RecognitionErrorCounts] = defaultdict(RecognitionErrorCounts)
        for phrase in _synthesise_phrases(pools, phrases):
            for method, recognised_glosses in _recognise_with_each_method(
                recogniser, PhraseClip.from_track(phrase.track)
            ).items():
                totals[method] += count_recognition_errors(phrase.glosses, recognised_glosses)
        gloss_count = len({source.gloss for pool in pools for source in pool})
        print(f"Synthetic, from `{split}` clips of {gloss_count} of {len(lexicon)} glosses")
        _print_errors(totals)


@cli.command("offers")
def benchmark_phrase_detection(
    data: Path,
    work: WorkDirectoryOption = DEFAULT_WORK_DIRECTORY,
    split: str = "test",
    clips: int = 100,
) -> None:
    """Count the single signs, and the synthetic phrases, that are classified as phrases."""
    job = TrainingJob(data, work)
    recogniser = _create_recogniser(job)
    rng = np.random.default_rng(0)
    single_sign_tracks = [clip.track for clip in job.load_clips() if clip.split == split]
    for name, tracks in [
        (
            "single signs",
            [
                single_sign_tracks[index]
                for index in rng.permutation(len(single_sign_tracks))[:clips]
            ],
        ),
        (
            "synthetic phrases",
            [phrase.track for phrase in _synthesise_phrases(_load_sources(job, split), clips)],
        ),
    ]:
        detection_count = 0
        for track in tracks:
            with suppress(NoSignError):
                detection_count += has_multiple_signs(
                    recogniser.recognise_signs(PhraseClip.from_track(track))
                )
        print(f"{name}: {detection_count} of {len(tracks)}")


@cli.command("speed")
def benchmark_recognition_speed(
    data: Path, work: WorkDirectoryOption = DEFAULT_WORK_DIRECTORY
) -> None:
    """Measure time and memory from a track with no rests to ranked signs, on all glosses."""
    job = TrainingJob(data, work)
    recogniser = _create_recogniser(job)
    pool = max(_load_sources(job, "test"), key=len)
    rng = np.random.default_rng(0)
    long_track = splice_phrase(
        [pool[index] for index in rng.integers(len(pool), size=500)], rng
    ).track
    # Warm up, to load the compiled kernels.
    recogniser.recognise_signs(PhraseClip.from_track(long_track.slice_by_time(0, 3)))
    for seconds in (10, 30, 100, 300):
        track = long_track.slice_by_time(0, seconds)
        start_cpu_time = time.process_time()
        sign_count = len(recogniser.recognise_signs(PhraseClip.from_track(track)))
        cpu_seconds = time.process_time() - start_cpu_time
        tracemalloc.start()
        recogniser.recognise_signs(PhraseClip.from_track(track))
        peak_megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        real_time_factor = cpu_seconds * FEATURE_FPS / len(track.times)
        print(
            f"{seconds} s, {sign_count} signs: "
            f"{cpu_seconds:.1f} s of CPU ({real_time_factor:.0%}), {peak_megabytes:.0f} MB"
        )


def _create_recogniser(job: TrainingJob) -> PhraseRecogniser:
    forms, network = load_train_split_models(job)
    return PhraseRecogniser(
        Searcher(build_catalogue_from_models(forms), FusionWeights.load()), network
    )


def _load_sources(job: TrainingJob, split: str) -> list[list[SpliceSource]]:
    return group_sources_by_signer(clip for clip in job.load_clips() if clip.split == split)


def _synthesise_phrases(
    pools: Sequence[Sequence[SpliceSource]], phrase_count: int
) -> list[SyntheticPhrase]:
    rng = np.random.default_rng(0)
    return [
        splice_phrase(sources, rng) for sources in sample_phrase_sources(pools, phrase_count, rng)
    ]


def _recognise_with_each_method(
    recogniser: PhraseRecogniser, clip: PhraseClip
) -> dict[str, list[list[str]]]:
    catalogue = recogniser.searcher.catalogue
    recognised_glosses = {}
    features = clip.compute_frame_features(recogniser.network)
    methods = {"strong hand alone": (False, 1)}
    methods |= {f"PaHMM, {count} a state": (True, count) for count in (1, 2, 3)}
    for method, (use_weak_hand, hypothesis_count) in methods.items():
        decoding_network = DecodingNetwork(catalogue.index, use_weak_hand=use_weak_hand)
        steps = decoding_network.decode_signs(features, clip.active_channels, hypothesis_count)
        form_indices = [
            decoding_network.form_indices[step.sign_index]
            for step in steps
            if step.sign_index < len(decoding_network.form_indices)
        ]
        recognised_glosses[method] = [
            [catalogue.glosses[catalogue.index.entry_indices[form_index]]]
            for form_index in form_indices
        ]
    glosses = [
        [match.gloss for match in segment.matches] for segment in recogniser.recognise_signs(clip)
    ]
    return recognised_glosses | {
        "SignSeek": [candidates[:1] for candidates in glosses],
        "SignSeek, first five": glosses,
    }


def _print_errors(totals: dict[str, RecognitionErrorCounts]) -> None:
    for method, counts in totals.items():
        print(
            f"  {method}: sentences {counts.sentence_accuracy:.2f}% of {counts.phrase_count}, "
            f"signs {counts.sign_accuracy:.2f}% "
            f"(H {counts.hits}, D {counts.deletions}, S {counts.substitutions}, "
            f"I {counts.insertions}, N {counts.sign_count})"
        )


if __name__ == "__main__":
    cli()
