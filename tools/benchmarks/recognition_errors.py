"""Error counts for phrase recognition, as defined by Vogler and Metaxas."""

from collections.abc import Collection, Sequence
from dataclasses import astuple, dataclass
from operator import add


@dataclass(frozen=True)
class RecognitionErrorCounts:
    """The paper's H, S, D and I, and the counts of correct phrases and of all phrases."""

    hits: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0
    correct_phrase_count: int = 0
    phrase_count: int = 0

    def __add__(self, other: RecognitionErrorCounts) -> RecognitionErrorCounts:
        return RecognitionErrorCounts(*map(add, astuple(self), astuple(other), strict=True))

    @property
    def sign_count(self) -> int:
        return self.hits + self.substitutions + self.deletions

    @property
    def sign_accuracy(self) -> float:
        return 100 * (self.hits - self.insertions) / self.sign_count

    @property
    def sentence_accuracy(self) -> float:
        return 100 * self.correct_phrase_count / self.phrase_count


def count_recognition_errors(
    expected_glosses: Sequence[str], recognised_glosses: Sequence[Collection[str]]
) -> RecognitionErrorCounts:
    """Align by minimum edit distance. A recognised sign is a hit if any of its glosses matches."""
    # Each cell is (errors, substitutions, deletions, insertions).
    row: list[tuple[int, ...]] = [
        (count, 0, 0, count) for count in range(len(recognised_glosses) + 1)
    ]
    for prefix_length, gloss in enumerate(expected_glosses, start=1):
        previous_row = row
        row = [(prefix_length, 0, prefix_length, 0)]
        for column, glosses in enumerate(recognised_glosses):
            mismatch = int(gloss not in glosses)
            edits = [
                (previous_row[column], (mismatch, mismatch, 0, 0)),
                (previous_row[column + 1], (1, 0, 1, 0)),
                (row[column], (1, 0, 0, 1)),
            ]
            row.append(min(tuple(map(add, cell, cost, strict=True)) for cell, cost in edits))
    error_count, substitutions, deletions, insertions = row[-1]
    hits = len(expected_glosses) - substitutions - deletions
    return RecognitionErrorCounts(
        hits, substitutions, deletions, insertions, int(error_count == 0), 1
    )
