from contextlib import suppress

import numpy as np
import pytest

from graph.index import neighbours
from graph.store.domains import lock_head
from graph.store.rulebooks import load_proposal
from ingestion.checks.engine import findings_of
from ingestion.checks.rivals import BULK, MOST_RIVALS, rivals
from rules.model import ChangeSet
from tests.support.client import rule
from text.likeness import directions, likeness, shingles, sketches

OLD = "新能源车电池起火免赔额为8000元"
NEW = "新能源车电池起火免赔额下调至5000元"


def alike(box, **changes):
    return {each.place: each.others for each in box.findings(changes) if each.code == "look_alike"}


def scope(**values):
    return [{name: {"in": [value]} for name, value in values.items()}]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (OLD, NEW, True),
        ("免赔额为1000元", "免赔额为2000元", True),
        (OLD, "快充桩故障必须2小时内响应", False),
        (
            "Claims must be settled within 30 days.",
            "Claims must be settled within 15 working days.",
            True,
        ),
        (
            "Claims must be settled within 30 days.",
            "Premiums must be paid before cover begins.",
            False,
        ),
        ("……", "——", False),
    ],
)
def test_texts_that_are_alike(box, old, new, expected):
    box.commit({"rules": [rule("old", old)]})
    assert alike(box, rules=[rule("new", new)]) == ({"new": ["old"]} if expected else {})


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({}, {"scope": scope(region="440300", vin="EV")}, True),
        ({"scope": scope(region="440300", vin="EV1")}, {}, True),
        ({"scope": scope(region="440300", vin="EV1")}, {"scope": scope(vin="ev")}, True),
        ({"scope": scope(product="nev")}, {"scope": scope(region="CN")}, True),
        ({"scope": scope(region="CN-SH")}, {"scope": [{"region": {"not_in": ["GB"]}}]}, True),
        ({"scope": scope(region="CN-SH")}, {"scope": scope(region="CN-BJ")}, False),
        ({"scope": [{"amount": {"lt": 5}}]}, {"scope": [{"amount": {"gte": 5}}]}, False),
        ({"effective_to": "2024-01-01"}, {"effective_from": "2024-01-01"}, False),
        ({"effective_from": "2030-01-01"}, {}, True),
        ({}, {"effective_from": None}, True),
    ],
)
def test_only_rules_that_overlap_are_rivals(box, old, new, expected):
    box.commit({"rules": [rule("old", OLD, **old)]})
    assert bool(alike(box, rules=[rule("new", NEW, **new)])) == expected


@pytest.mark.parametrize("old", ["old", "v1"])
@pytest.mark.parametrize("new", ["new", "v2"])
def test_any_choice_settles_a_pair(box, old, new):
    def version(id, member, text, start):
        instrument = {"id": id, "title": id, "effective_from": start}
        return {"instruments": [instrument], "rules": [rule(member, text, instrument=id)]}

    box.commit(version("v1", "old", OLD, "2020-01-01"))
    draft = version("v2", "new", NEW, "2024-01-01")
    assert alike(box, **draft) == {"new": ["old"]}
    choices = [
        {"repeals": [{"rule": old, "by": new, "scope": scope(region="CN")}]},
        {"overrides": [{"winner": new, "loser": old}]},
        {"overrides": [{"winner": old, "loser": new}]},
        {"both_apply": [{"rule": new, "other": old}]},
        {"both_apply": [{"rule": old, "other": new}]},
        {"withdraw": [old]},
    ]
    assert [choice for choice in choices if alike(box, **draft, **choice)] == []


def test_a_rule_repealed_where_the_draft_applies_is_no_rival(box):
    rules = [rule("old", OLD), rule("end", "废止", scope=scope(region="CN"))]
    box.commit({"rules": rules, "repeals": [{"rule": "old", "by": "end"}]})
    assert alike(box, rules=[rule("new", NEW, scope=scope(region="CN-SH"))]) == {}
    assert alike(box, rules=[rule("new", NEW, scope=scope(region="GB"))]) == {"new": ["old"]}


