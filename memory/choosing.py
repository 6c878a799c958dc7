"""Which of a user's memories one request is shown."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from memory.items import Item, audience
from memory.language.references import reference_in
from memory.ledger import wording
from memory.shelf import Shelf

_MOST_EVENTS = 3


@dataclass(frozen=True)
class Wanted:
    agent: str
    session: str | None
    query: str | None
    now: datetime
    """In the domain's zone."""
    count: int
    akin: tuple[str, ...] = ()
    """The ids nearest in meaning to the query, best first."""

    @property
    def audiences(self) -> set[str]:
        here = audience("conversation", self.session, None) if self.session else ""
        return {"", here, audience("agent", None, self.agent)}


class Recalled(NamedTuple):
    item: Item
    text: str
    dated: bool = False
    """The query pointed to it by its time, which is therefore shown."""


def hard(shelf: Shelf, wanted: Wanted) -> list[Recalled]:
    audiences = wanted.audiences
    found = [item for item in shelf.hard.values() if item.audience in audiences]
    return [Recalled(item, item.text) for item in sorted(found, key=lambda i: (i.at, i.id))]


def soft(shelf: Shelf, wanted: Wanted) -> list[Recalled]:
    """The most needed first."""
    return list(islice(_distinct(_candidates(shelf, wanted), wanted.query), wanted.count))


def shown_as(shelf: Shelf, item: Item, *, dated: bool = False) -> Recalled | None:
    """A turn gives way to its anchor, and neither shows a value that was corrected."""
    for form in filter(None, (shelf.anchor_of(item), item)):
        if text := shelf.outdated.cleared(form, dated=dated):
            return Recalled(form, text, dated)
    return None


def _candidates(shelf: Shelf, wanted: Wanted) -> Iterator[Recalled | None]:
    """What was contradicted or pointed to; then, in turn, facts, this conversation and others."""
    audiences, query = wanted.audiences, wanted.query
    visible = shelf.visible(audiences)

    def usable(items: Iterable[Item]) -> Iterator[Recalled]:
        for item in items:
            if item.audience not in audiences or item.hard:
                continue
            if item.slot:
                # Of one key's values for this conversation and for all, the later is meant.
                rivals = (old for old in shelf.standing(item.slot) if old.audience in audiences)
                if item.at >= max(rival.at for rival in rivals):
                    yield Recalled(item, item.text)
            elif not item.covered and (recalled := shown_as(shelf, item)):
                yield recalled

    yield from usable(sorted(shelf.pressed.values(), key=lambda item: -item.at))
    if query and (reference := reference_in(query, wanted.now)):
        events = (e for e in shelf.events(visible, reference) if e.text != query.strip())
        yield from (shown_as(shelf, event, dated=True) for event in islice(events, _MOST_EVENTS))
    facts: Iterable[Item] = shelf.heaviest_facts(visible)
    others: Iterable[Item] = ()
    if query:
        scores = shelf.scores(query)
        akin = [shelf.items[id] for id in wanted.akin if id in shelf.items]
        worded = shelf.matching(visible, scores, facts=True)
        facts = chain(_in_turn(worded, [item for item in akin if item.slot]), facts)
        worded = shelf.matching(visible, scores, facts=False)
        others = _in_turn(worded, [item for item in akin if not item.slot])
    latest = shelf.latest_turns(visible, wanted.session) if wanted.session else ()
    lanes = (_distinct(usable(lane), query) for lane in (facts, latest, others))
    yield from chain.from_iterable(zip_longest(*lanes))


def _in_turn(*lanes: Iterable[Item]) -> Iterator[Item]:
    return filter(None, chain.from_iterable(zip_longest(*lanes)))


def _distinct(found: Iterable[Recalled | None], query: str | None) -> Iterator[Recalled]:
    """Nothing twice, and not the question itself, which the model already has."""
    seen: set[str] = set()
    for recalled in filter(None, found):
        is_question = recalled.item.kind == "turn" and recalled.text == (query or "").strip()
        if not is_question and (words := wording(recalled.text[:400])) not in seen:
            seen.add(words)
            yield recalled
