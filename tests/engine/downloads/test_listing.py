"""Tests of paging and storing the archive's listing, against the scrape API's reported faults."""

from contextlib import closing
from itertools import count

import pytest

from signseek_engine.downloads import archive_api
from signseek_engine.downloads.archive_api import MAX_STALE_PAGES
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.downloader import ArchiveDownloader
from signseek_engine.downloads.errors import ArchiveUnavailableError, UnusableItemError
from signseek_engine.downloads.http_client import MAX_REQUEST_ATTEMPTS
from signseek_engine.downloads.item_index import (
    ArchiveItemStatus,
    has_complete_listing,
    read_archive_item,
    set_item_status,
    store_titles,
)
from signseek_engine.lexicon.database import set_property
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.lexicon.schema import archive_items
from signseek_engine.util.progress import NULL_TOKEN
from tests.support.fake_archive_server import NO_DELAY_CONFIG, SCRAPE_PATH, make_responder
from tests.support.lexicons import select_rows

IDENTIFIERS = [f"{word}ASL" for word in ("rain", "snow", "sun", "wind", "fog")]


@pytest.fixture
def lexicon(tmp_path, archive_server):
    DownloadConsent(archive_server.address).set_granted(True)
    for identifier in IDENTIFIERS:
        archive_server.add_item(identifier, identifier.removesuffix("ASL"))
    return create_lexicon(tmp_path / "asl.db", "ASL")


def update_listing(lexicon):
    with closing(ArchiveDownloader(lexicon, DownloadConsent(), NO_DELAY_CONFIG)) as downloader:
        downloader.build_remaining_requests(NULL_TOKEN)
    return read_listing(lexicon)


def read_listing(lexicon):
    """Return the stored identifiers, and whether they are marked as complete."""
    identifiers = {identifier for (identifier,) in select_rows(lexicon, archive_items.c.identifier)}
    with lexicon.begin_read_transaction() as connection:
        return identifiers, has_complete_listing(connection)


def make_foreign_responder(**fields):
    items = [{"identifier": "debate_2012", "title": "rain", **fields}]
    return make_responder(body={"items": items, "count": 1, "total": 1})


def test_listing_is_complete_when_count_disables_cursor(lexicon, archive_server):
    assert update_listing(lexicon) == (set(IDENTIFIERS), True)
    assert len(archive_server.get_requested_paths(SCRAPE_PATH)) == 3


def test_repeated_first_page_ends_paging_and_is_refetched(lexicon, archive_server):
    archive_server.ignores_cursor = True
    assert update_listing(lexicon) == (set(IDENTIFIERS[:2]), False)
    assert len(archive_server.get_requested_paths(SCRAPE_PATH)) == 1 + MAX_STALE_PAGES
    archive_server.ignores_cursor = False
    assert update_listing(lexicon) == (set(IDENTIFIERS), True)


def test_endless_new_pages_end_at_page_limit(lexicon, archive_server, monkeypatch):
    monkeypatch.setattr(archive_api, "MAX_LISTING_PAGES", 4)
    numbers = count()

    def respond_with_new_item(request):
        items = [{"identifier": f"rainASL{next(numbers)}", "title": "rain"}]
        make_responder(body={"items": items, "total": 1, "cursor": "more"})(request)

    archive_server.inject_faults(SCRAPE_PATH, *[respond_with_new_item] * 9)
    assert update_listing(lexicon) == ({f"rainASL{number}" for number in range(4)}, False)


@pytest.mark.slow
@pytest.mark.parametrize("page_fields", [{"total": 5}, {}], ids=["below total", "no total"])
def test_page_without_cursor_is_incomplete_unless_total_is_reached(
    lexicon, archive_server, page_fields
):
    page = {"items": [{"identifier": "rainASL", "title": "rain"}], **page_fields}
    archive_server.inject_faults(SCRAPE_PATH, make_responder(body=page))
    assert update_listing(lexicon) == ({"rainASL"}, False)


@pytest.mark.slow
@pytest.mark.parametrize("fields", [{}, {"creator": "A television station"}])
def test_persistent_foreign_listing_is_rejected(lexicon, archive_server, fields):
    responders = [make_foreign_responder(**fields)] * MAX_REQUEST_ATTEMPTS
    archive_server.inject_faults(SCRAPE_PATH, *responders)
    with pytest.raises(ArchiveUnavailableError, match="not from The ASL Dictionary"):
        update_listing(lexicon)
    assert read_listing(lexicon) == (set(), False)


def test_foreign_second_page_is_retried(lexicon, archive_server):
    archive_server.inject_faults(SCRAPE_PATH, None, make_foreign_responder())
    assert update_listing(lexicon) == (set(IDENTIFIERS), True)


@pytest.mark.slow
def test_listing_from_version_0_1_0_is_replaced_and_keeps_statuses(lexicon):
    with lexicon.begin_write_transaction() as connection:
        store_titles(connection, {"debate_2012": "rain", "rainASL": "rain"})
        set_item_status(
            connection, read_archive_item(connection, "rainASL"), ArchiveItemStatus.ADDED
        )
        set_property(connection, "archive_listed", "2")
    assert update_listing(lexicon) == (set(IDENTIFIERS), True)
    with lexicon.begin_read_transaction() as connection:
        assert read_archive_item(connection, "rainASL").status is ArchiveItemStatus.ADDED


def test_video_of_another_creator_is_not_downloaded(lexicon, archive_server):
    archive_server.add_item("debate_2012", "rain", creator="A television station")
    with (
        closing(archive_api.ArchiveClient(DownloadConsent(), NO_DELAY_CONFIG)) as client,
        pytest.raises(UnusableItemError, match="not from The ASL Dictionary"),
    ):
        client.fetch_video("debate_2012", NULL_TOKEN)
    assert not archive_server.get_requested_paths("/download/")
