"""The timeline of a clip, with one button per sign. The edges of a button can be dragged."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from html import escape

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from signseek.gui.capture.time_view import TimeView
from signseek_engine.phrases.recogniser import UNKNOWN_GLOSS, RecognisedSegment
from signseek_engine.phrases.segment_editing import TimeRange, move_segment_boundary
from signseek_engine.timeline.open_clip import TrackedPart
from signseek_engine.timeline.time_ranges import format_time

SEGMENT_HEIGHT_PIXELS = 32
PADDING_PIXELS = 3
MAX_OVERHANG_PIXELS = 2000  # beyond each side of the view; a far larger widget cannot be painted
DRAG_HANDLE_PIXELS = 7  # width of the draggable area at each edge
START_EDGE = 0
END_EDGE = 1


class SegmentButton(QAbstractButton):
    edge_dragged = Signal(int, float)  # START_EDGE or END_EDGE, and the pointer's timeline x
    drag_finished = Signal()
    double_clicked = Signal()
    neighbour_requested = Signal(int)  # -1 for the previous button, or 1 for the next

    def __init__(self, segment: RecognisedSegment, part: TrackedPart, parent: QWidget) -> None:
        super().__init__(parent)
        self.setCheckable(True)
        self.setAutoExclusive(True)
        self.setMouseTracking(True)
        self.part = part
        self.is_edited = False
        self.exported_segment: RecognisedSegment | None = None
        self._dragged_edge: int | None = None
        self._has_moved = False
        self.set_segment(segment)

    def set_segment(self, segment: RecognisedSegment) -> None:
        self.segment = segment
        self.edge_times = (segment.start_seconds, segment.end_seconds)
        self.gloss = segment.gloss
        name = self.gloss
        if name == UNKNOWN_GLOSS:
            name = self.tr("A sign that may not be in the lexicon")
        start, end = map(format_time, self.edge_times)
        self.setAccessibleName(
            self.tr("{name}, {start} to {end}").format(name=name, start=start, end=end)
        )
        self.setToolTip(f"<nobr>{escape(self.accessibleName())}</nobr>")
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt's own arrow-key navigation skips the buttons that are out of view."""
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.neighbour_requested.emit(1 if event.key() == Qt.Key.Key_Right else -1)
        else:
            super().keyPressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._dragged_edge = self._find_edge_under_pointer(event)
            self._has_moved = False
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged_edge is not None:
            self._has_moved = True
            self.setDown(False)  # so that the release does not emit `clicked`
            self.edge_dragged.emit(self._dragged_edge, self.x() + event.position().x())
        elif self._find_edge_under_pointer(event) is None:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.setCursor(Qt.CursorShape.SizeHorCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._dragged_edge is not None and self._has_moved:
            self.drag_finished.emit()
        self._dragged_edge = None

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self.palette()
        is_selected = self.isChecked()
        text_brush = palette.highlightedText() if is_selected else palette.text()
        border_pen = QPen(palette.text() if self.hasFocus() else palette.highlight(), 1.5)
        if self.gloss == UNKNOWN_GLOSS:
            border_pen.setStyle(Qt.PenStyle.DashLine)
        rect = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(border_pen)
            painter.setBrush(palette.highlight() if is_selected else palette.base())
            painter.drawRoundedRect(rect, 6, 6)
            painter.setPen(QPen(text_brush, 1))
            font = self.font()
            font.setBold(self.segment.assigned_gloss is not None)
            painter.setFont(font)
            text_width = self.width() - DRAG_HANDLE_PIXELS
            text = painter.fontMetrics().elidedText(
                self.gloss, Qt.TextElideMode.ElideRight, text_width
            )
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)

    def _find_edge_under_pointer(self, event: QMouseEvent) -> int | None:
        handle_width = min(DRAG_HANDLE_PIXELS, self.width() / 4)
        if event.position().x() < handle_width:
            return START_EDGE
        return END_EDGE if event.position().x() > self.width() - handle_width else None


