"""A renderer that frames the strong hand, as the person opposite sees it."""

from dataclasses import replace
from typing import override

import numpy as np

from signseek_engine.figure.camera import ViewAngle
from signseek_engine.figure.renderer import FigureRenderer, Layout, measure_bounds
from signseek_engine.figure.skeleton import STRONG

_MARGIN = 0.07  # shoulder widths
_MIN_FIELD_OF_VIEW = 0.62


class CloseUpRenderer(FigureRenderer):
    @override
    def _create_layout(self, angle: ViewAngle, arrow_angle: ViewAngle) -> Layout:
        layout = super()._create_layout(angle, arrow_angle)
        joints = self._hands[:, STRONG].reshape(-1, 3) @ layout.rotation.T
        points = np.concatenate([rows[:, :2] for rows in (joints, *layout.arrow_capsules)])
        return replace(layout, bounds=measure_bounds(points, _MARGIN, _MIN_FIELD_OF_VIEW))
