"""The player: a large animation view with controls and a caption."""

from PySide6.QtCore import QSettings, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.worker import BackgroundWorker
from signseek.gui.playback.clock import PlaybackClock
from signseek.gui.playback.controls import PlaybackControls
from signseek.gui.playback.full_screen import FullScreenDialog
from signseek.gui.playback.orbit_view import SignView
from signseek.gui.widgets.controls import create_caption_label, create_row_layout
from signseek.gui.widgets.shortcuts import bind_shortcuts, create_action_button
from signseek.painting.animation import Animation


class PlayerWidget(QWidget):
    animation_changed = Signal(object)  # the Animation, or None

    def __init__(self, settings: QSettings, render_worker: BackgroundWorker) -> None:
        super().__init__()
        self.animation_view = SignView(PlaybackClock(self), render_worker)
        self.animation_view.setAccessibleName(self.tr("The sign"))
        self.animation_view.setMinimumSize(self.animation_view.sizeHint())
        self.controls = PlaybackControls(self.animation_view, settings)
        self._settings = settings
        self._render_worker = render_worker
        self.full_screen_dialog: FullScreenDialog | None = None
        self.full_screen_button = create_action_button(ActionId.TOGGLE_FULL_SCREEN, "full-screen")
        self.full_screen_button.setEnabled(False)
        self.full_screen_button.clicked.connect(self._enter_full_screen)
        bind_shortcuts(
            self.full_screen_button, ActionId.TOGGLE_FULL_SCREEN, self._enter_full_screen
        )
        controls_row = create_row_layout(self.controls, self.full_screen_button)
        controls_row.setSpacing(4)
        self.caption_label = create_caption_label()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.animation_view, stretch=1)
        column.addLayout(controls_row)
        column.addWidget(self.caption_label)

    def set_animation(self, animation: Animation | None, placeholder: str = "") -> None:
        """Play `animation` from its start, or show `placeholder` if it is None."""
        self._leave_full_screen()
        self.full_screen_button.setEnabled(animation is not None)
        self.animation_view.set_animation(animation, placeholder)
        self.animation_view.clock.set_playing(playing=True)
        self.caption_label.setText(animation.caption if animation else "")
        self.animation_changed.emit(animation)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # a desktop may unmap the window behind the dialog
            self._leave_full_screen()

    def _enter_full_screen(self) -> None:
        self.full_screen_dialog = FullScreenDialog(
            self.animation_view, self._settings, self._render_worker
        )
        self.full_screen_dialog.finished.connect(self._on_full_screen_finished)
        self.animation_view.setUpdatesEnabled(False)  # it would compete for the render worker
        self.full_screen_dialog.showFullScreen()

    def _leave_full_screen(self) -> None:
        if self.full_screen_dialog:
            self.full_screen_dialog.accept()

    def _on_full_screen_finished(self) -> None:
        self.full_screen_dialog = None
        self.animation_view.setUpdatesEnabled(True)
        self.controls.load_settings()
