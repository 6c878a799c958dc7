"""Approval, which binds to what the page showed, and rejection."""

from typing import Annotated

from fastapi import Form, Response

from api.pages.shell import Reviewer, page_router
from ingestion.reviewing.edits import Reason
from rules.errors import Conflict

router = page_router("/{domain}/drafts/{id}")


@router.post("/approve")
def approve(
    domain: str,
    id: str,
    visit: Reviewer,
    digest: Annotated[str, Form()],
    seen_revision: Annotated[int, Form(ge=0)],
    seen_edits: Annotated[int, Form(ge=0)],
    confirm: Annotated[list[str] | None, Form()] = None,
) -> Response:
    try:
        revision = visit.services.review.approve(domain, id, digest, confirm or [], visit.who)
    except Conflict:
        seen = {"seen_revision": seen_revision, "seen_edits": seen_edits}
        return visit.redirect(visit.url("drafts", id, **seen))
    notice = visit._(
        "Approved as revision {revision}, which agents get from now on.", revision=revision
    )
    return visit.redirect(visit.url("queue"), notice)


@router.post("/reject")
def reject(domain: str, id: str, visit: Reviewer, reason: Annotated[Reason, Form()]) -> Response:
    visit.services.review.reject(domain, id, reason, visit.who)
    return visit.redirect(visit.url("queue"), visit._("The draft is rejected."))
