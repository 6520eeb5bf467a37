"""The dialog that shows a player's animation on the whole screen."""

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QDialog, QVBoxLayout

from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.worker import BackgroundWorker
from signseek.gui.playback.controls import PlaybackControls
from signseek.gui.playback.orbit_view import SignView
from signseek.gui.widgets.controls import create_caption_label, create_row_layout
from signseek.gui.widgets.shortcuts import bind_shortcuts, create_action_button


class FullScreenDialog(QDialog):
    """Plays on the clock of `source_view`, so position, speed and mirroring are shared."""

    def __init__(
        self, source_view: SignView, settings: QSettings, render_worker: BackgroundWorker
    ) -> None:
        super().__init__(source_view.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setModal(True)
        self.setWindowTitle(source_view.accessibleName())
        clock = source_view.clock
        position_seconds = clock.get_position_seconds()
        self.animation_view = SignView(clock, render_worker)
        self.animation_view.setAccessibleName(source_view.accessibleName())
        self.animation_view.set_animation(source_view.animation)
        clock.seek(position_seconds)
        self.controls = PlaybackControls(self.animation_view, settings)
        self.exit_button = create_action_button(ActionId.TOGGLE_FULL_SCREEN, "exit-full-screen")
        self.exit_button.setAccessibleName(self.tr("Leave full screen"))
        self.exit_button.clicked.connect(self.accept)
        bind_shortcuts(
            self.exit_button,
            ActionId.TOGGLE_FULL_SCREEN,
            self.accept,
            self.exit_button.accessibleName(),
        )
        self.caption_label = create_caption_label()
        self.caption_label.setText(self.animation_view.accessibleDescription())
        column = QVBoxLayout(self)
        column.addWidget(self.animation_view, 1)
        column.addLayout(create_row_layout(self.controls, self.exit_button))
        column.addWidget(self.caption_label)
        self.controls.play_button.setFocus()
