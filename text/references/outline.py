"""A document's rules by number, heading and defined term, across all its versions."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from rules.model import Rule, Source
from rules.rulebook import Rulebook
from text.ranking.numbering import (
    NUMERAL,
    Number,
    first_level,
    parts_of,
    preceding,
    read_number,
    wholes_of,
)
from text.ranking.terms import fold
from text.references.definitions import Glossary, defined_terms, short_names
from text.references.naming import document_key
from text.references.reading import (
    WrittenCitation,
    normalised,
    read_citations,
)

MOST_CITATIONS = 50
"""The limit on citations, and on terms, that are followed from one rule."""
MOST_TARGETS = 100
"""The limit on rules of one instrument that one citation reaches."""

_PIECE = re.compile(rf"\(续\d+\)|, part \d+|第{NUMERAL}段")
_ARTICLE = re.compile(rf".*?条(?:之{NUMERAL})?|[^(]+")
_ROMAN_LEVELS = re.compile(r"\([ivx]{2,4}\).*")
_CLAUSE = re.compile(r"^\d{1,3}(?:\.\d{1,3})+(?=\.?\s)", re.MULTILINE)
_UNIT = re.compile(r"\b(?:art|sec|rul|reg|cla)", re.IGNORECASE)
_PART_UNITS = re.compile("[款项]")
_HEADINGS = re.compile(r"\s+[/>›]\s+|\n")
_HEADING_NUMBER = re.compile(
    rf"^(?:第{NUMERAL}[章节条部]分?|(?:section|part) \w+|[\d.]+|{NUMERAL}、)\W*"
)
_EXCLUSIONS = re.compile(r"责任免除|除外责任|免责|不保|exclusion|(?:not|n't|n’t) cover")

Reach = Literal["own_instrument", "other_instrument", "main_policy"]
"""Where a reference leads. Documents can share a title, so a rule's own instrument comes first."""


class CitableRule(Struct, frozen=True, omit_defaults=True):
    """Where a rule stands in its document, and what it cites and defines."""

    id: str
    title: str = ""
    article: str = ""
    heading: str = ""
    instrument: str = ""
    citations: tuple[WrittenCitation, ...] = ()
    terms: tuple[str, ...] = ()
    short_names: dict[str, str] = {}
    clauses: tuple[str, ...] = ()
    """The numbers, such as 3.2, of the clauses that its text holds."""

    @property
    def document(self) -> str:
        return document_key(self.title)

    @property
    def label(self) -> str:
        """The article's number, without the mark of a piece that was cut for its length."""
        return _PIECE.sub("", normalised(self.article))

    @property
    def number(self) -> Number:
        return read_number(self.label)

    @property
    def whole_article(self) -> str:
        whole = _ARTICLE.match(self.label)
        return whole[0].rstrip(". ") if whole else ""

    def reach_to(self, other: "CitableRule") -> Reach:
        return "own_instrument" if other.instrument == self.instrument != "" else "other_instrument"


def citable(book: Rulebook, rule: Rule) -> CitableRule:
    source, instrument = rule.source or Source(), book.instrument_of(rule)
    title = source.document or (instrument.title if instrument else "")
    article, heading = source.article or "", source.heading or ""
    unplaced = (replace(each, start=0, end=0) for each in read_citations(rule.text))
    citations = [each for each in dict.fromkeys(unplaced) if title or each.name]
    name = _HEADINGS.split(heading)[-1] if read_number(article).value or not article else article
    return CitableRule(
        rule.id,
        title,
        article,
        heading,
        rule.instrument or "",
        tuple(citations[:MOST_CITATIONS]),
        defined_terms(rule.text, name) if title else (),
        short_names(rule.text) if title else {},
        tuple(_CLAUSE.findall(rule.text)) if title and article else (),
    )


class CitedRules(NamedTuple):
    """One provision that a rule cites, and the rules that are its versions and parts."""

    label: str
    rules: list[CitableRule]
    is_held: bool = True
    """False if the domain has no document of the cited name."""
    is_in_main_policy: bool = False


