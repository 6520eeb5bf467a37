"""The built-in forms' instructions.

A form whose figure was generated from its notation gets that notation's sentence. For the others,
the figure stage matches forms to ASL-LEX signs by their tracked handshapes. A match is used only
if the form's estimated description also agrees, and for one form of each ASL-LEX sign.
"""

import csv
import json
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select

from signseek_engine.figure.store import load_built_in_figures
from signseek_engine.import_formats.asl_lex_reader import (
    derive_stated_values,
    map_asl_lex_coding,
    map_asl_lex_value,
)
from signseek_engine.import_formats.row import ASL_LEX_CODE_KEY
from signseek_engine.instructions.coded import build_coded_instruction, build_compound_instruction
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.matching.form_model import FormModels
from signseek_engine.metadata.description import (
    DESCRIBED_KEY_MARKER,
    Aspect,
    DescriptionEstimator,
    FormDescription,
)
from signseek_engine.util.arrays import normalise_vectors
from signseek_resources import BUILT_IN_LEXICON_PATH, INSTRUCTIONS_PATH
from tools.training.described_forms import read_described_signs
from tools.training.figures.notation.parser import read_all_notations
from tools.training.figures.notation.sentences import build_sentence, derive_aspect_values

LOAN_SIGN_INSTRUCTION = "Fingerspell it quickly, as one sign; some letters may be left out."


@dataclass(frozen=True)
class FormEvidence:
    """A form's estimated description, and what the figure stage found for it.

    Attributes:
        handshapes: The ASL-LEX names of the strong hand's shapes, in order.
        coding: The matched ASL-LEX row, or an empty dict.
    """

    key: str
    clip_count: int
    description: FormDescription
    handshapes: list[str]
    coding: dict[str, str]


def read_codings_by_code(asl_lex_path: Path) -> dict[str, dict[str, str]]:
    with asl_lex_path.open(newline="", encoding="latin-1") as file:
        return {
            row[ASL_LEX_CODE_KEY]: {
                name.removesuffix(".2.0"): value.strip() for name, value in row.items()
            }
            for row in csv.DictReader(file)
        }


def read_evidence(codings: Mapping[str, dict[str, str]], figures_path: Path) -> list[FormEvidence]:
    """Return the evidence for each form that has clips."""
    with closing(sqlite3.connect(figures_path)) as connection:
        rows = connection.execute("SELECT key, handshapes, asl_lex_entry FROM figures")
        fits = {
            key: (json.loads(shapes)[0], codings.get(entry_id, {}))
            for key, shapes, entry_id in rows
        }
    estimator = DescriptionEstimator.load()
    query = select(schema.forms.c.key, schema.models.c.built_in).join(schema.models)
    query = query.where(~schema.forms.c.key.contains(DESCRIBED_KEY_MARKER))
    evidence = []
    with Lexicon(BUILT_IN_LEXICON_PATH).begin_read_transaction() as lexicon_connection:
        for key, model_data in lexicon_connection.execute(query.order_by(schema.forms.c.id)):
            model = FormModels.from_bytes(model_data)
            description = estimator.estimate_description(
                normalise_vectors(model.embeddings)[0], two_handed=bool(model.two_handed[0])
            )
            clip_count = int(model.example_counts[0])
            evidence.append(FormEvidence(key, clip_count, description, *fits.get(key, ([], {}))))
    return evidence


def select_coded_forms(evidence: list[FormEvidence]) -> set[str]:
    """Return the keys of the forms that have the most clips among those that fit their coding."""
    keys_by_entry_id: dict[str, str] = {}
    for form in sorted(evidence, key=lambda form: form.clip_count, reverse=True):
        if form.coding and form.clip_count > 1 and _agrees_with_coding(form):
            keys_by_entry_id.setdefault(form.coding["EntryID"], form.key)
    return set(keys_by_entry_id.values())


def select_checked_estimates(form: FormEvidence) -> dict[Aspect, str]:
    """Return the estimates with no plausible alternative. The figure must show the handshape."""
    values: dict[Aspect, str] = {
        aspect: candidates[0]
        for aspect, candidates in form.description.values.items()
        if len(candidates) == 1 and aspect is not Aspect.MOVEMENT
    }
    fitted_handshapes = {map_asl_lex_value(Aspect.HANDSHAPE, name) for name in form.handshapes}
    if fitted_handshapes != {values.get(Aspect.HANDSHAPE)}:
        values.pop(Aspect.HANDSHAPE, None)
    return values


def _agrees_with_coding(form: FormEvidence) -> bool:
    coded_values = map_asl_lex_coding(form.coding)
    is_compound = form.coding["NumberOfMorphemes"] != "1"
    return form.coding["FingerspelledLoanSign"] != "1" and all(
        value in form.description.values[aspect]
        for aspect, value in coded_values.items()
        if not (is_compound and aspect in (Aspect.HANDS, Aspect.MOVEMENT))
    )


def _build_instruction(coding: Mapping[str, str]) -> str:
    if coding["FingerspelledLoanSign"] == "1":
        return LOAN_SIGN_INSTRUCTION
    is_compound = coding["NumberOfMorphemes"] != "1"
    return (build_compound_instruction if is_compound else build_coded_instruction)(coding)


def rebuild_instructions(asl_lex_path: Path, figures_path: Path) -> None:
    """Write the instruction resource. `figures_path` is the figure stage's figures.sqlite."""
    codings_by_code = read_codings_by_code(asl_lex_path)
    codings = {coding["EntryID"]: coding for coding in codings_by_code.values()}
    figures = load_built_in_figures()
    notations = {
        key: notation
        for key, notation in read_all_notations().items()
        if (figure := figures.get_figure(key)) and figure.animation.strokes
    }
    evidence = [form for form in read_evidence(codings, figures_path) if form.key not in notations]
    coded_keys = select_coded_forms(evidence)
    rows = [
        (form.key, _build_instruction(form.coding), map_asl_lex_coding(form.coding))
        if form.key in coded_keys
        else (form.key, "", select_checked_estimates(form))
        for form in evidence
    ]
    for key, code in read_described_signs(BUILT_IN_LEXICON_PATH).items():
        coding = codings_by_code[code]
        rows.append((key, _build_instruction(coding), derive_stated_values(coding)))
    coded_count = sum(bool(text) for _, text, _ in rows)
    rows += [(key, build_sentence(n), derive_aspect_values(n)) for key, n in notations.items()]
    with INSTRUCTIONS_PATH.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(["key", "instruction", *(a.column_name for a in Aspect), "is_notated"])
        for key, text, values in rows:
            cells = [values.get(aspect, "") for aspect in Aspect]
            writer.writerow([key, text, *cells, int(key in notations)])
    print(f"Instructions: {len(notations)} notated, {coded_count} from ASL-LEX", flush=True)
