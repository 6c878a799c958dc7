"""Drafts the repeals between whole texts by title, in whichever order the texts arrive."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from itertools import chain

from base.errors import Invalid
from graph.store import editions
from graph.store.database import Reader
from graph.store.domains import Head
from graph.store.drafts import Draft
from graph.store.editions import Citation, Edition
from graph.store.rulebooks import load_entries
from ingestion.drafting.changed_files import with_path_repeals
from ingestion.drafting.namesakes import Namesake, alike, identify
from ingestion.drafting.territory import region_dimension
from ingestion.extraction import Extraction
from ingestion.extraction.results import ExtractionQuestion, question
from ingestion.extraction.titles import is_specific
from rules.domain import Domain
from rules.model import ChangeSet, Instrument, Repeal, Scope
from rules.moments import NEVER, span
from rules.scopes import Boxes, boxes_of, overlap
from text.ranking.numbering import read_number

_LONGEST_QUOTE = 300
_RANGE = re.compile(r"至|到|\b(?:to|through)\b|[–—~～]")


def edition_of(extraction: Extraction) -> Edition:
    amended, published = extraction.amended_on, extraction.published_on
    days = [amended and amended.value.on, published and published.value]
    repeals = [
        Citation(
            **dict(found.value), quote=found.quote[:_LONGEST_QUOTE], is_confirmed=not found.quote
        )
        for found in extraction.repeals
        if not found.inferred
    ]
    confirmed = {each.title for each in repeals if each.is_confirmed}
    return Edition(
        is_titled=bool(extraction.title) and all(q.field != "title" for q in extraction.questions),
        is_consultation=bool(extraction.consultation),
        place=extraction.region.value if extraction.region else None,
        issued=max((day for day in days if isinstance(day, date)), default=None),
        number=extraction.number,
        days=[found.value for found in (extraction.adopted_on, published) if found],
        repeals=repeals,
        unproven=[
            Citation(title=each.about, quote=each.quote[:_LONGEST_QUOTE])
            for each in extraction.questions
            if each.field == "repeals" and each.about and each.about not in confirmed
        ],
        amends=[found.value for found in extraction.amends],
        awaits=amended.value.on if amended and extraction.wording_starts is None else None,
    )


def with_succession(reader: Reader, head: Head, draft: Draft) -> Draft:
    """Returns `draft` with the repeals that its title and clauses call for now, and none that
    lapsed.

    A choice that someone made between two texts stands, as does the removal of such a repeal.
    """
    edition = draft.document and editions.of_document(reader, head.domain.name, draft.document)
    if not edition or not draft.changes.instruments:
        return draft
    repeals = Succession(reader, head, draft.changes, edition).repeals()
    if not edition.is_consultation:
        repeals = with_path_repeals(reader, head, draft, repeals)
    wanted = {repeal.ends(): repeal for repeal in repeals}
    lapsed = set(draft.proposed) - wanted.keys()
    kept = [repeal for repeal in draft.changes.repeals if repeal.ends() not in lapsed]
    changes = draft.changes.model_copy(update={"repeals": kept})
    decided = related_pairs(changes)
    added = [
        repeal
        for ends, repeal in wanted.items()
        if ends not in draft.proposed and frozenset((ends.rule, ends.by)) not in decided
    ]
    changes = changes.model_copy(update={"repeals": [*kept, *added]})
    return draft.model_copy(update={"changes": changes, "proposed": list(wanted)})


def related_pairs(changes: ChangeSet) -> set[frozenset[str]]:
    """Returns the pairs of ids for which `changes` makes a conflict choice."""
    pairs = [(repeal.rule, repeal.by) for repeal in changes.repeals]
    pairs += [(override.winner, override.loser) for override in changes.overrides]
    pairs += [(pair.rule, pair.other) for pair in changes.both_apply]
    return set(map(frozenset, pairs))


def cited_rules(articles: dict[str, str], citations: list[str]) -> list[str]:
    """Returns the ids in `articles` (id to number) that are cited whole, not just by paragraph."""
    spans = []
    for citation in citations:
        ends = [read_number(end) for end in _RANGE.split(citation)]
        if all(end.value or end.series for end in ends):
            spans.append((ends[0], ends[-1]))
    return [
        id
        for id, number in articles.items()
        if any(first <= read_number(number) <= last for first, last in spans)
    ]


def namesake(instrument: Instrument, edition: Edition | None, domain: Domain) -> Namesake:
    start = instrument.effective_from
    undated = NEVER if start is None else None
    starts = span(start, domain.zone)[0] if isinstance(start, str) else undated
    return Namesake(instrument, edition or Edition(), starts, _territory(instrument.scope, domain))


def same_territory(one: Namesake, other: Namesake) -> bool:
    if one.territory is not None and other.territory is not None:
        return one.territory == other.territory
    places = (one.edition.place, other.edition.place)
    return None in places or places[0] == places[1]


def _territory(scope: Scope, domain: Domain) -> Boxes | None:
    name = region_dimension(domain)
    if not name or not scope or any(name not in box for box in scope):
        return None
    try:
        return boxes_of([{name: box[name]} for box in scope], domain)
    except Invalid:
        return ()  # A place that the domain lacks is no approved text's territory.


class Succession:
    """Works out the repeals between a change set's first instrument and the approved ones."""

    def __init__(self, reader: Reader, head: Head, changes: ChangeSet, edition: Edition) -> None:
        self._reader = reader
        self._head = head
        self._domain = head.domain
        self._changes = changes
        self._own = namesake(changes.instruments[0], edition, head.domain)

    def repeals(self) -> list[Repeal]:
        return [each for each in self._outcomes if isinstance(each, Repeal)]

    def questions(self) -> list[ExtractionQuestion]:
        """Returns a question about each text that may be repealed, but that `repeals`
        leaves in force.
        """
        return [each for each in self._outcomes if isinstance(each, ExtractionQuestion)]

    @cached_property
    def _outcomes(self) -> list[Repeal | ExtractionQuestion]:
        own = self._own
        if own.edition.is_consultation:
            return []
        others = self._related()
        found = list(self._express(own, own.edition.repeals, others))
        for other in others:
            found += self._express(other, self._citing_own(other.edition.repeals), [own, *others])
            for citation in self._citing_own(other.edition.unproven):
                if self._may_repeal(other, own, citation):
                    found += self._doubted(own, other, citation)
        repeals = [each for each in found if isinstance(each, Repeal)]
        stated = related_pairs(ChangeSet.model_construct(repeals=repeals))
        for other in others:
            pair = frozenset((own.instrument.id, other.instrument.id))
            if pair not in stated and self._are_versions(own, other):
                old, new = (other, own) if self._is_newer(own, other) else (own, other)
                citation = Citation(title=old.instrument.title)
                if is_specific(citation.title):
                    found += self._repeal(old, new, citation)
                else:
                    found += self._doubted(old, new, citation)
        return found

    def _citing_own(self, citations: list[Citation]) -> list[Citation]:
        return [each for each in citations if alike(each.title, self._own.instrument.title)]

    def _related(self) -> list[Namesake]:
        """Returns the texts that this one cites, those that cite it, and others with those
        titles.
        """
        own, name = self._own, self._domain.name
        known = editions.approved(self._reader, name)
        citing = {id: self._citing_own([*e.repeals, *e.unproven]) for id, e in known.items()}
        citations = chain(own.edition.repeals, *citing.values())
        sought = {own.instrument.title, *(citation.title for citation in citations)}
        ids = [
            id
            for id, title in sorted(editions.titles(self._reader, name).items())
            if citing.get(id) or any(alike(title, each) for each in sought)
        ]
        book = load_entries(self._reader, self._domain, self._head.revision, ids)
        texts = [
            namesake(entry, known.get(id), self._domain)
            for id in ids
            if isinstance(entry := book.entries.get(id), Instrument) and id != own.instrument.id
        ]
        return [text for text in texts if not text.edition.is_consultation]

    def _express(
        self, repealer: Namesake, citations: list[Citation], texts: list[Namesake]
    ) -> Iterator[Repeal | ExtractionQuestion]:
        for citation in citations:
            named = [
                text
                for text in texts
                if text is not repealer
                and alike(citation.title, text.instrument.title)
                and self._may_repeal(repealer, text, citation)
            ]
            named = [text for text in named if same_territory(repealer, text)] or named
            meant, is_proven = identify(citation, repealer, named)
            for target in meant:
                if self._own not in (repealer, target):
                    continue
                if is_proven:
                    yield from self._repeal(target, repealer, citation)
                else:
                    yield from self._doubted(target, repealer, citation)

    def _doubted(
        self, target: Namesake, by: Namesake, citation: Citation
    ) -> Iterator[Repeal | ExtractionQuestion]:
        """Yields a question about an unproven repeal, or the repeal once a person has
        confirmed it.
        """
        title = target.instrument.title
        answers = [c for c in self._own.edition.repeals if c.is_confirmed and c.title == title]
        if answers:
            day = answers[-1].effective_from or citation.effective_from
            yield from self._repeal(target, by, citation.model_copy(update={"effective_from": day}))
        elif self._repeal(target, by, citation):
            yield question(
                "repeals",
                "repeal_ambiguous",
                citation.quote,
                about=title,
                title=title,
                by=by.instrument.title,
            )

    def _may_repeal(self, repealer: Namesake, target: Namesake, citation: Citation) -> bool:
        """Says whether the clause can mean `target`, which is neither later nor another place's."""
        if alike(repealer.instrument.title, target.instrument.title):
            return same_territory(repealer, target) and self._is_newer(repealer, target)
        ends = self._time(citation.effective_from) or repealer.starts
        is_later = ends is not None and target.starts is not None and ends < target.starts < NEVER
        here, there = repealer.territory, target.territory
        return not is_later and (here is None or there is None or overlap(here, there))

    def _are_versions(self, own: Namesake, other: Namesake) -> bool:
        return (
            own.edition.is_titled
            and other.edition.is_titled
            and alike(own.instrument.title, other.instrument.title)
            and same_territory(own, other)
        )

    def _is_newer(self, one: Namesake, other: Namesake) -> bool:
        """Compares by start, and then by day of issue. If both tie, the upload counts as newer."""
        issued = self._time(one.edition.issued), self._time(other.edition.issued)
        starts = one.starts, other.starts
        for first, second in (starts, issued, (starts[0] or issued[0], starts[1] or issued[1])):
            if first is not None and second is not None and first != second:
                return first > second
        return one is self._own

    def _repeal(self, target: Namesake, by: Namesake, citation: Citation) -> list[Repeal]:
        day = self._time(citation.effective_from)
        expires, ends = self._time(target.instrument.effective_to), day or by.starts
        if expires is not None and ends is not None and expires <= ends < NEVER:
            return []
        ids = [target.instrument.id]
        if citation.articles:
            ids = cited_rules(self._articles(target), citation.articles)
        # Without a date of its own, the repeal moves when its repealer is postponed.
        own_day = str(citation.effective_from) if day not in (None, by.starts) else None
        scope = self._reach_of_repeal(by.instrument.scope)
        return [
            Repeal(rule=id, by=by.instrument.id, effective_from=own_day, scope=scope) for id in ids
        ]

    def _reach_of_repeal(self, scope: Scope) -> Scope | None:
        """Returns the repeal's scope.

        A text for fewer products still repeals all of the old one.
        """
        subjects = self._domain.trees.keys() - {region_dimension(self._domain)}
        wider = [{name: box[name] for name in box if name not in subjects} for box in scope]
        return None if wider == scope else wider if all(wider) else []

    def _articles(self, text: Namesake) -> dict[str, str]:
        if text is not self._own:
            return editions.articles(self._reader, self._domain.name, text.instrument.id)
        rules = (r for r in self._changes.rules if r.instrument in (None, text.instrument.id))
        return {r.id: r.source.article for r in rules if r.source and r.source.article}

    def _time(self, moment: str | date | None) -> int | None:
        return span(str(moment), self._domain.zone)[0] if moment else None
