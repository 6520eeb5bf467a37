"""A lexicon of any size, made by perturbing the built-in signs."""

from pathlib import Path

import numpy as np
from sqlalchemy import insert, select

from signseek_engine.lexicon import schema
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.entries import add_entry_without_form, read_entry_text
from signseek_engine.lexicon.lifecycle import compute_models_id, open_lexicon
from signseek_engine.matching.form_model import FormModels
from signseek_engine.metadata.entry_text import EntryText
from signseek_resources import BUILT_IN_LEXICON_PATH

NOISE = {"embedding": 0.03, "learned_means": 0.05, "trajectory_means": 0.05}


def get_or_build_large_lexicon(directory: Path, entry_count: int) -> Lexicon:
    """Each entry has one form. The folder keeps it, for as long as the models stay the same."""
    path = directory / f"lexicon-{entry_count}-{compute_models_id()}.db"
    if not path.exists():
        draft = path.with_suffix(".draft")
        draft.unlink(missing_ok=True)
        _fill(draft, entry_count)
        draft.replace(path)
    return open_lexicon(path)


def _fill(path: Path, entries: int) -> None:
    lexicon, random = open_lexicon(path, create=True), np.random.default_rng(0)
    with (
        Lexicon(BUILT_IN_LEXICON_PATH).begin_read_transaction() as source,
        lexicon.begin_write_transaction() as target,
    ):
        real = source.execute(
            select(
                schema.forms, schema.models.c.built_in, *schema.sketches.c["clips", "figure"]
            ).select_from(schema.forms.join(schema.models).join(schema.sketches))
        ).all()
        wordings = [read_entry_text(source, form.entry_id) for form in real]
        for number in range(entries):
            form, like = real[number % len(real)], wordings[number % len(real)]
            word = "".join(random.choice(list("aeioubdfgklmnprst"), 7))
            wording = EntryText(
                f"{like.gloss} {word}", like.words, like.topics, f"Like {word[::-1]}."
            )
            row = {column.name: getattr(form, column.name) for column in schema.forms.c}
            row |= {"id": number + 1, "key": word + str(number)}
            target.execute(
                insert(schema.forms), row | {"entry_id": add_entry_without_form(target, wording)}
            )
            model = FormModels.from_bytes(form.built_in).records.copy()
            for name, deviation in NOISE.items():
                model[name] += random.normal(0, deviation, model[name].shape)
            own = {"form_id": number + 1}
            target.execute(insert(schema.models), own | {"built_in": model.tobytes()})
            target.execute(
                insert(schema.sketches), own | {"clips": form.clips, "figure": form.figure}
            )
