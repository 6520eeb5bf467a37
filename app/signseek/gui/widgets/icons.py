"""Line icons in the theme's colours. An icon's name is the stem of a file in `ICONS_DIRECTORY`."""

from functools import cache

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import (
    QGuiApplication,
    QIcon,
    QIconEngine,
    QImage,
    QImageReader,
    QPainter,
    QPalette,
    QPixmap,
)
from PySide6.QtWidgets import QAbstractButton, QPushButton

from signseek.gui.widgets.controls import create_button
from signseek_resources import ICONS_DIRECTORY

ICON_SIZE = QSize(18, 18)
_LABEL_GAP_PIXELS = 4  # a style sheet cannot set the gap between an icon and its text
_DISABLED_OPACITY = 0.4


@cache
def get_icon(name: str, colour_role: QPalette.ColorRole = QPalette.ColorRole.ButtonText) -> QIcon:
    """Return an icon that follows the palette. On a checked button it has the accent colour."""
    if not (ICONS_DIRECTORY / f"{name}.svg").is_file():
        raise ValueError(f"There is no icon {name!r} in {ICONS_DIRECTORY}.")
    return QIcon(_TintedIconEngine(name, colour_role))


def set_button_icon(button: QAbstractButton, name: str) -> None:
    """Set the icon of `button`, in the text colour of its style role."""
    colour_role = {
        "primary": QPalette.ColorRole.HighlightedText,
        "link": QPalette.ColorRole.Link,
    }.get(button.property("role"), QPalette.ColorRole.ButtonText)
    button.setIcon(get_icon(name, colour_role))
    button.setIconSize(ICON_SIZE + QSize(_LABEL_GAP_PIXELS if button.text() else 0, 0))


def create_icon_button(name: str, text: str, *, checkable: bool = False) -> QPushButton:
    """Create a button that shows only an icon. `text` is its tooltip and accessible name."""
    button = create_button("", "icon", checkable=checkable)
    set_button_icon(button, name)
    button.setToolTip(text)
    button.setAccessibleName(text)
    return button


def create_labelled_button(
    name: str, text: str, role: str = "", *, checkable: bool = False
) -> QPushButton:
    """Create a button that shows an icon before `text`."""
    button = create_button(text, role, checkable=checkable)
    set_button_icon(button, name)
    return button


class _TintedIconEngine(QIconEngine):
    """Reads the palette when it paints, so that a change of theme needs no new icons."""

    def __init__(self, name: str, colour_role: QPalette.ColorRole) -> None:
        super().__init__()
        self._name = name
        self._colour_role = colour_role

    def clone(self) -> QIconEngine:
        return _TintedIconEngine(self._name, self._colour_role)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        is_accented = state is QIcon.State.On and self._colour_role is QPalette.ColorRole.ButtonText
        colour = QGuiApplication.palette().color(
            QPalette.ColorRole.Accent if is_accented else self._colour_role
        )
        if mode is QIcon.Mode.Disabled:
            colour = QGuiApplication.palette().color(QPalette.ColorRole.ButtonText)
            colour.setAlphaF(_DISABLED_OPACITY)
        mask = _render_mask(self._name, min(size.width(), size.height()))
        image = mask.copy(0, 0, size.width(), size.height())  # any excess is transparent
        with QPainter(image) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(image.rect(), colour)
        return QPixmap.fromImage(image)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        size = rect.size() * painter.device().devicePixelRatioF()
        painter.drawPixmap(rect, self.pixmap(size, mode, state))


@cache
def _render_mask(name: str, side_pixels: int) -> QImage:
    reader = QImageReader(str(ICONS_DIRECTORY / f"{name}.svg"))
    reader.setScaledSize(QSize(side_pixels, side_pixels))
    return reader.read()
