"""Runs the stages of one document's job: reading, drafting and checking."""

import logging
from contextlib import suppress

from base.errors import InForceError, Unavailable
from base.i18n import message_of, msg
from cypher.language import parse
from graph.store import documents, drafts
from graph.store.database import Database, Transaction, remembering
from graph.store.documents import error_fields
from graph.store.domains import Head, read_head
from graph.store.drafts import Draft, Notes, new_draft
from ingestion.checks.engine import checked
from ingestion.drafting import verbatim
from ingestion.drafting.succession import edition_of, with_succession
from ingestion.drafting.verbatim import Frame, draft_verbatim
from ingestion.pipeline.asking import ask_claude, propose_operations, read_with_claude
from ingestion.pipeline.intake import take_in
from ingestion.pipeline.isolation import isolated
from ingestion.pipeline.lease import Lease, LeaseLost
from ingestion.pipeline.settings import PipelineSettings
from ingestion.review.redrafting import save_redrafted
from ingestion.sources import parsed_source
from ingestion.versions.dating import with_decided_start
from ingestion.versions.drafting import with_versions
from llm import AccountBlocked, Claude, ModelFailure, configured_model

_log = logging.getLogger(__name__)
_MODEL_ATTEMPTS = 3
_LONGEST_PAUSE = 3600


def process(database: Database, domain: str, id: str, settings: PipelineSettings) -> None:
    """Runs the job, and is safe to call at any time. If the store is down, the sweep retries it."""
    lease = Lease.take(database, domain, id, settings.lease_seconds)
    if lease is None:
        return
    with suppress(LeaseLost), lease.kept_alive():
        try:
            _run(lease, settings, configured_model())
        except AccountBlocked as failure:
            _wait(lease, failure, failure.retry_after, lease.document.attempts - 1)
        except ModelFailure as failure:
            _wait_or_fail(lease, failure, settings)
        except (LeaseLost, Unavailable):
            raise
        except InForceError as error:
            mistakes = error.details.get("errors", [])
            lease.update(status="failed", errors=mistakes, **error_fields(message_of(error)))
        except Exception as error:
            _log.exception("the job for %s in %s crashed", id, domain)
            cause = msg(
                "InForce failed with {kind}; the worker's log has the details",
                kind=type(error).__name__,
            )
            lease.update(status="failed", **error_fields(cause))


def _run(lease: Lease, settings: PipelineSettings, model: Claude | None) -> None:
    database, domain, document = lease.database, lease.domain, lease.document
    head = read_head(database, domain)
    data = documents.original(database, domain, document.id)
    intake = isolated(
        take_in, (document, data), head.domain, settings.read_seconds, settings.read_mb, lease.check
    )
    if intake.source:
        draft = _draft_text(lease, head, intake.source, settings, model)
    else:
        draft = new_draft(parse(intake.table_cypher or ""), document.uploaded, "table", document.id)
    if (lease.document.stage, lease.document.title) != ("checking", draft.title):
        lease.update(stage="checking", title=draft.title)
    head, reader = read_head(database, domain), remembering(database)
    draft = with_decided_start(reader, head, draft)
    draft = with_versions(reader, head, with_succession(reader, head, draft))
    _commit(lease, head, checked(reader, head, draft))


def _draft_text(
    lease: Lease, head: Head, stored: str, settings: PipelineSettings, model: Claude | None
) -> Draft:
    document = lease.document
    source = parsed_source(stored)
    if model:
        lease.update(stage="drafting")
        source = read_with_claude(lease, source, settings, model)
        source = propose_operations(lease, head, source, settings, model)
        stored = source.text_form()
    frame = Frame(document, source.extraction, head.domain)
    with lease.writing(stage="drafting" if model else "checking", title=frame.title) as transaction:
        edition = edition_of(source.extraction).text_form()
        documents.keep_source(transaction, lease.domain, document.id, stored, edition)
    changes, notes = draft_verbatim(frame), Notes(not_rules=frame.not_rules)
    draft = new_draft(changes, document.uploaded, verbatim.NAME, document.id, notes)
    if model is None or not frame.articles:
        return draft
    as_written = with_succession(lease.database, head, draft).changes
    changes, notes = ask_claude(lease, head, frame, source, as_written, settings, model)
    return new_draft(changes, document.uploaded, model.model, document.id, notes)


def _commit(lease: Lease, head: Head, draft: Draft) -> None:
    """Saves the draft. A document that is drafted again keeps its pending draft's id."""
    earlier = lease.document.draft_id
    if earlier and drafts.get(lease.database, lease.domain, earlier).status == "rejected":
        earlier = None
    done = {"status": "drafted", "stage": None, "progress": None, "draft_id": earlier or draft.id}
    with lease.writing(None, **done) as transaction:
        if earlier:
            _replace(transaction, head, earlier, draft)
        else:
            drafts.save(transaction, lease.domain, draft)


def _replace(transaction: Transaction, head: Head, id: str, new: Draft) -> None:
    old = drafts.lock(transaction, head.domain.name, id)
    if old.status == "pending":
        save_redrafted(transaction, head, old, new)


def _wait_or_fail(lease: Lease, failure: ModelFailure, settings: PipelineSettings) -> None:
    attempts = lease.document.attempts
    if not failure.retryable or attempts >= _MODEL_ATTEMPTS:
        lease.update(status="failed", **error_fields(message_of(failure)))
        return
    pause = max(settings.job_pause * 2 ** (attempts - 1), failure.retry_after or 0)
    _wait(lease, failure, min(pause, _LONGEST_PAUSE), attempts)


def _wait(lease: Lease, failure: ModelFailure, pause: float, attempts: int) -> None:
    cause = msg("{failure} (trying again in {pause:.0f} s)", failure=failure, pause=pause)
    lease.update(pause, status="queued", attempts=attempts, **error_fields(cause))
