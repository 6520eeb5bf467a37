"""Decks: the cards of the starred signs, and those of each word list."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from sqlalchemy import Connection, Row, exists, func, select, union

from signseek_engine.figure.store import load_built_in_figures
from signseek_engine.lexicon.label_flags import build_unflagged_condition
from signseek_engine.lexicon.schema import (
    STARTER_LESSON_KEY_PREFIX,
    entries,
    examples,
    forms,
    list_items,
    lists,
    stars,
)
from signseek_engine.study.scheduling import CardKind, StudyCard

_DECK_ENTRY_IDS = union(select(stars), select(list_items.c.entry_id))


@dataclass(frozen=True)
class Deck:
    """`list_id` is None, and `name` is empty, for the starred signs."""

    list_id: int | None
    name: str
    cards: list[StudyCard]


class _Presentation(IntEnum):
    """How a form can be shown, from worst to best."""

    NONE = 0
    DESCRIPTION = 1  # a still or a sentence, from which the sign cannot be recognised
    FIGURE = 2
    EXAMPLE = 3


def query_decks(connection: Connection) -> list[Deck]:
    """Return the starred signs, then the user's lists, then the starter lessons."""
    presentations = _query_presentations(connection)
    items_by_list_id = defaultdict(list)
    class_form_ids: dict[int, int] = {}  # by entry ID
    items_query = select(list_items).where(list_items.c.entry_id.is_not(None))
    for item in connection.execute(items_query.order_by(*list_items.c["position", "id"])):
        items_by_list_id[item.list_id].append((item.entry_id, item.form_id))
        if item.form_id:
            class_form_ids[item.entry_id] = item.form_id

    def build_cards(signs: Iterable[tuple[int, int | None]]) -> list[StudyCard]:
        return remove_duplicate_cards(
            card
            for entry_id, form_id in signs
            for card in _build_entry_cards(
                entry_id, presentations[entry_id], form_id or class_form_ids.get(entry_id)
            )
        )

    starred_ids = connection.scalars(select(entries.c.id).join(stars).order_by(entries.c.gloss_key))
    decks = [Deck(None, "", build_cards((entry_id, None) for entry_id in starred_ids))]
    is_starter = lists.c.key.startswith(STARTER_LESSON_KEY_PREFIX)
    for row in connection.execute(select(lists).order_by(is_starter, lists.c.id)):
        decks.append(Deck(row.id, row.name, build_cards(items_by_list_id[row.id])))
    return decks


def query_deck_glosses(connection: Connection) -> dict[int, str]:
    query = select(*entries.c["id", "gloss"]).where(entries.c.id.in_(_DECK_ENTRY_IDS))
    return {row.id: row.gloss for row in connection.execute(query)}


def remove_duplicate_cards(cards: Iterable[StudyCard]) -> list[StudyCard]:
    """Return the first card of each entry and kind."""
    unique_cards: dict[tuple[int, CardKind], StudyCard] = {}
    for card in cards:
        unique_cards.setdefault((card.entry_id, card.kind), card)
    return list(unique_cards.values())


def _build_entry_cards(
    entry_id: int, presentations: dict[int, _Presentation], class_form_id: int | None
) -> list[StudyCard]:
    if class_form_id and presentations.get(class_form_id):
        form_id = class_form_id
    else:
        form_id = max(presentations, key=presentations.__getitem__)
    kinds = {
        _Presentation.NONE: [],
        _Presentation.DESCRIPTION: [CardKind.PRODUCTION],
    }.get(presentations[form_id], list(CardKind))
    return [StudyCard(entry_id, form_id, kind) for kind in kinds]


def _query_presentations(connection: Connection) -> dict[int, dict[int, _Presentation]]:
    """Return the presentation of each form of the starred and listed entries, by their IDs."""
    has_example = exists().where(examples.c.form_id == forms.c.id, build_unflagged_condition())
    is_described = (func.json_array_length(forms.c.stated) > 0) | (forms.c.coding != {})
    query = (
        select(*forms.c["id", "entry_id", "key"])
        .add_columns(has_example.label("has_example"), is_described.label("is_described"))
        .where(forms.c.entry_id.in_(_DECK_ENTRY_IDS))
        .order_by(forms.c.id)
    )
    presentations: dict[int, dict[int, _Presentation]] = defaultdict(dict)
    for row in connection.execute(query):
        presentations[row.entry_id][row.id] = _get_presentation(row)
    return presentations


def _get_presentation(form_row: Row[Any]) -> _Presentation:
    if form_row.has_example:
        return _Presentation.EXAMPLE
    figure = load_built_in_figures().get_figure(form_row.key)
    if figure and not figure.is_still:
        return _Presentation.FIGURE
    return _Presentation.DESCRIPTION if figure or form_row.is_described else _Presentation.NONE
