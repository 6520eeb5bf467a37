"""Model-labelled verdicts on PopSign's clips, which override the automatic match.

Each verdict compares a clip's frames with a form's `gallery-992` video or figure.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tools.training.built_in_text import read_tsv_rows

REVIEWS_PATH = Path(__file__).with_name("model_labelled_popsign.tsv")


@dataclass
class ClipReview:
    accepted_keys: list[str] = field(default_factory=list)
    rejected_keys: list[str] = field(default_factory=list)

    def select_form_keys(
        self, matched_keys: Sequence[str], trained_key: str | None = None
    ) -> tuple[str, ...]:
        """Return `trained_key`, and `accepted_keys` or else `matched_keys`, less any rejected."""
        keys = dict.fromkeys([trained_key, *(self.accepted_keys or matched_keys)])
        return tuple(key for key in keys if key and key not in self.rejected_keys)


def make_clip_name(source_path: str) -> str:
    """Return the category and file stem, such as `Animals/deer`. Titles alone are not unique."""
    return "/".join(source_path.removesuffix(".mp4").split("/")[-2:])


def read_clip_reviews(
    path: Path, clip_names: Collection[str], form_keys: Collection[str]
) -> dict[str, ClipReview]:
    """Return a review for each of `clip_names`, which is empty if `path` has no row for the clip.

    Raises:
        ValueError: If a row has an unknown clip, key or verdict.
    """
    reviews = {clip_name: ClipReview() for clip_name in clip_names}
    valid_values = {"clip": clip_names, "key": form_keys, "verdict": ("accept", "reject")}
    for line_number, row in enumerate(read_tsv_rows(path), start=2):
        for column, values in valid_values.items():
            if row[column] not in values:
                raise ValueError(
                    f"{path.name}, line {line_number}: unknown {column} {row[column]!r}. "
                    "Correct or delete the row."
                )
        review = reviews[row["clip"]]
        keys = review.accepted_keys if row["verdict"] == "accept" else review.rejected_keys
        keys.append(row["key"])
    return reviews
