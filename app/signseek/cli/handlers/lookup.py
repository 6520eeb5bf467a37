"""Handler for `signseek lookup`."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from signseek.cli.output import print_error, print_table, replace_control_characters
from signseek.cli.tracking_progress import map_files_with_progress
from signseek_engine.clips.clip import (
    CUT_OFF_NOTICE,
    TrackedClip,
    get_sign_network,
    read_clip,
    read_full_rate_track,
    unload_tracking_networks,
)
from signseek_engine.errors import SignSeekError
from signseek_engine.features.sign import SignFeatures
from signseek_engine.matching.matcher_ids import HandCountFilter, Matcher
from signseek_engine.spelling.spelled_words import SpelledWord, read_spelled_words
from signseek_engine.util.progress import CancellationToken
from signseek_engine.util.text import format_count
from signseek_resources import SAMPLE_QUERY_PATH

if TYPE_CHECKING:
    from signseek_engine.lexicon.database import Lexicon
    from signseek_engine.phrases.recogniser import RecognisedSegment
    from signseek_engine.search.searcher import EntryMatch, Searcher


@dataclass(frozen=True)
class FileLookupResult:
    """One file's result. `is_cut_off` applies to the single sign, or to a phrase's last sign."""

    signs: tuple[SignFeatures | None, list[EntryMatch]] | list[RecognisedSegment]
    is_cut_off: bool
    described_matches: Sequence[EntryMatch] = ()


@dataclass(frozen=True)
class LookupOptions:
    max_results: int
    as_json: bool
    matcher: Matcher
    hands: HandCountFilter
    start_seconds: float
    end_seconds: float
    as_phrase: bool
    elan_path: Path | None


def look_up_files(files: list[Path], lexicon_path: Path | None, options: LookupOptions) -> int:
    """Print each file's matches or error, and return the exit status: 1 if any file failed."""
    with ThreadPoolExecutor(1) as pool:
        # Loading the lexicon takes as long as tracking a clip, so run them concurrently.
        lexicon_future = pool.submit(_open_lexicon, lexicon_path)
        searcher_future = pool.submit(lambda: _load_searcher(lexicon_future.result()))

        def look_up_file(path: Path, cancellation_token: CancellationToken) -> FileLookupResult:
            clip = read_clip(
                path,
                options.start_seconds,
                options.end_seconds,
                keep_grey_frames=not options.as_phrase,
                cancellation_token=cancellation_token,
            )
            if len(files) == 1:
                unload_tracking_networks()
            if options.as_phrase:
                is_asl = lexicon_future.result().is_asl
                words = _read_spelled_words(clip, path, cancellation_token) if is_asl else []
                segments = _recognise_phrase(clip, path, words, searcher_future.result(), options)
                return FileLookupResult(
                    segments, any(clip.is_cut_off(segment.sign, path) for segment in segments)
                )
            query = clip.to_query(require_hands=options.matcher.requires_hands)
            ranking = searcher_future.result().rank_top_entries(
                query, options.max_results, options.matcher, options.hands
            )
            is_cut_off = query.sign is not None and clip.is_cut_off(query.sign, path)
            return FileLookupResult(
                (query.sign, ranking.get_top_matches(options.max_results)),
                is_cut_off,
                ranking.get_described_matches(options.max_results),
            )

        has_failure = False
        results = map_files_with_progress(
            look_up_file, files, options.start_seconds, options.end_seconds
        )
        for file_index, (path, result) in enumerate(results):
            # Raises if the lexicon cannot be opened, which aborts the whole command.
            searcher_future.result()
            if isinstance(result, SignSeekError):
                has_failure = True
                print_error(result, path=path)
                if options.as_json:
                    print(json.dumps({"query": str(path), "error": str(result)}), flush=True)
            elif options.as_json:
                print(json.dumps(_serialise_result(path, result)), flush=True)
            else:
                print(end="\n" if file_index else "")
                if isinstance(result.signs, list):
                    _print_phrase(path, result.signs)
                else:
                    _print_matches(path, *result.signs)
                    _print_described_matches(result.described_matches)
                if result.is_cut_off:
                    print(CUT_OFF_NOTICE)
    return int(has_failure)


def _open_lexicon(lexicon_path: Path | None) -> Lexicon:
    from signseek_engine.lexicon.lifecycle import open_lexicon

    return open_lexicon(lexicon_path)


def _load_searcher(lexicon: Lexicon) -> Searcher:
    from signseek_engine.search.searcher import Searcher

    return Searcher.from_lexicon(lexicon)


def _read_spelled_words(
    clip: TrackedClip, path: Path, cancellation_token: CancellationToken
) -> list[SpelledWord]:
    return read_spelled_words(
        clip.track, partial(read_full_rate_track, path, cancellation_token=cancellation_token)
    )


