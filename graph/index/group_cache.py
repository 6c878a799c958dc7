"""Makes groups and their rules from a stack's columns, and keeps those that are worth keeping."""

from collections import OrderedDict
from contextlib import nullcontext
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graph.index.groups import Group, group_of
from graph.index.segment_stack import Layer, Stack
from graph.index.segments import NO_REVISION, ORDER_BYTES, ORDER_TYPE, IndexSegment
from rules.steps import StepBudget

MOST_KEPT = 200_000
"""A domain of up to this many groups keeps each one that it makes."""
_LARGE = 8
"""Any domain keeps its groups of this many rules, as each takes long to make."""
_MOST_PASSING = 8_000
"""The other groups, and those of past revisions, are kept until they have this many rules."""
_SHARED_A_RULE = 100
"""This many references to rules that exist anyway take about the memory of one rule."""
_STEPS_A_GROUP, _STEPS_A_RULE = 8, 4
QUICK_STEPS = 10_000
"""A request on the event loop may spend this many steps on making groups."""
_NO_LOCK = nullcontext()

_Key = bytes | tuple[bytes, int]


class GroupCache:
    """Any thread may ask. Two calls may return equal groups that are different objects."""

    def __init__(self) -> None:
        self.keeps_all = True
        self._groups: dict[_Key, Group] = {}
        """Has the latest version of a group by its order, and others by that and a revision."""
        self._passing: OrderedDict[_Key, int] = OrderedDict()
        """The sizes of the groups that may be evicted, the least recently used first."""
        self._passing_size = 0
        self._evicting, self._making = Lock(), Lock()

    def at(
        self, stack: Stack, layer: Layer, number: int, revision: int, budget: StepBudget
    ) -> Group:
        """Returns one of a layer's groups as it was at a revision. It may have no rules."""
        order, changed = layer.segment.orders.item(number), layer.changed.item(number)
        latest = self._groups.get(order)
        if latest is None or latest.since != changed:
            latest = self._latest(_Parts(stack, layer, number), changed, budget)
        elif not self.keeps_all:
            self._touch(order)
        if changed <= revision:
            return latest
        if earlier := self._groups.get((order, revision)):
            self._touch((order, revision))
            return earlier
        parts = _Parts(stack, layer, number)
        budget.spend(parts.steps)
        earlier = self._groups[order, revision] = parts.group(revision, latest)
        unshared = len({*earlier.rules}.difference(latest.rules))
        self._pass((order, revision), unshared + len(earlier.rules) // _SHARED_A_RULE)
        return earlier

    def plain(
        self, stack: Stack, layer: Layer, numbers: NDArray[Any], revision: int, budget: StepBudget
    ) -> list[Group]:
        """Returns many groups that nothing has changed since their segment's columns."""
        if not self.keeps_all:
            return [self.at(stack, layer, number, revision, budget) for number in numbers.tolist()]
        made, is_made = layer.segment.made
        for number in numbers[~is_made.take(numbers)].tolist():
            made[number] = self.at(stack, layer, number, revision, budget)
            is_made[number] = True
        groups: list[Group] = made.take(numbers).tolist()
        return groups

    def _latest(self, parts: "_Parts", changed: int, budget: StepBudget) -> Group:
        budget.spend(parts.steps)
        # Requests that all need one huge group wait for the first to make it.
        with self._making if parts.steps > QUICK_STEPS else _NO_LOCK:
            group = self._groups.get(parts.order)
            if group is None or group.since != changed:
                group = parts.group(changed, group)
                group.since = changed
                self._groups[parts.order] = group
        if not self.keeps_all and (size := len(group.rules)) < _LARGE:
            self._pass(parts.order, size)
        return group

    def _touch(self, key: _Key) -> None:
        try:  # noqa: SIM105 (`suppress` would take longer than the rest of a hit)
            self._passing.move_to_end(key)
        except KeyError:
            pass

    def _pass(self, key: _Key, size: int) -> None:
        """Queues a group for eviction. A huge one counts as less, or it would evict itself."""
        size = min(size, _MOST_PASSING // _LARGE) or 1
        with self._evicting:
            self._passing_size += size - self._passing.pop(key, 0)
            self._passing[key] = size
            while self._passing_size > _MOST_PASSING:
                key, size = self._passing.popitem(last=False)
                self._passing_size -= size
                # A group that a query has ranked stays, as its text does in the ranker's index.
                if isinstance(key, tuple) or not (key in self._groups and self._groups[key].runs):
                    self._groups.pop(key, None)


class _Parts:
    """Where the segments hold the rules that one group has ever had."""

    __slots__ = ("_ends", "_number", "_rows", "_segment", "order", "steps")

    def __init__(self, stack: Stack, layer: Layer, number: int) -> None:
        self._segment, self._number = layer.segment, number
        self.order: bytes = layer.segment.orders.item(number)
        self._ends: list[IndexSegment] = []
        """The segments that may end some of its rules."""
        if layer.plain_from.item(number) < NO_REVISION:
            rows = layer.segment.rows_of(number)
            self._rows = [(layer.segment, rows)]
            self.steps = _STEPS_A_GROUP + _STEPS_A_RULE * len(rows)
            return
        self._ends, wanted = [each.segment for each in stack], np.array([self.order], ORDER_TYPE)
        numbers = [(segment, segment.find(wanted).item()) for segment in self._ends]
        self._rows = [(segment, segment.rows_of(own)) for segment, own in numbers if own >= 0]
        self.steps = sum([_STEPS_A_GROUP + _STEPS_A_RULE * len(rows) for _, rows in self._rows])

    def group(self, revision: int, other: Group | None) -> Group:
        """Makes the group as at a revision. It shares what rules it can with an `other` version."""
        known = {(rule.serial, rule.since): rule for rule in other.rules} if other else {}
        ends: dict[tuple[int, int], int] = {}
        for segment in self._ends:
            ends.update(segment.ends(self.order))
        rules, changed = [], 0
        for segment, rows in self._rows:
            serials, sinces, untils = segment.versions
            for row in rows:
                if (since := sinces[row]) > revision:
                    continue
                version = serials[row], since
                if (change := ends.get(version) or untils[row]) > revision:
                    rules.append(known.get(version) or segment.rule(row))
                    change = since
                if change > changed:
                    changed = change
        footprint, targets = self._segment.footprint(self._number)
        # NumPy drops the zeros at the end of a byte string.
        order = int.from_bytes(self.order.ljust(ORDER_BYTES, b"\0"))
        group = group_of(order, footprint, rules, targets)
        group.since = changed
        return group
