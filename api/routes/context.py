from typing import Annotated

from fastapi import APIRouter, Body, Response

from api.answers import ContextAnswer
from api.asking import ask
from api.batch import Batch, BatchAnswer, ask_each
from api.callers import Agent, DomainName
from api.runtime import Services
from graph.context.request import ContextRequest, ExplainRequest
from rules.explanation import Explanation

router = APIRouter(prefix="/v1/domains/{domain}", tags=["context"])

_EXAMPLE = {"context_time": "2024-05-01", "context_scope": {"region": "上海", "vin": "EV88231"}}


@router.post("/context", response_model=ContextAnswer)
def get_context(
    domain: DomainName,
    caller: Agent,
    services: Services,
    request: Annotated[ContextRequest | None, Body(examples=[_EXAMPLE])] = None,
) -> Response:
    """The rules in force for one case at one time, as a fragment for a prompt."""
    answer = ask(services, caller, domain, request or ContextRequest())
    return Response(answer.json(), media_type="application/json")


@router.post("/context/batch", response_model=BatchAnswer)
def get_contexts(
    domain: DomainName,
    batch: Annotated[Batch, Body(examples=[{"requests": [_EXAMPLE]}])],
    caller: Agent,
    services: Services,
) -> Response:
    """Several cases, all answered from one revision. A bad request fails alone."""
    return Response(ask_each(services, caller, domain, batch), media_type="application/json")


@router.post("/explain")
def explain_rule(
    domain: DomainName,
    request: Annotated[ExplainRequest, Body(examples=[_EXAMPLE | {"rule": "2024-001"}])],
    _: Agent,
    services: Services,
) -> Explanation:
    """Every reason why one rule is in or out."""
    return services.knowledge.explain(domain, request)
