"""Still images of entries, rendered in the background for the rows that are being painted."""

from collections import OrderedDict
from dataclasses import dataclass

from PySide6.QtCore import QObject, QSize
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractItemView

from signseek.gui.core.services import WindowServices
from signseek.gui.playback.frame_image import FrameCanvas
from signseek.painting.animation import VideoAnimation
from signseek.painting.animation_loading import load_thumbnail_animation
from signseek_engine.errors import SignSeekError
from signseek_engine.lexicon.changes import LexiconChange
from signseek_engine.lexicon.queries.entries import read_entry

MAX_CACHED_THUMBNAILS = 200

_CacheKey = tuple[int, int | None, int]  # entry ID, form ID and the palette's cache key


@dataclass(frozen=True)
class Thumbnail:
    image: QImage
    credit: str = ""  # of a video


class ThumbnailCache(QObject):
    """Repaints `view` whenever a thumbnail has been rendered."""

    def __init__(self, view: QAbstractItemView, services: WindowServices, size: QSize) -> None:
        super().__init__(view)
        self._view = view
        self._services = services
        self._size = size
        self._thumbnails: OrderedDict[_CacheKey, Thumbnail] = OrderedDict()
        self._is_loading = False
        services.lexicon_changed.connect(self._invalidate_thumbnails)

    def request_thumbnail(self, entry_id: int, form_id: int | None = None) -> Thumbnail | None:
        """Return the cached thumbnail, or None until it has been rendered.

        Delegates call this when they paint and one render runs at a time, so no work is queued for
        rows that have scrolled out of view.
        """
        key = entry_id, form_id, self._view.palette().cacheKey()
        if key in self._thumbnails:
            self._thumbnails.move_to_end(key)
        elif not self._is_loading:
            self._is_loading = True
            canvas = FrameCanvas.from_widget(self._view, self._size)
            self._services.submit_media_task(
                lambda: self._render_thumbnail(entry_id, form_id, canvas),
                lambda thumbnail: self._store_thumbnail(key, thumbnail),
            )
        return self._thumbnails.get(key)

    def _invalidate_thumbnails(self, change: LexiconChange) -> None:
        if LexiconChange.FORMS in change:
            self._thumbnails.clear()

    def _render_thumbnail(
        self, entry_id: int, form_id: int | None, canvas: FrameCanvas
    ) -> Thumbnail:
        lexicon = self._services.lexicon
        try:
            form = read_entry(lexicon, entry_id).get_displayable_form(form_id)
            animation = load_thumbnail_animation(lexicon, form)
        except SignSeekError:  # the entry page reports the error
            animation = None
        if animation is None:
            return Thumbnail(canvas.render_placeholder(""))
        return Thumbnail(
            canvas.render_frame(animation, len(animation.frame_times) // 2, mirrored=False),
            animation.caption if isinstance(animation, VideoAnimation) else "",
        )

    def _store_thumbnail(self, key: _CacheKey, thumbnail: Thumbnail) -> None:
        self._thumbnails[key] = thumbnail
        self._is_loading = False
        if len(self._thumbnails) > MAX_CACHED_THUMBNAILS:
            self._thumbnails.popitem(last=False)
        self._view.viewport().update()
