"""The user's consent to contact a source, shared by the window and the command line.

It is stored in the user data directory, because a lexicon may be passed to another user.
"""

import os
from pathlib import Path
from urllib.parse import urlsplit

from signseek_engine.downloads.config import DownloadSource
from signseek_engine.errors import SignSeekError
from signseek_engine.util.atomic_file import write_bytes_atomically
from signseek_engine.util.filesystem import get_user_data_directory

DEFAULT_ARCHIVE_URL = "https://archive.org"
DEFAULT_POPSIGN_URL = "https://raw.githubusercontent.com"
# These override the default URLs, as in the tests.
ARCHIVE_URL_VARIABLE = "SIGNSEEK_ARCHIVE"
POPSIGN_URL_VARIABLE = "SIGNSEEK_POPSIGN"

# The default URL, its environment variable, and the name of the file that stores the consent.
_SOURCE_SETTINGS = {
    DownloadSource.POPSIGN: (DEFAULT_POPSIGN_URL, POPSIGN_URL_VARIABLE, "popsign-allowed-from.txt"),
    DownloadSource.ARCHIVE: (
        DEFAULT_ARCHIVE_URL,
        ARCHIVE_URL_VARIABLE,
        "downloads-allowed-from.txt",
    ),
}


class DownloadConsent:
    """Consent for one `source` at one `base_url`. It does not apply to any other source or URL."""

    def __init__(
        self, base_url: str = "", *, source: DownloadSource = DownloadSource.ARCHIVE
    ) -> None:
        default_url, url_variable, file_name = _SOURCE_SETTINGS[source]
        self.source = source
        self.base_url = (base_url or os.environ.get(url_variable) or default_url).rstrip("/")
        self.host = urlsplit(self.base_url).netloc
        self._consent_path: Path = get_user_data_directory() / file_name

    @property
    def is_granted(self) -> bool:
        try:
            return self._consent_path.read_bytes() == self.base_url.encode()
        except OSError:
            return False

    def set_granted(self, granted: bool) -> None:
        try:
            if granted:
                self._consent_path.parent.mkdir(parents=True, exist_ok=True)
                write_bytes_atomically(self._consent_path, self.base_url.encode(), overwrite=True)
            else:
                self._consent_path.unlink(missing_ok=True)
        except OSError as error:
            raise SignSeekError(
                f"Your answer cannot be saved in {self._consent_path.parent}: {error.strerror}."
            ) from error
