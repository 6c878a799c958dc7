"""Stands before FastAPI: checks keys and sizes, and answers context requests that need no I/O."""

from time import perf_counter

from anyio import to_thread
from pydantic import ValidationError
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.asking import ask
from api.metrics.traffic import CONTEXT_ROUTE, Traffic
from api.problems import problem
from api.runtime import Runtime
from api.tracking import tracked
from graph.access import Principal
from graph.context.ranker import WouldBlock
from graph.context.request import ContextRequest
from ingestion.reading import MAX_BYTES as MAX_UPLOAD
from rules.errors import InForceError, TooLarge

MAX_BODY = 1 << 20
MAX_DRAFT = 32 << 20
_FORM_OVERHEAD = 1 << 16

_DOMAINS, _CONTEXT = "/v1/domains/", "/context"
_JSON = (b"content-type", b"application/json")


class Front:
    def __init__(self, app: ASGIApp, runtime: Runtime, traffic: Traffic) -> None:
        self._app = app
        self._runtime = runtime
        self._traffic = traffic
        self._count_quick_answer = traffic.latencies["POST", CONTEXT_ROUTE, 200].observe

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began = perf_counter()
        app = self._app
        path: str = scope["path"]
        headers = dict(scope["headers"])
        try:
            if path.startswith("/v1/") or path == "/mcp":
                scope["principal"] = caller = await self._caller(headers)
                if path.endswith(_CONTEXT) and path.startswith(_DOMAINS):
                    first = await receive()
                    if body := self._quick_answer(scope, first, caller):
                        start = [_JSON, (b"content-length", b"%d" % len(body))]
                        await send({"type": "http.response.start", "status": 200, "headers": start})
                        await send({"type": "http.response.body", "body": body})
                        return self._count_quick_answer(perf_counter() - began)
                    receive = _replaying(first, receive)
                _assume_json(scope, headers)
            receive = _limited(receive, headers, _limit(path, headers))
        except InForceError as error:
            app = _refusal(error)
        return await tracked(app, self._traffic, began, scope, receive, send)

    async def _caller(self, headers: dict[bytes, bytes]) -> Principal:
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        token = token.strip() if scheme.lower() == b"bearer" else headers.get(b"x-api-key", b"")
        keyring = self._runtime.keyring
        return keyring.recall(token) or await to_thread.run_sync(keyring.authenticate, token)

    def _quick_answer(self, scope: Scope, message: Message, caller: Principal) -> bytes | None:
        """None leaves the request to the route, which may block and which words the errors."""
        domain = scope["path"][len(_DOMAINS) : -len(_CONTEXT)]
        if scope["method"] != "POST" or message.get("more_body") or "body" not in message:
            return None
        if caller.domains is not None and domain not in caller.domains:
            return None
        try:
            request = ContextRequest.model_validate_json(message["body"])
            return ask(self._runtime, caller, domain, request, may_block=False).json()
        except (WouldBlock, ValidationError):
            return None


def _refusal(error: InForceError) -> ASGIApp:
    response = problem(error)
    if seconds := error.details.get("retry_after"):
        response.headers["retry-after"] = str(seconds)
    return response


def _assume_json(scope: Scope, headers: dict[bytes, bytes]) -> None:
    """`curl -d` calls its body a form. With a bearer key there is no cross-site risk in this."""
    if not _is_upload(headers):
        MutableHeaders(scope=scope)["content-type"] = "application/json"


def _is_upload(headers: dict[bytes, bytes]) -> bool:
    return headers.get(b"content-type", b"").lower().startswith(b"multipart/")


def _limit(path: str, headers: dict[bytes, bytes]) -> int:
    if _is_upload(headers):
        return MAX_UPLOAD + _FORM_OVERHEAD
    is_domain = path.startswith(_DOMAINS) and path.count("/") == _DOMAINS.count("/")
    return MAX_DRAFT if is_domain or "/drafts" in path or path.endswith("/messages") else MAX_BODY


def _limited(receive: Receive, headers: dict[bytes, bytes], limit: int) -> Receive:
    seen = 0

    def check(size: int) -> None:
        if size > limit:
            raise TooLarge(f"the body is over the limit of {limit >> 20} MB")

    async def counting() -> Message:
        nonlocal seen
        message = await receive()
        seen += len(message.get("body", b""))
        check(seen)
        return message

    check(int(headers.get(b"content-length", 0)))
    return counting


def _replaying(first: Message, receive: Receive) -> Receive:
    waiting = [first]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
