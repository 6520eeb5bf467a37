"""Writer for printable PDFs, with one row per form: gloss, key frames and credit."""

import errno
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QFile, QLocale, QMarginsF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPen,
    QTextOption,
)

from signseek.export.frame_renderer import paint_animation_frame, render_frame_image
from signseek.export.messages import truncate_text
from signseek.painting.animation import Animation, VideoAnimation
from signseek.painting.animation_loading import load_animation
from signseek.painting.colours import LIGHT_COLOURS
from signseek_engine.errors import NoSignError, UnreadableFileError
from signseek_engine.export.captions import (
    format_meaning_lines,
    format_sense_caption,
    format_words_caption,
)
from signseek_engine.export.key_frames import (
    KEY_FRAME_FRACTIONS,
    compute_key_frame_times,
    read_key_frames,
)
from signseek_engine.export.selection import ExportSelection
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.entries import Entry, Form
from signseek_engine.util.progress import CancellationToken

PAGE_MARGIN_POINTS = 36
TEXT_WIDTH_POINTS = 112
GAP_POINTS = 4
FOOTER_HEIGHT_POINTS = 16
MIN_FITTED_FONT_SIZE_POINTS = 9
FRAME_SIZE_PIXELS = 480  # at least 200 dpi in print
# These limits ensure that every row fits on one page.
MAX_TEXT_CHARACTERS = 160
MAX_CREDIT_CHARACTERS = 1000

_WRAPPED_TEXT_OPTION = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
_WRAPPED_TEXT_OPTION.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
_WRAPPED_TEXT_OPTION.setTextDirection(Qt.LayoutDirection.LayoutDirectionAuto)


@dataclass(frozen=True)
class PdfTextStyle:
    size_points: int
    colour: str = LIGHT_COLOURS.text
    weight: QFont.Weight = QFont.Weight.Normal


TITLE_STYLE = PdfTextStyle(20, weight=QFont.Weight.DemiBold)
GLOSS_STYLE = PdfTextStyle(14, weight=QFont.Weight.DemiBold)
BODY_STYLE = PdfTextStyle(9)
SMALL_STYLE = PdfTextStyle(7, LIGHT_COLOURS.secondary_text)


def write_pdf(
    selection: ExportSelection, path: Path, cancellation_token: CancellationToken
) -> None:
    """Write `selection` as a PDF, streaming each image to the file as it is painted."""
    file = QFile(path)  # given only a path, QPdfWriter does not report a full disk
    if file.open(QFile.OpenModeFlag.WriteOnly):
        writer = _create_pdf_writer(file, selection.title)
        with QPainter(writer) as painter:
            document = PdfDocumentBuilder(writer, painter, selection.title)
            for export_entry in selection.iter_entries(cancellation_token):
                for form in export_entry.illustrated_forms:
                    _add_form_row(document, selection, export_entry.entry, form)
                if file.error() != QFile.FileError.NoError:
                    break
    is_written = file.error() == QFile.FileError.NoError and file.flush()
    error_message = file.errorString()
    file.close()
    if not is_written:
        raise OSError(errno.EIO, error_message)


def _create_pdf_writer(file: QFile, title: str) -> QPdfWriter:
    is_us_locale = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    writer = QPdfWriter(file)
    writer.setTitle(title)
    writer.setCreator("SignSeek")
    writer.setResolution(72)
    writer.setPageSize(QPageSize.PageSizeId.Letter if is_us_locale else QPageSize.PageSizeId.A4)
    writer.setPageMargins(
        QMarginsF(PAGE_MARGIN_POINTS, PAGE_MARGIN_POINTS, PAGE_MARGIN_POINTS, PAGE_MARGIN_POINTS),
        QPageLayout.Unit.Point,
    )
    return writer


def _add_form_row(
    document: PdfDocumentBuilder, selection: ExportSelection, entry: Entry, form: Form
) -> None:
    try:
        animation = _load_key_frame_animation(selection.lexicon, form)
        frame_indices = _select_key_frames(selection.lexicon, form, animation) if animation else []
        credit = "No video yet." if animation is None else animation.caption
    except UnreadableFileError, NoSignError:  # one invalid video must not abort the export
        animation = None
        frame_indices = []
        credit = "This example cannot be shown."
    texts = [
        (entry.heading, GLOSS_STYLE),
        (format_sense_caption(form), BODY_STYLE),
        (format_words_caption(entry), BODY_STYLE),
        *((line, SMALL_STYLE) for line in format_meaning_lines(entry.meaning)),
        (entry.text.notes, SMALL_STYLE),
    ]
    document.add_row(texts, animation, frame_indices, credit)


def _select_key_frames(lexicon: Lexicon, form: Form, animation: Animation) -> list[int]:
    if not animation.is_figure:
        times = compute_key_frame_times(lexicon, form, animation.duration_seconds)
        return [animation.find_nearest_frame(time) for time in times]
    # A figure's first and last frames are part of the sign. A still has only one.
    last_index, step_count = len(animation.frame_times) - 1, len(KEY_FRAME_FRACTIONS) - 1
    return sorted({round(step * last_index / step_count) for step in range(step_count + 1)})


def _load_key_frame_animation(lexicon: Lexicon, form: Form) -> Animation | None:
    if frame_cache := read_key_frames(lexicon, form, FRAME_SIZE_PIXELS):
        return VideoAnimation(frame_cache, form.examples[0].credit.display_text)
    return load_animation(lexicon, form, size_pixels=FRAME_SIZE_PIXELS)


