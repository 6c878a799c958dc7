from fastapi import APIRouter

from api.callers import Auditor, DomainName
from api.runtime import Services
from graph.browsing import RuleDetail, rule_detail

router = APIRouter(prefix="/v1/domains/{domain}", tags=["rules"])


@router.get("/rules/{id:path}")
def get_rule(domain: DomainName, id: str, _: Auditor, services: Services) -> RuleDetail:
    """A rule or an instrument, with its edges, its history and its timeline."""
    return rule_detail(services.stores.of(domain), services.knowledge.latest(domain), id)
