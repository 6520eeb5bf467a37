"""A button that shows the figure of one letter or digit."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy, QVBoxLayout

from signseek.gui.core.worker import BackgroundWorker
from signseek.gui.playback.animation_view import AnimationView
from signseek.gui.widgets.controls import create_label


class CharacterTile(QPushButton):
    def __init__(self, character: str, render_worker: BackgroundWorker) -> None:
        super().__init__()
        self.animation_view = AnimationView(render_worker=render_worker)
        label = create_label(character.upper(), "heading")
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setAccessibleName(label.text())
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 4, 4, 2)
        column.setSpacing(0)
        for widget in (self.animation_view, label):
            widget.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            column.addWidget(widget, stretch=widget is self.animation_view)
