"""Tests of `PopSignDownloader` and the bundled table."""

import csv
import io
import time
from contextlib import closing

import av
import pytest

from signseek_engine.downloads import popsign_downloader
from signseek_engine.downloads.config import DownloadSource
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.download_requests import DownloadRequest
from signseek_engine.downloads.errors import ArchiveUnavailableError
from signseek_engine.downloads.item_index import ArchiveItemStatus
from signseek_engine.downloads.popsign_table import load_popsign_clips
from signseek_engine.downloads.source_downloader import MAX_CONSECUTIVE_FAILURES
from signseek_engine.downloads.sources import create_downloader
from signseek_engine.errors import OperationCancelledError
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.examples import delete_example
from signseek_engine.lexicon.edits.word_lists import add_word_list, add_words_to_list
from signseek_engine.lexicon.lifecycle import create_lexicon, open_lexicon
from signseek_engine.lexicon.media import read_video
from signseek_engine.search.service import SearchService
from signseek_engine.util.progress import NULL_TOKEN
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.lexicons import add_synthetic_sign, read_entry_by_gloss, select_rows
from tests.support.videos import render_moving_square, write_video

pytestmark = pytest.mark.slow


@pytest.fixture
def lexicon(tmp_path):
    """Return an ASL lexicon in which "wave" has two forms and "ring" has one, all without video."""
    asl_lexicon = create_lexicon(tmp_path / "asl.db", "ASL")
    for gloss, sign_name in [("wave", "wave"), ("wave", "circle"), ("ring", "circle")]:
        add_synthetic_sign(asl_lexicon, gloss, sign_name)
    return asl_lexicon


@pytest.fixture
def add_clip(popsign_server, tmp_path):
    DownloadConsent(source=DownloadSource.POPSIGN).set_granted(True)

    def add_clip_for_forms(title, *forms):
        frames = render_moving_square(4 + len(popsign_server.clips))
        video = write_video(tmp_path / "clip.mp4", frames).read_bytes()
        return popsign_server.add_clip(title, video, *(form.key for form in forms))

    return add_clip_for_forms


def open_downloader(lexicon):
    return closing(create_downloader(lexicon, DownloadConsent(source=DownloadSource.POPSIGN)))


def download_word(lexicon, word):
    with open_downloader(lexicon) as downloader:
        request = DownloadRequest(word, all_videos=True)
        results = list(downloader.download_all_items(request, NULL_TOKEN))
        downloader.publish_changes()
    return [result.status for result in results]


def read_forms(lexicon, gloss):
    return read_entry_by_gloss(lexicon, gloss).forms


def test_clip_is_fetched_once_and_added_only_to_its_forms(lexicon, add_clip, popsign_server):
    add_clip("wave,ring (1)", read_forms(lexicon, "wave")[1], *read_forms(lexicon, "ring"))
    add_clip("wave")  # matches no form
    assert download_word(lexicon, "wave") == [ArchiveItemStatus.ADDED]
    assert download_word(lexicon, "ring") == []
    forms = read_forms(lexicon, "wave") + read_forms(lexicon, "ring")
    assert [form.has_video for form in forms] == [False, True, True]
    assert "PopSign" in forms[1].examples[0].credit.source
    assert popsign_server.requested_titles == ["wave,ring (1)"]


def test_download_changes_no_model_and_reloads_none(lexicon, add_clip):
    add_clip("ring", *read_forms(lexicon, "ring"))
    service = SearchService(lexicon)
    searcher, data_version = service.searcher, lexicon.data_version
    models = select_rows(lexicon, schema.models)
    assert download_word(lexicon, "ring") == [ArchiveItemStatus.ADDED]
    assert lexicon.data_version != data_version  # so the next backup includes the video
    assert service.searcher is searcher
    assert select_rows(lexicon, schema.models) == models


def test_upcoming_clip_is_fetched_while_current_clip_is_stored(
    lexicon, add_clip, popsign_server, monkeypatch
):
    add_clip("ring", *read_forms(lexicon, "ring"))
    add_clip("wave", read_forms(lexicon, "wave")[0])
    requests = [DownloadRequest("ring"), DownloadRequest("wave")]

    def strip_after_prefetch(video):
        for _ in range(1000):
            if "wave" in popsign_server.requested_titles:
                return video
            time.sleep(0.01)
        pytest.fail("The upcoming clip was not requested.")

    monkeypatch.setattr(popsign_downloader, "strip_metadata", strip_after_prefetch)
    with open_downloader(lexicon) as downloader:
        downloader.upcoming_requests = requests
        results = [downloader.download_next_item(request, NULL_TOKEN) for request in requests]
    assert [result.status for result in results] == [ArchiveItemStatus.ADDED] * 2
    assert popsign_server.requested_titles == ["ring", "wave"]


