"""Fingerspelling accuracy: python -m tools.benchmarks.fingerspelling DATA NETWORK"""

import string
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from rapidfuzz.distance import Levenshtein

from signseek_engine.clips.clip import read_clip, read_full_rate_track
from signseek_engine.features.poses import BodyCoordinateSystem
from signseek_engine.spelling.alphabet import replace_ambiguous_digits
from signseek_engine.spelling.detection import find_spelled_stretches, is_spelled
from signseek_engine.spelling.hand_sequence import (
    SPELLING_FPS,
    extract_hand_sequence,
    extract_hand_sequences,
)
from signseek_engine.spelling.network import SpellingNetwork
from signseek_engine.spelling.reader import read_spelling
from signseek_engine.spelling.word_list import read_word_list
from signseek_engine.tracking.track import (
    HAND_SLICES,
    KNUCKLES,
    POINT_COUNT,
    RIGHT,
    Track,
    mirror_points,
)
from signseek_engine.util.arrays import FloatArray
from tools.training.spelling.dataset import (
    HELD_OUT_STILL_SOURCE,
    SpelledSequence,
    read_spelled_sequences,
    read_still_hands,
)

_STILL_FRAME_COUNT = 20
_SPLICED_WORD_COUNT = 100
_COMMON_WORD_COUNT = 10_000
_HOLD_HEIGHT_RANGE = 0.25  # shoulder widths below the hand's highest position
_SPLICE_SECONDS = 0.2
_LOW_RATE_STRIDE = 3


def build_hand_track(hands: FloatArray) -> Track:
    """Return a track that has only the right `hands`, shape (frame_count, 21, 3)."""
    points = np.full((len(hands), POINT_COUNT, 3), np.nan, np.float32)
    points[:, HAND_SLICES[RIGHT]] = hands
    return Track(np.arange(len(hands)) / SPELLING_FPS, points)


def thin_track(track: Track) -> Track:
    return Track(track.times[::_LOW_RATE_STRIDE], track.points[::_LOW_RATE_STRIDE])


def measure_letter_accuracy(
    tracks: list[Track], texts: list[str], network: SpellingNetwork
) -> float:
    """Return 1 - edits / letters. Spaces and punctuation are removed from `texts`."""
    expected_texts = ["".join(filter(str.isalnum, text)) for text in texts]
    edit_count = sum(
        Levenshtein.distance(read_spelling(track, 0, network).text, expected)
        for track, expected in zip(tracks, expected_texts, strict=True)
    )
    return 1 - edit_count / sum(map(len, expected_texts))


def report_sequences(sequences: Sequence[SpelledSequence], network: SpellingNetwork) -> None:
    tracks = [build_hand_track(sequence.points) for sequence in sequences]
    texts = [sequence.text for sequence in sequences]
    for label, rate_tracks in [("30 fps", tracks), ("10 fps", list(map(thin_track, tracks)))]:
        accuracy = measure_letter_accuracy(rate_tracks, texts, network)
        detected_count = sum(is_spelled(track, network) for track in rate_tracks)
        print(
            f"Sequences at {label}: letter accuracy {accuracy:.1%}; "
            f"{detected_count} of {len(tracks)} are offered as spelling"
        )


def report_stills(data_directory: Path, network: SpellingNetwork) -> None:
    """Report on stills that are held motionless. J and Z are apart: they lack their movement."""
    pairs = [
        (
            still.character,
            read_spelling(
                build_hand_track(np.tile(still.points, (_STILL_FRAME_COUNT, 1, 1))), 0, network
            ).text,
        )
        for still in read_still_hands(data_directory)
        if still.source == HELD_OUT_STILL_SOURCE
    ]
    static_pairs = [pair for pair in pairs if pair[0] not in "jz"]
    for label, group in [("without J and Z", static_pairs), ("with J and Z", pairs)]:
        exact = np.mean([expected == text for expected, text in group])
        merged = np.mean([expected == replace_ambiguous_digits(text) for expected, text in group])
        print(
            f"{len(group)} stills of {HELD_OUT_STILL_SOURCE}, {label}: {exact:.1%}; "
            f"{merged:.1%} if 0, 2, 6 and 9 count as O, V, W and F"
        )


def report_letter_videos(tracks: dict[str, Track], network: SpellingNetwork) -> None:
    texts = {letter: read_spelling(track, 0, network).text for letter, track in tracks.items()}
    errors = [
        f"{letter} as '{text}'"
        for letter, text in texts.items()
        if replace_ambiguous_digits(letter) != replace_ambiguous_digits(text)
    ]
    print(f"Letter videos: {len(tracks) - len(errors)} of {len(tracks)}. {', '.join(errors)}")


def splice_tracks(tracks: Sequence[Track]) -> Track:
    """Join `tracks` in body coordinates, with _SPLICE_SECONDS between them."""
    times, start_seconds = [], 0.0
    for track in tracks:
        times.append(track.times - track.times[0] + start_seconds)
        start_seconds = times[-1][-1] + _SPLICE_SECONDS
    points = [BodyCoordinateSystem.from_track(t).to_body_coordinates(t.points) for t in tracks]
    return Track(np.concatenate(times), np.concatenate(points))


