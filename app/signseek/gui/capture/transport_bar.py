"""The playback and zoom controls of an open clip, and the slider over its whole length."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtWidgets import QComboBox, QSlider, QStyle, QWidget

from signseek.gui.capture.clip_player import ClipPlayer
from signseek.gui.capture.time_view import TimeView
from signseek.gui.core.action_ids import ActionId
from signseek.gui.playback.controls import PLAYBACK_SPEEDS, format_speed
from signseek.gui.widgets.controls import create_label, create_row_layout
from signseek.gui.widgets.icons import set_button_icon
from signseek.gui.widgets.shortcuts import bind_shortcuts, create_action_button, format_tooltip
from signseek_engine.timeline.time_ranges import format_time

ZOOM_FACTOR = 2


class PositionSlider(QSlider):
    """Its value is in whole seconds. A click jumps to the pointer."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setSingleStep(5)
        self.setPageStep(60)
        self.setAccessibleName(self.tr("Position in the video, in seconds"))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = round(event.position().x())
        self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), x, self.width()))


class TransportBar(QWidget):
    """The owner puts `position_slider` in its own layout."""

    def __init__(self, player: ClipPlayer, view: TimeView) -> None:
        super().__init__()
        self._player = player
        self._view = view
        self.position_slider = PositionSlider()
        self.play_button = create_action_button(ActionId.PLAY_MARKED_RANGE, "play")
        self.previous_frame_button = create_action_button(ActionId.PREVIOUS_FRAME, "previous-frame")
        self.next_frame_button = create_action_button(ActionId.NEXT_FRAME, "next-frame")
        self.zoom_out_button = create_action_button(ActionId.ZOOM_OUT, "zoom-out")
        self.zoom_in_button = create_action_button(ActionId.ZOOM_IN, "zoom-in")
        self.time_label = create_label(role="secondary")
        self.speed_combo = QComboBox()
        self.speed_combo.setAccessibleName(ActionId.CYCLE_SPEED.text)
        self.speed_combo.setToolTip(format_tooltip(ActionId.CYCLE_SPEED))
        for speed in PLAYBACK_SPEEDS.values():
            self.speed_combo.addItem(format_speed(speed), speed)
        row = create_row_layout(
            *(self.play_button, self.previous_frame_button, self.next_frame_button),
            *(self.time_label, None, self.speed_combo, self.zoom_out_button, self.zoom_in_button),
        )
        row.setSpacing(4)
        self.setLayout(row)

        for button, action_id in (
            (self.play_button, ActionId.PLAY_MARKED_RANGE),
            (self.zoom_out_button, ActionId.ZOOM_OUT),
            (self.zoom_in_button, ActionId.ZOOM_IN),
        ):
            bind_shortcuts(button, action_id, button.click)
        self.play_button.clicked.connect(player.toggle_playback)
        self.previous_frame_button.clicked.connect(partial(player.step_frames, -1))
        self.next_frame_button.clicked.connect(partial(player.step_frames, 1))
        self.zoom_out_button.clicked.connect(partial(self._zoom_view, 1 / ZOOM_FACTOR))
        self.zoom_in_button.clicked.connect(partial(self._zoom_view, ZOOM_FACTOR))
        self.speed_combo.currentIndexChanged.connect(
            lambda: player.clock.set_speed(self.speed_combo.currentData())
        )
        self.position_slider.valueChanged.connect(player.seek)
        player.position_changed.connect(self._update_position)
        player.playing_changed.connect(self._update_play_button)
        view.range_changed.connect(self._update_position)

    def find_key_handler(self, key_sequence: QKeySequence) -> Callable[[], object] | None:
        """Return the handler of a key that the players of entries also use.

        Those players bind their keys window-wide, and a second binding would be ambiguous.
        """
        handlers = {
            ActionId.TOGGLE_PLAYBACK: self.play_button.click,
            ActionId.PREVIOUS_FRAME: self.previous_frame_button.click,
            ActionId.NEXT_FRAME: self.next_frame_button.click,
            ActionId.CYCLE_SPEED: self._cycle_speed,
        }
        return next(
            (
                handler
                for action_id, handler in handlers.items()
                if key_sequence in map(QKeySequence, action_id.shortcuts)
            ),
            None,
        )

    def _zoom_view(self, factor: float) -> None:
        self._view.zoom_around(self._player.position_seconds, factor)

    def _cycle_speed(self) -> None:
        self.speed_combo.setCurrentIndex(
            (self.speed_combo.currentIndex() + 1) % len(PLAYBACK_SPEEDS)
        )

    def _update_play_button(self) -> None:
        is_playing = self._player.clock.is_playing
        set_button_icon(self.play_button, "pause" if is_playing else "play")
        self.play_button.setAccessibleName(self.tr("Pause") if is_playing else self.tr("Play"))

    def _update_position(self) -> None:
        position_seconds = self._player.position_seconds
        clip_seconds = self._view.clip_seconds
        self.time_label.setText(f"{format_time(position_seconds)} / {format_time(clip_seconds, 0)}")
        with QSignalBlocker(self.position_slider):
            self.position_slider.setMaximum(round(clip_seconds))
            self.position_slider.setValue(round(position_seconds))
