"""A draft's life: submitted, edited, and then approved or rejected."""

import secrets
from collections.abc import Collection
from datetime import UTC, datetime
from typing import get_args

from graph.access import FIRST_ADMIN, Actor, Principal, Stamp
from graph.keyring import Keyring
from graph.knowledge import Knowledge
from graph.store import drafts, editions, keys
from graph.store.commit import commit
from graph.store.database import Reader, Transaction
from graph.store.domains import Head, lock_head, read_head
from graph.store.drafts import Draft, DraftSummary, Notes, Status
from graph.store.log import Approval, Confirmation
from graph.store.rulebooks import load_proposal
from graph.store.stores import Stores
from ingestion.checking import DRAFTER, checked
from ingestion.drafting.succession import with_succession
from rules.checks import check
from rules.errors import Conflict, Forbidden, Invalid
from rules.findings import Finding, errors_in
from rules.model import ChangeSet
from rules.moments import NEVER, span, ticks

CONFIRMATIONS: tuple[Confirmation, ...] = get_args(Confirmation)


def new_draft(
    changes: ChangeSet,
    submitted: Stamp,
    drafter: str = "submitted",
    document: str | None = None,
    notes: Notes | None = None,
) -> Draft:
    """Not yet checked: pass it through `checked` before it is saved."""
    return Draft.model_construct(  # type: ignore[call-arg]
        id=f"draft-{secrets.token_hex(6)}",
        status="pending",
        title=changes.title,
        drafter=drafter,
        document=document,
        submitted=submitted,
        changes=changes,
        notes=notes or Notes(),
        edits=[],
        moved=[],
    )


class Review:
    """Callers check roles. This checks what depends on the draft."""

    def __init__(self, stores: Stores, knowledge: Knowledge, keyring: Keyring) -> None:
        self._stores = stores
        self._knowledge = knowledge
        self._keyring = keyring

    def submit(self, domain: str, changes: ChangeSet, by: Principal) -> Draft:
        database = self._stores.of(domain)
        draft = checked(database, read_head(database, domain), new_draft(changes, by.stamp()))
        drafts.save(database, domain, draft)
        return draft

    def queue(self, domain: str, statuses: list[Status]) -> list[DraftSummary]:
        """Pending drafts by how soon they take effect, and then the latest decisions."""
        zone = self._knowledge.head(domain).domain.zone

        def urgency(draft: DraftSummary) -> tuple[bool, int, datetime]:
            if draft.decided:
                return True, -ticks(draft.decided.at), draft.submitted.at
            starts = span(draft.effective_from, zone)[0] if draft.effective_from else NEVER
            return False, starts, draft.submitted.at

        return sorted(drafts.summaries(self._stores.of(domain), domain, statuses), key=urgency)

    def get(self, domain: str, id: str) -> Draft:
        """A pending draft is checked again if the domain has moved on since it last was."""
        database = self._stores.of(domain)
        head = read_head(database, domain)
        old = drafts.get(database, domain, id)
        if old.status != "pending" or old.checked_at == (head.revision, head.version):
            return old
        new = checked(database, head, _with_succession(database, head, old))
        moved = sorted({*old.moved, *_differing(old.basis, new.basis)})
        new = new.model_copy(update={"moved": moved})
        with database.transaction() as transaction:
            if (current := drafts.lock(transaction, domain, id)) != old:
                return current
            if new.edits != old.edits:
                drafts.keep_changes(transaction, domain, old)
            drafts.save(transaction, domain, new)
        return new

    def edit(
        self,
        domain: str,
        id: str,
        digest: str,
        changes: ChangeSet,
        by: Principal,
        notes: Notes | None = None,
    ) -> Draft:
        database = self._stores.of(domain)
        head = read_head(database, domain)
        with database.transaction() as transaction:
            old = _pending(transaction, domain, id, digest)
            edits = [*old.edits, by.stamp()]
            update = {"changes": changes, "notes": notes or old.notes, "edits": edits, "moved": []}
            edited = old.model_copy(update=update)
            new = checked(transaction, head, _with_succession(transaction, head, edited))
            drafts.keep_changes(transaction, domain, old)
            if new.edits != edits:
                drafts.keep_changes(transaction, domain, edited)
            drafts.save(transaction, domain, new)
        return new

    def reject(self, domain: str, id: str, reason: str, by: Principal) -> Draft:
        with self._stores.of(domain).transaction() as transaction:
            draft = _pending(transaction, domain, id).model_copy(
                update={"status": "rejected", "decided": by.stamp(), "reason": reason}
            )
            drafts.save(transaction, domain, draft)
        return draft

    def approve(
        self, domain: str, id: str, digest: str, confirmed: Collection[str], by: Principal
    ) -> int:
        """Commits the draft as the domain's next revision, and gives its number."""
        if missing := [name for name in CONFIRMATIONS if name not in confirmed]:
            raise Invalid(f"approval needs you to confirm: {', '.join(missing)}")
        with self._stores.of(domain).transaction() as transaction:
            head = lock_head(transaction, domain)
            draft = _pending(transaction, domain, id, digest)
            if draft.submitted.by.id == by.id and self.another_may_approve(domain, by):
                raise Forbidden("you submitted this draft, so someone else must approve it")
            proposal = load_proposal(transaction, head.domain, head.revision, draft.changes)
            if proposal.digest != digest:
                moved = _differing(draft.basis, proposal.basis)
                what = ", ".join(moved[:10]) or "the domain's time zone"
                message = f"{what} changed after this draft was checked; read the draft again"
                raise Conflict(message, moved=moved)
            _refuse_errors(draft.findings)
            if draft.checked_at != (head.revision, head.version):
                _refuse_missed_succession(transaction, head, draft)
            # Other approvals can't have spoilt a draft that touches nothing approved.
            checked_revision, checked_version = draft.checked_at
            if checked_version != head.version or (
                proposal.basis and checked_revision != head.revision
            ):
                _refuse_errors(check(proposal, ticks(datetime.now(UTC))))
            revision = commit(transaction, head, proposal, _approval(draft, by))
            if draft.document and draft.changes.instruments:
                editions.approve(
                    transaction, domain, draft.document, draft.changes.instruments[0].id
                )
            decision = {"status": "approved", "decided": by.stamp(), "revision": revision}
            drafts.save(transaction, domain, draft.model_copy(update=decision))
        self._knowledge.publish(domain)
        return revision

    def another_may_approve(self, domain: str, than: Principal) -> bool:
        if self._keyring.has_first_admin and than.id != FIRST_ADMIN.id:
            return True
        return keys.another_may_approve(self._stores.home, domain, than.id)


