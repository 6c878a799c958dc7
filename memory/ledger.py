"""One user's memory in Neo4j. Writers wait in line, and each write moves the user's stamp."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec

from cypher.statements import queries
from graph.audit import forget_user
from graph.memory_locks import holding, stripe_of
from graph.ranking.terms import fold
from graph.store.database import Database, Reader
from memory.items import Item, Kind
from memory.search import terms_of

QUERIES = queries("memory") | queries("memory_work")

# A user's prohibition must never be found among the domain's `Prohibition` rules.
_LABELS: dict[Kind, str] = {
    "fact": "Fact",
    "prohibition": "UserProhibition",
    "turn": "Turn",
    "anchor": "Anchor",
}
_BATCH = 2_000
_unpack = msgspec.msgpack.Decoder(Item).decode


class Stamp(NamedTuple):
    epoch: str
    """Changes when anything is deleted."""
    changes: int
    checksum: int
    """A running sum over every item ever saved."""


class News(NamedTuple):
    stamp: Stamp | None
    is_everything: bool
    items: list[Item]
    terms: list[bytes]


@dataclass(frozen=True)
class Owner:
    database: Database
    domain: str
    user: str

    @property
    def unlocked(self) -> "Ledger":
        """For a read that may meet a write half way."""
        return Ledger(self.database, self)

    @contextmanager
    def locked(self) -> Iterator["Ledger"]:
        """One transaction, which sees the whole of every write before it."""
        with holding(self.database, self.domain, stripe_of(self.user)) as transaction:
            yield Ledger(transaction, self)

    def glimpse(self, known: Stamp | None) -> tuple[Stamp | None, News | None]:
        """The stamp; and what was written after `known`, if that could be seen whole unlocked."""
        epoch, changes, checksum = known or (None, 0, 0)
        if (row := self.unlocked.run("glimpse", epoch=epoch, changes=changes)) is None:
            return None, None
        stamp, packed, terms = Stamp(*row[0]), row[1], row[2]
        adds_up = (checksum + _checksum(packed)) % 2**32 == stamp.checksum
        if not (packed and adds_up):
            return stamp, None
        return stamp, News(stamp, False, list(map(_unpack, packed)), terms)

    def news(self, known: Stamp | None) -> News:
        """What was written after `known`, with no write seen in part."""
        epoch, changes, _ = known or (None, 0, 0)
        row = self.unlocked.run("news", stripe=stripe_of(self.user), epoch=epoch, changes=changes)
        if row is None:
            return News(None, True, [], [])
        stamp, is_everything, packed, terms = row
        return News(Stamp(*stamp), is_everything, list(map(_unpack, packed)), terms)

    def erase(self) -> None:
        with self.locked() as ledger:
            ledger.run("erase")
        forget_user(self.database, self.domain, self.user)


@dataclass(frozen=True)
class Ledger:
    reader: Reader
    owner: Owner

    def run(self, name: str, **parameters: object) -> Any:
        owner = self.owner
        return self.reader.value(QUERIES[name], domain=owner.domain, user=owner.user, **parameters)

    def items(self, name: str, **parameters: object) -> list[Item]:
        return list(map(_unpack, self.run(name, **parameters)))

    def get(self, id: str) -> Item | None:
        return next(iter(self.items("get", id=id)), None)

    def everything(self) -> list[Item]:
        return self.items("everything")

    def stamp(self) -> Stamp | None:
        """None if nothing is remembered of the user."""
        stamp = self.run("stamp")
        return Stamp(*stamp) if stamp else None

    def save(self, items: Iterable[Item]) -> None:
        items = list(items)
        rows: list[dict[str, Any]] = [
            {
                "item": msgspec.structs.asdict(item),
                "label": _LABELS[item.kind],
                "wording": wording(item.text),
                "packed": msgspec.msgpack.encode(item),
                "terms": terms,
            }
            for item, terms in zip(items, terms_of(items), strict=True)
        ]
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            self.run("save", rows=batch, checksum=_checksum(row["packed"] for row in batch))


def _checksum(packed: Iterable[bytes]) -> int:
    return sum(map(zlib.crc32, packed))


def wording(text: str) -> str:
    """Equal for texts that differ only in case, spacing or punctuation."""
    return sha256("".join(filter(str.isalnum, fold(text))).encode()).hexdigest()[:24]
