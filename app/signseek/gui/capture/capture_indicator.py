"""The bar that is shown above every page while the screen is being captured."""

from PySide6.QtWidgets import QFrame, QHBoxLayout

from signseek.gui.capture.preview import RECORDING_COLOUR
from signseek.gui.capture.screen_capture import ScreenCapture
from signseek.gui.core.action_ids import ActionId
from signseek.gui.widgets.controls import ElidedLabel
from signseek.gui.widgets.icons import create_labelled_button
from signseek.gui.widgets.shortcuts import format_tooltip
from signseek_engine.video.region import WHOLE_FRAME


class CaptureIndicator(QFrame):
    """`gui.actions` connects `look_up_button`."""

    def __init__(self, capture: ScreenCapture) -> None:
        super().__init__()
        self._capture = capture
        self.setStyleSheet(
            f"CaptureIndicator {{ background: {RECORDING_COLOUR.name()}; border-radius: 8px; }}"
            "QLabel { color: white; font-weight: 600; }"
        )
        self.label = ElidedLabel()
        self.look_up_button = create_labelled_button(
            "search", format_tooltip(ActionId.LOOK_UP_LAST_SIGN)
        )
        self.stop_button = create_labelled_button("stop", self.tr("Stop capturing"))
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 4, 4, 4)
        row.addWidget(self.label, 1)
        row.addWidget(self.look_up_button)
        row.addWidget(self.stop_button)
        self.stop_button.clicked.connect(capture.stop_capture)
        capture.state_changed.connect(self._update_state)
        capture.region_changed.connect(self._update_state)
        self.hide()

    def _update_state(self) -> None:
        source = self._capture.source
        text = (
            self.tr("● Capturing: {name}")
            if self._capture.region == WHOLE_FRAME
            else self.tr("● Capturing a region: {name}")
        )
        self.label.set_full_text(text.format(name=source.name) if source else "")
        self.setVisible(source is not None)
