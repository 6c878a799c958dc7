"""A request's conditional groups.

A request that lacks a fact can have thousands, of which a prompt shows a few dozen. So they are
held as columns of numbers, and only those that are shown need be touched as objects.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from base.errors import WouldBlock
from graph.index.groups import (
    BY_ORDER,
    CHEAPEST,
    COST,
    RULE_COUNT,
    UNPINNED_RANK,
    ConditionalColumns,
    Group,
)
from rules.diagram import Needs

_BATCH = 64
_MOST_SORTED_ON_THE_LOOP = 1_500


class Conditional:
    def __init__(self, parts: list[ConditionalColumns], most: int, *, may_block: bool) -> None:
        """Keeps the first `most` groups in order, and drops the rest."""
        self._parts = parts
        self._may_block = may_block
        self._starts, self._needs, kinds = [0], list[Needs](), []
        for part in parts:
            kinds.append(part.kinds + len(self._needs))
            self._starts.append(self._starts[-1] + len(part.ranks))
            self._needs += part.needs
        self._kinds = _joined(kinds)
        self._ranks = _joined([part.ranks for part in parts])
        self._sizes = _joined([part.sizes for part in parts])
        self._numbers: NDArray[Any] = np.arange(len(self._kinds))
        self.complete = len(self._numbers) <= most
        if not self.complete:
            self._keep(self._ranks <= np.partition(self._ranks, most - 1)[most - 1])
        self.cost = int(self._sizes[COST].sum())
        self.rule_counts: dict[Needs, int] = {}
        """How many rules have each set of needs."""
        counts = np.bincount(self._kinds, self._sizes[RULE_COUNT]).tolist()
        for needs, count in zip(self._needs, counts, strict=False):
            if count:
                self.rule_counts[needs] = self.rule_counts.get(needs, 0) + int(count)

    def _keep(self, kept: NDArray[np.bool_]) -> None:
        self._numbers, self._kinds = self._numbers[kept], self._kinds[kept]
        self._ranks, self._sizes = self._ranks[kept], self._sizes[:, kept]

    def all(self) -> tuple[list[Group], list[Needs]]:
        """Returns every group, sorted by `order`, and the facts that each needs."""
        self._admit(len(self._numbers))
        groups = [*chain.from_iterable(part.groups() for part in self._parts)]
        by_rank = self._ranks.argsort()  # This leaves little for the slower sort to do.
        kept = [*map(groups.__getitem__, self._numbers.take(by_rank).tolist())]
        ordered = sorted(kept, key=BY_ORDER)
        if len(self.rule_counts) == 1:
            return ordered, [*self.rule_counts] * len(ordered)
        kinds = dict(zip(kept, self._kinds.take(by_rank).tolist(), strict=True))
        return ordered, [self._needs[kinds[group]] for group in ordered]

    def pinned(self) -> list[tuple[Group, Needs]]:
        return [*map(self._item, self._in_order((self._ranks < UNPINNED_RANK).nonzero()[0]))]

    def fitting(
        self, room: Callable[[], int], suffix: Callable[[Needs], int]
    ) -> Iterator[tuple[Group, Needs]]:
        """Yields the unpinned groups in order, skipping those with no rule that fits."""
        ranks, bar = self._ranks, UNPINNED_RANK - 1
        cheapest = self._sizes[CHEAPEST] + np.array([*map(suffix, self._needs)]).take(self._kinds)
        while len(left := ((cheapest <= room()) & (ranks > bar)).nonzero()[0]):
            batch = self._in_order(self._first(left))
            bar = ranks.item(batch[-1])
            for at in batch:
                if cheapest.item(at) <= room():
                    yield self._item(at)

    def first_that_need(self, fact: str) -> list[Group]:
        """Returns the first few groups, in order, that `fact` could decide."""
        needing = np.array([fact in needs for needs in self._needs]).take(self._kinds).nonzero()[0]
        return [self._item(at)[0] for at in self._in_order(self._first(needing))[:_BATCH]]

    def _first(self, positions: NDArray[Any]) -> NDArray[Any]:
        """Returns a batch of the best-ranked positions, and all that tie with them."""
        ranks, last = self._ranks.take(positions), min(_BATCH, len(positions)) - 1
        first: NDArray[Any] = positions[ranks <= np.partition(ranks, last)[last]]
        return first

    def _in_order(self, positions: NDArray[Any]) -> list[int]:
        """Sorts the positions by rank. Only ties, which are rare, need the groups themselves."""
        self._admit(len(positions))
        ordered: list[int] = positions[self._ranks[positions].argsort()].tolist()
        if len(set(self._ranks[positions].tolist())) < len(ordered):
            ordered.sort(key=lambda at: self._item(at)[0].order)
        return ordered

    def _item(self, at: int) -> tuple[Group, Needs]:
        number = self._numbers.item(at)
        part = bisect_right(self._starts, number) - 1
        group = self._parts[part].group(number - self._starts[part])
        return group, self._needs[self._kinds.item(at)]

    def _admit(self, count: int) -> None:
        if count > _MOST_SORTED_ON_THE_LOOP and not self._may_block:
            raise WouldBlock


def _joined(columns: list[NDArray[Any]]) -> NDArray[Any]:
    return np.concatenate(columns, axis=-1) if columns[1:] else columns[0]
