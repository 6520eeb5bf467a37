"""Each kind of long operation raises `OperationCancelledError`, and leaves the lexicon unchanged.

Downloads, exports and merges are tested with their own packages.
"""

import pytest

from signseek_engine.clips.clip import get_sign_network
from signseek_engine.clips.recording import create_recording_from_video
from signseek_engine.errors import OperationCancelledError
from signseek_engine.lexicon.backups.purge import purge_backups
from signseek_engine.lexicon.backups.store import create_backup, list_backups
from signseek_engine.lexicon.integrity_check import find_integrity_errors
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.phrases.clip_features import PhraseClip
from signseek_engine.phrases.recogniser import PhraseRecogniser
from signseek_engine.search.searcher import Searcher
from signseek_engine.timeline.open_clip import OpenClip
from signseek_engine.util.progress import CancellationToken
from tests.support.cancellation import make_token_cancelled_at
from tests.support.lexicons import add_synthetic_sign, dump_all_tables, mark_models_outdated
from tests.support.signs import make_sign_track
from tests.support.videos import render_moving_square, write_video


@pytest.fixture
def lexicon(empty_lexicon):
    for sign_name in ("wave", "tap"):
        add_synthetic_sign(empty_lexicon, sign_name, sign_name)
    return empty_lexicon


@pytest.fixture
def token():
    """Return a token that is cancelled at the first progress report."""
    return make_token_cancelled_at(lambda *_: True)


def test_token_reports_progress_and_raises_only_after_cancel():
    reports = []
    token = CancellationToken(lambda *counts: reports.append(counts))
    token.report_progress(1, 2)
    token.raise_if_cancelled()
    assert reports == [(1, 2)]
    token.cancel("Merging was stopped.")
    for check in (token.raise_if_cancelled, lambda: token.report_progress(2, 2)):
        with pytest.raises(OperationCancelledError, match="Merging was stopped"):
            check()


@pytest.mark.parametrize(
    "read_video",
    [
        lambda path, token: OpenClip.from_file(path).track_part(0, 1, cancellation_token=token),
        lambda path, token: create_recording_from_video(
            path.read_bytes(), cancellation_token=token
        ),
    ],
    ids=["part", "recording"],
)
def test_cancelled_video_reading_raises(tmp_path, token, read_video):
    write_video(path := tmp_path / "square.mp4", render_moving_square())
    with pytest.raises(OperationCancelledError):
        read_video(path, token)


def test_cancelled_phrase_recognition_raises(lexicon, token):
    recogniser = PhraseRecogniser(Searcher.from_lexicon(lexicon), get_sign_network())
    with pytest.raises(OperationCancelledError):
        recogniser.recognise_signs(PhraseClip.from_track(make_sign_track("wave")), token)


def test_cancelled_integrity_check_changes_nothing(lexicon, token):
    tables_before = dump_all_tables(lexicon)
    with pytest.raises(OperationCancelledError):
        find_integrity_errors(lexicon, token)
    assert dump_all_tables(lexicon) == tables_before


def test_cancelled_model_rebuild_changes_nothing(lexicon):
    mark_models_outdated(lexicon)
    tables_before = dump_all_tables(lexicon)
    token = make_token_cancelled_at(lambda completed_count, _: completed_count == 1)
    with pytest.raises(OperationCancelledError):
        open_lexicon(lexicon.path, cancellation_token=token)
    assert dump_all_tables(lexicon) == tables_before


def test_purge_cancelled_at_last_step_keeps_backups(lexicon):
    create_backup(lexicon.path)
    state_before = list_backups(lexicon.path), dump_all_tables(lexicon)
    assert state_before[0]
    with pytest.raises(OperationCancelledError):
        purge_backups(lexicon, make_token_cancelled_at(lambda *counts: counts == (1, 1)))
    assert (list_backups(lexicon.path), dump_all_tables(lexicon)) == state_before
