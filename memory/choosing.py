"""Chooses which of a user's memories one request is shown."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, islice, starmap
from typing import NamedTuple

from memory.claims import is_vital
from memory.items import MemoryItem, audience
from memory.language.references import reference_in
from memory.store import wording
from memory.timeline import LIKELY, MOST_LATER, Timeline
from memory.user_index import UserIndex
from text.ranking.terms import tokens

LONGEST_TURN = 1_000
"""A block shows this many characters of a turn, or all of it where there is room."""
_MOST_EVENTS = 3
_MOST_LIKELY = 3
"""A turn is never shown without the turns that are likely to have changed it, up to this many."""
_CHANGE_SHARES = ((0.75, 0.6, 0.55, 0.5, 0.45, 0.42, 0.4, 0.38), (0.35,))
"""Under a cap, the possible changes to the two best matches have these shares of their merits."""
_LEAST_UNASKED = 0.2
"""With no query, a later turn with a smaller chance of being a change isn't shown."""
_MOST_MISSES = 4
"""The search ends once this many memories have brought more turns than there is room for."""
_HARD_FOLLOWED = 3
"""This many of the newest hard facts that came from turns bring what was said of them later."""


@dataclass(frozen=True)
class Wanted:
    agent: str
    session: str | None
    query: str | None
    now: datetime
    """It is in the domain's zone."""
    count: int
    akin: tuple[str, ...] = ()
    """These are the ids nearest in meaning to the query, best first."""
    is_capped: bool = True
    """If it is false, further turns that may correct those chosen come on top of `count`."""

    @property
    def audiences(self) -> set[str]:
        here = audience("conversation", self.session, None) if self.session else ""
        return {"", here, audience("agent", None, self.agent)}


class Recalled(NamedTuple):
    item: MemoryItem
    timed: bool = False
    """The query pointed to it by its time, so the time of day is shown with its date."""
    outdated: bool = False
    """Something that it says is known to have been corrected or retracted."""


Thread = list[Recalled]
"""A memory comes first, then what must be read with it. They are shown together or not at all."""


class _Candidate(NamedTuple):
    merit: float
    """The best of each source has 1."""
    item: MemoryItem
    later: MemoryItem | None = None
    """This turn may have changed the item, and is what the candidate adds."""
    summarised: bool = False


def hard(index: UserIndex, wanted: Wanted) -> list[Recalled]:
    """Returns the hard facts: those on health, then those put directly, then the newest."""
    audiences = wanted.audiences
    found = [item for item in index.hard.values() if item.audience in audiences]
    found.sort(key=lambda item: (not is_vital(item.text), bool(item.turn), -item.at, item.id))
    return [*map(Recalled, found)]


def soft(index: UserIndex, wanted: Wanted) -> list[Thread]:
    """Returns threads, the most needed first, for the budget to choose from."""
    threads: list[Thread] = []
    shown: set[str] = set()
    wordings: set[str] = set()
    misses = 0
    candidates = _Candidates(index, wanted)
    for whole in candidates.threads() if wanted.count else ():
        thread = whole[:1] + whole[1:][max(len(whole) - wanted.count, 0) :]
        ids = {identity(each.item) for each in thread}
        words = wording(" ".join(each.item.text[:400] for each in thread))
        if words in wordings:
            continue
        if len(shown | ids) <= wanted.count:
            threads.append(thread)
            shown |= ids
            wordings.add(words)
        else:
            misses += 1
        if len(shown) == wanted.count or misses == _MOST_MISSES:
            break
    return threads if wanted.is_capped else [*threads, *candidates.extended(threads)]


def identity(item: MemoryItem) -> str:
    """Returns an id that a turn shares with its anchor, so that only one of them is shown."""
    return str(item.turn) if item.kind == "anchor" else item.id


def shown_as(index: UserIndex, turn: MemoryItem) -> Recalled:
    """Returns a turn's anchor, or the turn itself if it has none or was corrected."""
    outdated = bool(index.outdated.of(turn))
    form = turn if outdated else index.anchor_of(turn) or turn
    return Recalled(form, outdated=outdated)


