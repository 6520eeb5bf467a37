import pytest
from PySide6.QtCore import Qt

from signseek_engine.metadata.meaning import LabelledText, MeaningField
from signseek_engine.search.service import SearchResult
from tests.support.gui_helpers import click_and_wait, press_key, wait_until_idle
from tests.support.lexicons import read_entry_by_gloss
from tests.support.meanings import read_definition, read_senses
from tests.support.package_helpers import create_word_list, update_entry_fields


@pytest.mark.slow
def test_edited_meaning_is_shown_apart_from_model_labelled_text(qtbot, window):
    lexicon = window.services.lexicon
    entry = read_entry_by_gloss(lexicon, "right")
    entry_page, edit_page = window.browser.entry_page, window.editor.edit_page
    window.browser.open_entry(SearchResult(entry.id, entry.gloss, entry.forms[0].id))
    wait_until_idle(qtbot, window)
    assert entry_page.form_combo.itemText(1).startswith("direction")
    assert "the other index finger" in entry_page.form_text_label.text()

    click_and_wait(qtbot, window, entry_page.edit_button)
    edit_page.sense_field.line_edit.setText("true")
    edit_page.forms_tree.setCurrentItem(edit_page.forms_tree.topLevelItem(1))
    edit_page.text_form.meaning_fields[MeaningField.DEFINITION].line_edit.setText("<b>Ours.")
    click_and_wait(qtbot, window, window.top_bar.back_button)
    assert read_senses(lexicon, "right") == ["true", "direction", ""]
    assert read_definition(lexicon, "right") == LabelledText("<b>Ours.")
    text_labels = entry_page.meaning_panel.text_labels
    assert text_labels[False].text() == "<b>Ours."
    assert "Ours" not in text_labels[True].text()

    press_key(qtbot, window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert read_definition(lexicon, "right") == entry.meaning.definition


@pytest.mark.slow
def test_list_row_shows_entry_heading_and_notes_have_own_heading(qtbot, window):
    lexicon = window.services.lexicon
    create_word_list(lexicon, "Pronouns", "he")
    update_entry_fields(lexicon, "she", notes="Point at the person.")
    window.editor.show_word_lists_page()
    wait_until_idle(qtbot, window)
    assert window.editor.word_lists_page.word_table.topLevelItem(0).text(1) == "he / she / it"

    entry = read_entry_by_gloss(lexicon, "she")
    window.browser.open_entry(SearchResult(entry.id, entry.gloss))
    wait_until_idle(qtbot, window)
    page = window.browser.entry_page
    assert page.notes_heading_label.isVisible()
    assert page.notes_heading_label.y() < page.notes_label.y() < page.words_heading_label.y()
