"""Download errors. The exception type determines what is retried."""

from signseek_engine.errors import SignSeekError


class ArchiveUnavailableError(SignSeekError):
    """The site is unreachable or rate limiting, so no further requests are sent for now."""


class RequestFailedError(SignSeekError):
    """One request failed. Other requests may succeed, and this one may on a later retry."""


class UnusableItemError(SignSeekError):
    """The item is permanently unusable as an example, so it is not fetched again."""
