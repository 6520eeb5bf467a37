"""A preview on which a box is drawn around the signer, with the mouse or the keyboard."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen

from signseek.gui.capture.preview import HAND_COLOURS, TrackingPreview
from signseek.gui.core.action_ids import ActionId
from signseek.gui.widgets.icons import create_labelled_button
from signseek.gui.widgets.shortcuts import bind_shortcuts
from signseek_engine.video.region import WHOLE_FRAME, Region

DEFAULT_REGION = Region(0.25, 0, 0.75, 1)
MIN_REGION_FRACTION = 0.04  # of the frame's side; a shorter drag is a click
KEY_STEP_FRACTION = 0.02
KEY_COMMIT_DELAY_MS = 700
SHADE_COLOUR = QColor(0, 0, 0, 120)
_ARROW_DIRECTIONS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class RegionPreview(TrackingPreview):
    """The owner puts `box_button`, which adds or removes the box, in its own layout."""

    region_changed = Signal()  # the user has finished changing `region`

    def __init__(self, accessible_name: str) -> None:
        super().__init__(accessible_name, mirrored=False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.region = WHOLE_FRAME
        self._drag_origin: QPointF | None = None
        self._drag_region: Region | None = None
        self._commit_timer = QTimer(self, singleShot=True, interval=KEY_COMMIT_DELAY_MS)
        self._commit_timer.timeout.connect(self.region_changed)
        self.box_button = create_labelled_button("crop", self.tr("Box"), checkable=True)
        self.box_button.setAccessibleName(ActionId.BOX_SIGNER.text)
        bind_shortcuts(
            self.box_button,
            ActionId.BOX_SIGNER,
            self.box_button.click,
            self.tr("Drag a box round the signer. Arrow keys move it, and resize it with Shift"),
        )
        self.box_button.clicked.connect(self._toggle_box)

    def set_region(self, region: Region) -> None:
        self._commit_timer.stop()
        self.region = region
        self.box_button.setChecked(region != WHOLE_FRAME)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.pixels is not None and event.button() == Qt.MouseButton.LeftButton:
            self._drag_origin = self._map_to_fractions(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_origin is not None and self.pixels is not None:
            rect = QRectF(self._drag_origin, self._map_to_fractions(event.position())).normalized()
            self._drag_region = Region(rect.left(), rect.top(), rect.right(), rect.bottom())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        region = self._drag_region
        self._drag_origin = self._drag_region = None
        self.update()
        if region and min(region.width, region.height) >= MIN_REGION_FRACTION:
            self.set_region(region)
            self.region_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.region == WHOLE_FRAME or event.key() not in _ARROW_DIRECTIONS:
            super().keyPressEvent(event)
            return
        is_resizing = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        x_direction, y_direction = _ARROW_DIRECTIONS[Qt.Key(event.key())]
        region = self.region
        left, right = _adjust_edges(region.left, region.right, x_direction, is_resizing=is_resizing)
        top, bottom = _adjust_edges(region.top, region.bottom, y_direction, is_resizing=is_resizing)
        self.set_region(Region(left, top, right, bottom))
        self._commit_timer.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        region = self._drag_region or self.region
        if self.pixels is None or region == WHOLE_FRAME:
            return
        frame = self.get_frame_rect()
        box = QRectF(
            frame.left() + region.left * frame.width(),
            frame.top() + region.top * frame.height(),
            region.width * frame.width(),
            region.height * frame.height(),
        )
        with QPainter(self) as painter:
            outside = QPainterPath()  # filled by the odd-even rule
            outside.addRect(frame)
            outside.addRect(box)
            painter.fillPath(outside, SHADE_COLOUR)
            painter.setPen(QPen(HAND_COLOURS[0], 3 if self.hasFocus() else 1.5))
            painter.drawRect(box)

    def get_frame_rect(self) -> QRectF:
        """Return where the current frame is painted."""
        assert self.pixels is not None
        size = QSizeF(self.pixels.shape[1], self.pixels.shape[0])
        rect = QRectF(
            QPointF(), size.scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        )
        rect.moveCenter(QRectF(self.rect()).center())
        return rect

    def _map_to_fractions(self, position: QPointF) -> QPointF:
        frame = self.get_frame_rect()
        return QPointF(
            min(max((position.x() - frame.left()) / frame.width(), 0), 1),
            min(max((position.y() - frame.top()) / frame.height(), 0), 1),
        )

    def _toggle_box(self, checked: bool) -> None:
        self.set_region(DEFAULT_REGION if checked else WHOLE_FRAME)
        self.setFocus()
        self._commit_timer.start()


def _adjust_edges(
    start: float, end: float, direction: int, *, is_resizing: bool
) -> tuple[float, float]:
    """Move both edges, or only `end`, by one step in `direction`, within 0 to 1."""
    offset = min(direction * KEY_STEP_FRACTION, 1 - end)
    if is_resizing:
        return start, max(end + offset, start + MIN_REGION_FRACTION)
    offset = max(offset, -start)
    return start + offset, end + offset
