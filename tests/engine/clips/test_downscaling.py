import numpy as np
import pytest

from signseek_engine.clips.clip import downscale_image


@pytest.mark.parametrize(
    ("shape", "expected_shape"),
    [
        ((36, 64, 4), (36, 64, 4)),
        ((144, 256, 4), (54, 96, 4)),
        ((385, 217, 3), (96, 54, 3)),
        ((1, 1000, 3), (1, 96, 3)),
    ],
)
def test_downscaled_image_fits_max_side_and_keeps_aspect_ratio(shape, expected_shape):
    assert downscale_image(np.zeros(shape, np.uint8), 96).shape == expected_shape


def test_downscaling_keeps_thin_line_at_every_column():
    for column in range(160):
        pixels = np.zeros((20, 163), np.uint8)
        pixels[:, column : column + 4] = 255
        assert downscale_image(pixels, 20).max() >= 32, column
