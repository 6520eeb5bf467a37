"""Actions that create, fill, rename and delete word lists, and edit their rows."""

from collections.abc import Callable, Sequence
from typing import Literal

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from signseek.gui.core.services import WindowServices
from signseek.gui.entry_picker import EntryPickerDialog
from signseek.gui.widgets.controls import create_combo_box, create_line_edit, set_combo_items
from signseek.gui.widgets.dialogs import PromptDialog
from signseek_engine.lexicon.database import Transaction
from signseek_engine.lexicon.edits import word_lists
from signseek_engine.lexicon.queries.summaries import (
    WordList,
    WordListItem,
    read_entry_ids_by_word,
    read_word_lists,
)
from signseek_engine.metadata.glosses import normalise_text, parse_word_list
from signseek_engine.search.service import SearchResult

EntryIdsByWord = dict[str, int | None]


def prompt_new_list(
    page: QWidget, services: WindowServices, on_created: Callable[[int], object]
) -> None:
    name_field = create_line_edit(
        QCoreApplication.translate("WordListActions", "Name"),
        QCoreApplication.translate("WordListActions", "Name, such as Unit 3"),
    )
    words_field = _create_words_field()
    if not PromptDialog(
        page,
        QCoreApplication.translate("WordListActions", "New list"),
        QCoreApplication.translate(
            "WordListActions", "Type or paste the words, on lines or with commas between."
        ),
        QCoreApplication.translate("WordListActions", "Make the list"),
        [name_field, words_field],
    ).run_modal():
        return
    name = name_field.text().strip() or QCoreApplication.translate("WordListActions", "New list")
    words = parse_word_list(words_field.toPlainText())

    def create_list(transaction: Transaction, entry_ids: EntryIdsByWord) -> int:
        list_id = word_lists.add_word_list(transaction, name)
        word_lists.add_words_to_list(transaction, list_id, words, entry_ids)
        return list_id

    def submit_list(entry_ids: EntryIdsByWord) -> None:
        services.submit_edit(
            QCoreApplication.translate("WordListActions", "Make the list “{name}”").format(
                name=name
            ),
            lambda transaction: create_list(transaction, entry_ids),
            on_created,
        )

    _resolve_ambiguous_words(page, services, words, submit_list)


def prompt_add_words(page: QWidget, services: WindowServices, word_list: WordList) -> None:
    words_field = _create_words_field()
    if not PromptDialog(
        page,
        QCoreApplication.translate("WordListActions", "Add words"),
        QCoreApplication.translate(
            "WordListActions", "Type or paste the words, on lines or with commas between."
        ),
        QCoreApplication.translate("WordListActions", "Add"),
        [words_field],
    ).run_modal():
        return
    words = parse_word_list(words_field.toPlainText())

    def submit_words(entry_ids: EntryIdsByWord) -> None:
        services.submit_edit(
            QCoreApplication.translate("WordListActions", "Add to “{name}”").format(
                name=word_list.name
            ),
            lambda transaction: word_lists.add_words_to_list(
                transaction, word_list.id, words, entry_ids
            ),
        )

    _resolve_ambiguous_words(page, services, words, submit_words)


def prompt_edit_word(page: QWidget, services: WindowServices, item: WordListItem) -> None:
    """Prompt for a new word, and link the item to that word's entry."""
    word_field = create_line_edit(QCoreApplication.translate("WordListActions", "Word"))
    word_field.setText(item.word)
    text = QCoreApplication.translate("WordListActions", "The row is linked to this word's entry:")
    if not PromptDialog(
        page,
        QCoreApplication.translate("WordListActions", "Edit the word"),
        text,
        QCoreApplication.translate("WordListActions", "Save"),
        [word_field],
    ).run_modal():
        return
    if (word := normalise_text(word_field.text())) == item.word:
        return

    def link_word(candidate_ids: list[int]) -> None:
        if item.entry_id in candidate_ids:
            _submit_item_update(services, item, word, item.entry_id)
        elif len(candidate_ids) <= 1:
            _submit_item_update(services, item, word, next(iter(candidate_ids), None))
        elif (dialog := _create_word_dialog(page, services, word, candidate_ids)).run_modal():
            _submit_item_update(services, item, word, dialog.selected_entry_id)

    services.submit_read(lambda lexicon: read_entry_ids_by_word(lexicon, [word])[word], link_word)


