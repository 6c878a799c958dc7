"""Settles what a document repeals. A repeal that the words don't prove is a question."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ingestion.extraction.citations import cited_in, masked
from ingestion.extraction.clauses import Clause
from ingestion.extraction.outline import Outline
from ingestion.extraction.repeals_en import repeals_en
from ingestion.extraction.repeals_zh import repeals_zh
from ingestion.extraction.results import Extracted, ExtractionQuestion, Repealed, question
from ingestion.extraction.unread import speaks_of_repeal
from text.numerals import NUMBER_ZH

_WHOLE_ARTICLES = re.compile(
    rf"第{NUMBER_ZH}条(?:之{NUMBER_ZH})?(?:至第{NUMBER_ZH}条)?"
    r"|(?i:article|section|regulation|rule) \d\w*(?: (?:to|through) \d\w*)?"
)
# An exception or a limit anywhere in the sentence leaves some of the text in force.
_QUALIFIED = re.compile(
    r"除[^，《]{1,30}外|除外|，但[^，]{0,20}[条款章]|(?:^|，)对[^，《]{2,20}，[^，]{0,4}《|等[^，]{0,12}中"
    r"|\b(?:to the extent (?:that|of any|it|they)|(?:in respect of|(?:with respect|in relation) to)"
    r"|as (?:regards|respects|it applies)|except|save for|other than|in part|but)\b"
    r"|^Subject to (?:section|article|regulation|paragraph)"
)
_INTRODUCES = re.compile(
    r"下列|以下|如下|附|目录|\d[部件]|following|listed|specified|Schedule|Annex|[:：—]$"
)


def repeals_of(
    document: Outline, clauses: list[Clause], amends: list[Extracted[str]]
) -> tuple[list[Extracted[Repealed]], list[ExtractionQuestion]]:
    """Returns the repeals and the questions. A repeal "in so far as" it overlaps is in both."""
    read = repeals_zh if document.language == "zh" else repeals_en
    proven: dict[tuple[str | None, ...], Extracted[Repealed]] = {}
    asked: dict[str, ExtractionQuestion] = {}
    quotes = set()
    by_words = defaultdict(list)
    for clause in clauses:
        by_words[clause.words].append(clause)
    for found in read(clauses, document):
        quotes.add(found.quote)
        if isinstance(found, ExtractionQuestion):
            asked.setdefault(found.about, found)
            continue
        title, parts = found.value.title, found.value.articles
        title = amends[0].value if amends and title == "Principal Act" else title
        if not parts and any(map(_is_qualified, by_words[found.quote])):
            parts = [found.quote]
        whole = list(filter(_WHOLE_ARTICLES.fullmatch, parts))
        if whole != parts or found.inferred:
            doubt = question("repeals", "repeal_partial", found.quote, about=title, title=title)
            asked.setdefault(title, doubt)
        if whole or not parts:
            repealed = found.value.model_copy(update={"title": title, "articles": whole})
            key = (title, repealed.number, *whole)
            proven.setdefault(key, found.model_copy(update={"value": repealed}))
    return list(proven.values()), [*asked.values(), *_unread(clauses, quotes)]


def _is_qualified(clause: Clause) -> bool:
    """Says whether a repeal has an exception. A table's row never does, as it may give a reason."""
    words = re.sub(r"\([^()]*\)|, without prejudice to .*", "", masked(clause.plain[:2000]))
    return " | " not in clause.words and bool(_QUALIFIED.search(words))


def _unread(clauses: list[Clause], quotes: set[str]) -> Iterator[ExtractionQuestion]:
    """Asks about each unread sentence on repeal, unless it introduces a list that was read."""
    on_repeal = list(filter(speaks_of_repeal, clauses))
    has_list = bool(quotes - {clause.words for clause in on_repeal})
    for clause in on_repeal:
        is_read = clause.words in quotes or (has_list and _INTRODUCES.search(clause.plain))
        if not is_read:
            is_named = "《" in clause.plain or cited_in(clause.plain)
            yield question(
                "repeals", "unread_repeal" if is_named else "unnamed_repeal", clause.words
            )
