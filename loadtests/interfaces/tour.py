"""One domain of one size, and the time that each feature took on it."""

import resource
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any, TypeVar

import click
import httpx2
import psutil

from loadtests.rig import await_resident, cpu_seconds
from loadtests.workspace import CASE, LAW, QUESTION, Workspace, article
from tests.support.client import Client, ok
from tests.support.generator import DEFINITION, Record

T = TypeVar("T")

ASKED = CASE | {"query": QUESTION}
RULE = "notice0-7"
CITATION = LAW + article(5)
REPLY = f"根据《{LAW}》{article(5)}，赔付上限为99元。"
PASSPHRASE = "for a benchmark"
_QUICK_SECONDS = 0.3


class Tour:
    def __init__(self, client: Client, size: int, processes: list[psutil.Process]) -> None:
        self.client, self.size, self._processes = client, size, processes
        self.domain = client.new_domain(DEFINITION)
        self.workspace = Workspace(self.domain, size)
        self.times: Record = {}

    def prepare(self) -> None:
        """Fills the domain, approves a law, and leaves its next version as a draft."""
        domain, workspace = self.domain, self.workspace
        workspace.fill()
        first = self.time("upload a law", partial(workspace.upload, 2020))
        self.revision = self.time("approve it", partial(domain.approve, first))
        draft = self.time("upload its next version", partial(workspace.upload, 2025))
        self.old, self.new = (each["changes"]["instruments"][0]["id"] for each in (first, draft))
        self.draft, self.document = f"/drafts/{draft['id']}", f"/documents/{draft['document']}"
        self.case = ok(domain.get("/audit/requests"))["requests"][0]["id"]
        await_resident(domain)

    def named(self, path: str) -> str:
        """Returns the path without the ids that differ from one tour to the next."""
        ids = {self.draft: "/drafts/ID", self.document: "/documents/ID", self.case: "ID"}
        for id, name in (ids | {self.new: "NEW", self.old: "LAW"}).items():
            path = path.replace(id, name)
        return path.replace(f"/{self.revision}", "/N") or "/"

    def post(self, path: str, body: Record) -> httpx2.Response:
        return succeeded(self.domain.post(path, body))

    def send(
        self, method: str, path: str, body: Record | None = None, id: str = "", **options: Any
    ) -> httpx2.Response:
        """Times one request to the domain. `id` takes the place of `{id}` in the path."""
        send = partial(self.domain.request, method, path.replace("{id}", id), body, **options)
        return succeeded(self.time(f"{method} {self.named(path).replace('{id}', 'ID')}", send))

    def get(self, name: str, path: str) -> None:
        self.repeat(name, lambda: succeeded(self.client.get(path)))

    def repeat(self, name: str, use: Callable[[], object]) -> None:
        use()
        runs = [self._measure(use)]
        if runs[0][1] < _QUICK_SECONDS:
            runs += [self._measure(use), self._measure(use)]
        self._record(name, median(run[1] for run in runs), median(run[2] for run in runs))

    def time(self, name: str, use: Callable[[], T]) -> T:
        result, seconds, cpu = self._measure(use)
        self._record(name, seconds, cpu)
        return result

    def _measure(self, use: Callable[[], T]) -> tuple[T, float, float]:
        cpu, started = self._cpu_seconds(), time.perf_counter()
        return use(), time.perf_counter() - started, self._cpu_seconds() - cpu

    def _record(self, name: str, seconds: float, cpu: float) -> None:
        self.times[name] = {"ms": round(1000 * seconds), "cpu_ms": round(1000 * cpu)}
        click.echo(f"{name}, of {self.size:,}: {self.times[name]}", err=True)

    def _cpu_seconds(self) -> float:
        commands = resource.getrusage(resource.RUSAGE_CHILDREN)
        return commands.ru_utime + commands.ru_stime + sum(map(cpu_seconds, self._processes))


def succeeded(reply: httpx2.Response) -> httpx2.Response:
    assert reply.is_success, f"{reply.url}: {reply.status_code} {reply.text}"
    return reply
