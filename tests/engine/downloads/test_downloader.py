"""Tests of which videos `ArchiveDownloader` fetches, and which entries and forms receive them."""

import shutil
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from signseek_engine.downloads import downloader as downloader_module
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.download_requests import (
    MAX_ITEMS_PER_WORD,
    DownloadRequest,
    build_lexicon_requests,
    build_word_list_requests,
)
from signseek_engine.downloads.downloader import ArchiveDownloader
from signseek_engine.downloads.errors import ArchiveUnavailableError
from signseek_engine.downloads.item_index import ArchiveItemStatus
from signseek_engine.downloads.source_downloader import MAX_CONSECUTIVE_FAILURES
from signseek_engine.errors import LexiconError, OperationCancelledError
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.edits.entries import (
    add_entry,
    delete_entries,
    merge_entries,
    update_entry_text,
)
from signseek_engine.lexicon.edits.examples import NewExample, add_example_to_gloss, delete_example
from signseek_engine.lexicon.edits.word_lists import add_word_list, add_words_to_list
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.lexicon.queries.summaries import read_word_list_items
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.util.progress import NULL_TOKEN
from tests.support.cancellation import ConditionalToken
from tests.support.fake_archive_server import (
    NO_DELAY_CONFIG,
    SCRAPE_PATH,
    make_responder,
    respond_truncated,
)
from tests.support.lexicons import (
    add_synthetic_sign,
    make_sign_recording,
    read_entry_by_gloss,
    select_rows,
)
from tests.support.videos import render_moving_square, write_video


@pytest.fixture
def stub_video_tracking(monkeypatch):
    """Treat a video's bytes as the name of a synthetic sign, so that no tracking is needed."""

    def create_recording(video, origin, cancellation_token):
        return replace(make_sign_recording(video.decode()), origin=origin, video=video)

    monkeypatch.setattr(downloader_module, "create_recording_from_video", create_recording)


@pytest.fixture
def lexicon(tmp_path, archive_server):
    """Return an ASL lexicon with one entry, "wave", that has no video."""
    DownloadConsent(archive_server.address).set_granted(True)
    asl_lexicon = create_lexicon(tmp_path / "asl.db", "ASL")
    add_synthetic_sign(asl_lexicon, "wave", "wave")
    return asl_lexicon


@pytest.fixture
def download(lexicon, archive_server, stub_video_tracking):
    return lambda *requests: run_downloader(lexicon, archive_server, requests)


def run_downloader(lexicon, archive, requests, cancellation_token=NULL_TOKEN):
    """Run `requests` on a new `ArchiveDownloader`. A string requests all videos of that word."""
    requests = [
        DownloadRequest(request, all_videos=True) if isinstance(request, str) else request
        for request in requests
    ]
    with closing(
        ArchiveDownloader(lexicon, DownloadConsent(archive.address), NO_DELAY_CONFIG)
    ) as downloader:
        return [
            result
            for request in requests
            for result in downloader.download_all_items(request, cancellation_token)
        ]


def get_video_titles_by_gloss(lexicon):
    """Return, for each gloss, the video titles of each of its forms."""
    return {
        gloss: [
            [example.file_name for example in form.examples if example.video_hash]
            for form in read_entry_by_gloss(lexicon, gloss).forms
        ]
        for (gloss,) in select_rows(lexicon, schema.entries.c.gloss)
    }


def download_remaining_items(lexicon, download):
    with closing(ArchiveDownloader(lexicon, DownloadConsent(), NO_DELAY_CONFIG)) as downloader:
        return download(*downloader.build_remaining_requests(NULL_TOKEN))


@pytest.mark.slow
def test_video_is_added_to_matching_form_or_creates_form(lexicon, archive_server, download):
    archive_server.add_item("a", "wave-verb", b"wave")
    archive_server.add_item("b", "wave-noun", b"tap")
    download("wave")
    assert get_video_titles_by_gloss(lexicon) == {"wave": [["wave-verb"], ["wave-noun"]]}
    credit = read_entry_by_gloss(lexicon, "wave").forms[1].examples[0].credit
    assert credit.display_text.endswith("archive.org/details/b · Public Domain")


@pytest.mark.slow
def test_video_is_added_only_to_named_entries_with_matching_form(lexicon, archive_server, download):
    for gloss, sign in [("greet", "tap"), ("hello", "wave"), ("bye", "wave")]:
        add_synthetic_sign(lexicon, gloss, sign)
    archive_server.add_item("a", title := "greet,wave,hello,salute", b"wave")
    download_remaining_items(lexicon, download)
    assert get_video_titles_by_gloss(lexicon) == {
        "wave": [[title]],
        "hello": [[title]],
        "greet": [[]],
        "bye": [[]],
    }
    assert len(select_rows(lexicon, schema.videos.c.hash)) == 1


