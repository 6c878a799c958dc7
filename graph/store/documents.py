"""Uploaded files, and the state of the job that turns each into a draft."""

from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from typing import Any, Literal

from pydantic import Field

from base.errors import NotFound
from base.i18n import StoredWording, msg, stored
from cypher.statements import queries
from graph.access import Stamp
from graph.store.database import Reader, Transaction
from rules.model import Model, Scope, Title

_QUERIES = queries("documents")
_RESEND_MS = 5_000

Status = Literal["queued", "processing", "drafted", "failed", "dismissed"]
Stage = Literal["reading", "drafting", "checking"]


class Hints(Model):
    """What the uploader knows. It wins over what the text says."""

    published_on: date | None = None
    effective_from: date | None = None
    region: str | None = Field(None, description="A code of the domain's own tree.")
    title: Title | None = None
    scope: Scope | None = None


class ModelUsage(Model):
    model: str
    prompt_version: str
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class Document(Model):
    id: str = Field(description="From the file's bytes, so the same file has the same id.")
    filename: str
    size: int
    uploaded: Stamp
    hints: Hints = Hints()
    earlier: list[str] = Field([], description="The files that had its path before, oldest first.")
    status: Status = "queued"
    stage: Stage | None = Field(None, description="Where the job is, or where it stopped.")
    progress: tuple[int, int] | None = Field(None, description="Parts drafted, and parts in all.")
    attempts: int = Field(0, description="Since the upload, or the last retry.")
    title: str | None = None
    draft_id: str | None = None
    error: str | None = Field(None, description="Why it failed or, if queued, why it waits.")
    error_wording: StoredWording = None
    errors: list[dict[str, Any]] = Field([], description="A table's mistakes, by row and column.")
    usage: ModelUsage | None = Field(None, description="What a model has spent on it in all.")


@dataclass(frozen=True)
class Locked:
    document: Document
    lease: str | None
    """Names the worker that last took the job."""
    is_free: bool
    """True if no lease or pause is still running."""


def error_fields(message: str | None) -> dict[str, Any]:
    """Returns the update that gives a document this error, or clears the one that it has."""
    return {"error": message, "error_wording": stored(message)}


def id_of(data: bytes) -> str:
    return f"doc-{sha256(data).hexdigest()[:20]}"


def add(transaction: Transaction, domain: str, document: Document, data: bytes) -> Document | None:
    """Stores a new document and returns None, or locks and returns the one with these bytes."""
    if body := transaction.value(_QUERIES["lock_or_create"], domain=domain, id=document.id):
        return Document.model_validate_json(body)
    transaction.rows(_QUERIES["keep_original"], domain=domain, id=document.id, bytes=data)
    save(transaction, domain, document)
    return None


def lock(transaction: Transaction, domain: str, id: str) -> Locked:
    for row in transaction.rows(_QUERIES["lock"], domain=domain, id=id):
        return Locked(Document.model_validate_json(row["body"]), row["lease"], row["is_free"])
    raise _unknown(id)


def save(
    transaction: Transaction,
    domain: str,
    document: Document,
    lease: str | None = None,
    held_for: float = 0,
) -> None:
    """Saves the document. No worker may take its job for `held_for` seconds of store time."""
    held_ms = round(held_for * 1000)
    transaction.rows(
        _QUERIES["save"],
        domain=domain,
        id=document.id,
        status=document.status,
        body=document.text_form(),
        earlier=document.earlier or None,
        lease=lease,
        free_in=held_ms,
        due_in=held_ms or _RESEND_MS,
    )


def overdue(reader: Reader, seconds: float = 0, limit: int = 500) -> list[tuple[str, str]]:
    """Returns the domain and id of the jobs that have been due, and unclaimed, for `seconds`.

    Each is returned again only after a pause.
    """
    late_ms = round(seconds * 1000)
    rows = reader.rows(_QUERIES["overdue"], late=late_ms, limit=limit, due_in=_RESEND_MS)
    return [(row["domain"], row["id"]) for row in rows]


def get(reader: Reader, domain: str, id: str) -> Document:
    if body := reader.value(_QUERIES["get"], domain=domain, id=id):
        return Document.model_validate_json(body)
    raise _unknown(id)


def newest(
    reader: Reader, domain: str, statuses: list[Status], limit: int, offset: int
) -> list[Document]:
    rows = reader.rows(
        _QUERIES["newest"], domain=domain, statuses=statuses, limit=limit, offset=offset
    )
    return [Document.model_validate_json(row["body"]) for row in rows]


def count(reader: Reader, domain: str, statuses: list[Status]) -> int:
    total: int = reader.value(_QUERIES["count"], domain=domain, statuses=statuses)
    return total


def by_path(reader: Reader, domain: str, paths: list[str] | None = None) -> dict[str, Document]:
    """Returns the latest file at each of these paths, or at every path."""
    rows = reader.rows(_QUERIES["by_path"], domain=domain, paths=paths)
    return {row["path"]: Document.model_validate_json(row["body"]) for row in rows}


def place(transaction: Transaction, domain: str, id: str, path: str) -> None:
    """Records that this document, and no other, is now the file at `path`."""
    transaction.rows(_QUERIES["place"], domain=domain, id=id, path=path)


def approved_at_path(reader: Reader, domain: str, id: str) -> dict[str, bool]:
    """Maps each approved instrument from this file's path to whether its file came earlier."""
    return dict(reader.value(_QUERIES["approved_at_path"], domain=domain, id=id))


def original(reader: Reader, domain: str, id: str) -> bytes:
    if (data := reader.value(_QUERIES["original"], domain=domain, id=id)) is None:
        raise _unknown(id)
    return bytes(data)


def keep_source(transaction: Transaction, domain: str, id: str, source: str, edition: str) -> None:
    """Stores the source text, and the `edition` summary that `graph.store.editions` compares."""
    transaction.rows(_QUERIES["keep_source"], domain=domain, id=id, body=source, edition=edition)


def source_of(reader: Reader, domain: str, id: str) -> str | None:
    """Returns the reading and the extraction as JSON, which `ingestion.sources` gives a type."""
    source: str | None = reader.value(_QUERIES["source"], domain=domain, id=id)
    return source


def keep_reply(transaction: Transaction, domain: str, id: str, question: str, reply: str) -> None:
    transaction.rows(_QUERIES["keep_reply"], domain=domain, id=id, question=question, body=reply)


def replies(reader: Reader, domain: str, id: str) -> dict[str, str]:
    """Returns the stored model replies, by the hash of each question."""
    rows = reader.rows(_QUERIES["replies"], domain=domain, id=id)
    return {row["question"]: row["body"] for row in rows}


def forget_replies(
    transaction: Transaction, domain: str, id: str, questions: list[str] | None = None
) -> None:
    """Deletes the replies to `questions`, or all replies if it is None."""
    transaction.rows(_QUERIES["forget_replies"], domain=domain, id=id, questions=questions)


def _unknown(id: str) -> NotFound:
    return NotFound(msg("there is no document {id!r}", id=id[:64]))
