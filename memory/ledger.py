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
from graph.ranking.terms import fold
from graph.store.database import Database, Reader
from memory.items import Item, Kind

QUERIES = queries("memory") | queries("memory_work")

# A user's prohibition must never be found among the domain's `Prohibition` rules.
_LABELS: dict[Kind, str] = {
    "fact": "Fact",
    "prohibition": "UserProhibition",
    "turn": "Turn",
    "anchor": "Anchor",
}
_STRIPES = 256
_BATCH = 2_000


class Stamp(NamedTuple):
    epoch: str
    """Changes when anything is deleted."""
    changes: int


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
        stripe = zlib.crc32(self.user.encode()) % _STRIPES
        with self.database.transaction() as transaction:
            transaction.rows(QUERIES["lock"], domain=self.domain, stripe=stripe)
            yield Ledger(transaction, self)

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
        return msgspec.convert(self.run(name, **parameters), list[Item])

    def get(self, id: str) -> Item | None:
        return next(iter(self.items("get", id=id)), None)

    def everything(self) -> list[Item]:
        return self.items("since", change=0)

    def stamp(self) -> Stamp | None:
        """None if nothing is remembered of the user."""
        stamp = self.run("stamp")
        return Stamp(*stamp) if stamp else None

    def save(self, items: Iterable[Item]) -> None:
        rows = [
            {
                "item": msgspec.structs.asdict(item),
                "label": _LABELS[item.kind],
                "wording": wording(item.text),
            }
            for item in items
        ]
        for start in range(0, len(rows), _BATCH):
            self.run("save", rows=rows[start : start + _BATCH])


def wording(text: str) -> str:
    """Equal for texts that differ only in case, spacing or punctuation."""
    return sha256("".join(filter(str.isalnum, fold(text))).encode()).hexdigest()[:24]
