"""Describes rows as runs, so that preparing a selection takes a step for each run and not each row.

A run is consecutive rows that are consecutive articles of one document, or that have no place in
any. A law that was indexed whole is mostly one run.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from text.ranking.kernels import kernel, subroutine
from text.ranking.numbering import INSERTED, LEVEL_BITS, LEVELS
from text.ranking.places import Places

RUN = np.dtype(
    [
        ("row", "i4"),  # Its first row.
        ("length", "i4"),
        ("number", "i4"),  # The place of its first row among the rows that were asked for.
        ("position", "i4"),  # Where its first row has its points; see `SelectedRows`.
        ("series", "i8"),  # The document's id above the series' id, or 0 if it has no place.
        ("low", "i8"),  # The article numbers of its first and last rows.
        ("high", "i8"),
        ("is_chinese", "?"),
        ("is_preferred", "?"),
    ],
    align=True,
)
SERIES_BITS = 32

Runs = NDArray[Any]


@subroutine
def distance(before: int, after: int) -> int:
    """Returns the gap between two numbers at their first differing level: 3.9 to 4.1 is 1."""
    top = shift = (LEVELS - 1) * LEVEL_BITS
    while shift and before >> shift == after >> shift:
        shift -= LEVEL_BITS
    gap = (after >> shift) - (before >> shift)
    # An inserted article or an annotation comes straight after the last paragraph.
    return 1 if shift < top and gap > INSERTED // 2 else gap


@kernel
def runs_of(rows: NDArray[np.int32], places: Places) -> Runs:
    """Returns the rows as runs, in the same order."""
    runs, count = np.zeros(len(rows), RUN), 0
    for number, row in enumerate(rows):
        article, series = places.numbers[row], 0
        if article and places.documents[row]:
            series = places.documents[row] << SERIES_BITS | places.series[row]
        run = runs[max(count - 1, 0)]
        if not (
            count
            and (row, series) == (run["row"] + run["length"], run["series"])
            and places.preferred[row] == run["is_preferred"]
            and (not series or distance(run["high"], article) == 1)
        ):
            run, count = runs[count], count + 1
            run["row"], run["number"], run["series"], run["low"] = row, number, series, article
            run["is_chinese"], run["is_preferred"] = places.chinese[row], places.preferred[row]
        run["length"] += 1
        run["high"] = article
    return runs[:count].copy()


def in_reading_order(runs: Runs, places: Places) -> Runs:
    """Sorts runs by document, series and article, and splits those that interleave."""
    separate = _separated(runs, _order(runs), places.numbers)
    return separate if len(separate) == len(runs) else separate.take(_order(separate))


def _order(runs: Runs) -> NDArray[np.intp]:
    """Returns the same order as `np.lexsort` would, in a third of the time."""
    return _by_article(runs, runs["series"].argsort())


@kernel
def _by_article(runs: Runs, order: NDArray[np.intp]) -> NDArray[np.intp]:
    """Shell-sorts each series within an order by series. Most have only a run or two."""
    first = 0
    for end in range(1, len(order) + 1):
        series = runs[order[first]]["series"]
        if end < len(order) and runs[order[end]]["series"] == series:
            continue
        gap = end - first if series else 1
        while gap > 1:
            gap = max(gap // 3, 1)
            for start in range(first + gap, end):
                at, moved = start, order[start]
                while at - gap >= first and runs[order[at - gap]]["low"] > runs[moved]["low"]:
                    order[at], at = order[at - gap], at - gap
                order[at] = moved
        first = end
    return order


@kernel
def _separated(runs: Runs, order: NDArray[np.intp], articles: NDArray[np.int64]) -> Runs:
    """Returns the runs in `order`. One that overlaps another, as versions do, has a run a row."""
    overlaps, count = np.zeros(len(runs), np.bool_), len(runs)
    furthest = 0
    for n in range(1, len(runs)):
        run, earlier = runs[order[n]], runs[order[furthest]]
        is_beside = run["series"] and run["series"] == earlier["series"]
        if is_beside and run["low"] < earlier["high"]:
            count += run["length"] + (0 if overlaps[furthest] else earlier["length"])
            overlaps[n] = overlaps[furthest] = True
        if not is_beside or run["high"] > earlier["high"]:
            furthest = n
    separate, count = np.empty(count, RUN), 0
    for n in range(len(runs)):
        run = runs[order[n]]
        for step in range(run["length"] if overlaps[n] else 1):
            separate[count] = run
            piece, count = separate[count], count + 1
            if overlaps[n]:
                piece["row"] += step
                piece["number"] += step
                piece["position"] += step
                piece["length"] = 1
                piece["low"] = piece["high"] = articles[piece["row"]]
    return separate[:count]


def spread(runs: Runs, field: str) -> NDArray[np.int32]:
    """Returns the `row` or the `position` of each row of the runs, in order."""
    lengths = runs["length"]
    shifts = runs[field] - (lengths.cumsum(dtype=np.int32) - lengths)
    values: NDArray[np.int32] = shifts.repeat(lengths) + np.arange(lengths.sum(), dtype=np.int32)
    return values
