"""Benchmarks in which every request has a real question, over real laws."""

from pathlib import Path

from loadtests import drivers
from loadtests.drivers import Load
from loadtests.laws import Laws, ScopedLaws
from loadtests.peers import tantivy_search
from loadtests.rig import CORES, Rig, await_resident, cpu_seconds, loaded
from loadtests.scale import load_of
from loadtests.side_by_side import Contender, in_turns, inforce_twice
from tests.support.client import DomainClient, ok
from tests.support.generator import Record

_RATES = 250, 500, 750, 1000
_LOCUST_RATE = 500  # Locust itself needs much of a core.


def questions(rig: Rig, laws: Laws, seconds: int) -> Record:
    """Answers a second on one core, with the default budget, beside Tantivy."""
    name, core, requests = f"laws_{len(laws.articles)}", CORES[0], laws.requests(20_000)
    with rig.api() as (_, client):
        loaded(client, name, laws.definition, laws.change_sets())
    with (
        inforce_twice(rig, name, requests) as contenders,
        tantivy_search.running(laws.articles, rig.folder, core) as peer,
    ):
        contenders["Tantivy"] = Contender(peer, Load(peer.url, "-", requests))
        return in_turns(contenders, seconds, _has_rules) | {"articles": len(laws.articles)}


def _has_rules(request: Record, answer: Record) -> bool:
    return bool(answer["rules"])


def mix(rig: Rig, laws: ScopedLaws, seconds: int, reports: Path) -> Record:
    """Two API processes at several rates, on two cores that Neo4j and the load generator share."""
    name = f"scoped_laws_{len(laws.articles)}"
    with rig.api() as (_, client):
        _remember(loaded(client, name, laws.definition, laws.change_sets()), laws)
    with rig.api(processes=len(CORES)) as (api, client):
        domain = DomainClient(client, name)
        await_resident(domain)
        load = load_of(domain, laws.requests(max(_RATES) * seconds))
        # A process indexes the text at its first question, and only overload reaches them all.
        cold = drivers.vegeta(load._replace(requests=load.requests[::-1]), seconds, max(_RATES))
        processes = {"api_cpu_us": api.process, "neo4j_cpu_us": rig.neo4j}
        results = {"cold": cold, "locust": drivers.locust(load, seconds, reports, _LOCUST_RATE)}
        for rate in _RATES:
            before = {name: cpu_seconds(process) for name, process in processes.items()}
            results[str(rate)] = drivers.vegeta(load, seconds, rate, _kind) | {
                name: round(1e6 * (cpu_seconds(process) - before[name]) / (rate * seconds))
                for name, process in processes.items()
            }
        return results


def _kind(request: Record) -> str:
    return next((field for field in ("user", "reference") if field in request), "neither")


def _remember(domain: DomainClient, laws: ScopedLaws) -> None:
    """Gives the users their memories, unless an earlier run got as far as the last user."""
    memories = list(laws.memories())
    last_users_facts, _ = memories[-1][1].rsplit("/", 1)
    if not ok(domain.get(last_users_facts))["facts"]:
        for method, path, body in memories:
            domain.request(method, path, body).raise_for_status()
