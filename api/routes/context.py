"""Serves agents' requests for the rules in force, and for explanations."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Body, Response

from api.answers import ContextAnswer
from api.asking import ask_in_thread
from api.batch import Batch, BatchAnswer, ask_each, await_min_revision
from api.callers import Agent, DomainName
from api.runtime import Services
from api.server.threads import in_domain_thread
from graph.context.request import ContextRequest, ExplainRequest
from rules.explanation import Explanation

router = APIRouter(prefix="/v1/domains/{domain}", tags=["context"])

_EXAMPLE = {"context_time": "2024-05-01", "context_scope": {"region": "上海", "vin": "EV88231"}}


@router.post("/context", response_model=ContextAnswer)
async def get_context(
    domain: DomainName,
    caller: Agent,
    services: Services,
    request: Annotated[ContextRequest | None, Body(examples=[_EXAMPLE])] = None,
) -> Response:
    """Returns the rules in force for one case at one time, as a fragment for a prompt."""
    answer = await ask_in_thread(services, caller, domain, request or ContextRequest())
    return Response(answer, media_type="application/json")


@router.post("/context/batch", response_model=BatchAnswer)
async def get_contexts(
    domain: DomainName,
    batch: Annotated[Batch, Body(examples=[{"requests": [_EXAMPLE]}])],
    caller: Agent,
    services: Services,
) -> Response:
    """Answers several cases from one revision. A bad request doesn't fail the others."""
    await await_min_revision(services, domain, batch)
    work = partial(ask_each, services, caller, domain, batch)
    async with services.recorder.recording():
        answers = await in_domain_thread(services, domain, work)
    return Response(answers, media_type="application/json")


@router.post("/explain")
async def explain_rule(
    domain: DomainName,
    request: Annotated[ExplainRequest, Body(examples=[_EXAMPLE | {"rule": "2024-001"}])],
    _: Agent,
    services: Services,
) -> Explanation:
    """Gives every reason why one rule does or doesn't apply."""
    explain = partial(services.context_service.explain, domain, request)
    return await in_domain_thread(services, domain, explain)
