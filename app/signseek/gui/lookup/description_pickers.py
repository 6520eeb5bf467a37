"""Pickers for one aspect of a sign: a handshape chart, a body location chart or a plain list."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRect, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import (
    QAbstractButton,
    QFrame,
    QGridLayout,
    QLabel,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from signseek.gui.core.terms import translate_term
from signseek.gui.widgets.controls import create_button, create_label
from signseek.painting.animation import fit_painter_to_box
from signseek.painting.shape_painter import paint_shapes
from signseek_engine.metadata.description import ASPECT_VALUES, Aspect
from signseek_engine.rendering.description_charts import (
    LOCATION_CHART_BOX,
    LOCATION_CHART_REGIONS,
    build_handshape_chart,
    build_location_chart,
)
from signseek_engine.rendering.shapes import BoundingBox, Shape
from signseek_resources import CHEVRON_ICON_PATH

_HANDSHAPE_ICON_SIZE = QSize(96, 104)
_HANDSHAPES_PER_ROW = 5
_BODY_WIDTH_PIXELS = 340


class AspectPicker(QPushButton):
    """A button that opens a popup of `aspect`'s values. `empty_text` labels the empty value."""

    value_selected = Signal()

    def __init__(self, aspect: Aspect, empty_text: str) -> None:
        super().__init__()
        self.aspect = aspect
        self._empty_text = empty_text
        self.setIcon(QIcon(str(CHEVRON_ICON_PATH)))
        self.setIconSize(QSize(11, 11))
        self.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # puts the icon after the text
        self.clicked.connect(self._open_popup)
        self.set_value("")

    def set_value(self, value: str) -> None:
        self.value = value
        text = translate_term(value) or self._empty_text
        # The left-to-right mark preserves the space before the icon.
        self.setText(f"{text} \u200e")
        self.setAccessibleName(f"{translate_term(self.aspect)}: {text}")

    def _open_popup(self) -> None:
        popup = _PickerPopup(self)

        def select_value(value: str) -> None:
            popup.close()
            self.set_value(value)
            self.value_selected.emit()

        build_panel = {
            Aspect.HANDSHAPE: _build_handshape_panel,
            Aspect.LOCATION: _build_location_panel,
        }.get(self.aspect, _build_list_panel)
        empty_button = create_button(self._empty_text)
        values = ASPECT_VALUES[self.aspect]
        panel, buttons = build_panel(values, popup)
        layout = QVBoxLayout(popup)
        layout.addWidget(panel)
        layout.addWidget(empty_button)
        for value, button in zip([*values, ""], [*buttons, empty_button], strict=True):
            button.clicked.connect(lambda _=False, value=value: select_value(value))
            if value == self.value:
                button.setFocus()
        popup.adjustSize()
        anchor = self.mapToGlobal(self.rect().bottomLeft())
        screen_rect = self.screen().availableGeometry()
        popup.move(
            min(anchor.x(), screen_rect.right() - popup.width()),
            min(anchor.y(), screen_rect.bottom() - popup.height()),
        )
        popup.show()


class _PickerPopup(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self.setFrameShape(QFrame.Shape.StyledPanel)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focused_widget = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if isinstance(focused_widget, QAbstractButton):
                focused_widget.click()
        else:
            super().keyPressEvent(event)


PickerPanelParts = tuple[QWidget, Sequence[QAbstractButton]]


def _build_list_panel(values: list[str], parent: QWidget) -> PickerPanelParts:
    return _build_button_grid(values, parent, 1, lambda value: create_button(translate_term(value)))


def _build_handshape_panel(values: list[str], parent: QWidget) -> PickerPanelParts:
    longest_text = max(map(translate_term, values), key=len)

    def create_handshape_button(value: str) -> QAbstractButton:
        button = QToolButton()
        button.setText(translate_term(value))
        button.setIcon(_render_pixmap(*build_handshape_chart(value), _HANDSHAPE_ICON_SIZE, parent))
        button.setIconSize(_HANDSHAPE_ICON_SIZE)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setMinimumWidth(parent.fontMetrics().horizontalAdvance(longest_text) + 36)
        return button

    return _build_button_grid(values, parent, _HANDSHAPES_PER_ROW, create_handshape_button)


def _build_button_grid(
    values: list[str],
    parent: QWidget,
    column_count: int,
    button_factory: Callable[[str], QAbstractButton],
) -> PickerPanelParts:
    panel = QWidget(parent)
    buttons = [button_factory(value) for value in values]
    grid = QGridLayout(panel)
    grid.setContentsMargins(0, 0, 0, 0)
    for index, button in enumerate(buttons):
        grid.addWidget(button, *divmod(index, column_count))
    return panel, buttons


def _build_location_panel(values: list[str], parent: QWidget) -> PickerPanelParts:
    scale = _BODY_WIDTH_PIXELS / LOCATION_CHART_BOX.width
    size = QSize(_BODY_WIDTH_PIXELS, round(scale * LOCATION_CHART_BOX.height))
    chart_label = QLabel(parent)
    buttons = [create_button(translate_term(value), "location") for value in values]
    chart_label.setPixmap(_render_pixmap(build_location_chart(), LOCATION_CHART_BOX, size, parent))
    chart_label.setFixedSize(size)
    for button, region in zip(buttons, LOCATION_CHART_REGIONS, strict=True):
        button.setParent(chart_label)
        name_label = create_label(button.text(), "possible", wrap=True)
        name_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        button_layout = QVBoxLayout(button)
        button_layout.setContentsMargins(4, 4, 4, 4)
        button_layout.addWidget(
            name_label, 0, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight
        )
        left = region.left - LOCATION_CHART_BOX.left
        top = region.top - LOCATION_CHART_BOX.top
        button.setGeometry(
            QRect(*(round(scale * length) for length in (left, top, region.width, region.height)))
        )
    return chart_label, buttons


def _render_pixmap(shapes: list[Shape], box: BoundingBox, size: QSize, widget: QWidget) -> QPixmap:
    pixmap = QPixmap(size * widget.devicePixelRatioF())
    pixmap.setDevicePixelRatio(widget.devicePixelRatioF())
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        fit_painter_to_box(painter, QSizeF(size), box)
        paint_shapes(painter, shapes, QPalette())
    return pixmap