class PdfDocumentBuilder:
    """Lays out rows from top to bottom, never splitting one across pages. Lengths are in points."""

    def __init__(self, writer: QPdfWriter, painter: QPainter, title: str) -> None:
        self._writer = writer
        self._painter = painter
        self._title = title
        self._width = writer.width()
        self._page_number = 1
        self._frame_spacing = (self._width - TEXT_WIDTH_POINTS) / len(KEY_FRAME_FRACTIONS)
        short_title = truncate_text(title, MAX_TEXT_CHARACTERS)
        self._row_top = self._draw_text(short_title, TITLE_STYLE, 0, 0, self._width) + GAP_POINTS
        self._draw_footer()

    def add_row(
        self,
        texts: list[tuple[str, PdfTextStyle]],
        animation: Animation | None,
        frame_indices: list[int],
        credit: str,
    ) -> None:
        texts = [
            (truncate_text(" ".join(text.split()), MAX_TEXT_CHARACTERS), style)
            for text, style in texts
            if text
        ]
        texts = [(text, self._fit_style(text, style)) for text, style in texts]
        credit = truncate_text(" ".join(credit.split()), MAX_CREDIT_CHARACTERS)
        left = TEXT_WIDTH_POINTS + GAP_POINTS
        frame_size = self._frame_spacing - GAP_POINTS
        frames_height = self._frame_spacing if animation else 0
        height = 2 * GAP_POINTS + max(
            sum(self._measure_text_height(text, style, TEXT_WIDTH_POINTS) for text, style in texts),
            frames_height + self._measure_text_height(credit, SMALL_STYLE, self._width - left),
        )
        if self._row_top + height > self._writer.height() - FOOTER_HEIGHT_POINTS:
            self._writer.newPage()
            self._page_number = self._page_number + 1
            self._row_top = 0
            self._draw_footer()
        self._painter.setPen(QPen(QColor(LIGHT_COLOURS.border), 0.5))
        self._painter.drawLine(0, round(self._row_top), self._width, round(self._row_top))
        top = text_top = self._row_top + 1.5 * GAP_POINTS
        for text, style in texts:
            text_top += self._draw_text(text, style, 0, text_top, TEXT_WIDTH_POINTS)
        if animation:
            for index, frame_index in enumerate(frame_indices):
                rect = QRectF(left + index * self._frame_spacing, top, frame_size, frame_size)
                self._draw_key_frame(rect, animation, frame_index, index + 1)
        self._draw_text(
            credit,
            SMALL_STYLE,
            left,
            top + max(frames_height - GAP_POINTS / 2, 0),
            self._width - left,
        )
        self._row_top += height

    def _draw_key_frame(
        self, rect: QRectF, animation: Animation, frame_index: int, number: int
    ) -> None:
        if animation.is_figure:  # it would otherwise be rendered at one pixel per point
            self._painter.drawImage(rect, render_frame_image(animation, frame_index))
        else:
            paint_animation_frame(self._painter, rect, animation, frame_index)
        label = f" {number}  {animation.tag} " if animation.tag else f" {number} "
        self._apply_style(SMALL_STYLE)
        label_rect = self._painter.boundingRect(rect, Qt.AlignmentFlag.AlignLeft, label)
        label_rect.moveBottom(rect.bottom())
        self._painter.fillRect(label_rect, QColor(LIGHT_COLOURS.base))
        self._painter.drawText(label_rect, Qt.AlignmentFlag.AlignCenter, label)

    def _draw_footer(self) -> None:
        title = f"\u2068{truncate_text(self._title, 60)}\u2069"  # a bidi isolate
        text = f"SignSeek · {title} · page {self._page_number}"
        self._draw_text(
            text, SMALL_STYLE, 0, self._writer.height() - FOOTER_HEIGHT_POINTS / 2, self._width
        )

    def _apply_style(self, style: PdfTextStyle) -> None:
        font = QFont()
        font.setPixelSize(style.size_points)
        font.setWeight(style.weight)
        self._painter.setFont(font)
        self._painter.setPen(QColor(style.colour))

    def _fit_style(self, text: str, style: PdfTextStyle) -> PdfTextStyle:
        """Reduce the font size of `style` until each word of `text` fits TEXT_WIDTH_POINTS."""
        while style.size_points > MIN_FITTED_FONT_SIZE_POINTS:
            self._apply_style(style)
            word_widths = map(self._painter.fontMetrics().horizontalAdvance, text.split())
            if all(width < TEXT_WIDTH_POINTS for width in word_widths):
                break
            style = replace(style, size_points=style.size_points - 1)
        return style

    def _measure_text_height(self, text: str, style: PdfTextStyle, width: float) -> float:
        self._apply_style(style)
        return (
            self._painter.boundingRect(QRectF(0, 0, width, 0), text, _WRAPPED_TEXT_OPTION).height()
            + GAP_POINTS / 2
        )

    def _draw_text(
        self, text: str, style: PdfTextStyle, left: float, top: float, width: float
    ) -> float:
        """Draw plain text in its script's direction, and return its height."""
        height = self._measure_text_height(text, style, width)
        self._painter.drawText(QRectF(left, top, width, height), text, _WRAPPED_TEXT_OPTION)
        return height
