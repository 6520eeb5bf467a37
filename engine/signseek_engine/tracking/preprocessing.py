"""Preparation of a frame for tracking."""

from dataclasses import dataclass

import cv2
import numpy as np

from signseek_engine.tracking.motion_image import MotionImage
from signseek_engine.util.arrays import ImageArray
from signseek_engine.video import Frame

MIN_HIGHLIGHT_LEVEL = 160  # of 255, for the brightest 1% of values; a dimmer frame is amplified
MAX_GAIN = 5
_SAMPLED_ROW_COUNT = 48


@dataclass(frozen=True)
class PreparedFrame:
    """A frame's time in seconds, its exposure-corrected RGB pixels, and their motion image."""

    time: float
    pixels: ImageArray
    motion_image: MotionImage


def prepare_frame(frame: Frame) -> PreparedFrame:
    pixels = frame.pixels
    step = max(len(pixels) // _SAMPLED_ROW_COUNT, 1)
    levels = np.sort(pixels[::step, ::step], axis=None, stable=True)  # a radix sort
    highlight_level = max(int(levels[len(levels) * 99 // 100]), 1)
    if highlight_level < MIN_HIGHLIGHT_LEVEL:
        gain = min(MIN_HIGHLIGHT_LEVEL / highlight_level, MAX_GAIN)
        pixels = np.asarray(cv2.convertScaleAbs(pixels, alpha=gain), np.uint8)
    return PreparedFrame(frame.time, pixels, MotionImage(pixels))
