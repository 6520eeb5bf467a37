"""Writer for Anki decks, with a sign-to-gloss and a gloss-to-sign card per entry."""

import html
import itertools
import json
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import cv2
import genanki

from signseek_engine.clips.recording import compute_content_hash
from signseek_engine.errors import NoSignError
from signseek_engine.export.captions import (
    format_meaning_lines,
    format_sense_caption,
    format_words_caption,
)
from signseek_engine.export.exported_media import read_exported_media
from signseek_engine.export.selection import ExportEntry, ExportSelection
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.entries import Form
from signseek_engine.lexicon.schema import videos
from signseek_engine.metadata.glosses import normalise_text
from signseek_engine.util.arrays import ImageArray
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken
from signseek_engine.video.stripping import detect_suffix

# Returns the RGB frames of a form's animation with their durations in seconds, and a caption.
AnimationRenderer = Callable[[Form], tuple[Sequence[tuple[ImageArray, float]], str] | None]

_NOTE_TYPE_ID = 1_607_392_417  # arbitrary, but must never change
_NOTE_FIELD_NAMES = ["Gloss", "Sign", "Words", "Notes", "Credits"]
_SIGN_TEMPLATE = '{{Sign}}<div class="quiet">{{Credits}}</div>'
_GLOSS_TEMPLATE = '<div class="gloss" dir="auto">{{Gloss}}</div>'
_DETAILS_TEMPLATE = '<div dir="auto">{{Words}}</div><div dir="auto">{{Notes}}</div>'
_ANSWER_PREFIX_TEMPLATE = '{{FrontSide}}<hr id="answer">'
_CARD_CSS = """.card { font-family: sans-serif; font-size: 18px; text-align: center; }
.gloss { font-size: 36px; font-weight: 600; }
.quiet { font-size: 12px; opacity: 0.7; margin: 8px; }
img { border-radius: 10px; }"""
# Anki interprets `[sound:x]` and `[latex]` as directives, and MathJax interprets `\(`.
_MARKUP_ESCAPE_TABLE = str.maketrans({"[": "&#91;", "\\": "<span>\\</span>"})
_WEBP_ENCODE_PARAMETERS = [cv2.IMWRITE_WEBP_QUALITY, 70]


def write_anki_deck(
    selection: ExportSelection,
    output_path: Path,
    render_animation: AnimationRenderer,
    cancellation_token: CancellationToken = NULL_TOKEN,
) -> None:
    """Write `selection` as an `.apkg` archive.

    The archive is built here because genanki's writer needs all videos on disk at once.
    """
    deck_name = normalise_text(selection.title.replace(":", " "))  # `::` would create a subdeck
    deck = genanki.Deck(int(compute_content_hash(deck_name.encode())[:10], 16), deck_name)
    note_type = _build_note_type()
    with ZipFile(output_path, "w") as archive:
        media_writer = _AnkiMediaWriter(archive, selection.lexicon, render_animation)
        for position, export_entry in enumerate(selection.iter_entries(cancellation_token)):
            tags = [topic.replace(" ", "_") for topic in export_entry.entry.text.topics]
            # A stable GUID makes Anki update an existing note and keep its review history.
            guid = genanki.guid_for("SignSeek", export_entry.entry.key)
            deck.add_note(
                genanki.Note(
                    note_type,
                    _build_note_fields(export_entry, media_writer),
                    None,
                    tags,
                    guid,
                    position,
                )
            )
        archive.writestr(
            "media",
            json.dumps(
                {str(index): name for name, index in media_writer.indices_by_file_name.items()}
            ),
        )
        now = time.time()
        with closing(sqlite3.connect(":memory:")) as connection:
            genanki.Package(deck).write_to_db(
                connection.cursor(), now, itertools.count(int(now * 1000))
            )
            connection.commit()
            archive.writestr("collection.anki2", connection.serialize(), ZIP_DEFLATED)


class _AnkiMediaWriter:
    """Writes each media file to the archive as soon as it is read, named by its index."""

    def __init__(
        self, archive: ZipFile, lexicon: Lexicon, render_animation: AnimationRenderer
    ) -> None:
        self._archive = archive
        self._lexicon = lexicon
        self._render_animation = render_animation
        self.indices_by_file_name: dict[str, int] = {}

    def add_form_media(self, form: Form) -> tuple[str, str] | None:
        """Add the form's video or animation. Return its markup and credit, or None."""
        if form.examples and (video_hash := (example := form.examples[0]).video_hash):
            video = read_exported_media(self._lexicon, videos, video_hash)
            name = self._add_file(video, detect_suffix(video) or ".mp4")
            return f"[sound:{name}]", example.credit.display_text
        try:
            animation = self._render_animation(form)
        except NoSignError:  # a track from a package may contain no person
            animation = None
        if animation is None:
            return None
        frames, credit = animation
        return f'<img src="{self._add_file(_encode_webp_animation(frames), ".webp")}">', credit

    def _add_file(self, data: bytes, suffix: str) -> str:
        name = f"signseek-{compute_content_hash(data)[:24]}{suffix}"
        if name not in self.indices_by_file_name:
            self.indices_by_file_name[name] = len(self.indices_by_file_name)
            self._archive.writestr(str(self.indices_by_file_name[name]), data)
        return name


def _build_note_fields(export_entry: ExportEntry, media_writer: _AnkiMediaWriter) -> list[str]:
    media_items = [
        media_item
        for form in export_entry.illustrated_forms
        if (media_item := media_writer.add_form_media(form))
    ]
    credits = "\n".join(dict.fromkeys(credit for _, credit in media_items))
    sign_markup = " ".join(markup for markup, _ in media_items)
    entry = export_entry.entry
    # These share a field, because Anki does not update the notes of a changed note type.
    senses = dict.fromkeys(map(format_sense_caption, export_entry.illustrated_forms))
    lines = [format_words_caption(entry), *senses, *format_meaning_lines(entry.meaning)]
    texts = "\n".join(filter(None, lines)), entry.text.notes, credits or "No video yet."
    return [_to_html(entry.heading), sign_markup, *map(_to_html, texts)]


def _build_note_type() -> genanki.Model:
    """Build the note type. A note with an empty Sign field has only the "Gloss to sign" card."""
    cards = [
        {
            "name": "Sign to gloss",
            "qfmt": "{{#Sign}}" + _SIGN_TEMPLATE + "{{/Sign}}",
            "afmt": _GLOSS_TEMPLATE,
        },
        {"name": "Gloss to sign", "qfmt": _GLOSS_TEMPLATE, "afmt": _SIGN_TEMPLATE},
    ]
    templates = [
        card | {"afmt": _ANSWER_PREFIX_TEMPLATE + card["afmt"] + _DETAILS_TEMPLATE}
        for card in cards
    ]
    fields = [{"name": name} for name in _NOTE_FIELD_NAMES]
    return genanki.Model(_NOTE_TYPE_ID, "SignSeek sign", fields, templates, _CARD_CSS)


def _to_html(text: str) -> str:
    lines = (
        html.escape(normalise_text(line)).translate(_MARKUP_ESCAPE_TABLE)
        for line in text.split("\n")
    )
    return "<br>".join(lines)


def _encode_webp_animation(frames: Sequence[tuple[ImageArray, float]]) -> bytes:
    """Encode `frames` as WebP, which loops on the card. A video opens in a separate player."""
    animation = cv2.Animation()
    animation.frames = [cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) for pixels, _ in frames]
    animation.durations = [round(seconds * 1000) for _, seconds in frames]
    return cv2.imencodeanimation(".webp", animation, _WEBP_ENCODE_PARAMETERS)[1].tobytes()