def _recognise_phrase(
    clip: TrackedClip,
    path: Path,
    spelled_words: list[SpelledWord],
    searcher: Searcher,
    options: LookupOptions,
) -> list[RecognisedSegment]:
    from signseek_engine.phrases.clip_features import PhraseClip
    from signseek_engine.phrases.elan_writer import write_elan_file
    from signseek_engine.phrases.recogniser import PhraseRecogniser
    from signseek_engine.phrases.spelled_segments import insert_spelled_segments

    recogniser = PhraseRecogniser(
        searcher, get_sign_network(), options.max_results, options.matcher, options.hands
    )
    phrase_clip = PhraseClip.from_track(clip.track)
    segments = recogniser.recognise_signs(phrase_clip)
    segments = insert_spelled_segments(segments, spelled_words, recogniser, phrase_clip)
    if options.elan_path:
        write_elan_file(segments, path, options.elan_path)
    return segments


def _serialise_result(path: Path, result: FileLookupResult) -> dict[str, object]:
    record: dict[str, object] = {"query": str(path)}
    if path == SAMPLE_QUERY_PATH:
        record["generated"] = True
    record["cut_off"] = result.is_cut_off
    if not isinstance(result.signs, list):
        described = _serialise_matches(result.described_matches)
        return record | _serialise_sign(*result.signs) | {"described": described}
    return record | {"signs": [*map(_serialise_segment, result.signs)]}


def _serialise_segment(segment: RecognisedSegment) -> dict[str, object]:
    from signseek.cli.handlers.spelling import serialise_reading

    record = _serialise_sign(segment.sign, segment.matches) | {"known": segment.is_known}
    if word := segment.spelled_word:
        record["spelling"] = {"gloss": word.gloss} | serialise_reading(word.reading)
    return record


def _serialise_sign(sign: SignFeatures | None, matches: list[EntryMatch]) -> dict[str, object]:
    record: dict[str, object] = {}
    if sign:
        record |= {"start": round(sign.start_seconds, 2), "end": round(sign.end_seconds, 2)}
        record["hands"] = 1 + sign.two_handed
    return record | {"matches": _serialise_matches(matches)}


def _serialise_matches(matches: Sequence[EntryMatch]) -> list[dict[str, object]]:
    return [
        {
            "gloss": match.gloss,
            "score": _round_score(match.score),
            "scores": {
                matcher.value: _round_score(score)
                for matcher, score in match.matcher_scores.items()
            },
            "hands": 1 + match.two_handed,
            "entry": match.entry_id,
            "has_example": not match.is_described,
        }
        for match in matches
    ]


def _round_score(score: float) -> float:
    return float(f"{score:.5g}")


def _get_query_label(path: Path) -> object:
    return (
        "Sample (generated from the lexicon, not a recording)"
        if path == SAMPLE_QUERY_PATH
        else path
    )


def _print_phrase(path: Path, segments: list[RecognisedSegment]) -> None:
    print(
        replace_control_characters(
            f"{_get_query_label(path)}: {format_count(len(segments), 'sign')}"
        )
    )
    rows = [
        [
            f"{segment.start_seconds:.2f}",
            f"{segment.end_seconds:.2f}",
            "-" if segment.spelled_word else f"{segment.matches[0].score:.3f}",
            _format_glosses(segment),
        ]
        for segment in segments
    ]
    print_table([["start", "end", "score", "glosses, the best first"], *rows], text_columns=[3])


def _format_glosses(segment: RecognisedSegment) -> str:
    if word := segment.spelled_word:
        candidates = ", ".join(candidate.word for candidate in word.reading.words) or "no word"
        return f"{word.gloss} ({'-'.join(word.reading.text.upper())}: {candidates})"
    return ("" if segment.is_known else "? ") + ", ".join(match.gloss for match in segment.matches)


def _print_described_matches(matches: Sequence[EntryMatch]) -> None:
    if matches:
        glosses = ", ".join(match.gloss for match in matches)
        print(replace_control_characters(f"Also possible, with no example yet: {glosses}"))


def _print_matches(path: Path, sign: SignFeatures | None, matches: list[EntryMatch]) -> None:
    hands_text = "two hands" if sign and sign.two_handed else "one hand"
    sign_summary = (
        f"{hands_text}, {sign.start_seconds:.1f} to {sign.end_seconds:.1f} s"
        if sign
        else "no hands tracked"
    )
    print(replace_control_characters(f"{_get_query_label(path)}: {sign_summary}"))
    matchers = [
        matcher for matcher in Matcher if any(matcher in match.matcher_scores for match in matches)
    ]
    rows = [
        [
            str(rank),
            f"{match.gloss} (no example yet)" if match.is_described else match.gloss,
            f"{match.score:.3f}",
            *(
                f"{match.matcher_scores[matcher]:.2f}" if matcher in match.matcher_scores else "-"
                for matcher in matchers
            ),
        ]
        for rank, match in enumerate(matches, start=1)
    ]
    print_table([["", "gloss", "score", *matchers], *rows], text_columns=[1])