class PhraseTimelineWidget(QWidget):
    segment_selected = Signal(object)  # the SegmentButton that was clicked
    edge_dragged = Signal(float)  # the time of the dragged edge, in seconds
    segment_edited = Signal(object)  # the SegmentButton whose `edge_times` changed
    correction_requested = Signal()  # for the selected button
    segments_changed = Signal()  # a button was added, removed or deselected

    def __init__(self, view: TimeView) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("The signs in the clip"))
        self.setFixedHeight(SEGMENT_HEIGHT_PIXELS + 2 * PADDING_PIXELS)
        self.segment_buttons: list[SegmentButton] = []  # in time order, and never overlapping
        self._view = view
        self._hint = ""
        view.range_changed.connect(self._position_buttons)

    @property
    def selected_button(self) -> SegmentButton | None:
        return next((button for button in self.segment_buttons if button.isChecked()), None)

    @property
    def has_unexported_edits(self) -> bool:
        return any(
            button.is_edited and button.segment is not button.exported_segment
            for button in self.segment_buttons
        )

    def add_segments(
        self, segments: Sequence[RecognisedSegment], part: TrackedPart, time_range: TimeRange
    ) -> None:
        """Add a button for each segment that reaches into `time_range` and overlaps no button."""
        for segment in segments:
            start, end = segment.start_seconds, segment.end_seconds
            index = bisect_left(self.segment_buttons, start, key=lambda other: other.edge_times[0])
            neighbours = self.segment_buttons[max(index - 1, 0) : index + 1]
            if _has_overlap((start, end), time_range) and not any(
                _has_overlap((start, end), neighbour.edge_times) for neighbour in neighbours
            ):
                button = SegmentButton(segment, part, self)
                button.clicked.connect(partial(self._on_segment_clicked, button))
                button.edge_dragged.connect(partial(self._on_edge_dragged, button))
                button.drag_finished.connect(partial(self.segment_edited.emit, button))
                button.neighbour_requested.connect(partial(self._select_neighbour, button))
                button.double_clicked.connect(self.correction_requested)
                self.segment_buttons.insert(index, button)
        self._position_buttons()
        self.segments_changed.emit()

    def remove_segments(self, *, keep_edited: bool) -> None:
        self.clear_selection()
        buttons, self.segment_buttons = self.segment_buttons, []
        for button in buttons:
            if keep_edited and button.is_edited:
                self.segment_buttons.append(button)
            else:
                button.hide()
                button.deleteLater()
        self.segments_changed.emit()

    def clear_selection(self) -> None:
        if button := self.selected_button:
            button.setAutoExclusive(False)
            button.setChecked(False)
            button.setAutoExclusive(True)
            self.segments_changed.emit()

    def replace_segment(self, segment_button: SegmentButton, segment: RecognisedSegment) -> None:
        segment_button.is_edited = True
        segment_button.set_segment(segment)
        self._position_buttons()

    def set_hint(self, text: str) -> None:
        """Show `text` behind the buttons."""
        self._hint = text
        self.update()

    def move_edge(self, segment_button: SegmentButton, edge: int, time_seconds: float) -> None:
        first_seconds, last_seconds = segment_button.part.track.times[[0, -1]].tolist()
        segment_button.edge_times = move_segment_boundary(
            [button.edge_times for button in self.segment_buttons],
            self.segment_buttons.index(segment_button),
            min(max(time_seconds, first_seconds), last_seconds),
            (first_seconds, last_seconds),
            is_start=edge == START_EDGE,
        )
        self._position_buttons()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._position_buttons()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().alternateBase())
            painter.setPen(self.palette().placeholderText().color())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._hint)

    def _map_time_to_x(self, time_seconds: float) -> int:
        x = round(self._view.get_fraction(time_seconds) * self.width())
        return min(max(x, -MAX_OVERHANG_PIXELS), self.width() + MAX_OVERHANG_PIXELS)

    def _on_segment_clicked(self, segment_button: SegmentButton) -> None:
        self.segment_selected.emit(segment_button)

    def _on_edge_dragged(self, segment_button: SegmentButton, edge: int, x: float) -> None:
        self.move_edge(segment_button, edge, self._view.get_time(min(max(x / self.width(), 0), 1)))
        self.edge_dragged.emit(segment_button.edge_times[edge])

    def _select_neighbour(self, segment_button: SegmentButton, offset: int) -> None:
        index = self.segment_buttons.index(segment_button) + offset
        if 0 <= index < len(self.segment_buttons):
            neighbour = self.segment_buttons[index]
            self._view.reveal_time(neighbour.edge_times[START_EDGE], 0.5)
            neighbour.setFocus()
            neighbour.click()

    def _position_buttons(self) -> None:
        for button in self.segment_buttons:
            is_in_view = _has_overlap(button.edge_times, self._view.time_range)
            if is_in_view:
                left, right = map(self._map_time_to_x, button.edge_times)
                button.setGeometry(QRect(left, PADDING_PIXELS, right - left, SEGMENT_HEIGHT_PIXELS))
            elif button.isChecked():  # or the marks would move the edge of a distant sign
                self.clear_selection()
            button.setVisible(is_in_view)


def _has_overlap(first: TimeRange, second: TimeRange) -> bool:
    return first[0] < second[1] and second[0] < first[1]
