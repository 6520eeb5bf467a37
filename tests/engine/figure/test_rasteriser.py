import numpy as np
import pytest

from signseek_engine.figure.rasteriser import rasterise_shapes


def render_silhouette(end_x, end_z):
    capsule = np.array([[24, 32, 0, 10, end_x, 32, end_z, 16, 0, 1, 0]], float)
    pixels = rasterise_shapes(capsule, np.empty((0, 14)), np.full((1, 3), 255.0), (64, 64), 100, 1)
    return pixels[..., 3] > 0


@pytest.mark.parametrize("end_x", [24, 28, 30, 34, 44])
@pytest.mark.parametrize("end_z", [-120, 120])
def test_foreshortened_tapered_capsule_keeps_silhouette(end_x, end_z):
    y, x = np.mgrid[:64, :64]
    t = np.linspace(0, 1, 101)[:, None, None]
    distances = (np.hypot(x - 24 - t * (end_x - 24), y - 32) - 10 - 6 * t).min(axis=0)
    silhouette = render_silhouette(end_x, end_z)
    assert silhouette[distances < -0.1].all()
    assert not silhouette[distances > 0.1].any()
