"""Extracts the words of a page's text layer."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from ctypes import c_double, c_float, create_string_buffer
from functools import lru_cache, partial
from typing import Any, NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from ingestion.reading.layout.words import Word, is_bold, turned
from ingestion.reading.prose import is_wide

# Digits come one by one, as any may be a footnote's. U+FFFE is a hyphen that ends a line.
_WORD = re.compile(r"(\s*)([\d\uf020-\uf0ff]|[^\s\d\uf020-\uf0ff\ufffe]+\ufffe?|\ufffe)")
_DOT = re.compile(r"(?<=\S)．")
_LEAST_WIDTH = 0.01
_CIRCLED_NUMBERS = {
    font: {0xF000 + start + n: ord(one) + n for start, one in starts for n in range(10)}
    for font, starts in (
        ("Wingdings", ((0x81, "①"), (0x8C, "❶"))),
        ("Wingdings2", ((0x6A, "①"), (0x75, "❶"))),
    )
}
"""Chapters are often numbered with these symbols, which have no place in Unicode."""


class _Style(NamedTuple):
    size: float
    angle: int
    font: str
    bold: bool


def keep_undrawn_text(texts: Iterable[Any]) -> None:
    """Gives a width to each lone character that no installed font can draw.

    PDFium leaves text with no width out of the text layer. A server seldom has Chinese fonts, and
    a PDF need not embed them.
    """
    left, bottom, right, top = c_float(), c_float(), c_float(), c_float()
    for text in texts:
        if raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(text)):
            continue
        raw.FPDFPageObj_GetBounds(text, left, bottom, right, top)
        if right.value - left.value < _LEAST_WIDTH:
            mode = raw.FPDFTextObj_GetTextRenderMode(text)
            # A transform has the bounds worked out again, and those of an outline are wider.
            raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_STROKE)
            raw.FPDFPageObj_SetStrokeWidth(text, 1)
            raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 0, 0)
            raw.FPDFTextObj_SetTextRenderMode(text, mode)


def words_of(page: pdfium.PdfTextPage) -> Iterator[Word]:
    handle, box, x, y = page.raw, raw.FS_RECTF(), c_double(), c_double()
    text = _characters(page)
    glyphs = _glyph_indexes(page, text)
    if len(glyphs) < len(text):
        text = "".join(text[index] for index in glyphs)
    matrix, name = raw.FS_MATRIX(), create_string_buffer(256)
    styles: dict[bytes, _Style] = {}

    def style_at(index: int) -> _Style:
        owner = raw.FPDFText_GetTextObject(handle, index)
        if (key := bytes(owner)) not in styles:
            raw.FPDFText_GetMatrix(handle, index, matrix)
            raw.FPDFText_GetFontInfo(handle, index, name, 256, None)
            scale = raw.FPDFText_GetFontSize(handle, index)
            mode = raw.FPDFTextObj_GetTextRenderMode(owner)
            styles[key] = _style(name.value, scale, mode, matrix.a, matrix.b, matrix.c, matrix.d)
        return styles[key]

    for match in _WORD.finditer(text):
        start, end = match.span(2)
        indexes = glyphs[start:end]
        first, last = indexes[0], indexes[-1]
        size, angle, font, bold = style_at(first)
        raw.FPDFText_GetCharOrigin(handle, first, x, y)
        raw.FPDFText_GetLooseCharBox(handle, last, box)
        left, baseline = turned(x.value, y.value, angle)
        right = max(turned(box.left, box.bottom, angle)[0], turned(box.right, box.top, angle)[0])
        word = match[2].replace("\ufffe", "\u00ad")
        if "Wingdings" in font:
            family = font.rpartition("+")[2].partition("-")[0].replace(" ", "")
            word = word.translate(_CIRCLED_NUMBERS.get(family, {}))
        guessed = match[1] and (
            raw.FPDFText_IsGenerated(handle, glyphs[start - 1])
            and (match[1] != " " or is_wide(word[0]) or is_wide(text[start - 2]))
        )
        bold = bold and (len(indexes) < 3 or style_at(indexes[-2]).bold)
        spaced = None if guessed else bool(match[1])
        starts = partial(_starts, page, indexes, angle)
        yield Word(word, left, right, baseline, size, angle, font, bold, spaced, starts)


@lru_cache(1024)
def _style(name: bytes, scale: float, mode: int, *matrix: float) -> _Style:
    a, b, c, d = matrix
    angle = 5 * round(math.degrees(math.atan2(b * scale, a * scale)) / 5) % 360
    font = name.decode("gb18030", "replace")
    # A font with no bold face is thickened by drawing its outline too.
    bold = is_bold(font) or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
    return _Style(abs(scale) * math.hypot(c, d) or 1.0, angle, font, bold)


def _starts(page: pdfium.PdfTextPage, indexes: Sequence[int], angle: int) -> list[float]:
    x, y, starts = c_double(), c_double(), []
    for index in indexes:
        raw.FPDFText_GetCharOrigin(page.raw, index, x, y)
        starts.append(turned(x.value, y.value, angle)[0])
    return starts


def _glyph_indexes(page: pdfium.PdfTextPage, text: str) -> Sequence[int]:
    """Returns the index of each character, less the dots that stress Chinese words."""
    dots = {each.start() for each in _DOT.finditer(text) if _is_beneath(page, each.start())}
    everything = range(len(text))
    return [index for index in everything if index not in dots] if dots else everything


def _is_beneath(page: pdfium.PdfTextPage, index: int) -> bool:
    """Says whether a glyph is drawn under the one before it, and not after it."""
    left, bottom, right, top = page.get_charbox(index - 1, loose=True)
    x, y, baseline = c_double(), c_double(), c_double()
    raw.FPDFText_GetCharOrigin(page.raw, index - 1, x, baseline)
    raw.FPDFText_GetCharOrigin(page.raw, index, x, y)
    drop = (baseline.value - y.value) / (top - bottom or 1)
    return bool(left <= x.value < (left + right) / 2 and 0.15 < drop < 0.6)


def _characters(page: pdfium.PdfTextPage) -> str:
    """Returns one character for each that PDFium counts, so that an offset finds its glyph."""
    text: str = page.get_text_range()
    if len(text) == page.count_chars():
        return text
    codes = (raw.FPDFText_GetUnicode(page.raw, index) for index in range(page.count_chars()))
    units = "".join(chr(min(code, 0x10FFFF)) for code in codes).replace("\x02", "\ufffe")
    return re.sub("[\ud800-\udbff][\udc00-\udfff]|[\0\ud800-\udfff]", _whole_character, units)


def _whole_character(halves: re.Match[str]) -> str:
    if len(halves[0]) == 1:
        return "\ufffd"
    return halves[0].encode("utf-16", "surrogatepass").decode("utf-16") + "\u200b"
