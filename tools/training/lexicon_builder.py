"""Construction of forms from labelled signs, and of a lexicon file from forms."""

import csv
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sqlalchemy import Connection, insert, select

from signseek_engine.features.sign import SignFeatures
from signseek_engine.import_formats.asl_lex_reader import derive_stated_values
from signseek_engine.import_formats.row import ASL_LEX_CODE_KEY
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.database import ASL_LANGUAGE, LANGUAGE_PROPERTY, Lexicon, set_property
from signseek_engine.lexicon.edits.entries import add_entry_without_form
from signseek_engine.lexicon.edits.forms import add_form, set_form_description
from signseek_engine.lexicon.edits.meanings import set_form_sense
from signseek_engine.lexicon.form_models import update_estimated_description
from signseek_engine.lexicon.lifecycle import MODELS_ID_PROPERTY, compute_models_id
from signseek_engine.lexicon.queries.catalogue import SearchCatalogue
from signseek_engine.lexicon.schema import BUILT_IN_KEY_PREFIX, FOLLOWS_BUILT_IN_PROPERTY
from signseek_engine.matching.form_index import FormIndex
from signseek_engine.matching.form_model import FormModels, estimate_form_model
from signseek_engine.metadata.description import DescriptionEstimator
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.metadata.glosses import parse_word_list
from signseek_engine.metadata.meaning import LabelledText
from signseek_engine.util.arrays import FloatArray
from tools.training.asl_lex import SENSE_KEY
from tools.training.built_in_text import MEANINGS_PATH, read_tsv_rows, write_built_in_text
from tools.training.described_forms import DescribedForm
from tools.training.form_keys import ClipVerdict, KeyRecord, assign_keys, select_active_records
from tools.training.model_rounding import round_model
from tools.training.sketch_averaging import build_average_sketch
from tools.training.wlasl import WlaslClip

LABELS_PATH = Path(__file__).with_name("model_labelled_words.tsv")
CREDIT = (
    "Computed from WLASL (Li, Rodriguez, Yu and Li, WACV 2020) and the signers of its source "
    "sites, with ASL-LEX 2.0 (Sehyr, Caselli, Cohen-Goldberg and Emmorey, 2021), PopSign and The "
    "ASL Dictionary (Center for Accessible Technology in Sign, Georgia Tech), and ASL Signbank "
    "(Hochgesang, Crasborn and Lillo-Martin). "
    "For non-commercial use only."
)


@dataclass(frozen=True)
class BuiltForm:
    """A form's signs and model. Only a form with a `key_record` can be written to a lexicon."""

    signs: list[SignFeatures]
    model: FormModels
    key_record: KeyRecord | None = None
    clip_ids: tuple[str, ...] = ()  # of `signs`, including those that joined a registered form


def build_keyed_forms(
    clips: Sequence[WlaslClip],
    signs: Sequence[SignFeatures],
    embeddings: FloatArray,
    registry: Sequence[KeyRecord],
    verdicts: Collection[ClipVerdict] = (),
) -> dict[str, list[BuiltForm]]:
    """Build each gloss's forms with their keys, in descending order of clip count.

    Args:
        signs: The features of each of `clips`.
        embeddings: Shape (clip_count, embedding_size), for clustering.
    """
    forms: dict[str, list[BuiltForm]] = {}
    for record, indices in assign_keys(clips, embeddings, registry, verdicts).items():
        group = [signs[index] for index in indices]
        clip_ids = tuple(clips[index].id for index in indices)
        forms.setdefault(record.gloss, []).append(
            BuiltForm(group, estimate_form_model(group), record, clip_ids)
        )
    for gloss_forms in forms.values():
        gloss_forms.sort(key=lambda form: len(form.signs), reverse=True)
    return forms


def build_catalogue_from_models(forms: Mapping[str, Sequence[FormModels]]) -> SearchCatalogue:
    models = FormModels(
        np.concatenate([model.records for gloss_models in forms.values() for model in gloss_models])
    )
    entry_indices = np.repeat(
        np.arange(len(forms)), [len(gloss_models) for gloss_models in forms.values()]
    )
    index = FormIndex(models, entry_indices)
    return SearchCatalogue(index, list(range(len(forms))), list(forms), list(range(len(models))))


