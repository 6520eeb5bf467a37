"""The screen page: a list of windows and screens, then a live preview of the chosen one."""

import importlib

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QListWidget, QVBoxLayout, QWidget

from signseek.gui.capture.region_preview import RegionPreview
from signseek.gui.capture.screen_capture import CaptureSource, ScreenCapture, list_capture_sources
from signseek.gui.capture.status_line import StatusLine
from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.worker import BackgroundTask, BackgroundWorker
from signseek.gui.widgets.controls import create_label, create_row_layout
from signseek.gui.widgets.icons import create_icon_button, create_labelled_button
from signseek_engine.errors import SignSeekError
from signseek_engine.util.arrays import ImageArray
from signseek_engine.video.region import WHOLE_FRAME


class ScreenInputPage(QWidget):
    def __init__(self, capture: ScreenCapture, worker: BackgroundWorker) -> None:
        super().__init__()
        self._capture = capture
        self._worker = worker
        self._sources: list[CaptureSource] = []
        self._heading_label = create_label(self.tr("Where is the signer?"), "heading")
        self.source_list = QListWidget()
        self.source_list.setAccessibleName(self.tr("Windows and screens"))
        self.source_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.preview = RegionPreview(self.tr("What is being captured"))
        self.status_line = StatusLine()
        self.start_button = create_labelled_button("screen", self.tr("Start capturing"), "primary")
        self.refresh_button = create_icon_button("repeat", self.tr("List the windows again"))
        self.close_button = create_icon_button("close", self.tr("Back to the camera"))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(create_row_layout(self._heading_label, None, self.refresh_button))
        column.addWidget(self.source_list, 1)
        column.addWidget(self.preview, 1)
        column.addWidget(self.status_line)
        column.addLayout(
            create_row_layout(self.start_button, self.preview.box_button, None, self.close_button)
        )

        self.start_button.clicked.connect(self._start_capture)
        self.source_list.itemActivated.connect(self._start_capture)
        self.refresh_button.clicked.connect(self.refresh_sources)
        self.preview.region_changed.connect(lambda: capture.set_region(self.preview.region))
        capture.preview_ready.connect(self._show_preview)
        capture.state_changed.connect(self._update_widgets)
        self._update_widgets()

    def refresh_sources(self) -> None:
        self._worker.submit_task(_load_backend, self._show_sources, self.status_line.show_warning)

    def showEvent(self, event: QShowEvent) -> None:
        self._capture.is_preview_enabled = True
        self.refresh_sources()

    def hideEvent(self, event: QHideEvent) -> None:
        self._capture.is_preview_enabled = False
        self.preview.show_frame(None)

    def _show_sources(self, _: object) -> None:
        self._sources = list_capture_sources()
        self.source_list.clear()
        self.source_list.addItems([source.list_text for source in self._sources])
        self.source_list.setCurrentRow(0)
        if self.source_list.isVisible():
            self.source_list.setFocus()

    def _start_capture(self) -> None:
        if self._sources and not self._capture.source:
            self._capture.start_capture(self._sources[self.source_list.currentRow()])

    def _show_preview(self, pixels: ImageArray) -> None:
        if self._capture.is_preview_enabled:
            self.preview.set_overlay()
            self.preview.show_frame(pixels)

    def _update_widgets(self) -> None:
        is_capturing = self._capture.source is not None
        for widget in (
            self._heading_label,
            self.refresh_button,
            self.source_list,
            self.start_button,
        ):
            widget.setVisible(not is_capturing)
        self.preview.setVisible(is_capturing)
        self.preview.box_button.setVisible(is_capturing)
        self.preview.show_frame(None)
        self.preview.set_region(WHOLE_FRAME)
        self.preview.set_overlay(message=self.tr("Waiting for the picture…"))
        if is_capturing:
            self.preview.setFocus()
            text = self.tr(
                "When you see a sign, come back here and press {key}. "
                "To capture only a region, drag a box round it."
            ).format(key=ActionId.LOOK_UP_LAST_SIGN.shortcuts[0])
        else:
            text = self.tr(
                "The last ten seconds are kept in memory only. Nothing is saved or sent."
            )
            if self.isVisible():
                self.refresh_sources()
        self.status_line.show_message(text)


def _load_backend(_: BackgroundTask) -> None:
    try:
        importlib.import_module("PySide6.QtMultimedia")
    except ImportError as error:
        raise SignSeekError(
            f"The screen cannot be captured ({error}). Install that library, or open a video."
        ) from error
