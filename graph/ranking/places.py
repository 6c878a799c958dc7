"""Where rules stand in their documents, and what a rule gains from its surroundings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from graph.ranking.bm25 import Points
from graph.ranking.numbering import LEVEL_SHIFTS, read_number
from graph.ranking.terms import Wording

# A document or series of 0 is none. Their other values name them, and never decide a score.
PLACE = np.dtype([("document", np.int32), ("series", np.int32), ("number", np.int64)])
MAIN_TEXT = 1

# A rule gains these shares of the best points within so many articles of it, its own included.
_NEAR, _NEAR_SHARE = 2, 0.5
_FAR, _FAR_SHARE = 14, 0.4
# A document of this many articles weighs 9% more than a rule on its own.
_USUAL_ARTICLES = 50

# In a large selection, rows with under a quarter of the best points are too far down to matter.
_LARGE = 1000
_CONTENDING = 4

_SHIFTS = np.array(LEVEL_SHIFTS[::-1])
_LEVEL_BOUNDS = 1 << _SHIFTS[1:]


class Places:
    """Every row's place. One thread may extend it while others read rows that it already had."""

    def __init__(self) -> None:
        self.titles = [""]
        self._documents = {"": 0}
        self._series = {"": MAIN_TEXT}
        self._places = np.zeros(0, PLACE)

    def put(self, rows: range, wordings: Sequence[Wording]) -> None:
        if rows.stop > len(self._places):
            self._places = np.concatenate((self._places, np.zeros(rows.stop, PLACE)))
        self._places[rows.start : rows.stop] = [self._place(wording) for wording in wordings]

    def of(self, rows: NDArray[np.int32]) -> NDArray[np.void]:
        return self._places.take(rows)

    def _place(self, wording: Wording) -> tuple[int, int, int]:
        if wording.document not in self._documents:
            self._documents[wording.document] = len(self.titles)
            self.titles.append(wording.document)
        series, number = read_number(wording.article)
        series_id = self._series.setdefault(series, len(self._series) + 1)
        return self._documents[wording.document], series_id, number


class Surroundings:
    """Lays a selection's articles out on one line, so that neighbours are a few slots apart.

    Versions of one article share a slot, and an article that isn't selected leaves a gap.
    """

    def __init__(self, places: NDArray[np.void]) -> None:
        self._slots = np.zeros(len(places), np.intp)  # Slot 0 is for rules with no neighbours.
        self._weights = np.ones(len(places), np.float32)
        self._length = 0
        placed = np.logical_and(places["document"], places["number"]).nonzero()[0]
        if len(placed) > 1:
            self._lay_out(placed, places[placed])

    def scores(self, points: Points) -> NDArray[np.float32]:
        scores = points.astype(np.float32)
        if not self._length:
            return scores
        floor = points.max() // _CONTENDING if len(points) > _LARGE else 0
        contenders = (points > floor).nonzero()[0]
        own, slots = points[contenders], self._slots[contenders]
        line = np.zeros(self._length, points.dtype)
        np.maximum.at(line, slots, own)
        line[0] = 0
        near = _window_maxima(line, 1, 2 * _NEAR + 1)
        far = _window_maxima(near, 2 * _NEAR + 1, 2 * _FAR + 1)
        scores[contenders] = self._weights[contenders] * (
            own
            + _NEAR_SHARE * np.maximum(own, near.take(slots - _NEAR, mode="clip"))
            + _FAR_SHARE * np.maximum(own, far.take(slots - _FAR, mode="clip"))
        )
        return scores

    def _lay_out(self, positions: NDArray[np.intp], places: NDArray[np.void]) -> None:
        order = np.lexsort((places["number"], places["series"], places["document"]))
        positions, places = positions[order], places[order]
        documents, series = places["document"], places["series"]
        steps = np.minimum(_distances(places["number"]), _FAR + 1)
        steps[(documents[1:] != documents[:-1]) | (series[1:] != series[:-1])] = _FAR + 1
        slots = np.concatenate(([2 * _FAR + 1], steps)).cumsum()
        self._slots[positions] = slots
        self._length = int(slots[-1]) + _FAR + 1
        # A long code is general law, which answers more questions than a narrow regulation.
        # Unlike a power, a square root is rounded alike by every processor.
        articles = documents.searchsorted(documents, "right") - documents.searchsorted(documents)
        self._weights[positions] = np.sqrt(np.sqrt(np.sqrt(1 + articles / _USUAL_ARTICLES)))


def _distances(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """From each number to the next, at the first level where they differ: 3.9 to 4.1 is 1."""
    before, after = numbers[:-1], numbers[1:]
    shifts = _SHIFTS[_LEVEL_BOUNDS.searchsorted(before ^ after, "right")]
    distances: NDArray[np.int64] = (after >> shifts) - (before >> shifts)
    return distances


def _window_maxima(maxima: Points, width: int, wanted: int) -> Points:
    """Given the maximum of `width` slots from each slot on, the maximum of `wanted` slots."""
    while width < wanted:
        step = min(width, wanted - width)
        maxima = np.maximum(maxima[:-step], maxima[step:])
        width += step
    return maxima
