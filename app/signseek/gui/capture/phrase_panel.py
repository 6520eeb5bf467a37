"""The buttons of the phrase timeline, and the lookup, correction and export of its signs."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from signseek.gui.capture.clip_tasks import ClipTasks
from signseek.gui.capture.phrase_timeline import PhraseTimelineWidget, SegmentButton
from signseek.gui.capture.time_view import TimeView
from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.worker import BackgroundWorker
from signseek.gui.entry_picker import EntryPickerDialog
from signseek.gui.lookup.attempt_saving import save_file_atomically
from signseek.gui.widgets.controls import create_button, create_row_layout
from signseek.gui.widgets.dialogs import PromptDialog, prompt_for_save_path
from signseek.gui.widgets.icons import create_labelled_button
from signseek.gui.widgets.shortcuts import bind_shortcuts, create_action_button
from signseek_engine.phrases.clip_features import PhraseClip
from signseek_engine.phrases.recogniser import UNKNOWN_GLOSS, RecognisedSegment


class PhrasePanel(QWidget):
    """The owner puts `timeline` in its own layout."""

    lookup_started = Signal()  # the owner cancels its other tasks
    sign_selected = Signal(object)  # an Attempt for one sign of the phrase
    message_posted = Signal(str)
    warning_posted = Signal(str)

    def __init__(self, worker: BackgroundWorker, tasks: ClipTasks, view: TimeView) -> None:
        super().__init__()
        self._worker = worker
        self._tasks = tasks
        self.timeline = PhraseTimelineWidget(view)
        self.split_button = create_button(self.tr("Show each sign"), checkable=True)
        self.split_button.setToolTip(self.tr("List the signs of a phrase on the timeline"))
        self.correct_button = create_action_button(ActionId.CORRECT_GLOSS, "edit")
        self.export_button = create_labelled_button("export", self.tr("Export to ELAN…"))
        row = create_row_layout(self.split_button, self.correct_button, self.export_button)
        row.setSpacing(4)
        self.setLayout(row)

        bind_shortcuts(self.correct_button, ActionId.CORRECT_GLOSS, self.correct_button.click)
        self.split_button.toggled.connect(self._update_widgets)
        self.correct_button.clicked.connect(self._correct_gloss)
        self.export_button.clicked.connect(self._export_elan_file)
        self.timeline.segments_changed.connect(self._update_widgets)
        self.timeline.segment_selected.connect(self._look_up_segment)
        self.timeline.segment_edited.connect(self._look_up_edited_segment)
        self.timeline.correction_requested.connect(self._correct_gloss)
        self._update_widgets()

    def move_selected_edge(self, edge: int, time_seconds: float) -> bool:
        """Move `edge` of the selected segment. Return False if none is selected."""
        if button := self.timeline.selected_button:
            self.timeline.move_edge(button, edge, time_seconds)
            self._look_up_edited_segment(button)
        return button is not None

    def confirm_discard_corrections(self) -> bool:
        """Return whether the clip may be closed. Prompt only if a correction is not exported."""
        if not self.timeline.has_unexported_edits:
            return True
        text = self.tr(
            "This closes the video and discards your corrections to its signs. "
            "To keep them, cancel and choose Export to ELAN."
        )
        return PromptDialog(
            self.window(), self.tr("Discard corrections?"), text, self.tr("Discard")
        ).run_modal()

    def _update_widgets(self) -> None:
        is_open = self.split_button.isChecked()
        self.timeline.setVisible(is_open)
        self.correct_button.setEnabled(self.timeline.selected_button is not None)
        self.export_button.setEnabled(is_open and bool(self.timeline.segment_buttons))

    def _look_up_segment(self, segment_button: SegmentButton) -> None:
        part, sign = segment_button.part, segment_button.segment.sign
        self._update_widgets()
        self.lookup_started.emit()
        self._tasks.submit_task(lambda _: part.create_attempt(sign), self.sign_selected.emit)

    def _look_up_edited_segment(self, segment_button: SegmentButton) -> None:
        track = segment_button.part.track
        edge_times = segment_button.edge_times

        def replace_segment(segment: RecognisedSegment) -> None:
            previous = segment_button.segment
            self.timeline.replace_segment(
                segment_button,
                replace(
                    segment,
                    assigned_gloss=previous.assigned_gloss,
                    spelled_word=previous.spelled_word,
                ),
            )
            segment_button.click()

        self.lookup_started.emit()
        self._tasks.submit_recognition(
            lambda recogniser, _: recogniser.recognise_time_range(
                PhraseClip.from_track(track), *edge_times
            ),
            replace_segment,
        )

    def _correct_gloss(self) -> None:
        button = self.timeline.selected_button
        if button is None or self._tasks.services is None:
            return
        dialog = EntryPickerDialog(
            self,
            self._tasks.services,
            self.tr("Which sign is this? Choose one of its closest matches, or find any entry."),
            "",
            self.tr("? (not in this lexicon)"),
            suggested_form_ids=[match.form_id for match in button.segment.matches],
        )
        # The dialog's event loop may have closed the clip, as when a screen capture fails.
        if dialog.run_modal() and button in self.timeline.segment_buttons:
            gloss = dialog.selected_entry.text.gloss if dialog.selected_entry else UNKNOWN_GLOSS
            self.timeline.replace_segment(button, replace(button.segment, assigned_gloss=gloss))

    def _export_elan_file(self) -> None:
        video_path = self.timeline.segment_buttons[0].part.clip.path
        buttons = list(self.timeline.segment_buttons)
        segments = [button.segment for button in buttons]

        def write_document(path: Path) -> None:
            # Imported lazily, because most users never need the ELAN library.
            from signseek_engine.phrases.elan_writer import build_elan_document

            save_file_atomically(build_elan_document(segments, video_path), path)

        def mark_exported(path: Path) -> None:
            for button, segment in zip(buttons, segments, strict=True):
                button.exported_segment = segment
            self.message_posted.emit(self.tr("Saved as {name}.").format(name=path.name))

        suggested_path = (video_path or Path.home() / self.tr("signs")).with_suffix(".eaf")
        if path := prompt_for_save_path(
            self, self.tr("Export to ELAN"), self.tr("ELAN file"), suggested_path
        ):
            self._worker.submit_task(
                lambda _: write_document(path),
                lambda _: mark_exported(path),
                self.warning_posted.emit,
            )
