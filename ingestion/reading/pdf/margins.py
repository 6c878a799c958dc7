"""Finds running headers, footers and page numbers: what recurs at the edge of the pages."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ingestion.reading.pdf.glyphs import TextLayer
from ingestion.reading.pdf.lines import Line, merged, rows_of
from ingestion.reading.prose import opens_provision, tidy

_EDGE = 0.17
_RIM = 0.08
_DEPTH = 4
_DRIFT = 48
"""In points. Scanned pages don't all sit at one height."""
_PAGE_NUMBER = re.compile(
    r"[-–—－] ?(\d{1,4}|[ivxIVX]+) ?[-–—－]|(?i:page) \d+( of \d+)?|第 ?\d+ ?页.{0,3}(共 ?\d+ ?页)?"
)
_Mark = tuple[str, ...]


def strip_margins(pages: list[TextLayer]) -> tuple[list[list[Line]], list[str]]:
    """Each page's body, and the distinct texts that were taken off."""
    edges = [_edges(page) for page in pages]
    seen: dict[_Mark, list[tuple[int, float]]] = defaultdict(list)
    for number, page in enumerate(pages):
        for row in (row for edge in edges[number] for row in edge):
            for mark in _marks(merged(row), number, page):
                seen[mark].append((number, _inset(row[0], page)))

    def recurs(line: Line, number: int) -> bool:
        inset = _inset(line, pages[number])
        for mark in _marks(line, number, pages[number]):
            # Counted among neighbours, since an annex may have headers of its own.
            near = {n for n, at in seen[mark] if abs(at - inset) < _DRIFT and abs(n - number) < 7}
            if len(near) >= (2 if len(pages) <= 5 or mark[0] != "same" else 3):
                return True
        return False

    bodies: list[list[Line]] = []
    texts: dict[str, str] = {}
    for number, page in enumerate(pages):
        taken: set[int] = set()
        for edge in edges[number]:
            for row in edge:
                line = merged(row)
                numbering = _PAGE_NUMBER.fullmatch(line.text) or line.text == str(number + 1)
                if not (numbering or recurs(line, number)):
                    break
                taken.update(map(id, row))
                if not numbering and any(map(str.isalpha, line.text)):
                    texts.setdefault(re.sub(r"\d+", "", line.text), tidy(line.text))
        bodies.append([line for line in page.lines if id(line) not in taken])
    return bodies, list(texts.values())


def _edges(page: TextLayer) -> list[list[list[Line]]]:
    """The rows at the top and those at the bottom, each from the outside in."""
    rows = rows_of(line for line in page.lines if line.y <= page.bottom)
    reach = _EDGE * (page.bottom - page.top)
    return [
        [row for row in rows[:_DEPTH] if row[0].y < page.top + reach],
        [row for row in rows[::-1][:_DEPTH] if row[0].y > page.bottom - reach],
    ]


def _inset(line: Line, page: TextLayer) -> float:
    """The distance from the top, or if negative from the bottom."""
    return min(line.y - page.top, line.y - page.bottom, key=abs)


def _marks(line: Line, number: int, page: TextLayer) -> Iterator[_Mark]:
    """What must be equal for two lines to be one header. Left and right pages mirror its words."""
    words = re.findall(r"\d{1,9}|[^\W\d]+", line.text)
    if opens_provision(line.text) or line.text.endswith(("。", "；", ";")):
        return
    at_rim = abs(_inset(line, page)) < _RIM * (page.bottom - page.top)
    yield ("same", *sorted(words))
    letters = sorted(word for word in words if not word.isdecimal())
    for index, word in enumerate(words):
        # Rows of figures can count up with the pages by chance.
        if word.isdecimal() and (at_rim or len(letters) > 4 or not line.tabular):
            yield ("counted", str(int(word) - number), *sorted(words[:index] + words[index + 1 :]))
    if at_rim and len(letters) > 4:
        yield ("worded", *letters)
