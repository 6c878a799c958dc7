from itertools import permutations

import pytest

from tests.pipeline.uploading import (
    dated,
    drafted,
    edited,
    instrument,
    regulation,
    reread,
    rule_ids,
    served,
    version,
)

pytestmark = pytest.mark.usefixtures("worker")

OLD = version(2015, "上海市汽车修理规定")
BOTH_ORDERS = pytest.mark.parametrize("step", [1, -1], ids=["old first", "new first"])


def approved(domain, *texts):
    """By text, the ids of its rules."""
    ids = {}
    for text in texts:
        draft = drafted(domain, text)
        domain.approve(draft)
        ids[text] = rule_ids(draft)
    return ids


@pytest.mark.parametrize("years", list(permutations([2015, 2020, 2024])), ids=str)
def test_each_version_replaces_the_last_in_any_order(domain, years):
    closing = {2020: "2015年发布的《上海市车辆维修管理办法》同时废止。"}
    texts = {year: version(year, closing=closing.get(year, "")) for year in years}
    ids = approved(domain, *texts.values())
    expected = {"2020-02-29": 2015, "2020-03-01": 2020, "2024-02-29": 2020, "2024-03-01": 2024}
    for day, year in expected.items():
        assert served(domain, day) == ids[texts[year]]


@BOTH_ORDERS
def test_a_repeal_clause_ends_the_text_that_it_names(domain, step):
    new = version(2020, closing="《上海市汽车修理规定》同时废止。")
    ids = approved(domain, *[OLD, new][::step])
    assert (served(domain, "2020-02-29"), served(domain, "2020-03-01")) == (ids[OLD], ids[new])


@BOTH_ORDERS
def test_a_repeal_of_listed_articles_leaves_the_rest(domain, step):
    new = version(2020, closing="《上海市汽车修理规定》第一条、第二条同时废止。")
    ids = approved(domain, *[OLD, new][::step])
    assert served(domain, "2020-03-01") == ids[new] | {max(ids[OLD])}


def test_a_narrower_version_ends_all_of_the_old_one(domain):
    closing = "本办法自2020年3月1日起施行。"
    approved(
        domain, version(2015), regulation("上海市车辆维修管理办法", "本办法仅适用于寿险。", closing)
    )
    assert not served(domain, "2020-03-01", product="nev")


def test_namesakes_from_different_territories_are_left_alone(domain):
    domain.approve(drafted(domain, version(2015, "车辆维修管理办法"), region="广东"))
    for year, region in ((2020, "北京"), (2021, "深圳")):
        draft = drafted(domain, version(year, "车辆维修管理办法"), region=region)
        assert draft["changes"]["repeals"] == []


@BOTH_ORDERS
def test_versions_that_waited_side_by_side_are_joined_when_one_is_approved(domain, step):
    old, new = drafted(domain, version(2015)), drafted(domain, version(2020))
    first, second = [old, new][::step]
    domain.approve(first)
    assert domain.try_approve(second).status_code == 409
    second = reread(domain, second)
    assert [edit["by"]["id"] for edit in second["edits"]] == ["drafter"]
    domain.approve(second)
    assert served(domain, "2020-02-29") == rule_ids(old)
    assert served(domain, "2020-03-01") == rule_ids(new)


def test_a_repeal_that_a_reviewer_removed_stays_removed(domain):
    approved(domain, version(2015))
    draft = drafted(domain, version(2020))
    assert len(draft["changes"]["repeals"]) == 1
    draft = edited(domain, draft, repeals=[])
    approved(domain, OLD)
    assert reread(domain, draft)["changes"]["repeals"] == []


def test_the_reviewers_date_decides_which_version_is_the_older(domain):
    newer = approved(domain, version(2020))[version(2020)]
    draft = drafted(
        domain, regulation("上海市车辆维修管理办法", "应当备案。", "本办法自公布之日起施行。")
    )
    draft = dated(domain, draft, "2010-01-01")
    assert [repeal["rule"] for repeal in draft["changes"]["repeals"]] == [instrument(draft)["id"]]
    domain.approve(draft)
    assert (served(domain, "2020-02-29"), served(domain, "2020-03-01")) == (rule_ids(draft), newer)
