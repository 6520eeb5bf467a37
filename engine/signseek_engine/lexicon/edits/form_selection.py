"""Selection of the form that an imported description refers to, for rows without a video."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select
from sqlalchemy import Row as Record

from signseek_engine.import_formats.asl_lex_reader import map_asl_lex_value
from signseek_engine.import_formats.row import ASL_LEX_CODE_KEY, ImportRow
from signseek_engine.lexicon.edits.forms import (
    build_blank_form_condition,
    build_built_in_key_condition,
)
from signseek_engine.lexicon.schema import forms
from signseek_engine.metadata.description import Aspect
from signseek_engine.metadata.glosses import make_gloss_key

DescriptionsByGloss = dict[str, list[ImportRow]]  # by gloss key

# A blank form with a built-in key is a specific sign, of which nothing is known to compare.
_SELECT_COMPARABLE_FORMS = (
    select(forms)
    .where(
        forms.c.entry_id.in_(bindparam("entry_ids", expanding=True)),
        ~(build_built_in_key_condition() & build_blank_form_condition()),
    )
    .order_by(forms.c.id)
)


def group_descriptions_by_gloss(rows: Iterable[ImportRow]) -> DescriptionsByGloss:
    """Return the distinct descriptions among the `rows` that have no video, by gloss key."""
    rows_by_gloss: dict[str, dict[object, ImportRow]] = defaultdict(dict)
    for row in rows:
        if not (row.path or row.error_message) and (row.stated or row.coding):
            rows_by_gloss[make_gloss_key(row.gloss)].setdefault(_make_description_key(row), row)
    return {
        gloss_key: list(distinct_rows.values())
        for gloss_key, distinct_rows in rows_by_gloss.items()
    }


def find_form_by_description(
    connection: Connection,
    entry_ids: Sequence[int],
    row: ImportRow,
    descriptions_by_gloss: DescriptionsByGloss,
) -> int | None:
    """Return the ID of the form that best matches `row`.

    Return None if every form is a better match for a conflicting row. ASL-LEX's `what_1` is
    therefore not assigned the only form merely because it precedes `what_2`.
    """
    form_rows = connection.execute(_SELECT_COMPARABLE_FORMS, {"entry_ids": entry_ids}).all()
    assigned_codes = {form.coding.get(ASL_LEX_CODE_KEY) for form in form_rows} - {None}
    unassigned_rows = [
        other_row
        for other_row in descriptions_by_gloss.get(make_gloss_key(row.gloss), [])
        if other_row.coding.get(ASL_LEX_CODE_KEY) not in assigned_codes
    ]
    pairs = [
        (candidate, form)
        for form in form_rows
        for candidate in unassigned_rows or [row]
        if not (candidate.coding.get(ASL_LEX_CODE_KEY) and form.coding.get(ASL_LEX_CODE_KEY))
    ]
    rows_by_form_id: dict[int, list[ImportRow]] = defaultdict(list)
    assigned_row_ids = set()
    for candidate, form in sorted(
        pairs, key=lambda pair: _score_description_match(*pair), reverse=True
    ):
        if id(candidate) in assigned_row_ids or any(
            _has_conflicting_description(candidate, assigned_row)
            for assigned_row in rows_by_form_id[form.id]
        ):
            continue
        if _make_description_key(candidate) == _make_description_key(row):
            return int(form.id)
        rows_by_form_id[form.id].append(candidate)
        assigned_row_ids.add(id(candidate))
    return None


def _make_description_key(row: ImportRow) -> object:
    return frozenset(row.stated.items()), frozenset(row.coding.items())


def _score_description_match(row: ImportRow, form: Record[Any]) -> int:
    """Score a stated value of `form` as +2 or -2, and a less reliable estimate as +1 or 0."""
    score = 0
    values = dict(row.stated)
    # ASL-LEX's `OneHanded` is not stated, but it still distinguishes the variants of a gloss.
    if coded_hands := map_asl_lex_value(Aspect.HANDS, row.coding.get("SignType", "")):
        values.setdefault(Aspect.HANDS, coded_hands)
    for aspect, value in values.items():
        is_equal = getattr(form, aspect.column_name) == value
        score += (2 if is_equal else -2) if aspect.column_name in form.stated else is_equal
    return score


def _has_conflicting_description(first: ImportRow, second: ImportRow) -> bool:
    return any(
        second.stated.get(aspect, value) != value for aspect, value in first.stated.items()
    ) or any(second.coding.get(name, value) != value for name, value in first.coding.items())
