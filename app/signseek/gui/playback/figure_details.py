"""The panel beside a player that shows its figure from a second angle, and the handshape."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from signseek.gui.core.worker import BackgroundWorker
from signseek.gui.playback.animation_view import AnimationView
from signseek.gui.playback.orbit_view import SignView
from signseek.gui.playback.player import PlayerWidget
from signseek.gui.widgets.controls import create_label
from signseek.painting.animation import Animation
from signseek.painting.figure_animation import FigureAnimation, HandshapeAnimation

_MIN_WIDTH_PIXELS = 120


class FigureDetailsPanel(QWidget):
    """Plays on the clock of `player`, and is visible while that shows a figure."""

    def __init__(self, player: PlayerWidget, render_worker: BackgroundWorker) -> None:
        super().__init__()
        clock = player.animation_view.clock
        self.second_view = SignView(clock, render_worker)
        self.handshape_view = AnimationView(clock=clock, render_worker=render_worker)
        self.second_view.setAccessibleName(self.tr("Second view"))
        self.handshape_view.setAccessibleName(self.tr("Handshape"))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.second_view, 1)
        layout.addWidget(self.handshape_view, 1)
        layout.addWidget(create_label(self.tr("Drag the figure to turn it."), "small", wrap=True))
        self.setMinimumWidth(_MIN_WIDTH_PIXELS)
        self.hide()
        player.animation_changed.connect(self._show_figure)

    def _show_figure(self, animation: Animation | None) -> None:
        second_view = handshape = None
        if isinstance(animation, FigureAnimation):
            renderer, left_handed = animation.renderer, animation.left_handed
            second_angle = (
                renderer.best_angle
                if animation.angle == renderer.second_angle
                else renderer.second_angle
            )
            second_view = FigureAnimation(
                renderer, "", self.tr("Second view"), angle=second_angle, left_handed=left_handed
            )
            handshape = HandshapeAnimation(
                renderer, "", self.tr("Handshape"), left_handed=left_handed
            )
        self.second_view.set_animation(second_view)
        self.handshape_view.set_animation(handshape)
        self.setVisible(second_view is not None)
