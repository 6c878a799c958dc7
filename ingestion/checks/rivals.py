"""Finds the approved rules that resemble each drafted rule and could apply together with it.

Scope keys find the neighbours, their sketches pick the likeliest, and the texts decide. Each step
has a budget, so a search costs no more in a larger domain.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graph.index.keys import KeyRange
from graph.index.neighbours import Neighbours, ranges_around
from graph.store.database import Reader
from graph.store.domains import Head
from graph.store.rulebooks import load_entries
from rules.checks.overlaps import Choices, coincide
from rules.footprint import Footprint
from rules.model import Rule
from rules.moments import NEVER, ticks
from rules.proposal import Proposal
from rules.rulebook import Rulebook
from text.likeness import directions, likeness, shingles, sketches

MOST_RIVALS = 5
BULK = 2_000
"""A draft with more rules than this is a bulk load, and has the smaller budget."""

_SKETCH_ERROR = 0.18
_MOST_SCORES = 4_000_000  # Held in memory at one time.


@dataclass
class _Budget:
    seeks: int
    footprints: int
    """This many footprints may be read from the index."""
    rows: int
    """This many rows may be matched against the draft's scopes."""
    overlaps: int
    texts: int

    @classmethod
    def of(cls, rules: int) -> "_Budget":
        if rules > BULK:
            return cls(seeks=1_000, footprints=8_000, rows=100_000, overlaps=4_000, texts=300)
        return cls(seeks=20_000, footprints=80_000, rows=2_000_000, overlaps=100_000, texts=10_000)


class Rival(NamedTuple):
    rule: Rule
    similarity: float
    """It runs from 0, with no English word or pair of Chinese characters in common, to 1."""


@dataclass
class Rivals:
    book: Rulebook
    """The rulebook holds the rivals, to give their dates, scopes and instruments."""
    of: dict[str, list[Rival]] = field(default_factory=dict)
    """This maps each drafted rule that has rivals to them, the most similar first."""
    unsearched: list[str] = field(default_factory=list)
    """The search for these drafted rules ran out of budget."""


def rivals(reader: Reader, head: Head, proposal: Proposal, least: float = 0.3) -> Rivals:
    """Returns the rivals with a similarity of at least `least`, unless a choice is already made.

    The proposal's scopes must fit the domain. A rule with no date is taken to start now.
    """
    drafted = {rule.id: rule for rule in proposal.changes.entries() if isinstance(rule, Rule)}
    if not drafted or not head.shapes:
        return Rivals(Rulebook(head.domain))
    search = _Search(proposal, len(drafted), least - _SKETCH_ERROR)
    likely = dict(search.run(reader, head, list(drafted.values())))
    wanted = {id for ids in likely.values() for id in ids}
    book = load_entries(reader, head.domain, head.revision, wanted)
    approved = {id: rule for id in wanted if isinstance(rule := book.known(id), Rule)}
    rules = [*approved.values(), *(drafted[id] for id in likely)]
    parts = dict(zip((*approved, *likely), shingles([rule.text for rule in rules]), strict=True))
    found = Rivals(book, unsearched=[id for id in drafted if id in search.unfinished])
    for id, others in likely.items():
        scored = (
            Rival(approved[other], round(likeness(parts[id], parts[other]), 3))
            for other in others
            if not search.choices.join(id, other, approved[other].instrument)
        )
        if alike := [rival for rival in scored if rival.similarity >= least]:
            found.of[id] = sorted(alike, key=lambda rival: (-rival.similarity, rival.rule.id))
    return found


