"""The built-in forms that have no clip: ASL-LEX's signs, with predicted models."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select

from signseek_engine.import_formats.row import ASL_LEX_CODE_KEY
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.schema import BUILT_IN_KEY_PREFIX, forms
from signseek_engine.matching.form_model import FormModels
from signseek_engine.metadata.description import DESCRIBED_KEY_MARKER


@dataclass(frozen=True)
class DescribedForm:
    """One ASL-LEX sign. Its key ends in the sign's code, and a clip form's key in a number."""

    gloss: str
    coding: Mapping[str, str]
    model: FormModels

    @property
    def code(self) -> str:
        return self.coding[ASL_LEX_CODE_KEY]

    @property
    def key(self) -> str:
        return f"{BUILT_IN_KEY_PREFIX}{self.gloss}{DESCRIBED_KEY_MARKER}{self.code}"


def read_described_signs(lexicon_path: Path) -> dict[str, str]:
    """Return the ASL-LEX code of each described form of a built-in lexicon, by form key."""
    query = select(forms.c.key, forms.c.coding).where(forms.c.key.contains(DESCRIBED_KEY_MARKER))
    with Lexicon(lexicon_path).begin_read_transaction() as connection:
        return {key: coding[ASL_LEX_CODE_KEY] for key, coding in connection.execute(query)}
