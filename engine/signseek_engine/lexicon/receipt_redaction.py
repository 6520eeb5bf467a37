"""Removal of deleted and overwritten content from package receipts, in their JSON form.

The receipt of a deleted record keeps a tombstone: only its kind and the keys that it refers to.
In that of an existing entry or form, a line that its notes, meaning or sense no longer have is
replaced by a hash, because a three-way merge only compares lines for equality.
"""

import hashlib
import re
from collections.abc import Callable
from functools import partial
from itertools import compress
from typing import Any

from sqlalchemy import ColumnElement, Connection, exists, select, true, update

from signseek_engine.lexicon.schema import entries, examples, forms, list_items, lists, received
from signseek_engine.metadata.glosses import make_gloss_key
from signseek_engine.metadata.meaning import MeaningField

JsonObject = dict[str, Any]

HASH_PREFIX = "redacted:"
# A gloss and a list name must not be blank.
_TOMBSTONE_FIELDS_BY_KIND: dict[str, JsonObject] = {
    "entry": {
        "gloss": "-",
        "words": [],
        "topics": [],
        "notes": "",
        "model_labelled": False,
        "meaning": None,
    },
    "form": {"stated": {}, "coding": {}, "sense": None},
    "example": {
        **dict.fromkeys(["origin", "file_name", "signer", "source", "licence", "handedness"], ""),
        **dict.fromkeys(["video_hash", "track_hash", "pixel_mei"]),
    },
    "list": {"name": "-"},
}


def redact_receipts(connection: Connection, condition: ColumnElement[bool] | None = None) -> None:
    """Redact the package receipts that meet `condition`. A second call changes nothing."""
    row_id = received.c.fields["row_id"].as_integer()
    exists_by_kind = {
        "entry": entries.c.id.is_not(None),
        "form": forms.c.id.is_not(None),
        "example": exists().where(examples.c.id == row_id),
        "list": exists().where(lists.c.key == received.c.key),
        "item": exists().where(list_items.c.id == row_id),
    }
    query = (
        select(
            *received.c["id", "fields"],
            entries.c.notes,
            forms.c.sense,
            *entries.c[*MeaningField],
            *exists_by_kind.values(),
        )
        .select_from(received)
        .outerjoin(entries, entries.c.key == received.c.key)
        .outerjoin(forms, forms.c.key == received.c.key)
        .where(true() if condition is None else condition, received.c.fields.is_not(None))
    )
    text_count = 1 + len(MeaningField)
    changed_fields_by_id = {}
    for receipt_id, fields, notes, *values in connection.execute(query):
        if not fields.get("deliveries"):
            continue
        redact_record = partial(
            _redact_record,
            existing_kinds=set(compress(exists_by_kind, values[text_count:])),
            current_lines={"", *(notes or "").split("\n"), *values[:text_count]},
        )
        deliveries = {
            sender: _redact_delivery(delivery, redact_record)
            for sender, delivery in fields["deliveries"].items()
        }
        if deliveries != fields["deliveries"]:
            changed_fields_by_id[receipt_id] = fields | {"deliveries": deliveries}
    for receipt_id, fields in changed_fields_by_id.items():
        connection.execute(update(received).filter_by(id=receipt_id).values(fields=fields))


def create_tombstone(record: JsonObject) -> JsonObject:
    if record["kind"] == "item":  # the word distinguishes items whose keys collide
        return record | {"word": hash_word(record["word"])}
    return record | _TOMBSTONE_FIELDS_BY_KIND[record["kind"]]


def hash_text(text: str) -> str:
    """Return the placeholder for `text`. A placeholder is returned unchanged."""
    if _is_hash(text):
        return text
    return HASH_PREFIX + hashlib.sha256(text.encode()).hexdigest()[:16]


def hash_word(word: str) -> str:
    return word if _is_hash(word) else hash_text(make_gloss_key(word))


def _is_hash(text: str) -> bool:
    return re.fullmatch(f"{HASH_PREFIX}[0-9a-f]{{16}}", text) is not None


def _redact_delivery(
    delivery: JsonObject, redact_record: Callable[[JsonObject], JsonObject]
) -> JsonObject:
    """Redact each record in `delivery`, a serialised `ReceivedVersion`."""
    redacted: JsonObject = delivery | {"record": redact_record(delivery["record"])}
    if "versions" in delivery:  # absent in a receipt from 0.1.0
        redacted["versions"] = []
        for version in delivery["versions"]:
            record = version["record"] and redact_record(version["record"])
            is_duplicate = record == redacted["record"]
            redacted["versions"].append(version | {"record": None if is_duplicate else record})
    return redacted


def _redact_record(
    record: JsonObject, existing_kinds: set[str], current_lines: set[str]
) -> JsonObject:
    if record["kind"] not in existing_kinds:
        return create_tombstone(record)

    def redact_text(value: JsonObject) -> JsonObject:
        return (
            value if value["text"] in current_lines else value | {"text": hash_text(value["text"])}
        )

    if sense := record.get("sense"):
        return record | {"sense": redact_text(sense)}
    if meaning := record.get("meaning"):
        record = record | {"meaning": {name: redact_text(value) for name, value in meaning.items()}}
    if record["kind"] == "entry":
        lines = record["notes"].split("\n")
        redacted_lines = (line if line in current_lines else hash_text(line) for line in lines)
        return record | {"notes": "\n".join(redacted_lines)}
    return record | {"file_name": ""} if record["kind"] == "example" else record
