"""Updates a pending draft when the domain or the upload changes, and keeps people's edits."""

from datetime import UTC, datetime
from typing import TypeVar

from base.errors import StateConflict
from base.i18n import message_of, stored
from graph.access import Actor, Stamp
from graph.store import drafts
from graph.store.database import Reader, Transaction, remembering
from graph.store.domains import Head
from graph.store.drafts import Draft, Notes
from graph.store.rulebooks import load_entries
from ingestion.checks.engine import DRAFTER, checked, is_edited
from ingestion.checks.grouping import ungrouped
from ingestion.drafting.succession import related_pairs, with_succession
from ingestion.expectations import store as expectations
from ingestion.questions.answering import keep_edition, with_implied_answers
from ingestion.review.amending import AMENDMENT, changes_for
from ingestion.review.authorship import authors_of
from ingestion.versions.dating import with_decided_start
from ingestion.versions.drafting import earlier_drafts, own_part, with_versions
from rules.merging import merged, merged_entry
from rules.model import ChangeSet, Entry, Model
from rules.moments import span, ticks
from rules.proposal import in_codes

_M = TypeVar("_M", bound=Model)


def up_to_date(reader: Reader, head: Head, draft: Draft) -> Draft:
    """Returns `draft` itself if its last check still holds, and otherwise as it now reads."""
    if draft.checked_at[0] > head.revision:  # Another request has seen a later head.
        return draft
    if (
        draft.checked_at == (head.revision, head.version)
        and draft.checked_expectations == expectations.fingerprint(reader, head)
        and not _is_overtaken(reader, head, draft)
    ):
        return draft
    reader = remembering(reader)
    rebased = _replayed(reader, head, draft) if draft.intent else _rebased(reader, head, draft)
    rebased = with_succession(reader, head, with_decided_start(reader, head, rebased))
    new = checked(reader, head, _logged(draft, with_versions(reader, head, rebased)))
    moved = {id for id, _ in draft.basis.items() ^ new.basis.items()}
    moved |= _named(draft) ^ _named(new)
    return new.model_copy(update={"moved": sorted({*draft.moved, *moved})})


def save_edited(transaction: Transaction, head: Head, old: Draft, edited: Draft) -> Draft:
    """Checks and saves a person's edit of the locked `old`, with what follows from it."""
    domain = head.domain.name
    edited = edited.model_copy(update={"approvals": [], "advance_approvals": [], "sent_back": None})
    if edited.answers == old.answers:
        edited = with_implied_answers(transaction, head, old, edited)
    if edited.answers:
        keep_edition(transaction, head, edited)
    reader = remembering(transaction)
    followed = with_versions(reader, head, _succeeding(reader, head, old, edited))
    new = checked(reader, head, _logged(edited, followed))
    drafts.keep_changes(transaction, domain, old)
    if new.edits != edited.edits:
        drafts.keep_changes(transaction, domain, edited)
    drafts.save(transaction, domain, new)
    return new


def save_redrafted(transaction: Transaction, head: Head, old: Draft, new: Draft) -> None:
    """Puts `new`, drafted from the same file with further fields, in the place of the locked `old`.

    What people changed in `old` is kept, except where the new fields say otherwise.
    """
    domain = head.domain.name
    history = {"edits": [*old.edits, new.submitted], "authors": authors_of(old)}
    was, now = ([each.scope for each in draft.changes.instruments] for draft in (old, new))
    could_lose_repeals = was != now and old.proposed
    if not (is_edited(old) or old.answers or could_lose_repeals):
        drafts.keep_changes(transaction, domain, old)
        kept = {"id": old.id, "submitted": old.submitted, "redrafted": len(old.edits) + 1}
        kept |= {"assignment": old.assignment}
        drafts.save(transaction, domain, new.model_copy(update=history | kept))
        return
    base = old.as_drafted or drafts.changes_before_edit(transaction, domain, old, old.redrafted)
    # Versions of other texts stay as the reviewer left them, and are then derived again.
    base = own_part(base, old)
    new = new.model_copy(update={"changes": own_part(new.changes, new), "derivation": None})
    changes = _with_ids_of(base, new.changes, new.changes)
    notes = _with_ids_of(base, new.changes, new.notes)
    # The drafter's new errors join the old, so that they don't pass for a reviewer's decisions.
    redraft = checked(
        transaction, head, new.model_copy(update={"changes": changes, "notes": notes})
    )
    # Repeals by title stay as the reviewer left them, and are then worked out again.
    wanted = {_with_ids_of(base, new.changes, ends) for ends in new.proposed}
    wanted |= {*old.proposed, *old.carried}
    base, changes = (
        side.model_copy(update={"repeals": [r for r in side.repeals if r.ends() not in wanted]})
        for side in (base, changes)
    )
    update = {
        "changes": merged(base, old.changes, changes),
        "notes": _merged_notes(old.notes, notes),
        "drafter": new.drafter,
        "findings": [*old.findings, *redraft.findings],
        "as_drafted": changes,
    }
    save_edited(transaction, head, old, old.model_copy(update=history | update))


