"""What the context endpoint asks of Neo4j, read from the plans of the statements that it sends."""

from cypher.statements import queries
from graph.index.seeks import seek
from graph.store.domains import read_head
from rules.cases import cases_of
from rules.moments import span
from tests.support.client import rule
from tests.support.profiling import Profiling


def profile(database, name, facts):
    head, profiling = read_head(database, name), Profiling(database)
    cases = cases_of(head.domain, facts, span("2024-01-01", head.domain.zone))
    candidates = seek(profiling, head, head.revision, cases)
    further = [group for batch in candidates.open for group in batch.groups]
    found = {rendered.id for group in (*candidates.closed, *further) for rendered in group.rules}
    return found, profiling.steps


def scoped(id, region, vin, **fields):
    return rule(id, scope=[{"region": {"in": [region]}, "vin": {"in": [vin]}}], **fields)


def test_candidates_come_from_composite_seeks_whose_cost_ignores_other_rules(domain, database):
    domain.commit(rules=[scoped("city", "440300", "EV0"), scoped("province", "CN-GD", "EV0")])
    requests = [
        {"region": "深圳", "vin": "EV01"},
        {"region": "广东", "vin": "EV01"},
        {"region": "深圳"},
    ]
    few = [profile(database, domain.name, facts) for facts in requests]
    elsewhere = [scoped(f"bj{n}", "CN-BJ", f"{n:03}") for n in range(500)]
    expired = [scoped(f"x{n}", "CN-GD", "EV0", effective_to="2021-01-01") for n in range(500)]
    domain.commit(rules=elsewhere + expired[:1])
    many = [profile(database, domain.name, facts) for facts in requests]
    domain.commit(rules=expired[1:])
    closed_found, closed_steps = profile(database, domain.name, requests[0])

    def hits(steps):
        return sum(step["dbHits"] for step in steps)

    for (found, steps), (found_later, steps_later) in zip(few, many, strict=True):
        assert found == found_later == {"city", "province"}
        assert hits(steps_later) <= hits(steps) + 5
        operators = [step["operatorType"] for step in steps_later]
        assert not [operator for operator in operators if "Scan" in operator]
        seeks = [step for step in steps_later if "NodeIndexSeek" in step["operatorType"]]
        assert seeks and all("(domain, key, ends)" in step["args"]["Details"] for step in seeks)
    assert (closed_found, hits(closed_steps)) == (few[0][0], hits(few[0][1]))


def test_entries_are_sought_by_id_however_empty_the_store_seems(domain, database):
    profiling = Profiling(database)
    for statement in queries("rulebooks").values():
        assert "USING INDEX SEEK" in statement
        profiling.value(statement, domain=domain.name, revision=0, ids=["a"], id="a")
    assert not [step for step in profiling.steps if "Scan" in step["operatorType"]]
