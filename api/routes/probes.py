from fastapi import APIRouter

from api.runtime import Services
from graph.store.migrations import pending
from rules.errors import Unavailable

router = APIRouter(tags=["probes"])


@router.get("/healthz")
async def alive() -> dict[str, str]:
    """The process is running."""
    return {"status": "alive"}


@router.get("/readyz")
def ready(services: Services) -> dict[str, str]:
    """The stores answer, and the schema is up to date."""
    if pending(services.stores.home):
        raise Unavailable("the store's schema is out of date; run inforce migrate")
    if not services.signals.reachable():
        raise Unavailable("Redis can't be reached")
    return {"status": "ready"}