@pytest.mark.slow
def test_different_sense_creates_entry_under_first_title_word(lexicon, archive_server, download):
    archive_server.add_item("a", "Breaker,wave,surf-sea", b"tap")
    download(*build_lexicon_requests(lexicon))
    assert get_video_titles_by_gloss(lexicon) == {
        "wave": [[]],
        "breaker": [["Breaker,wave,surf-sea"]],
    }
    assert read_entry_by_gloss(lexicon, "breaker").text.words == ("wave", "surf")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("title", "expected_gloss"),
    [
        ("wave,after", "wave (after)"),
        ("wave, james", "wave (james)"),
        ("wave-radio", "wave (radio)"),
        ("wave,curl-hair", "wave (curl hair)"),
    ],
)
def test_other_sense_of_first_word_gets_separate_entry(
    lexicon, archive_server, download, title, expected_gloss
):
    archive_server.add_item("a", title, b"tap")
    archive_server.add_item("b", title, b"tap")
    download("wave")
    assert get_video_titles_by_gloss(lexicon) == {"wave": [[]], expected_gloss: [[title] * 2]}


@pytest.mark.slow
def test_title_of_known_synonyms_creates_form(lexicon, archive_server, download):
    entry_id = read_entry_by_gloss(lexicon, "wave").id
    with lexicon.begin_write_transaction() as connection:
        update_entry_text(connection, entry_id, EntryText("wave", ("beckon",)))
    archive_server.add_item("a", "wave,beckon", b"tap")
    download("wave")
    assert get_video_titles_by_gloss(lexicon) == {"wave": [[], ["wave,beckon"]]}


@pytest.mark.slow
def test_hyphenated_title_matches_compound_entry(lexicon, archive_server, download):
    with lexicon.begin_write_transaction() as connection:
        add_entry(connection, EntryText("wave length"))
    archive_server.add_item("a", "wave-length", b"tap")
    download_remaining_items(lexicon, download)
    assert get_video_titles_by_gloss(lexicon) == {"wave": [[]], "wave length": [["wave-length"]]}


@pytest.mark.slow
def test_word_list_download_adds_missing_entries_and_videos(lexicon, archive_server, download):
    archive_server.add_item("a", "wave", b"wave")
    archive_server.add_item("b", "unlock,open", b"tap")
    archive_server.add_item("c", "circle", b"circle")
    with lexicon.begin_write_transaction() as connection:
        add_words_to_list(
            connection, list_id := add_word_list(connection, "Unit 1"), ["wave", "Open", "zebra"]
        )
    download(*build_word_list_requests(lexicon, list_id))
    list_items = [(item.gloss, item.has_video) for item in read_word_list_items(lexicon, list_id)]
    assert list_items == [("wave", True), ("Open", True), (None, False)]
    assert archive_server.get_requested_paths("/metadata/") == ["a", "b"]
    assert not any("zebra" in path for path in archive_server.requested_paths)


@pytest.mark.slow
@pytest.mark.parametrize(("matching_index", "expected_count"), [(1, 2), (9, MAX_ITEMS_PER_WORD)])
def test_form_request_stops_at_match_or_item_limit(
    lexicon, archive_server, download, matching_index, expected_count
):
    for item_index in range(MAX_ITEMS_PER_WORD + 2):
        archive_server.add_item(
            str(item_index), "wave", b"wave" if item_index == matching_index else b"tap"
        )
    entry = read_entry_by_gloss(lexicon, "wave")
    request = DownloadRequest("wave", entry.id, entry.forms[0].id)
    assert len(download(request)) == expected_count
    assert not download(request)


@pytest.mark.slow
def test_second_run_sends_no_requests_after_example_deletion(lexicon, archive_server, download):
    archive_server.add_item("a", "wave", b"wave")
    archive_server.add_item("b", "wave", rights="CC BY-NC")
    assert [result.status for result in download("wave")] == [
        ArchiveItemStatus.ADDED,
        ArchiveItemStatus.SKIPPED,
    ]
    example = read_entry_by_gloss(lexicon, "wave").forms[0].examples[0]
    with lexicon.begin_write_transaction() as connection:
        delete_example(connection, example.id)
    archive_server.requested_paths.clear()
    assert not download("wave", *build_lexicon_requests(lexicon))
    assert not download_remaining_items(lexicon, download)
    assert (archive_server.requested_paths, get_video_titles_by_gloss(lexicon)) == (
        [],
        {"wave": [[]]},
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "expected_titles"),
    [
        (
            lambda connection, wave_id, downloaded_id: delete_entries(connection, [downloaded_id]),
            {"wave": [[]]},
        ),
        (
            lambda connection, wave_id, downloaded_id: merge_entries(
                connection, wave_id, [downloaded_id]
            ),
            {"wave": [[], ["o"], ["o-verb"]]},
        ),
        (
            lambda connection, wave_id, downloaded_id: update_entry_text(
                connection, downloaded_id, EntryText("mine")
            ),
            {"wave": [[]], "mine": [["o"], ["o-verb"]]},
        ),
    ],
    ids=["deleted", "merged", "renamed"],
)
def test_deleted_merged_or_renamed_entry_is_not_recreated(
    lexicon, archive_server, download, edit, expected_titles
):
    archive_server.add_item("a", "o", b"tap")
    archive_server.add_item("b", "o-verb", b"circle")
    download(DownloadRequest("o"))
    entry_ids = [read_entry_by_gloss(lexicon, gloss).id for gloss in ("wave", "o")]
    with lexicon.begin_write_transaction() as connection:
        edit(connection, *entry_ids)
    download_remaining_items(lexicon, download)
    assert get_video_titles_by_gloss(lexicon) == expected_titles


