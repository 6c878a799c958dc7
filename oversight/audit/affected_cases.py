"""Finds the past cases whose answer would now differ because of one revision.

Only the rules that it changed are resolved, and only for events in the time that it changed.
"""

from collections import defaultdict
from collections.abc import Iterator
from heapq import merge
from itertools import islice
from operator import attrgetter
from typing import Any

import msgspec
from pydantic import Field
from pyroaring import BitMap

from graph.index.postings import Postings
from graph.index.scope_prefixes import prefixes_of
from graph.store.database import Database
from graph.store.domains import Head
from oversight.audit import changelog, kept
from oversight.audit.history import (
    Difference,
    ServedVersion,
    ServingHistory,
    changed_rules,
    histories,
)
from rules.cases import Cases, cases_of
from rules.footprint import Footprint
from rules.model import Model
from rules.moments import ALWAYS, NEVER, span
from rules.resolver import Resolver

MOST_EXAMINED = 20_000
_MOST_DIFFERENCES = 20
_BATCH = 1_000
_LONGEST_DAY = 26 * 3600 * 10**6


class AffectedCase(kept.KeptSummary):
    difference_count: int
    differences: list[Difference] = Field(description=f"The first {_MOST_DIFFERENCES}, by id.")


class Recall(Model):
    cases: list[AffectedCase] = Field(description="By the time of their events.")
    next: str | None = Field(
        description="Give it as `after` to go on. A page may be empty, and not be the last."
    )


def affected_cases(
    database: Database, head: Head, revision: int, after: str | None = None, limit: int = 50
) -> Recall:
    changelog.require_revision(head, revision)
    domain = head.domain
    ids = changed_rules(database, domain.name, revision)
    change = _Change(histories(database, head, ids), revision, head.revision)
    found: dict[str, tuple[int, list[Difference]]] = {}
    cursor = None
    rows = _kept_between(database, domain.name, *change.window, after)
    for examined, (position, id, then, time, facts) in enumerate(rows, 1):
        if then < revision:
            cases = cases_of(domain, msgspec.json.decode(facts), span(time, domain.zone))
            if differing := change.differing(then, cases):
                found[id] = sum(map(len, differing)), change.first_of(differing, then, cases)
        if len(found) == limit or examined == MOST_EXAMINED:
            cursor = position if next(rows, None) else None
            break
    affected = [
        AffectedCase(**dict(case), difference_count=count, differences=shown)
        for case in kept.summaries(database, domain.name, list(found))
        for count, shown in [found[case.id]]
    ]
    return Recall(cases=affected, next=cursor)


def _kept_between(
    database: Database, domain: str, start: int, stop: int, after: str | None
) -> Iterator[Any]:
    after = max(after or "", kept.position(max(start - _LONGEST_DAY, ALWAYS)))
    where = {"domain": domain, "before": kept.position(stop), "limit": _BATCH}
    while rows := database.value(kept.QUERIES["in_time"], after=after, **where):
        yield from rows
        after = rows[-1][0]


class _Change:
    """The rules that a revision changed. Those with alike histories are resolved as one."""

    def __init__(self, changed: list[ServingHistory], revision: int, latest: int) -> None:
        self._revision, self._latest = revision, latest
        alike: dict[object, list[ServingHistory]] = defaultdict(list)
        for history in sorted(changed):
            if _says(history.at(revision - 1)) != _says(history.at(revision)):
                alike[_pattern(history)].append(history)
        self._groups = list(alike.values())
        self._shown: dict[object, list[Difference]] = {}
        steps = [(first.at(revision - 1), first.at(revision)) for first, *_ in self._groups]
        boxes = [
            (number, box)
            for number, (old, new) in enumerate(steps)
            for box in {*old.footprint.boxes, *new.footprint.boxes}
        ]
        self._slots = [number for number, _ in boxes]
        self._postings = Postings(len(boxes))
        for slot, (_, box) in enumerate(boxes):
            self._postings.add(BitMap([slot]), prefixes_of(box))
        windows = [
            _window(old.footprint, new.footprint, old.wording != new.wording) for old, new in steps
        ]
        self.window = (
            min((start for start, _ in windows), default=NEVER),
            max((stop for _, stop in windows), default=ALWAYS),
        )

    def differing(self, then: int, cases: Cases) -> list[list[ServingHistory]]:
        """Returns groups of the rules that it changed for these cases, and that still differ."""
        resolver = Resolver(cases)
        closed, further = self._postings.search(cases)
        near = (
            self._groups[n] for n in {self._slots[slot] for slot in (*closed, *(further or ()))}
        )
        return [
            group
            for group in near
            if group[0].changed_at(self._revision, resolver)
            and group[0].outcome(then, resolver) != group[0].outcome(self._latest, resolver)
        ]

    def first_of(
        self, differing: list[list[ServingHistory]], then: int, cases: Cases
    ) -> list[Difference]:
        """Returns the first differences. Cases for which each version holds alike share them."""
        resolver = Resolver(cases)
        outcomes = (
            (group[0].id, *(resolver.needs(version.footprint) for version in group[0].versions))
            for group in differing
        )
        if (key := (then, frozenset(outcomes))) not in self._shown:
            first = islice(merge(*differing), _MOST_DIFFERENCES)
            self._shown[key] = [each.difference(then, self._latest, resolver) for each in first]
        return self._shown[key]


def _pattern(history: ServingHistory) -> object:
    """Returns a history without its words. Each wording is numbered by its first appearance."""
    versions = sorted(history.versions, key=attrgetter("since"))
    wordings = [version.wording for version in versions]
    return tuple((v.since, v.until, v.footprint, wordings.index(v.wording)) for v in versions)


def _says(version: ServedVersion) -> object:
    return version.footprint, version.wording


def _window(old: Footprint, new: Footprint, reworded: bool) -> tuple[int, int]:
    """Returns the period outside which the two footprints give every case the same answer."""
    stop = max(footprint.ends for footprint in (old, new) if not footprint.is_empty)
    if reworded or (old.starts, old.boxes) != (new.starts, new.boxes):
        return min(old.starts, new.starts), stop
    change_times = [mask.starts for mask in {*old.masks} ^ {*new.masks}]
    return min(old.ends, new.ends, *change_times), stop
