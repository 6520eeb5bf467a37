"""The download sources, with their timeouts, rate limits and size limits."""

from dataclasses import dataclass
from enum import StrEnum


class DownloadSource(StrEnum):
    """In order of preference."""

    POPSIGN = "popsign"
    ARCHIVE = "archive"


@dataclass(frozen=True)
class HttpClientConfig:
    """The limits that `HttpClient` enforces."""

    request_interval_seconds: float = 0.5  # between requests; each video takes two
    initial_backoff_seconds: float = 2  # doubles after each failure
    connect_timeout_seconds: float = 10
    read_timeout_seconds: float = 60  # the search endpoint is slow to start a listing page
    request_timeout_seconds: float = 300  # per response, as in the archive's own client
    # A longer Retry-After is honoured by raising an error instead of waiting.
    max_retry_wait_seconds: float = 120
    max_response_megabytes: float = 20  # originals are 2 to 6 MB, and derivatives 1 MB


# The host is a content delivery network. The largest clip is 2.1 MB.
POPSIGN_HTTP_CONFIG = HttpClientConfig(request_interval_seconds=0.1, max_response_megabytes=3)
