"""A request's conditional groups.

A request that lacks a fact can have thousands, of which a prompt shows a few dozen. So they are
held as rows of numbers, and only those that are shown need be touched as objects.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graph.index.groups import CARDS, CHEAPEST, COST, RANK, UNPINNED_RANK, Group, Sifted
from rules.diagram import Needs

_BATCH = 64


class Conditional(Mapping[Group, Needs]):
    """Iterates by `order`."""

    def __init__(self, parts: list[Sifted], most: int) -> None:
        """Past `most` groups, those last in order are left out."""
        self._parts = parts
        self._starts = np.cumsum([0, *(len(part.kinds) for part in parts)])
        self._needs = [needs for part in parts for needs in part.needs]
        offsets = np.cumsum([0, *(len(part.needs) for part in parts)])
        self._kinds = np.concatenate([p.kinds + o for p, o in zip(parts, offsets, strict=False)])
        self._sums = np.concatenate([part.sums for part in parts], axis=1)
        self._numbers: NDArray[Any] = np.arange(len(self._kinds))
        self.complete = len(self._numbers) <= most
        if not self.complete:
            ranks = self._sums[RANK]
            kept = ranks <= np.partition(ranks, most - 1)[most - 1]
            self._numbers, self._kinds = self._numbers[kept], self._kinds[kept]
            self._sums = self._sums[:, kept]
        self.cost = int(self._sums[COST].sum())
        self.cards: dict[Needs, int] = {}
        """How many rules have each set of needs."""
        counts = np.bincount(self._kinds, self._sums[CARDS]).tolist()
        for needs, count in zip(self._needs, counts, strict=False):
            if count:
                self.cards[needs] = self.cards.get(needs, 0) + int(count)

    def pinned(self) -> list[tuple[Group, Needs]]:
        return self._in_order(np.flatnonzero(self._sums[RANK] < UNPINNED_RANK))

    def fitting(
        self, room: Callable[[], int], suffix: Callable[[Needs], int]
    ) -> Iterator[tuple[Group, Needs]]:
        """The unpinned groups in order, less some of those with no card that fits the room."""
        ranks = self._sums[RANK]
        cheapest = self._sums[CHEAPEST] + np.array([*map(suffix, self._needs)])[self._kinds]
        bar = UNPINNED_RANK - 1
        while len(left := np.flatnonzero((ranks > bar) & (cheapest <= room()))):
            last = min(_BATCH, len(left)) - 1
            bar = np.partition(ranks[left], last)[last]
            yield from self._in_order(left[ranks[left] <= bar])

    def _in_order(self, at: NDArray[Any]) -> list[tuple[Group, Needs]]:
        if not len(at):
            return []
        numbers = self._numbers[at]
        parts = np.searchsorted(self._starts, numbers, side="right") - 1
        places = zip(parts.tolist(), (numbers - self._starts[parts]).tolist(), strict=True)
        groups = [self._parts[part].group(number) for part, number in places]
        needs = [self._needs[kind] for kind in self._kinds[at].tolist()]
        return sorted(zip(groups, needs, strict=True), key=lambda pair: pair[0].order)

    @cached_property
    def _all(self) -> dict[Group, Needs]:
        return dict(self._in_order(np.arange(len(self))))

    def __getitem__(self, group: Group) -> Needs:
        return self._all[group]

    def __iter__(self) -> Iterator[Group]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._numbers)
