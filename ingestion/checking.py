"""Runs the rule engine over a draft."""

from datetime import UTC, datetime

from graph.store.database import Reader
from graph.store.domains import Head
from graph.store.drafts import Draft
from graph.store.rulebooks import load_proposal
from rules.checks import check
from rules.errors import Invalid
from rules.findings import errors_in
from rules.model import MAX_RULES, ChangeSet, Rule
from rules.moments import span, ticks
from rules.proposal import Proposal, in_codes


def checked(reader: Reader, head: Head, draft: Draft) -> Draft:
    """`draft` with its findings and digest as of `head`."""
    changes = in_codes(draft.changes, head.domain)
    proposal = load_proposal(reader, head.domain, head.revision, changes)
    findings = check(proposal, ticks(datetime.now(UTC)))
    errors = len(errors_in(findings))
    return draft.model_copy(
        update={
            "title": changes.title or draft.title,
            "changes": changes,
            "findings": findings,
            "error_count": errors,
            "warning_count": len(findings) - errors,
            "rule_count": _rule_count(changes),
            "effective_from": _earliest_date(proposal),
            "digest": proposal.digest,
            "basis": proposal.basis,
            "checked_at": (head.revision, head.version),
        }
    )


def _rule_count(changes: ChangeSet) -> int:
    count = sum(isinstance(entry, Rule) for entry in changes.entries())
    if count > MAX_RULES:
        raise Invalid(f"a draft holds at most {MAX_RULES:,} rules, and this has {count:,}")
    return count


def _earliest_date(proposal: Proposal) -> str | None:
    changes, book = proposal.changes, proposal.after
    actors = [repeal.by for repeal in changes.repeals if not repeal.effective_from]
    actors += [override.winner for override in changes.overrides]
    entries = [*changes.entries(), *filter(None, map(book.known, actors))]
    dates = {book.dates(entry)[0] for entry in entries}
    dates |= {repeal.effective_from for repeal in changes.repeals}
    return min(filter(None, dates), key=lambda date: span(date, book.domain.zone), default=None)
