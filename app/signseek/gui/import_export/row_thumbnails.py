"""Thumbnails of import rows. A clip is decoded only when its row is visible."""

from collections import OrderedDict
from collections.abc import Hashable

from PySide6.QtCore import QObject, QSize, QSizeF, Signal
from PySide6.QtGui import QImage, QPainter, QPalette
from PySide6.QtWidgets import QWidget

from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.painting.animation import Animation, VideoAnimation
from signseek.painting.animation_loading import create_track_animation
from signseek_engine.clips.clip import is_pose_file, read_clip
from signseek_engine.import_formats.row import ImportRow
from signseek_engine.rendering.frame_cache import FrameCache
from signseek_engine.video.middle_frame import read_middle_frame

THUMBNAIL_SIZE = QSize(88, 66)
MAX_CACHED_THUMBNAILS = 300


class RowThumbnailCache(QObject):
    thumbnail_loaded = Signal()

    def __init__(self, view: QWidget, services: WindowServices) -> None:
        super().__init__(view)
        self._view = view
        self._services = services
        self._images: OrderedDict[Hashable, QImage] = OrderedDict()
        self._task = LatestTaskHandle()
        self._is_loading = False

    def request_thumbnail(self, row: ImportRow) -> QImage | None:
        """Return the thumbnail, which is null for an unreadable clip, or None until it is loaded.

        Rows call this when painted and one clip is decoded at a time, so no work is queued for
        rows that have scrolled out of view.
        """
        key = row.path, row.clip_range
        if key in self._images:
            self._images.move_to_end(key)
        elif not self._is_loading:
            self._is_loading = True
            palette = QPalette(self._view.palette())
            pixel_ratio = self._view.devicePixelRatioF()
            task = self._services.media_worker.submit_task(
                lambda _: _render_thumbnail(row, palette, pixel_ratio),
                lambda image: self._cache_thumbnail(key, image),
                lambda _: self._cache_thumbnail(key, QImage()),  # the import reports the error
            )
            self._task.replace_task(task)
        return self._images.get(key)

    def stop_loading(self) -> None:
        self._is_loading = True
        self._task.replace_task(None)

    def _cache_thumbnail(self, key: Hashable, image: QImage) -> None:
        self._images[key] = image
        self._is_loading = False
        if len(self._images) > MAX_CACHED_THUMBNAILS:
            self._images.popitem(last=False)
        self.thumbnail_loaded.emit()


def _render_thumbnail(row: ImportRow, palette: QPalette, pixel_ratio: float) -> QImage:
    if not (animation := _load_row_animation(row)):
        return QImage()
    image = QImage(THUMBNAIL_SIZE * pixel_ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(palette.alternateBase().color())
    with QPainter(image) as painter:
        hints = QPainter.RenderHint
        painter.setRenderHints(hints.Antialiasing | hints.SmoothPixmapTransform)
        middle_index = len(animation.frame_times) // 2
        animation.paint_frame(painter, QSizeF(THUMBNAIL_SIZE), middle_index, palette)
    return image


def _load_row_animation(row: ImportRow) -> Animation | None:
    if not row.path:
        return None
    if is_pose_file(row.path):
        track = read_clip(row.path, *row.compute_range_seconds()).track
        return create_track_animation(track, "")
    frame = read_middle_frame(row.path, *row.compute_range_seconds())
    return VideoAnimation(FrameCache.from_frames([frame], None), "") if frame else None