def test_a_correction_is_not_its_own_rival_and_keeps_its_choices(box):
    box.commit({"rules": [rule("old", OLD), rule("twin", NEW)]})
    assert alike(box, correct=[rule("old", OLD, pinned=True)]) == {}
    assert alike(box, correct=[rule("old", OLD + "整")]) == {"old": ["twin"]}


def test_the_one_overlapping_rule_is_found_among_many_of_one_template(box):
    bands = [rule(f"r{n}", OLD, scope=[{"amount": {"gte": n, "lt": n + 1}}]) for n in range(300)]
    box.commit({"rules": bands})
    assert alike(box, rules=[rule("new", NEW, scope=bands[217]["scope"])]) == {"new": ["r217"]}
    assert len(alike(box, rules=[rule("new", NEW)])["new"]) == MOST_RIVALS


def test_a_bulk_load_says_what_went_unsearched(box):
    box.commit({"rules": [rule("old", OLD)]})
    rules = [rule(f"r{n}", NEW, scope=scope(vin=f"V{n:04}")) for n in range(BULK + 1)]
    findings = box.findings({"rules": rules})
    (notice,) = (each for each in findings if each.code == "look_alikes_unsearched")
    searched = {each.place for each in findings if each.code == "look_alike"}
    unsearched = [each["id"] for each in rules if each["id"] not in searched]
    assert searched
    assert f"{len(unsearched):,} rule(s), from {unsearched[0]}," in notice.message
    assert list(notice.others) == unsearched[:100]


@pytest.fixture
def keeping_sketches(monkeypatch):
    monkeypatch.setattr(neighbours, "_FEWEST_KEPT", 1)


@pytest.mark.usefixtures("keeping_sketches")
def test_kept_sketches_follow_later_and_earlier_revisions(box):
    drafted = [rule("new", NEW)]
    box.commit({"rules": [rule("first", OLD), rule("other", "保险人应当及时核定")]})
    earlier = box.head
    assert alike(box, rules=drafted) == {"new": ["first"]}
    box.commit({"withdraw": ["first"], "correct": [rule("other", OLD)]})
    assert alike(box, rules=drafted) == {"new": ["other"]}
    box.head = earlier
    assert alike(box, rules=drafted) == {"new": ["first"]}


@pytest.mark.usefixtures("keeping_sketches")
def test_the_sketches_of_a_revision_that_was_rolled_back_are_not_kept(box):
    drafted = [rule("new", NEW)]
    with suppress(InterruptedError), box.database.transaction() as transaction:
        box.commit_within(transaction, {"rules": [rule("rehearsed", OLD)]})
        head = lock_head(transaction, box.name)
        found = findings_of(transaction, head, ChangeSet(rules=drafted))
        assert [each.others for each in found if each.code == "look_alike"] == [["rehearsed"]]
        raise InterruptedError
    box.commit({"rules": [rule("approved", OLD)]})
    assert alike(box, rules=drafted) == {"new": ["approved"]}


def test_rivals_come_best_first_with_their_similarity(box):
    box.commit({"rules": [rule("near", OLD), rule("same", NEW), rule("far", "保险人应当及时核定")]})
    undated = {"id": "new", "type": "PolicyRule", "text": NEW}
    proposal = load_proposal(box.database, box.head.domain, 1, ChangeSet(rules=[undated]))
    same, near = rivals(box.database, box.head, proposal).of["new"]
    assert (same.rule.id, same.similarity, near.rule.text) == ("same", 1, OLD)
    assert 0.5 < near.similarity < 1


def test_sketches_estimate_likeness():
    random = np.random.default_rng(1)
    base = random.integers(0x4E00, 0x5E00, 120)
    texts = [
        "".join(map(chr, np.where(random.random(120) < n / 100, base + n, base))) for n in range(60)
    ]
    exact = [likeness(shingles(texts[:1])[0], each) for each in shingles(texts)]
    rows = directions(sketches(texts))
    assert np.abs(rows @ rows[0] - exact).mean() < 0.09


def test_stored_sketches_keep_their_meaning():
    (sketch,) = sketches(["Ab"])
    assert {at: byte for at, byte in enumerate(sketch) if byte} == {56: 1, 85: 1}
