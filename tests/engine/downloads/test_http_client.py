"""Tests of `ArchiveClient`: consent, listing, item metadata and error handling."""

import threading
from contextlib import closing
from dataclasses import replace

import httpx
import pytest

from signseek_engine.downloads import http_client
from signseek_engine.downloads.archive_api import ArchiveClient
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.consent_prompt import build_consent_prompt
from signseek_engine.downloads.errors import (
    ArchiveUnavailableError,
    RequestFailedError,
    UnusableItemError,
)
from signseek_engine.downloads.http_client import (
    MAX_REQUEST_ATTEMPTS,
    is_same_site,
    parse_retry_after_seconds,
)
from signseek_engine.errors import OperationCancelledError
from signseek_engine.util.progress import NULL_TOKEN
from tests.support.cancellation import ConditionalToken
from tests.support.fake_archive_server import (
    NO_DELAY_CONFIG,
    SCRAPE_PATH,
    FakeArchiveServer,
    make_responder,
    respond_slowly,
    respond_truncated,
    simulate_response_timeout,
)


def grant_consent(address=""):
    consent = DownloadConsent(address)
    consent.set_granted(True)
    return consent


@pytest.fixture
def client(archive_server):
    archive_server.add_item("rainASL", "rain", b"wet")
    with closing(
        ArchiveClient(grant_consent(archive_server.address), NO_DELAY_CONFIG)
    ) as archive_client:
        yield archive_client


class FakeClock:
    """A clock whose `sleep` advances the time without blocking."""

    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += max(seconds, 1e-6)


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(http_client, "time", FakeClock())
    return http_client.time


def test_no_request_is_sent_without_consent(archive_server, client):
    DownloadConsent(archive_server.address).set_granted(False)
    with pytest.raises(OperationCancelledError):
        client.fetch_titles(NULL_TOKEN)
    assert not archive_server.requested_paths


def test_consent_persists_only_for_prompted_url(archive_server):
    assert archive_server.address.removeprefix("http://") in build_consent_prompt(
        [grant_consent(archive_server.address)]
    )
    assert DownloadConsent(archive_server.address).is_granted
    assert not DownloadConsent(archive_server.address + "/other").is_granted


def test_listing_follows_cursor_past_empty_page(archive_server, client):
    for name in "abcd":
        archive_server.add_item(f"{name}ASL", name)
    archive_server.inject_faults(
        SCRAPE_PATH, make_responder(body={"items": [], "total": 5, "cursor": "W+/0"})
    )
    titles, is_complete = client.fetch_titles(NULL_TOKEN)
    assert (list(titles.values()), is_complete) == (["rain", *"abcd"], True)
    assert archive_server.request_headers[0]["User-Agent"].startswith("SignSeek/")


def test_truncated_listing_is_reported_incomplete(archive_server, client):
    items = [{"identifier": "aASL", "title": ["one", "two"]}, {"identifier": "bASL"}]
    archive_server.inject_faults(SCRAPE_PATH, make_responder(body={"items": items, "total": 9}))
    assert client.fetch_titles(NULL_TOKEN) == ({"aASL": "one,two", "bASL": ""}, False)


def test_empty_listing_raises_archive_unavailable_error(archive_server, client):
    archive_server.records.clear()
    with pytest.raises(ArchiveUnavailableError, match="lists no videos"):
        client.fetch_titles(NULL_TOKEN)


def test_fetch_video_follows_redirect_and_returns_derivative_with_credit(archive_server, client):
    archive_server.add_item("morninga.m.ASL2", "morning, a.m. #1? 50%", b"sunrise")
    video, credit = client.fetch_video("morninga.m.ASL2", NULL_TOKEN)
    assert video == b"sunrise"
    assert credit.licence == "Public Domain"
    assert credit.source.endswith("Technology in Sign, archive.org/details/morninga.m.ASL2")


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ([], "no longer"),
        ({}, "no longer"),
        ({"is_dark": True}, "no longer"),
        ({"metadata": {}}, "not marked as public domain"),
        ({"metadata": {"rights": "Not public domain"}}, "not marked"),
        ({"metadata": {"rights": ["Public Domain", "All rights reserved"]}}, "not marked"),
        ({"metadata": {"rights": ["public domain."]}, "files": [{"name": "a.jpg"}]}, "no MP4"),
        (
            {
                "metadata": {"rights": "Public Domain"},
                "files": [{"name": "a.mp4", "size": "9" * 9}],
            },
            "larger than 20 MB",
        ),
    ],
)
def test_unusable_item_is_not_downloaded(archive_server, client, record, reason):
    archive_server.inject_faults("/metadata/", make_responder(body=record))
    with pytest.raises(UnusableItemError, match=reason):
        client.fetch_video("rainASL", NULL_TOKEN)
    assert not archive_server.get_requested_paths("/download/")


@pytest.mark.parametrize(
    ("path_prefix", "fault"),
    [
        ("/metadata/", make_responder(500)),
        ("/metadata/", make_responder(body={"error": "item is unavailable"})),
        ("/metadata/", make_responder(body=b"<html>We are slow today</html>")),
        ("/metadata/", make_responder(body={"metadata": 7})),
        ("/items/", respond_truncated),
        ("/items/", make_responder(body=b"other bytes")),
    ],
)
def test_transient_error_is_retried_up_to_attempt_limit(archive_server, client, path_prefix, fault):
    archive_server.inject_faults(path_prefix, *[fault] * (2 * MAX_REQUEST_ATTEMPTS - 1))
    with pytest.raises(RequestFailedError, match="Try again later"):
        client.fetch_video("rainASL", NULL_TOKEN)
    assert len(archive_server.get_requested_paths(path_prefix)) == MAX_REQUEST_ATTEMPTS
    assert client.fetch_video("rainASL", NULL_TOKEN)[0] == b"wet"


