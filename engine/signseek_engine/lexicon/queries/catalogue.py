"""The in-memory data for sign search: models and motion-energy images, but no media."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from sqlalchemy import ColumnElement, Connection, select, true

from signseek_engine.errors import LexiconError
from signseek_engine.features.hand_motion_energy import HAND_MEI_SHAPE
from signseek_engine.features.motion_energy import MEI_SIDE_PIXELS
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.label_flags import build_unflagged_condition
from signseek_engine.lexicon.schema import ACTIVE_MODEL_COLUMN, entries, examples, forms, models
from signseek_engine.matching.form_index import FormIndex
from signseek_engine.matching.form_model import FormModels, FormModelView
from signseek_engine.matching.mei import ExampleMeis
from signseek_engine.util.arrays import BoolArray, FloatArray, IntArray

_SELECT_FORMS = (
    select(
        forms.c.id, forms.c.entry_id, entries.c.gloss, models.c.own.is_(None), ACTIVE_MODEL_COLUMN
    )
    .select_from(forms.join(entries).join(models))
    .order_by(forms.c.entry_id, forms.c.id)
)


@dataclass(frozen=True)
class PredictedForms:
    """The built-in forms that have only a description, as a `mask` over all `models`."""

    mask: BoolArray
    models: FormModels
    entry_indices: IntArray

    @cached_property
    def complement_index(self) -> FormIndex:
        entry_indices = np.unique_inverse(self.entry_indices[~self.mask]).inverse_indices
        return FormIndex(
            FormModelView.create(self.models, np.flatnonzero(~self.mask)), entry_indices
        )


@dataclass(frozen=True)
class StoredForms:
    """The forms as they were read, by entry ID and then ID. Each array has one item per form."""

    form_ids: IntArray
    entry_ids: IntArray
    built_in_mask: BoolArray
    models: FormModels
    hand_meis: ExampleMeis
    pixel_meis: ExampleMeis

    def replace_forms(self, stale_form_ids: Collection[int], current: StoredForms) -> StoredForms:
        """Return these forms without `stale_form_ids`, and with `current`."""
        old_count = len(self.form_ids)
        form_ids = np.concatenate([self.form_ids, current.form_ids])
        entry_ids = np.concatenate([self.entry_ids, current.entry_ids])
        stale_mask = np.isin(form_ids, list(stale_form_ids))
        stale_mask[old_count:] = False
        order = np.lexsort((form_ids, entry_ids))
        order = order[~stale_mask[order]]
        new_indices = np.full(len(form_ids), -1)
        new_indices[order] = np.arange(len(order))

        def merge_meis(old: ExampleMeis, new: ExampleMeis) -> ExampleMeis:
            form_indices = new_indices[np.append(old.form_indices, new.form_indices + old_count)]
            images = np.concatenate([old.images, new.images])
            return ExampleMeis(form_indices[form_indices >= 0], images[form_indices >= 0])

        return StoredForms(
            form_ids[order],
            entry_ids[order],
            np.concatenate([self.built_in_mask, current.built_in_mask])[order],
            FormModelView.create(self.models, order, current.models),
            merge_meis(self.hand_meis, current.hand_meis),
            merge_meis(self.pixel_meis, current.pixel_meis),
        )


@dataclass(frozen=True)
class SearchCatalogue:
    """A `FormIndex`, with the IDs and glosses of its entries and the IDs of its forms.

    `predicted_forms` is None unless some forms, but not all, are built in with only a description.
    """

    index: FormIndex
    entry_ids: list[int]
    glosses: list[str]
    form_ids: list[int]
    predicted_forms: PredictedForms | None = None
    stored_forms: StoredForms | None = None  # None unless it was read from a lexicon

    @property
    def phrase_index(self) -> FormIndex:
        """The forms that segment a phrase. Hundreds of imprecise models would fit any movement."""
        return self.predicted_forms.complement_index if self.predicted_forms else self.index

    @cached_property
    def described_entry_mask(self) -> BoolArray:
        """Whether each entry has only forms without examples, shape (entry_count,)."""
        has_examples = (~self.index.description_only_mask).astype(np.float32)
        return np.equal(self.index.compute_entry_scores(has_examples), 0)

    @cached_property
    def form_indices_by_id(self) -> dict[int, int]:
        return {form_id: index for index, form_id in enumerate(self.form_ids)}


def read_catalogue(lexicon: Lexicon) -> SearchCatalogue:
    """Return a catalogue of the forms that have a model. Raise LexiconError if there are none."""
    with lexicon.begin_read_transaction() as connection:
        return _build_catalogue(*_read_forms(connection, true()))


def update_catalogue(
    lexicon: Lexicon,
    catalogue: SearchCatalogue,
    entry_ids: Collection[int],
    form_ids: Collection[int],
) -> SearchCatalogue:
    """Return `catalogue` with only the glosses of `entry_ids`, and `form_ids`, read again."""
    assert catalogue.stored_forms
    glosses = dict(zip(catalogue.entry_ids, catalogue.glosses, strict=True))
    with lexicon.begin_read_transaction() as connection:
        gloss_query = select(entries.c.id, entries.c.gloss).where(entries.c.id.in_(entry_ids))
        glosses |= dict(connection.execute(gloss_query).all())
        if not form_ids:
            return replace(catalogue, glosses=[glosses[key] for key in catalogue.entry_ids])
        current_forms, new_glosses = _read_forms(connection, forms.c.id.in_(form_ids))
    stored_forms = catalogue.stored_forms.replace_forms(form_ids, current_forms)
    return _build_catalogue(stored_forms, glosses | new_glosses)


def _read_forms(
    connection: Connection, condition: ColumnElement[bool]
) -> tuple[StoredForms, dict[int, str]]:
    """Return the forms that meet `condition` and have a model, and their glosses by entry ID."""
    form_indices_by_id: dict[int, int] = {}
    entry_ids: list[int] = []
    built_in_flags = []
    glosses = {}
    model_buffer = bytearray()
    # Stream the rows, so that the models are not held in memory twice.
    for form_id, entry_id, gloss, is_built_in, model_data in connection.execute(
        _SELECT_FORMS.where(condition)
    ):
        form_indices_by_id[form_id] = len(entry_ids)
        entry_ids.append(entry_id)
        built_in_flags.append(is_built_in)
        glosses[entry_id] = gloss
        model_buffer += model_data
    read_meis = partial(_read_example_meis, connection, condition, form_indices_by_id)
    stored_forms = StoredForms(
        np.fromiter(form_indices_by_id, np.intp),
        np.array(entry_ids, np.intp),
        np.array(built_in_flags, bool),
        FormModels.from_bytes(model_buffer),
        read_meis(examples.c.figure_mei, HAND_MEI_SHAPE),
        read_meis(examples.c.pixel_mei, (MEI_SIDE_PIXELS, MEI_SIDE_PIXELS)),
    )
    return stored_forms, glosses


def _build_catalogue(stored: StoredForms, glosses_by_entry_id: dict[int, str]) -> SearchCatalogue:
    if not len(stored.models):
        raise LexiconError("The lexicon has no signs yet. Add or import some videos.")
    entry_ids, entry_indices = np.unique_inverse(stored.entry_ids)
    index = FormIndex(stored.models, entry_indices, stored.hand_meis, stored.pixel_meis)
    predicted_mask = index.description_only_mask & stored.built_in_mask
    return SearchCatalogue(
        index,
        entry_ids.tolist(),
        [glosses_by_entry_id[entry_id] for entry_id in entry_ids.tolist()],
        stored.form_ids.tolist(),
        PredictedForms(predicted_mask, stored.models, entry_indices)
        if predicted_mask.any() and not predicted_mask.all()
        else None,
        stored,
    )


def encode_mei(image: FloatArray) -> bytes:
    """Quantise a motion-energy image to one byte per pixel, in row-major order.

    Args:
        image: Shape `HAND_MEI_SHAPE` or (MEI_SIDE_PIXELS, MEI_SIDE_PIXELS), with values in [0, 1].
    """
    return (image * 255).round().astype(np.uint8).tobytes()


def _read_example_meis(
    connection: Connection,
    form_condition: ColumnElement[bool],
    form_indices_by_id: dict[int, int],
    column: ColumnElement[bytes],
    shape: tuple[int, ...],
) -> ExampleMeis:
    result = connection.execute(
        select(examples.c.form_id, column)
        .join(forms)
        .where(form_condition, column.is_not(None), build_unflagged_condition())
    )
    rows = [row for row in result if row.form_id in form_indices_by_id]
    pixel_values = np.frombuffer(b"".join(image for _, image in rows), np.uint8)
    return ExampleMeis(
        np.array([form_indices_by_id[row.form_id] for row in rows], np.intp),
        pixel_values.reshape(-1, *shape).astype(np.float32) / 255,
    )
