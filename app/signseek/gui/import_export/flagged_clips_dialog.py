"""The dialog that confirms, moves or deletes the clips that do not look like their label."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QPushButton, QVBoxLayout, QWidget

from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.playback.animation_view import AnimationView
from signseek.gui.playback.clock import PlaybackClock
from signseek.gui.widgets.controls import (
    ElidedLabel,
    create_button,
    create_label,
    create_row_layout,
)
from signseek.gui.widgets.shortcuts import bind_shortcuts
from signseek.gui.widgets.submit_guard import connect_submit
from signseek.painting.animation import Animation
from signseek.painting.animation_loading import load_animation
from signseek_engine.lexicon.database import Lexicon, Transaction
from signseek_engine.lexicon.edits import examples
from signseek_engine.lexicon.queries.entries import Example, find_entry
from signseek_engine.lexicon.queries.flagged_examples import FlaggedExample, read_flagged_examples


class FlaggedClipsDialog(QDialog):
    def __init__(self, parent: QWidget, services: WindowServices) -> None:
        super().__init__(parent)
        self._services = services
        self._read_task = LatestTaskHandle()
        self.flagged_examples: list[FlaggedExample] = []
        self._max_clip_count = 0
        self.intro_label = create_label(
            self.tr(
                "These clips look much more like another entry than their own. They "
                "are not shown, matched or exported until you confirm or move them."
            ),
            wrap=True,
        )
        self.clip_list = QListWidget()
        self._panels = [_AnimationPanel(services) for _ in range(3)]
        self.confirm_button = create_button(self.tr("Confirm the label"))
        self.move_button = create_button(self.tr("Move to the other entry"))
        self.delete_button = create_button(self.tr("Delete the clip"), "danger")
        self.undo_button = create_button(ActionId.UNDO.text)
        self.close_button = create_button(self.tr("Close"), "primary")
        self.setWindowTitle(self.tr("Clips to confirm"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(980, 620)
        self.clip_list.setAccessibleName(self.tr("Clips to confirm"))
        self._build_layout()

        self.clip_list.currentRowChanged.connect(self._show_current_clip)
        self._connect_edit(self.confirm_button, self.tr("Confirm a clip"), examples.confirm_example)
        self._connect_edit(
            self.move_button, self.tr("Move a clip"), examples.move_example_to_lookalike
        )
        self._connect_edit(self.delete_button, self.tr("Delete a clip"), examples.delete_example)
        self.undo_button.setEnabled(False)
        connect_submit(self.undo_button, services, services.undo_edit)
        bind_shortcuts(self.undo_button, ActionId.UNDO, self.undo_button.click)
        self.close_button.clicked.connect(self.accept)
        services.lexicon_changed.connect(self._reload_clips)
        self.finished.connect(self._stop_loading)
        self._reload_clips()

    def _build_layout(self) -> None:
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.addWidget(create_label(self.windowTitle(), "section"))
        layout.addWidget(self.intro_label)
        layout.addWidget(self.clip_list, 1)
        panel_layout = QHBoxLayout()
        for panel in self._panels:
            panel_layout.addWidget(panel, 1)
        layout.addLayout(panel_layout, 2)
        edit_buttons = self.confirm_button, self.move_button, self.delete_button
        layout.addLayout(
            create_row_layout(*edit_buttons, None, self.undo_button, self.close_button)
        )
        self.close_button.setDefault(True)

    def _connect_edit(
        self, button: QPushButton, undo_text: str, edit: Callable[[Transaction, int], None]
    ) -> None:
        def submit_edit() -> None:
            if flagged := self._get_current_clip():
                self._services.submit_edit(
                    undo_text, lambda transaction: edit(transaction, flagged.example.id)
                )

        connect_submit(button, self._services, submit_edit)

    def _stop_loading(self) -> None:
        self._services.lexicon_changed.disconnect(self._reload_clips)
        self._read_task.replace_task(None)
        for panel in self._panels:
            panel.show_entry("", None)

    def _reload_clips(self) -> None:
        self._read_task.replace_task(
            self._services.submit_read(read_flagged_examples, self._show_clips)
        )

    def _show_clips(self, flagged_examples: list[FlaggedExample]) -> None:
        row = max(self.clip_list.currentRow(), 0)
        self.clip_list.blockSignals(True)
        self.clip_list.clear()
        self.flagged_examples = flagged_examples
        self.clip_list.addItems([flagged.display_text for flagged in flagged_examples])
        self.clip_list.setCurrentRow(min(row, len(flagged_examples) - 1))
        self.clip_list.blockSignals(False)
        self.intro_label.setText(
            self.tr(
                "These clips look much more like another entry than their own. They "
                "are not shown, matched or exported until you confirm or move them."
            )
            if flagged_examples
            else self.tr("No clip is waiting to be confirmed.")
        )
        # Each edit here removes one clip. Any further undo would revert the import itself.
        self._max_clip_count = max(self._max_clip_count, len(flagged_examples))
        self.undo_button.setEnabled(len(flagged_examples) < self._max_clip_count)
        if not flagged_examples:
            self.close_button.setFocus()
        self._show_current_clip()

    def _get_current_clip(self) -> FlaggedExample | None:
        return self.flagged_examples[row] if (row := self.clip_list.currentRow()) >= 0 else None

    def _show_current_clip(self) -> None:
        flagged = self._get_current_clip()
        self.confirm_button.setEnabled(flagged is not None)
        self.delete_button.setEnabled(flagged is not None)
        self.move_button.setEnabled(bool(flagged and flagged.lookalike_entry_id))
        for panel in self._panels:
            panel.show_entry("", None)
        if flagged:
            clip_panel, label_panel, lookalike_panel = self._panels
            clip_panel.show_entry(self.tr("This clip"), flagged.entry_id, example=flagged.example)
            label_panel.show_entry(
                self.tr("Its label: {gloss}").format(gloss=flagged.gloss), flagged.entry_id
            )
            if flagged.lookalike_entry_id:
                lookalike_panel.show_entry(
                    self.tr("The other entry: {lookalike_gloss}").format(
                        lookalike_gloss=flagged.lookalike_gloss
                    ),
                    flagged.lookalike_entry_id,
                    flagged.lookalike_form_id,
                )


class _AnimationPanel(QWidget):
    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self._services = services
        self._task = LatestTaskHandle()
        self._title_label = ElidedLabel("heading")
        self._view = AnimationView(clock=PlaybackClock(self), render_worker=services.render_worker)
        self._credit_label = ElidedLabel("small")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._title_label)
        layout.addWidget(self._view, 1)
        layout.addWidget(self._credit_label)

    def show_entry(
        self,
        title: str,
        entry_id: int | None,
        form_id: int | None = None,
        example: Example | None = None,
    ) -> None:
        """Play `example`, or else a form of the entry. Clear the panel if `entry_id` is None."""

        def load_entry_animation(lexicon: Lexicon, entry_id: int) -> Animation | None:
            entry = find_entry(lexicon, entry_id)
            form = entry.get_displayable_form(form_id) if entry else None
            return load_animation(lexicon, form, example) if form else None

        self._title_label.set_full_text(title)
        self._view.setAccessibleName(
            title or QCoreApplication.translate("AnimationPanel", "No clip")
        )
        self._play_animation(None)
        self._task.replace_task(None)
        if entry_id:
            load = partial(load_entry_animation, self._services.lexicon, entry_id)
            self._task.replace_task(self._services.submit_media_task(load, self._play_animation))

    def _play_animation(self, animation: Animation | None) -> None:
        self._view.set_animation(animation, "")
        self._view.clock.set_playing(playing=animation is not None)
        self._credit_label.set_full_text(animation.caption if animation else "")
