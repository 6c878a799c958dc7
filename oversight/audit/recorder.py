"""Commits the record of each request that has a `reference` before its answer is sent.

Records that arrive while one transaction is being written share the next (group commit). The
requests wait on the event loop, so each store needs only one thread.
"""

import asyncio
import logging
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from base.errors import Unavailable
from graph.access import Principal
from graph.context.answer import RenderedAnswer
from graph.store.database import Database, Row
from graph.store.stores import Stores
from oversight.audit import kept

MOST_WAITING_BYTES = 64 << 20
"""How much may wait for one store. Further requests with a reference are refused."""
_TRANSACTION_BYTES = 4 << 20
_SPACING_SECONDS = 0.012
"""While requests overlap, transactions start this far apart, since each has a high fixed cost."""
_BYTES_A_RECORD = 2_000
_BYTES_A_TOKEN = 6


class CaseRecord(NamedTuple):
    row: Row
    size: int


_collected: ContextVar[list[CaseRecord]] = ContextVar("collected")
_log = logging.getLogger(__name__)


class CaseRecorder:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores
        self._writers = {database: _Writer(database) for database in stores.all}

    def observe(self, answer: RenderedAnswer, caller: Principal, more: Row | None = None) -> None:
        """Collects the answer's record. Unless something collects it, this raises.

        `more` holds further properties, which are erased with the request's user.
        """
        if answer.request.reference is not None:
            row = kept.row_of(answer, caller, time.time_ns() // 1000)
            size = _BYTES_A_RECORD + _BYTES_A_TOKEN * answer.tokens
            if more:
                row["personal"] |= more
                size += sum(len(text.encode()) for text in more.values())
            _collected.get().append(CaseRecord(row, size))

    @asynccontextmanager
    async def recording(self) -> AsyncIterator[None]:
        """Collects the records of answers made inside it, in any thread, then commits them."""
        with self.collecting() as records:
            yield
        await self.commit(records)

    @contextmanager
    def collecting(self) -> Iterator[list[CaseRecord]]:
        """Only collects. The caller must `commit` the records before it sends their answers."""
        records: list[CaseRecord] = []
        token = _collected.set(records)
        try:
            yield records
        finally:
            _collected.reset(token)

    async def commit(self, records: list[CaseRecord]) -> None:
        by_store = defaultdict(list)
        for record in records:
            by_store[self._stores.of(record.row["request"]["domain"])].append(record)
        try:
            for database, its_records in by_store.items():
                await self._writers[database].commit(its_records)
        except Unavailable as error:
            message = f"a request with a reference must be kept for audit first, but {error}"
            raise Unavailable(message) from error


class _Group:
    """The records of one transaction."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.size = 0
        self.settled = asyncio.Event()
        self.failure: str | None = None


class _Writer:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="recorder")
        self._waiting: deque[_Group] = deque()
        self._task: asyncio.Task[None] | None = None

    async def commit(self, records: list[CaseRecord]) -> None:
        if sum(group.size for group in self._waiting) >= MOST_WAITING_BYTES:
            raise Unavailable("Neo4j is not keeping up; try again shortly")
        if not self._waiting or self._waiting[-1].size >= _TRANSACTION_BYTES:
            self._waiting.append(_Group())
        group = self._waiting[-1]
        group.rows += [record.row for record in records]
        group.size += sum(record.size for record in records)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._write_all())
        await group.settled.wait()
        if group.failure:
            raise Unavailable(group.failure)

    async def _write_all(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            group, began = self._waiting.popleft(), time.monotonic()
            try:
                await loop.run_in_executor(self._thread, kept.save, self._database, group.rows)
            except Unavailable as error:
                group.failure = str(error)
            except Exception:
                _log.exception("kept requests could not be written")
                group.failure = "writing it failed; InForce's log has the cause"
            group.settled.set()
            overlap = self._waiting or len(group.rows) > 1
            if overlap and sum(each.size for each in self._waiting) < _TRANSACTION_BYTES:
                await asyncio.sleep(began + _SPACING_SECONDS - time.monotonic())
