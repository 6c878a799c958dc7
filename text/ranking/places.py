"""Records rules' places in their documents."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from text.ranking.numbering import read_number
from text.ranking.postings import appended
from text.ranking.terms import SearchableText, is_chinese

MAIN_TEXT = 1


class Places(NamedTuple):
    """Some rows' places. Documents and series have ids, whose values never decide a score."""

    numbers: NDArray[np.int64]  # 0 for none
    series: NDArray[np.int32]
    documents: NDArray[np.int32]  # 0 for none
    chinese: NDArray[np.bool_]  # whether the document's title is
    preferred: NDArray[np.bool_]

    def of(self, rows: NDArray[np.int32]) -> "Places":
        return Places._make(column.take(rows) for column in self)


class Catalogue:
    """Every row's place. One thread may extend it while others read rows that it already had."""

    def __init__(self) -> None:
        self.titles = [""]
        self.places = Places(*(np.zeros(0, kind) for kind in ("i8", "i4", "i4", "?", "?")))
        self._documents = {"": 0}
        self._series = {"": MAIN_TEXT}

    def extend(self, count: int, wordings: Sequence[SearchableText]) -> None:
        """Adds rows after the first `count`."""
        columns: Iterable[tuple[NDArray[Any], object]]
        columns = zip(self.places, zip(*map(self._place, wordings), strict=True), strict=True)
        self.places = Places._make(appended(column, count, more) for column, more in columns)

    def _place(self, wording: SearchableText) -> tuple[int, int, int, bool, bool]:
        if wording.document not in self._documents:
            self._documents[wording.document] = len(self.titles)
            self.titles.append(wording.document)
        series, number = read_number(wording.article)
        series_id = self._series.setdefault(series, len(self._series) + 1)
        document = self._documents[wording.document]
        return number, series_id, document, is_chinese(wording.document), wording.is_preferred
