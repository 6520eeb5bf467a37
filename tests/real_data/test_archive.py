"""Downloads of the dictionary's real videos from a loopback server into the built-in lexicon."""

import csv
import shutil
from contextlib import closing

from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.download_requests import DownloadRequest
from signseek_engine.downloads.downloader import ArchiveDownloader
from signseek_engine.lexicon.edits.entries import delete_entries
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.media import read_track
from signseek_engine.lexicon.schema import BUILT_IN_KEY_PREFIX
from signseek_engine.util.progress import NULL_TOKEN
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.fake_archive_server import NO_DELAY_CONFIG
from tests.support.lexicons import read_entry_by_gloss
from tests.support.package_helpers import apply_edit


def test_real_videos_create_no_junk_form(data_directory, archive_server, tmp_path):
    directory = data_directory / "cats-archive"
    with (directory / "index.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            video = (directory / row["file"]).read_bytes()
            archive_server.add_item(row["identifier"], row["title"], video)
    archive_server.page_size = 50
    DownloadConsent().set_granted(True)
    lexicon = open_lexicon(shutil.copyfile(BUILT_IN_LEXICON_PATH, tmp_path / "copy.db"))
    apply_edit(lexicon, delete_entries, [read_entry_by_gloss(lexicon, "alive").id])
    with closing(ArchiveDownloader(lexicon, DownloadConsent(), NO_DELAY_CONFIG)) as downloader:
        assert len(downloader.build_remaining_requests(NULL_TOKEN)) == len(archive_server.records)
        for word in ("water", "today", "alive"):
            assert downloader.download_next_item(DownloadRequest(word), NULL_TOKEN).entry_ids

    # The videos of TODAY and ALIVE start with fingerspelling, and ALIVE now has no entry.
    for gloss, max_seconds in [("water", 6), ("today", 2)]:
        forms = read_entry_by_gloss(lexicon, gloss).forms
        assert all(form.key.startswith(BUILT_IN_KEY_PREFIX) for form in forms)
        (example,) = (example for form in forms for example in form.examples)
        assert read_track(lexicon, example.track_hash).times[-1] < max_seconds
    (form,) = read_entry_by_gloss(lexicon, "alive").forms
    assert form.model_clip_count == 0
    assert [example.display_name for example in form.examples] == ["alive (not matched)"]
