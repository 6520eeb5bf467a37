"""A perspective view of the hands' 3D trajectories in front of the signer's silhouette.

Coordinates are in shoulder widths from the base of the spine, with y down and z towards the camera.
"""

from dataclasses import dataclass

import numpy as np

from signseek_engine.features.trajectory import SPINE_BASE_Y
from signseek_engine.rendering.arrow import build_arrow_shapes
from signseek_engine.rendering.pictograms import build_silhouette
from signseek_engine.rendering.shapes import BoundingBox, ColourRole, Shape, smooth_polyline
from signseek_engine.util.arrays import FloatArray, interpolate_at_times

# the visible region around the orbit pivot
SCENE_VIEW_BOX = BoundingBox(-1.3, -1.3, 1.3, 1.35)
_ORBIT_PIVOT = np.array([0, -SPINE_BASE_Y + 0.1, 0.4])
_EYE_DISTANCE = 7.0
_FLOOR_Y = -0.25  # at the waist
_DEPTH_RANGE = (-0.1, 1.6)  # depth is estimated from hand size, and can exceed an arm's length
_MAX_ELEVATION_DEGREES = 80

_HAND_COLOUR_ROLES = (ColourRole.PATH, ColourRole.WEAK_PATH)


@dataclass(frozen=True)
class Viewpoint:
    """A viewing direction, relative to that of the recording camera."""

    azimuth_degrees: float = 35
    elevation_degrees: float = 15

    def rotate_by(self, azimuth_degrees: float, elevation_degrees: float) -> Viewpoint:
        elevation_degrees = min(
            max(self.elevation_degrees + elevation_degrees, -_MAX_ELEVATION_DEGREES),
            _MAX_ELEVATION_DEGREES,
        )
        return Viewpoint((self.azimuth_degrees + azimuth_degrees) % 360, elevation_degrees)

    def project_points(self, points: FloatArray) -> FloatArray:
        """Project `points` of shape (..., 3) to view coordinates of shape (..., 2)."""
        angles = np.radians([self.azimuth_degrees, self.elevation_degrees])
        (cos_azimuth, cos_elevation) = np.cos(angles)
        (sin_azimuth, sin_elevation) = np.sin(angles)
        azimuth_rotation = np.array(
            [[cos_azimuth, 0, -sin_azimuth], [0, 1, 0], [sin_azimuth, 0, cos_azimuth]]
        )
        elevation_rotation = np.array(
            [[1, 0, 0], [0, cos_elevation, sin_elevation], [0, -sin_elevation, cos_elevation]]
        )
        view_points = (points - _ORBIT_PIVOT) @ (elevation_rotation @ azimuth_rotation).T
        projected: FloatArray = (
            view_points[..., :2] * _EYE_DISTANCE / (_EYE_DISTANCE - view_points[..., 2:])
        )
        return projected


class TrajectoryScene:
    """The shapes of one sign's trajectories.

    `trajectories` has shape (frame_count, hand_count, 3), strong hand first. `times` has shape
    (frame_count,), in seconds.
    """

    def __init__(self, trajectories: FloatArray, times: FloatArray, *, mirrored: bool) -> None:
        self._trajectories = trajectories * [-1 if mirrored else 1, 1, 1]
        self._trajectories[..., 2] = self._trajectories[..., 2].clip(*_DEPTH_RANGE)
        self._times = times

    def build_static_shapes(self, viewpoint: Viewpoint) -> list[Shape]:
        """Return the floor grid, the silhouette, and each trajectory with its shadow."""
        grid_lines = [[[x, _FLOOR_Y, 0], [x, _FLOOR_Y, 1.5]] for x in np.linspace(-1, 1, 5)]
        grid_lines += [[[-1, _FLOOR_Y, z], [1, _FLOOR_Y, z]] for z in np.linspace(0, 1.5, 4)]
        shapes = [
            Shape(ColourRole.GRID, line, 0.015)
            for line in viewpoint.project_points(np.array(grid_lines))
        ]
        for polygon in build_silhouette(SPINE_BASE_Y + _FLOOR_Y):
            polygon_3d = np.pad(polygon - [0, SPINE_BASE_Y], ((0, 0), (0, 1)))
            shapes.append(
                Shape(ColourRole.GRID, viewpoint.project_points(polygon_3d), 0.03, filled=True)
            )
        for trajectory, colour_role in reversed(
            list(zip(self._trajectories.swapaxes(0, 1), _HAND_COLOUR_ROLES, strict=False))
        ):
            shapes.append(
                Shape(
                    ColourRole.NECK,
                    smooth_polyline(viewpoint.project_points(_project_onto_floor(trajectory))),
                    0.025,
                )
            )
            shapes += build_arrow_shapes(
                smooth_polyline(viewpoint.project_points(trajectory)), colour_role, 0.04, 0.15
            )
        return shapes

    def build_hand_markers(self, viewpoint: Viewpoint, time_seconds: float) -> list[Shape]:
        """Return a dot for each hand at `time_seconds`, with a vertical line to the floor."""
        shapes = []
        for position, colour_role in zip(
            interpolate_at_times(self._trajectories, self._times, np.asarray(time_seconds)),
            _HAND_COLOUR_ROLES,
            strict=False,
        ):
            drop_line = viewpoint.project_points(
                np.stack([position, _project_onto_floor(position)])
            )
            dot = drop_line[0] + [[0, 0], [0, 0.01]]
            shapes += [Shape(ColourRole.NECK, drop_line, 0.015), Shape(colour_role, dot, 0.14)]
        return shapes


def _project_onto_floor(points: FloatArray) -> FloatArray:
    projected: FloatArray = points * [1, 0, 1] + [0, _FLOOR_Y, 0]
    return projected
