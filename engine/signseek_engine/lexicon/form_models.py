"""Synchronisation of a form's model and estimated description with its examples."""

from collections.abc import Collection
from contextlib import suppress
from functools import cache, lru_cache

from sqlalchemy import Connection, bindparam, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert

from signseek_engine.clips.clip import TrackedClip
from signseek_engine.errors import LexiconError, NoSignError
from signseek_engine.features.sign import SignFeatures
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.label_flags import build_unflagged_condition
from signseek_engine.lexicon.schema import ACTIVE_MODEL_COLUMN, examples, forms, models, tracks
from signseek_engine.matching.clustering import find_matching_form_index
from signseek_engine.matching.form_model import FormModels, estimate_form_model
from signseek_engine.metadata.description import Aspect, DescriptionEstimator
from signseek_engine.phonemes.inventory import load_inventory
from signseek_engine.phonemes.model_builder import build_model_from_phonemes
from signseek_engine.tracking.track import Track
from signseek_engine.util.arrays import normalise_vectors

# Above this example count, a new example updates the model without realigning the others, so that
# importing many examples of one form takes linear time.
MAX_REALIGNED_EXAMPLES = 12
# Cosine. A predicted embedding is farther from its sign than a mean of examples is.
MIN_DESCRIBED_FORM_SIMILARITY = 0.2
NO_MODEL_MESSAGE = "This form has no video from the front yet, so nothing can be matched with it."

_FORM_ID = bindparam("target_form_id", type_=forms.c.id.type)
_SELECT_FORM = select(forms).filter_by(id=_FORM_ID)
_UPDATE_FORM = update(forms).filter_by(id=_FORM_ID)
_SELECT_TRACKS = (
    select(examples.c.id, tracks.c.data)
    .join(tracks)
    .where(examples.c.form_id == _FORM_ID, build_unflagged_condition())
    .order_by(examples.c.id)
)
_SELECT_ACTIVE_MODEL = select(ACTIVE_MODEL_COLUMN).where(models.c.form_id == _FORM_ID)
_SELECT_BUILT_IN_MODEL = select(models.c.built_in).where(models.c.form_id == _FORM_ID)
_UPSERT_OWN_MODEL = insert(models).on_conflict_do_update(
    [models.c.form_id], set_={"own": insert(models).excluded.own}
)
_DELETE_EMPTY_MODEL = delete(models).where(
    models.c.form_id == _FORM_ID, ACTIVE_MODEL_COLUMN.is_(None)
)


def read_form_model(lexicon: Lexicon, form_id: int) -> FormModels:
    """Return the model of a form, for comparison with an attempt.

    Raises:
        LexiconError: If there is no model, or only an imprecise one built from a description.
    """
    with lexicon.begin_read_transaction() as connection:
        model = _read_active_model(connection, form_id)
        if model is None or not model.example_counts[0]:
            raise LexiconError(NO_MODEL_MESSAGE)
        return model


def find_matching_form_id(
    connection: Connection, entry_ids: Collection[int], sign: SignFeatures
) -> int | None:
    """Return the ID of the form of `entry_ids` that `sign` matches, or None."""
    rows = connection.execute(
        select(forms.c.id, ACTIVE_MODEL_COLUMN).join(models).where(forms.c.entry_id.in_(entry_ids))
    ).all()
    form_models = FormModels.from_bytes(b"".join(model for _, model in rows))
    form_index = find_matching_form_index(sign.embedding, form_models.embeddings)
    if form_index is None and rows:
        similarities = form_models.embeddings @ sign.embedding
        best_index = int(similarities.argmax())
        is_described = not form_models.example_counts[best_index]
        if is_described and similarities[best_index] >= MIN_DESCRIBED_FORM_SIMILARITY:
            form_index = best_index
    return None if form_index is None else int(rows[form_index].id)


def update_form_model(connection: Connection, form_id: int, sign: SignFeatures) -> None:
    """Update a form's model with `sign`, the features of its newly added example."""
    is_tracked_example = examples.c.track_hash.is_not(None) & (examples.c.form_id == form_id)
    example_count = connection.scalars(
        select(func.count()).where(is_tracked_example, build_unflagged_condition())
    ).one()
    if example_count == 1:
        _store_form_model(
            connection,
            form_id,
            estimate_form_model([sign], _select_prior(_read_built_in_model(connection, form_id))),
        )
    elif example_count > MAX_REALIGNED_EXAMPLES:
        _store_form_model(
            connection,
            form_id,
            estimate_form_model([sign], _read_active_model(connection, form_id)),
        )
    else:
        recompute_form_model(connection, form_id)


