"""Rules with the same footprint, such as most articles of a law, are resolved as one."""

import re
from bisect import insort
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from hashlib import blake2b
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from graph.index.captions import NO_CAPTION, Caption
from graph.index.rendered_rules import RenderedRule
from graph.index.scope_prefixes import depth, prefixes_of
from rules.diagram import Needs
from rules.extents import ROOT
from rules.footprint import Footprint
from rules.moments import NEVER
from rules.resolver import Shaped
from rules.scopes import Box, Boxes
from rules.tree import STEP

BY_ORDER, SIZE = attrgetter("order"), attrgetter("size")
NO_LINE = b""
UNPINNED_RANK = 1 << 60

_COUNTRY = re.compile(f"[{ROOT}{STEP}][A-Z]{{2}}{STEP}$")
BY_SERIAL = attrgetter("serial")
_HOUR = 3600 * 10**6
_YEAR_4000 = 2030 * 8766 * _HOUR
_BITS_AFTER_RANK = 96
_BATCH = 1_000
_FEW_TO_INSERT = 16
_OVERHEAD = 700
PAST_ANY_BUDGET = 2**31 - 1


class Group(msgspec.Struct, eq=False, gc=False):
    """Rules that share a footprint. It is flat, since each extra object costs a CPU cache miss."""

    order: int
    """Identifies the group, and sorts it: pinned first, then most specific, then newest."""
    starts: int
    ends: int
    boxes: Boxes
    masks: tuple[Footprint, ...]
    members: RenderedRule | tuple[RenderedRule, ...]
    size: int
    """How many rules it has."""
    cost: int
    cheapest: int
    line: bytes = NO_LINE
    json: bytes = NO_LINE
    caption: Caption = NO_CAPTION
    """`line`, `json` and `caption` are copied from the rule if the group has only one."""
    since: int = 0
    """In a resident index, this is the revision since which it has had exactly these rules."""
    runs: bytes | None = None
    """Its rules' rows in the text index, as runs. The first query packs them."""
    targets: tuple[str, ...] = ()
    """Inside an index, the entries whose shared masks `masks` lacks; see `graph.index.masks`."""

    @property
    def rules(self) -> tuple[RenderedRule, ...]:
        """The group's rules, sorted by serial."""
        return (self.members,) if isinstance(self.members, RenderedRule) else self.members

    @property
    def pinned(self) -> bool:
        return self.rank < UNPINNED_RANK

    @property
    def is_local(self) -> bool:
        """Whether it is for particular products or places, where general law is for a country."""
        return all(
            any(not _COUNTRY.search(p) for found in prefixes_of(box).values() for p in found)
            for box in self.boxes
        )

    @property
    def rank(self) -> int:
        return self.order >> _BITS_AFTER_RANK


def read_order(stored: str) -> int:
    return int(stored, 16)


