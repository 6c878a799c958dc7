"""Keeps each request that has a `reference`, without making its caller wait."""

import logging
import sys
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import islice
from threading import Lock

from cypher.statements import queries
from graph.access import Principal
from graph.audit import kept
from graph.audit.erasure import MARK_LASTS
from graph.audit.repeating import repeating
from graph.context.answer import Answer
from graph.store.database import Row
from graph.store.stores import Stores
from rules.errors import Unavailable

WRITE_SECONDS = 0.2
MOST_BYTES = 256 << 20
"""Of requests that wait for Neo4j. Past this, new ones are counted as lost."""
_MOST_UNREAD = 50_000
_BATCH = 250
_OVERHEAD = 2_000

_QUERIES = queries("kept")
_log = logging.getLogger(__name__)


class Keeper:
    """One thread turns answers into rows, and another writes them, so an outage holds only rows."""

    def __init__(self, stores: Stores, most_bytes: int = MOST_BYTES) -> None:
        self._stores = stores
        self._room = most_bytes
        self._unread: deque[tuple[Answer, Principal, int]] = deque()
        self._unwritten: dict[str, deque[Row]] = defaultdict(deque)
        self._lost: Counter[str] = Counter()
        self._counting = Lock()
        self._writing = Lock()

    def observe(self, answer: Answer, caller: Principal) -> None:
        if answer.request.reference is None:
            return
        if len(self._unread) < _MOST_UNREAD:
            self._unread.append((answer, caller, time.time_ns() // 1000))
        else:
            with self._counting:
                self._lose(answer.domain.name)

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            with repeating(self._read, WRITE_SECONDS), repeating(self.flush, WRITE_SECONDS):
                yield
        finally:
            self.flush()
            if left := sum(map(len, self._unwritten.values())):
                _log.error("Neo4j can't be reached, so %d kept requests are lost", left)

    def flush(self) -> None:
        """Writes all that has been observed, but for what Neo4j can't take just now."""
        with self._writing:
            self._read()
            with self._counting:
                domains = {*self._unwritten, *self._lost}
            down = set()
            for domain in domains:
                if (database := self._stores.of(domain)) not in down:
                    down.add(database)
                    with suppress(Unavailable):
                        self._write_all(domain)
                        down.remove(database)

    def _read(self) -> None:
        for _ in range(len(self._unread)):
            with self._counting:
                if not self._unread:
                    return
                answer, caller, at = self._unread.popleft()
                row = kept.row_of(answer, caller, at)
                if _size(row) <= self._room:
                    self._room -= _size(row)
                    self._unwritten[answer.domain.name].append(row)
                else:
                    self._lose(answer.domain.name)

    def _write_all(self, domain: str) -> None:
        batches = -(-len(self._unwritten.get(domain, ())) // _BATCH)
        for _ in range(batches or bool(self._lost[domain])):
            with self._counting:
                waiting = self._unwritten[domain]
                rows, lost = list(islice(waiting, _BATCH)), self._lost[domain]
            self._write(domain, rows, lost)
            with self._counting:
                self._room += sum(_size(waiting.popleft()) for _ in rows)
                self._lost -= Counter({domain: lost})

    def _write(self, domain: str, rows: list[Row], lost: int) -> None:
        """Safe to repeat, should the commit's reply be lost."""
        oldest = time.time_ns() // 1000 - MARK_LASTS // timedelta(microseconds=1)
        rows = [
            row | {"personal": {"erased": True}}
            if row["mark"] and row["request"]["at"] < oldest
            else row
            for row in rows
        ]
        with self._stores.of(domain).transaction() as transaction:
            transaction.rows(_QUERIES["lock"], domain=domain, lost=lost)
            transaction.rows(_QUERIES["keep"], domain=domain, rows=rows)

    def _lose(self, domain: str) -> None:
        if not self._lost[domain]:
            _log.error("the buffer of kept requests is full; those of %s are being lost", domain)
        self._lost[domain] += 1


def _size(row: Row) -> int:
    texts = (*row["request"].values(), *row["personal"].values())
    return _OVERHEAD + sum(map(sys.getsizeof, texts))