class DocumentOutline:
    """The rules of every version of one document."""

    def __init__(self, rules: Iterable[CitableRule]) -> None:
        self.rules = list(rules)
        self._by_label: dict[str, list[CitableRule]] = {}

    @cached_property
    def definitions(self) -> dict[str, list[CitableRule]]:
        """Maps each term, in lower case, to the rules that define it."""
        defining = defaultdict(list)
        for rule in self.rules:
            for term in dict.fromkeys(map(str.lower, rule.terms)):
                defining[term].append(rule)
        return dict(defining)

    @cached_property
    def glossary(self) -> Glossary:
        return Glossary({term for rule in self.rules for term in rule.terms})

    @cached_property
    def short_names(self) -> dict[str, str]:
        return {
            document_key(short): title
            for rule in self.rules
            for short, title in rule.short_names.items()
        }

    @cached_property
    def _numbered(self) -> dict[tuple[str, int], list[tuple[int, CitableRule]]]:
        """Holds each rule and its number, by its series and its number's first level."""
        numbered = defaultdict(list)
        for rule in self.rules:
            series, value = rule.number
            if value:
                numbered[series, first_level(value)].append((value, rule))
        return numbered

    def numbered(self, label: str) -> list[CitableRule]:
        """Returns the rules that hold a provision: itself, its parts, or what it is part of."""
        if label not in self._by_label:
            self._by_label[label] = self._find(label)
        return self._by_label[label]

    def _find(self, label: str) -> list[CitableRule]:
        label = _ROMAN_LEVELS.sub("", label)
        whole = _ARTICLE.match(label)
        (series, value), article = read_number(label), read_number(whole[0] if whole else "").value
        versions = defaultdict(list)
        for each in self._numbered.get((series, first_level(value)), ()) if value else ():
            if _units_agree(label, each[1].article):
                versions[each[1].instrument].append(each)
        return [
            rule
            for near in versions.values()
            for rule in _holding(label, value, article, near)[:MOST_TARGETS]
        ]

    def between(self, series: str, first: int, last: int) -> list[CitableRule]:
        """Returns the rules from one number to another, with the parts of the last."""
        end = max(last + 1, parts_of(last).stop)
        found = (
            each
            for level in range(first_level(first), first_level(last) + 1)
            for each in self._numbered.get((series, level), ())
            if first <= each[0] < end
        )
        return [rule for _, rule in sorted(found, key=lambda each: each[0])]

    def headed(self, heading: str) -> list[CitableRule]:
        """Returns the rules that go by a heading, or that stand under it."""
        return self._headed.get(_plain_heading(heading), [])

    @cached_property
    def _headed(self) -> dict[str, list[CitableRule]]:
        headed = defaultdict(list)
        for rule in self.rules:
            annex = re.match(r"(?i)(?:annex|schedule|appendix) \w+|附[件表录] ?\w", rule.label)
            names = (rule.label, annex[0] if annex else "", *_HEADINGS.split(rule.heading))
            for name in {*map(_plain_heading, names)} - {""}:
                headed[name].append(rule)
        return headed

    @cached_property
    def exclusions(self) -> list[CitableRule]:
        return [
            rule
            for rule in self.rules
            if _EXCLUSIONS.search(fold(f"{rule.article} {rule.heading}"))
        ]


def _plain_heading(heading: str) -> str:
    return re.sub(r"\W", "", _HEADING_NUMBER.sub("", fold(normalised(heading)).strip()))


def _units_agree(cited: str, article: str) -> bool:
    """Whether the two can be one provision. Section 2 of a regulation is not its Article 2."""
    ours, theirs = _UNIT.search(cited), _UNIT.search(article)
    return not (ours and theirs and (ours[0].lower() == "art") != (theirs[0].lower() == "art"))


def _holding(
    label: str, value: int, article: int, near: list[tuple[int, CitableRule]]
) -> list[CitableRule]:
    """Chooses among one version's rules. `article` is the cited number without its paragraphs."""
    near = sorted(near, key=lambda each: each[0])
    of_article, of_value, above = parts_of(article), parts_of(value), wholes_of(value)
    parts = [each for each in near if each[0] == article or each[0] in of_article]
    within = [rule for at, rule in parts if at == value or at in of_value]
    units = "".join(_PART_UNITS.findall(label))  # 第一款 is not 第一项.
    if within and all("".join(_PART_UNITS.findall(r.label)).startswith(units) for r in within):
        return [rule for at, rule in parts if at in above] + within
    if not units and (wholes := [rule for at, rule in parts if at in above[:1]]):
        return wholes
    if parts:
        return [rule for _, rule in parts]
    return [rule for _, rule in near if any(read_number(c).value == article for c in rule.clauses)]


def provisions(
    outline: DocumentOutline, citation: WrittenCitation, citing: CitableRule | None = None
) -> list[CitedRules]:
    """Returns what a citation means within one document."""
    if citation.is_heading:  # Words in quotes that head nothing are no citation.
        rules = outline.headed(citation.label)[:MOST_TARGETS]
        return [CitedRules(citation.label, rules)] if rules else []
    if citation.preceding:
        series, own = read_number(citing.whole_article if citing else "")
        earlier = outline.between(series, preceding(own, citation.preceding), own) if own else []
        articles = _by_article([rule for rule in earlier if rule.number.value < own])
        return articles[-citation.preceding :]
    if citation.last:
        (series, first), last = read_number(citation.label), read_number(citation.last).value
        if articles := _by_article(outline.between(series, first, last)):
            return articles
    return [CitedRules(citation.label, outline.numbered(citation.label))]


def _by_article(rules: list[CitableRule]) -> list[CitedRules]:
    articles: dict[Number, CitedRules] = {}
    for rule in rules:
        article = rule.whole_article
        articles.setdefault(read_number(article), CitedRules(article, [])).rules.append(rule)
    return list(articles.values())