def write_built_in_lexicon(
    path: Path,
    forms: dict[str, list[BuiltForm]],
    network_directory: Path,
    registry: Sequence[KeyRecord],
    described_forms: Sequence[DescribedForm] = (),
) -> list[KeyRecord]:
    """Write `forms` to a new lexicon, and return `registry` with their new keys appended.

    Raises:
        ValueError: If `forms` would drop an active key, or redefine or reuse a registered one.
    """
    extended_registry = _extend_registry(registry, forms)
    lexicon = Lexicon(path, create=True)
    estimator = DescriptionEstimator.load(network_directory)
    entry_texts = _read_entry_texts()
    properties = {
        MODELS_ID_PROPERTY: compute_models_id(network_directory),
        LANGUAGE_PROPERTY: ASL_LANGUAGE,
        FOLLOWS_BUILT_IN_PROPERTY: "yes",
        "credit": CREDIT,
    }
    described_forms_by_gloss = defaultdict(list)
    for described_form in described_forms:
        described_forms_by_gloss[described_form.gloss].append(described_form)
    with lexicon.begin_write_transaction(update_data_version=False) as connection:
        connection.exec_driver_sql(f"PRAGMA user_version = {schema.INITIAL_DATA_VERSION}")
        for name, value in properties.items():
            set_property(connection, name, value)
        for gloss in sorted({*forms, *described_forms_by_gloss}):
            key = BUILT_IN_KEY_PREFIX + gloss
            entry_id = add_entry_without_form(
                connection, entry_texts[gloss], key, model_labelled=True
            )
            for form in forms.get(gloss, []):
                form_id = add_form(connection, entry_id, _require_key_record(form).key)
                _insert_model_and_sketch(connection, form_id, form)
                update_estimated_description(connection, form_id, estimator)
            for described_form in described_forms_by_gloss[gloss]:
                form_id = _insert_described_form(connection, entry_id, described_form)
                update_estimated_description(connection, form_id, estimator)
        write_built_in_text(connection)
        for table in (schema.entries, schema.forms):
            connection.execute(insert(schema.received).from_select(["key"], select(table.c.key)))
        connection.exec_driver_sql("INSERT INTO entry_text (entry_text) VALUES ('optimize')")
    with lexicon.open_raw_writer() as writer:
        writer.execute("VACUUM")
    return extended_registry


def validate_glosses(glosses: Collection[str]) -> None:
    """Raise ValueError unless each of `glosses` has a row in the tables of words and meanings."""
    for path in (LABELS_PATH, MEANINGS_PATH):
        if missing_glosses := sorted(set(glosses) - {row["gloss"] for row in read_tsv_rows(path)}):
            raise ValueError(f"Add a row to {path.name} for: {', '.join(missing_glosses)}.")


def _extend_registry(
    registry: Sequence[KeyRecord], forms: dict[str, list[BuiltForm]]
) -> list[KeyRecord]:
    records = [_require_key_record(form) for gloss_forms in forms.values() for form in gloss_forms]
    registered_keys = {record.key for record in registry}
    retained_records = {record for record in records if record.key in registered_keys}
    if changed_records := retained_records ^ set(select_active_records(registry)):
        changed_keys = ", ".join(sorted({record.key for record in changed_records}))
        raise ValueError(f"These registered keys would change: {changed_keys}.")
    return [*registry, *(record for record in records if record.key not in registered_keys)]


def _require_key_record(form: BuiltForm) -> KeyRecord:
    if form.key_record is None:
        raise ValueError("A form has no key_record. Create the forms with build_keyed_forms.")
    return form.key_record


def _insert_model_and_sketch(connection: Connection, form_id: int, form: BuiltForm) -> None:
    connection.execute(
        insert(schema.models).values(form_id=form_id, built_in=round_model(form.model).to_bytes())
    )
    if average := build_average_sketch(form.signs, two_handed=bool(form.model.two_handed[0])):
        sketch, clip_count = average
        row = {"form_id": form_id, "figure": sketch.to_bytes(), "clips": clip_count}
        connection.execute(insert(schema.sketches), row)


def _insert_described_form(connection: Connection, entry_id: int, form: DescribedForm) -> int:
    """Store the four aspects and the code. The rest of the coding is ASL-LEX's, and is omitted."""
    form_id = add_form(connection, entry_id, form.key)
    connection.execute(
        insert(schema.models).values(form_id=form_id, built_in=round_model(form.model).to_bytes())
    )
    stated_values = derive_stated_values(form.coding)
    set_form_description(connection, form_id, stated_values, {ASL_LEX_CODE_KEY: form.code})
    sense = LabelledText(form.coding.get(SENSE_KEY, ""), model_labelled=True)
    set_form_sense(connection, form_id, sense)
    return form_id


def _read_entry_texts() -> dict[str, EntryText]:
    with LABELS_PATH.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {
        row["gloss"]: EntryText(
            row["gloss"], (*parse_word_list(row["words"]),), (*parse_word_list(row["topics"]),)
        )
        for row in rows
    }
