"""Views of a 3D animation that the mouse and the arrow keys rotate."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from signseek.gui.core.worker import BackgroundWorker
from signseek.gui.playback.animation_view import AnimationView
from signseek.gui.playback.clock import PlaybackClock
from signseek.painting.animation import Animation

DEGREES_PER_PIXEL = 0.7
# (azimuth, elevation). A key rotates the scene in the same direction as a drag.
_KEY_ROTATION_DEGREES = {
    Qt.Key.Key_Left.value: (15, 0),
    Qt.Key.Key_Right.value: (-15, 0),
    Qt.Key.Key_Up.value: (0, -15),
    Qt.Key.Key_Down.value: (0, 15),
}


class OrbitView(AnimationView):
    rotation_requested = Signal(float, float)

    def __init__(self, clock: PlaybackClock, render_worker: BackgroundWorker | None = None) -> None:
        super().__init__(clock=clock, render_worker=render_worker)
        self._drag_position = QPointF()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag_position = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        drag = (event.position() - self._drag_position) * DEGREES_PER_PIXEL
        self._drag_position = event.position()
        self._request_rotation(-drag.x(), drag.y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _KEY_ROTATION_DEGREES:
            self._request_rotation(*_KEY_ROTATION_DEGREES[event.key()])
        else:
            super().keyPressEvent(event)

    def _request_rotation(self, azimuth_degrees: float, elevation_degrees: float) -> None:
        self.rotation_requested.emit(
            -azimuth_degrees if self.clock.is_mirrored else azimuth_degrees, elevation_degrees
        )


class SignView(OrbitView):
    """Shows a video, or a figure that the user may rotate."""

    def __init__(self, clock: PlaybackClock, render_worker: BackgroundWorker) -> None:
        super().__init__(clock, render_worker)
        self._initial_animation: Animation | None = None
        self.rotation_requested.connect(self._rotate_figure)
        self.set_animation(None)

    def set_animation(self, animation: Animation | None, placeholder: str = "") -> None:
        self._initial_animation = animation
        is_figure = bool(animation and animation.is_figure)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if is_figure else Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor if is_figure else Qt.CursorShape.ArrowCursor)
        self.setToolTip(
            self.tr(
                "Drag, or use the arrow keys, to turn it. Double-click or press Home "
                "to turn it back."
            )
            if is_figure
            else ""
        )
        super().set_animation(animation, placeholder)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._reset_rotation()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Home:
            self._reset_rotation()
        else:
            super().keyPressEvent(event)

    def _reset_rotation(self) -> None:
        self.swap_animation(self._initial_animation, self.placeholder)

    def _rotate_figure(self, yaw_degrees: float, pitch_degrees: float) -> None:
        if self.animation and self.animation.is_figure:
            self.swap_animation(self.animation.rotate_by(yaw_degrees, pitch_degrees))
