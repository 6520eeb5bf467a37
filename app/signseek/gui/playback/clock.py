"""The playback clock, which computes its position on demand, and the timer that polls it."""

from collections.abc import Callable
from time import monotonic

from PySide6.QtCore import QObject, Qt, QTimer, Signal

TICK_INTERVAL_MS = 33


def get_tick_index() -> int:
    return int(monotonic() * 1000) // TICK_INTERVAL_MS


class TickTimer(QTimer):
    """A single-shot timer. All instances share one phase, so Qt paints their views in one pass."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, singleShot=True, timerType=Qt.TimerType.PreciseTimer)

    def schedule_tick(self) -> None:
        self.start(TICK_INTERVAL_MS - int(monotonic() * 1000) % TICK_INTERVAL_MS)


class PlaybackClock(QObject):
    """A playback position. Views that share a clock play in sync.

    `state_changed` is emitted on a seek and on any change of setting, but not as time advances.
    """

    state_changed = Signal()

    def __init__(self, parent: QObject, time_source: Callable[[], float] = monotonic) -> None:
        super().__init__(parent)
        self._time_source = time_source
        self._anchor_position = 0.0
        self._anchor_time = time_source()
        self.is_playing = True
        self.speed = 1.0
        self.is_mirrored = False

    def get_position_seconds(self) -> float:
        """Return the position in animation seconds, which keeps increasing across loops."""
        return (
            self._anchor_position
            + (self._time_source() - self._anchor_time) * self.speed * self.is_playing
        )

    def seek(self, position_seconds: float) -> None:
        self._anchor_position = position_seconds
        self._anchor_time = self._time_source()
        self.state_changed.emit()

    def set_playing(self, *, playing: bool) -> None:
        position = self.get_position_seconds()
        self.is_playing = playing
        self.seek(position)

    def set_speed(self, speed: float) -> None:
        position = self.get_position_seconds()
        self.speed = speed
        self.seek(position)

    def set_mirrored(self, *, mirrored: bool) -> None:
        self.is_mirrored = mirrored
        self.state_changed.emit()
