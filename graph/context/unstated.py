"""Finds a date or a place that a question names and its request leaves out.

Nothing found here is ever applied: it may be when a policy was bought, or where the caller lives.
"""

import re
from collections.abc import Iterator
from threading import Lock
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ahocorasick_rs import AhoCorasick
from msgspec import Struct

from base.errors import WouldBlock
from graph.context.request import ContextRequest
from graph.context.resolution import Resolution
from graph.context.shown import every_need
from graph.index.fragment import PHRASES, FragmentLine, inert, line
from rules.domain import TIME, Domain, Language
from rules.tree import Tree
from text.days import named_times
from text.ranking.terms import STATE_NAME

_MOST_INDEXED_ON_THE_LOOP = 500
_MOST_MEANINGS = 3
_TITLE = re.compile(rf"《[^《》]{{1,100}}》|\(EU\)|{STATE_NAME}")
_NAME = re.compile(r"[\u4e00-\u9fff]{2}|[A-Za-z]{2}")
_LOCATIVE = re.compile(r"(?:\b(?i:in|at|from|near)(?: the)?|,) $")
_CHINESE_CITY_OR_PROVINCE = re.compile(r"CN-..|\d{4}00")


class UnstatedFact(Struct, frozen=True):
    fact: str
    """It is `context_time`, or a dimension."""
    quote: str
    values: list[str]
    """For a tree, these are the codes that the quote may mean."""

    def line(self, language: Language) -> FragmentLine:
        return line(inert(PHRASES[language]["unstated"].format(fact=self.fact, quote=self.quote)))


class _Names(NamedTuple):
    aliases: list[str]
    automaton: AhoCorasick


_indexes: WeakKeyDictionary[Tree, _Names] = WeakKeyDictionary()
_indexing = Lock()


def unstated_facts(
    domain: Domain,
    revision: int,
    request: ContextRequest,
    resolution: Resolution,
    *,
    may_block: bool = True,
) -> list[UnstatedFact]:
    """Returns at most one for each fact. A tree not of places counts only if a rule needs it."""
    needs = every_need(resolution.conditional.rule_counts) if resolution.conditional else ()
    question, found = _TITLE.sub(";", "\n".join(request.wordings)), []
    if request.context_time is None and (time := _time_in(question, domain, request)):
        found.append(UnstatedFact(TIME, time, []))
    for name, tree in domain.trees.items():
        if not (name in needs or (name not in request.context_scope and domain.is_place(name))):
            continue
        if tree not in _indexes:
            is_large = len(tree.values) > _MOST_INDEXED_ON_THE_LOOP
            if (is_large or _indexing.locked()) and not may_block:
                raise WouldBlock
            with _indexing:  # A process's first requests would otherwise each index it.
                _indexes[tree] = _indexes.get(tree) or _names_of(tree)
        if named := _narrowest(domain, revision, request, tree, question):
            found.append(named)
    return found


def _time_in(question: str, domain: Domain, request: ContextRequest) -> str | None:
    """A time whose year the request gives as some other date, such as a policy's, isn't missing."""
    for words in named_times(question):
        dates = (
            str(v) for name, v in request.context_scope.items() if domain.kinds[name] == "date"
        )
        if not any(year in words for day in dates for year in re.findall(r"\d{4}", day)):
            return words
    return None


def _narrowest(
    domain: Domain, revision: int, request: ContextRequest, tree: Tree, question: str
) -> UnstatedFact | None:
    """Returns the deepest value named, among those below what the request gives."""
    if not (aliases := [*_aliases_in(question, _indexes[tree])]):
        return None
    name, added = tree.dimension, domain.added.get(tree.dimension, {})
    is_built_in = domain.definition.dimensions[name].preset is not None
    named = []
    for start, alias in aliases:
        quote = question[start : start + len(alias)]
        codes = [code for code in tree.matches(alias) if added.get(code, 0) <= revision]
        if is_built_in:
            before = question[max(0, start - 10) : start]
            codes = [code for code in codes if _reads_as_a_place(code, quote, before)]
        if (given := request.context_scope.get(name)) is not None:
            nodes = {tree.code(str(each)) for each in (given if type(given) is list else [given])}
            codes = [c for c in codes if c not in nodes and nodes.intersection(tree.lineage(c))]
        if 0 < len(codes) <= _MOST_MEANINGS and added.get(alias, 0) <= revision:
            named.append(UnstatedFact(name, quote, codes))
    return max(named, key=lambda each: len(tree.lineage(each.values[0])), default=None)


def _aliases_in(question: str, names: _Names) -> Iterator[tuple[int, str]]:
    """Yields the longest name that starts at each place, unless it overlaps an earlier one."""
    found = names.automaton.find_matches_as_indexes(_lowered(question), overlapping=True)
    taken = 0
    for number, start, end in sorted(found, key=lambda match: (match[1], -match[2])):
        alias = names.aliases[number]
        before, after = question[start - 1 : start], question[end : end + 1]
        runs_in = alias[0].isascii() and before.encode().isalpha()
        runs_on = alias.isascii() and after.encode().isalnum()
        if start >= taken and not (runs_in or runs_on):
            taken = end
            yield start, alias


def _lowered(text: str) -> str:
    """Keeps the text's length. İ is the only letter whose lower case is longer."""
    return text.replace("İ", "i").lower()


def _reads_as_a_place(code: str, quote: str, before: str) -> bool:
    """Many small places are named by everyday words, such as 平安, 资源, Reading and Central."""
    is_country = len(code) == len("CN")
    if quote.isascii():
        return quote[0].isupper() and (is_country or bool(_LOCATIVE.search(before)))
    return is_country or len(quote) > 2 or bool(_CHINESE_CITY_OR_PROVINCE.fullmatch(code))


def _names_of(tree: Tree) -> _Names:
    aliases = {alias for value in tree.values.values() for alias in value.aliases}
    # A code such as `glass` is a name too, but IN and US are words as well.
    aliases |= {code for code in tree.values if not (code.isascii() and code.isupper())}
    names = sorted(filter(_NAME.match, aliases))
    return _Names(names, AhoCorasick([*map(_lowered, names)], store_patterns=False))
