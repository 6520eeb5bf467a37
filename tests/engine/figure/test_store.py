import numpy as np

from signseek_engine.figure.animation import IDLE_ARM, Animation
from signseek_engine.figure.store import Figure, FigureStore, write_figures


def test_store_returns_each_figure_with_its_credit(tmp_path):
    still, moving = (Animation(np.tile(IDLE_ARM, (count, 1, 1))) for count in (1, 5))
    path = tmp_path / "figures.npz"
    write_figures(path, {"b#1": Figure(moving, "Zoë · CC BY 4.0"), "a#1": Figure(still)})

    store = FigureStore(path)
    assert store.form_keys == ["a#1", "b#1"]
    assert store.get_figure("a#1").animation.is_still
    assert store.get_figure("a#1").credit == ""
    assert store.get_figure("b#1").credit == "Zoë · CC BY 4.0"
    assert np.allclose(store.get_figure("b#1").animation.channels, moving.channels, atol=0.01)
    assert store.get_figure("c#1") is None
