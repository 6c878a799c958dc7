"""Scores depend on the query and the selected wordings alone, bit for bit."""

import random
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.plain_ranking import plain_scores
from tests.support.processes import eventually
from text.ranking import SearchableText, Selection, TextIndex
from text.ranking.runs import RUN

WORDS = ["保险", "合同", "解除", "房东", "出租人", "的", "，", " claim ", " fire ", " rule ", "5"]
RARE = [chr(code) for code in range(0x5000, 0x5100)]
DOCUMENTS = ["", "保险法", "社会保险法", "Fire Safety Act"]
ARTICLES = ["", "附则", "3.2.1", "第五条之一", "Schedule 1.2", *(f"第{n}条" for n in range(1, 40))]
CITATIONS = [
    "",
    "",
    "",
    "保险法第五条",
    "第7条",
    "Rule 3.2.1 ",
    "section 5 of the Fire Safety Act ",
]


def text(chance):
    return "".join(chance.choices(WORDS, k=chance.randrange(12)) + chance.choices(RARE, k=2))


def wordings(chance, count):
    made = [
        SearchableText(
            text(chance),
            chance.choice(DOCUMENTS),
            chance.choice(ARTICLES),
            is_preferred=chance.random() < 0.1,
        )
        for _ in range(count)
    ]
    return chance.choices(made, k=count)  # Some are identical.


def alone(selected, query):
    index = TextIndex()
    return index.select(np.array(index.extend(selected), np.int32)).scores(query)


def grow(index, additions, chance):
    while additions:
        count = chance.choice([1, 10, 200, 3000])
        index.extend(additions[:count])
        additions = additions[count:]
        if chance.random() < 0.3:
            index.invert()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("selected", "total"), [(1, 50), (20, 2000), (300, 400), (300, 20_000), (1500, 4000)]
)
def test_a_selection_scores_as_an_index_of_its_own_does(seed, selected, total):
    chance = random.Random(seed)
    everything = wordings(chance, total)
    index = TextIndex()
    grow(index, everything, chance)
    rows = np.array(chance.sample(range(total), selected), np.int32)
    selection = index.select(rows)
    for _ in range(8):
        query = chance.choice(CITATIONS) + text(chance)
        order = chance.sample(range(selected), selected)
        expected = alone([everything[row] for row in rows[order]], query)
        assert selection.scores(query)[order].tobytes() == expected.tobytes()
        assert index.select(rows).scores(query)[order].tobytes() == expected.tobytes()
        grow(index, wordings(chance, 60), chance)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("selected", "inverted"), [(30, 0), (400, 2000), (1100, 1200)])
def test_the_kernels_score_as_the_plain_scorer_does(seed, selected, inverted):
    chance = random.Random(seed)
    everything, index = wordings(chance, 2000), TextIndex()
    index.extend(everything[:inverted])
    index.invert()
    index.extend(everything[inverted:])
    rows = chance.sample(range(len(everything)), selected)
    selection = index.select(np.array(rows, np.int32))
    for words in (text(chance), text(chance), "".join(RARE + WORDS)):
        query = words.replace("5", "")  # "Rule 5" would be a citation.
        expected = plain_scores([everything[row] for row in rows], query)
        assert any(expected)
        assert selection.scores(query).tolist() == pytest.approx(expected, rel=1e-6)


def laws(chance):
    """Whole laws in reading order, with gaps, and some of them twice, as versions are."""
    made = []
    for title in chance.choices([*DOCUMENTS, "民法典"], k=14):
        first, is_preferred = chance.randrange(1, 60), chance.random() < 0.2
        numbers = [n for n in range(first, first + chance.randrange(120)) if chance.random() < 0.95]
        made += [
            SearchableText(text(chance), title, f"第{n}条", is_preferred=is_preferred)
            for n in numbers
        ]
    return made


@pytest.mark.parametrize("seed", range(8))
def test_joined_stretches_of_whole_laws_score_as_the_plain_scorer_does(seed):
    chance = random.Random(seed)
    everything, index = laws(chance), TextIndex()
    inverted = chance.randrange(len(everything))
    index.extend(everything[:inverted])
    index.invert()
    index.extend(everything[inverted:])
    cuts = [0, *sorted(chance.sample(range(1, len(everything)), 19)), len(everything)]
    parts = chance.sample([np.arange(*ends, dtype=np.int32) for ends in pairwise(cuts)], 15)
    selection = Selection(index, np.concatenate([*map(index.runs, parts)], dtype=RUN))
    assert selection.starts.tolist() == [0, *accumulate(map(len, parts))]
    for query in (text(chance).replace("5", ""), "".join(RARE)):
        expected = plain_scores([everything[row] for row in np.concatenate(parts)], query)
        assert any(expected)
        assert selection.scores(query).tolist() == pytest.approx(expected, rel=1e-6)


def test_an_index_is_inverted_once_scanning_it_has_cost_as_much():
    index = TextIndex()
    selection = index.select(np.array(index.extend(wordings(random.Random(0), 500)), np.int32))
    expected = selection.scores("合同解除").tolist()
    assert selection.scans_over(499) and not selection.scans_over(500)
    eventually(
        lambda: selection.scores("合同解除").tolist() != expected or not selection.scans_over(0)
    )
    assert selection.scores("合同解除").tolist() == expected


LABELS = st.text("第条之一十千19.()aA§ 附件", max_size=16) | st.text(max_size=8)
WORDINGS = st.builds(
    SearchableText, st.text(max_size=20), st.sampled_from(DOCUMENTS) | LABELS, LABELS
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(WORDINGS, max_size=8), st.sampled_from(CITATIONS), LABELS)
def test_any_text_scores_alike_in_any_order(selected, citation, words):
    query = words + citation + words + "".join(wording.text for wording in selected[:1])
    scores = alone(selected, query)
    assert (scores >= 0).all()
    assert scores.tolist() == alone(selected[::-1], query)[::-1].tolist()


def test_scores_hold_while_another_thread_extends_the_index():
    chance = random.Random(0)
    index = TextIndex()
    rows = np.array(index.extend(wordings(chance, 1200)), np.int32)
    query = "保险法第五条 合同解除 fire claim"
    expected = index.select(rows).scores(query).tolist()
    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(grow, index, wordings(chance, 20_000), chance)
        while not writer.done():
            assert index.select(rows).scores(query).tolist() == expected
        writer.result()
    assert index.select(rows).scores(query).tolist() == expected
