"""Stands before FastAPI, so that a key, a size or an overload is refused before a body is read."""

from contextlib import nullcontext
from time import perf_counter

from anyio import to_thread
from starlette.types import ASGIApp, Receive, Scope, Send

from api import bodies
from api.metrics.traffic import Traffic
from api.overload import Gate
from api.problems import problem
from api.runtime import Runtime
from api.tracking import tracked
from graph.access import Principal
from rules.errors import InForceError

_ASKING = ("/context", "/context/batch")


class Front:
    def __init__(self, app: ASGIApp, runtime: Runtime, traffic: Traffic, gate: Gate) -> None:
        self._app = app
        self._keyring = runtime.keyring
        self._traffic = traffic
        self._gate = gate

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began = perf_counter()
        path: str = scope["path"]
        try:
            if "refusal" in scope:  # Left by `api.quick`. Kept there, it would make a cycle.
                raise scope.pop("refusal")
            with self._gate.waiting() if path.endswith(_ASKING) else nullcontext():
                if path.startswith("/v1/") or path == "/mcp":
                    scope["principal"] = scope.get("principal") or await self._caller(scope)
                    bodies.assume_json(scope)
                receive = bodies.limited(scope, receive)
                return await tracked(self._app, self._traffic, began, scope, receive, send)
        except InForceError as error:
            return await tracked(_refusal(error), self._traffic, began, scope, receive, send)

    async def _caller(self, scope: Scope) -> Principal:
        token, keyring = token_in(dict(scope["headers"])), self._keyring
        return keyring.recall(token) or await to_thread.run_sync(keyring.authenticate, token)


def token_in(headers: dict[bytes, bytes]) -> bytes:
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    return token.strip() if scheme.lower() == b"bearer" else headers.get(b"x-api-key", b"")


def _refusal(error: InForceError) -> ASGIApp:
    response = problem(error)
    if seconds := error.details.get("retry_after"):
        response.headers["retry-after"] = str(seconds)
    return response