def _is_overtaken(reader: Reader, head: Head, draft: Draft) -> bool:
    """Says whether the draft reads differently now, although the domain is as it was."""
    waited = draft.derivation.waits_for if draft.derivation else []
    return _has_come_due(head, draft) or earlier_drafts(reader, head, draft) != waited


def _has_come_due(head: Head, draft: Draft) -> bool:
    """Says whether its first day has come since it was checked, so that it now reaches into
    the past.
    """
    if not (draft.effective_from and draft.checked_on):
        return False
    starts = span(draft.effective_from, head.domain.zone)[0]
    return ticks(draft.checked_on) <= starts < ticks(datetime.now(UTC))


def _replayed(reader: Reader, head: Head, draft: Draft) -> Draft:
    """Drafts the amendment again, from the rules as they now are."""
    try:
        changes = changes_for(reader, head, AMENDMENT.validate_python(draft.intent))
    except StateConflict as refusal:
        return draft.model_copy(
            update={"outdated": str(refusal), "outdated_wording": stored(message_of(refusal))}
        )
    return draft.model_copy(
        update={
            "changes": in_codes(changes, head.domain),
            "outdated": None,
            "outdated_wording": None,
        }
    )


def _rebased(reader: Reader, head: Head, draft: Draft) -> Draft:
    """Merges corrections with those approved meanwhile, and drops any whose entry was withdrawn."""
    ids = [entry.id for entry in draft.changes.correct]
    then, now = (
        load_entries(reader, head.domain, revision, ids)
        for revision in (draft.checked_at[0], head.revision)
    )

    def rebased(entry: Entry) -> Entry:
        base, approved = then.known(entry.id), now.known(entry.id)
        if base and approved and type(base) is type(entry):
            return merged_entry(base, entry, approved)
        return entry

    withdrawn = now.withdrawn.keys() - then.withdrawn.keys()
    correct = [rebased(entry) for entry in draft.changes.correct if entry.id not in withdrawn]
    changes = draft.changes.model_copy(update={"correct": correct})
    return draft.model_copy(update={"changes": changes})


def _succeeding(reader: Reader, head: Head, old: Draft, edited: Draft) -> Draft:
    """Works out the repeals by title. A new scope alone drops none, or both would be served."""
    new = with_succession(reader, head, edited)
    related = related_pairs(new.changes)
    lost = [r for r in edited.changes.repeals if frozenset((r.rule, r.by)) not in related]
    if not (lost and old.changes.instruments):
        return new
    own, *others = edited.changes.instruments
    unmoved = own.model_copy(update={"scope": old.changes.instruments[0].scope})
    as_before = edited.changes.model_copy(update={"instruments": [unmoved, *others]})
    wanted = with_succession(reader, head, edited.model_copy(update={"changes": as_before}))
    kept = [repeal for repeal in lost if repeal in wanted.changes.repeals]
    changes = new.changes.model_copy(update={"repeals": [*new.changes.repeals, *kept]})
    carried = [*edited.carried, *(repeal.ends() for repeal in kept)]
    return new.model_copy(update={"changes": changes, "carried": carried})


def _logged(old: Draft, new: Draft) -> Draft:
    """Records it as the drafter's edit if `new` has other changes than `old`."""
    if new.changes == old.changes:
        return new
    name = "InForce" if old.drafter == "submitted" else f"{old.drafter} drafter"
    stamp = Stamp(by=Actor(id=DRAFTER, name=name), at=datetime.now(UTC))
    return new.model_copy(update={"edits": [*old.edits, stamp]})


def _named(draft: Draft) -> set[str]:
    """Returns the approved entries that the draft acts on, or that its findings name."""
    others = (id for finding in ungrouped(draft.findings) for id in finding.others)
    return {*draft.changes.ids(), *others} - {entry.id for entry in draft.changes.entries()}


def _with_ids_of(old: ChangeSet, new: ChangeSet, part: _M) -> _M:
    """Restores the old ids in `part`, since a new date or title changes every drafted id."""
    if not (old.instruments and new.instruments):
        return part
    was, now = (changes.instruments[0].id for changes in (old, new))
    return type(part).model_validate_json(part.text_form().replace(f'"{now}', f'"{was}'))


def _merged_notes(old: Notes, new: Notes) -> Notes:
    reasons = {(each.rule, each.other): each for each in (*new.conflicts, *old.conflicts)}
    both = {"not_rules": new.not_rules | old.not_rules, "conflicts": list(reasons.values())}
    return old.model_copy(update=both)
