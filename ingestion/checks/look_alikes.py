"""A drafted rule that is like an approved one, and would be served with it, needs a choice."""

from collections.abc import Iterator

from graph.store.database import Reader
from graph.store.domains import Head
from ingestion.rivals import BULK, rivals
from rules.findings import Finding, warning
from rules.proposal import Proposal

ALIKE = 0.55


def look_alikes(reader: Reader, head: Head, proposal: Proposal) -> Iterator[Finding]:
    found = rivals(reader, head, proposal, ALIKE)
    for id, alike in found.of.items():
        if _keeps_its_terms(proposal, id):
            continue
        named = ", ".join(f"{rival.rule.id} ({rival.similarity:.0%} alike)" for rival in alike)
        message = f"{id} would be served together with {named}."
        advice = "Choose for each: one repeals or overrides the other, or both apply."
        yield warning("look_alike", id, message, advice, (rival.rule.id for rival in alike))
    if left := found.unsearched:
        message = (
            f"The search for look-alikes reached its limit: {len(left):,} rule(s), from {left[0]}, "
            "were not compared with all that they overlap."
        )
        advice = f"Narrower scopes, and drafts of up to {BULK:,} rules, are searched further."
        yield warning("look_alikes_unsearched", None, message, advice, left[:100])


def _keeps_its_terms(proposal: Proposal, id: str) -> bool:
    """A correction that changes neither words nor reach raises no choice that was not made."""
    before, after = proposal.before, proposal.after
    old, new = (getattr(book.entries.get(id), "text", None) for book in (before, after))
    return old == new and before.reach(id) == after.reach(id)