@pytest.mark.slow
def test_video_imported_from_package_is_not_fetched(lexicon, archive_server, download):
    archive_server.add_item("a", "wave", b"wave")
    with lexicon.begin_write_transaction() as connection:
        imported_recording = replace(make_sign_recording("wave"), origin="archive:a")
        add_example_to_gloss(connection, "wave", NewExample(imported_recording))
    assert not download("wave")


@pytest.mark.slow
def test_cancelled_run_is_resumed(lexicon, archive_server, download):
    archive_server.add_item("a", "wave", b"wave")
    archive_server.add_item("b", "wave,surf", b"tap")
    with pytest.raises(OperationCancelledError):
        run_downloader(
            lexicon,
            archive_server,
            [DownloadRequest("wave", all_videos=True)],
            ConditionalToken(lambda: "/metadata/b" in archive_server.requested_paths),
        )
    assert get_video_titles_by_gloss(lexicon) == {"wave": [["wave"]]}
    assert [result.title for result in download("wave")] == ["wave,surf"]


@pytest.mark.slow
def test_truncated_download_stores_nothing_and_is_retried_next_run(
    lexicon, archive_server, download
):
    archive_server.add_item("a", "wave", b"wave")
    archive_server.inject_faults("/items/", respond_truncated, respond_truncated, respond_truncated)
    assert [result.status for result in download("wave")] == [ArchiveItemStatus.FAILED]
    assert not select_rows(lexicon, schema.videos)
    assert [result.status for result in download("wave")] == [ArchiveItemStatus.ADDED]


@pytest.mark.slow
def test_consecutive_failures_abort_run_without_blocking_next_run(
    lexicon, archive_server, download
):
    for item_index in range(MAX_CONSECUTIVE_FAILURES):
        archive_server.add_item(f"bad{item_index}", "wave")
    archive_server.add_item("good", "wave", b"wave")
    archive_server.inject_faults("/download/bad", *[make_responder(403)] * 99)
    with pytest.raises(ArchiveUnavailableError):
        download("wave")
    assert download("wave")[-1].status is ArchiveItemStatus.ADDED


@pytest.mark.slow
def test_incomplete_listing_is_refetched(archive_server, download):
    archive_server.add_item("a", "wave", b"wave")
    archive_server.inject_faults(
        SCRAPE_PATH,
        make_responder(body={"items": [{"identifier": "zASL", "title": "z"}], "total": 2}),
    )
    assert not download("wave")
    assert download("wave")


@pytest.mark.slow
def test_data_version_changes_once_per_run(lexicon, archive_server, stub_video_tracking):
    archive_server.add_item("a", "wave", b"wave")
    archive_server.add_item("b", "wave", b"tap")
    initial_version = lexicon.data_version
    with closing(
        ArchiveDownloader(lexicon, DownloadConsent(archive_server.address), NO_DELAY_CONFIG)
    ) as downloader:
        assert (
            len(
                list(
                    downloader.download_all_items(
                        DownloadRequest("wave", all_videos=True), NULL_TOKEN
                    )
                )
            )
            == 2
        )
        assert lexicon.data_version == initial_version
        assert [downloader.publish_changes(), downloader.publish_changes()] == [True, False]
    assert lexicon.data_version != initial_version


@pytest.mark.slow
def test_non_asl_lexicon_raises_before_any_request(tmp_path, lexicon, archive_server):
    with pytest.raises(LexiconError, match="not marked as ASL"):
        run_downloader(create_lexicon(tmp_path / "bsl.db", "BSL"), archive_server, ["wave"])
    assert not archive_server.requested_paths


@pytest.mark.slow
def test_low_disk_space_raises_lexicon_error(archive_server, download, monkeypatch):
    archive_server.add_item("a", "wave", b"wave")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**8))
    with pytest.raises(LexiconError, match="nearly full"):
        download("wave")


@pytest.mark.slow
def test_video_without_sign_is_skipped(tmp_path, lexicon, archive_server):
    archive_server.add_item(
        "a", "wave", write_video(tmp_path / "a.mp4", render_moving_square(6)).read_bytes()
    )
    archive_server.add_item("b", "wave", b"not a video")
    assert [result.status for result in run_downloader(lexicon, archive_server, ["wave"])] == [
        ArchiveItemStatus.SKIPPED
    ] * 2
    assert get_video_titles_by_gloss(lexicon) == {"wave": [[]]}
