"""The animations of the Compare view, which share one `AlignmentTimeline`."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from PySide6.QtCore import QCoreApplication, QSizeF
from PySide6.QtGui import QPainter, QPalette

from signseek.painting.animation import Animation, fit_painter_to_box, mirror_painter
from signseek.painting.animation_loading import create_attempt_animation, load_animation
from signseek.painting.shape_painter import paint_pixels, paint_shapes
from signseek_engine.clips.attempt import Attempt
from signseek_engine.comparison.alignment import AlignedSign, AlignmentTimeline
from signseek_engine.comparison.compare import compare_attempt_with_form
from signseek_engine.comparison.feedback import ComparisonVerdict
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.entries import Form
from signseek_engine.rendering import mei_heatmap
from signseek_engine.rendering.trajectory_scene import SCENE_VIEW_BOX, TrajectoryScene, Viewpoint

VIDEO_SIZE_PIXELS = 720


class AlignedAnimation(Animation):
    """An animation that shows frame `frame_indices[i]` of `animation` at timeline tick `i`."""

    def __init__(
        self,
        animation: Animation,
        timeline: AlignmentTimeline,
        frame_indices: Sequence[int],
        *,
        mirrored: bool,
    ) -> None:
        mirrored_text = QCoreApplication.translate(
            "AlignedAnimation", "Mirrored to match your strong hand."
        )
        caption = f"{mirrored_text} {animation.caption}" if mirrored else animation.caption
        super().__init__(timeline.playback_times.tolist(), caption, animation.tag)
        self._animation = animation
        self._frame_indices = frame_indices
        self._is_mirrored = mirrored
        self.is_figure = animation.is_figure

    def rotate_by(self, yaw_degrees: float, pitch_degrees: float) -> Self:
        rotated = copy(self)
        rotated._animation = self._animation.rotate_by(
            -yaw_degrees if self._is_mirrored else yaw_degrees, pitch_degrees
        )
        return rotated

    def paint_frame(
        self, painter: QPainter, size: QSizeF, frame_index: int, palette: QPalette
    ) -> None:
        if self._is_mirrored:
            mirror_painter(painter, size)
        self._animation.paint_frame(painter, size, self._frame_indices[frame_index], palette)


class MotionEnergyAnimation(Animation):
    def __init__(self, aligned_sign: AlignedSign, *, mirrored: bool) -> None:
        super().__init__(
            [0],
            QCoreApplication.translate(
                "MotionEnergyAnimation", "Brightest where the hands moved most"
            ),
            QCoreApplication.translate("MotionEnergyAnimation", "Motion energy"),
        )
        self._pixels = mei_heatmap.render_mei_heatmap(aligned_sign.motion_energy)
        self._is_mirrored = mirrored

    def paint_frame(
        self, painter: QPainter, size: QSizeF, frame_index: int, palette: QPalette
    ) -> None:
        if self._is_mirrored:
            mirror_painter(painter, size)
        fit_painter_to_box(painter, size, mei_heatmap.MEI_VIEW_BOX)
        paint_shapes(painter, mei_heatmap.MEI_SILHOUETTE_SHAPES, palette)
        paint_pixels(painter, self._pixels, mei_heatmap.MEI_IMAGE_BOX)


class TrajectoryAnimation(Animation):
    def __init__(
        self,
        trajectory_scene: TrajectoryScene,
        timeline: AlignmentTimeline,
        clip_times: Sequence[float],
        viewpoint: Viewpoint,
    ) -> None:
        super().__init__(
            timeline.playback_times.tolist(),
            QCoreApplication.translate(
                "TrajectoryAnimation", "Drag, or use the arrow keys, to turn it"
            ),
            QCoreApplication.translate("TrajectoryAnimation", "3D path"),
        )
        self._trajectory_scene = trajectory_scene
        self._aligned_clip_times = clip_times
        self._viewpoint = viewpoint
        self._static_shapes = trajectory_scene.build_static_shapes(viewpoint)

    def paint_frame(
        self, painter: QPainter, size: QSizeF, frame_index: int, palette: QPalette
    ) -> None:
        fit_painter_to_box(painter, size, SCENE_VIEW_BOX)
        hand_markers = self._trajectory_scene.build_hand_markers(
            self._viewpoint, self._aligned_clip_times[frame_index]
        )
        paint_shapes(painter, self._static_shapes + hand_markers, palette)


@dataclass(frozen=True)
class ComparisonSide:
    """The data for one side of a comparison: the attempt or the example.

    `sign_animation` is None for a form that has only a model. `clip_times` holds the time in the
    clip, in seconds, at each tick of `timeline`.
    """

    sign_animation: Animation | None
    energy_animation: Animation
    trajectory_scene: TrajectoryScene
    timeline: AlignmentTimeline
    clip_times: list[float]

    def create_trajectory_animation(self, viewpoint: Viewpoint) -> Animation:
        return TrajectoryAnimation(self.trajectory_scene, self.timeline, self.clip_times, viewpoint)


def load_comparison_sides(
    lexicon: Lexicon, attempt: Attempt, form: Form
) -> tuple[ComparisonSide, ComparisonSide, ComparisonVerdict]:
    """Return the attempt's side, the example's side and the verdict.

    Both sides are shown with the attempt's strong hand. This is slow: call it on a worker thread.
    """
    # A video without a track cannot be aligned with the attempt.
    form = replace(form, examples=[example for example in form.examples if example.track_hash])
    comparison = compare_attempt_with_form(lexicon, attempt, form)
    timeline = comparison.timeline
    left_handed = comparison.attempt.left_handed

    def build_side(
        animation: Animation | None,
        aligned_sign: AlignedSign,
        clip_times: list[float],
        *,
        is_built_in_figure: bool = False,
    ) -> ComparisonSide:
        if animation and is_built_in_figure:
            # It is right-handed, and is stretched over the average that the attempt is aligned to.
            positions = np.interp(
                clip_times, aligned_sign.times[[0, -1]], [0, len(animation.frame_times) - 1]
            )
            animation = AlignedAnimation(
                animation, timeline, positions.round().astype(int).tolist(), mirrored=left_handed
            )
        elif animation:
            frame_indices = [animation.find_nearest_frame(time) for time in clip_times]
            animation = AlignedAnimation(
                animation, timeline, frame_indices, mirrored=aligned_sign.left_handed != left_handed
            )
        scene = TrajectoryScene(
            aligned_sign.palm_trajectories, aligned_sign.times, mirrored=left_handed
        )
        return ComparisonSide(
            animation,
            MotionEnergyAnimation(aligned_sign, mirrored=left_handed),
            scene,
            timeline,
            clip_times,
        )

    return (
        build_side(
            create_attempt_animation(attempt), comparison.attempt, timeline.attempt_times.tolist()
        ),
        build_side(
            load_animation(lexicon, form, size_pixels=VIDEO_SIZE_PIXELS),
            comparison.example,
            timeline.example_times.tolist(),
            is_built_in_figure=not form.examples,
        ),
        comparison.verdict,
    )
