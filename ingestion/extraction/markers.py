"""The numbers that open articles, and which of the lines that look like one really are.

Contents lists, cross-references, quoted text and inner lists all look like articles. The real
ones are told from them by forming the best ascending sequence through the document.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from ingestion.extraction.numerals import CHINESE, NUMBER_ZH, number
from ingestion.extraction.results import Language
from ingestion.extraction.shapes import ends_body, is_sentence, opens_annex

_CROSS_REFERENCE = (
    r"[至和及与或]?第.{1,8}?[条款项]|[、，,。；的]|[至和及与或]本[法条办规]|中[的第规所关“]|所[称列述规指]"
    r"|规定[的，,。处]|修改为|改为|增加一|删[去除]|[(（]\S{1,3}[)）]项"
)
ARTICLE_ZH = (
    rf"(?P<number>第\s*(?P<n>{NUMBER_ZH})\s*条(?:之(?P<sub>{CHINESE}))?)"
    rf"(?:\s+(?!第.{{1,4}}款|[、，,。])|$|[:：]|(?!之|{_CROSS_REFERENCE}))"
)
_N = r"(?P<n>\d{1,4})(?:-?(?P<sub>[A-Za-z]{1,2})\b)?"
_DOTTED = r"(?P<n>\d{1,5}(?:[.-]\d{1,4}){0,3})(?P<sub>[A-Za-z]\b)?"
_POINTED = r"(?P<n>\d{1,4})(?P<sub>\.\d\d?)?"
_THEN_CAPITAL = r"(?:[.:]?$|\.?\s*[:—–-]\s*(?=\D)|\.?\s+(?=[A-Z“\"\[]|\((?:1|a)\) [A-Z]))"
_LOOK_BACK = 30


@dataclass(frozen=True)
class Scheme:
    pattern: re.Pattern[str]
    named: bool = False
    """Its numbers carry a word, as 第五条 and Article 5 do."""
    kind: Literal["article", "item"] = "article"


_SECTION = r"Section|SECTION|Sec\.|SEC\.|§|Regulation|Rule|RULE|Clause"
_SCHEMES: dict[Language, list[list[Scheme]]] = {
    # Earlier groups enclose later ones. Within a group, the best sequence wins.
    "zh": [
        [Scheme(re.compile(ARTICLE_ZH), named=True)],
        [Scheme(re.compile(rf"(?P<number>(?P<n>{CHINESE}))\s*[、．.]\s*"), kind="item")],
        [Scheme(re.compile(rf"(?P<number>[(（](?P<n>{CHINESE})[)）])\s*"), kind="item")],
        [Scheme(re.compile(r"(?P<number>(?P<n>\d{1,3}))\s*[、．.](?!\d)\s*"), kind="item")],
        [Scheme(re.compile(r"(?P<number>(?P<n>\d\d?(?:\.\d\d?){1,3}))\s+"), kind="item")],
    ],
    "en": [
        [Scheme(re.compile(rf"(?P<number>(?:Article|ARTICLE|Art\.) ?{_N}){_THEN_CAPITAL}"), True)],
        [Scheme(re.compile(rf"(?P<number>(?:{_SECTION}) ?{_DOTTED}){_THEN_CAPITAL}"), True)],
        [
            Scheme(re.compile(rf"(?P<number>{_N})[.)](?:$|\s*[—–-]\s*|\s+|(?=[A-Z(]))")),
            Scheme(
                re.compile(rf"(?P<number>{_N})(?:$|\s+(?=[A-Z\[]|\(1\)|\d+(?:st|nd|rd|th) day))")
            ),
            Scheme(re.compile(rf"(?P<number>{_POINTED})\s+(?=[A-Z\[]|\(1\)|\d+[a-z]{{2}} day)")),
        ],
        [Scheme(re.compile(r"(?P<number>(?P<n>\d{1,4}(?:\.\d{1,4}){1,3}))\.?\s+"), kind="item")],
        [Scheme(re.compile(r"(?P<number>\((?P<n>\d{1,3})\))\s+"), kind="item")],
    ],
}


@dataclass(frozen=True)
class Marker:
    line: int
    number: str
    rest: str
    order: tuple[int, ...]
    inserted: str
    """The 1 of 之一 and the a of 2A, which come between two whole numbers."""
    scheme: Scheme

    @property
    def key(self) -> str:
        whole = ".".join(map(str, self.order))
        return f"{whole}-{self.inserted}" if self.inserted.isdigit() else whole + self.inserted

    @property
    def rank(self) -> tuple[tuple[int, ...], str]:
        return self.order, self.inserted.zfill(2) if self.inserted.isdigit() else self.inserted


@dataclass(frozen=True)
class _Link:
    marker: Marker
    score: float
    before: "_Link | None"


def find_markers(lines: Sequence[str], language: Language, start: int = 0) -> list[Marker]:
    """The markers of the document's outermost numbering, from line `start` on."""
    best = (
        max((_sequence(lines, scheme, start) for scheme in group), key=lambda each: each[0])[1]
        for group in _SCHEMES[language]
    )
    sequences = [markers for markers in best if markers]
    for position, markers in enumerate(sequences):
        inner = [other for other in sequences[position + 1 :] if other[0].line < markers[0].line]
        if not any(_encloses(other, markers, lines) for other in inner):
            return markers
    return []


