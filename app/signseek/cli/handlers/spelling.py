"""Handler for `signseek lookup --spelling`."""

import json
from pathlib import Path

from signseek.cli.output import print_error, print_table, replace_control_characters
from signseek.cli.tracking_progress import map_files_with_progress
from signseek_engine.clips.clip import read_full_rate_track
from signseek_engine.errors import LexiconError, SignSeekError
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.queries.entries import read_entry
from signseek_engine.lexicon.queries.summaries import read_entry_ids_by_word
from signseek_engine.spelling.reader import SpellingReading, read_spelling
from signseek_engine.util.progress import CancellationToken


def read_spelled_files(
    files: list[Path],
    lexicon_path: Path | None,
    time_range: tuple[float, float],
    max_word_count: int,
    *,
    as_json: bool,
) -> int:
    """Print each file's letters and words or its error, and return 1 if any file failed."""
    lexicon = open_lexicon(lexicon_path)
    if not lexicon.is_asl:
        raise LexiconError(
            f"--spelling reads the ASL alphabet, but this lexicon's language is "
            f"{lexicon.language or 'not set'}. Choose an ASL lexicon with --lexicon."
        )

    def read_file(path: Path, cancellation_token: CancellationToken) -> SpellingReading:
        track = read_full_rate_track(path, *time_range, cancellation_token=cancellation_token)
        return read_spelling(track, max_word_count)

    has_failure = False
    results = map_files_with_progress(read_file, files, *time_range)
    for file_index, (path, result) in enumerate(results):
        if isinstance(result, SignSeekError):
            has_failure = True
            print_error(result, path=path)
            if as_json:
                print(json.dumps({"query": str(path), "error": str(result)}), flush=True)
        elif as_json:
            print(json.dumps({"query": str(path)} | serialise_reading(result)), flush=True)
        else:
            print(end="\n" if file_index else "")
            _print_reading(path, result, lexicon)
    return int(has_failure)


def serialise_reading(reading: SpellingReading) -> dict[str, object]:
    words = [{"word": word.word, "score": float(f"{word.score:.5g}")} for word in reading.words]
    return {"letters": reading.text, "words": words}


def _print_reading(path: Path, reading: SpellingReading, lexicon: Lexicon) -> None:
    print(replace_control_characters(f"{path}: {'-'.join(reading.text.upper()) or 'no letters'}"))
    entry_ids = read_entry_ids_by_word(lexicon, [candidate.word for candidate in reading.words])
    rows = [
        [
            str(rank),
            candidate.word,
            f"{candidate.score:.3f}",
            ", ".join(
                read_entry(lexicon, entry_id).gloss for entry_id in entry_ids[candidate.word]
            ),
        ]
        for rank, candidate in enumerate(reading.words, start=1)
    ]
    if rows:
        print_table([["", "word", "score", "entry"], *rows], text_columns=[1, 3])
