"""The change log: one entry a revision, each holding the hash of the one before."""

from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Literal

from cypher.statements import queries
from graph.access import Actor, Stamp
from graph.store.database import Reader, Transaction
from graph.store.domains import Head
from rules.errors import NotFound
from rules.findings import Finding
from rules.model import ChangeSet, Model
from rules.moments import ticks

_QUERIES = queries("log")

Confirmation = Literal["effective_date", "scope", "conflicts"]


class Approval(Model):
    """Who stood behind a revision, and what they accepted."""

    draft: str
    digest: str
    drafter: str
    document: str | None = None
    submitted: Stamp
    edits: list[Stamp] = []
    approved_by: Actor
    self_approved: bool
    confirmed: list[Confirmation]
    warnings_accepted: list[Finding] = []


class LogEntry(Approval):
    domain: str
    revision: int
    at: datetime
    title: str | None = None
    changes_hash: str
    previous_hash: str | None = None


class Logged(LogEntry):
    hash: str
    """SHA-256 of the entry as it is stored."""


def hash_of(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def append(transaction: Transaction, head: Head, changes: ChangeSet, approval: Approval) -> None:
    name, revision = head.domain.name, head.revision + 1
    last = entries(transaction, name, head.revision - 1, head.revision)
    # Later than the last even if this machine's clock is behind, so that known_at has one answer.
    at = max([datetime.now(UTC), *(entry.at + timedelta(microseconds=1) for entry in last)])
    text = changes.text_form()
    entry = LogEntry(
        **dict(approval),
        domain=name,
        revision=revision,
        at=at,
        title=changes.title,
        changes_hash=hash_of(text),
        previous_hash=last[0].hash if last else None,
    ).text_form()
    transaction.rows(
        _QUERIES["append"],
        domain=name,
        revision=revision,
        at=ticks(at),
        entry=entry,
        hash=hash_of(entry),
        changes=text,
    )


def entries(reader: Reader, domain: str, after: int, through: int) -> list[Logged]:
    rows = reader.rows(_QUERIES["page"], domain=domain, after=after, through=through)
    return [
        Logged(**dict(LogEntry.model_validate_json(row["entry"])), hash=row["hash"]) for row in rows
    ]


def changes_of(reader: Reader, domain: str, revision: int) -> ChangeSet:
    text = reader.value(_QUERIES["changes"], domain=domain, revision=revision)
    if text is None:
        raise NotFound(f"{domain} has no revision {revision}")
    return ChangeSet.model_validate_json(text)


def revision_before(reader: Reader, domain: str, time: int) -> int:
    return reader.value(_QUERIES["known_at"], domain=domain, before=time) or 0
