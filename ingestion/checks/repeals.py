"""Checks that a draft repeals what its text repeals, and is placed among the versions of
its title.
"""

from collections.abc import Iterator

from rapidfuzz import fuzz, process

from graph.store import editions
from graph.store.database import Reader
from graph.store.domains import Head
from graph.store.rulebooks import load_entries
from ingestion.checks.comparison import SourceComparison, excerpt
from ingestion.drafting.namesakes import alike
from ingestion.drafting.succession import Succession, edition_of
from ingestion.drafting.territory import document_scope
from ingestion.extraction import title_key
from ingestion.questions.asking import unanswered
from rules.findings import Finding, warning
from rules.model import ChangeSet, Instrument, Repeal, Rule
from rules.rulebook import Rulebook

Findings = Iterator[Finding]

_THIS_TEXT = "this text"
_RESEMBLES = 70
"""A title at least this similar to another, in per cent, may be a way of citing it."""


def repeals_are_drafted(reader: Reader, head: Head, comparison: SourceComparison) -> Findings:
    changes = _with_instrument(comparison)
    own = changes.instruments[0]
    succession = Succession(reader, head, changes, edition_of(comparison.extraction))
    wanted, doubts = succession.repeals(), succession.questions()
    asked = {each.about for each in comparison.extraction.questions}
    yield from unanswered(comparison, [each for each in doubts if each.about not in asked])
    ends = {id for repeal in wanted for id in (repeal.rule, repeal.by)}
    book = load_entries(reader, head.domain, head.revision, ends)
    matched = set()
    for repeal in wanted:
        title = _title(book, repeal.rule)
        clauses = [each for each in comparison.extraction.repeals if alike(each.value.title, title)]
        matched |= {clause.value.title for clause in clauses}
        if clauses:
            yield from _clause_is_drafted(comparison, repeal, clauses[0].quote)
        elif not _is_decided(comparison, other := repeal.rule if title else repeal.by):
            place = None if own.id == _THIS_TEXT else own.id
            yield warning(
                "version_unlinked",
                place,
                [other],
                other=other,
                title=excerpt(_title(book, other)),
                by=repeal.by,
                repealed=repeal.rule,
            )
    cited = dict.fromkeys(clause.value.title for clause in comparison.extraction.repeals)
    left = [t for t in cited if t not in matched and not any(alike(t, q.about) for q in doubts)]
    if left:
        titles = editions.titles(reader, head.domain.name)
        yield from _may_be_approved(left, [titles[id] for id in titles.keys() - ends])


def _may_be_approved(unmatched: list[str], approved: list[str]) -> Findings:
    """Warns of each unmatched repeal whose title resembles that of an approved text."""
    keys = list(map(title_key, approved))
    for title in unmatched:
        if process.extractOne(title_key(title), keys, scorer=fuzz.WRatio, score_cutoff=_RESEMBLES):
            yield warning("repeal_unmatched", None, title=excerpt(title))


def _clause_is_drafted(comparison: SourceComparison, wanted: Repeal, quote: str) -> Findings:
    book = comparison.proposal.after
    drafted = [
        edge for edge in comparison.proposal.changes.repeals if _touch(book, edge.rule, wanted.rule)
    ]
    if not drafted and wanted.rule not in comparison.proposal.changes.withdraw:
        yield comparison.judgement(
            "repeal_missing", wanted.rule, by=wanted.by, quote=excerpt(quote)
        )
    repealer = book.known(wanted.by)
    inherited = book.dates(repealer)[0] if repealer else None
    day = wanted.effective_from or inherited
    for edge in drafted:
        if edge.ends() == wanted.ends() and (edge.effective_from or inherited) != day:
            yield comparison.judgement(
                "repeal_date_differs",
                edge.by,
                repealed=edge.rule,
                day=str(day),
                quote=excerpt(quote),
            )


def _is_decided(comparison: SourceComparison, other: str) -> bool:
    """Says whether the draft makes any choice about an approved instrument, or one of its rules."""
    book = comparison.proposal.after
    return any(_touch(book, id, other) for id in set(comparison.proposal.changes.ids()))


def _touch(book: Rulebook, one: str, other: str) -> bool:
    """Says whether they are the same, or one is the other's instrument."""
    return one in (other, _holder(book, other)) or other == _holder(book, one)


def _holder(book: Rulebook, id: str) -> str | None:
    entry = book.known(id)
    return entry.instrument if isinstance(entry, Rule) else None


def _title(book: Rulebook, id: str) -> str:
    """Returns the title of an entry's instrument, or an empty string if it is not approved."""
    entry = book.known(id)
    holder = book.instrument_of(entry) if isinstance(entry, Rule) else entry
    return holder.title if holder else ""


def _with_instrument(comparison: SourceComparison) -> ChangeSet:
    """Returns the changes with an instrument, adding one with the text's title if they have
    none.
    """
    changes, extraction = comparison.proposal.changes, comparison.extraction
    if changes.instruments:
        return changes
    fields = {
        "id": _THIS_TEXT,
        "title": (extraction.title or _THIS_TEXT)[:1000],
        "scope": document_scope(extraction, comparison.proposal.domain),
    }
    dated = {"effective_from": start} if (start := extraction.wording_starts) else {}
    return changes.model_copy(update={"instruments": [Instrument.model_validate(fields | dated)]})
