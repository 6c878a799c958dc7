"""A domain's footprints in the memory of one process, at every revision up to `revision`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any

import msgspec
from pyroaring import BitMap

from cypher.statements import queries
from graph.context.ranker import Ranker, WouldBlock
from graph.index.anchors import anchors_of
from graph.index.cards import Card
from graph.index.groups import Batch, Candidates, Group, group_of, read_card, read_footprint
from graph.index.postings import Postings
from graph.index.sieve import Sieve
from graph.store.database import Database
from rules.cases import Cases
from rules.footprint import Footprint
from rules.moments import NEVER
from rules.scopes import Boxes

_QUERIES = queries("footprints")
_PAGE = 4_000
_QUICK_CANDIDATES = 40_000


class _Shelf(msgspec.Struct, eq=False, gc=False):
    """A group through time. `latest` is replaced, never changed, so readers need no lock."""

    slot: int
    """That of its first box."""
    latest: tuple[int, Group]
    """The group, and the revision since which it has been so."""
    retired: tuple[Card, ...] = ()
    last_asked: tuple[int, Group] | None = None

    def at(self, revision: int) -> Group:
        since, group = self.latest
        if since <= revision:
            return group
        if (asked := self.last_asked) is None or asked[0] != revision:
            cards = {c for c in (*group.cards, *self.retired) if c.since <= revision < c.until}
            asked = self.last_asked = revision, group_of(group.order, group.footprint, cards)
        return asked[1]

    def update(self, new: Collection[Card], ends: dict[tuple[int, int], int]) -> None:
        """`ends` gives the revision at which a card, named by serial and first revision, ends."""
        _, group = self.latest
        cards = [*group.cards, *new]
        changed = max([*(card.since for card in new), *ends.values()])
        if ends:
            for card in cards:
                card.until = ends.get((card.serial, card.since), NEVER)
            self.retired += tuple(card for card in cards if card.until != NEVER)
            cards = [card for card in cards if card.until == NEVER]
        self.latest = changed, group_of(group.order, group.footprint, cards)


class Resident:
    """One thread calls `advance` while others ask. What it adds is unseen until it is whole."""

    def __init__(self, database: Database, domain: str) -> None:
        self.revision = 0
        self.ranker = Ranker()
        self._database = database
        self._domain = domain
        self._shelves: dict[str, _Shelf] = {}
        self._slots: list[_Shelf] = []
        """The shelf of each box in the postings."""
        self._sieve = Sieve()
        self._postings = Postings()

    def candidates(self, revision: int, cases: Cases, *, may_block: bool) -> Candidates:
        closed_slots, open_slots = self._postings.search(cases)
        closed = self._groups(closed_slots, revision)
        if not open_slots:
            return Candidates(closed, ())
        if len(open_slots) > _QUICK_CANDIDATES and not may_block:
            raise WouldBlock
        return Candidates(closed, self._batches(open_slots, revision, cases, set(closed)))

    def _groups(self, slots: Iterable[int], revision: int) -> list[Group]:
        shelves = self._slots
        groups = [shelf.at(revision) for shelf in {shelves[slot] for slot in slots}]
        return [group for group in groups if group.cards]

    def _batches(
        self, slots: BitMap, revision: int, cases: Cases, closed: set[Group]
    ) -> Iterator[Batch]:
        taken = {group.order for group in closed}
        for batch in self._sieve.best_first(slots):
            hard, sifted, next_change = self._sieve.sift(
                batch, revision, cases, lambda slot: self._slots[slot].at(revision)
            )
            groups = [group for group in self._groups(hard, revision) if group.order not in taken]
            yield Batch(groups, sifted, next_change)

    def advance(self, revision: int) -> None:
        while self.revision < revision:
            through = revision
            if revision > self.revision + 1:
                through = self._read("page_end", revision, limit=_PAGE) or revision
            self._apply(self._read("begun", through), self._read("ended", through))
            self.revision = through

    def _read(self, query: str, through: int, **more: int) -> Any:
        return self._database.value(
            _QUERIES[query], domain=self._domain, after=self.revision, through=through, **more
        )

    def _apply(self, begun: list[Any], ended: list[Any]) -> None:
        new: dict[str, dict[tuple[int, int], Card]] = defaultdict(dict)
        for order, serial, footprint, packed, since in begun:
            card = new[order][serial, since] = read_card(packed)
            card.serial, card.since = serial, since
            if order not in self._shelves:
                self._shelve(order, _shared(read_footprint(footprint)))
        ends: dict[str, dict[tuple[int, int], int]] = defaultdict(dict)
        for order, serial, since, until in ended:
            ends[order][serial, since] = until
        for order in new.keys() | ends.keys():
            shelf = self._shelves[order]
            shelf.update(new.get(order, {}).values(), ends.get(order, {}))
            self._sieve.update(shelf.slot, *shelf.latest)

    def _shelve(self, order: str, footprint: Footprint) -> None:
        group = Group(order, footprint, (), 0, 0)
        shelf = self._shelves[order] = _Shelf(len(self._slots), (0, group))
        self._slots += [shelf] * len(footprint.boxes)
        self._sieve.add(group)
        for slot, box in enumerate(footprint.boxes, shelf.slot):
            self._postings.add(slot, anchors_of(box))


def _shared(footprint: Footprint) -> Footprint:
    """The same footprint, made of parts that others already hold."""
    masks = tuple(map(_shared, footprint.masks))
    return Footprint(footprint.starts, footprint.ends, _shared_boxes(footprint.boxes), masks)


@lru_cache(maxsize=65536)
def _shared_boxes(boxes: Boxes) -> Boxes:
    return tuple(tuple(map(_shared_condition, box)) for box in boxes)


@lru_cache(maxsize=65536)
def _shared_condition(condition: Any) -> Any:
    return condition
