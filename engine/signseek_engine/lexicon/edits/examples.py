"""Write operations on examples: add, credit, confirm, move and delete."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from sqlalchemy import Connection, Row, delete, exists, insert, select, update

from signseek_engine.clips.recording import Recording
from signseek_engine.errors import LexiconError
from signseek_engine.features.sign import SignFeatures
from signseek_engine.lexicon.edits.entries import (
    add_entry,
    find_entry_ids_by_gloss,
    read_entry_text,
)
from signseek_engine.lexicon.edits.forms import (
    add_form,
    build_blank_form_condition,
    build_built_in_key_condition,
    delete_form,
)
from signseek_engine.lexicon.edits.word_lists import set_list_item_form
from signseek_engine.lexicon.form_models import (
    extract_example_signs,
    find_matching_form_id,
    recompute_form_model,
    update_form_model,
)
from signseek_engine.lexicon.label_flags import (
    LabelFlag,
    add_label_flag,
    build_unflagged_condition,
    pop_label_flag,
)
from signseek_engine.lexicon.media import store_media
from signseek_engine.lexicon.queries.catalogue import encode_mei
from signseek_engine.lexicon.schema import examples, forms, tracks, videos
from signseek_engine.metadata.credit import Credit
from signseek_engine.metadata.entry_text import EntryText


@dataclass(frozen=True)
class NewExample:
    recording: Recording
    file_name: str = ""
    credit: Credit = field(default_factory=Credit)
    handedness: str = ""  # "left" or "right", if the source specifies it


def add_example_to_gloss(connection: Connection, gloss: str, example: NewExample) -> int:
    form_id = find_or_add_form_for_gloss(connection, gloss, example.recording.sign)
    add_example_to_form(connection, form_id, example)
    return form_id


def find_or_add_form_for_gloss(
    connection: Connection, gloss: str, sign: SignFeatures | None
) -> int:
    """Return the ID of the form that matches `sign`, among the entries with `gloss`.

    If none matches, the form belongs to the oldest such entry, or to a new entry if there is none.
    """
    entry_ids = find_entry_ids_by_gloss(connection, gloss) or [
        add_entry(connection, EntryText(gloss))
    ]
    return find_or_add_form_for_entries(connection, entry_ids, sign)


def find_or_add_form_for_entries(
    connection: Connection, entry_ids: Sequence[int], sign: SignFeatures | None
) -> int:
    """Return the form ID in `entry_ids` that matches `sign`, or else a form of the first."""
    matching_form_id = (
        sign and len(entry_ids) > 1 and find_matching_form_id(connection, entry_ids, sign)
    )
    return matching_form_id or _find_or_add_form(connection, entry_ids[0], sign)


def add_recorded_example(
    connection: Connection,
    example: NewExample,
    gloss: str,
    entry_id: int | None = None,
    list_item_id: int | None = None,
) -> None:
    """Add `example` to `entry_id`, or else to `gloss`, and select its form for `list_item_id`."""
    if entry_id is None:
        form_id = add_example_to_gloss(connection, gloss, example)
    else:
        form_id = add_example_to_entry(connection, entry_id, example)
    if list_item_id is not None:
        set_list_item_form(connection, list_item_id, form_id)


def add_example_to_entry(
    connection: Connection, entry_id: int, example: NewExample, fallback_form_id: int | None = None
) -> int:
    """Add `example` to the matching form of the entry, or to a new form. Return the form ID.

    An example without sign features, such as a side view, is added to `fallback_form_id`, or else
    to the form with the most recent example.
    """
    read_entry_text(connection, entry_id)  # raises LexiconError if the entry was deleted
    sign = example.recording.sign
    form_id = (sign is None and fallback_form_id) or _find_or_add_form(connection, entry_id, sign)
    add_example_to_form(connection, form_id, example)
    return form_id


def add_example_to_form(connection: Connection, form_id: int, example: NewExample) -> None:
    _insert_example(connection, form_id, example)
    if example.recording.sign:
        update_form_model(connection, form_id, example.recording.sign)


def add_flagged_example(
    connection: Connection, form_id: int, example: NewExample, flag: LabelFlag
) -> None:
    """Store `example` without changing the model of `form_id`, until it is confirmed."""
    add_label_flag(connection, _insert_example(connection, form_id, example), flag)


def confirm_example(connection: Connection, example_id: int) -> None:
    """Accept the label of a flagged example, so that it is displayed and matched."""
    form = _read_example_form(connection, example_id)
    if pop_label_flag(connection, example_id).is_form_provisional:
        _move_example_to_entry(connection, example_id, form.entry_id)
    else:
        move_example(connection, example_id, form.id)


def move_example_to_lookalike(connection: Connection, example_id: int) -> None:
    """Move a flagged example to the entry that it resembles, and remove its flag."""
    form_id = pop_label_flag(connection, example_id).lookalike_form_id
    if not (entry_id := connection.scalar(select(forms.c.entry_id).filter_by(id=form_id))):
        raise LexiconError("The sign that this clip looks like is no longer in the lexicon.")
    _move_example_to_entry(connection, example_id, entry_id)


def set_example_credit(connection: Connection, example_id: int, credit: Credit) -> None:
    connection.execute(update(examples).filter_by(id=example_id).values(asdict(credit)))


def move_example(connection: Connection, example_id: int, form_id: int | None) -> None:
    """Move an example to `form_id` or, if that is None, to a new form of the same entry."""
    old_form = _read_example_form(connection, example_id)
    form_id = form_id or add_form(connection, old_form.entry_id)
    connection.execute(update(examples).filter_by(id=example_id).values(form_id=form_id))
    recompute_form_model(connection, form_id)
    _update_form_after_removal(connection, old_form.id)


def delete_example(connection: Connection, example_id: int) -> None:
    statement = delete(examples).filter_by(id=example_id).returning(examples.c.form_id)
    for form_id in connection.scalars(statement).all():
        _update_form_after_removal(connection, form_id)


def _move_example_to_entry(connection: Connection, example_id: int, entry_id: int) -> None:
    old_form_id = _read_example_form(connection, example_id).id
    sign = extract_example_signs(connection, old_form_id).get(example_id)
    move_example(connection, example_id, _find_or_add_form(connection, entry_id, sign))


def _read_example_form(connection: Connection, example_id: int) -> Row[int, int]:
    query = select(forms.c.id, forms.c.entry_id).join(examples).where(examples.c.id == example_id)
    if (form := connection.execute(query).first()) is None:
        raise LexiconError("That example is no longer in the lexicon.")
    return form


def _insert_example(connection: Connection, form_id: int, example: NewExample) -> int:
    recording = example.recording
    result = connection.execute(
        insert(examples).values(
            form_id=form_id,
            origin=recording.origin,
            video_hash=store_media(connection, videos, recording.video)
            if recording.video
            else None,
            track_hash=recording.track
            and store_media(connection, tracks, recording.track.to_bytes()),
            view=recording.view,
            file_name=example.file_name,
            handedness=example.handedness,
            figure_mei=recording.sign and encode_mei(recording.sign.hand_meis),
            pixel_mei=None if recording.pixel_mei is None else encode_mei(recording.pixel_mei),
            **asdict(example.credit),
        )
    )
    return int(result.lastrowid)


def _update_form_after_removal(connection: Connection, form_id: int) -> None:
    recompute_form_model(connection, form_id)
    if connection.scalar(
        select(forms.c.id).where(
            forms.c.id == form_id, build_blank_form_condition(), ~build_built_in_key_condition()
        )
    ):
        delete_form(connection, form_id)


def _find_or_add_form(connection: Connection, entry_id: int, sign: SignFeatures | None) -> int:
    forms_query = select(forms.c.id).filter_by(entry_id=entry_id).order_by(forms.c.id)
    if sign is None:
        latest_form_query = (
            forms_query.join(examples)
            .where(build_unflagged_condition())
            .order_by(None)
            .order_by(examples.c.id.desc())
        )
        return int(connection.scalar(latest_form_query) or connection.scalar(forms_query) or 0)
    untracked_forms_query = forms_query.where(
        ~exists().where(examples.c.form_id == forms.c.id, examples.c.track_hash.is_not(None)),
        ~build_built_in_key_condition(),
    )
    return (
        find_matching_form_id(connection, [entry_id], sign)
        or connection.scalar(untracked_forms_query)
        or add_form(connection, entry_id)
    )
