"""One user's current memory in this process, laid out so that 100,000 items rank at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from graph.ranking import Selection, TextIndex, Wording
from memory.items import HOUR, Act, Item, anchor_id
from memory.language.references import Reference
from memory.language.tags import tags
from memory.language.terms import aliases
from memory.outdated import Outdated

Mask = NDArray[np.bool_]

_COLUMNS: dict[str, type[np.generic]] = {
    "audience": np.int32,
    "session": np.int32,
    "at": np.int64,
    "act": np.int8,
    "is_fact": np.bool_,
    "is_turn": np.bool_,
    "rank": np.float64,
}
_GONE = -1
_ACTS = {act: number for number, act in enumerate((None, *get_args(Act)))}
_INDEXED = 2_000
_SLICE = 256
_LARGE = 5_000
_TAIL = 128


class Shelf:
    """Soft items are rows, which are only ever added. One thread uses it at a time."""

    def __init__(self, decay_per_hour: float) -> None:
        self.items: dict[str, Item] = {}
        self.hard: dict[str, Item] = {}
        self.pressed: dict[str, Item] = {}
        self.outdated = Outdated(self.standing)
        self.size = 0
        self._decay = decay_per_hour / HOUR
        self._slots: dict[str, list[Item]] = defaultdict(list)
        self._rows: list[Item] = []
        self._row_of: dict[str, int] = {}
        self._codes = {"": 0}
        self._columns = {name: np.empty(0, kind) for name, kind in _COLUMNS.items()}
        self._index = TextIndex()
        self._head: Selection | None = None
        self._head_size = 0
        self._tail: Selection | None = None

    def update(self, changed: Iterable[Item]) -> None:
        first = len(self._rows)
        for item in changed:
            self.size += 1
            self._remove(item.id)
            if item.is_fact:
                self.outdated.update(item)
            # A reply that went against memory is kept as an event, but never recalled.
            if item.state == "current" and item.text and "contradiction" not in (item.flags or ()):
                self._add(item)
        if added := [self._row(item) for item in self._rows[first:]]:
            for (name, kind), values in zip(
                _COLUMNS.items(), zip(*added, strict=True), strict=True
            ):
                self._columns[name] = np.concatenate((self._columns[name], np.array(values, kind)))

    def standing(self, slot: str) -> list[Item]:
        return self._slots.get(slot, [])

    def anchor_of(self, item: Item) -> Item | None:
        return self.items.get(anchor_id(item.id))

    def visible(self, audiences: Iterable[str]) -> Mask:
        mask = np.zeros(len(self._rows), np.bool_)
        for audience in audiences:
            if audience in self._codes:
                mask |= self._columns["audience"] == self._codes[audience]
        return mask

    def heaviest_facts(self, visible: Mask) -> Iterator[Item]:
        return self._best(visible & self._columns["is_fact"], self._columns["rank"])

    def latest_turns(self, visible: Mask, session: str | None) -> Iterator[Item]:
        here = self._columns["session"] == self._codes.get(f"session {session}", _GONE)
        return self._best(visible & here & self._columns["is_turn"], self._columns["at"])

    def scores(self, query: str) -> NDArray[np.float32]:
        if fresh := self._rows[len(self._index) :]:
            self._index.extend([_wording(item) for item in fresh])
            self._select()
        if self._head is None:
            return np.zeros(0, np.float32)
        query = f"{aliases(query, tags(query))};{query}"
        head = self._head.scores(query)
        return np.concatenate((head, self._tail.scores(query)[_TAIL:])) if self._tail else head

    def _select(self) -> None:
        """A large selection gets faster with use, so the newest rows are scored apart from it.

        Some of its rows go with them, to show which words are common.
        """
        size, select = len(self._rows), self._index.select
        if self._head_size < _LARGE or size - self._head_size > _TAIL:
            self._head, self._tail = select(np.arange(size, dtype=np.int32)), None
            self._head_size = size
        else:
            self._tail = select(np.arange(self._head_size - _TAIL, size, dtype=np.int32))

    def matching(self, visible: Mask, scores: NDArray[Any], *, facts: bool) -> Iterator[Item]:
        """Those that score at least a third of the best; of equals, the newest."""
        mask = visible & (self._columns["is_fact"] == facts)
        kept = scores * mask
        mask &= kept > kept.max(initial=0) / 3
        yield from self._best(mask, kept)

    def events(self, visible: Mask, wanted: Reference) -> Iterator[Item]:
        at = self._columns["at"]
        mask = visible & self._columns["is_turn"] & (at >= wanted.start) & (at < wanted.end)
        if wanted.act and (acted := mask & (self._columns["act"] == _ACTS[wanted.act])).any():
            mask = acted
        elif wanted.act:
            return iter(())
        scores = self.scores(wanted.rest) * mask
        if scores.any() and not wanted.act:
            mask &= scores > scores.max() / 3
        return self._best(mask, -np.abs(at - wanted.nearest))

    def _best(self, mask: Mask, merit: NDArray[Any]) -> Iterator[Item]:
        """At most a slice of them, which is more than any block takes."""
        rows = np.flatnonzero(mask)
        merits = merit[rows]
        if len(rows) > 8 * _SLICE:
            # The maxima of some slices give a bar that at least as many rows reach.
            bar = merits[: len(rows) // _SLICE * _SLICE].reshape(-1, _SLICE).max(axis=0).min()
            level, above = rows[merits == bar][-_SLICE:], rows[merits > bar]
            rows = np.concatenate((level, above))
        order = np.lexsort((self._columns["at"][rows], merit[rows]))[::-1][:_SLICE]
        yield from map(self._rows.__getitem__, rows[order].tolist())

    def _add(self, item: Item) -> None:
        self.items[item.id] = item
        if item.slot:
            self._slots[item.slot].append(item)
        if item.hard:
            self.hard[item.id] = item
            return
        if item.pressed:
            self.pressed[item.id] = item
        self._row_of[item.id] = len(self._rows)
        self._rows.append(item)

    def _remove(self, id: str) -> None:
        if (old := self.items.pop(id, None)) is None:
            return
        self.hard.pop(id, None)
        self.pressed.pop(id, None)
        if old.slot:
            self._slots[old.slot].remove(old)
        if (row := self._row_of.pop(id, None)) is not None:
            self._columns["audience"][row] = _GONE

    def _row(self, item: Item) -> tuple[object, ...]:
        # Everything fades at one rate, so the order by weight never changes with time.
        rank = np.log(item.confidence or 1e-300) + self._decay * item.at
        audience, session = self._code(item.audience), self._code(f"session {item.session}")
        return audience, session, item.at, _ACTS[item.act], item.is_fact, item.kind == "turn", rank

    def _code(self, name: str) -> int:
        return self._codes.setdefault(name, len(self._codes))


def _wording(item: Item) -> Wording:
    text = " ".join((item.text[:_INDEXED], *item.entities))
    return Wording(text, phrasings=(aliases(text, item.entities),))
