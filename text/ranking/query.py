"""Turns a query into weighted search terms."""

import re
from collections.abc import Iterable
from importlib.resources import files

from text.ranking.terms import BREAK, LAST_CHARACTER, pair, tokens

# A term's emphasis, in tenths. A pair of Chinese characters counts as a word.
CHARACTER = 6
WORD = 10
_WORD_PAIR = 3
SYNONYM = 5

# Words that make a sentence a question. Rules seldom have them, so they would pass for rare.
_ASKING = re.compile(
    "为什么|什么样?|怎么[样办]?|怎样|如何|是否|能否|可否|哪[些里个种]?|可不可以|是不是|能不能|会不会"
    "|有没有|可以|应该|多少|多久|请问|[吗呢啊呀谁]"
)
_FILLERS = frozenset(
    tokens(
        "what how when where who why whom can could would should will must do does did have has had"
        " you your we our i my me us they their there if about under within please clarify explain"
        " elaborate describe outline specific particular regarding according context example detail"
    )
)
_PARTICLES = frozenset(tokens("的了是我你他她吧"))


def emphases(folded: str) -> dict[int, int]:
    """Returns each term to look for, with its emphasis."""
    meant = [token for token in tokens(_ASKING.sub(";", folded)) if token not in _FILLERS]
    terms = _terms(meant if any(meant) else tokens(folded))
    if not terms.keys() <= _PARTICLES:
        for particle in _PARTICLES.intersection(terms):
            del terms[particle]
    synonyms = {
        synonym: SYNONYM
        for term in _LAY_TERMS.keys() & terms.keys()
        for lay, legal in _LAY_TERMS[term]
        if lay <= terms.keys()
        for synonym in legal
    }
    return synonyms | terms


def _terms(sequence: Iterable[int]) -> dict[int, int]:
    terms = {}
    previous = BREAK
    for token in sequence:
        if token:
            terms[token] = WORD if token > LAST_CHARACTER else CHARACTER
            if previous:
                words = token > LAST_CHARACTER and previous > LAST_CHARACTER
                terms[pair(previous, token)] = _WORD_PAIR if words else WORD
        previous = token
    return terms


def spelling(word: str) -> frozenset[int]:
    """Returns the terms that together make a word: its pairs, or its only token."""
    sequence = tokens(word)
    return frozenset(map(pair, sequence, sequence[1:])) or frozenset(sequence)


def _read_lay_terms() -> dict[int, list[tuple[frozenset[int], frozenset[int]]]]:
    """Reads each lay word and its legal terms, keyed by one of the lay word's terms."""
    table: dict[int, list[tuple[frozenset[int], frozenset[int]]]] = {}
    for line in files(__package__).joinpath("lay_terms.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            lay_words, legal_words = line.split("=")
            legal = frozenset().union(*map(spelling, legal_words.split()))
            for lay in map(spelling, lay_words.split()):
                table.setdefault(min(lay), []).append((lay, legal))
    return table


_LAY_TERMS = _read_lay_terms()
