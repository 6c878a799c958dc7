"""Puts first the articles that a query cites: 保险法第十六条, Article 17 GDPR, Rule 3.2.1."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graph.ranking.numbering import NUMERAL, parts_of, read_number, wholes_of
from graph.ranking.places import MAIN_TEXT
from graph.ranking.titles import named_after, named_before

_MOST_CITATIONS = 8
_MOST_GUESSES = 3  # Of many rows that a citation could mean, so many of the best go first.

_CITATION = re.compile(
    rf"(?P<chinese>(?:第 ?|(?<=[法典例》]))(?:{NUMERAL})(?:\.\d+)* ?条(?:之{NUMERAL})?"
    rf"(?:第{NUMERAL}[款项])*)"
    r"|(?:(?<![a-z'’])(?:(?:article|section|rule|regulation|paragraph|clause)s?|art|sec|reg|para|s)"
    r"(?![a-z])\.?|§)[\s\u200e]*(?P<english>\d+(?:\.\d+)*(?:[a-z]\b)?(?:\(\w{1,4}\))*)(?![\d/])"
    r"|(?P<dotted>(?<![\d.])\d+(?:\.\d+){2,})"
)
_MAY_CITE = re.compile(r"[\d条]")


class Citation(NamedTuple):
    number: int
    chinese: bool
    before: str  # The query up to the citation, and from it on: where the title may be.
    after: str


def citations(folded: str) -> Iterator[Citation]:
    if not _MAY_CITE.search(folded):
        return
    for match in islice(_CITATION.finditer(folded), _MOST_CITATIONS):
        label = match["chinese"] or match["english"] or match["dotted"]
        if number := read_number(label).value:
            before, after = folded[: match.start()], folded[match.end() :]
            yield Citation(number, bool(match["chinese"]), before, after)


def promote(
    scores: NDArray[np.float32],
    cited: Sequence[Citation],
    places: NDArray[np.void],
    titles: Sequence[str],
) -> None:
    """Lifts the cited articles above all other rows, and their paragraphs to just below them."""
    tiers = np.zeros(len(scores), np.uint8)
    for citation in cited:
        rows = _numbered(citation.number, places)
        rows, certain = _in_named_document(rows, citation, places, titles)
        numbers = places["number"][rows]
        exact = numbers == citation.number
        parts = numbers > citation.number
        if not (exact.any() or parts.any()):
            exact = numbers == numbers.max(initial=0)  # the nearest whole
        for tier, chosen in ((2, rows[exact]), (1, rows[parts])):
            chosen = chosen if certain else _best(chosen, scores)
            tiers[chosen] = np.maximum(tiers[chosen], tier)
    scores += tiers * (scores.max() + 1)


def _numbered(number: int, places: NDArray[np.void]) -> NDArray[np.intp]:
    """The rows that are the article, a part of it, or something that it is a part of."""
    numbers, parts = places["number"], parts_of(number)
    related = (numbers >= parts.start) & (numbers < parts.stop)
    for whole in (number, *wholes_of(number)):
        related |= numbers == whole
    rows = related.nonzero()[0]
    return rows[places["series"][rows] == MAIN_TEXT]


def _in_named_document(
    rows: NDArray[np.intp], citation: Citation, places: NDArray[np.void], titles: Sequence[str]
) -> tuple[NDArray[np.intp], bool]:
    """Narrows the rows to the document that the query names, and says whether it names one."""
    documents = places["document"][rows]
    candidates = {titles[document]: document for document in set(documents.tolist()) - {0}}
    if citation.chinese:
        named = named_before(citation.before, candidates.keys())
    else:
        named = named_after(citation.before, citation.after, candidates.keys())
    if named is None:
        return rows, False
    # A rule with no title might come from the named document; one with another title doesn't.
    return rows[np.isin(documents, [candidates[title] for title in named] or [0])], bool(named)


def _best(rows: NDArray[np.intp], scores: NDArray[np.float32]) -> NDArray[np.intp]:
    """Ties all stay, since to break them would make the order of rows matter."""
    if len(rows) <= _MOST_GUESSES:
        return rows
    return rows[scores[rows] >= np.sort(scores[rows])[-_MOST_GUESSES]]
