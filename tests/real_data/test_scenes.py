"""Recognition of real signers in composite scenes with bystanders, posters and cropping."""

import cv2
import numpy as np
import pytest

from signseek_engine.clips.clip import track_frames
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.search.searcher import Searcher
from signseek_engine.tracking.track import SHOULDERS
from signseek_engine.video import Frame, read_frames
from signseek_resources import BUILT_IN_LEXICON_PATH

FRAME_HEIGHT_PIXELS = 360


def read_resized_images(path):
    frames = [frame.pixels for frame in read_frames(path, max_fps=15)]
    scale = FRAME_HEIGHT_PIXELS / len(frames[0])
    return [cv2.resize(pixels, None, fx=scale, fy=scale) for pixels in frames]


def add_bystander(images, bystander_image):
    bystander_images = [
        np.roll(bystander_image, round(4 * np.sin(frame_index / 4)), axis=1)
        for frame_index in range(len(images))
    ]
    return [np.hstack(pair) for pair in zip(bystander_images, images, strict=True)]


def add_poster(images, bystander_image):
    """Add a poster whose face is larger than the signer's."""
    poster = cv2.resize(
        bystander_image[
            : FRAME_HEIGHT_PIXELS // 2, FRAME_HEIGHT_PIXELS // 4 : -FRAME_HEIGHT_PIXELS // 4
        ],
        (FRAME_HEIGHT_PIXELS, FRAME_HEIGHT_PIXELS),
    )
    return [np.hstack([image, poster]) for image in images]


def add_passer_by(images, bystander_image):
    """Add a person who crosses the background and passes behind the signer."""
    passer_by_image = bystander_image[:, FRAME_HEIGHT_PIXELS // 5 : -FRAME_HEIGHT_PIXELS // 5]
    scene_images = []
    x_offsets = np.linspace(0, FRAME_HEIGHT_PIXELS, len(images)).astype(int)
    for image, x in zip(images, x_offsets, strict=True):
        background = np.full((FRAME_HEIGHT_PIXELS, 2 * FRAME_HEIGHT_PIXELS, 3), 180, np.uint8)
        background[:, x : x + passer_by_image.shape[1]] = np.roll(
            passer_by_image, round(5 * np.sin(x / 12)), axis=0
        )
        scene_images.append(np.hstack([background[:, :FRAME_HEIGHT_PIXELS], image]))
    return scene_images


def crop_shoulder(images, _):
    """Crop the images halfway between the neck and the left shoulder."""
    left, right = (
        np.nanmedian(track_images(images).track.points[:, SHOULDERS, 0], axis=0)
        * FRAME_HEIGHT_PIXELS
    )
    crop_x = round(0.75 * max(left, right) + 0.25 * min(left, right))
    return [np.ascontiguousarray(image[:, :crop_x]) for image in images]


def track_images(images):
    return track_frames(
        Frame(frame_index / 15, pixels) for frame_index, pixels in enumerate(images)
    )


SCENE_BUILDERS = [add_bystander, add_poster, add_passer_by, crop_shoulder]


@pytest.fixture(scope="module")
def built_in_searcher():
    return Searcher.from_lexicon(open_lexicon(BUILT_IN_LEXICON_PATH))


@pytest.mark.parametrize("build_scene", SCENE_BUILDERS)
def test_sign_in_composite_scene_ranks_in_top_three(data_directory, built_in_searcher, build_scene):
    """The bystander's hands are raised, and the sign's movement is small."""
    bystander_image = read_resized_images(data_directory / "queries-studio" / "00618.mp4")[0]
    images = build_scene(
        read_resized_images(data_directory / "queries-studio" / "63238.mp4"), bystander_image
    )
    assert "who" in [
        match.gloss
        for match in built_in_searcher.rank_entries(
            track_images(images).to_query()
        ).get_top_matches(3)
    ]
