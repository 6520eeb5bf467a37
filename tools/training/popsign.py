"""The stage that matches PopSign's clips to built-in forms."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from sqlalchemy import select

from signseek_engine.clips.clip import SearchQuery, TrackedClip, read_clip
from signseek_engine.downloads.popsign_table import PopSignClip, write_popsign_table
from signseek_engine.errors import NoSignError
from signseek_engine.features.sign import SignFeatures
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.schema import entries, forms
from signseek_engine.metadata.glosses import make_gloss_key, split_gloss_into_words
from signseek_engine.search.searcher import Searcher
from signseek_engine.tracking.track import Track
from signseek_engine.util.atomic_file import write_bytes_atomically
from signseek_resources import BUILT_IN_LEXICON_PATH, POPSIGN_TABLE_PATH
from tools.training.built_in_text import read_tsv_rows
from tools.training.form_keys import ClipVerdict, KeyRecord
from tools.training.popsign_reviews import REVIEWS_PATH, make_clip_name, read_clip_reviews

# Pairs of a minimum cosine similarity to the form, and a maximum gap to the similarity of the
# nearest form in the lexicon. One pair must hold: the weaker the match, the less gap is allowed.
SIMILARITY_LIMITS = [(0.6, 0.2), (0.5, 0.05)]
# Stricter where the title is only one of an entry's further English words, which may differ in
# sense or have a similar sign of its own.
SYNONYM_SIMILARITY_LIMITS = [(0.7, 0.1)]
MIN_LEAD_OVER_SIBLING_FORM = 0.05  # over every other form of the same entry


class FormMatcher:
    """Selects the forms that a clip shows, among the entries that its title names."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._searcher = Searcher.from_lexicon(lexicon)
        catalogue = self._searcher.catalogue
        with lexicon.begin_read_transaction() as connection:
            keys_by_id = {row.id: row.key for row in connection.execute(select(forms))}
            words_by_id = {row.id: row.words for row in connection.execute(select(entries))}
        self.form_keys: list[str] = [keys_by_id[form_id] for form_id in catalogue.form_ids]
        self._entry_indices_by_gloss = defaultdict(list)
        self._entry_indices_by_synonym = defaultdict(list)
        for entry_index, gloss in enumerate(catalogue.glosses):
            self._entry_indices_by_gloss[make_gloss_key(gloss)].append(entry_index)
            for word in words_by_id[catalogue.entry_ids[entry_index]]:
                self._entry_indices_by_synonym[make_gloss_key(word)].append(entry_index)

    def find_form_keys(
        self, title: str, sign: SignFeatures, trained_key: str | None = None
    ) -> tuple[str, ...]:
        """Return at most one form key for each entry that has `title` as its gloss or a synonym.

        The entry of `trained_key`, the form that was built from this clip, is omitted.
        """
        index = self._searcher.catalogue.index
        similarities = np.where(index.description_only_mask, -1, index.embeddings @ sign.embedding)
        trained_entry_index = (
            index.entry_indices[self.form_keys.index(trained_key)] if trained_key else None
        )
        candidates = [
            (entry_index, limits)
            for entry_index, limits in self._list_candidate_entries(title)
            if entry_index != trained_entry_index
        ]
        if not candidates:
            return ()
        # The fused score also compares paths, so it is a second opinion on the form.
        fused_scores = self._searcher.rank_entries(SearchQuery(sign)).form_scores
        fused_scores = np.where(index.description_only_mask, -np.inf, fused_scores)
        form_keys = []
        for entry_index, limits in candidates:
            min_similarity = min(max(floor, similarities.max() - gap) for floor, gap in limits)
            form_index = index.find_best_form_index(entry_index, fused_scores)
            is_sibling = index.entry_indices == entry_index
            is_sibling[form_index] = False
            sibling_similarity = np.max(similarities, where=is_sibling, initial=-1)
            if (
                similarities[form_index] >= min_similarity
                and similarities[form_index] >= sibling_similarity + MIN_LEAD_OVER_SIBLING_FORM
                and index.two_handed[form_index] == sign.two_handed
            ):
                form_keys.append(self.form_keys[form_index])
        return tuple(dict.fromkeys(form_keys))

    def _list_candidate_entries(
        self, title: str
    ) -> Iterator[tuple[int, list[tuple[float, float]]]]:
        """Yield the index of each entry that `title` names, with its similarity limits."""
        for entry_indices_by_word, limits in (
            (self._entry_indices_by_gloss, SIMILARITY_LIMITS),
            (self._entry_indices_by_synonym, SYNONYM_SIMILARITY_LIMITS),
        ):
            for word in list_title_words(title):
                for entry_index in entry_indices_by_word[word]:
                    yield entry_index, limits


