"""A domain's footprints in the memory of one process, at every revision up to `revision`."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray
from pyroaring import BitMap

from base.errors import WouldBlock
from graph.index.checksums import sum_through
from graph.index.group_cache import MOST_KEPT, QUICK_STEPS, GroupCache
from graph.index.groups import (
    BY_ORDER,
    BY_SERIAL,
    CandidateBatch,
    Candidates,
    Group,
    Settled,
    merged_by_order,
)
from graph.index.pacing import PACER
from graph.index.ranker import Ranker
from graph.index.references import CitedProvision, Served, provisions_at
from graph.index.resident_masks import ResidentMasks
from graph.index.segment_loader import SegmentLoader
from graph.index.segment_stack import Layer, Stack
from graph.index.vector_resolver import Found, LayerGroups, as_array, best_first, resolve_columns
from graph.store.database import Database
from graph.store.domains import Head
from rules.cases import Cases
from rules.extents import is_subtree
from rules.moments import NEVER
from rules.steps import UNLIMITED, StepBudget

_QUICK_CANDIDATES = 40_000
_QUICK_CLOSED = 5_000
_FEW_CLOSED = 128
"""The resolver takes less time over this many groups than NumPy takes to start."""
_MOST_RECENT = 500_000
_MOST_RECENT_IF_LARGE = 10_000
"""Recent candidates keep their groups alive, which a large domain has no room for."""
_RECENT_OVERHEAD = 30
_MOST_CITING, _MOST_CITED = 65_536, 16_384

T = TypeVar("T")


class ResidentIndex:
    """One thread calls `advance` while others read. A revision is visible only once complete.

    The footprints are in a stack of immutable segments. The stack is replaced and never changed,
    so readers need no lock.
    """

    def __init__(self, database: Database, head: Head, snapshots: Path) -> None:
        self.revision = 0
        self.ranker = Ranker()
        self.segments = SegmentLoader(database, head, snapshots)
        self._masks = ResidentMasks(database)
        self._groups = GroupCache()
        self._references = ResidentReferences((), self._groups, self._masks)
        self._dimensions: Collection[str] = ()
        """The dimensions on which the postings can tell requests apart."""
        self._recent: dict[object, Candidates] = {}
        """Caches the unresolved candidates, for any time, of recent scopes made of tree nodes."""
        self._recent_size = 0

    def advance(self, head: Head) -> None:
        self._masks.advance(head)
        self.segments.advance(head)
        self.reveal()

    def reveal(self) -> None:
        """Lets requests see the revisions that the segments have reached."""
        segments = [layer.segment for layer in self.segments.stack]
        self._groups.keeps_all = sum(len(each.groups["order"]) for each in segments) <= MOST_KEPT
        self._dimensions = sorted({name for each in segments for name in each.postings.dimensions})
        self.revision = self.segments.revision

    def checksum(self, revision: int) -> str:
        """Returns the checksum of the rows that it was built from; see `graph.index.checksums`."""
        parts = [layer.segment.header.checksums for layer in self.segments.stack]
        return sum_through(revision, *parts, self._masks.checksums.by_revision())

    @property
    def references(self) -> "ResidentReferences":
        stack, references = self.segments.stack, self._references
        if references.stack is not stack:
            references = self._references = ResidentReferences(stack, self._groups, self._masks)
        return references

    def candidates(self, revision: int, cases: Cases, *, may_block: bool) -> Candidates:
        PACER.was_asked = True
        scope: tuple[Any, ...] = revision, *map(cases.get, self._dimensions)
        if (recent := self._recent.get(scope)) is not None:
            return recent
        stack = self.segments.stack
        found = [(layer, *layer.search(revision, cases)) for layer in stack]
        further = [(layer, numbers) for layer, _, numbers in found if numbers]
        closed_count = sum([len(numbers) for _, numbers, _ in found])
        if not may_block and (
            closed_count > _QUICK_CLOSED
            or sum([len(numbers) for _, numbers in further]) > _QUICK_CANDIDATES
        ):
            raise WouldBlock
        budget = UNLIMITED if may_block else StepBudget(QUICK_STEPS)
        reader = _GroupReader(stack, self._groups, self._masks, revision, budget)
        batches = _batches(reader, further, cases) if further else ()
        if closed_count > _FEW_CLOSED:
            closed = [(layer, as_array(numbers)) for layer, numbers, _ in found]
            hard, settled = reader.resolved(closed, cases)
            return Candidates(sorted(hard, key=BY_ORDER), batches, settled)
        groups = [reader.one(layer, number) for layer, numbers, _ in found for number in numbers]
        candidates = Candidates(sorted(_distinct(groups), key=BY_ORDER), batches)
        may_recur = not further and all(is_subtree(stretch) for stretch in scope[1:] if stretch)
        return self._remember(scope, candidates) if may_recur else candidates

    def _remember(self, scope: object, candidates: Candidates) -> Candidates:
        self._recent_size += len(candidates.closed) + _RECENT_OVERHEAD
        if self._recent_size > (_MOST_RECENT if self._groups.keeps_all else _MOST_RECENT_IF_LARGE):
            self._recent, self._recent_size = {}, 0
        self._recent[scope] = candidates
        return candidates


class _GroupReader:
    """Hands out the groups of one revision to one request."""

    __slots__ = ("_budget", "_cache", "_masks", "_stack", "revision")

    def __init__(
        self,
        stack: Stack,
        cache: GroupCache,
        masks: ResidentMasks,
        revision: int,
        budget: StepBudget,
    ) -> None:
        self.revision = revision
        self._stack, self._cache, self._masks, self._budget = stack, cache, masks, budget

    def one(self, layer: Layer, number: int) -> Group:
        group = self._cache.at(self._stack, layer, number, self.revision, self._budget)
        return self._masks.applied(group, self.revision) if group.targets else group

    def resolved(self, found: Sequence[Found], cases: Cases) -> tuple[list[Group], Settled]:
        """Resolves what it can from the columns, and returns the other groups with that."""
        hard, in_force, count, columns, next_change = [], list[Group](), 0, [], NEVER
        for layer, numbers in found:
            each = resolve_columns(layer, numbers, self.revision, cases, self._lasting(layer))
            hard += [self.one(layer, number) for number in each.hard]
            if len(each.certain):
                in_force = merged_by_order(in_force, self._plain(layer, each.certain))
                count += int(layer.segment.groups["count"].take(each.certain).sum())
            columns += each.columns
            next_change = min(next_change, each.next_change)
        return _distinct(hard), Settled(in_force, count, columns, next_change)

    def _plain(self, layer: Layer, numbers: NDArray[Any]) -> list[Group]:
        return self._cache.plain(self._stack, layer, numbers, self.revision, self._budget)

    def _lasting(self, layer: Layer) -> LayerGroups:
        """Holds on to the groups that it makes, since the cache may evict them meanwhile."""
        made: dict[int, Group] = {}
        return LayerGroups(
            lambda number: made.get(number) or made.setdefault(number, self.one(layer, number)),
            lambda numbers: [*map(made.setdefault, numbers.tolist(), self._plain(layer, numbers))],
        )


def _distinct(groups: list[Group]) -> list[Group]:
    """Returns each group that has rules once, even if several segments have it."""
    return [*{group.order: group for group in groups if group.cost}.values()]


def _batches(
    reader: _GroupReader, found: Sequence[tuple[Layer, BitMap]], cases: Cases
) -> Iterator[CandidateBatch]:
    for batch in best_first(found):
        hard, settled = reader.resolved(batch, cases)
        yield CandidateBatch(hard, settled.columns, settled.next_change)


class ResidentReferences:
    """The references in one stack. It remembers what it has looked up, by id and revision."""

    __slots__ = ("_cache", "_cited", "_masks", "_served", "stack")

    def __init__(self, stack: Stack, cache: GroupCache, masks: ResidentMasks) -> None:
        self.stack, self._cache, self._masks = stack, cache, masks
        self._cited: dict[tuple[str, int], list[CitedProvision] | None] = {}
        self._served: dict[tuple[str, int], Served | None] = {}

    def cited(self, ids: Collection[str], revision: int) -> dict[str, list[CitedProvision]]:
        return _looked_up(self._cited, self._provisions, ids, revision, _MOST_CITING)

    def served(self, ids: Collection[str], revision: int) -> dict[str, Served]:
        return _looked_up(self._served, self._place, ids, revision, _MOST_CITED)

    def _provisions(self, id: str, revision: int) -> list[CitedProvision] | None:
        histories = [layer.segment.edges_of(id) for layer in self.stack]
        return provisions_at(histories, revision) if any(histories) else None

    def _place(self, id: str, revision: int) -> Served | None:
        reader = _GroupReader(self.stack, self._cache, self._masks, revision, UNLIMITED)
        for layer in reversed(self.stack):
            for number, serial in layer.segment.places_of(id):
                rules = (group := reader.one(layer, number)).rules
                at = bisect_left(rules, serial, key=BY_SERIAL)
                if at < len(rules) and rules[at].id == id:
                    return group, rules[at]
        return None


def _looked_up(
    known: dict[tuple[str, int], T | None],
    find: Callable[[str, int], T | None],
    ids: Collection[str],
    revision: int,
    most: int,
) -> dict[str, T]:
    found = {}
    for id in ids:
        try:
            value = known[id, revision]
        except KeyError:
            if len(known) >= most:
                known.clear()
            value = known[id, revision] = find(id, revision)
        if value:
            found[id] = value
    return found