def _pending(transaction: Transaction, domain: str, id: str, digest: str | None = None) -> Draft:
    draft = drafts.lock(transaction, domain, id)
    if draft.status != "pending":
        raise Conflict(f"the draft has already been {draft.status}", revision=draft.revision)
    if digest is not None and digest != draft.digest:
        message = "the draft, or what it touches, has changed since you read it; read it again"
        raise Conflict(message, moved=draft.moved)
    return draft


def _with_succession(reader: Reader, head: Head, draft: Draft) -> Draft:
    """Another version may have been approved, or a reviewer may have given the missing date."""
    new = with_succession(reader, head, draft)
    if new.changes.repeals == draft.changes.repeals:
        return new
    stamp = Stamp(by=Actor(id=DRAFTER, name=f"{draft.drafter} drafter"), at=datetime.now(UTC))
    return new.model_copy(update={"edits": [*draft.edits, stamp]})


def _refuse_missed_succession(reader: Reader, head: Head, draft: Draft) -> None:
    """Or two versions that waited side by side would both be served."""
    old, new = draft.changes.repeals, with_succession(reader, head, draft).changes.repeals
    if new != old:
        edges = {repeal.ends() for repeal in old} ^ {repeal.ends() for repeal in new}
        ids = {id for edge in edges for id in (edge.rule, edge.by)}
        moved = sorted(ids - {entry.id for entry in draft.changes.entries()})
        message = f"{', '.join(moved[:10])} changed what this draft replaces, or is replaced by"
        raise Conflict(f"{message}; read the draft again", moved=moved)


def _differing(old: dict[str, str], new: dict[str, str]) -> list[str]:
    return sorted({id for id, _ in old.items() ^ new.items()})


def _refuse_errors(findings: list[Finding]) -> None:
    if errors := errors_in(findings):
        raise Invalid(
            f"the draft has {len(errors)} error(s) to mend first. {errors[0].message}",
            findings=[error.data() for error in errors[:100]],
        )


def _approval(draft: Draft, by: Principal) -> Approval:
    return Approval(
        draft=draft.id,
        digest=draft.digest,
        drafter=draft.drafter,
        document=draft.document,
        submitted=draft.submitted,
        edits=draft.edits,
        approved_by=by.actor,
        self_approved=draft.submitted.by.id == by.id,
        confirmed=list(CONFIRMATIONS),
        warnings_accepted=draft.findings,
    )
