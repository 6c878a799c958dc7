"""Loads as much of a domain as a question needs, as it stood at one revision."""

from collections.abc import Iterable
from typing import Any

import msgspec
from pydantic import TypeAdapter

from cypher.statements import queries
from graph.store.database import Reader
from rules.domain import Domain
from rules.model import ChangeSet, Entry, Override, Repeal, Rule, TaggedEntry
from rules.proposal import Proposal
from rules.rulebook import Rulebook

_QUERIES = queries("rulebooks")

STATE = TypeAdapter(tuple[int, bool, TaggedEntry])
"""An entry's revision, withdrawn flag and terms, in one property so they are read atomically."""


def load_rulebook(reader: Reader, domain: Domain, revision: int, ids: Iterable[str]) -> Rulebook:
    """Loads a rulebook that can compile and explain each of `ids` that exists."""
    return _Loader(reader, domain, revision).load(set(ids))


def load_entries(reader: Reader, domain: Domain, revision: int, ids: Iterable[str]) -> Rulebook:
    """Loads each of `ids` that exists and its instrument, without any edge."""
    loader = _Loader(reader, domain, revision)
    loader.entries(set(ids))
    return loader.book


def load_proposal(reader: Reader, domain: Domain, revision: int, changes: ChangeSet) -> Proposal:
    """Loads all that `changes` can affect. `revision` must be the domain's latest."""
    loader = _Loader(reader, domain, revision)
    named = set(changes.ids())
    loader.entries(named)
    # A change spreads to an instrument's rules, to what those repeal, and to what all of these
    # override. Overrides are followed to the end, so that a cycle is seen.
    changed = loader.with_members({entry.id for entry in changes.entries()} | {*changes.withdraw})
    repealed = {repeal.rule for repeal in (*changes.repeals, *changes.drop_repeals)}
    affected = changed | loader.with_members(repealed | loader.follow("repealed_by", changed))
    losers = {override.loser for override in (*changes.overrides, *changes.drop_overrides)}
    reached = loader.with_members(losers | loader.follow("overridden_by", affected))
    while reached := reached - affected:
        affected |= reached
        reached = loader.with_members(loader.follow("overridden_by", reached))
    return Proposal(changes, loader.load(named | affected), affected)


def serials_of(reader: Reader, domain: str, ids: list[str]) -> dict[str, int]:
    """Returns each entry's place in the order of first approval."""
    return dict(reader.value(_QUERIES["serials"], domain=domain, ids=ids))


def members_in_order(reader: Reader, domain: str, instrument: str) -> list[str]:
    """Returns every rule that has ever been part of the instrument."""
    return list(reader.value(_QUERIES["members_in_order"], domain=domain, id=instrument))


class _Loader:
    def __init__(self, reader: Reader, domain: Domain, revision: int) -> None:
        self._reader = reader
        self._parameters = {"domain": domain.name, "revision": revision}
        self._revision = revision
        self.book = Rulebook(domain)
        self._asked: set[str] = set()
        self._absent: set[str] = set()

    def load(self, ids: set[str]) -> Rulebook:
        book = self.book
        targets = self.entries(ids)
        book.overrides = [Override(**row) for row in self._rows("overrides_of", targets)]
        targets |= self.entries({override.winner for override in book.overrides})
        book.repeals = [_repeal(row) for row in self._rows("repeals_of", targets)]
        self.entries({repeal.by for repeal in book.repeals})
        return book

    def entries(self, ids: set[str]) -> set[str]:
        """Loads these and their instruments, and gives the ids of all that exist."""
        self._fetch(ids)
        found = [entry for id in ids if (entry := self.book.known(id))]
        holders = {e.instrument for e in found if isinstance(e, Rule) and e.instrument}
        self._fetch(holders)
        return {entry.id for entry in found} | holders

    def follow(self, query: str, ids: set[str]) -> set[str]:
        return {id for row in self._rows(query, ids - self._absent) for id in row["ids"]}

    def with_members(self, ids: set[str]) -> set[str]:
        maybe_instruments = {id for id in ids if not isinstance(self.book.known(id), Rule)}
        return ids | self.follow("members", maybe_instruments)

    def _fetch(self, ids: set[str]) -> None:
        wanted = ids - self._asked
        self._asked |= wanted
        later = {entry.id for entry in self._keep("entries", wanted)}
        self._keep("earlier_entries", later)
        self._absent |= {id for id in wanted if self.book.known(id) is None}

    def _keep(self, query: str, ids: set[str]) -> list[Entry]:
        """Puts the entries into the rulebook, and gives back those from a later revision."""
        later = []
        for row in self._rows(query, ids):
            for since, withdrawn, entry in map(STATE.validate_json, row["states"]):
                if since > self._revision:
                    later.append(entry)
                else:
                    (self.book.withdrawn if withdrawn else self.book.entries)[entry.id] = entry
        return later

    def _rows(self, query: str, ids: set[str]) -> list[dict[str, Any]]:
        if not ids:
            return []
        return self._reader.rows(_QUERIES[query], ids=list(ids), **self._parameters)


def _repeal(row: dict[str, Any]) -> Repeal:
    return Repeal(**row | {"scope": row["scope"] and msgspec.json.decode(row["scope"])})
