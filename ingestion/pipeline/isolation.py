"""Runs a file's reader in another process, so that no file can hang or exhaust a worker.

A fork costs as much as reading a short file, so the process stays for the domain's next file.
"""

import logging
import math
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, NoReturn, TypeVar

import psutil

from base.errors import InForceError, Invalid, TooLarge
from base.i18n import msg
from graph.store.documents import Document
from rules.domain import Domain

T = TypeVar("T")
Read = Callable[[Document, bytes, Domain], T]

_log = logging.getLogger(__name__)
_POLL_SECONDS = 0.02
_REUSED_WITHIN_SECONDS = 5
_IDLE_SECONDS = 3 * _REUSED_WITHIN_SECONDS
_MOST_BYTES_KEPT = 128 << 20
_idle: dict[tuple[int, int], "_ReaderProcess"] = {}
"""The reader that each process and thread last used. A fork must not take its parent's."""


def isolated(
    read: Read[T],
    file: tuple[Document, bytes],
    domain: Domain,
    seconds: float,
    mb: int,
    check: Callable[[], None],
) -> T:
    """Returns what `read` gives or raises.

    `check` is called all the while, and stops it by raising.
    """
    owner = os.getpid(), threading.get_ident()
    reader = _idle.pop(owner, None)
    if reader and not reader.can_serve(read, domain):
        reader.stop()
        reader = None
    reader = reader or _ReaderProcess(read, domain)
    try:
        result: T = reader.run(file, seconds, mb, check)
    except BaseException:
        reader.stop()
        raise
    if reader.growth() > _MOST_BYTES_KEPT:
        reader.stop()
    else:
        _idle[owner] = reader
    return result


class _ReaderProcess:
    def __init__(self, read: Read[Any], domain: Domain) -> None:
        self._serves, self._used = (read, domain), time.monotonic()
        self._first_size = psutil.Process().memory_info().rss
        self._pipe, its_end = Pipe()
        # A fork finds the readers loaded. `multiprocessing` won't start one from a pool's worker.
        if (pid := os.fork()) == 0:
            self._pipe.close()
            _serve(read, domain, its_end)
        its_end.close()
        self._process = psutil.Process(pid)

    def can_serve(self, read: Read[Any], domain: Domain) -> bool:
        is_recent = time.monotonic() - self._used < _REUSED_WITHIN_SECONDS
        has_ended = self._pipe.poll()
        return self._serves == (read, domain) and is_recent and not has_ended

    def growth(self) -> int:
        with suppress(psutil.NoSuchProcess):
            return max(0, self._process.memory_info().rss - self._first_size)
        return 0

    def run(
        self, file: tuple[Document, bytes], seconds: float, mb: int, check: Callable[[], None]
    ) -> Any:
        ceiling, deadline = self.growth() + (mb << 20), time.monotonic() + seconds
        try:
            self._pipe.send((file, seconds))
            while not self._pipe.poll(_POLL_SECONDS):
                check()
                if time.monotonic() > deadline:
                    raise _over(msg("{seconds:g} s", seconds=seconds), "INFORCE_READ_SECONDS")
                if self.growth() > ceiling:
                    raise _over(msg("{mb:,} MB of memory", mb=mb), "INFORCE_READ_MB")
            outcome = self._pipe.recv()
        except (EOFError, OSError):
            raise Invalid(
                msg("the file crashed its reader; save it again, or in another format")
            ) from None
        if isinstance(outcome, InForceError):
            raise outcome
        self._used = time.monotonic()
        return outcome

    def stop(self) -> None:
        self._pipe.close()
        with suppress(psutil.NoSuchProcess, ChildProcessError):
            self._process.kill()
            os.waitpid(self._process.pid, 0)


def _over(limit: str, setting: str) -> TooLarge:
    return TooLarge(
        msg(
            "reading the file took over {limit}; split it, or raise {setting}",
            limit=limit,
            setting=setting,
        )
    )


def _serve(read: Read[object], domain: Domain, pipe: Connection) -> NoReturn:
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        while pipe.poll(_IDLE_SECONDS):
            try:
                (document, data), seconds = pipe.recv()
            except (EOFError, OSError):
                break  # The worker has ended.
            # If the worker is killed, nobody else is left to stop a reader that hangs.
            signal.alarm(math.ceil(seconds) + 5)
            try:
                pipe.send(read(document, data, domain))
            except InForceError as refusal:
                pipe.send(refusal)
            signal.alarm(0)
    except Exception:
        _log.exception("a reader crashed")
    finally:
        os._exit(0)  # Without clean-up, which would close the worker's connections.
