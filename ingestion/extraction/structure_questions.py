"""Asks where a document's structure may have been misread."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from ingestion.extraction.labels import Label, label_of
from ingestion.extraction.lines import Line, size_of
from ingestion.extraction.results import Article, ExtractionQuestion, question
from ingestion.extraction.shapes import is_sentence, states_a_rule
from ingestion.extraction.tree import Provision
from ingestion.reading import Reading

_MOST_STRAY = 3_000
_MOST_SKIPPED = 2
_FEWEST_SIGNS = 3
_GARBLED = re.compile(
    r"\(cid:\d+\)|\ufffd|(?<![A-Za-z])(?:[A-Za-z]++[!#$%&*]){4}|锟斤拷|Ã[\x80-\xbf]|â€"
)


def doubtful_structure(provisions: Sequence[Provision]) -> list[ExtractionQuestion]:
    """Asks one question at most, about the plainest sign that provisions were cut wrongly."""
    gaps = list(_gaps(provisions))
    for before, low, high in gaps:
        if words := _opening_inside(before, low.order[-1] + 1):
            numbers = {"before": low.number, "after": high.number}
            return [question("structure", "number_skipped", words, **numbers)]
    # A law leaves out the articles that were repealed, but a plain number is seldom left out.
    signs = [
        before
        for before, low, high in gaps
        if low.level == "plain" and 1 < high.order[-1] - low.order[-1] <= 1 + _MOST_SKIPPED
    ]
    signs = signs or _if_many(filter(_is_fragment, provisions), provisions, share=0.1)
    if any(each.label for each in provisions):
        signs = signs or _if_many(filter(_is_unplaced, provisions), provisions, share=0.2)
    quotes = (" ".join(line.text for line in each.lines)[:200] for each in signs[:1])
    return [question("structure", "structure_unsure", quote) for quote in quotes]


def _gaps(provisions: Sequence[Provision]) -> Iterator[tuple[Provision, Label, Label]]:
    """Yields each provision after which the numbering skips, with the numbers on either side."""
    for before, after in pairwise(provisions):
        low, high = before.label, after.label
        if not (low and high) or high.follows(low) or high.rank <= low.rank:
            continue
        if low.style == high.style != "markup" and low.order[:-1] == high.order[:-1]:
            yield before, low, high


def _if_many(
    found: Iterable[Provision], among: Sequence[Provision], share: float
) -> list[Provision]:
    signs = list(found)
    return signs if len(signs) >= max(_FEWEST_SIGNS, share * len(among)) else []


def _is_fragment(provision: Provision) -> bool:
    """Whether it holds only a few words that say nothing, as a table's cell or a heading does."""
    text = " ".join(line.text for line in provision.lines)
    is_blank = not text or is_sentence(text) or text[0] in "(（["
    return not is_blank and len(text.encode()) < 40 and not states_a_rule(text)


def _is_unplaced(provision: Provision) -> bool:
    """Whether it has no number, and no heading that the file's markup vouches for."""
    headings = (heading.lines[0] for heading in provision.headings[-1:])
    is_headed = any(line.passage.level or line.is_division for line in headings)
    return not provision.label and bool(provision.headings) and not is_headed


def garbled(wholes: Sequence[Article]) -> list[ExtractionQuestion]:
    """Asks about the first rule with characters that a font or an encoding has spoilt."""
    for article in wholes:
        if match := _GARBLED.search(article.text):
            words = article.text[max(0, match.start() - 60) : match.end() + 60]
            return [question("text", "text_garbled", words)]
    return []


def _opening_inside(provision: Provision, wanted: int) -> str | None:
    assert provision.label
    style, parent = provision.label.style, provision.label.order[:-1]
    for line in provision.lines:
        for start in re.finditer(r"^|(?<=[。；.;:：])\s*|\s+(?=第)", line.text[:5_000]):
            label = label_of(line.text[start.end() :][:200])
            if label and (label.style, label.order) == (style, (*parent, wanted)):
                return line.text[start.end() :][:200]
    return None


def stray_text(outside: Sequence[Line], body: Sequence[Line]) -> Iterator[ExtractionQuestion]:
    """Asks about unexplained text around the articles, if there is more of it than of them."""
    if size_of(outside) > max(size_of(body), _MOST_STRAY):
        yield question("structure", "text_outside_articles", outside[0].text)


def prospective(
    wholes: Iterable[Article], rules: dict[str, list[Article]], reading: Reading
) -> Iterator[ExtractionQuestion]:
    """Asks for the start of each provision that is marked, wholly or partly, as not in force."""
    for article in wholes:
        own = (reading.passages[at] for rule in rules[article.key] for at in rule.passages)
        if marked := next((passage for passage in own if passage.prospective), None):
            code = "article_date_not_in_text" if article.undated else "staggered_dates"
            yield question("date", code, marked.text, about=article.key)