def recompute_form_model(connection: Connection, form_id: int) -> dict[int, SignFeatures]:
    """Recompute a form's model from all of its data. Return its signs by example ID."""
    signs = extract_example_signs(connection, form_id)
    built_in_model = _read_built_in_model(connection, form_id)
    if signs:
        _store_form_model(
            connection,
            form_id,
            estimate_form_model([*signs.values()], _select_prior(built_in_model)),
        )
    else:
        _store_form_model(
            connection,
            form_id,
            None if built_in_model else _build_model_from_description(connection, form_id),
        )
    return signs


def extract_example_signs(connection: Connection, form_id: int) -> dict[int, SignFeatures]:
    """Return a form's signs by example ID, omitting flagged examples and tracks with no sign."""
    signs = {}
    for example_id, track_data in connection.execute(_SELECT_TRACKS, {"target_form_id": form_id}):
        with suppress(NoSignError):
            signs[example_id] = TrackedClip(Track.from_bytes(track_data)).extract_sign()
    return signs


def update_estimated_description(
    connection: Connection, form_id: int, estimator: DescriptionEstimator | None = None
) -> None:
    """Store an estimate for each aspect of the form that has no stated value."""
    estimated_values = {}
    if (model := _read_active_model(connection, form_id)) is not None:
        embedding = normalise_vectors(model.embeddings)[0]
        two_handed = bool(model.two_handed[0])
        estimated_values = (
            (estimator or _get_description_estimator())
            .estimate_description(embedding, two_handed=two_handed)
            .most_likely_values
        )
    stated_columns = connection.execute(_SELECT_FORM, {"target_form_id": form_id}).one().stated
    if values := {
        aspect.column_name: estimated_values.get(aspect, "")
        for aspect in Aspect
        if aspect.column_name not in stated_columns
    }:
        connection.execute(_UPDATE_FORM, {"target_form_id": form_id, **values})


def _select_prior(built_in_model: FormModels | None) -> FormModels | None:
    """Return None for a model that was predicted from a description, which examples replace."""
    return built_in_model if built_in_model and built_in_model.example_counts[0] else None


def _build_model_from_description(connection: Connection, form_id: int) -> FormModels | None:
    # Imported lazily: it loads the import formats, which a lookup does not need.
    from signseek_engine.phonemes.sign_properties import merge_sign_properties

    form = connection.execute(_SELECT_FORM, {"target_form_id": form_id}).one()
    stated_values = {
        aspect: getattr(form, aspect.column_name)
        for aspect in Aspect
        if aspect.column_name in form.stated
    }
    sign_properties = merge_sign_properties(stated_values, form.coding)
    return _build_described_model(tuple(sign_properties.items())) if sign_properties else None


@lru_cache(maxsize=1024)  # the rows of a sheet repeat few combinations of values
def _build_described_model(property_items: tuple[tuple[str, str], ...]) -> FormModels | None:
    return build_model_from_phonemes(dict(property_items), load_inventory())


def _store_form_model(connection: Connection, form_id: int, user_model: FormModels | None) -> None:
    data = None if user_model is None else user_model.to_bytes()
    connection.execute(_UPSERT_OWN_MODEL, {"form_id": form_id, "own": data})
    if data is None:
        connection.execute(_DELETE_EMPTY_MODEL, {"target_form_id": form_id})
    update_estimated_description(connection, form_id)


def _read_active_model(connection: Connection, form_id: int) -> FormModels | None:
    data = connection.scalar(_SELECT_ACTIVE_MODEL, {"target_form_id": form_id})
    return FormModels.from_bytes(data) if data else None


def _read_built_in_model(connection: Connection, form_id: int) -> FormModels | None:
    data = connection.scalar(_SELECT_BUILT_IN_MODEL, {"target_form_id": form_id})
    return FormModels.from_bytes(data) if data else None


@cache
def _get_description_estimator() -> DescriptionEstimator:
    return DescriptionEstimator.load()