def test_failed_prefetch_fails_only_its_own_request(lexicon, add_clip, popsign_server):
    add_clip("ring", *read_forms(lexicon, "ring"))
    del popsign_server.videos_by_path[add_clip("wave", read_forms(lexicon, "wave")[0]).path]
    requests = [DownloadRequest("ring"), DownloadRequest("wave")]
    with open_downloader(lexicon) as downloader:
        downloader.upcoming_requests = requests
        statuses = [downloader.download_next_item(item, NULL_TOKEN).status for item in requests]
    assert statuses == [ArchiveItemStatus.ADDED, ArchiveItemStatus.FAILED]


def test_file_with_two_titles_is_added_to_a_form_once(lexicon, add_clip, popsign_server):
    clip = add_clip("ring", *read_forms(lexicon, "ring"))
    popsign_server.add_clip("circle", popsign_server.videos_by_path[clip.path], *clip.form_keys)
    assert download_word(lexicon, "ring") == [ArchiveItemStatus.ADDED]
    assert len(select_rows(lexicon, schema.received)) == 1


def test_deleted_clip_is_not_fetched_again(lexicon, add_clip):
    add_clip("ring", *read_forms(lexicon, "ring"))
    download_word(lexicon, "ring")
    example = read_forms(lexicon, "ring")[0].examples[0]
    with lexicon.begin_write_transaction() as connection:
        delete_example(connection, example.id)
    assert download_word(lexicon, "ring") == []
    assert not read_forms(lexicon, "ring")[0].has_video


@pytest.mark.parametrize("last_bytes", [b"", b"?", b"??"])
def test_damaged_clip_is_rejected_and_retried_later(lexicon, add_clip, popsign_server, last_bytes):
    clip = add_clip("ring", *read_forms(lexicon, "ring"))
    video = popsign_server.videos_by_path[clip.path]
    popsign_server.videos_by_path[clip.path] = video[:-1] + last_bytes
    assert download_word(lexicon, "ring") == [ArchiveItemStatus.FAILED]
    assert not select_rows(lexicon, schema.videos)
    popsign_server.videos_by_path[clip.path] = video
    assert download_word(lexicon, "ring") == [ArchiveItemStatus.ADDED]


def test_consecutive_missing_clips_stop_the_download(lexicon, add_clip, popsign_server):
    for index in range(MAX_CONSECUTIVE_FAILURES + 1):
        add_clip(f"ring{index}", *read_forms(lexicon, "ring"))
    popsign_server.videos_by_path.clear()
    with pytest.raises(ArchiveUnavailableError, match="404"):
        download_word(lexicon, "ring")
    assert len(popsign_server.requested_titles) == MAX_CONSECUTIVE_FAILURES


def test_archive_consent_does_not_cover_popsign(lexicon, add_clip, popsign_server):
    add_clip("ring", *read_forms(lexicon, "ring"))
    DownloadConsent(source=DownloadSource.POPSIGN).set_granted(False)
    DownloadConsent(popsign_server.address).set_granted(True)
    with pytest.raises(OperationCancelledError):
        download_word(lexicon, "ring")
    assert not popsign_server.requested_titles


def test_remaining_requests_start_with_listed_words(lexicon, add_clip):
    for gloss in ("wave", "ring"):
        add_clip(gloss, read_forms(lexicon, gloss)[0])
    with lexicon.begin_write_transaction() as connection:
        add_words_to_list(connection, add_word_list(connection, "Unit 1"), ["ring"])
    with open_downloader(lexicon) as downloader:
        requests = downloader.build_remaining_requests(NULL_TOKEN)
    assert [request.word for request in requests] == ["ring", "wave"]


def test_bundled_table_names_only_built_in_forms():
    form_keys = {row.key for row in select_rows(Lexicon(BUILT_IN_LEXICON_PATH), schema.forms)}
    table_keys = {key for clip in load_popsign_clips() for key in clip.form_keys}
    assert len(table_keys) > 300
    assert table_keys <= form_keys


def test_published_file_passes_bundled_checks_and_loses_its_sound(data_directory, popsign_server):
    with (data_directory / "popsign/manifest.csv").open(encoding="utf-8") as file:
        assert [(clip.path, clip.size_bytes, clip.sha256) for clip in load_popsign_clips()] == [
            (row["source_path"], int(row["source_bytes"]), row["source_sha256"])
            for row in csv.DictReader(file)
        ]
    popsign_server.clips += load_popsign_clips()
    original = (data_directory / "popsign/originals/007.mp4").read_bytes()
    popsign_server.videos_by_path[popsign_server.clips[7].path] = original
    DownloadConsent(source=DownloadSource.POPSIGN).set_granted(True)
    lexicon = open_lexicon()
    assert download_word(lexicon, "carry") == [ArchiveItemStatus.ADDED]
    [example] = read_forms(lexicon, "carry")[0].examples
    for video, expected_types in [
        (original, ["video", "audio"]),
        (read_video(lexicon, example.video_hash), ["video"]),
    ]:
        with av.open(io.BytesIO(video)) as container:
            assert [stream.type for stream in container.streams] == expected_types
