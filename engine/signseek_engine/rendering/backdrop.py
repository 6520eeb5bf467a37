"""Detection of the plain backdrop beside a signer, for cropping a video that has no track."""

import numpy as np

from signseek_engine.rendering.shapes import BoundingBox
from signseek_engine.util.arrays import ImageArray

_SAMPLE_ROW_COUNT = 48
_MIN_EDGE_CONTRAST = 24  # of 255, in any channel, between vertically adjacent samples
_MARGIN = 0.08  # in frame heights; covers fingers that fall between the samples


def find_foreground_box(pixels: ImageArray) -> BoundingBox | None:
    """Return the full-height box, in frame heights, of the columns that contain an edge.

    A detailed background counts as foreground, so it is not cropped. None if there is no edge.
    """
    height = len(pixels)
    step = max(height // _SAMPLE_ROW_COUNT, 1)
    samples = pixels[step // 2 :: step, ::step].astype(np.int16)
    has_edge = (np.abs(np.diff(samples, axis=0)) >= _MIN_EDGE_CONTRAST).any(axis=(0, 2))
    columns = np.flatnonzero(has_edge) * step / height
    if not len(columns):
        return None
    return BoundingBox(float(columns[0]) - _MARGIN, 0, float(columns[-1]) + _MARGIN, 1)
