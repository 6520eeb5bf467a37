"""The check of an imported clip against its label, by embedding similarity.

A clip is compared only with the lexicon that it is imported into, so the check works in any sign
language. A label whose entries have no recorded form cannot be contradicted, and is never flagged.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, select

from signseek_engine.features.network import EMBEDDING_SIZE
from signseek_engine.lexicon.schema import ACTIVE_MODEL_COLUMN, entries, forms, models
from signseek_engine.matching.clustering import MIN_SAME_FORM_SIMILARITY
from signseek_engine.matching.form_model import FormModels
from signseek_engine.util.arrays import FloatArray, normalise_vectors

# Cosine similarity to the lookalike minus that to the label. Chosen on asl5200-tracks and
# PopSign; `tools.benchmarks.label_check` measures it on other clips.
MIN_FLAG_MARGIN = 0.4
# Above this, the first clip of an entry is reported as resembling another. Synonyms share signs, so
# it is not flagged. Two examples of one sign are usually near this value.
MIN_REPORTED_SIMILARITY = 0.75


@dataclass(frozen=True)
class Lookalike:
    """A form of another entry that a clip resembles."""

    form_id: int
    gloss: str
    contradicts_label: bool


class LabelChecker:
    """A cache of the embeddings of a lexicon's recorded forms, valid for one import."""

    def __init__(self) -> None:
        self._is_loaded = False
        self._form_ids = np.zeros(0, np.intp)
        self._embeddings = np.zeros((0, EMBEDDING_SIZE), np.float32)

    def find_lookalike(
        self, connection: Connection, embedding: FloatArray, label_entry_ids: Collection[int]
    ) -> Lookalike | None:
        """Return the form that a clip resembles much more than its label's entries, if any.

        Args:
            embedding: The clip's unit embedding, shape (EMBEDDING_SIZE,).
            label_entry_ids: The entries that the label names. Empty for a new gloss.
        """
        if not self._is_loaded:
            self._load_embeddings(connection)
            self._is_loaded = True
        label_form_query = select(forms.c.id).where(forms.c.entry_id.in_(label_entry_ids))
        label_mask = np.isin(self._form_ids, connection.scalars(label_form_query).all())
        if label_mask.all():
            return None
        similarities = self._embeddings @ embedding
        best_index = np.where(label_mask, -np.inf, similarities).argmax()
        has_reference = bool(label_mask.any())
        min_similarity = (
            max(MIN_SAME_FORM_SIMILARITY, similarities[label_mask].max() + MIN_FLAG_MARGIN)
            if has_reference
            else MIN_REPORTED_SIMILARITY
        )
        if similarities[best_index] < min_similarity:
            return None
        form_id = int(self._form_ids[best_index])
        gloss = connection.scalar(select(entries.c.gloss).join(forms).where(forms.c.id == form_id))
        return Lookalike(form_id, gloss, has_reference) if gloss else None

    def reload_form(self, connection: Connection, form_id: int) -> None:
        """Update the cache after an example was added to `form_id`."""
        if self._is_loaded:
            self._load_embeddings(connection, form_id)

    def _load_embeddings(self, connection: Connection, form_id: int | None = None) -> None:
        query = select(models.c.form_id, ACTIVE_MODEL_COLUMN)
        if form_id is not None:
            query = query.where(models.c.form_id == form_id)
        embeddings_by_form_id = {
            row_form_id: normalise_vectors(model.embeddings)
            for row_form_id, data in connection.execute(query)
            # A model that was built from a description is too imprecise to contradict a label.
            if (model := FormModels.from_bytes(data)).example_counts[0]
        }
        loaded_form_ids = np.fromiter(embeddings_by_form_id, np.intp)
        kept_mask = ~np.isin(self._form_ids, loaded_form_ids)
        self._form_ids = np.concatenate([self._form_ids[kept_mask], loaded_form_ids])
        self._embeddings = np.concatenate(
            [self._embeddings[kept_mask], *embeddings_by_form_id.values()]
        )
