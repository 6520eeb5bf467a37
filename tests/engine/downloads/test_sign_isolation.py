"""Downloads of rendered videos that contain more than the sign, with the real tracker."""

from contextlib import closing

import cv2
import numpy as np
import pytest

from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.download_requests import DownloadRequest
from signseek_engine.downloads.downloader import ArchiveDownloader
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.lexicon.media import read_video
from signseek_engine.util.progress import NULL_TOKEN
from signseek_engine.video import read_frames
from tests.support.fake_archive_server import NO_DELAY_CONFIG
from tests.support.lexicons import add_synthetic_sign, read_entry_by_gloss, select_rows
from tests.support.videos import render_sign_frames, write_video

pytestmark = pytest.mark.slow


@pytest.fixture
def lexicon(tmp_path, archive_server):
    DownloadConsent(archive_server.address).set_granted(True)
    return create_lexicon(tmp_path / "asl.db", "ASL")


@pytest.fixture
def download_images(lexicon, archive_server, tmp_path):
    def download(title, images):
        archive_server.add_item("a", title, write_video(tmp_path / "a.mp4", images).read_bytes())
        with closing(ArchiveDownloader(lexicon, DownloadConsent(), NO_DELAY_CONFIG)) as downloader:
            downloader.download_next_item(DownloadRequest(title), NULL_TOKEN)

    return download


def read_only_example(lexicon, gloss):
    """Return the only example of the entry's only form, and its frames."""
    (form,) = read_entry_by_gloss(lexicon, gloss).forms
    (example,) = (example for example in form.examples if example.video_hash)
    return example, list(read_frames(read_video(lexicon, example.video_hash)))


def test_title_cards_are_trimmed(lexicon, download_images):
    images = render_sign_frames("wave")
    card = cv2.putText(np.zeros_like(images[0]), "wave", (150, 190), 0, 2, (255, 255, 255), 3)
    download_images("wave", [card] * FEATURE_FPS + images + [card] * FEATURE_FPS)
    example, frames = read_only_example(lexicon, "wave")
    assert example.track_hash
    assert min(frame.pixels.mean() for frame in frames) > 100


def test_one_of_several_signs_is_trimmed_and_joins_its_form(lexicon, download_images):
    add_synthetic_sign(lexicon, "hello", "wave")
    longer_sign = render_sign_frames("circle", 2)
    download_images("hello", [*longer_sign, *longer_sign[-1:] * 6, *render_sign_frames("wave")])
    example, frames = read_only_example(lexicon, "hello")
    assert example.track_hash
    assert len(frames) <= len(render_sign_frames("wave"))


@pytest.mark.parametrize(
    ("has_entry", "expected_gloss"), [(False, "rain"), (True, "rain (unmatched video)")]
)
def test_unidentified_sign_is_stored_without_model(
    lexicon, download_images, has_entry, expected_gloss
):
    if has_entry:
        add_synthetic_sign(lexicon, "rain", "tap")
    initial_models = select_rows(lexicon, schema.models)
    download_images("rain", render_sign_frames("circle", 4))
    example, _ = read_only_example(lexicon, expected_gloss)
    assert (example.track_hash, example.display_name) == (None, "rain (not matched)")
    assert select_rows(lexicon, schema.models) == initial_models
    assert len(read_entry_by_gloss(lexicon, "rain").forms) == 1
