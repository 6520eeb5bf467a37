"""PQ and HLG signal values, computed from ITU-R BT.2100."""

import numpy as np
from av.video.reformatter import ColorTrc

BT709_TO_BT2020 = np.array(
    [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
)
LUMINANCE_WEIGHTS = np.array([0.2627, 0.6780, 0.0593])


def convert_sdr_to_nits(colours):
    """Return BT.2020 display light for 8-bit BT.709 `colours`, shape (colour_count, 3)."""
    return 203 * (colours / 255) ** 2.4 @ BT709_TO_BT2020.T


def encode_hdr_signal(nits, transfer):
    if transfer == ColorTrc.SMPTE2084:
        power = (nits / 10_000) ** (2610 / 16384)
        return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    luminance = np.maximum(nits @ LUMINANCE_WEIGHTS / 1000, 1e-9)[:, None]
    scene = nits / 1000 * luminance ** (-0.2 / 1.2)
    upper_range = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper_range)