def test_forbidden_response_is_not_retried(archive_server, client):
    archive_server.inject_faults("/download/", make_responder(403))
    with pytest.raises(RequestFailedError, match="403"):
        client.fetch_video("rainASL", NULL_TOKEN)
    assert len(archive_server.get_requested_paths("/download/")) == 1


def test_response_size_limit_applies_regardless_of_metadata(archive_server, client):
    client.config = replace(NO_DELAY_CONFIG, max_response_megabytes=0.001)
    archive_server.inject_faults("/items/", make_responder(body=bytes(5000)))
    with pytest.raises(RequestFailedError, match=r"more than 0\.001 MB"):
        client.fetch_video("rainASL", NULL_TOKEN)


@pytest.mark.parametrize(
    ("fault", "timeout_name"),
    [
        (simulate_response_timeout, "read_timeout_seconds"),
        (respond_slowly, "request_timeout_seconds"),
    ],
)
def test_stalled_response_times_out(archive_server, fault, timeout_name):
    archive_server.inject_faults("/metadata/", *[fault] * MAX_REQUEST_ATTEMPTS)
    with (
        closing(
            ArchiveClient(
                grant_consent(archive_server.address),
                replace(NO_DELAY_CONFIG, **{timeout_name: 0.1}),
            )
        ) as client,
        pytest.raises(RequestFailedError, match="too long"),
    ):
        client.fetch_video("rainASL", NULL_TOKEN)


def test_cancellation_does_not_wait_for_unresponsive_server(archive_server, client):
    archive_server.inject_faults("/metadata/", simulate_response_timeout)
    with pytest.raises(OperationCancelledError):
        client.fetch_video("rainASL", ConditionalToken(lambda: archive_server.requested_paths))
    abandoned_threads = [
        thread for thread in threading.enumerate() if thread.name == "archive request"
    ]
    assert abandoned_threads
    assert all(thread.daemon for thread in abandoned_threads)


def test_cross_site_redirect_is_not_followed(archive_server, client):
    with FakeArchiveServer.run_in_thread() as other_server:
        archive_server.inject_faults(
            "/download/", make_responder(302, Location=f"{other_server.address}/items/a/b")
        )
        with pytest.raises(RequestFailedError, match="another site"):
            client.fetch_video("rainASL", NULL_TOKEN)
        assert not other_server.requested_paths


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://ia600308.us.home.test/21/items/a", True),
        ("https://home.test:443/a", True),
        ("http://home.test/a", False),
        ("https://nothome.test/a", False),
        ("https://home.test.other.test/a", False),
    ],
)
def test_is_same_site_accepts_only_host_and_subdomains(url, expected):
    assert is_same_site(httpx.URL(url), httpx.URL("https://home.test")) is expected


def test_unreachable_host_is_named_in_error():
    with (
        closing(ArchiveClient(grant_consent(), NO_DELAY_CONFIG)) as client,
        pytest.raises(ArchiveUnavailableError) as exception_info,
    ):
        client.fetch_titles(NULL_TOKEN)
    assert f"{client.host} cannot be reached" in str(exception_info.value)


def test_requests_are_separated_by_request_interval(client, clock):
    client.config = replace(NO_DELAY_CONFIG, request_interval_seconds=3)
    client.fetch_video("rainASL", NULL_TOKEN)
    client.fetch_video("rainASL", NULL_TOKEN)
    assert clock.now == pytest.approx(9, abs=0.01)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("retry_after", ["40", "Wed, 21 Oct 2015 07:28:40 GMT"])
def test_retry_after_delays_next_attempt(archive_server, client, clock, status, retry_after):
    busy_responder = make_responder(
        status, Retry_After=retry_after, Date="Wed, 21 Oct 2015 07:28:00 GMT"
    )
    archive_server.inject_faults("/items/", busy_responder)
    assert client.fetch_video("rainASL", NULL_TOKEN)[0] == b"wet"
    assert clock.now == pytest.approx(40, abs=0.01)


def test_long_retry_after_is_honoured_without_sleeping(archive_server, client, clock):
    archive_server.inject_faults("/metadata/", make_responder(429, Retry_After=3590))
    for _ in range(2):
        with pytest.raises(ArchiveUnavailableError, match="in 60 minutes"):
            client.fetch_video("rainASL", NULL_TOKEN)
    assert (len(archive_server.requested_paths), clock.now) == (1, 0)
    clock.now = 3590
    assert client.fetch_video("rainASL", NULL_TOKEN)[0] == b"wet"


@pytest.mark.parametrize(
    "retry_after", ["", "soon", "-5", "9" * 400, "Wed, 21 Oct 2015 07:28:00 GMT"]
)
def test_past_or_invalid_retry_after_returns_zero(retry_after):
    assert parse_retry_after_seconds(httpx.Headers({"Retry-After": retry_after})) == 0
