"""A sequential HTTP client with rate limiting, retries, size limits and a consent check."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version

import httpx

from signseek_engine.downloads.config import HttpClientConfig
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.errors import (
    ArchiveUnavailableError,
    RequestFailedError,
)
from signseek_engine.errors import OperationCancelledError
from signseek_engine.util.progress import CancellationToken

MAX_REQUEST_ATTEMPTS = 3
MAX_REDIRECTS = 5
_CANCEL_POLL_INTERVAL_SECONDS = 0.05
_RETRY_AFTER_STATUS_CODES = (httpx.codes.TOO_MANY_REQUESTS, httpx.codes.SERVICE_UNAVAILABLE)


class TransientError(Exception):
    """A retryable failure. Its message is appended to the host name."""


class _HostUnreachableError(TransientError):
    pass


class _RateLimitedError(TransientError):
    pass


class HttpClient:
    """A client for the host of `consent`. Not thread-safe."""

    def __init__(self, consent: DownloadConsent, config: HttpClientConfig) -> None:
        self.host = consent.host
        self.config = config
        self._consent = consent
        self._base_url = httpx.URL(consent.base_url)
        self._next_request_time = 0.0
        try:
            self._httpx_client = httpx.Client(
                headers={"User-Agent": f"SignSeek/{version('signseek')}"},
                timeout=httpx.Timeout(
                    config.read_timeout_seconds, connect=config.connect_timeout_seconds
                ),
            )
        except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
            raise ArchiveUnavailableError(
                f"This computer's proxy or certificate settings cannot be used: {error}"
            ) from error

    def fetch_with_retries[Result](
        self,
        path: str,
        parse_body: Callable[[bytes], Result],
        cancellation_token: CancellationToken,
    ) -> Result:
        """Fetch and parse `path`. `parse_body` raises `TransientError` to trigger a retry."""
        for attempt in range(MAX_REQUEST_ATTEMPTS):
            self._wait_for_rate_limit(cancellation_token)
            try:
                return parse_body(
                    self._fetch_in_thread(self._consent.base_url + path, cancellation_token)
                )
            except TransientError as error:
                last_error = error
                self._delay_next_request(self.config.initial_backoff_seconds * 2**attempt)
        if isinstance(last_error, _HostUnreachableError):
            raise ArchiveUnavailableError(
                f"{self.host} cannot be reached, so no videos are downloaded for now. "
                "Check your internet connection. Everything else works without it."
            )
        if isinstance(last_error, _RateLimitedError):
            raise ArchiveUnavailableError(f"{self.host} is too busy. Try again later.")
        raise RequestFailedError(f"{self.host} {last_error}. Try again later.")

    def close(self) -> None:
        self._httpx_client.close()

    def _delay_next_request(self, seconds: float) -> None:
        self._next_request_time = max(self._next_request_time, time.monotonic() + seconds)

    def _wait_for_rate_limit(self, cancellation_token: CancellationToken) -> None:
        if (
            seconds := self._next_request_time - time.monotonic()
        ) > self.config.max_retry_wait_seconds:
            raise ArchiveUnavailableError(
                f"{self.host} asks for a pause. Try again in {seconds // 60 + 1:,.0f} minutes."
            )
        cancellation_token.raise_if_cancelled()
        while (seconds := self._next_request_time - time.monotonic()) > 0:
            time.sleep(min(seconds, _CANCEL_POLL_INTERVAL_SECONDS))
            cancellation_token.raise_if_cancelled()
        self._delay_next_request(self.config.request_interval_seconds)

    def _fetch_in_thread(self, url: str, cancellation_token: CancellationToken) -> bytes:
        """Fetch `url` on a daemon thread, while polling `cancellation_token`.

        A DNS lookup or a blocked socket read cannot be interrupted, so the thread may be abandoned.
        It then sends no further requests and does not delay process exit.
        """
        future: Future[bytes] = Future()
        abandoned = threading.Event()

        def fetch_body() -> None:
            try:
                future.set_result(self._send_request(url, abandoned))
            except Exception as error:
                future.set_exception(error)

        deadline = time.monotonic() + self.config.request_timeout_seconds
        thread = threading.Thread(target=fetch_body, name="archive request", daemon=True)
        thread.start()
        try:
            while not wait([future], _CANCEL_POLL_INTERVAL_SECONDS).done:
                cancellation_token.raise_if_cancelled()
                if time.monotonic() > deadline:
                    raise TransientError("took too long to answer")
        finally:
            abandoned.set()
        thread.join()
        return future.result()

    def _send_request(self, url: str, abandoned: threading.Event) -> bytes:
        request = self._httpx_client.build_request("GET", url)
        try:
            for _ in range(MAX_REDIRECTS + 1):
                if abandoned.is_set() or not self._consent.is_granted:
                    raise OperationCancelledError(f"Downloads from {self.host} are not allowed.")
                with closing(self._httpx_client.send(request, stream=True)) as response:
                    if response.next_request is None:
                        return self._read_response_body(response, abandoned)
                    request = response.next_request
                if not is_same_site(request.url, self._base_url):
                    raise RequestFailedError(
                        f"{self.host} redirected to another site, which SignSeek does not contact."
                    )
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            if request.url.netloc == self._base_url.netloc:
                raise _HostUnreachableError from error
            raise TransientError("has the video on a server that cannot be reached") from error
        except httpx.TimeoutException as error:
            raise TransientError("took too long to answer") from error
        except httpx.HTTPError as error:
            raise TransientError("sent an incomplete response") from error
        raise RequestFailedError(
            f"{self.host} redirected more than {MAX_REDIRECTS} times. Try again later."
        )

    def _read_response_body(self, response: httpx.Response, abandoned: threading.Event) -> bytes:
        status = response.status_code
        if status in _RETRY_AFTER_STATUS_CODES:
            self._delay_next_request(parse_retry_after_seconds(response.headers))
        if status == httpx.codes.TOO_MANY_REQUESTS:
            raise _RateLimitedError
        if response.is_server_error:
            raise TransientError(f"answered with error {status}")
        if not response.is_success:
            raise RequestFailedError(f"{self.host} refused, with error {status}. Try again later.")
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if abandoned.is_set() or len(body) > self.config.max_response_megabytes * 1e6:
                raise RequestFailedError(
                    f"{self.host} sent more than {self.config.max_response_megabytes:g} MB."
                )
        return bytes(body)


def is_same_site(url: httpx.URL, base_url: httpx.URL) -> bool:
    """Return whether `url` has the scheme, port and host (or a subdomain) of `base_url`.

    Downloads are redirected to storage servers such as ia600308.us.archive.org.
    """
    same_scheme_and_port = (url.scheme, url.port) == (base_url.scheme, base_url.port)
    return same_scheme_and_port and f".{url.host}".endswith(f".{base_url.host}")


def parse_retry_after_seconds(headers: httpx.Headers) -> float:
    """Return the Retry-After delay, or 0 if the header is missing or invalid.

    A date is measured from the response's Date header, because the local clock may be wrong.
    """
    retry_after = headers.get("Retry-After", "")
    with suppress(ValueError, OverflowError):
        if retry_after.isdecimal():
            return float(int(retry_after))
        now = _parse_http_date(headers["Date"]) if "Date" in headers else datetime.now(UTC)
        return max((_parse_http_date(retry_after) - now).total_seconds(), 0)
    return 0


def _parse_http_date(header_value: str) -> datetime:
    return parsedate_to_datetime(header_value).replace(tzinfo=UTC)  # HTTP dates are always GMT
