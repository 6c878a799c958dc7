"""Stores each domain's definition and latest revision."""

import time
from collections import deque
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

import msgspec

from base.errors import Invalid, NotFound, Unavailable
from base.i18n import msg
from cypher.statements import queries
from graph.store.database import Database, Reader, Row, Transaction
from graph.store.stores import Stores
from rules.defining import define
from rules.domain import Additions, Definition, Dimension, Domain, Language

_QUERIES = queries("domains")
_BYTES_A_LINK = 250
_compiled: WeakValueDictionary[tuple[str, str], Domain] = WeakValueDictionary()
_lately_compiled: deque[Domain] = deque(maxlen=4)
"""This keeps a few in `_compiled` between a worker's jobs, when nothing else refers to them."""
_settled: WeakKeyDictionary[Database, dict[str, int]] = WeakKeyDictionary()
"""For each domain, a revision whose commit this process has seen end."""


class Verified(msgspec.Struct, frozen=True):
    """A verification that found the domain intact. Processes compare what they hold with it."""

    at: int
    revision: int
    checksum: str
    """The checksum of the footprints through that revision; see `graph.index.checksums`."""


@dataclass(frozen=True)
class Head:
    """A domain at its latest fully committed revision."""

    domain: Domain
    revision: int
    version: str
    """The hash of the definition."""
    shapes: list[str]
    """The shapes of scope key in use; see `graph.index.keys`."""
    weight: int
    """About how many bytes a resident index of it takes."""
    verified: Verified | None
    linked: int
    """The last revision whose references have been derived; see `graph.store.linking`."""
    links: int
    """How many references have ever been derived."""

    @property
    def marks(self) -> "Marks":
        return Marks(self.revision, self.version, self.verified, self.linked)


class Marks(NamedTuple):
    """The parts of a head that show whether it has changed."""

    revision: int
    version: str
    verified: Verified | None
    linked: int


class _Stored(msgspec.Struct):
    timezone: str
    language: Language
    dimensions: dict[str, msgspec.Raw]
    added: Additions


def read_head(database: Database, name: str) -> Head:
    known = _settled.setdefault(database, {}).get(name, 0)
    for _ in range(100):
        seen = database.value(_QUERIES["head"], domain=name)
        if seen is None:
            raise _unknown(name)
        revision = seen["revision"]
        if revision in (0, known):
            return _head(database, name, seen)
        if database.rows(_QUERIES["settle"], domain=name, revision=revision):
            _settled[database][name] = revision
            # Read again: the first read may have met the commit half way.
            settled = database.value(_QUERIES["head"], domain=name)
            return _head(database, name, settled | {"revision": revision})
        time.sleep(0.02)
    raise Unavailable(msg("a revision of {name} is still being written; try again", name=name))


def lock_head(transaction: Transaction, name: str) -> Head:
    """Locks the domain until the transaction ends, and returns its head."""
    row = transaction.value(_QUERIES["lock"], domain=name)
    if row is None:
        raise _unknown(name)
    return _head(transaction, name, row)


def marks(database: Database, names: list[str]) -> dict[str, Marks]:
    """Returns each domain's marks, as a cheap check for changes."""
    rows = database.rows(_QUERIES["marks"], names=names)
    return {
        row["name"]: Marks(row["revision"], row["version"], _verified(row), row["linked"])
        for row in rows
    }


def domain_names(stores: Stores) -> list[str]:
    """Returns the domains' names, omitting those whose own store can't be reached."""
    names = []
    for database in stores.all:
        try:
            found = [row["name"] for row in database.rows(_QUERIES["names"])]
        except Unavailable:
            if database is stores.home:
                raise
            continue
        names += [name for name in found if stores.of(name) is database]
    return sorted(names)


def put_domain(database: Database, name: str, wanted: Definition) -> None:
    with database.transaction() as transaction:
        row = transaction.value(_QUERIES["lock_or_create"], domain=name)
        old = _head(transaction, name, row).domain if row["version"] else None
        save_definition(transaction, define(name, wanted, old, row["revision"]))


def save_definition(transaction: Transaction, domain: Domain) -> None:
    stored = msgspec.json.encode(domain.definition.data() | {"added": domain.added})
    transaction.rows(
        _QUERIES["define"],
        domain=domain.name,
        definition=stored.decode(),
        version=sha256(stored).hexdigest(),
    )


def advance(transaction: Transaction, head: Head, shapes: set[str], weight: int) -> None:
    transaction.rows(
        _QUERIES["advance"],
        domain=head.domain.name,
        revision=head.revision + 1,
        shapes=sorted(shapes.union(head.shapes)),
        weight=weight,
    )


def record_verification(database: Database, name: str, verified: Verified) -> None:
    text = msgspec.json.encode(verified).decode()
    database.rows(_QUERIES["record_verification"], domain=name, verified=text)


def is_definition_intact(transaction: Transaction, head: Head) -> bool:
    """Whether the stored definition has the hash that it was saved with."""
    stored = transaction.value(_QUERIES["definition"], domain=head.domain.name)
    return sha256(stored.encode()).hexdigest() == head.version


def _head(reader: Reader, name: str, row: Row) -> Head:
    domain = _compiled.get((name, row["version"]))
    if domain is None:
        stored = reader.value(_QUERIES["definition"], domain=name).encode()
        domain = _compiled[name, sha256(stored).hexdigest()] = _domain(name, stored)
        _lately_compiled.append(domain)
    linked, links = row["linked"] or 0, row["links"] or 0
    weight = row["weight"] + links * _BYTES_A_LINK
    return Head(
        domain,
        row["revision"],
        row["version"],
        row["shapes"],
        weight,
        _verified(row),
        linked,
        links,
    )


def _verified(row: Row) -> Verified | None:
    return msgspec.json.decode(row["verified"], type=Verified) if row["verified"] else None


def _domain(name: str, text: bytes) -> Domain:
    stored = msgspec.json.decode(text, type=_Stored)
    dimensions = {key: _dimension(bytes(raw)) for key, raw in stored.dimensions.items()}
    definition = Definition(
        timezone=stored.timezone, language=stored.language, dimensions=dimensions
    )
    return Domain(name, definition, stored.added)


@lru_cache(maxsize=64)
def _dimension(text: bytes) -> Dimension:
    """Domains that copied the same region tree share one in memory."""
    return Dimension.model_validate_json(text)


def _unknown(name: str) -> NotFound:
    return NotFound(msg("there is no domain {name!r}", name=name[:64]))


def as_at(latest: Head, revision: int | None) -> Head:
    """Returns the domain as at a revision that a caller names."""
    if revision is None:
        return latest
    if revision > latest.revision:
        raise Invalid(
            msg(
                "unknown revision {revision}; the latest is {latest}",
                revision=revision,
                latest=latest.revision,
            )
        )
    return replace(latest, revision=revision)