def list_title_words(title: str) -> list[str]:
    """Return the glosses that `title` may name, each with and without a plural s.

    A title has synonyms between commas, and may end in a sense or a take number: `cut-scissors`,
    `flower (1)`, `after2`.
    """
    words = split_gloss_into_words(re.sub(r"-.*|\(\d\)|\d$", "", title).replace("_", "'"))
    stems = [word.removesuffix("s") if len(word) > 3 else word for word in words]
    return list(dict.fromkeys([*words, *stems, *(stem + "s" for stem in stems if len(stem) > 2)]))


def read_popsign_verdicts(popsign_directory: Path) -> list[ClipVerdict]:
    clip_ids_by_name = {
        make_clip_name(row["source_path"]): _make_clip_id(row)
        for row in _read_manifest(popsign_directory)
    }
    return [
        (clip_ids_by_name[row["clip"]], row["key"], row["verdict"] == "accept")
        for row in read_tsv_rows(REVIEWS_PATH)
    ]


def match_popsign_clips(
    popsign_directory: Path, track_directory: Path, form_clips: Sequence[KeyRecord]
) -> Iterator[PopSignClip]:
    """Yield each clip of the manifest. Tracks are cached in `track_directory`."""
    matcher = FormMatcher(Lexicon(BUILT_IN_LEXICON_PATH))
    trained_keys = {clip_id: record.key for record in form_clips for clip_id in record.clip_ids}
    track_directory.mkdir(parents=True, exist_ok=True)
    rows = _read_manifest(popsign_directory)
    clip_names = [make_clip_name(row["source_path"]) for row in rows]
    reviews = read_clip_reviews(REVIEWS_PATH, clip_names, matcher.form_keys)
    for row, clip_name in zip(rows, clip_names, strict=True):
        trained_key = trained_keys.get(_make_clip_id(row))
        try:
            track = load_or_compute_track(popsign_directory / row["file"], track_directory)
            sign = TrackedClip(track).extract_sign()
            matched_keys = matcher.find_form_keys(row["title"], sign, trained_key)
        except NoSignError:
            matched_keys = ()
        yield PopSignClip(
            row["source_path"],
            int(row["source_bytes"]),
            row["source_sha256"],
            row["title"],
            reviews[clip_name].select_form_keys(matched_keys, trained_key),
        )


def load_or_compute_track(video_path: Path, track_directory: Path) -> Track:
    track_path = track_directory / f"{video_path.stem}.npz"
    if not track_path.exists():
        write_bytes_atomically(track_path, read_clip(video_path).track.to_bytes(), overwrite=True)
    return Track.from_bytes(track_path.read_bytes())


def rebuild_popsign_table(
    data_directory: Path, track_directory: Path, form_clips: Sequence[KeyRecord]
) -> None:
    clips = list(
        match_popsign_clips(data_directory / "popsign", track_directory / "popsign", form_clips)
    )
    write_popsign_table(POPSIGN_TABLE_PATH, clips)
    matched_count = sum(bool(clip.form_keys) for clip in clips)
    form_count = len({key for clip in clips for key in clip.form_keys})
    print(f"PopSign: {matched_count} of {len(clips)} clips show {form_count} forms", flush=True)


def _read_manifest(popsign_directory: Path) -> list[dict[str, str]]:
    with (popsign_directory / "manifest.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _make_clip_id(manifest_row: Mapping[str, str]) -> str:
    return f"popsign/{Path(manifest_row['file']).stem}"
