"""Turns points into scores, by boosting each rule for its neighbours and its document."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from text.ranking.kernels import bit_count, kernel, subroutine
from text.ranking.runs import SERIES_BITS, Runs, distance

# A rule gains these shares of the best points within so many articles of it, its own included.
_NEAR, _NEAR_SHARE = 3, 0.5
_FAR, _FAR_SHARE = 10, 0.4
# A Chinese document of this many articles weighs 9% more than a rule on its own.
_USUAL_ARTICLES = 50
# A preferred row weighs this much more than the articles of the longest document.
_PREFERENCE = 1.1

# In a large selection, rows with under a fifth of the best points are too far down to matter.
_LARGE = 1000
_CONTENDING = 5

_SHIFTS = np.dtype([("row", "i4"), ("number", "i4"), ("slot", "i4"), ("weight", "f4")], align=True)
_NO_SLOT = np.iinfo(np.int32).min


class Surroundings(NamedTuple):
    """A selection's articles on one line, on which neighbours are a few slots apart.

    Versions of one article share a slot, and an article that isn't selected leaves a gap.
    """

    length: int
    firsts: NDArray[np.uint64]
    """It has a bit for each position, which is set where a run starts."""
    earlier: NDArray[np.uint32]
    """For each word of those bits, how many runs start before it."""
    shifts: NDArray[Any]
    """Each run has its weight, and what to add to a position to get its row, number and slot.

    They are in order of position.
    """


@subroutine
def _breadth(articles: int) -> float:
    """Returns about the eighth root of a Chinese document's length.

    In Chinese legislation a long code is the general law, which answers more questions than a
    narrow regulation does. English rulebooks show no such pattern. Unlike a power, a square
    root is rounded alike by every processor.
    """
    return math.sqrt(math.sqrt(math.sqrt(1 + articles / _USUAL_ARTICLES)))


@subroutine
def _weights(runs: Runs) -> NDArray[np.float32]:
    weights, first, articles = np.ones(len(runs), np.float32), 0, 0
    for n, run in enumerate(runs):
        document, articles = run["series"] >> SERIES_BITS, articles + run["length"]
        if n + 1 == len(runs) or runs[n + 1]["series"] >> SERIES_BITS != document:
            if document and run["is_chinese"]:
                weights[first : n + 1] = _breadth(articles)
            first, articles = n + 1, 0
    if not runs["is_preferred"].all():
        weights[runs["is_preferred"]] = np.float32(_PREFERENCE) * weights.max()
    return weights


@subroutine
def _run_at(position: int, firsts: NDArray[np.uint64], earlier: NDArray[np.uint32]) -> np.uint64:
    """Returns the place in `shifts` of a position's run. A table of these would fill the cache."""
    word = np.uint64(position) >> np.uint64(6)
    up_to_here = firsts[word] << (~np.uint64(position) & np.uint64(63))
    return np.uint64(earlier[word] + bit_count(up_to_here) - 1)


@kernel
def lay_out(runs: Runs, positions: int) -> Surroundings:
    """The runs must be in reading order, and lie within this many positions."""
    firsts, shifts = np.zeros(positions // 64 + 1, np.uint64), np.empty(len(runs), _SHIFTS)
    for run in runs:
        firsts[run["position"] // 64] |= np.uint64(1) << np.uint64(run["position"] % 64)
    earlier = np.zeros(len(firsts), np.uint32)
    for word in range(1, len(firsts)):
        earlier[word] = earlier[word - 1] + bit_count(firsts[word - 1])
    slot = series = article = 0
    for n, weight in enumerate(_weights(runs)):
        run, position = runs[n], runs[n]["position"]
        shift = shifts[_run_at(position, firsts, earlier)]
        shift["row"], shift["number"] = run["row"] - position, run["number"] - position
        shift["slot"], shift["weight"] = _NO_SLOT, weight
        if run["series"]:
            gap = distance(article, run["low"]) if run["series"] == series else _FAR + 1
            slot += min(gap, _FAR + 1)
            shift["slot"] = slot - position
            slot, series, article = slot + run["length"] - 1, run["series"], run["high"]
    return Surroundings(slot + _FAR + 1, firsts, earlier, shifts)


@kernel
def contenders(
    points: NDArray[np.uint16], size: int, layout: Surroundings
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32], int, float]:
    """Returns the contenders' numbers, rows and scores, the most points and the best score.

    There are `size` selected rows.
    """
    length, firsts, earlier, shifts = layout
    most = np.uint16(0)
    for n in range(len(points)):
        most = max(most, points[n])
    floor = np.uint16(most // _CONTENDING if size > _LARGE else 0)

    # Contenders are few, so positions are tested eight at a time. These loops have no branch to
    # mispredict: they always write, and move on only from what is wanted.
    eights = np.zeros(len(points) // 8 + 1, np.uint64)
    flags = eights.view(np.uint8)
    for n in range(len(points)):
        flags[n] = points[n] > floor
    starts, count = np.empty(len(eights) + 1, np.uint32), 0
    for n in range(len(eights)):
        starts[np.uint64(count)] = 8 * n
        count += eights[n] != 0
    starts = starts[:count]
    positions, count = np.empty(8 * len(starts) + 1, np.uint32), 0
    for start in starts:
        for n in range(8):
            positions[np.uint64(count)] = start + n
            count += flags[np.uint64(start + n)]

    numbers, rows = np.empty(count, np.int32), np.empty(count, np.int32)
    slots, scores = np.empty(count, np.uint32), np.empty(count, np.float32)
    line = np.zeros(length, np.uint16)
    for n, position in enumerate(positions[:count]):
        shift = shifts[_run_at(position, firsts, earlier)]
        numbers[n], rows[n] = position + shift["number"], position + shift["row"]
        slots[n], scores[n] = max(position + shift["slot"], 0), shift["weight"]
        line[slots[n]] = max(line[slots[n]], points[position])
    # Each of these is the most in a near window. Three such windows make up a far one.
    windows = np.empty(length, np.uint16)
    for n in range(length - 2 * _NEAR):
        highest = line[n]
        for step in range(1, 2 * _NEAR + 1):
            highest = max(highest, line[n + step])
        windows[n + _NEAR] = highest
    best = np.float32(0)
    for n, slot in enumerate(slots):
        own = near = far = points[positions[n]]
        if slot:
            near, reach = windows[slot], _FAR - _NEAR
            far = max(near, windows[np.uint64(slot - reach)], windows[np.uint64(slot + reach)])
        scores[n] *= own + _NEAR_SHARE * near + _FAR_SHARE * far
        best = max(best, scores[n])
    return numbers, rows, scores, int(most), float(best)
