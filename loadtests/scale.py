"""Benchmarks on the generated world."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from random import Random
from statistics import median
from threading import Event, Thread

from loadtests import drivers
from loadtests.drivers import Load, one_at_a_time
from loadtests.rig import CORES, Rig, await_resident, loaded
from rules.model import MAX_RULES
from tests.support.client import Client, DomainClient, ok
from tests.support.generator import DEFINITION, DIMENSIONS, Record, World
from tests.support.oracle import Oracle
from tests.support.processes import eventually

SMALL = 10_000
_NODES_A_RULE = 3
_CHECKED = 30
_WARM_UP_SECONDS = 3
_SEEKING_SECONDS = 15
_BULK_SECONDS = 25


def load_of(domain: DomainClient, requests: list[Record]) -> Load:
    token = domain.token("agent")
    ok(domain.post("/context", requests[0], token=token))  # A key's first use asks Neo4j.
    return Load(f"{domain.client.base_url}{domain.path}/context", token, requests)


class Scale:
    def __init__(self, rig: Rig, rules: int, seconds: int) -> None:
        self.rig, self.world, self.seconds = rig, World(rules), seconds
        self.name = f"world_{rules}"
        self._loaded_at = -(-rules // MAX_RULES)

    @cached_property
    def _oracle(self) -> Oracle:
        return Oracle(self.world.change_sets())

    def loading(self) -> Record:
        """Through drafts and approvals, one after another."""
        with self.rig.api() as (_, client):
            done = ok(DomainClient(client, self.name).put("", DEFINITION))["revision"]
            change_sets = list(self.world.change_sets())
            seconds = _timed(lambda: loaded(client, self.name, DEFINITION, change_sets))
        if done:
            return {"already_approved": done}
        return {"rules": self.world.size, "seconds": round(seconds)}

    def resident(self) -> Record:
        """One API process, from its start through every kind of load."""
        with self.rig.api() as (api, client):
            domain, first = DomainClient(client, self.name), self.world.requests(1, lacking=0)[0]
            ok(domain.post("/context", first))
            first_answer = time.monotonic() - api.started
            await_resident(domain)
            warm = time.monotonic() - api.started
            results: Record = {"first_answer_s": round(first_answer, 1), "warm_s": round(warm)}
            load = load_of(domain, self.world.requests(1000 * self.seconds))
            whole = load._replace(requests=self.world.requests(1000 * self.seconds, lacking=0))
            drivers.vegeta(load._replace(requests=load.requests[::-1]), _WARM_UP_SECONDS)
            results["no_writes"] = drivers.vegeta(load, self.seconds)
            results["no_writes_every_fact"] = drivers.vegeta(whole, self.seconds // 2)
            with self.rig.worker(), self._writing(domain) as approvals:
                results["with_writes"] = drivers.vegeta(load, self.seconds)
            results["ten_rule_approval_ms"] = round(1000 * median(approvals))
            bulk = partial(domain.commit, **self._new_rules(MAX_RULES))
            results["bulk_approval"] = drivers.during(bulk, load, _BULK_SECONDS)
            results["no_scope"] = one_at_a_time(lambda _: domain.context(), range(10))
            results["overload"] = drivers.wrk(load, 5, CORES[-1], connections=3000)
            results["after_overload"] = drivers.vegeta(load, 5)
            results["busy"] = drivers.wrk(load, 5, CORES[-1], connections=50)
            results["answers_checked"] = self._check(domain)
            return results | {"memory_mb": api.process.memory_info().rss >> 20}

    def _check(self, domain: DomainClient) -> int:
        for request in self.world.requests(_CHECKED, lacking=0.4):
            asked = request | {"revision": self._loaded_at, "max_tokens": 200_000}
            self._oracle.check(asked, ok(domain.post("/context", asked)), self.world)
        return _CHECKED

    def _new_rules(self, count: int) -> Record:
        return self.world.change_set(self.world.size + 20 * secrets.randbelow(10**12), count)

    @contextmanager
    def _writing(self, domain: DomainClient) -> Iterator[list[float]]:
        """Every ten seconds, a ten-rule approval and an upload of fifty articles."""
        approvals, uploads = [], list[str]()

        def write() -> None:
            draft = domain.draft(**self._new_rules(10))
            approvals.append(_timed(partial(domain.approve, draft)))
            rules = self._new_rules(49)["rules"]
            articles = [f"第{n}条 {rule['text']}" for n, rule in enumerate(rules, 1)]
            title, last = f"理赔办法{secrets.token_hex(4)}", "第50条 本办法自2024年7月1日起施行。"
            text = "\n".join([title, *articles, last])
            upload = domain.post("/documents", files={"file": ("rules.txt", text.encode())})
            uploads.append(f"/documents/{ok(upload, 202)['id']}")

        def await_drafts() -> None:
            eventually(lambda: all(ok(domain.get(path))["draft_id"] for path in uploads))

        write()
        await_drafts()  # The worker has started.
        with _beside(write, every=10):
            yield approvals
        await_drafts()

    def seeking(self, nodes: int) -> Record:
        """The composite indexes alone. Further domains fill the store to `nodes` nodes."""
        with self.rig.api(resident_mb=0) as (_, client):
            filler = World(nodes // _NODES_A_RULE, seed=2)
            for number, changes in enumerate(filler.change_sets()):
                if self.rig.database.value("MATCH (n) RETURN count(n)") >= nodes:
                    break
                loaded(client, f"filler_{number}", DEFINITION, [changes])
            domain = DomainClient(client, self.name)
            whole, random = self.world.requests(30_000, lacking=0), Random(0)
            past = [r | {"revision": random.randint(1, self._loaded_at)} for r in whole[1::3]]

            def in_turn(requests: list[Record]) -> Record:
                return drivers.vegeta(load_of(domain, requests), _SEEKING_SECONDS, rate=0)

            in_turn(whole[::3])  # Lets Java compile.
            ask = partial(_ask, domain)
            more = self.world.requests(160, lacking=1)[40:]
            return {
                "nodes": self.rig.database.value("MATCH (n) RETURN count(n)"),
                "latest": in_turn(whole[2::3]),
                "past_revisions": in_turn(past),
                "lacking_a_fact": one_at_a_time(ask, self.world.requests(40, lacking=1)),
                "by_fact_lacking": {
                    fact: one_at_a_time(ask, [r for r in more if fact not in r["context_scope"]])
                    for fact in DIMENSIONS
                },
                "no_scope_s": round(_timed(domain.context), 1),
                "answers_checked": self._check(domain),
            }

    def growth(self) -> Record:
        """Requests that give every fact, at two sizes, and how soon another process follows."""
        with self.rig.api() as (_, client), self.rig.api() as (_, other):
            small = loaded(client, f"world_{SMALL}", DEFINITION, World(SMALL).change_sets())
            results: Record = {}
            for domain, world in ((small, World(SMALL)), (self._in(client), self.world)):
                await_resident(domain)
                requests = world.requests(10_000, lacking=0)
                hits = [len(_ask(domain, request)["rules"]) for request in requests[:300]]
                measured = drivers.vegeta(load_of(domain, requests), 10)
                results[str(world.size)] = measured | {"hits": round(sum(hits) / len(hits), 1)}
            lags = [self._lag(self._in(other), self._in(client)) for _ in range(20)]
            return results | {"follows_ms": {"p50": median(lags), "max": max(lags)}}

    def _in(self, client: Client) -> DomainClient:
        return DomainClient(client, self.name)

    def _lag(self, writer: DomainClient, reader: DomainClient) -> float:
        [request] = self.world.requests(1, lacking=0)
        revision = writer.commit(**self._new_rules(10))
        approved = time.perf_counter()
        while _ask(reader, request)["revision"] < revision:
            time.sleep(0.001)
        return round((time.perf_counter() - approved) * 1000, 1)


def _ask(domain: DomainClient, request: Record) -> Record:
    answer: Record = ok(domain.post("/context", request))
    return answer


def _timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@contextmanager
def _beside(work: Callable[[], object], every: float) -> Iterator[None]:
    """Repeats `work` in a thread, from two seconds in. A failure there fails the benchmark."""
    done, failures = Event(), []

    def repeat() -> None:
        pause = 2.0
        try:
            while not done.wait(pause):
                pause = every - _timed(work)
        except Exception as failure:
            failures.append(failure)

    thread = Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    if failures:
        raise failures[0]
