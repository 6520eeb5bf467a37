"""Localisation of a signer who fills a small part of the frame, such as a tile on a slide."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from signseek_engine.errors import NoSignError
from signseek_engine.features.poses import BodyCoordinateSystem, normalise_track
from signseek_engine.features.segmentation import find_sign_span
from signseek_engine.tracking.crop_region import UP_VECTOR, CropRegion
from signseek_engine.tracking.networks import TrackingNetworks
from signseek_engine.tracking.track import Track
from signseek_engine.util.arrays import FloatArray, ImageArray
from signseek_engine.util.progress import CancellationToken
from signseek_engine.video import Frame

# As a fraction of the frame's longer side. A standing signer in a 16:9 frame has about 0.12.
MAX_SMALL_SHOULDER_WIDTH = 0.09
SEARCH_FRAME_COUNT = 6
SEARCH_FRAME_SIDE_PIXELS = 1920

_MAX_SEARCHED_SHOULDER_WIDTH = 0.15  # the whole-frame tracker does not miss a larger person
_TILE_SIDES = (0.4, 0.15)  # fractions of the frame's longer side
_MIN_TILE_SIDE_PIXELS = 128  # a smaller tile has too few pixels for a hand
_MAX_TILES_PER_SIDE = 8  # for each frame and each of _TILE_SIDES, by descending motion
_MIN_CHANGED_GREY_LEVELS = 20  # compression noise is lower
_MIN_CHANGED_FRACTION = 0.005  # of a tile's pixels
# The signing space, in shoulder widths from the shoulder midpoint.
_SIGNING_SPACE_CORNERS = np.array([[-2.0, -1.8], [2.0, 2.2]])


@dataclass(frozen=True)
class SignerLocation:
    """The shoulder midpoint, shape (2,), and the shoulder width, both in frame heights."""

    origin: FloatArray
    shoulder_width: float

    def get_crop_bounds(self, frame_height_pixels: int) -> tuple[int, int, int, int]:
        """Return the signing space's left, top, right and bottom, in non-negative pixels."""
        corners = (self.origin + _SIGNING_SPACE_CORNERS * self.shoulder_width) * frame_height_pixels
        left, top, right, bottom = corners.clip(min=0).round().astype(int).ravel().tolist()
        return left, top, right, bottom


def has_sign(track: Track) -> bool:
    try:
        find_sign_span(normalise_track(track))
    except NoSignError:
        return False
    return True


def locate_small_tracked_person(track: Track, aspect_ratio: float) -> SignerLocation | None:
    """Return the location of the person in `track`, or None if absent or of ordinary size."""
    try:
        body = BodyCoordinateSystem.from_track(track)
    except NoSignError:
        return None
    is_small = body.shoulder_width < MAX_SMALL_SHOULDER_WIDTH * max(aspect_ratio, 1)
    return SignerLocation(body.origin, body.shoulder_width) if is_small else None


def search_for_small_person(
    frames: Iterable[Frame], networks: TrackingNetworks, cancellation_token: CancellationToken
) -> SignerLocation | None:
    """Search the tiles that change between `frames`, which excludes a photograph on a slide."""
    previous_grey = None
    for frame in frames:
        cancellation_token.raise_if_cancelled()
        grey = cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2GRAY)
        if previous_grey is not None:
            changed_mask = cv2.absdiff(grey, previous_grey) > _MIN_CHANGED_GREY_LEVELS
            for tile in _iter_changed_tiles(changed_mask.astype(np.uint8)):
                if location := _detect_small_person(frame.pixels, tile, networks):
                    return location
        previous_grey = grey
    return None


def _iter_changed_tiles(changed_mask: ImageArray) -> Iterator[CropRegion]:
    """Yield half-overlapping square tiles of `changed_mask`, shape (height, width)."""
    height, width = changed_mask.shape
    for side_fraction in _TILE_SIDES:
        half_side = round(side_fraction * max(height, width) / 2)
        if 2 * half_side < _MIN_TILE_SIDE_PIXELS:
            return
        scored_centres = [
            (
                np.count_nonzero(
                    changed_mask[
                        max(y - half_side, 0) : y + half_side, max(x - half_side, 0) : x + half_side
                    ]
                ),
                x,
                y,
            )
            for y in range(half_side // 2, height, half_side)
            for x in range(half_side // 2, width, half_side)
        ]
        for changed_count, x, y in sorted(scored_centres, reverse=True)[:_MAX_TILES_PER_SIDE]:
            if changed_count >= _MIN_CHANGED_FRACTION * (2 * half_side) ** 2:
                yield CropRegion(np.array([x, y], float), 2 * half_side, UP_VECTOR)


def _detect_small_person(
    pixels: ImageArray, tile: CropRegion, networks: TrackingNetworks
) -> SignerLocation | None:
    height, width = pixels.shape[:2]
    for _, region in networks.detect_people(pixels, tile):
        # The second inference corrects the detector's region, and rejects most false detections.
        body = networks.detect_body(pixels, region)
        if body := body and networks.detect_body(pixels, body.region):
            origin = body.shoulders.mean(axis=0) / height
            is_in_frame = 0 < origin[0] < width / height and 0 < origin[1] < 1
            if is_in_frame and body.shoulder_width < _MAX_SEARCHED_SHOULDER_WIDTH * max(
                height, width
            ):
                return SignerLocation(origin, body.shoulder_width / height)
    return None
