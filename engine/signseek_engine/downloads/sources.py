"""Creation of the downloader for a source."""

from signseek_engine.downloads.config import DownloadSource
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.downloader import ArchiveDownloader
from signseek_engine.downloads.popsign_downloader import PopSignDownloader
from signseek_engine.downloads.source_downloader import SourceDownloader
from signseek_engine.lexicon.database import Lexicon


def create_downloader(lexicon: Lexicon, consent: DownloadConsent) -> SourceDownloader:
    if consent.source is DownloadSource.POPSIGN:
        return PopSignDownloader(lexicon, consent)
    return ArchiveDownloader(lexicon, consent)
