"""BM25 in whole points, so that a sum is the same in whatever order it is taken."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from text.ranking.kernels import bit_count, kernel
from text.ranking.postings import RowTerms, TermPostings

MOST_POINTS = 255  # that one term gives one row
_MOST_TERMS = 256  # Of a longer query, only the weightiest count, so that points fit in 16 bits.
_RARITY_POWER = 1.1  # Above 1, it makes one telling term outweigh several vague ones.
_BUCKETS = 1 << 12


class SelectedRows(NamedTuple):
    """The rows to score, which are weighed by their own term statistics.

    Each has a *position*. A row that the postings hold is at its own number, and the `scanned`
    rows follow the last of those.
    """

    size: int
    flags: NDArray[np.uint8]
    """It has 1 for each selected row of the postings, and 0 for the others."""
    bits: NDArray[np.uint64]
    column_counts: NDArray[np.int64]
    """How many of the flagged rows have each column's term. It is -1 until a query has asked."""
    scanned: NDArray[np.int32]


@kernel
def bm25(
    terms: NDArray[np.uint32],
    emphases: NDArray[np.uint32],
    selected: SelectedRows,
    postings: TermPostings,
    by_row: RowTerms,
) -> tuple[NDArray[np.uint16], NDArray[np.int64]]:
    """Returns the points at each position, and how many of the selected rows have each term."""
    size, flags, bits, column_counts, scanned = selected
    counts = np.zeros(len(terms), np.int64)

    def look_up() -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Returns each term's span of postings, and its column or -1.

        The binary searches advance together, so that their cache misses overlap.
        """
        found, span = np.zeros(len(terms), np.int64), len(postings.terms)
        while span > 1:
            half = span // 2
            for i in range(len(terms)):
                found[i] += half * (postings.terms[found[i] + half] <= terms[i])
            span -= half
        spans, columns = np.zeros((len(terms), 2), np.int64), np.empty(len(terms), np.int64)
        for i, at in enumerate(found):
            columns[i] = -1
            if span and postings.terms[at] == terms[i]:
                columns[i] = postings.column_numbers[at]
                spans[i, 0], spans[i, 1] = postings.starts[at], postings.starts[at + 1]
        return spans, columns

    def count_in_column(column: int) -> int:
        if column_counts[column] < 0:
            count, own = 0, postings.column_bits[column]
            for n in range(len(bits)):
                count += bit_count(own[n] & bits[n])
            column_counts[column] = count
        return int(column_counts[column])

    def scan() -> NDArray[np.uint32]:
        """Returns the term, position and impact of each hit. A hash table holds the query."""
        most, count = 0, 0
        for row in scanned:
            most += min(len(terms), by_row.starts[row + 1] - by_row.starts[row])
        hits = np.empty((most, 3), np.uint32)
        firsts, nexts = np.zeros(_BUCKETS, np.uint16), np.zeros(len(terms), np.uint16)
        for i, term in enumerate(terms):
            nexts[i], firsts[term % _BUCKETS] = firsts[term % _BUCKETS], i + 1
        for n, row in enumerate(scanned):
            first = by_row.starts[row]
            for at, term in enumerate(by_row.terms[first : by_row.starts[row + 1]]):
                link = firsts[np.uint32(term & (_BUCKETS - 1))]
                while link:
                    if terms[link - 1] == term:
                        hits[count, 0], hits[count, 1] = link - 1, len(flags) + n
                        hits[count, 2] = by_row.impacts[first + at]
                        count += 1
                    link = nexts[link - 1]
        return hits[:count]

    def weigh() -> NDArray[np.uint16]:
        """Returns each term's points, which are a share of those for the rarest possible term."""
        weights, tally = np.zeros(len(terms), np.uint16), np.zeros(MOST_POINTS + 1, np.int64)
        for i, count in enumerate(counts):
            if count:
                rarity = math.log((size + 1) / (count + 0.5)) / math.log((size + 1) / 1.5)
                weights[i] = math.ceil(MOST_POINTS * rarity**_RARITY_POWER * emphases[i] / 10)
                tally[weights[i]] += 1
        # The tally is cut to the terms that count. Of those that weigh alike, the first do.
        room = _MOST_TERMS
        for level in range(MOST_POINTS, 0, -1):
            tally[level] = min(tally[level], room)
            room -= tally[level]
        for i, weight in enumerate(weights):
            tally[weight] -= 1
            weights[i] = weight if tally[weight] >= 0 else 0
        return weights

    def points_for(weight: np.uint16, impact: np.uint8) -> np.uint16:
        """It rounds up, so that a row with any of the terms has a point."""
        return np.uint16(np.uint16(weight * impact + 255) >> 8)

    spans, columns = look_up()
    hits = scan()
    for i in hits[:, 0]:
        counts[i] += 1
    for i, column in enumerate(columns):
        count = count_in_column(column) if column >= 0 else 0
        for row in postings.rows[spans[i, 0] : spans[i, 1]]:
            count += flags[row]
        counts[i] += count
    weights = weigh()

    points = np.zeros(len(flags) + len(scanned), np.uint16)
    for n in range(len(hits)):
        points[hits[n, 1]] += points_for(weights[hits[n, 0]], np.uint8(hits[n, 2]))
    # Columns are added four at a time, so that their reads from memory overlap.
    queue, queued = np.zeros(len(terms) + 3, np.int64), 0
    queued_weights = np.zeros(len(queue), np.uint16)
    for i, weight in enumerate(weights):
        if weight and columns[i] >= 0:
            queue[queued : queued + 4], queued_weights[queued] = columns[i], weight
            queued += 1
        elif weight:
            impacts = postings.impacts[spans[i, 0] : spans[i, 1]]
            for n, row in enumerate(postings.rows[spans[i, 0] : spans[i, 1]]):
                points[row] += points_for(weight, impacts[np.uint64(n)])
    for i in range(0, queued, 4):
        a, weight_a = postings.columns[queue[i]], queued_weights[i]
        b, weight_b = postings.columns[queue[i + 1]], queued_weights[i + 1]
        c, weight_c = postings.columns[queue[i + 2]], queued_weights[i + 2]
        d, weight_d = postings.columns[queue[i + 3]], queued_weights[i + 3]
        for n in range(len(flags)):
            first_two = points_for(weight_a, a[n]) + points_for(weight_b, b[n])
            points[n] += first_two + points_for(weight_c, c[n]) + points_for(weight_d, d[n])
    for n in range(len(flags)):
        points[n] *= flags[n]
    return points, counts
