"""Opening and creation of lexicons, with a model rebuild if the network has changed."""

import shutil
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from signseek_engine.errors import LexiconError
from signseek_engine.features.network import compute_network_id
from signseek_engine.lexicon.backups.identity import IDENTITY_PROPERTY
from signseek_engine.lexicon.backups.series import record_legacy_series
from signseek_engine.lexicon.backups.store import create_backup, list_backups
from signseek_engine.lexicon.database import LANGUAGE_PROPERTY, Lexicon, get_property, set_property
from signseek_engine.lexicon.starter_lessons import add_starter_lessons
from signseek_engine.matching.form_model import MODEL_VERSION
from signseek_engine.util.atomic_file import OutputExistsError, write_atomically
from signseek_engine.util.filesystem import get_user_data_directory
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken
from signseek_resources import BUILT_IN_LEXICON_PATH, SIGN_NETWORK_DIRECTORY

MODELS_ID_PROPERTY = "models"


def compute_models_id(network_directory: Path = SIGN_NETWORK_DIRECTORY) -> str:
    """Return an ID for the model version and the network in `network_directory`."""
    return f"{MODEL_VERSION}-{compute_network_id(network_directory)}"


def get_default_lexicon_path() -> Path:
    return get_user_data_directory() / "lexicon.db"


def open_lexicon(
    path: Path | None = None,
    *,
    create: bool = False,
    cancellation_token: CancellationToken = NULL_TOKEN,
) -> Lexicon:
    """Open `path`, or the default lexicon, which is created as a copy of the built-in one.

    `cancellation_token` is used only during a model rebuild, after the network has changed.
    """
    needs_identity = create and path is not None and not path.exists()
    if path is None:
        path = get_default_lexicon_path()
        if not path.exists():
            # Without an identity, it would take over a deleted lexicon's backups from 0.1.0.
            needs_identity = bool(list_backups(path))
            _copy_built_in_lexicon(path)
    lexicon = Lexicon(path, create=create)
    expected_models_id = compute_models_id()
    if needs_identity:
        _assign_identity(lexicon)
    with lexicon.begin_read_transaction() as connection:
        has_current_models = get_property(connection, MODELS_ID_PROPERTY) == expected_models_id
        has_identity = get_property(connection, IDENTITY_PROPERTY) is not None
    if not has_identity:
        record_legacy_series(path)
    if not has_current_models:
        # Imported lazily: it depends on the networks, and rarely runs.
        from signseek_engine.lexicon.rebuild import rebuild_models

        copy = lexicon.open_writable_copy()
        # A migration follows from its backup, so a second one would hold no other user data.
        if copy is None and not lexicon.has_pre_migration_backup:
            create_backup(path)
        rebuild_models(copy or lexicon, MODELS_ID_PROPERTY, expected_models_id, cancellation_token)
    add_starter_lessons(lexicon)
    return lexicon


def create_lexicon(path: Path, language: str) -> Lexicon:
    """Create an empty lexicon. Raise LexiconError if `path` exists."""
    if path.exists():
        raise LexiconError(f"There is a file {path} already. Choose another name.")
    lexicon = open_lexicon(path, create=True)
    with lexicon.begin_write_transaction() as connection:
        set_property(connection, LANGUAGE_PROPERTY, language)
    return lexicon


def _assign_identity(lexicon: Lexicon) -> None:
    with lexicon.begin_write_transaction(update_data_version=False) as connection:
        if get_property(connection, IDENTITY_PROPERTY) is None:
            set_property(connection, IDENTITY_PROPERTY, uuid4().hex)


def _copy_built_in_lexicon(destination_path: Path) -> None:
    try:
        destination_path.parent.mkdir(parents=True, exist_ok=True)
        with (
            suppress(OutputExistsError),  # another process has created it
            write_atomically(destination_path.resolve(), overwrite=False) as temporary_path,
        ):
            shutil.copyfile(BUILT_IN_LEXICON_PATH, temporary_path)
    except OSError as error:
        raise LexiconError(
            f"Your lexicon cannot be created in {destination_path.parent}: {error.strerror}. "
            "Name another with --lexicon."
        ) from error
