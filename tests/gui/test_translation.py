import re
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QCoreApplication, QLocale, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QTabBar,
    QWidget,
)

from signseek.gui.core import translation
from signseek.gui.import_export.flagged_clips_dialog import FlaggedClipsDialog
from signseek.gui.import_export.import_actions import open_import_preview
from signseek.gui.playback.animation_view import AnimationView
from signseek.gui.widgets.controls import ElidedLabel
from tests.support.gui_helpers import wait_until_idle
from tools import translations
from tools.page_tour import visit_pages

LEXICON_WORDS = {"circle", "open", "wave", "own", "SignSeek"}
# A tooltip's shortcut, markup, the engine's default credit, and the German of Qt's tab bar.
IGNORED_TEXT_PATTERN = re.compile(r"\([^()]*\)$|<[^>]+>|Signer not named|Nach \w+ scrollen")
TRANSLATED_TEXT_PATTERN = re.compile(r"⟦[^⟦⟧]*⟧")


@pytest.fixture
def _install_pseudo_catalogue(qapp, tmp_path, monkeypatch):
    """Extract, translate and install a catalogue, so a label that lupdate misses is found too."""
    path = tmp_path / "signseek_de.ts"
    translations.extract_labels(path)
    tree = ElementTree.parse(path)
    for message in tree.iter("message"):
        for element in list(message.iter("numerusform")) or [message.find("translation")]:
            element.text = f"⟦{message.findtext('source')}⟧"
    tree.write(path, encoding="utf-8")
    translations.compile_catalogues([path])
    monkeypatch.setattr(translation, "TRANSLATIONS_DIRECTORY", tmp_path)
    translators = translation.install_translators(qapp, QLocale("de"))
    yield
    for translator in translators:
        qapp.removeTranslator(translator)


def list_widget_texts(widget):
    texts = [widget.toolTip(), widget.accessibleName(), widget.windowTitle()]
    match widget:
        case ElidedLabel():
            texts.append(widget.full_text)
        case QLabel() | QAbstractButton():
            texts.append(widget.text())
        case QLineEdit():
            texts.append(widget.placeholderText())
        case QComboBox():
            texts += map(widget.itemText, range(widget.count()))
        case QTabBar():
            texts += map(widget.tabText, range(widget.count()))
        case AnimationView():
            texts += [widget.placeholder, widget.animation.tag if widget.animation else ""]
        case QHeaderView() if widget.isVisible():
            model = widget.model()
            texts += [
                model.headerData(index, Qt.Orientation.Horizontal, Qt.ItemDataRole.DisplayRole)
                for index in range(widget.count())
            ]
    return texts


def has_untranslated_words(text, allowed_words):
    text = IGNORED_TEXT_PATTERN.sub("", text)
    while TRANSLATED_TEXT_PATTERN.search(text):
        text = TRANSLATED_TEXT_PATTERN.sub("", text)
    return bool(set(re.findall(r"[A-Za-z]{3,}", text)) - allowed_words)


def find_untranslated_texts(root, excluded_widgets=(), allowed_words=LEXICON_WORDS):
    texts = [action.text() for action in root.findChildren(QAction)]
    for widget in {root, *root.findChildren(QWidget)} - set(excluded_widgets):
        texts += list_widget_texts(widget)
    return {text for text in texts if has_untranslated_words(text, allowed_words)}


@pytest.mark.slow
@pytest.mark.usefixtures("_install_pseudo_catalogue")
def test_no_page_has_an_untranslated_label(qtbot, open_window, lexicon_path, tmp_path):
    window = open_window(lexicon=lexicon_path)
    engine_text_widgets = [
        window.download_controls.welcome_banner.message_label,
        window.browser.practice_page.answer_view.banner.detail_label,
        window.browser.practice_page.answer_view.comparison_view.feedback_label,
        window.browser.entry_page.form_text_label,
        window.study.session_page.card_view.instruction_label,
    ]
    untranslated_texts = set()
    for _ in visit_pages(window, "wave"):
        untranslated_texts |= find_untranslated_texts(window, engine_text_widgets)

    sheet_path = tmp_path / "own.csv"
    sheet_path.write_text("gloss,words\nwave,open\n")
    preview = open_import_preview(window, window.services, sheet_path)
    flagged_dialog = FlaggedClipsDialog(window, window.services)
    wait_until_idle(qtbot, window)
    sheet_words = LEXICON_WORDS | {"gloss", "words"}
    untranslated_texts |= find_untranslated_texts(preview, [preview.summary_label], sheet_words)
    untranslated_texts |= find_untranslated_texts(flagged_dialog)
    preview.reject()
    flagged_dialog.reject()
    assert not untranslated_texts, "\n".join(sorted(untranslated_texts))
    assert QCoreApplication.translate("QPlatformTheme", "Cancel") == "Abbrechen"


def test_english_plurals_follow_the_count():
    texts = [
        QCoreApplication.translate("LexiconPage", "%Ln entry(ies)", "", count)
        for count in (0, 1, 2)
    ]
    assert texts == ["0 entries", "1 entry", "2 entries"]


def test_plural_markers_are_expanded():
    assert translations.expand_english_plural("%n match(es) (is|are) in day(s) (estimated)") == (
        "%n match is in day (estimated)",
        "%n matches are in days (estimated)",
    )


@pytest.mark.slow
def test_english_catalogue_is_up_to_date(tmp_path):
    """If this fails, run `python -m tools.translations`."""
    path = tmp_path / translations.ENGLISH_CATALOGUE_PATH.name
    translations.write_english_catalogue(path)
    translations.compile_catalogues([path])
    compiled_path = translations.ENGLISH_CATALOGUE_PATH.with_suffix(".qm")
    assert path.with_suffix(".qm").read_bytes() == compiled_path.read_bytes()
