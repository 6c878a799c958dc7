"""Settles the plain ones among thousands of open candidates at once.

A footprint is plain for a request if it has one box, no mask that comes near the request, and no
start or end within the time asked about. Its outcome then follows from those of its conditions,
and the resolver is asked about each distinct condition only once. The rest go to the resolver.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyroaring import BitMap

from graph.index.groups import Group, Sifted, sums_of
from rules.cases import Cases
from rules.domain import TIME
from rules.extents import LINES
from rules.moments import NEVER
from rules.resolver import Resolver
from rules.scopes import EVERYWHERE, Box, Boxes

# A row of either table ends with the number of its condition on each dimension, or 0 for none.
_SUMS = slice(0, 4)
_RANK, _CARDS, _CHANGED, _FIRST_MASK, _MASKS, _STARTS, _ENDS = 0, 1, 4, 5, 6, 7, 8
_BOX_CONDITIONS, _MASK_CONDITIONS = 9, 1
_FAILS = -1

_FEW = 30
_BATCH = 16_000
_WHOLE_LINES = {(line.none, line.end) for line in LINES.values()}


class _Table:
    """Rows of integers. It grows into a new array, so that a reader's stays whole."""

    def __init__(self, width: int) -> None:
        self.rows = np.zeros((16, width), np.int64)
        self.length = 0

    def append(self, row: list[int]) -> None:
        height, width = self.rows.shape
        if self.length == height or len(row) > width:
            grown = np.zeros((max(height, 2 * self.length), max(width, len(row))), np.int64)
            grown[: self.length, :width] = self.rows[: self.length]
            self.rows = grown
        self.rows[self.length, : len(row)] = row
        self.length += 1


class Sifting(NamedTuple):
    hard: list[int]
    sifted: Sifted | None
    next_change: int


class Sieve:
    """One thread adds and updates while others sift."""

    def __init__(self) -> None:
        self._boxes = _Table(_BOX_CONDITIONS)
        self._masks = _Table(_MASK_CONDITIONS)
        self._dimensions: list[str] = []
        self._numbers: dict[Any, int] = {}
        self._conditions: list[Boxes] = [EVERYWHERE]

    def add(self, group: Group) -> None:
        """Adds a slot for each box. They count as changed for ever, until the first update."""
        footprint, first_mask = group.footprint, self._masks.length
        for mask in footprint.masks:
            for box in mask.boxes:
                self._masks.append([mask.ends, *self._numbered(box)])
        masks = [first_mask, self._masks.length - first_mask]
        for box in footprint.boxes:
            row = [group.rank, 0, 0, 0, NEVER, *masks, footprint.starts, footprint.ends]
            self._boxes.append(row + self._numbered(box))

    def update(self, slot: int, group: Group) -> None:
        if len(group.footprint.boxes) == 1:
            rows = self._boxes.rows
            rows[slot, _CHANGED] = NEVER
            rows[slot, _SUMS] = sums_of(group)
            rows[slot, _CHANGED] = group.since

    def _numbered(self, box: Box) -> list[int]:
        numbers = dict.fromkeys(self._dimensions, 0)
        for condition in box:
            if condition not in self._numbers:
                self._numbers[condition] = len(self._conditions)
                self._conditions.append(((condition,),))
            numbers[condition[0]] = self._numbers[condition]
        if len(numbers) > len(self._dimensions):
            self._dimensions = list(numbers)
        return list(numbers.values())

    def best_first(self, slots: BitMap) -> Iterator[NDArray[Any]]:
        """In batches by rank, so that a request for everything need not sift everything."""
        left: NDArray[Any] = np.frombuffer(slots.to_array(), dtype=np.uint32).astype(np.intp)
        while len(left) > _BATCH:
            ranks = self._boxes.rows[left, _RANK]
            best = ranks <= np.partition(ranks, _BATCH)[_BATCH]
            yield left[best]
            left = left[~best]
        yield left

    def sift(
        self, slots: NDArray[Any], revision: int, cases: Cases, group_at: Callable[[int], Group]
    ) -> Sifting:
        if len(slots) <= _FEW:
            return Sifting(slots.tolist(), None, NEVER)
        start, stop = cases[TIME]
        table = self._boxes.rows
        rows = table.take(slots, axis=0).T
        # Read after the rest, so that a row met in mid-update shows as changed.
        is_hard = table[slots, _CHANGED] > revision
        undecided = self._undecided(rows[_BOX_CONDITIONS:], cases)
        starts, ends = rows[_STARTS], rows[_ENDS]
        is_near = ~is_hard & (undecided != _FAILS) & (ends > start) & (rows[_CARDS] > 0)
        change = np.where(starts > start, starts, ends)
        is_hard |= is_near & ((change < stop) | (undecided == 0))
        masked = np.flatnonzero(is_near & (rows[_MASKS] > 0))
        is_hard[
            masked[self._near_masks(rows[_FIRST_MASK, masked], rows[_MASKS, masked], cases)]
        ] = True
        is_near &= ~is_hard
        plain = np.flatnonzero(is_near & (starts <= start))
        next_change = int(change.min(where=is_near, initial=NEVER))
        sifted = self._sifted(slots[plain], rows[_SUMS][:, plain], undecided[plain], group_at)
        return Sifting(slots[is_hard].tolist(), sifted, next_change)

    def _sifted(
        self,
        slots: NDArray[Any],
        sums: NDArray[Any],
        undecided: NDArray[Any],
        group_at: Callable[[int], Group],
    ) -> Sifted | None:
        if not len(slots):
            return None
        distinct = _distinct(undecided)
        needs = [
            tuple(sorted(name for bit, name in enumerate(self._dimensions) if bits >> bit & 1))
            for bits in distinct.tolist()
        ]
        kinds = np.searchsorted(distinct, undecided)
        return Sifted(sums, kinds, needs, lambda number: group_at(slots.item(number)))

    def _near_masks(self, firsts: NDArray[Any], counts: NDArray[Any], cases: Cases) -> NDArray[Any]:
        """The positions of the boxes with a mask that may match the request, now or later."""
        owners = np.repeat(np.arange(len(counts)), counts)
        if not len(owners):
            return owners
        numbers = np.arange(len(owners)) + (firsts - (np.cumsum(counts) - counts))[owners]
        rows = self._masks.rows.take(numbers, axis=0).T
        is_near = self._undecided(rows[_MASK_CONDITIONS:], cases) != _FAILS
        near: NDArray[Any] = owners[is_near & (rows[0] > cases[TIME][0])]
        return near

    def _undecided(self, conditions: NDArray[Any], cases: Cases) -> NDArray[Any]:
        """For each box, a bit for each dimension left open; or all bits, if it can't match."""
        clip = Resolver(cases).clip_boxes
        undecided = np.zeros(conditions.shape[1], np.int64)
        for bit, (name, numbers) in enumerate(zip(self._dimensions, conditions, strict=False)):
            if name not in cases or cases[name] in _WHOLE_LINES:
                undecided |= np.minimum(numbers, 1) << bit
                continue
            distinct = _distinct(numbers)
            clipped = [clip(self._conditions[number]) for number in distinct.tolist()]
            outcomes = np.empty(distinct[-1] + 1, np.int64)
            outcomes[distinct] = [
                0 if left is EVERYWHERE else 1 << bit if left else _FAILS for left in clipped
            ]
            undecided |= outcomes[numbers]
        return undecided


def _distinct(numbers: NDArray[Any]) -> NDArray[Any]:
    """As `np.unique`, which takes several times as long on so few values."""
    ordered = np.sort(numbers)
    return np.concatenate((ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]))
