"""Conversion of HDR frames (ITU-R BT.2100 PQ or HLG) to 8-bit standard dynamic range."""

from functools import cache

import cv2
import numpy as np
from av.video.reformatter import ColorTrc
from numpy.typing import NDArray

from signseek_engine.util.arrays import FloatArray, ImageArray

HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)  # PQ and HLG

_REFERENCE_WHITE_NITS = 203  # ITU-R BT.2408
_PQ_PEAK_NITS = 10_000
_HLG_PEAK_NITS = 1000
_HLG_SYSTEM_GAMMA = 1.2  # for a display of _HLG_PEAK_NITS
_SDR_GAMMA = 2.4  # ITU-R BT.1886
_KNEE = 0.75  # fraction of reference white above which highlights are compressed
_BT2020_LUMINANCE_WEIGHTS = np.array([[0.2627, 0.6780, 0.0593]], np.float32)
# ITU-R BT.2407
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def tone_map_to_sdr(
    signal: NDArray[np.uint16], transfer: int, *, has_bt2020_primaries: bool
) -> ImageArray:
    """Return BT.709 RGB for `signal`, full-range RGB of shape (height, width, 3).

    Args:
        transfer: One of HDR_TRANSFERS.
    """
    light = _build_linearisation_table(transfer).take(signal)
    if transfer == ColorTrc.ARIB_STD_B67:
        luminance = cv2.transform(light, _BT2020_LUMINANCE_WEIGHTS)
        gain = np.power(luminance, _HLG_SYSTEM_GAMMA - 1) * (_HLG_PEAK_NITS / _REFERENCE_WHITE_NITS)
        light *= gain[..., None]
    if has_bt2020_primaries:
        light = np.maximum(cv2.transform(light, _BT2020_TO_BT709), 0)
    # One gain for all three channels preserves the hue of a highlight.
    peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2]).clip(min=_KNEE)
    excess = (peak - _KNEE) / (1 - _KNEE)
    light *= ((_KNEE + (1 - _KNEE) * excess / (1 + excess)) / peak)[..., None]
    return np.asarray(cv2.convertScaleAbs(np.power(light, 1 / _SDR_GAMMA), alpha=255), np.uint8)


@cache
def _build_linearisation_table(transfer: int) -> FloatArray:
    """Map each 16-bit value to display light in reference whites (PQ) or to scene light (HLG)."""
    signal = np.linspace(0, 1, 2**16)
    if transfer == ColorTrc.SMPTE2084:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        light = ratio ** (1 / 0.1593017578125) * _PQ_PEAK_NITS / _REFERENCE_WHITE_NITS
    else:
        upper_range = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(signal <= 0.5, signal**2 / 3, upper_range)
    return light.astype(np.float32)
