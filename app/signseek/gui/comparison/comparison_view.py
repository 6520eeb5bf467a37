"""The widget that plays an attempt in sync with the example."""

from PySide6.QtCore import QCoreApplication, QSettings
from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from signseek.gui.comparison.animations import ComparisonSide, load_comparison_sides
from signseek.gui.core.worker import BackgroundTask, BackgroundWorker
from signseek.gui.playback.animation_view import AnimationView
from signseek.gui.playback.clock import PlaybackClock
from signseek.gui.playback.controls import PlaybackControls
from signseek.gui.playback.orbit_view import OrbitView, SignView
from signseek.gui.widgets.controls import create_caption_label, create_label, create_row_layout
from signseek.gui.widgets.icons import create_labelled_button, set_button_icon
from signseek_engine.clips.attempt import Attempt
from signseek_engine.comparison.feedback import ComparisonVerdict
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.entries import Form
from signseek_engine.rendering.trajectory_scene import Viewpoint


class ComparisonColumn:
    """The views of one side: the sign above its motion energy image and its trajectory.

    They occupy two columns of the shared `grid`, so that the rows of both sides align.
    """

    def __init__(
        self,
        title: str,
        clock: PlaybackClock,
        render_worker: BackgroundWorker,
        grid: QGridLayout,
        column_index: int,
    ) -> None:
        self.sign_view = SignView(clock, render_worker)
        self.energy_view = AnimationView(clock=clock)
        self.trajectory_view = OrbitView(clock)
        self._side: ComparisonSide | None = None
        self.sign_view.setAccessibleName(title)
        self.energy_view.setAccessibleName(
            QCoreApplication.translate("ComparisonColumn", "{title}: motion energy").format(
                title=title
            )
        )
        self.trajectory_view.setAccessibleName(
            QCoreApplication.translate("ComparisonColumn", "{title}: path in 3D").format(
                title=title
            )
        )
        grid.addWidget(create_label(title, "heading"), 0, column_index, 1, 2)
        grid.addWidget(self.sign_view, 1, column_index, 1, 2)
        grid.addWidget(self.energy_view, 2, column_index)
        grid.addWidget(self.trajectory_view, 2, column_index + 1)

    def set_side(self, side: ComparisonSide | None, viewpoint: Viewpoint) -> None:
        self._side = side
        self.sign_view.set_animation(
            side.sign_animation if side else None,
            QCoreApplication.translate(
                "ComparisonColumn",
                "This form has no video or figure. You are compared with its model, "
                "which holds the path and the motion energy under Details.",
            )
            if side
            else "",
        )
        self.energy_view.set_animation(side.energy_animation if side else None)
        self.set_viewpoint(viewpoint)
        for view in (self.energy_view, self.trajectory_view):
            view.setToolTip(view.accessibleDescription())

    def set_viewpoint(self, viewpoint: Viewpoint) -> None:
        self.trajectory_view.swap_animation(
            self._side.create_trajectory_animation(viewpoint) if self._side else None
        )


class ComparisonView(QWidget):
    """Two `ComparisonColumn`s on one clock. `verdict` is None until a comparison is displayed."""

    def __init__(
        self,
        lexicon: Lexicon,
        worker: BackgroundWorker,
        render_worker: BackgroundWorker,
        settings: QSettings,
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self._lexicon = lexicon
        self._worker = worker
        self._task: BackgroundTask | None = None
        self._clock = PlaybackClock(self)
        self.viewpoint = Viewpoint()
        self.verdict: ComparisonVerdict | None = None

        self.feedback_label = create_label(role="notice", wrap=True)
        self._grid = grid = QGridLayout()
        self.details_button = create_labelled_button(
            "chevron-right", self.tr("Details"), checkable=True
        )
        self.details_button.setToolTip(self.tr("Show the motion energy and the paths in 3D"))
        self.details_button.toggled.connect(self._update_details)
        self.attempt_column = ComparisonColumn(self.tr("You"), self._clock, render_worker, grid, 0)
        self.example_column = ComparisonColumn(
            self.tr("Example"), self._clock, render_worker, grid, 2
        )
        grid.setRowStretch(1, 5)
        for column_index in range(grid.columnCount()):
            grid.setColumnStretch(column_index, 1)
        self.controls = PlaybackControls(self.attempt_column.sign_view, settings)
        self.caption_label = create_caption_label()
        for column in (self.attempt_column, self.example_column):
            column.trajectory_view.rotation_requested.connect(self._rotate_viewpoint)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.feedback_label)
        layout.addLayout(grid, stretch=1)
        layout.addLayout(create_row_layout(self.controls, self.details_button))
        layout.addWidget(self.caption_label)
        self._update_details()
        self.clear_comparison()

    def compare_attempt(self, attempt: Attempt, form: Form) -> None:
        self.clear_comparison()
        lexicon = self._lexicon
        self._task = self._worker.submit_task(
            lambda _: load_comparison_sides(lexicon, attempt, form),
            lambda result: self._show_comparison(*result),
            self._show_feedback,
        )

    def clear_comparison(self) -> None:
        """Discard the displayed comparison and cancel any pending one."""
        if self._task:
            self._task.cancel()
        self._task = None
        self._show_comparison(None, None, None)

    def _show_comparison(
        self,
        attempt_side: ComparisonSide | None,
        example_side: ComparisonSide | None,
        verdict: ComparisonVerdict | None,
    ) -> None:
        self.verdict = verdict
        self._show_feedback("")
        self.attempt_column.set_side(attempt_side, self.viewpoint)
        self.example_column.set_side(example_side, self.viewpoint)
        self.caption_label.setText(
            example_side.sign_animation.caption
            if example_side and example_side.sign_animation
            else ""
        )
        self._clock.set_playing(playing=True)

    def _update_details(self) -> None:
        is_expanded = self.details_button.isChecked()
        set_button_icon(self.details_button, "chevron-down" if is_expanded else "chevron-right")
        self._grid.setRowStretch(2, 3 if is_expanded else 0)
        for column in (self.attempt_column, self.example_column):
            column.energy_view.setVisible(is_expanded)
            column.trajectory_view.setVisible(is_expanded)

    def _show_feedback(self, text: str) -> None:
        self.feedback_label.setText(text)
        self.feedback_label.setVisible(bool(text))

    def _rotate_viewpoint(self, azimuth_degrees: float, elevation_degrees: float) -> None:
        self.viewpoint = self.viewpoint.rotate_by(azimuth_degrees, elevation_degrees)
        for column in (self.attempt_column, self.example_column):
            column.set_viewpoint(self.viewpoint)