def to_right_handed(track: Track) -> Track:
    right, left = (hand.presence.sum() for hand in extract_hand_sequences(track))
    return Track(track.times, mirror_points(track.points)) if left > right else track


def cut_to_hold(track: Track) -> Track:
    hand = extract_hand_sequence(track, RIGHT)
    heights = np.where(hand.presence, hand.points[:, KNUCKLES, 1].mean(axis=1), np.inf)
    times = hand.times[heights < heights.min() + _HOLD_HEIGHT_RANGE]
    return track.slice_by_time(times[0], times[-1])


def misspell_word(word: str, rng: np.random.Generator) -> str:
    """Return `word` with one random insertion, deletion or substitution."""
    index = rng.integers(len(word))
    letter = str(rng.choice(list(string.ascii_lowercase.replace(word[index], ""))))
    return f"{word[:index]}{rng.choice([letter + word[index], '', letter])}{word[index + 1 :]}"


def read_candidates(track: Track, network: SpellingNetwork) -> list[str]:
    return [candidate.word for candidate in read_spelling(track, 5, network).words]


def report_spliced_words(tracks: dict[str, Track], network: SpellingNetwork) -> None:
    word_list = read_word_list()
    indices = np.argsort(-word_list.log_probabilities, kind="stable")[:_COMMON_WORD_COUNT]
    common_words = [word_list.words[i] for i in indices if len(word_list.words[i]) >= 3]
    words = list(np.random.default_rng(0).choice(common_words, _SPLICED_WORD_COUNT, replace=False))
    tracks = {letter: to_right_handed(track) for letter, track in tracks.items()}
    holds = {letter: cut_to_hold(track) for letter, track in tracks.items()}
    rng = np.random.default_rng(0)
    misspellings = [misspell_word(word, rng) for word in words]
    for label, pieces, texts in [
        ("from rest to rest", tracks, words),
        ("with the hand kept up", holds, words),
        ("with the hand kept up and one wrong letter", holds, misspellings),
    ]:
        outcomes = []
        for word, text in zip(words, texts, strict=True):
            track = splice_tracks([pieces[letter] for letter in text])
            candidates = read_candidates(track, network)
            stretches = find_spelled_stretches(thin_track(track), network)
            is_offered = any(
                word
                in read_candidates(track.slice_by_time(s.start_seconds, s.end_seconds), network)
                for s in stretches
            )
            outcomes.append(
                (word in candidates[:1], word in candidates, bool(stretches), is_offered)
            )
        first_rate, top_rate, detected_rate, offered_rate = np.mean(outcomes, axis=0)
        print(
            f"{len(words)} synthetic spliced words, {label}: first {first_rate:.1%}, "
            f"among five {top_rate:.1%}, offered as spelling at 10 fps {detected_rate:.1%}, "
            f"among five for a detected stretch {offered_rate:.1%}"
        )


def report_ordinary_signs(tracks: dict[str, Track], network: SpellingNetwork) -> None:
    start_time = time.process_time()
    names = [name for name, track in tracks.items() if is_spelled(track, network)]
    milliseconds = 1000 * (time.process_time() - start_time) / len(tracks)
    print(
        f"Ordinary signs offered as spelling: {len(names)} of {len(tracks)}, "
        f"{len(names) / len(tracks):.1%}, in {milliseconds:.1f} ms of CPU each. {', '.join(names)}"
    )


def track_videos(directory: Path, cache_directory: Path, *, full_rate: bool) -> dict[str, Track]:
    """Return the track of each video in `directory` by file stem, from the cache if it is there."""
    cache_directory.mkdir(parents=True, exist_ok=True)
    tracks = {}
    for video_path in sorted(directory.glob("*.mp4")):
        path = cache_directory / f"{video_path.stem}.npz"
        if not path.exists():
            track = read_full_rate_track(video_path) if full_rate else read_clip(video_path).track
            path.write_bytes(track.to_bytes())
        tracks[video_path.stem] = Track.from_bytes(path.read_bytes())
    return tracks


def main(
    data_directory: Path,
    network_path: Annotated[
        Path, typer.Argument(help="A held-out network, such as training's spelling/held-out.npz.")
    ],
    cache_directory: Path = Path("build/benchmarks/fingerspelling"),
) -> None:
    """Measure a network that was trained without the test signers and the held-out stills."""
    network = SpellingNetwork(network_path)
    sequences = read_spelled_sequences(data_directory)
    report_sequences([sequence for sequence in sequences if sequence.split == "test"], network)
    report_stills(data_directory, network)
    videos = track_videos(
        data_directory / "fingerspelling/letters", cache_directory / "letters", full_rate=True
    )
    letter_tracks = {stem[-1]: track for stem, track in videos.items()}
    report_letter_videos(letter_tracks, network)
    report_spliced_words(letter_tracks, network)
    name = "queries-studio"
    report_ordinary_signs(
        track_videos(data_directory / name, cache_directory / name, full_rate=False), network
    )


if __name__ == "__main__":
    typer.run(main)
