"""The page that adds signs from the camera or a video file, singly or from a queue."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import Signal

from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.editor.credit_fields import CreditForm
from signseek.gui.pages.base import BasePage
from signseek.gui.playback.player import PlayerWidget
from signseek.gui.widgets.controls import (
    create_button,
    create_label,
    create_line_edit,
    create_row_layout,
)
from signseek.gui.widgets.submit_guard import connect_submit
from signseek.painting.animation import Animation
from signseek.painting.animation_loading import create_attempt_animation
from signseek_engine.clips.attempt import Attempt
from signseek_engine.clips.recording import Recording, create_recording_from_attempt
from signseek_engine.lexicon.edits.examples import NewExample, add_recorded_example
from signseek_engine.metadata.glosses import make_gloss_key
from signseek_engine.search.service import SearchResult
from signseek_engine.util.filesystem import sanitise_file_name


@dataclass(frozen=True)
class RecordingTarget:
    """A sign to record, identified by a gloss, an existing entry or a word list item."""

    gloss: str = ""
    entry_id: int | None = None
    list_item_id: int | None = None


class RecordSignPage(BasePage):
    queue_finished = Signal(str)  # summary message
    lookalike_activated = Signal(object)  # SearchResult

    def __init__(self, services: WindowServices) -> None:
        super().__init__(shows_camera=True)
        self._services = services
        self._prepare_task = LatestTaskHandle()
        self._lookalike_task = LatestTaskHandle()
        self._queue: Sequence[RecordingTarget] = []
        self._queue_index = self._saved_count = 0
        self._recording: Recording | None = None
        self._file_name = ""
        self._has_unsaved_attempt = False
        self._lookalike: SearchResult | None = None
        self.gloss_field = create_line_edit(self.tr("Gloss"), self.tr("Gloss"))
        self.credit_form = CreditForm(services.settings)
        self.player = PlayerWidget(services.settings, services.render_worker)
        self.warning_label = create_label(role="notice", wrap=True)
        self.show_lookalike_button = create_button(self.tr("See it"))
        self.retake_button = create_button(self.tr("Retake"))
        self.skip_button = create_button(self.tr("Skip"))
        self.save_button = create_button(self.tr("Save"), "primary")

        self.gloss_field.textChanged.connect(self._update_widgets)
        self.gloss_field.returnPressed.connect(self.save_button.click)
        self.show_lookalike_button.clicked.connect(
            lambda: self.lookalike_activated.emit(self._lookalike)
        )
        self.retake_button.clicked.connect(self._discard_recording)
        connect_submit(self.skip_button, services, self._advance_queue)
        connect_submit(self.save_button, services, self._save_recording)
        for button in (self.retake_button, self.skip_button, self.save_button):
            self.header_layout.addWidget(button)
        warning_layout = create_row_layout(self.warning_label, self.show_lookalike_button)
        warning_layout.setStretch(0, 1)
        self.body_layout.addLayout(create_row_layout(self.gloss_field, self.credit_form))
        self.body_layout.addLayout(warning_layout)
        self.body_layout.addWidget(self.player, 1)

    def start_queue(self, queue: Sequence[RecordingTarget]) -> None:
        self._queue = queue
        self._queue_index = 0
        self._saved_count = 0
        self._show_current_target()

    def handle_attempt(self, attempt: Attempt, is_deliberate: bool) -> None:
        """Prepare `attempt` for saving and check the lexicon for a lookalike.

        An unsaved attempt is replaced only if `is_deliberate`, since auto-capture also fires when
        the user reaches for the keyboard.
        """
        if self._has_unsaved_attempt and not is_deliberate:
            return
        self._discard_recording()
        self._has_unsaved_attempt = True
        self._file_name = sanitise_file_name(attempt.source.path.name) if attempt.source else ""
        self.player.set_animation(None, self.tr("Preparing the video…"))
        self._update_widgets()
        self._lookalike_task.replace_task(
            self._services.submit_search(
                lambda search_service: search_service.find_likely_duplicate(attempt.sign),
                self._on_lookalike_checked,
            )
        )
        self._prepare_task.replace_task(
            self._services.job_worker.submit_task(
                lambda _: (
                    create_recording_from_attempt(attempt),
                    create_attempt_animation(attempt),
                ),
                lambda prepared: self._on_recording_prepared(*prepared),
                self._on_recording_failed,
            )
        )

    def _show_current_target(self) -> None:
        target = self._queue[self._queue_index]
        target_count = len(self._queue)
        template = (
            self.tr("Record: {gloss} ({number} of {count})")
            if target_count > 1
            else self.tr("Record: {gloss}")
        )
        heading = template.format(
            gloss=target.gloss, number=self._queue_index + 1, count=target_count
        )
        self.heading_label.set_full_text(heading if target.gloss else self.tr("Add a sign"))
        self.gloss_field.setText(target.gloss)
        self.gloss_field.setReadOnly(target.entry_id is not None)
        self.skip_button.setVisible(target_count > 1)
        self._discard_recording()

    def _discard_recording(self) -> None:
        self._prepare_task.replace_task(None)
        self._lookalike_task.replace_task(None)
        self._recording = None
        self._lookalike = None
        self._has_unsaved_attempt = False
        self.player.set_animation(
            None, self.tr("Make the sign at the camera, or open a video of it.")
        )
        self._update_widgets()

    def _on_recording_prepared(self, recording: Recording, animation: Animation) -> None:
        self._recording = recording
        self.player.set_animation(animation)
        self._update_widgets()
        (self.save_button if self.save_button.isEnabled() else self.gloss_field).setFocus()

    def _on_recording_failed(self, message: str) -> None:
        self._discard_recording()
        self._services.message_posted.emit(message)

    def _on_lookalike_checked(self, lookalike: SearchResult | None) -> None:
        self._lookalike = lookalike
        self._update_widgets()

    def _update_widgets(self) -> None:
        lookalike = self._lookalike
        gloss = self.gloss_field.text()
        has_different_gloss = lookalike is not None and make_gloss_key(
            lookalike.gloss
        ) != make_gloss_key(gloss)
        if lookalike and has_different_gloss:
            self.warning_label.setText(
                self.tr("This looks like “{gloss}”, which is in the lexicon already.").format(
                    gloss=lookalike.gloss
                )
            )
        self.warning_label.setVisible(has_different_gloss)
        self.show_lookalike_button.setVisible(has_different_gloss)
        self.retake_button.setEnabled(self._has_unsaved_attempt)
        self.save_button.setEnabled(self._recording is not None and bool(gloss.strip()))

    def _save_recording(self) -> None:
        if self._recording is None:
            return
        target = self._queue[self._queue_index]
        gloss = self.gloss_field.text()
        example = NewExample(self._recording, self._file_name, self.credit_form.save_as_default())

        def handle_saved(_: object) -> None:
            if self._recording is example.recording:
                self._saved_count += 1
                self._advance_queue()

        self._services.submit_edit(
            self.tr("Add a video of “{gloss}”").format(gloss=gloss),
            lambda transaction: add_recorded_example(
                transaction, example, gloss, target.entry_id, target.list_item_id
            ),
            handle_saved,
        )

    def _advance_queue(self) -> None:
        if self._queue_index + 1 < len(self._queue):
            self._queue_index += 1
            self._show_current_target()
            return
        single_message = self.tr("Saved “{gloss}”. It can be looked up now.").format(
            gloss=self.gloss_field.text().strip()
        )
        queue_message = self.tr("Saved {saved_count} of %n sign(s).", "", len(self._queue)).format(
            saved_count=self._saved_count
        )
        self._discard_recording()
        self.queue_finished.emit(queue_message if len(self._queue) > 1 else single_message)
