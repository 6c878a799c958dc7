"""Reads PDF files, typeset or scanned."""

from dataclasses import replace
from threading import Lock

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from base.errors import Invalid, TooLarge
from base.i18n import msg
from ingestion.reading.formats import PASSWORD
from ingestion.reading.layout import passages_of
from ingestion.reading.layout.garbling import remove_garbled
from ingestion.reading.layout.page import Page, PageLine
from ingestion.reading.layout.words import LineSegment, page_of
from ingestion.reading.model import MAX_OCR_PAGES, MAX_PAGES, Reading
from ingestion.reading.pdf import ocr
from ingestion.reading.pdf.drawings import Drawings, drawings_of, segments_of
from ingestion.reading.pdf.glyphs import keep_undrawn_text, words_of
from ingestion.reading.prose import tidy

_PDFIUM = Lock()
"""PDFium is not thread-safe, even across documents."""
_LITTLE_TEXT = 200


def read(data: bytes) -> Reading:
    try:
        with _PDFIUM, pdfium.PdfDocument(data) as document:
            pages, recognised, unread = _pages(document)
            title = _title(document)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Invalid(PASSWORD) from None
        raise Invalid(msg("the file is corrupt: the PDF is damaged or cut short")) from None
    reading = Reading("pdf", passages_of(pages), title, unread, recognised)
    if unread and not reading.paragraphs:
        raise Invalid(
            msg("the PDF has no usable text layer, and OCR found no legible text")
            if ocr.is_installed()
            else msg(
                "the PDF is a scan, or its fonts are garbled; to read it, install the extra "
                "inforce[ocr]"
            )
        )
    return reading


def _title(document: pdfium.PdfDocument) -> str | None:
    try:
        return tidy(document.get_metadata_value("Title")) or None
    except UnicodeDecodeError:
        return None


def _pages(document: pdfium.PdfDocument) -> tuple[list[Page], list[int], list[int]]:
    """Returns every page's text, the pages that OCR read, and those that nothing could."""
    if len(document) > MAX_PAGES:
        raise TooLarge(
            msg(
                "the PDF has {count:,} pages; the limit is {limit:,}",
                count=len(document),
                limit=MAX_PAGES,
            )
        )
    pages, pictures = [], []
    for number, page in enumerate(document, 1):
        drawings = drawings_of(page)
        keep_undrawn_text(drawings.texts)
        words = words_of(page.get_textpage())
        pages.append(
            page_of(words, list(segments_of(page, drawings)), LineSegment(*page.get_bbox()))
        )
        if _shows_more_than(page, drawings, pages[-1].lines):
            pictures.append(number)
        page.close()
    scans = sorted({*pictures, *remove_garbled(pages)})
    if not scans or not ocr.is_installed():
        return pages, [], scans
    if len(scans) > MAX_OCR_PAGES:
        raise TooLarge(
            msg(
                "{count:,} pages need OCR; the limit is {limit}",
                count=len(scans),
                limit=MAX_OCR_PAGES,
            )
        )
    recognised = []
    for number in scans:
        page = document[number - 1]
        if lines := ocr.recognise(page):
            pages[number - 1] = _overlaid(pages[number - 1], lines, page)
            recognised.append(number)
    return pages, recognised, [number for number in scans if number not in recognised]


def _shows_more_than(page: pdfium.PdfPage, drawings: Drawings, lines: list[PageLine]) -> bool:
    """Says whether the page is largely a picture, or outlines of letters, with little text
    on it.
    """
    width, height = page.get_size()
    covered = 0.0
    for left, bottom, right, top in drawings.pictures:
        if sum(len(line.text) for line in lines if bottom < -line.y < top) < _LITTLE_TEXT:
            covered += (right - left) * (top - bottom)
    if covered > 0.25 * width * height or (covered > 0.05 * width * height and not lines):
        return True
    if sum(len(line.text) for line in lines) >= _LITTLE_TEXT:
        return False
    return (
        sum(n for path, _ in drawings.paths if (n := raw.FPDFPath_CountSegments(path)) > 12) > 1_000
    )


def _overlaid(layer: Page, seen: list[PageLine], page: pdfium.PdfPage) -> Page:
    """Adds lines from OCR around the page's own text, which is exact and so is kept."""
    if sum(len(line.text) for line in layer.lines) < _LITTLE_TEXT:
        return Page(
            seen, 0, max(page.get_height(), *(line.y for line in seen)), page.get_width() / 2
        )
    for line in seen:
        line.y += layer.top
    new = [x for x in seen if all(abs(x.y - own.y) > 0.7 * own.size for own in layer.lines)]
    return replace(layer, lines=layer.lines + new)