class _Search:
    def __init__(self, proposal: Proposal, size: int, floor: float) -> None:
        self._proposal = proposal
        self._left = _Budget.of(size)
        self._floor = floor
        self._written = {entry.id for entry in proposal.changes.entries()}
        self.choices = Choices(proposal)
        self.unfinished: set[str] = set()

    def run(self, reader: Reader, head: Head, rules: list[Rule]) -> Iterator[tuple[str, list[str]]]:
        """Yields each rule's id, with the ids of its likeliest rivals."""
        groups = self._by_footprint(rules)
        self.unfinished = {rule.id for members in groups.values() for rule in members}
        ranges, starts = self._plan(head, groups)
        if not ranges:
            return
        earliest = min(footprint.starts for footprint in ranges)
        near = Neighbours(reader, head, starts, earliest, self._left.footprints)
        for footprint, own in ranges.items():
            if min(self._left.rows, self._left.overlaps, self._left.texts) <= 0:
                return
            self._left.rows -= sum(len(near.under(each["start"])) for each in own)
            is_whole = near.holds_all_of(own)
            for rule, rows in self._alike(groups[footprint], near, near.rows_in(own)):
                if likeliest := self._likeliest(rule, footprint, near, rows):
                    yield rule.id, likeliest
                if self._left.overlaps <= 0:
                    return
                if is_whole:
                    self.unfinished.discard(rule.id)
                if self._left.texts <= 0:
                    return

    def _by_footprint(self, rules: list[Rule]) -> dict[Footprint, list[Rule]]:
        now = ticks(datetime.now(UTC))
        groups = defaultdict(list)
        for rule in rules:
            footprint = self._proposal.footprints[rule.id]
            if (reach := self._proposal.after.reach(rule.id)).starts == NEVER:
                footprint = Footprint(now, reach.ends, reach.boxes)
            if not footprint.is_empty:
                groups[footprint].append(rule)
        return groups

    def _plan(
        self, head: Head, groups: dict[Footprint, list[Rule]]
    ) -> tuple[dict[Footprint, list[KeyRange]], list[str]]:
        """Plans the index seeks, with the largest groups first and wider rules before
        narrower ones.
        """
        ranges: dict[Footprint, list[KeyRange]] = {}
        first: list[KeyRange] = []
        then: list[KeyRange] = []
        for footprint in sorted(groups, key=lambda footprint: -len(groups[footprint])):
            if len(first) + len(then) + len(ranges) >= self._left.seeks:
                break
            above, within = ranges_around(head, footprint.boxes)
            ranges[footprint] = above + within
            first += above
            then += within
        return ranges, list(dict.fromkeys(each["start"] for each in first + then))

    def _alike(
        self, rules: list[Rule], near: Neighbours, rows: list[int]
    ) -> Iterator[tuple[Rule, NDArray[np.intp]]]:
        """Yields each rule with the rows whose sketches resemble its own, the most similar
        first.
        """
        among = np.array(rows, np.intp)
        theirs = near.directions[among].T
        step = min(250, 1 + _MOST_SCORES // (len(rows) + 1))
        for at in range(0, len(rules), step):
            batch = rules[at : at + step]
            ours = directions(sketches([rule.text for rule in batch]))
            for rule, scores in zip(batch, ours @ theirs, strict=True):
                high = np.flatnonzero(scores >= self._floor)
                yield rule, among[high[np.argsort(-scores[high], kind="stable")]]

    def _likeliest(
        self, rule: Rule, footprint: Footprint, near: Neighbours, rows: NDArray[np.intp]
    ) -> list[str]:
        found: list[str] = []
        for row in rows:
            self._left.overlaps -= 1
            other = near.ids[row]
            if other not in found and self._contends(rule, footprint, near, row):
                found.append(other)
            if len(found) == MOST_RIVALS or self._left.overlaps <= 0:
                break
        self._left.texts -= len(found)
        return found

    def _contends(self, rule: Rule, footprint: Footprint, near: Neighbours, row: np.intp) -> bool:
        proposal, other = self._proposal, near.ids[row]
        if other in self._written:
            return False
        theirs = proposal.footprints.get(other) or near.footprint(int(row))
        return coincide(footprint, theirs, proposal.domain) and not self.choices.join(
            rule.id, other
        )
