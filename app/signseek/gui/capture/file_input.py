"""The page of an open clip, which is a file or a recording from the camera or the screen."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QVBoxLayout, QWidget

from signseek.gui.capture.adaptive_row import AdaptiveRow, create_widget_row
from signseek.gui.capture.clip_lookup import ClipLookup
from signseek.gui.capture.clip_view import ClipView
from signseek.gui.capture.phrase_panel import PhrasePanel
from signseek.gui.capture.phrase_timeline import END_EDGE, START_EDGE
from signseek.gui.capture.status_line import ProgressStatusLine
from signseek.gui.capture.view_scanner import ScannedRange, ViewScanner
from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.services import WindowServices
from signseek.gui.core.worker import BackgroundWorker
from signseek.gui.widgets.icons import create_icon_button, create_labelled_button
from signseek.gui.widgets.shortcuts import bind_shortcuts, create_action_button
from signseek_engine.clips.attempt import Attempt
from signseek_engine.phrases.recogniser import RecognisedSegment, has_multiple_signs
from signseek_engine.phrases.segment_editing import TimeRange
from signseek_engine.timeline.open_clip import OpenClip
from signseek_engine.timeline.time_ranges import format_time
from signseek_engine.util.progress import CancellationToken

MAX_BADGE_WIDTH_PIXELS = 260
MAX_SHORT_CLIP_SECONDS = 15  # a longer clip is tracked only where it is viewed
LONG_CLIP_VIEW_SECONDS = 10
MAX_NARROW_CLIP_SECONDS = 8  # a longer clip opens wide; a shorter one is probably a single sign
MAX_MARKED_SECONDS = 60  # a mark that is further from the other one starts a new range


class FileInputPage(QWidget):
    attempt_captured = Signal(object)

    def __init__(self, worker: BackgroundWorker) -> None:
        super().__init__()
        self.clip: OpenClip | None = None
        self._marked_range: TimeRange | None = None  # restored when the phrase timeline closes
        self._range_attempt: Attempt | None = None
        self.view = view = ClipView(self, lambda time: self._lookup.find_part(time))
        self.scanner = ViewScanner(worker, view.time_view, self)
        self._lookup = ClipLookup(worker, self.scanner, self)
        self.phrase_panel = PhrasePanel(worker, self._lookup.tasks, view.time_view)
        self.status_line = ProgressStatusLine()
        self.look_up_button = create_labelled_button("search", self.tr("Look up"), "primary")
        self.start_button = create_action_button(ActionId.MARK_START, "mark-start")
        self.end_button = create_action_button(ActionId.MARK_END, "mark-end")
        self.wide_button = create_action_button(ActionId.TOGGLE_WIDE, "full-screen", checkable=True)
        self.back_button = create_icon_button("close", self.tr("Close the video"))
        self._build_layout()
        self._connect_signals()
        self.close_clip()

    def _build_layout(self) -> None:
        view = self.view
        tools_row = create_widget_row(
            *(self.start_button, self.end_button, view.preview.box_button, self.look_up_button),
            *(None, self.wide_button, self.back_button),
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(view.preview, 1)
        column.addWidget(view.filmstrip)
        column.addWidget(self.phrase_panel.timeline)
        column.addWidget(view.transport_bar.position_slider)
        column.addWidget(AdaptiveRow(view.transport_bar, tools_row))
        column.addWidget(AdaptiveRow(self.status_line, self.phrase_panel))

    def _connect_signals(self) -> None:
        view, lookup, phrase_panel = self.view, self._lookup, self.phrase_panel
        for button, action_id in (
            (self.start_button, ActionId.MARK_START),
            (self.end_button, ActionId.MARK_END),
            (self.wide_button, ActionId.TOGGLE_WIDE),
            (self.look_up_button, ActionId.LOOK_UP_AT_PLAYHEAD),
        ):
            bind_shortcuts(button, action_id, button.click)
        self.start_button.clicked.connect(lambda: self._mark_edge(START_EDGE))
        self.end_button.clicked.connect(lambda: self._mark_edge(END_EDGE))
        self.look_up_button.clicked.connect(self._look_up_at_playhead)
        self.status_line.cancel_button.clicked.connect(lookup.cancel_lookup)
        for tasks in (lookup.tasks, self.scanner.tasks):
            tasks.tracking_progressed.connect(self.status_line.show_progress)
            tasks.tracking_ended.connect(self.status_line.hide_progress)
            tasks.error_occurred.connect(self.status_line.show_warning)
        view.player.frame_worker.error_occurred.connect(self.status_line.show_warning)
        view.preview.region_changed.connect(self._on_region_changed)
        view.time_view.range_changed.connect(self._update_timeline_hint)
        lookup.range_looked_up.connect(self._show_range_attempt)
        lookup.last_sign_found.connect(self._loop_sign)
        lookup.clip_recognised.connect(self._on_clip_recognised)
        self.scanner.range_scanned.connect(self._add_segments)
        phrase_panel.message_posted.connect(self.status_line.show_message)
        phrase_panel.warning_posted.connect(self.status_line.show_warning)
        phrase_panel.lookup_started.connect(lookup.cancel_lookup)
        phrase_panel.sign_selected.connect(self._loop_sign)
        phrase_panel.sign_selected.connect(self.scanner.schedule_scan)
        phrase_panel.split_button.clicked.connect(self._on_split_clicked)
        phrase_panel.timeline.edge_dragged.connect(view.player.pause_at)

    def set_services(self, services: WindowServices) -> None:
        self._lookup.tasks.services = self.scanner.tasks.services = services

    def open_clip(self, load_clip: Callable[[CancellationToken], OpenClip], name: str) -> None:
        """Call `load_clip` off the GUI thread, and show its result under `name`."""

        def show_clip(clip: OpenClip) -> None:
            self.view.preview.set_overlay(badge=name)
            self._show_clip(clip)

        self.close_clip()
        name = self.fontMetrics().elidedText(
            name, Qt.TextElideMode.ElideMiddle, MAX_BADGE_WIDTH_PIXELS
        )
        self.view.preview.set_overlay(message=name)
        self._lookup.tasks.submit_task(lambda task: load_clip(task.cancellation_token), show_clip)

    def close_clip(self) -> None:
        """Cancel all tasks for the clip, and release its frames."""
        self.clip = self._marked_range = self._range_attempt = None
        self._lookup.set_clip(None)
        self.view.set_clip(None)
        self._set_timeline_open(is_open=False)
        self.phrase_panel.timeline.remove_segments(keep_edited=False)
        self.status_line.show_message("")
        self._set_controls_enabled(enabled=False)

    def event(self, event: QEvent) -> bool:
        """Take the keys of `TransportBar.find_key_handler` while the focus is in this page."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress)
            and (
                handler := self.view.transport_bar.find_key_handler(
                    QKeySequence(event.keyCombination())
                )
            )
        ):
            if event.type() == QEvent.Type.KeyPress:
                handler()
            event.accept()
            return True
        return super().event(event)

    def _set_controls_enabled(self, *, enabled: bool) -> None:
        for control in (self.look_up_button, self.start_button, self.end_button, self.phrase_panel):
            control.setEnabled(enabled)

    def _show_clip(self, clip: OpenClip) -> None:
        self.clip = clip
        is_long = clip.duration_seconds > MAX_SHORT_CLIP_SECONDS
        self.view.set_clip(clip, LONG_CLIP_VIEW_SECONDS if is_long else clip.duration_seconds)
        self._lookup.set_clip(clip)
        self._set_controls_enabled(enabled=True)
        self.wide_button.setChecked(
            clip.is_from_screen or clip.duration_seconds > MAX_NARROW_CLIP_SECONDS
        )
        self.view.filmstrip.setFocus()
        if is_long or not (clip.path or clip.is_from_screen):
            self._set_timeline_open(is_open=True)
        if is_long:
            self.status_line.show_message(
                self.tr("Pause on a sign and press Look up, or choose it under the timeline.")
            )
        elif clip.path:
            self._marked_range = 0, clip.duration_seconds
            self._lookup.look_up_clip()
        else:
            self._lookup.recognise_clip(then_look_up_last_sign=clip.is_from_screen)

    def _on_region_changed(self) -> None:
        """Track again, and repeat the lookup, in the new region."""
        if (clip := self.clip) is None:
            return
        self._lookup.set_clip(clip, self.view.preview.region)
        self.phrase_panel.timeline.remove_segments(keep_edited=True)
        self._range_attempt = None
        self.view.update_picture()
        if self._marked_range == (0, clip.duration_seconds):
            self._lookup.look_up_clip()
        elif self._marked_range:
            self._lookup.look_up_range(self._marked_range)
        elif clip.duration_seconds <= MAX_SHORT_CLIP_SECONDS:
            self._lookup.recognise_clip(then_look_up_last_sign=True)
        else:
            self.scanner.schedule_scan()

    def _mark_edge(self, edge: int) -> None:
        assert self.clip is not None
        time_seconds = self.view.player.position_seconds
        if self.phrase_panel.move_selected_edge(edge, time_seconds):
            return
        view_start, view_end = self.view.time_view.time_range
        start, end = self._marked_range or (time_seconds, time_seconds)
        if edge == START_EDGE:
            start = time_seconds
            if not 0 < end - start <= MAX_MARKED_SECONDS:
                end = min(max(view_end, start), start + MAX_SHORT_CLIP_SECONDS)
        else:
            end = time_seconds
            if not 0 < end - start <= MAX_MARKED_SECONDS:
                start = max(min(view_start, end), end - MAX_SHORT_CLIP_SECONDS)
        self._marked_range = start, end
        self._range_attempt = None
        self.view.show_ranges(self._marked_range, None)
        self._lookup.look_up_range(self._marked_range)

    def _look_up_at_playhead(self) -> None:
        self.view.player.set_playing(playing=False)
        self.phrase_panel.timeline.clear_selection()
        self._lookup.look_up_last_sign(self.view.player.position_seconds)

    def _show_range_attempt(self, attempt: Attempt) -> None:
        self._range_attempt = attempt
        start, end = self._publish_attempt(attempt)
        self.view.show_ranges(self._marked_range, (start, end))
        if self.view.player.position_seconds == 0 and not self.view.player.clock.is_playing:
            self.view.player.seek((start + end) / 2)

    def _loop_sign(self, attempt: Attempt) -> None:
        sign_range = self._publish_attempt(attempt)
        self.view.show_ranges(sign_range, sign_range)
        self.view.player.seek(sign_range[0])
        self.view.player.set_playing(playing=True)

    def _publish_attempt(self, attempt: Attempt) -> TimeRange:
        start, end = attempt.sign.start_seconds, attempt.sign.end_seconds
        text = (
            self.tr("Drag its edges, or press {key} to correct its gloss.")
            if self.phrase_panel.timeline.selected_button
            else self.tr("Looked up {start} to {end}. To change that, mark a start and an end.")
        )
        key = ActionId.CORRECT_GLOSS.shortcuts[0]
        self.status_line.show_message(
            text.format(start=format_time(start), end=format_time(end), key=key)
        )
        self.attempt_captured.emit(attempt)
        return start, end

    def _add_segments(self, scanned: ScannedRange) -> None:
        self.phrase_panel.timeline.add_segments(scanned.segments, scanned.part, scanned.time_range)
        self.view.update_picture()

    def _on_clip_recognised(self, segments: list[RecognisedSegment]) -> None:
        is_replay = bool(self.clip and self.clip.is_from_screen)
        if has_multiple_signs(segments) or (is_replay and len(segments) > 1):
            self._set_timeline_open(is_open=True)
        if segments and self.phrase_panel.split_button.isChecked():
            self.status_line.show_message(
                self.tr("Found %n sign(s). Choose one to look it up.", "", len(segments))
            )

    def _on_split_clicked(self, checked: bool) -> None:
        self._set_timeline_open(is_open=checked)
        if not checked and self._range_attempt:
            self._lookup.cancel_lookup()
            self._show_range_attempt(self._range_attempt)

    def _set_timeline_open(self, *, is_open: bool) -> None:
        self.phrase_panel.split_button.setChecked(is_open)
        self.scanner.set_enabled(enabled=is_open)
        if not is_open:
            self.phrase_panel.timeline.clear_selection()

    def _update_timeline_hint(self) -> None:
        self.phrase_panel.timeline.set_hint(
            self.tr("Zoom in to find the signs") if self.scanner.is_view_too_long else ""
        )