def prompt_link_entry(page: QWidget, services: WindowServices, item: WordListItem) -> None:
    text = QCoreApplication.translate(
        "WordListActions", "Which entry does “{word}” mean in this list?"
    ).format(word=item.word)
    dialog = EntryPickerDialog(
        page,
        services,
        text,
        item.word,
        QCoreApplication.translate("WordListActions", "No entry: it is missing from the lexicon"),
    )
    if dialog.run_modal():
        _submit_item_update(services, item, item.word, dialog.selected_entry_id)


def submit_list_item_move(
    services: WindowServices, items: Sequence[WordListItem], direction: Literal[-1, 1]
) -> None:
    if item_ids := [item.id for item in items]:
        services.submit_edit(
            QCoreApplication.translate("WordListActions", "Reorder a list"),
            lambda transaction: word_lists.move_list_items(transaction, item_ids, direction),
        )


def prompt_save_as_list(
    page: QWidget, services: WindowServices, hits: Sequence[SearchResult]
) -> None:
    name_field = create_line_edit(
        QCoreApplication.translate("WordListActions", "Name"),
        QCoreApplication.translate("WordListActions", "Name, such as Unit 3"),
    )
    text = QCoreApplication.translate(
        "WordListActions", "Make a list of %Ln entry(ies):", "", len(hits)
    )
    if PromptDialog(
        page,
        QCoreApplication.translate("WordListActions", "Save as a list"),
        text,
        QCoreApplication.translate("WordListActions", "Make the list"),
        [name_field],
    ).run_modal():
        name = name_field.text().strip() or QCoreApplication.translate(
            "WordListActions", "New list"
        )
        entry_ids = [hit.entry_id for hit in hits]
        services.submit_edit(
            QCoreApplication.translate("WordListActions", "Make the list “{name}”").format(
                name=name
            ),
            lambda transaction: word_lists.add_entries_to_list(
                transaction, word_lists.add_word_list(transaction, name), entry_ids
            ),
            lambda _: services.undoable_message_posted.emit(
                QCoreApplication.translate("WordListActions", "Made the list “{name}”.").format(
                    name=name
                )
            ),
        )


def prompt_add_entries_to_list(
    page: QWidget, services: WindowServices, hits: Sequence[SearchResult]
) -> None:
    def prompt_for_list(existing_lists: list[WordList]) -> None:
        list_combo = create_combo_box(QCoreApplication.translate("WordListActions", "List"))
        name_field = create_line_edit(
            QCoreApplication.translate("WordListActions", "Name of the new list"),
            QCoreApplication.translate("WordListActions", "Name of the new list"),
        )
        own_items = [(item.name, item.id) for item in existing_lists if not item.is_starter_lesson]
        starter_items = [(item.name, item.id) for item in existing_lists if item.is_starter_lesson]
        set_combo_items(
            list_combo,
            [
                *reversed(own_items),
                (QCoreApplication.translate("WordListActions", "A new list"), None),
                *starter_items,
            ],
        )
        list_combo.setCurrentIndex(0)
        list_combo.currentIndexChanged.connect(
            lambda: name_field.setEnabled(not list_combo.currentData())
        )
        name_field.setEnabled(not own_items)
        dialog = PromptDialog(
            page,
            QCoreApplication.translate("WordListActions", "Add to a list"),
            QCoreApplication.translate("WordListActions", "Which list?"),
            QCoreApplication.translate("WordListActions", "Add"),
            [list_combo, name_field],
        )
        if name_field.isEnabled():  # in `list_combo`, a typed name would select a starter lesson
            name_field.setFocus()
        if not dialog.run_modal():
            return
        list_id = list_combo.currentData()
        name = (
            list_combo.currentText()
            if list_id
            else name_field.text().strip()
            or QCoreApplication.translate("WordListActions", "New list")
        )
        entry_ids = [hit.entry_id for hit in hits]
        services.submit_edit(
            QCoreApplication.translate("WordListActions", "Add to “{name}”").format(name=name),
            lambda transaction: word_lists.add_entries_to_list(
                transaction, list_id or word_lists.add_word_list(transaction, name), entry_ids
            ),
            lambda _: services.undoable_message_posted.emit(
                QCoreApplication.translate("WordListActions", "Added to “{name}”.").format(
                    name=name
                )
            ),
        )

    services.submit_read(read_word_lists, prompt_for_list)


