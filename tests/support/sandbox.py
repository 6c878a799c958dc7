"""A domain in which change sets are checked and committed directly, with no API in between."""

from base.errors import Invalid
from graph.access import FIRST_ADMIN
from graph.index.commit import commit
from graph.store.database import Database, Transaction
from graph.store.domains import Head, lock_head, put_domain, read_head
from graph.store.drafts import Notes
from graph.store.log import Approval
from graph.store.rulebooks import load_proposal
from ingestion.checks.engine import findings_of
from ingestion.review.approving import CONFIRMATIONS
from ingestion.sources import DocumentSource
from rules.checks import structural_errors
from rules.domain import Definition
from rules.findings import Finding
from rules.model import ChangeSet
from rules.proposal import in_codes


class Sandbox:
    def __init__(self, database: Database, name: str, definition: Definition) -> None:
        self.database = database
        self.name = name
        put_domain(database, name, definition)
        self.head: Head = read_head(database, name)

    def findings(
        self,
        changes: object,
        source: DocumentSource | None = None,
        notes: Notes | None = None,
        *,
        edited: bool = False,
    ) -> list[Finding]:
        drafted = ChangeSet.model_validate(changes)
        return findings_of(self.database, self.head, drafted, source, notes, edited=edited)

    def commit(self, changes: object) -> None:
        with self.database.transaction() as transaction:
            self.commit_within(transaction, changes)
        self.head = read_head(self.database, self.name)

    def commit_within(self, transaction: Transaction, changes: object) -> None:
        head = lock_head(transaction, self.name)
        coded = in_codes(ChangeSet.model_validate(changes), head.domain)
        proposal = load_proposal(transaction, head.domain, head.revision, coded)
        if errors := structural_errors(proposal):
            raise Invalid(errors[0].message)
        approval = Approval(
            draft="none",
            digest=proposal.digest,
            drafter="submitted",
            submitted=FIRST_ADMIN.stamp(),
            approved_by=FIRST_ADMIN.actor,
            self_approved=True,
            confirmed=list(CONFIRMATIONS),
        )
        commit(transaction, head, proposal, approval)
