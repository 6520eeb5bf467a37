"""Built-in forms that are known to be one sign, whatever their embeddings' similarity."""

from collections.abc import Collection

from sqlalchemy import select

from signseek_engine.downloads.popsign_table import load_popsign_clips
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.catalogue import SearchCatalogue
from signseek_engine.lexicon.schema import forms


def read_shared_clip_form_indices(
    lexicon: Lexicon, catalogue: SearchCatalogue, form_keys: Collection[str]
) -> list[int]:
    """Return the indices in `catalogue` of the forms that share a video with any of `form_keys`."""
    shared_keys = {
        key
        for clip in load_popsign_clips()
        if any(key in form_keys for key in clip.form_keys)
        for key in clip.form_keys
    }
    with lexicon.begin_read_transaction() as connection:
        form_ids = connection.scalars(select(forms.c.id).where(forms.c.key.in_(shared_keys))).all()
    indices_by_id = catalogue.form_indices_by_id
    return [indices_by_id[form_id] for form_id in form_ids if form_id in indices_by_id]
