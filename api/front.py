"""Stands before FastAPI: checks keys and sizes, and answers context requests that need no I/O."""

from contextlib import ExitStack
from time import perf_counter

from anyio import to_thread
from pydantic import ValidationError
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api import bodies
from api.asking import ask
from api.metrics.traffic import CONTEXT_ROUTE, Traffic
from api.overload import Gate
from api.problems import problem
from api.runtime import Runtime
from api.tracking import tracked
from graph.access import Principal
from graph.context.ranker import WouldBlock
from graph.context.request import ContextRequest
from rules.errors import InForceError

_DOMAINS, _CONTEXT = CONTEXT_ROUTE.split("{domain}")
_DOMAIN = slice(len(_DOMAINS), -len(_CONTEXT))
_JSON = (b"content-type", b"application/json")
_read_request = ContextRequest.__pydantic_validator__.validate_json


class Front:
    def __init__(self, app: ASGIApp, runtime: Runtime, traffic: Traffic) -> None:
        self._app = app
        self._runtime = runtime
        self._traffic = traffic
        self._gate = Gate()
        self._count_quick_answer = traffic.latencies["POST", CONTEXT_ROUTE, 200].observe

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began = perf_counter()
        path: str = scope["path"]
        is_context = path.endswith(_CONTEXT) and path.startswith(_DOMAINS)
        try:
            if is_context or path.startswith("/v1/") or path == "/mcp":
                token, keyring = _token(scope), self._runtime.keyring
                scope["principal"] = caller = keyring.recall(token) or await to_thread.run_sync(
                    keyring.authenticate, token
                )
                if is_context:
                    first = await receive()
                    self._gate.admit()
                    if body := self._quick_answer(scope, first, caller):
                        headers = [_JSON, (b"content-length", b"%d" % len(body))]
                        start = {"type": "http.response.start", "status": 200, "headers": headers}
                        await send(start)
                        await send({"type": "http.response.body", "body": body})
                        return self._count_quick_answer(perf_counter() - began)
                    receive = bodies.replaying(first, receive)
                bodies.assume_json(scope)
            receive = bodies.limited(scope, receive)
            with ExitStack() as held:
                if is_context:
                    held.enter_context(self._gate.waiting())
                return await tracked(self._app, self._traffic, began, scope, receive, send)
        except InForceError as error:
            return await tracked(_refusal(error), self._traffic, began, scope, receive, send)

    def _quick_answer(self, scope: Scope, message: Message, caller: Principal) -> bytes | None:
        """None leaves the request to the route, which may block and which words the errors."""
        domain = scope["path"][_DOMAIN]
        if scope["method"] != "POST" or message.get("more_body") or "body" not in message:
            return None
        if caller.domains is not None and domain not in caller.domains:
            return None
        try:
            request = _read_request(message["body"])
            return ask(self._runtime, caller, domain, request, may_block=False).json()
        except (WouldBlock, ValidationError):
            return None


def _token(scope: Scope) -> bytes:
    headers: dict[bytes, bytes] = dict(scope["headers"])
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    return token.strip() if scheme.lower() == b"bearer" else headers.get(b"x-api-key", b"")


def _refusal(error: InForceError) -> ASGIApp:
    response = problem(error)
    if seconds := error.details.get("retry_after"):
        response.headers["retry-after"] = str(seconds)
    return response
