"""The visible range of a clip's timeline, shared by the filmstrip and the chips."""

from PySide6.QtCore import QObject, Signal

from signseek_engine.phrases.segment_editing import TimeRange

MIN_VIEW_SECONDS = 1.0


class TimeView(QObject):
    range_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.clip_seconds = self.span_seconds = 1.0
        self.start_seconds = 0.0

    @property
    def time_range(self) -> TimeRange:
        return self.start_seconds, self.start_seconds + self.span_seconds

    def reset_range(self, clip_seconds: float, span_seconds: float) -> None:
        self.clip_seconds = clip_seconds
        self._set_range(0, span_seconds)

    def zoom_around(self, time_seconds: float, factor: float) -> None:
        """Magnify by `factor`, keeping `time_seconds` at its position."""
        fraction = min(max(self.get_fraction(time_seconds), 0), 1)
        span_seconds = self._clamp_span(self.span_seconds / factor)
        self._set_range(time_seconds - fraction * span_seconds, span_seconds)

    def scroll_by(self, span_fraction: float) -> None:
        self._set_range(self.get_time(span_fraction), self.span_seconds)

    def reveal_time(self, time_seconds: float, fraction: float) -> None:
        """If `time_seconds` is out of view, scroll it to `fraction` of the width."""
        if not 0 <= self.get_fraction(time_seconds) <= 1:
            self._set_range(time_seconds - fraction * self.span_seconds, self.span_seconds)

    def get_fraction(self, time_seconds: float) -> float:
        return (time_seconds - self.start_seconds) / self.span_seconds

    def get_time(self, fraction: float) -> float:
        return self.start_seconds + fraction * self.span_seconds

    def _clamp_span(self, span_seconds: float) -> float:
        return min(max(span_seconds, MIN_VIEW_SECONDS), self.clip_seconds)

    def _set_range(self, start_seconds: float, span_seconds: float) -> None:
        self.span_seconds = self._clamp_span(span_seconds)
        self.start_seconds = min(max(start_seconds, 0), self.clip_seconds - self.span_seconds)
        self.range_changed.emit()
