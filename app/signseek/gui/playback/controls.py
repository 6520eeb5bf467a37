"""The playback controls below a player."""

from functools import partial

from PySide6.QtCore import QLocale, QSettings, QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSlider, QWidget

from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.settings import PLAYBACK_MIRRORED, PLAYBACK_SPEED
from signseek.gui.playback.animation_view import AnimationView
from signseek.gui.widgets.icons import set_button_icon
from signseek.gui.widgets.shortcuts import bind_shortcuts, create_action_button

# The keys are the stored values of `PLAYBACK_SPEED`.
PLAYBACK_SPEEDS = {"Full speed": 1.0, "¾ speed": 0.75, "½ speed": 0.5, "¼ speed": 0.25}


def format_speed(speed: float) -> str:
    return QLocale().toString(speed) + "\N{MULTIPLICATION SIGN}"


class PlaybackControls(QWidget):
    """Controls for the clock of a view. While they are visible, their shortcuts are window-wide."""

    def __init__(self, view: AnimationView, settings: QSettings) -> None:
        super().__init__()
        self._animation_view = view
        self._clock = view.clock
        self._settings = settings
        self.play_button = create_action_button(ActionId.TOGGLE_PLAYBACK, "pause")
        self.previous_frame_button = create_action_button(ActionId.PREVIOUS_FRAME, "previous-frame")
        self.next_frame_button = create_action_button(ActionId.NEXT_FRAME, "next-frame")
        self.position_slider = QSlider(Qt.Orientation.Horizontal)
        self.position_slider.setAccessibleName(self.tr("Position"))
        self.speed_combo = QComboBox()
        self.speed_combo.setAccessibleName(ActionId.CYCLE_SPEED.text)
        for name, speed in PLAYBACK_SPEEDS.items():
            self.speed_combo.addItem(format_speed(speed), name)
        self.mirror_button = create_action_button(ActionId.TOGGLE_MIRROR, "mirror", checkable=True)

        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        for widget in (
            self.play_button,
            self.previous_frame_button,
            self.next_frame_button,
            self.position_slider,
            self.speed_combo,
            self.mirror_button,
        ):
            row.addWidget(widget, stretch=widget is self.position_slider)

        for button, action_id in (
            (self.play_button, ActionId.TOGGLE_PLAYBACK),
            (self.previous_frame_button, ActionId.PREVIOUS_FRAME),
            (self.next_frame_button, ActionId.NEXT_FRAME),
            (self.mirror_button, ActionId.TOGGLE_MIRROR),
        ):
            bind_shortcuts(button, action_id, button.click)
        bind_shortcuts(self.speed_combo, ActionId.CYCLE_SPEED, self._cycle_speed)
        self.play_button.clicked.connect(self._toggle_playback)
        self.previous_frame_button.clicked.connect(partial(self._step_frames, -1))
        self.next_frame_button.clicked.connect(partial(self._step_frames, 1))
        self.position_slider.valueChanged.connect(self._pause_at_frame)
        self.speed_combo.currentIndexChanged.connect(self._apply_speed)
        self.mirror_button.toggled.connect(self._set_mirrored)
        view.frame_shown.connect(self._update_slider)
        self._clock.state_changed.connect(self._update_widgets)
        self.load_settings()
        self._update_widgets()

    def showEvent(self, event: object) -> None:
        self.load_settings()  # another player may have changed them

    def load_settings(self) -> None:
        speed_index = self.speed_combo.findData(PLAYBACK_SPEED.read_value(self._settings))
        self.speed_combo.setCurrentIndex(max(speed_index, 0))
        self.mirror_button.setChecked(PLAYBACK_MIRRORED.read_value(self._settings))

    def _toggle_playback(self) -> None:
        self._clock.set_playing(playing=not self._clock.is_playing)

    def _step_frames(self, frame_offset: int) -> None:
        self._pause_at_frame(
            (self._animation_view.get_current_frame_index() + frame_offset)
            % (self.position_slider.maximum() + 1)
        )

    def _pause_at_frame(self, frame_index: int) -> None:
        if self._animation_view.animation:
            self._clock.set_playing(playing=False)
            self._clock.seek(self._animation_view.animation.frame_times[frame_index])

    def _cycle_speed(self) -> None:
        self.speed_combo.setCurrentIndex(
            (self.speed_combo.currentIndex() + 1) % self.speed_combo.count()
        )

    def _apply_speed(self) -> None:
        speed_name = self.speed_combo.currentData()
        self._clock.set_speed(PLAYBACK_SPEEDS[speed_name])
        PLAYBACK_SPEED.write_value(self._settings, speed_name)

    def _set_mirrored(self, mirrored: bool) -> None:
        self._clock.set_mirrored(mirrored=mirrored)
        PLAYBACK_MIRRORED.write_value(self._settings, mirrored)

    def _update_widgets(self) -> None:
        animation = self._animation_view.animation
        self.setEnabled(animation is not None)
        set_button_icon(self.play_button, "pause" if self._clock.is_playing else "play")
        with QSignalBlocker(self.position_slider):
            self.position_slider.setMaximum(len(animation.frame_times) - 1 if animation else 0)
        self._update_slider(self._animation_view.get_current_frame_index())

    def _update_slider(self, frame_index: int) -> None:
        with QSignalBlocker(self.position_slider):
            self.position_slider.setValue(frame_index)
