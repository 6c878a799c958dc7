from typing import Annotated

from fastapi import APIRouter, Body

from api.callers import Admin, Agent, DomainName
from api.runtime import Services
from graph.access import Role
from graph.store import domains
from rules.domain import Definition

router = APIRouter(prefix="/v1/domains", tags=["domains"])

_EXAMPLE = {
    "timezone": "Asia/Shanghai",
    "language": "zh",
    "dimensions": {"region": {"kind": "tree", "preset": "regions"}, "vin": {"kind": "prefix"}},
}


class DomainView(Definition):
    name: str
    revision: int


class DomainBody(Definition):
    """A domain as it was read can be sent back: `name` and `revision` are ignored."""

    name: str | None = None
    revision: int | None = None


def _view(head: domains.Head) -> DomainView:
    return DomainView(**dict(head.domain.definition), name=head.domain.name, revision=head.revision)


@router.get("")
def list_domains(caller: Agent, services: Services) -> list[str]:
    return [name for name in domains.domain_names(services.stores) if caller.may(Role.AGENT, name)]


@router.put("/{domain}", response_model_exclude_defaults=True)
def put_domain(
    domain: DomainName,
    body: Annotated[DomainBody, Body(examples=[_EXAMPLE])],
    _: Admin,
    services: Services,
) -> DomainView:
    """After the first approval, dimensions, values and aliases can only be added."""
    wanted = Definition(timezone=body.timezone, language=body.language, dimensions=body.dimensions)
    domains.put_domain(services.stores.of(domain), domain, wanted)
    services.knowledge.publish(domain)
    return _view(services.knowledge.head(domain))


@router.get("/{domain}", response_model_exclude_defaults=True)
def get_domain(domain: DomainName, _: Agent, services: Services) -> DomainView:
    return _view(services.knowledge.latest(domain))
