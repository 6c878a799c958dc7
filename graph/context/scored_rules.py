"""A pool's rules with their scores for one query, from which the best are drawn in batches."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from graph.context.shown import Candidate
from graph.index.ranker import Pool
from graph.index.rendered_rules import RenderedRule
from rules.diagram import Needs
from text.ranking import Ranking, SearchableText, TextIndex
from text.ranking.kernels import kernel

_USUAL_COST = 300
"""Length counts little against a rule that has fewer tokens than this."""
_BY_SCORE = -1
_LEAST_BATCH, _MOST_BATCH, _TOKENS_A_RULE = 4, 512, 150


class ScoredRules:
    """`among` is a range of the pool's groups. Of two rules that score alike, the earlier wins."""

    __slots__ = ("_drawn", "_needs", "_pool", "_ranking", "scores")

    def __init__(self, pool: Pool, needs: Sequence[Needs], ranking: Ranking) -> None:
        """`needs` has those of each of the pool's groups."""
        self.scores: dict[RenderedRule, float] = {}
        """It has the score of each rule that has been drawn."""
        self._pool = pool
        self._needs = needs
        self._ranking = ranking
        self._drawn = np.zeros(len(ranking.scores), np.bool_)

    def best(self, among: range, floor: float, count: int) -> list[Candidate]:
        """Returns the best rules that score more than `floor`."""
        return self._draw(among, floor, count, _BY_SCORE, self._drawn) if among else []

    def others(
        self, among: range, floor: float, room: Callable[[], int]
    ) -> Iterator[list[Candidate]]:
        """Yields batches of the rules that `best` has not returned, and that may fit the room left.

        After the best, scores differ little, and two short rules are likelier to hold the answer
        than one long one. So here a rule's length counts against it.
        """
        drawn, is_exhausted = self._drawn.copy(), not among
        while not is_exhausted and (tokens := room()) > 0:
            count = min(_LEAST_BATCH + tokens // _TOKENS_A_RULE, _MOST_BATCH)
            batch = self._draw(among, floor, count, tokens, drawn)
            is_exhausted = len(batch) < count
            yield batch

    def _draw(
        self, among: range, floor: float, count: int, room: int, drawn: NDArray[np.bool_]
    ) -> list[Candidate]:
        pool, ranking, needs, scores = self._pool, self._ranking, self._needs, self.scores
        found = _top(
            ranking.numbers,
            ranking.rows,
            ranking.scores,
            drawn,
            pool.selection.starts,
            pool.row_costs,
            (among.start, among.stop, count, room),
            float(floor),
        )
        groups, candidates = pool.groups, []
        for position, offset, score in found:
            group = groups[position]
            rendered = group.rules[offset]
            scores[rendered] = score
            candidates.append((group, rendered, needs[position]))
        return candidates


def load_kernels() -> None:
    """Ranks one rule, which calls every kernel."""
    index, rows = TextIndex(), np.zeros(1, np.int32)
    index.extend([SearchableText("rule")])
    selection, drawn = index.select(rows), np.zeros(1, np.bool_)
    numbers, _, scores, *_ = selection.rank(["rule"])
    _top(numbers, rows, scores, drawn, selection.starts, rows, (0, 1, 1, _BY_SCORE), 0.0)


@kernel
def _top(
    numbers: NDArray[np.int32],
    rows: NDArray[np.int32],
    scores: NDArray[np.float32],
    drawn: NDArray[np.bool_],
    starts: NDArray[np.int64],
    row_costs: NDArray[np.int32],
    limits: tuple[int, int, int, int],
    floor: float,
) -> list[tuple[int, int, float]]:
    """Returns the group, the place in it and the score of each of the top rules, and marks them."""
    first_group, end_group, most, room = limits
    first, end = starts[first_group], starts[end_group]
    keys, places = np.empty(most + 1, np.float32), np.empty(most + 1, np.int64)
    count, bar = 0, np.nextafter(np.float32(floor), np.float32(np.inf))
    for at in range(len(scores)):
        # A key is at most the score, so most rules are passed over before their cost is read.
        key, number = scores[at], numbers[at]
        if key < bar or not first <= number < end:
            continue
        if room != _BY_SCORE:
            cost = row_costs[rows[at]]
            if cost > room or drawn[at]:
                continue
            key = np.float32(key / math.sqrt(1 + cost / _USUAL_COST))
        place = count
        while place and (
            key > keys[place - 1]
            or (key == keys[place - 1] and number < numbers[places[place - 1]])
        ):
            keys[place], places[place] = keys[place - 1], places[place - 1]
            place -= 1
        keys[place], places[place] = key, at
        count = min(count + 1, most)
        if count == most:
            bar = max(bar, keys[most - 1])
    found = []
    for at in places[:count]:
        drawn[at] = True
        group = np.searchsorted(starts, numbers[at], side="right") - 1
        found.append((int(group), int(numbers[at] - starts[group]), float(scores[at])))
    return found
