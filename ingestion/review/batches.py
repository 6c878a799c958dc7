"""Approves many drafts together, each as its own revision.

An approval can change the drafts after it: the second version of a law then repeals the first. So
a batch is first rehearsed, in a transaction that is rolled back. That shows each draft as it will
read at its turn, with the digest that it will then have. Approval binds to those digests.

Where several people must approve, only the last one's batch commits anything. The others approve
in advance each draft that the batch will change, so that nobody has to go through it twice.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from copy import copy
from typing import Annotated

from pydantic import Field

from base.errors import Forbidden, InForceError, Invalid, NotFound, StateConflict, Unavailable
from base.i18n import message_of, msg
from graph.access import Principal
from graph.browsing.names import names_in
from graph.context.proposed import sharing_text_index
from graph.store import drafts
from graph.store.database import Reader, Transaction
from graph.store.domains import lock_head
from graph.store.drafts import AdvanceApproval, Draft
from graph.store.stores import Stores
from ingestion.review.approving import require_confirmations, require_ready
from ingestion.review.outlines import DraftOutline, outline_of
from ingestion.review.redrafting import up_to_date
from ingestion.review.service import Review, lock_pending
from rules.domain import Language
from rules.model import MAX_RULES, Model

MAX_DRAFTS = 200
_MOST_RULES = 2 * MAX_RULES
"""A rehearsal writes all of its rules in one transaction, while other approvals wait."""

_REFUSALS = (Forbidden, Invalid, NotFound, StateConflict)
_CHANGED = msg("it changed after it was shown to you; read it again")


class Chosen(Model):
    id: str = Field(max_length=64)
    digest: str | None = Field(None, description="Of the draft as you read it. If given, it binds.")


class RehearsedDraft(Model):
    id: str = Field(max_length=64)
    digest: str = Field(description="As the rehearsal gave it.")


Selection = Annotated[list[Chosen], Field(min_length=1, max_length=MAX_DRAFTS)]
RehearsedDrafts = Annotated[list[RehearsedDraft], Field(min_length=1, max_length=MAX_DRAFTS)]


class LeftWaiting(Model):
    id: str
    title: str | None
    reason: str


class Rehearsal(Model):
    drafts: list[DraftOutline] = Field(description="In order, each as it will read at its turn.")
    waiting: list[LeftWaiting]


class BatchApproval(Model):
    id: str
    title: str | None
    revision: int | None = Field(description="Null while it needs another approver.")


class BatchOutcome(Model):
    approved: list[BatchApproval]
    waiting: list[LeftWaiting]


class _RollBack(Exception):
    """Ends a rehearsal, and with it the transaction."""


class Batches:
    def __init__(self, stores: Stores, review: Review) -> None:
        self._stores, self._review = stores, review

    @sharing_text_index()
    def rehearse(
        self, domain: str, chosen: list[Chosen], by: Principal, language: Language | None = None
    ) -> Rehearsal:
        """Shows what approving these would do, in the order in which they take effect."""
        shown, changed = self._as_shown(domain, chosen)
        rehearsal = self._rehearsed(domain, shown, by, language)
        return Rehearsal(drafts=rehearsal.drafts, waiting=[*changed, *rehearsal.waiting])

    @sharing_text_index()
    def approve(
        self, domain: str, turns: list[RehearsedDraft], confirmed: Collection[str], by: Principal
    ) -> BatchOutcome:
        """Approves the drafts in this order. One that is refused doesn't stop the others."""
        require_confirmations(confirmed)
        titles = {draft.id: draft.title for draft in self._review.queue(domain, ["pending"])}
        outcome = BatchOutcome(approved=[], waiting=[])
        foreseen: dict[tuple[str, str], str] | None = None
        for turn in turns:
            try:
                if foreseen is None and any(not each.revision for each in outcome.approved):
                    foreseen = self._foreseen(domain, turns, by)
                if current := (foreseen or {}).get((turn.id, turn.digest)):
                    draft = self._approve_in_advance(domain, turn, current, by)
                else:
                    draft = self._review.approve(domain, turn.id, turn.digest, confirmed, by)
            except (*_REFUSALS, Unavailable) as refusal:
                outcome.waiting.append(_left(turn.id, titles.get(turn.id), refusal))
            else:
                approval = BatchApproval(id=draft.id, title=draft.title, revision=draft.revision)
                outcome.approved.append(approval)
        return outcome

    def _foreseen(
        self, domain: str, turns: list[RehearsedDraft], by: Principal
    ) -> dict[tuple[str, str], str]:
        """Rehearses again the drafts that still wait, to find those that the batch will change.

        It maps the id and future digest of each to the digest that it has now.
        """
        pending = {draft.id for draft in self._review.queue(domain, ["pending"])}
        now = {turn.id: self._review.get(domain, turn.id) for turn in turns if turn.id in pending}
        return {
            (future.id, future.digest): now[future.id].digest
            for future in self._rehearsed(domain, now.values(), by).drafts
            if future.digest != now[future.id].digest
        }

    def _approve_in_advance(
        self, domain: str, turn: RehearsedDraft, current_digest: str, by: Principal
    ) -> Draft:
        with self._stores.of(domain).transaction() as transaction:
            draft = lock_pending(transaction, domain, turn.id)
            if draft.digest != current_digest:
                raise StateConflict(_CHANGED)
            require_ready(transaction, domain, draft)
            others = [each for each in draft.advance_approvals if each.by.id != by.id]
            own = AdvanceApproval(**dict(by.stamp()), digest=turn.digest)
            draft = draft.model_copy(update={"advance_approvals": [*others, own]})
            drafts.save(transaction, domain, draft)
        return draft

    def _rehearsed(
        self, domain: str, shown: Iterable[Draft], by: Principal, language: Language | None = None
    ) -> Rehearsal:
        rehearsal = Rehearsal(drafts=[], waiting=[])
        with suppress(_RollBack), self._stores.of(domain).transaction() as transaction:
            for draft in shown:
                try:
                    _refuse_if_full(rehearsal.drafts, draft)
                    rehearsal.drafts.append(self._turn(transaction, domain, draft, by, language))
                except _REFUSALS as refusal:
                    rehearsal.waiting.append(_left(draft.id, draft.title, refusal))
            raise _RollBack
        return rehearsal

    def _as_shown(self, domain: str, chosen: list[Chosen]) -> tuple[list[Draft], list[LeftWaiting]]:
        """Returns the drafts that still read as they were shown, in order, and the others."""
        order = {draft.id: at for at, draft in enumerate(self._review.queue(domain, ["pending"]))}
        shown, waiting = [], []
        for id, digest in {each.id: each.digest for each in chosen}.items():
            draft = self._review.get(domain, id)
            if digest in (None, draft.digest):
                shown.append(draft)
            else:
                waiting.append(_left(id, draft.title, StateConflict(_CHANGED)))
        return sorted(shown, key=lambda draft: order.get(draft.id, -1)), waiting

    def _turn(
        self,
        transaction: Transaction,
        domain: str,
        shown: Draft,
        by: Principal,
        language: Language | None,
    ) -> DraftOutline:
        head = lock_head(transaction, domain)
        draft = drafts.lock(transaction, domain, shown.id)
        if draft.digest != shown.digest:
            raise StateConflict(_CHANGED)
        if draft.status == "pending":
            draft = up_to_date(transaction, head, draft)
            drafts.save(transaction, domain, draft)
            _refuse_errors(transaction, domain, shown, draft, language or "en")
        self._review.approve_within(
            transaction, domain, draft.id, draft.digest, by, is_rehearsal=True
        )
        worded = copy(head.domain)
        worded.language = language or worded.language
        return outline_of(transaction, worded, head.revision, draft, shown)


def _refuse_if_full(outlines: list[DraftOutline], draft: Draft) -> None:
    if sum(each.rule_count for each in outlines) + draft.rule_count > _MOST_RULES:
        raise Invalid(
            msg("a batch holds up to {limit:,} rules; put it in the next one", limit=_MOST_RULES)
        )


def _refuse_errors(
    reader: Reader, domain: str, shown: Draft, draft: Draft, language: Language
) -> None:
    if not draft.error_count:
        return
    names = names_in(reader, domain, draft.findings[:1], draft.changes.entries())
    error = draft.findings[0].in_words(language, names).message
    if shown.error_count:
        raise Invalid(msg("it has a question or an error: {error}", error=error))
    raise Invalid(msg("the drafts before it raise a question or an error: {error}", error=error))


def _left(id: str, title: str | None, refusal: InForceError) -> LeftWaiting:
    """Skips validation, which would leave the reason a string with no translation."""
    return LeftWaiting.model_construct(id=id, title=title, reason=message_of(refusal))
