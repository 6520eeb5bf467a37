"""Playback of an open clip: its position, its loop, and the frame to display."""

from PySide6.QtCore import QObject, Signal

from signseek.gui.capture.frame_worker import FrameWorker
from signseek.gui.playback.clock import PlaybackClock, TickTimer
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.phrases.segment_editing import TimeRange
from signseek_engine.timeline.open_clip import OpenClip
from signseek_engine.video import Frame

MAX_DISPLAY_SIDE_PIXELS = 1280
FRAME_CACHE_BYTES = 96 * 2**20  # one second of 1080p, so that a sign loops without seeking


class ClipPlayer(QObject):
    """Playback loops within `loop_range` while the position is inside it."""

    position_changed = Signal()
    frame_changed = Signal()
    playing_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.frame_worker = FrameWorker(self, MAX_DISPLAY_SIDE_PIXELS, FRAME_CACHE_BYTES)
        self.clock = PlaybackClock(self)
        self.clock.set_playing(playing=False)
        self._tick_timer = TickTimer(self)
        self._tick_timer.timeout.connect(self._on_tick)
        self.frame_worker.error_occurred.connect(lambda: self.set_playing(playing=False))
        self.frame: Frame | None = None  # always None for a `.pose` file
        self.loop_range: TimeRange | None = None
        self.position_seconds = self._duration_seconds = 0.0
        self._pending_step_count = 0
        self._is_seeking = False

    def set_clip(self, clip: OpenClip | None) -> None:
        self.set_playing(playing=False)
        self.frame_worker.set_video(clip.video if clip else None)
        self.frame = self.loop_range = None
        self._duration_seconds = clip.duration_seconds if clip else 0.0
        self.seek(0)

    def seek(self, time_seconds: float) -> None:
        self._pending_step_count = 0
        self._is_seeking = self.frame_worker.video is not None
        self._set_position(time_seconds)
        self.clock.seek(self.position_seconds)

    def pause_at(self, time_seconds: float) -> None:
        self.set_playing(playing=False)
        self.seek(time_seconds)

    def step_frames(self, frame_offset: int) -> None:
        self.set_playing(playing=False)
        if self.frame_worker.video is None:
            self.seek(self.position_seconds + frame_offset / FEATURE_FPS)
        else:
            self._pending_step_count += frame_offset
            self._request_frame()

    def set_playing(self, *, playing: bool) -> None:
        self.clock.set_playing(playing=playing)
        if playing:
            has_ended = self.position_seconds >= self._duration_seconds and not self._is_in_loop()
            self.seek(0 if has_ended else self.position_seconds)
            self._tick_timer.schedule_tick()
        else:
            self._tick_timer.stop()
        self.playing_changed.emit()

    def toggle_playback(self) -> None:
        self.set_playing(playing=not self.clock.is_playing)

    def _is_in_loop(self) -> bool:
        return bool(
            self.loop_range and self.loop_range[0] <= self.position_seconds <= self.loop_range[1]
        )

    def _on_tick(self) -> None:
        self._tick_timer.schedule_tick()
        if self._is_seeking:  # a slow seek must not skip the start of the sign
            return
        time_seconds = self.clock.get_position_seconds()
        if self.loop_range and self._is_in_loop() and time_seconds > self.loop_range[1]:
            self.seek(self.loop_range[0])
        elif time_seconds >= self._duration_seconds:
            self.pause_at(self._duration_seconds)
        else:
            self._set_position(time_seconds)

    def _set_position(self, time_seconds: float) -> None:
        self.position_seconds = min(max(time_seconds, 0), self._duration_seconds)
        self.position_changed.emit()
        self._request_frame()

    def _request_frame(self) -> None:
        if self.frame_worker.video is None:
            self.frame_changed.emit()
            return
        if self.frame_worker.is_busy:
            return
        requested_seconds = self.position_seconds
        frame_offset = max(min(self._pending_step_count, 1), -1)
        self._pending_step_count -= frame_offset

        def show_frame(frame: Frame) -> None:
            self.frame = frame
            is_current = self.position_seconds == requested_seconds
            if is_current and frame_offset:
                self.position_seconds = frame.time
                self.position_changed.emit()
            if is_current and self._is_seeking:
                self._is_seeking = False
                self.clock.seek(self.position_seconds)
            self.frame_changed.emit()
            if self._pending_step_count or not is_current:
                self._request_frame()

        self.frame_worker.read_frame(show_frame, requested_seconds, frame_offset)
