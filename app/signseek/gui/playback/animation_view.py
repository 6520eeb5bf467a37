"""A widget that loops an animation while it is visible."""

from itertools import count

from PySide6.QtCore import QEvent, QSize, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from signseek.gui.core.worker import BackgroundTask, BackgroundWorker
from signseek.gui.playback.clock import PlaybackClock, TickTimer, get_tick_index
from signseek.gui.playback.frame_image import CORNER_RADIUS_PIXELS, FrameCanvas, encode_image
from signseek.painting.animation import Animation

MAX_CACHE_BYTES = 16 * 2**20  # per view; about 3 s of video at the size of a card

_view_counter = count()
_CACHE_INVALIDATING_EVENTS = {
    QEvent.Type.Resize,
    QEvent.Type.Hide,
    QEvent.Type.PaletteChange,
    QEvent.Type.DevicePixelRatioChange,
}


FrameKey = tuple[int, bool]  # the frame index, and whether the frame is mirrored


class AnimationView(QWidget):
    """Each paint event schedules the next frame, so a view that is not painted uses no CPU.

    With a `render_worker`, a figure's frames are rendered there, one at a time, and the view shows
    its latest image meanwhile. A view without a `clock` argument is assumed to be one of many. It
    renders uncached frames only on every second tick, alternating with adjacent views.
    """

    frame_shown = Signal(int)

    def __init__(
        self, *, clock: PlaybackClock | None = None, render_worker: BackgroundWorker | None = None
    ) -> None:
        super().__init__()
        self.animation: Animation | None = None
        self.placeholder = ""
        self.clock = clock or PlaybackClock(self)
        self.clock.state_changed.connect(self.update)
        self._render_worker = render_worker
        self._render_task: BackgroundTask | None = None
        # Replaced when it is invalidated, so that a pending frame is stored in the discarded one.
        self._image_cache: dict[FrameKey, bytes] = {}
        self._image: QImage | None = None
        self._image_key: FrameKey | None = None  # None if `_image` is outdated
        self._is_waiting_for_frame = False
        self._render_tick_parity = None if clock else next(_view_counter) % 2
        self._tick_timer = TickTimer(self)
        self._tick_timer.timeout.connect(self._on_tick)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def set_animation(self, animation: Animation | None, placeholder: str = "") -> None:
        """Show `animation` from its start, or `placeholder` if it is None."""
        self.clear_image()
        self.swap_animation(animation, placeholder)
        self.clock.seek(0)

    def swap_animation(self, animation: Animation | None, placeholder: str = "") -> None:
        """Show `animation` from the current position of the clock."""
        self.animation = animation
        self.placeholder = placeholder
        self._invalidate_frames()
        self.setAccessibleDescription(animation.caption if animation else placeholder)
        self.update()

    def clear_image(self) -> None:
        """Discard the displayed and the pending frame, which may show another sign."""
        if self._render_task:
            self._render_task.cancel()
        self._render_task = self._image = self._image_key = None

    def get_current_frame_index(self) -> int:
        return (
            self.animation.get_frame_index(
                self.clock.get_position_seconds() % self.animation.duration_seconds
            )
            if self.animation
            else 0
        )

    def sizeHint(self) -> QSize:
        return QSize(230, 190)

    def event(self, event: QEvent) -> bool:
        if event.type() in _CACHE_INVALIDATING_EVENTS:
            self._invalidate_frames()
        elif event.type() is QEvent.Type.Show:  # Qt may not repaint a restored window
            self.update()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        frame_index = self.get_current_frame_index()
        image = self._get_frame_image((frame_index, self.clock.is_mirrored))
        with QPainter(self) as painter:
            if image.size() == self.size() * self.devicePixelRatioF():
                painter.drawImage(0, 0, image)
            else:
                painter.drawImage(self.rect(), image)
            if self.hasFocus():
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(self.palette().highlight(), 2))
                painter.drawRoundedRect(
                    self.rect().adjusted(1, 1, -1, -1), CORNER_RADIUS_PIXELS, CORNER_RADIUS_PIXELS
                )
        self.frame_shown.emit(frame_index)
        self._schedule_tick()

    def _invalidate_frames(self) -> None:
        self._image_cache = {}
        self._image_key = None

    def _schedule_tick(self) -> None:
        if self.animation and len(self.animation.frame_times) > 1 and self.clock.is_playing:
            self._tick_timer.schedule_tick()

    def _on_tick(self) -> None:
        key = self.get_current_frame_index(), self.clock.is_mirrored
        may_render = self._render_tick_parity in (None, get_tick_index() % 2)
        if self.visibleRegion().isEmpty() or self.window().isMinimized():
            self._invalidate_frames()
        elif key != self._image_key and (may_render or key in self._image_cache):
            self.update()
        else:
            self._schedule_tick()

    def _get_frame_image(self, key: FrameKey) -> QImage:
        """Return the frame of `key`, or an earlier image while the worker renders that frame."""
        self._is_waiting_for_frame = False
        if self._image and key == self._image_key:
            return self._image
        canvas = FrameCanvas.from_widget(self)
        if not (animation := self.animation):
            return canvas.render_placeholder(self.placeholder)
        if data := self._image_cache.get(key):
            self._image = canvas.decode_image(data)
        elif animation.is_figure and self._render_worker:
            self._is_waiting_for_frame = True
            if not self._render_task:
                self._submit_frame(self._render_worker, canvas, animation, key)
            return self._image or canvas.render_placeholder("")
        else:
            self._image, data = _render_frame(canvas, animation, key)
            _store_frame(self._image_cache, key, data)
        self._image_key = key
        return self._image

    def _submit_frame(
        self, worker: BackgroundWorker, canvas: FrameCanvas, animation: Animation, key: FrameKey
    ) -> None:
        image_cache = self._image_cache

        def show_frame(frame: tuple[QImage, bytes]) -> None:
            self._render_task = None
            _store_frame(image_cache, key, frame[1])
            if self._is_waiting_for_frame:
                self._image = frame[0]
                self._image_key = key if image_cache is self._image_cache else None
                self.update()

        self._render_task = worker.submit_task(
            lambda _: _render_frame(canvas, animation, key),
            show_frame,
            lambda message: self.set_animation(None, message),
        )


def _render_frame(canvas: FrameCanvas, animation: Animation, key: FrameKey) -> tuple[QImage, bytes]:
    """Return a frame and its cached form. A page of uncompressed figures would use 100 MB."""
    image = canvas.render_frame(animation, key[0], mirrored=key[1])
    return image, encode_image(image, compress=animation.is_figure)


def _store_frame(image_cache: dict[FrameKey, bytes], key: FrameKey, data: bytes) -> None:
    if sum(map(len, image_cache.values())) < MAX_CACHE_BYTES:
        image_cache[key] = data
