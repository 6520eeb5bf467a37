"""What the built-in lexicon tells the fit about each form."""

from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
from sqlalchemy import select

from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.catalogue import read_catalogue
from signseek_engine.lexicon.schema import forms
from signseek_engine.metadata.description import ASPECT_VALUES, Aspect
from signseek_engine.util.arrays import FloatArray
from tools.training.figures.coding import Location

_DESCRIBED_LOCATIONS = dict(zip(ASPECT_VALUES[Aspect.LOCATION], Location, strict=True))
# The network is trained to tell glosses apart, so the most similar pairs of forms are nearly always
# one sign. Unlike a limit on the similarity, a count does not depend on the network.
_MEAN_SYNONYM_COUNT = 0.5  # per form


@dataclass(frozen=True)
class FormContext:
    """`location` is estimated. `synonym_keys` are the other forms that seem to be the same sign."""

    embedding: FloatArray
    location: Location
    synonym_keys: list[str]


def read_form_contexts(lexicon_path: Path) -> dict[str, FormContext]:
    """Return the context of each form that has clips, by form key."""
    lexicon = Lexicon(lexicon_path)
    catalogue = read_catalogue(lexicon)
    with lexicon.begin_read_transaction() as connection:
        rows_by_id = {row.id: row for row in connection.execute(select(forms))}
    has_clips = ~catalogue.index.description_only_mask
    rows = [rows_by_id[form_id] for form_id in compress(catalogue.form_ids, has_clips)]
    embeddings = catalogue.index.embeddings[has_clips]
    similarities = embeddings @ embeddings.T
    np.fill_diagonal(similarities, -1)
    is_synonym = similarities > np.quantile(similarities, 1 - _MEAN_SYNONYM_COUNT / len(rows))
    return {
        row.key: FormContext(
            embedding,
            _parse_location(row.location),
            [rows[index].key for index in np.flatnonzero(mask)],
        )
        for row, embedding, mask in zip(rows, embeddings, is_synonym, strict=True)
    }


def _parse_location(text: str) -> Location:
    """Return the first, and so likeliest, location in a stored description."""
    names = [name for name in _DESCRIBED_LOCATIONS if name in text]
    return _DESCRIBED_LOCATIONS[min(names, key=text.index)] if names else Location.NEUTRAL
