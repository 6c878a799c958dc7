"""Builds a page from the words and straight lines that a file draws."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ingestion.reading.layout.page import Page, PageLine, Run, Stroke
from ingestion.reading.prose import is_wide, raised, tidy

_MOST_COMPARED = 30
_LONGEST_STAMP = 120
_GAP = 0.8
"""Two columns are at least this many ems apart."""
_MAX_STROKES = 2_000
"""A page with more, in one direction, holds a drawing. Only the longest are kept."""
_BOLD = re.compile(r"bold|black|heavy|demi|simhei|黑体", re.IGNORECASE)
_SYMBOL_BULLET = re.compile(r"^[\uf020-\uf0ff]$")
_THICKEST_RULE = 3.2
Point = tuple[float, float]


@dataclass(slots=True)
class Word:
    """Holds a word, placed as if the page were turned by `angle` so that the word is upright."""

    text: str
    left: float
    right: float
    y: float
    size: float
    angle: int
    font: str
    bold: bool
    spaced: bool | None
    """This says whether a space precedes the word. It is None if only the gap can tell."""
    letter_starts: Callable[[], list[float]] | None = None
    struck: bool = False


class LineSegment(NamedTuple):
    """A segment is a straight line, in the page's own coordinates, where `y` grows upwards."""

    x0: float
    y0: float
    x1: float
    y1: float
    faint: bool = False


def segments_along(outline: list[Point], stroked: bool, faint: bool) -> list[LineSegment]:
    """Returns the lines that a shape shows.

    A thin one, whether stroked or filled, is a single line.
    """
    xs, ys = zip(*outline, strict=True)
    left, right, bottom, top = min(xs), max(xs), min(ys), max(ys)
    if top - bottom < min(_THICKEST_RULE, right - left):
        return [LineSegment(left, (top + bottom) / 2, right, (top + bottom) / 2, faint)]
    if right - left < _THICKEST_RULE:
        return [LineSegment((left + right) / 2, bottom, (left + right) / 2, top, faint)]
    return [LineSegment(*a, *b, faint) for a, b in pairwise(outline)] if stroked else []


def is_bold(font: str) -> bool:
    return bool(_BOLD.search(font))


def turned(x: float, y: float, angle: int) -> tuple[float, float]:
    """Returns a point of the page, as seen by a reader of text that is set at `angle`."""
    if angle == 0:
        return x, -y
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, x * sin - y * cos


def page_of(words: Iterable[Word], segments: list[LineSegment], diagonal: LineSegment) -> Page:
    """Builds a page. `diagonal` joins two of its opposite corners."""
    by_angle: dict[int, list[Word]] = defaultdict(list)
    by_font: dict[str, list[str]] = defaultdict(list)
    by_text: dict[str, list[Word]] = defaultdict(list)
    for word in words:
        if word.text == "\uf020":
            continue  # It is a symbol font's space.
        if (alike := by_text[word.text]) and _overprints(word, alike):
            continue
        alike.append(word)
        by_angle[word.angle].append(word)
        by_font[word.font].append(word.text)
    weights = {angle: sum(len(each.text) for each in its) for angle, its in by_angle.items()}
    upright = max(weights, key=lambda angle: (angle % 90 == 0, weights[angle]), default=0)
    (x0, y0), (x1, y1) = turned(*diagonal[:2], upright), turned(*diagonal[2:4], upright)
    page = Page([], min(y0, y1), max(y0, y1), (x0 + x1) / 2, *_strokes(segments, upright))
    page.text_by_font = {font: "".join(texts) for font, texts in by_font.items()}
    page.lines = _lines(by_angle.pop(upright, []), page.horizontals, page.verticals)
    for angle, others in by_angle.items():
        if angle % 90 == 0 and weights[angle] > _LONGEST_STAMP:
            # A table set sideways is body text, and is read after the rest of the page.
            lines = _lines(others, *_strokes(segments, angle))
            end = max([page.bottom, *(line.y for line in page.lines)])
            shift = end + 50 - min(word.y for word in others)
            page.lines += [replace(line, y=line.y + shift) for line in lines]
        else:
            page.askew += [tidy(line.text) for line in _lines(others, [], [])]
    return page


def _overprints(word: Word, alike: list[Word]) -> bool:
    """Says whether a word was already printed in the same place, as some programs make bold."""
    near, y, left = word.size / 10, word.y, word.left
    level = [each for each in alike[-_MOST_COMPARED:] if -near < each.y - y < near]
    return bool(level) and any(abs(each.left - left) < near for each in level)


def _strokes(segments: list[LineSegment], angle: int) -> tuple[list[Stroke], list[Stroke]]:
    horizontals, verticals = [], []
    for segment in segments:
        (x0, y0), (x1, y1) = turned(*segment[:2], angle), turned(*segment[2:4], angle)
        if abs(y1 - y0) < 1 < abs(x1 - x0):
            horizontals.append(Stroke(round(y0, 1), min(x0, x1), max(x0, x1), segment.faint))
        elif abs(x1 - x0) < 1 < abs(y1 - y0):
            verticals.append(Stroke(round(x0, 1), min(y0, y1), max(y0, y1), segment.faint))
    return _joined(horizontals), _joined(verticals)


