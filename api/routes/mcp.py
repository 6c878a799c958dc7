from functools import cache

from anyio import to_thread
from fastapi import APIRouter
from starlette.types import ASGIApp, Receive, Scope, Send

router = APIRouter()


@cache
def _server() -> ASGIApp:
    """The MCP library is slow to import, so the first call pays for it and the start doesn't."""
    from api.mcp.server import serve

    return serve


class _Endpoint:
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        serve = await to_thread.run_sync(_server)
        await serve(scope, receive, send)


router.add_route("/mcp", _Endpoint(), methods=["POST"])  # type: ignore[arg-type]