class _Candidates:
    def __init__(self, index: UserIndex, wanted: Wanted) -> None:
        self._index, self._wanted, self._audiences = index, wanted, wanted.audiences
        known = index.codes_of(self._audiences)
        if known not in index.derived:
            index.derived = {known: Timeline(index, index.visible(self._audiences))}
        self._timeline: Timeline = index.derived[known]
        self._visible, self._changes = self._timeline.visible, self._timeline.changes

    def threads(self) -> Iterator[Thread]:
        """Yields what was contradicted or pointed to, and then all sources merged by merit."""
        index, session = self._index, self._wanted.session
        pressed = sorted(index.pressed.values(), key=lambda item: -item.at)
        yield from filter(None, chain(map(self._thread, pressed), self._events()))
        akin = filter(None, map(index.items.get, self._wanted.akin))
        sources = (
            *self._matches(),
            self._by_rank((item if item.is_fact else self._source(item) for item in akin), 0.2),
            self._by_rank(self._timeline.latest(session), summarised=True) if session else (),
            self._by_rank(self._after_hard_facts()),
        )
        for each in heapq.merge(*sources, key=lambda each: -each.merit):
            if thread := self._thread(each.item, each.later, summarised=each.summarised):
                yield thread

    def extended(self, threads: list[Thread]) -> Iterator[Thread]:
        """Yields threads again, each time with one more turn that may have changed its first."""
        shown = {each.item.turn for thread in threads for each in thread}
        chances = [
            (chance / place, later, thread)
            for place, thread in enumerate((each for each in threads if each[0].item.turn), 1)
            for chance, later in self._changes(self._source(thread[0].item))
            if self._wanted.query or chance > _LEAST_UNASKED
        ]
        most = len(shown) + MOST_LATER
        for _, later, thread in sorted(chances, key=lambda each: -each[0]):
            if later.id not in shown and len(shown) < most:
                shown.add(later.id)
                yield thread + self._quoted([later])

    def _matches(self) -> Iterator[Iterable[_Candidate]]:
        """Yields sources: facts, matching turns, and what may have changed the best."""
        index, zone = self._index, self._wanted.now.tzinfo or UTC
        heaviest = self._by_rank(index.heaviest_facts(self._visible))
        if not (query := self._wanted.query):
            yield heaviest
            return
        speakers = index.speakers.named_in(query)
        scores = index.search.scores(query, tokens(" ".join(speakers.values())))
        yield chain(starmap(_Candidate, index.matching_facts(self._visible, scores)), heaviest)
        found = self._timeline.matching(query, index.with_anchors(scores), [*speakers], zone)
        usable = (_Candidate(*each) for each in found if self._is_usable(each.item))
        best = [*islice(usable, len(_CHANGE_SHARES) if self._wanted.is_capped else 0)]
        yield chain(best, usable)
        for match, shares in zip(best, _CHANGE_SHARES, strict=False):
            yield [
                _Candidate(share * match.merit, match.item, later.item)
                for share, later in zip(shares, self._changes(match.item), strict=False)
            ]

    def _by_rank(
        self, items: Iterable[MemoryItem], fall: float = 1, *, summarised: bool = False
    ) -> Iterator[_Candidate]:
        for rank, item in enumerate(filter(self._is_usable, items)):
            yield _Candidate(1 / (1 + fall * rank), item, summarised=summarised)

    def _events(self) -> Iterator[Thread]:
        query = self._wanted.query
        if query and (reference := reference_in(query, self._wanted.now)):
            events = filter(self._is_usable, self._index.events(self._visible, reference))
            for event in islice(events, _MOST_EVENTS):
                yield [each._replace(timed=True) for each in self._thread(event)]

    def _after_hard_facts(self) -> Iterator[MemoryItem]:
        """Yields later turns on hard facts, since the user may have lifted one in other words."""
        said = [i for i in self._index.hard.values() if i.turn and i.audience in self._audiences]
        for fact in sorted(said, key=lambda item: -item.at)[:_HARD_FOLLOWED]:
            yield from self._likely_changes(self._source(fact))

    def _likely_changes(self, turn: MemoryItem) -> list[MemoryItem]:
        """Returns them in order of time. The last may have been changed in its turn."""

        def likely(earlier: MemoryItem) -> list[MemoryItem]:
            found = (later for chance, later in self._changes(earlier) if chance >= LIKELY)
            return sorted(islice(found, _MOST_LIKELY), key=lambda later: later.at)

        found = likely(turn)
        if found:
            found += likely(found[-1])
        return found if len(found) <= _MOST_LIKELY else found[:1] + found[1 - _MOST_LIKELY :]

    def _thread(
        self, item: MemoryItem, also: MemoryItem | None = None, *, summarised: bool = False
    ) -> Thread:
        if not self._is_usable(item):
            return []
        source = self._source(item)
        later = self._likely_changes(source) if item.turn else []
        later += [also] if also else []
        # A "yes" says nothing without the offer that it answers.
        offer = self._timeline.before(item) if item.act == "confirm" else []
        thread = self._quoted([item, *offer, *later, *self._replacements(source)])
        is_quoted = item.kind == "turn" and not item.covered
        if is_quoted and (summarised or len(item.text) > LONGEST_TURN):
            thread[0] = shown_as(self._index, item)
        return thread

    def _replacements(self, turn: MemoryItem) -> Iterator[MemoryItem]:
        """Yields the facts and turns that are known to have replaced something that a turn said."""
        for old in () if turn.is_fact else self._index.outdated.of(turn):
            if standing := self._index.standing(str(old.slot)):
                yield from standing
            elif ending := self._index.items.get(str(old.ended_by)):
                yield ending

    def _quoted(self, items: Iterable[MemoryItem]) -> Thread:
        """Returns the items as they were said. Facts stand in for a turn that says nothing more."""
        index, usable = self._index, filter(self._is_usable, items)
        forms = chain.from_iterable(index.facts_from(it) if it.covered else [it] for it in usable)
        return [
            Recalled(item, outdated=not item.is_fact and bool(index.outdated.of(item)))
            for item in {form.id: form for form in filter(self._is_usable, forms)}.values()
        ]

    def _source(self, item: MemoryItem) -> MemoryItem:
        return self._index.items.get(str(item.turn), item)

    def _is_usable(self, item: MemoryItem) -> bool:
        """Leaves out hard facts, which are shown anyway, and the question, which the model has."""
        if item.audience not in self._audiences or item.hard:
            return False
        if not item.slot:
            return item.text != (self._wanted.query or "").strip()
        # Of one key's values for this conversation and for all, the later is meant.
        rivals = self._index.standing(item.slot)
        return all(item.at >= each.at for each in rivals if each.audience in self._audiences)
