"""Queries for complete entries, with their forms and examples."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, exists, func, select, true

from signseek_engine.errors import LexiconError
from signseek_engine.features.sketch import Sketch
from signseek_engine.figure.store import Figure, load_built_in_figures
from signseek_engine.instructions.selection import Instruction, select_instruction
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.label_flags import build_unflagged_condition
from signseek_engine.lexicon.schema import (
    ACTIVE_MODEL_COLUMN,
    BUILT_IN_KEY_PREFIX,
    entries,
    examples,
    forms,
    models,
    sketches,
    stars,
)
from signseek_engine.matching.form_model import FormModels
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.metadata.credit import Credit
from signseek_engine.metadata.description import Aspect, FormDescription
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.metadata.headings import get_heading
from signseek_engine.metadata.meaning import LabelledText, Meaning, MeaningField

_ENTRY_IDS = bindparam("entry_ids", expanding=True, type_=entries.c.id.type)
_SELECT_ENTRIES = select(
    *entries.c["id", "key", "gloss", "words", "topics", "notes", "model_labelled"],
    *entries.c["model_labelled_meaning", *MeaningField],
    exists().where(stars.c.entry_id == entries.c.id).label("starred"),
).where(entries.c.id.in_(_ENTRY_IDS))
_SELECT_FORMS = (
    select(forms, ACTIVE_MODEL_COLUMN.label("model"), sketches.c.figure)
    .select_from(forms.outerjoin(models).outerjoin(sketches))
    .where(forms.c.entry_id.in_(_ENTRY_IDS))
    .order_by(forms.c.id)
)
_SELECT_EXAMPLES = (
    select(examples)
    .join(forms)
    .where(forms.c.entry_id.in_(_ENTRY_IDS), build_unflagged_condition())
    .order_by(examples.c.view != CameraAngle.FRONT, examples.c.video_hash.is_(None), examples.c.id)
)
# Iterating an enum is slow, and an export parses every row.
_ASPECTS_BY_COLUMN = {aspect.column_name: aspect for aspect in Aspect}
_MEANING_COLUMNS = [field.value for field in MeaningField]
# Blank texts and parts of speech repeat in most rows.
_create_labelled_text = lru_cache(maxsize=64)(LabelledText)


@dataclass(frozen=True)
class Example:
    id: int
    origin: str
    video_hash: str | None
    track_hash: str | None
    view: CameraAngle
    file_name: str
    credit: Credit
    handedness: str

    @property
    def display_name(self) -> str:
        view = "" if self.view is CameraAngle.FRONT else f"{self.view} view"
        return ", ".join(filter(None, [self.file_name or "Recording", view, self.credit.signer]))


@dataclass(frozen=True)
class Form:
    """One variant of an entry's sign.

    Attributes:
        model_clip_count: The number of clips that the model was estimated from.
        sketch: The average of its clips, which Compare measures against. It is not displayed.
        examples: Ordered with the front views first. Flagged examples are omitted.
    """

    id: int
    key: str
    description: FormDescription
    coding: dict[str, str]
    model_clip_count: int
    sketch: Sketch | None
    examples: list[Example]
    sense: LabelledText = field(default_factory=LabelledText)

    @cached_property
    def figure(self) -> Figure | None:
        return load_built_in_figures().get_figure(self.key)

    @property
    def instruction(self) -> Instruction | None:
        return select_instruction(self.key, self.description, self.coding)

    @property
    def is_displayable(self) -> bool:
        return bool(self.examples or self.figure)

    @property
    def is_described(self) -> bool:
        """Whether a description is all that is known of the sign."""
        return bool(self.description.stated_aspects) and not (
            self.examples or self.model_clip_count
        )

    @property
    def has_video(self) -> bool:
        return any(example.video_hash for example in self.examples)


@dataclass(frozen=True)
class Entry:
    id: int
    key: str
    text: EntryText
    model_labelled: bool
    starred: bool
    forms: list[Form]
    meaning: Meaning = field(default_factory=Meaning)

    @property
    def heading(self) -> str:
        return get_heading(self.key, self.gloss)

    @property
    def gloss(self) -> str:
        return self.text.gloss

    @property
    def is_built_in(self) -> bool:
        return self.key.startswith(BUILT_IN_KEY_PREFIX)

    def get_form(self, form_id: int | None) -> Form:
        """Return the form with `form_id`, or else the first with examples, movement or a still."""
        return max(
            self.forms,
            key=lambda form: (
                form.id == form_id,
                bool(form.examples),
                not form.is_described and form.is_displayable,
                bool(form.figure and not form.figure.is_still),
                bool(form.figure),
            ),
        )

    def get_displayable_form(self, form_id: int | None) -> Form:
        """Return the form with `form_id`, or another if it has neither examples nor a figure.

        A form with a still is not replaced: another form's animation shows a different sign.
        """
        form = self.get_form(form_id)
        return form if form.is_displayable else self.get_form(None)


def read_entry(lexicon: Lexicon, entry_id: int) -> Entry:
    if entry := find_entry(lexicon, entry_id):
        return entry
    raise LexiconError("That entry is no longer in the lexicon.")


def find_entry(lexicon: Lexicon, entry_id: int) -> Entry | None:
    """Return an entry with its forms and examples, or None. Videos are read separately."""
    with lexicon.begin_read_transaction() as connection:
        return next(iter(query_entries(connection, [entry_id])), None)


def query_entries(connection: Connection, entry_ids: Sequence[int]) -> list[Entry]:
    """Return the entries with `entry_ids` in that order, omitting deleted ones."""
    parameters = {"entry_ids": entry_ids}
    examples_by_form_id = defaultdict(list)
    for row in connection.execute(_SELECT_EXAMPLES, parameters):
        examples_by_form_id[row.form_id].append(build_example(row))
    forms_by_entry_id = defaultdict(list)
    for row in connection.execute(_SELECT_FORMS, parameters).all():
        forms_by_entry_id[row.entry_id].append(_build_form(row, examples_by_form_id[row.id]))
    entries_by_id = {}
    for row in connection.execute(_SELECT_ENTRIES, parameters).all():
        entry_id, key, gloss, words, topics, notes, model_labelled = row[:7]
        text = EntryText(gloss, tuple(words), tuple(topics), notes)
        entry_forms = forms_by_entry_id[entry_id]
        entries_by_id[entry_id] = Entry(
            entry_id, key, text, model_labelled, row.starred, entry_forms, parse_meaning(row)
        )
    return [entries_by_id[entry_id] for entry_id in entry_ids if entry_id in entries_by_id]


def read_stated_descriptions(
    lexicon: Lexicon, form_ids: Collection[int] | None = None
) -> dict[int, FormDescription]:
    """Return the description of each form that has a stated value, by form ID."""
    query = select(forms).where(
        func.json_array_length(forms.c.stated) > 0, _build_form_condition(form_ids)
    )
    with lexicon.begin_read_transaction() as connection:
        return {row.id: parse_form_description(row) for row in connection.execute(query)}


def read_built_in_form_ids(lexicon: Lexicon, form_ids: Collection[int] | None = None) -> set[int]:
    with lexicon.begin_read_transaction() as connection:
        query = select(forms.c.id).where(forms.c.key.startswith(BUILT_IN_KEY_PREFIX))
        return set(connection.scalars(query.where(_build_form_condition(form_ids))))


def _build_form_condition(form_ids: Collection[int] | None) -> ColumnElement[bool]:
    return true() if form_ids is None else forms.c.id.in_(form_ids)


def parse_form_description(form_row: Row[Any]) -> FormDescription:
    values = {
        aspect: [value]
        for name, aspect in _ASPECTS_BY_COLUMN.items()
        if (value := getattr(form_row, name))
    }
    return FormDescription(values, frozenset(map(_ASPECTS_BY_COLUMN.__getitem__, form_row.stated)))


def parse_meaning(entry_row: Row[Any]) -> Meaning:
    labelled_names = entry_row.model_labelled_meaning
    return Meaning(
        *[
            _create_labelled_text(getattr(entry_row, name), name in labelled_names)
            for name in _MEANING_COLUMNS
        ]
    )


def parse_sense(form_row: Row[Any]) -> LabelledText:
    return _create_labelled_text(form_row.sense, form_row.model_labelled_sense)


def _build_form(row: Row[Any], form_examples: list[Example]) -> Form:
    clip_count = int(FormModels.from_bytes(row.model).example_counts[0]) if row.model else 0
    return Form(
        id=row.id,
        key=row.key,
        description=parse_form_description(row),
        coding=row.coding,
        model_clip_count=clip_count,
        sketch=Sketch.from_bytes(row.figure) if row.figure else None,
        examples=form_examples,
        sense=parse_sense(row),
    )


def build_example(row: Row[Any]) -> Example:
    credit = Credit(row.signer, row.source, row.licence)
    media_hashes = row.video_hash, row.track_hash
    return Example(
        row.id,
        row.origin,
        *media_hashes,
        CameraAngle(row.view),
        row.file_name,
        credit,
        row.handedness,
    )
