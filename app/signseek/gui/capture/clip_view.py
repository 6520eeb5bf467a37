"""The picture, timeline and playback controls of an open clip, kept in step with its player."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QRectF

from signseek.gui.capture.clip_player import ClipPlayer
from signseek.gui.capture.filmstrip import Filmstrip
from signseek.gui.capture.region_preview import RegionPreview
from signseek.gui.capture.time_view import TimeView
from signseek.gui.capture.transport_bar import TransportBar
from signseek_engine.phrases.segment_editing import TimeRange
from signseek_engine.timeline.open_clip import OpenClip, TrackedPart, get_nearest_points
from signseek_engine.video.region import WHOLE_FRAME

PLAYBACK_SCROLL_FRACTION = 0.05  # where the playhead reappears after it has left the view


class ClipView(QObject):
    """`find_part` returns the tracked part whose hands are drawn at a time, if there is one."""

    def __init__(self, parent: QObject, find_part: Callable[[float], TrackedPart | None]) -> None:
        super().__init__(parent)
        self._find_part = find_part
        self._clip: OpenClip | None = None
        self.player = ClipPlayer(self)
        self.time_view = TimeView(self)
        self.preview = RegionPreview(self.tr("The open video"))
        self.filmstrip = Filmstrip(self.time_view)
        self.transport_bar = TransportBar(self.player, self.time_view)
        self.player.position_changed.connect(self._follow_playhead)
        self.player.frame_changed.connect(self.update_picture)
        self.filmstrip.seek_requested.connect(self.player.pause_at)
        self.filmstrip.step_requested.connect(self.player.step_frames)

    @property
    def is_busy(self) -> bool:
        return self.player.frame_worker.is_busy or self.filmstrip.frame_worker.is_busy

    def set_clip(self, clip: OpenClip | None, view_seconds: float = 1) -> None:
        self._clip = clip
        clip_seconds = clip.duration_seconds if clip else view_seconds
        self.preview.show_frame(None)
        self.preview.set_region(WHOLE_FRAME)
        self.preview.box_button.setEnabled(bool(clip and clip.video))
        self.time_view.reset_range(clip_seconds, view_seconds)
        self.filmstrip.set_video(clip.video if clip else None)
        self.player.set_clip(clip)
        self.transport_bar.position_slider.setVisible(view_seconds < clip_seconds)
        for widget in (self.filmstrip, self.transport_bar):
            widget.setEnabled(clip is not None)

    def show_ranges(self, marked_range: TimeRange | None, detected_range: TimeRange | None) -> None:
        """Highlight both ranges, and make playback loop within `marked_range`."""
        self.filmstrip.marked_range = self.player.loop_range = marked_range
        self.filmstrip.detected_range = detected_range
        self.filmstrip.update()
        self.update_picture()

    def update_picture(self) -> None:
        if frame := self.player.frame:
            height, width = frame.pixels.shape[:2]
            part = self._find_part(frame.time)
            points = part.get_frame_points(frame.time, width / height) if part else None
            self.preview.show_frame(frame.pixels, points)
        elif self._clip and self._clip.track and (box := self._clip.figure_box):
            self.preview.show_figure(
                get_nearest_points(self._clip.track, self.player.position_seconds),
                QRectF(box.left, box.top, box.width, box.height),
            )

    def shut_down(self) -> None:
        self.player.frame_worker.shut_down()
        self.filmstrip.frame_worker.shut_down()

    def _follow_playhead(self) -> None:
        self.filmstrip.playhead_seconds = self.player.position_seconds
        self.filmstrip.update()
        self.time_view.reveal_time(
            self.player.position_seconds,
            PLAYBACK_SCROLL_FRACTION if self.player.clock.is_playing else 0.5,
        )
