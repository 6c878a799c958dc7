"""What is read from a turn with no model."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.language import acts
from memory.language.negation import lost_negations
from memory.language.references import reference_in
from memory.language.statements import read
from memory.language.tags import tags
from rules.moments import instant


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I hate caffeine.", {"liking:caffeine": "I hate caffeine"}),
        ("My friend hates caffeine", {}),
        ("Doors open at 6:30am", {}),
        ("Sorry: CHG-20481", {}),
        ("The fee is £20 and the tip is £3", {"fee": "£20", "tip": "£3"}),
        ("搭建费6万5", {"搭建费": "6万5"}),
        ("Remember that my friend hates caffeine", {}),
        ("My friend said, I hate caffeine", {}),
        ("我朋友讨厌咖啡因，对花生过敏", {}),
        ("我姑姑说她有糖尿病", {}),
        ("我师傅有糖尿病", {}),
        ("我有糖尿病", {"health:糖尿病": "我有糖尿病"}),
        ("I have a friend with diabetes", {}),
        ("Agencies are off limits", {"not:agencies": "Agencies"}),
        ("Under no circumstances should you reboot", {"not:reboot": "reboot"}),
        ("系统不能用了", {}),
        ("If I moved, I live in Paris would be true", {}),
        ("Do I like tea?", {}),
        ("Don't worry, I don't know yet", {}),
        ("记住，我对花生和虾过敏", {"allergy:花生": "花生", "allergy:虾": "虾"}),
        ("请记住：我的车牌是沪A12345", {"plate": "沪A12345"}),
        ("Please remember my seat is 14C and I live in Leeds.", {"seat": "14C", "city": "Leeds"}),
        ("I'm no longer allergic to eggs", {"allergy:eggs": None}),
        ("If it matters, I'm allergic to eggs", {"allergy:eggs": "eggs"}),
        ("My phone number is 0123 if you need it", {"phone": "0123"}),
        ("记住，白天不要给我打电话", {"not:白天 打电话": "白天给我打电话"}),
        ("No dairy, please", {"not:dairy": "dairy"}),
        ("No injuries. Never had an accident. Never claimed before.", {}),
        ("Forget my address", {"address": None}),
        ("以后不要给我推荐咖啡", {"not:推荐咖啡": "给我推荐咖啡"}),
        ("Never call me after 9pm", {"not:call after 9pm": "call me after 9pm"}),
    ],
)
def test_only_what_the_user_says_of_themselves_is_claimed(text, expected):
    assert {claim.key: claim.value for claim in read(text).claims} == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("记住，给老王的A项目周报用表格", "以后A项目的周报，用表格发给王工"),
        ("记住B项目延迟不超过200毫秒", "Remember: project B latency must stay under 0.2 s"),
    ],
)
def test_one_intent_has_one_key_and_gist(one, other):
    (first,), (second,) = read(one).claims, read(other).claims
    assert (first.key, first.gist) == (second.key, second.gist)
    assert "project=" in first.key


def test_names_and_measures_have_one_tag():
    assert tags("老王") == tags("王工") == tags("王总说") == ("person:王",)
    assert tags("200毫秒以内") == tags("不超过两百毫秒") == tags("<= 0.2s") == ("≤200ms",)
    assert tags("小程序提高工资") == ()


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("What does it cost?", "ask"),
        ("Yes, book it", "confirm"),
        ("不对，是周五", "correct"),
        ("Scratch that", "retract"),
        ("对花生过敏怎么办", "ask"),
    ],
)
def test_acts(text, act):
    assert acts.act_of(text) == act


@pytest.mark.parametrize(
    ("turn", "summary", "is_lost"),
    [
        ("Book a hotel, but not near the airport", "Wants a hotel near the airport", True),
        ("Book a hotel, but not near the airport", "Hotel; avoid the airport", False),
        ("不要推荐咖啡，不要推荐茶", "用户要求不要推荐咖啡", True),
        ("不要咖啡，也不要茶", "不要咖啡和茶", False),
        ("No, make it Friday", "Moved to Friday", False),
        ("这个不错，特别好", "用户满意", False),
    ],
)
def test_lost_negations(turn, summary, is_lost):
    assert bool(lost_negations(turn, summary)) == is_lost


def test_last_week_is_the_calendar_week_before():
    found = reference_in("上周的报价", datetime(2025, 3, 12, 9, tzinfo=UTC))
    assert (instant(found.start, UTC).day, instant(found.end, UTC).day) == (3, 10)


_PIECES = [
    "记住",
    "remember ",
    "my ",
    "我",
    " is ",
    "是",
    "不要",
    "don't ",
    ",",
    "。",
    "5",
    "秒",
    "x",
    " ",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=2), max_size=12).map("".join))
def test_any_text_gives_claims_that_can_be_stored(text):
    assert all(claim.key.strip() and claim.value != "" for claim in read(text).claims)


@pytest.mark.parametrize(("text", "found"), [("6万5元", ("65000元",)), ("去4S店", ())])
def test_a_measure_is_read_whole_or_not_at_all(text, found):
    assert tags(text) == found