def prompt_rename_list(page: QWidget, services: WindowServices, word_list: WordList) -> None:
    name_field = create_line_edit(QCoreApplication.translate("WordListActions", "Name"))
    name_field.setText(word_list.name)
    if PromptDialog(
        page,
        QCoreApplication.translate("WordListActions", "Rename"),
        QCoreApplication.translate("WordListActions", "The list's new name:"),
        QCoreApplication.translate("WordListActions", "Rename"),
        [name_field],
    ).run_modal():
        name = name_field.text()
        services.submit_edit(
            QCoreApplication.translate("WordListActions", "Rename “{name}”").format(
                name=word_list.name
            ),
            lambda transaction: word_lists.rename_word_list(transaction, word_list.id, name),
        )


def submit_list_deletion(services: WindowServices, word_list: WordList) -> None:
    services.submit_edit(
        QCoreApplication.translate("WordListActions", "Delete the list “{name}”").format(
            name=word_list.name
        ),
        lambda transaction: word_lists.delete_word_list(transaction, word_list.id),
        lambda _: services.undoable_message_posted.emit(
            QCoreApplication.translate(
                "WordListActions", "Deleted “{name}”. Its signs are still there."
            ).format(name=word_list.name)
        ),
    )


def submit_list_item_removal(services: WindowServices, items: Sequence[WordListItem]) -> None:
    services.submit_edit(
        QCoreApplication.translate("WordListActions", "Remove from a list"),
        lambda transaction: word_lists.remove_list_items(transaction, [item.id for item in items]),
    )


def _submit_item_update(
    services: WindowServices, item: WordListItem, word: str, entry_id: int | None
) -> None:
    services.submit_edit(
        QCoreApplication.translate("WordListActions", "Edit “{word}” in a list").format(
            word=item.word
        ),
        lambda transaction: word_lists.update_list_item(transaction, item.id, word, entry_id),
    )


def _resolve_ambiguous_words(
    page: QWidget,
    services: WindowServices,
    words: Sequence[str],
    on_resolved: Callable[[EntryIdsByWord], object],
) -> None:
    """Prompt for the entry of each word that has several. Cancelling skips the remaining words."""

    def prompt_for_entries(candidate_ids_by_word: dict[str, list[int]]) -> None:
        entry_ids: EntryIdsByWord = {}
        for word, candidate_ids in candidate_ids_by_word.items():
            if len(candidate_ids) > 1:
                dialog = _create_word_dialog(page, services, word, candidate_ids)
                dialog.cancel_button.setText(
                    QCoreApplication.translate(
                        "WordListActions", "Use the first entry for the rest"
                    )
                )
                if not dialog.run_modal():
                    break
                entry_ids[word] = dialog.selected_entry_id
        on_resolved(entry_ids)

    services.submit_read(lambda lexicon: read_entry_ids_by_word(lexicon, words), prompt_for_entries)


def _create_word_dialog(
    page: QWidget, services: WindowServices, word: str, candidate_ids: list[int]
) -> EntryPickerDialog:
    text = QCoreApplication.translate(
        "WordListActions",
        "“{word}” has %Ln entry(ies). Which one does this list mean?",
        "",
        len(candidate_ids),
    ).format(word=word)
    return EntryPickerDialog(
        page,
        services,
        text,
        word,
        QCoreApplication.translate("WordListActions", "No entry: it is missing from the lexicon"),
        candidate_ids,
    )


def _create_words_field() -> QPlainTextEdit:
    field = QPlainTextEdit()
    field.setAccessibleName(QCoreApplication.translate("WordListActions", "Words"))
    field.setTabChangesFocus(True)
    return field
