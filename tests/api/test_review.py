"""From a submitted draft to a revision."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from graph.store import log
from tests.client import CONFIRM, ok, rule


def test_nothing_is_served_until_it_is_approved(domain):
    draft = domain.draft(rules=[rule("a")])
    rejected = domain.draft(rules=[rule("b")])
    ok(domain.post(f"/drafts/{rejected['id']}/reject", {"reason": "Not ours."}))
    assert (domain.context()["revision"], domain.ids()) == (0, [])

    assert domain.try_approve(rejected).status_code == 409
    assert domain.approve(draft) == 1
    assert domain.ids() == ["a"]


def test_cypher_and_changes_are_one_draft(domain):
    scope = [{"region": {"in": ["上海"]}, "policy_issued": {"gte": "2024/3/1"}}]
    first = domain.draft(rules=[rule("a", scope=scope)])
    second = ok(domain.post("/drafts", {"cypher": first["cypher"]}), 201)
    stored = [{"region": {"in": ["CN-SH"]}, "policy_issued": {"gte": "2024-03-01"}}]
    assert first["changes"]["rules"][0]["scope"] == stored
    assert (second["changes"], second["digest"]) == (first["changes"], first["digest"])


@pytest.mark.parametrize("left_out", CONFIRM)
def test_each_confirmation_is_needed(domain, left_out):
    draft = domain.draft(rules=[rule("a")])
    decision = {"digest": draft["digest"], "confirm": [c for c in CONFIRM if c != left_out]}
    response = domain.post(f"/drafts/{draft['id']}/approve", decision, token=domain.reviewer)
    assert left_out in ok(response, 422)["detail"]


def test_an_error_blocks_approval_until_an_edit_mends_it(domain):
    undated = {"id": "a", "type": "PolicyRule", "text": "甲"}
    draft = domain.draft(rules=[undated])
    assert ok(domain.try_approve(draft), 422)["findings"][0]["code"] == "date_missing"

    edit = {"digest": draft["digest"], "changes": {"rules": [rule("a")]}}
    mended = ok(domain.put(f"/drafts/{draft['id']}", edit))
    assert domain.put(f"/drafts/{draft['id']}", edit).status_code == 409
    assert domain.try_approve(draft).status_code == 409
    assert domain.approve(mended) == 1


def test_approval_binds_to_the_rules_that_the_draft_touches(domain):
    domain.commit(rules=[rule("old"), rule("other")])
    new = rule("new", effective_from="2022-01-01")
    draft = domain.draft(rules=[new], repeals=[{"rule": "old", "by": "new"}])
    bystander = domain.draft(correct=[rule("other", "改")])
    domain.commit(correct=[rule("old", "改")])

    assert ok(domain.try_approve(draft), 409)["moved"] == ["old"]
    assert domain.approve(bystander) == 3
    read_again = ok(domain.get(f"/drafts/{draft['id']}"))
    assert read_again["moved"] == ["old"]
    assert domain.approve(read_again) == 4


def test_two_drafts_that_are_sound_alone_make_no_cycle_together(domain):
    domain.commit(
        rules=[rule(id) for id in "abcd"],
        overrides=[{"winner": "a", "loser": "b"}, {"winner": "c", "loser": "d"}],
    )
    first = domain.draft(overrides=[{"winner": "b", "loser": "c"}])
    second = domain.draft(overrides=[{"winner": "d", "loser": "a"}])
    domain.approve(first)
    assert domain.try_approve(second).status_code == 409
    assert domain.try_approve(ok(domain.get(f"/drafts/{second['id']}"))).status_code == 422


def test_reviewers_at_once_make_one_revision_of_each_draft(domain):
    drafts = [domain.draft(rules=[rule(id)]) for id in "abc"]
    assert domain.reviewer
    with ThreadPoolExecutor(9) as pool:
        responses = list(pool.map(domain.try_approve, drafts * 3))
    assert sorted(r.json()["revision"] for r in responses if r.is_success) == [1, 2, 3]
    assert [r.status_code for r in responses].count(409) == 6


def test_whoever_submits_cannot_approve_while_another_could(api, domain, database):
    draft = domain.draft(rules=[rule("a")])
    assert domain.reviewer
    assert domain.try_approve(draft, token=api.token).status_code == 403
    domain.approve(draft)
    [entry] = log.entries(database, domain.name, 0, 1)
    assert (entry.submitted.by.id, entry.self_approved) == ("admin", False)
    assert entry.confirmed == CONFIRM


def test_the_graph_reads_well_by_hand(domain, database):
    local = rule("local", type="ServiceStandard", scope=[{"region": {"in": ["上海"]}}])
    domain.commit(
        instruments=[{"id": "act", "title": "法", "effective_from": "2022-01-01"}],
        rules=[rule("general", "甲", instrument="act"), rule("old"), local],
        overrides=[{"winner": "local", "loser": "general"}],
        repeals=[{"rule": "old", "by": "act"}],
    )
    domain.commit(correct=[rule("general", "乙", instrument="act")])
    query = """
        MATCH (scope:Scope)<-[:APPLIES_TO]-(:ServiceStandard {domain: $domain})
              -[:OVERRIDES]->(general:PolicyRule)-[:PART_OF]->(:Instrument)<-[:DEPRECATED_BY]-(old)
        MATCH (general)-[:WAS]->(earlier:Version)
        RETURN [scope.region_in, general.text, earlier.text, old.id] AS found"""
    assert database.rows(query, domain=domain.name) == [{"found": [["CN-SH"], "乙", "甲", "old"]}]
