"""Sums up a draft in a few lines: its dates, scopes, conflict choices and warnings."""

from pydantic import Field

from graph.browsing.names import names_in
from graph.store.database import Reader
from graph.store.decisions import Action, Summary, decisions, summarise
from graph.store.drafts import Draft
from graph.store.rulebooks import load_entries
from ingestion.checks.grouping import grouped, ungrouped
from ingestion.drafting.succession import related_pairs
from rules.domain import Domain
from rules.findings import Finding
from rules.model import Entry, Instrument, Model


class OutlinedConflict(Model):
    choice: Action
    new: str = Field(description="A title with its start, a title with an article, or an id.")
    old: str
    effective_from: str | None
    scope: str | None
    is_added: bool = Field(description="An earlier draft of the batch brings it about.")


class DraftOutline(Model):
    id: str
    title: str | None
    digest: str
    rule_count: int
    summary: Summary
    conflicts: list[OutlinedConflict]
    warnings: list[Finding] = Field(description="Those that it has already.")
    added_warnings: list[Finding] = Field(description="Those that earlier drafts bring about.")
    names: dict[str, str] = Field(description="The title and article of each id that they quote.")


def outline_of(
    reader: Reader, domain: Domain, revision: int, draft: Draft, shown: Draft
) -> DraftOutline:
    """Outlines `draft` as it reads at `revision`, and marks what it didn't have when `shown`."""
    decided = decisions(reader, domain, revision, draft.changes)
    ends = {id for each in decided if each.other for id in (each.id, each.other)}
    entries = load_entries(reader, domain, revision, ends).entries
    entries |= {entry.id: entry for entry in draft.changes.entries()}
    pairs, seen = related_pairs(shown.changes), {each.message for each in ungrouped(shown.findings)}
    findings, has_changed = list(ungrouped(draft.findings)), draft.changes != shown.changes
    warnings = grouped([each for each in findings if each.message in seen])
    added_warnings = grouped([each for each in findings if each.message not in seen])
    return DraftOutline(
        id=draft.id,
        title=draft.title,
        digest=draft.digest,
        rule_count=draft.rule_count,
        summary=summarise(decided),
        conflicts=[
            OutlinedConflict(
                choice=each.action,
                new=_name(each.id, entries.get(each.id)),
                old=_name(each.other, entries.get(each.other)),
                effective_from=each.effective_from,
                scope=each.scope,
                is_added=has_changed and frozenset((each.id, each.other)) not in pairs,
            )
            for each in decided
            if each.other
        ],
        warnings=warnings,
        added_warnings=added_warnings,
        names=names_in(reader, domain.name, warnings + added_warnings, draft.changes.entries()),
    )


def _name(id: str, entry: Entry | None) -> str:
    if isinstance(entry, Instrument):
        start = entry.effective_from
        return f"{entry.title} ({start})" if isinstance(start, str) else entry.title
    source = entry.source if entry else None
    return (
        f"{source.document} {source.article}"
        if source and source.document and source.article
        else id
    )
