"""The real data of the fingerspelling network: sequences, still hands and ordinary signs."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from signseek_engine.spelling.hand_sequence import extract_hand_sequences
from signseek_engine.tracking.track import KNUCKLES, Track
from signseek_engine.util.arrays import FloatArray
from tools.training.asl_lex import read_asl_lex_coding
from tools.training.spelling.sign_handshapes import find_handshape_characters
from tools.training.wlasl import WlaslClip, read_wlasl_clips

HELD_OUT_STILL_SOURCE = "asl-now"
VALIDATION_SIGNERS = ("2", "15", "24", "27", "74")  # of the `train` split
_DIGIT_GLOSSES = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
# WLASL's glosses that are spelled. Its I is the pronoun.
TEXTS_BY_GLOSS = {
    **{gloss: gloss for gloss in [*"abdefghjkmnopqrstuvw", "asl", "dvd", "ok", "tv"]},
    **{gloss: str(digit) for digit, gloss in enumerate(_DIGIT_GLOSSES, 1)},
}
_MIN_SIGN_FRAME_COUNT = 12
_HANDSHAPE_PHASES = (0.35, 0.6)  # the fractions of a sign at which its handshape is sampled


@dataclass(frozen=True)
class SpelledSequence:
    """`points` has shape (frame_count, 21, 3): a right hand at about 30 frames a second."""

    text: str
    signer: str
    split: str
    points: FloatArray


@dataclass(frozen=True)
class StillHand:
    """`points` has shape (21, 3)."""

    character: str
    source: str
    points: FloatArray


@dataclass(frozen=True)
class SpellingDataset:
    """The training data.

    Attributes:
        sequences: Fluent spelling.
        citation_forms: Dictionary clips of a letter, digit or abbreviation, from rest to rest.
        signs: The raised hand of ordinary signs, each of shape (frame_count, 21, 3).
        sign_handshapes: Frames of signs with a character's handshape, in any orientation. The
            label is that of the gloss, so it is often wrong.
    """

    sequences: list[SpelledSequence]
    citation_forms: list[SpelledSequence]
    stills: list[StillHand]
    signs: list[FloatArray]
    sign_handshapes: list[StillHand]

    def exclude_test_data(self) -> SpellingDataset:
        """Return the dataset without the `test` signers and HELD_OUT_STILL_SOURCE."""
        return replace(
            self,
            sequences=[sequence for sequence in self.sequences if sequence.split != "test"],
            stills=[still for still in self.stills if still.source != HELD_OUT_STILL_SOURCE],
        )

    def exclude_validation_signers(self) -> SpellingDataset:
        return replace(
            self, sequences=[s for s in self.sequences if s.signer not in VALIDATION_SIGNERS]
        )


def read_spelled_sequences(data_directory: Path) -> list[SpelledSequence]:
    with np.load(data_directory / "fingerspelling/sequences.npz") as arrays:
        points = arrays["points"].astype(np.float32)
    path = data_directory / "fingerspelling/sequences.csv"
    with path.open(newline="", encoding="utf-8") as file:
        return [
            SpelledSequence(
                row["text"],
                row["signer"],
                row["split"],
                points[int(row["start"]) :][: int(row["frames"])],
            )
            for row in csv.DictReader(file)
        ]


def read_still_hands(data_directory: Path) -> list[StillHand]:
    with np.load(data_directory / "fingerspelling/stills.npz") as arrays:
        columns = arrays["label"].tolist(), arrays["source"].tolist(), arrays["points"]
    return [
        StillHand(character, source, points.astype(np.float32))
        for character, source, points in zip(*columns, strict=True)
    ]


def read_spelling_dataset(data_directory: Path) -> SpellingDataset:
    """Read all of `fingerspelling` except its videos, and the `train` split of WLASL."""
    coding = read_asl_lex_coding(data_directory / "formats/asl-lex/signdata.csv")
    citation_forms, signs, sign_handshapes = [], [], []
    for clip in read_wlasl_clips(data_directory / "wlasl-tracks"):
        if clip.split != "train":
            continue
        points = _extract_upper_hand(clip.track)
        if len(points) < _MIN_SIGN_FRAME_COUNT:
            continue
        if clip.gloss in TEXTS_BY_GLOSS:
            citation_forms.append(_to_spelled_sequence(clip, points))
        else:
            signs.append(points)
            sign_handshapes += [
                StillHand(character, "wlasl", points[int(phase * len(points))])
                for character in find_handshape_characters(coding.get(clip.gloss, []))
                for phase in _HANDSHAPE_PHASES
            ]
    return SpellingDataset(
        read_spelled_sequences(data_directory),
        citation_forms,
        read_still_hands(data_directory),
        signs,
        sign_handshapes,
    )


def _to_spelled_sequence(clip: WlaslClip, points: FloatArray) -> SpelledSequence:
    return SpelledSequence(TEXTS_BY_GLOSS[clip.gloss], f"wlasl-{clip.signer}", clip.split, points)


def _extract_upper_hand(track: Track) -> FloatArray:
    """Return the frames in which it is present, of the hand that is raised higher and longer."""
    return max(
        (hand.points[hand.presence] for hand in extract_hand_sequences(track)),
        key=lambda points: float((1 - points[:, KNUCKLES, 1]).sum()),
    )