def rank_prefix(stored: str) -> str:
    """Returns the hexadecimal digits of a stored order that make its rank."""
    return stored[: -_BITS_AFTER_RANK // 4]


def group_of(
    order: int, footprint: Shaped, rules: Collection[RenderedRule], targets: tuple[str, ...] = ()
) -> Group:
    shape = footprint.starts, footprint.ends, footprint.boxes, footprint.masks
    if len(rules) == 1:
        [rendered] = rules
        copied = rendered.line, rendered.json, rendered.caption
        cost = rendered.cost
        return Group(order, *shape, rendered, 1, cost, cost, *copied, targets=targets)
    costs = [rendered.cost for rendered in rules]
    ordered = tuple(sorted(rules, key=BY_SERIAL))
    return Group(
        order, *shape, ordered, len(costs), sum(costs), min(costs, default=0), targets=targets
    )


RULE_COUNT, COST, CHEAPEST = range(3)


def sizes_of(group: Group) -> tuple[int, int, int]:
    return group.size, min(group.cost, PAST_ANY_BUDGET), group.cheapest


class ConditionalColumns(NamedTuple):
    """Groups known to be conditional, in any order, as columns of numbers."""

    ranks: NDArray[np.int64]
    sizes: NDArray[np.int32]
    """It has one column for each group, and the rows RULE_COUNT, COST and CHEAPEST."""
    kinds: NDArray[Any]
    """For each group, the place of its needs in `needs`."""
    needs: list[Needs]
    group: Callable[[int], Group]
    groups: Callable[[], Iterable[Group]]
    """It returns the group at every place, and they are the same objects that `group` returns."""


def as_columns(conditional: dict[Group, Needs]) -> ConditionalColumns:
    kinds = {needs: kind for kind, needs in enumerate(set(conditional.values()))}
    return ConditionalColumns(
        np.array([group.rank for group in conditional], dtype=np.int64),
        np.array([*map(sizes_of, conditional)], dtype=np.int32).T,
        np.array([kinds[needs] for needs in conditional.values()]),
        list(kinds),
        list(conditional).__getitem__,
        conditional.keys,
    )


class CandidateBatch(NamedTuple):
    """Open candidates, all of which rank before those of the next batch."""

    groups: Sequence[Group]
    """The groups that are not resolved yet."""
    columns: Sequence[ConditionalColumns] = ()
    next_change: int = NEVER
    """The resolver's `next_change` for the candidates that are not in `groups`."""


def in_batches(groups: Iterable[Group]) -> Iterator[CandidateBatch]:
    """Splits groups that are sorted by `order` into batches, keeping equal ranks together."""
    batch: list[Group] = []
    for group in groups:
        if len(batch) >= _BATCH and group.rank != batch[-1].rank:
            yield CandidateBatch(batch)
            batch = []
        batch.append(group)
    yield CandidateBatch(batch)


class Settled(NamedTuple):
    """Closed candidates that an index has resolved by itself."""

    in_force: list[Group]
    """These are sorted by `order`."""
    rules_in_force: int
    columns: Sequence[ConditionalColumns]
    next_change: int


def merged_by_order(some: list[Group], others: list[Group]) -> list[Group]:
    """Merges two sorted lists. The longer one may be changed."""
    few, many = (some, others) if len(some) < len(others) else (others, some)
    if len(few) * _FEW_TO_INSERT > len(many):
        return sorted(many + few, key=BY_ORDER)
    for group in few:
        insort(many, group, key=BY_ORDER)
    return many


class Candidates(msgspec.Struct, gc=False):
    """A superset of the groups that can match a request. Extra ones don't change the answer."""

    closed: Sequence[Group]
    """These are sorted by `order`, and include every group in force that is not `settled`."""
    open: Iterable[CandidateBatch]
    """Further groups, of which only the first batches may be read."""
    settled: Settled | None = None


def order_of(footprint: Footprint, packed: bytes, *, pinned: bool) -> str:
    """Returns a sort key: pinned, specificity, age in hours, then a digest.

    Its first 64 bits are the rank.
    """
    vagueness = 0x1FF - min(0x1FF, *map(_specificity, footprint.boxes))
    age = (1 << 26) + (_YEAR_4000 - footprint.starts) // _HOUR
    digest = int.from_bytes(blake2b(packed, digest_size=15).digest())
    return f"{(((not pinned) << 9 | vagueness) << 27 | age) << 120 | digest:040x}"


def _specificity(box: Box) -> int:
    """Scores a box by its number of conditions and the depth of their tree nodes or prefixes."""
    return 16 * len(box) + sum(
        min(depth(prefix) * (8 if STEP in prefix else 1) for prefix in prefixes)
        for prefixes in prefixes_of(box).values()
    )


def weight_of(footprint: bytes, rendered: bytes) -> int:
    """Estimates about how many bytes a resident index needs for one rule."""
    return _OVERHEAD + 2 * len(footprint) + len(rendered)