def _encloses(items: list[Marker], markers: list[Marker], lines: Sequence[str]) -> bool:
    """Whether `markers`, though of a higher style, are only cited or quoted within `items`."""
    if len(items) > 1 and (markers[0].order[-1] > 1 or len(markers) == 1):
        return len(markers[0].order) == 1 or len(markers) < len(items)
    amending = (re.search("修改为|删去|增加一[条款]", item.rest) for item in items)
    return sum(map(bool, amending)) * 2 > len(items)


def _sequence(lines: Sequence[str], scheme: Scheme, start: int) -> tuple[float, list[Marker]]:
    recent: list[_Link] = []
    by_order: dict[tuple[int, ...], _Link] = {}
    best: _Link | None = None
    for marker, weight in _candidates(lines, scheme, start):
        opening = (0.3 if best is None else 0) if marker.order[-1] <= 1 else -0.7
        link = _Link(marker, weight + opening, None)
        previous = by_order.get((*marker.order[:-1], marker.order[-1] - 1))
        for before in filter(None, (previous, best, *recent[-_LOOK_BACK:])):
            if before.marker.rank < marker.rank:
                score = before.score + weight - _cost(before.marker, marker, recent[-1].marker)
                link = _Link(marker, score, before) if score > link.score else link
        recent.append(link)
        if marker.order not in by_order or link.score > by_order[marker.order].score:
            by_order[marker.order] = link
        best = link if best is None or link.score > best.score else best
    markers = list(_walk_back(best))[::-1]
    is_enough = len(markers) > 1 or (markers and scheme.named)
    if best is None or not is_enough or _has_subclauses(markers, lines):
        return 0, []
    return best.score, markers


def _has_subclauses(markers: list[Marker], lines: Sequence[str]) -> bool:
    """Canada inserts a section 3.1 after the text of section 3. Elsewhere 3.1 is part of 3."""
    return any(
        marker.inserted.startswith(".")
        and not before.inserted
        and not any(line.endswith(".") for line in lines[before.line : marker.line])
        for before, marker in pairwise(markers)
    ) or markers[0].inserted.startswith(".")


def _walk_back(link: _Link | None) -> Iterator[Marker]:
    while link:
        yield link.marker
        link = link.before


def _cost(before: Marker, marker: Marker, latest: Marker) -> float:
    """What speaks against `marker` coming next after `before`."""
    gap = marker.order[0] - before.order[0]
    if gap > 1:
        return (0.4 if gap <= 3 else 0.9) * (1 if marker.scheme.named else 2)
    continues_an_inner_list = latest is not before and latest.order[-1] + 1 == marker.order[-1]
    return 0.1 if continues_an_inner_list else 0


def _candidates(lines: Sequence[str], scheme: Scheme, start: int) -> Iterator[tuple[Marker, float]]:
    """Each line that could be a marker. One with no sentence under it weighs less."""
    found = [
        _marker(at, match, scheme)
        for at in range(start, len(lines))
        if (match := scheme.pattern.match(lines[at])) and " | " not in lines[at]
    ]
    begun = False
    for marker, following in zip(found, [*found[1:], None], strict=False):
        under = lines[marker.line + 1 : following.line if following else None]
        stop = next(
            (n for n, line in enumerate(under) if opens_annex(line) or ends_body(line)), None
        )
        has_text = any(map(is_sentence, (marker.rest, *under[:stop])))
        yield marker, 1 if has_text else 0.55
        goes_on = following and marker.order > (1,) and following.order[0] == marker.order[0] + 1
        # The last entry of a contents list has the preamble under it, so one is not enough.
        if stop is not None and begun and not goes_on:
            return
        begun = begun or (has_text and following is not None and following.rank > marker.rank)


def _marker(line: int, match: re.Match[str], scheme: Scheme) -> Marker:
    order = tuple(map(number, re.split("[.-]", match["n"])))
    sub = match.groupdict().get("sub") or ""
    inserted = sub.lower() if sub.isascii() else str(number(sub))
    return Marker(
        line, match["number"], match.string[match.end() :].strip(), order, inserted, scheme
    )