def _joined(strokes: list[Stroke]) -> list[Stroke]:
    """Joins strokes that continue each other, and returns them sorted."""
    levels: list[list[Stroke]] = []
    for stroke in sorted(strokes):
        if not levels or stroke.at - levels[-1][0].at > 0.8:
            levels.append([])
        levels[-1].append(stroke)
    whole: list[Stroke] = []
    for level in levels:
        at = level[0].at
        for stroke in sorted(level, key=lambda stroke: stroke.start):
            if whole and whole[-1].at == at and stroke.start - whole[-1].end < 2:
                whole[-1] = whole[-1]._replace(end=max(whole[-1].end, stroke.end))
            else:
                whole.append(stroke._replace(at=at))
    return sorted(sorted(whole, key=lambda stroke: stroke.start - stroke.end)[:_MAX_STROKES])


def _between(strokes: list[Stroke], low: float, high: float) -> list[Stroke]:
    return strokes[bisect_left(strokes, (low,)) : bisect_left(strokes, (high,))]


def _lines(words: list[Word], horizontals: list[Stroke], verticals: list[Stroke]) -> list[PageLine]:
    lines: list[PageLine] = []
    for word in _marked_if_struck(words, horizontals) if horizontals else words:
        if lines and _follows(word, lines[-1], verticals):
            _extend(lines[-1], word)
        else:
            text = _SYMBOL_BULLET.sub("•", word.text)
            line = PageLine(text, word.left, word.right, word.y, word.size, word.bold)
            line.fonts, line.runs = frozenset([word.font]), (Run(text, True),) * word.struck
            lines.append(line)
    return [line for line in lines if tidy(line.text)]


def _marked_if_struck(words: list[Word], horizontals: list[Stroke]) -> Iterator[Word]:
    """Marks the letters that a line runs through, unless it runs far beyond them."""
    near = cache(lambda y, size: _between(horizontals, y - 0.55 * size, y - size / 8))
    crossings = [
        [s for s in level if s.start < word.right and word.left < s.end and not s.faint]
        if (level := near(word.y, word.size))
        else level
        for word in words
    ]
    if not any(crossings):
        yield from words
        return
    covered: dict[Stroke, float] = defaultdict(float)
    for word, strokes in zip(words, crossings, strict=True):
        for stroke in strokes:
            covered[stroke] += min(word.right, stroke.end) - max(word.left, stroke.start)
    for word, strokes in zip(words, crossings, strict=True):
        strikes = [
            stroke for stroke in strokes if covered[stroke] > (stroke.end - stroke.start) / 3
        ]
        if not strikes:
            yield word
            continue
        for letter in _letters(word):
            middle = (letter.left + letter.right) / 2
            yield replace(letter, struck=any(s.start < middle < s.end for s in strikes))


def _letters(word: Word) -> Iterator[Word]:
    if not word.letter_starts:
        yield word
        return
    starts, spaced = word.letter_starts(), word.spaced
    for letter, left, right in zip(word.text, starts, [*starts[1:], word.right], strict=True):
        yield replace(word, text=letter, left=left, right=right, spaced=spaced)
        spaced = False


def _follows(word: Word, line: PageLine, verticals: list[Stroke]) -> bool:
    em = max(line.size, word.size)
    gap = (word.left - line.right) / em
    if abs(word.y - line.y) > 0.6 * em or not -0.7 < gap < _GAP:
        return False
    if gap > 0.45 and line.bold and not word.bold and is_wide(word.text[0]):
        return False  # A heading in the margin may come this close to its text.
    walls = _between(verticals, line.right, word.left) if verticals and gap > 0.15 else []
    return not any(wall.start < word.y - em / 2 and word.y < wall.end for wall in walls)


def _extend(line: PageLine, word: Word) -> None:
    gap, text = (word.left - line.right) / max(line.size, word.size), word.text
    if _is_superscript(word, line):
        text = raised(text)
    elif _is_superscript(line, word):
        line.text, line.y, line.size = raised(line.text), word.y, word.size
    elif word.right - word.left > line.width or (len(line.text) < 3 and text.isalpha()):
        line.y, line.size = word.y, word.size
    # Chinese typesetting leaves a quarter em around digits, which is not a space.
    chinese = is_wide(line.text[-1]) or is_wide(text[0])
    numbered = len(line.text) < 12 and line.text.endswith(("条", "章", "节"))
    spaced = word.spaced
    if spaced is None or numbered:
        spaced = spaced or gap > (0.45 if chinese and not numbered else 0.18)
    if word.bold != line.bold and any(map(str.isalpha, text)):
        line.bold = word.bold and not any(map(str.isalpha, line.text))
    if word.font not in line.fonts:
        line.fonts |= {word.font}
    text = " " + text if spaced else text
    if word.struck or line.runs:
        line.runs = (*line.parts, Run(text, word.struck))
    line.text += text
    line.right = word.right


def _is_superscript(mark: PageLine | Word, text: PageLine | Word) -> bool:
    return (
        mark.size < 0.85 * text.size and text.y - mark.y > text.size / 6 and mark.text.isdecimal()
    )
