"""The figure that spells a text, and the slider that sets its pace."""

from PySide6.QtCore import QLocale, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSlider, QWidget

from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.core.settings import PLAYBACK_MIRRORED
from signseek.gui.playback.clock import PlaybackClock
from signseek.gui.playback.orbit_view import SignView
from signseek.gui.widgets.controls import create_label, create_row_layout
from signseek.painting.spelling_animation import SpellingAnimation
from signseek_engine.figure.fingerspelling import to_spellable_text
from signseek_engine.study.spelling_practice import INITIAL_PACE, MAX_PACE, MIN_PACE, PACE_STEP


class SpellingView(SignView):
    """Unless `is_looping`, it pauses on the last letter."""

    character_shown = Signal(int)  # an index in the spellable text

    def __init__(self, services: WindowServices, parent: QWidget) -> None:
        super().__init__(PlaybackClock(parent), services.render_worker)
        self.is_looping = True
        self._services = services
        self._build_task = LatestTaskHandle()
        self.setAccessibleName(self.tr("The spelling figure"))
        self.frame_shown.connect(self._on_frame_shown)

    def spell_text(self, text: str, pace: float, placeholder: str = "") -> None:
        """Spell at `pace` letters a second, or show `placeholder` if `text` has no letter."""

        def play_animation(animation: SpellingAnimation) -> None:
            self.set_animation(animation)
            self.clock.set_playing(playing=True)

        if to_spellable_text(text):
            self._build_task.replace_task(
                self._services.submit_media_task(
                    lambda: SpellingAnimation(text, pace), play_animation
                )
            )
        else:
            self._build_task.replace_task(None)
            self.set_animation(None, placeholder)

    def showEvent(self, event: QShowEvent) -> None:
        self.clock.set_mirrored(mirrored=PLAYBACK_MIRRORED.read_value(self._services.settings))

    def _on_frame_shown(self, frame_index: int) -> None:
        if not isinstance(animation := self.animation, SpellingAnimation):
            return
        self.character_shown.emit(animation.find_character_index(frame_index))
        last_seconds = animation.frame_times[-1]
        is_finished = self.clock.get_position_seconds() >= last_seconds
        if is_finished and self.clock.is_playing and not self.is_looping:
            self.clock.set_playing(playing=False)
            self.clock.seek(last_seconds)


class PaceSlider(QWidget):
    pace_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(2)
        self.slider.setAccessibleName(self.tr("Speed"))
        self.slider.setRange(round(MIN_PACE / PACE_STEP), round(MAX_PACE / PACE_STEP))
        self.slider.setFixedWidth(200)
        self.pace_label = create_label(role="secondary")
        self.pace_label.setMinimumWidth(170)
        self.setLayout(create_row_layout(self.slider, self.pace_label))
        self.slider.valueChanged.connect(self._on_value_changed)
        self.set_pace(INITIAL_PACE)

    @property
    def pace(self) -> float:
        """In letters a second."""
        return self.slider.value() * PACE_STEP

    def set_pace(self, pace: float) -> None:
        self.slider.setValue(round(pace / PACE_STEP))

    def _on_value_changed(self) -> None:
        text = self.tr("Letters a second: {count}").format(count=QLocale().toString(self.pace))
        self.pace_label.setText(text)
        self.pace_changed.emit()
