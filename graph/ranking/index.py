"""An append-only index of wordings, scored by BM25 within a selection."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_TERM = re.compile(r"(?=([一-鿿]{2}))|([a-z0-9]+)")


class Wording(NamedTuple):
    text: str
    document: str = ""
    article: str = ""
    heading: str = ""
    phrasings: tuple[str, ...] = ()


def _terms(text: str) -> Counter[str]:
    return Counter(pair or word for pair, word in _TERM.findall(text.casefold()))


class Selection:
    def __init__(self, rows: list[Counter[str]]) -> None:
        self._rows = rows

    def scores(self, query: str) -> NDArray[np.float64]:
        total = np.zeros(len(self._rows))
        for term in _terms(query):
            counts = np.array([row[term] for row in self._rows])
            rarity = math.log((len(counts) + 1) / (np.count_nonzero(counts) + 0.5))
            total += rarity * counts / (counts + 1)
        return total


class TextIndex:
    def __init__(self) -> None:
        self._rows: list[Counter[str]] = []

    def extend(self, wordings: Sequence[Wording]) -> range:
        start = len(self._rows)
        self._rows += [_terms(" ".join((*each[:4], *each.phrasings))) for each in wordings]
        return range(start, len(self._rows))

    def select(self, rows: NDArray[np.int32]) -> Selection:
        return Selection([self._rows[row] for row in rows.tolist()])
