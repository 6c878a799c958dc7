"""Refuses a bad key, an oversized body or an overload before FastAPI reads the body."""

import re
from contextlib import nullcontext
from functools import partial
from time import perf_counter

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, Request
from starlette.datastructures import QueryParams
from starlette.types import ASGIApp, Receive, Scope, Send

from api.pages.shell.context import PageContext
from api.problems import problem
from api.server import bodies
from api.server.load_shedding import LoadShedder
from api.server.store_slots import SLOTS
from api.server.tracking import tracked
from base.errors import InForceError, Invalid
from graph.access import Principal, Role
from graph.accounts.keyring import Keyring
from graph.context.request import ContextRequest

_ASKING = ("/context", "/context/batch", "/explain", "/provisions", "/verify")
_FOR_EDITORS = re.compile(r"/(?:v1/domains|app)/([^/]+)(?:/(?:drafts|documents|queue)(?:/.*)?)?")


class AdmissionMiddleware:
    def __init__(self, app: ASGIApp, fastapi_app: FastAPI, shedder: LoadShedder) -> None:
        """`app` is `fastapi_app` wrapped in the other middleware."""
        self._app = app
        self._fastapi_app = fastapi_app
        self._keyring: Keyring = fastapi_app.state.runtime.keyring
        self._traffic = fastapi_app.state.traffic
        self._shedder = shedder
        self._lookups = CapacityLimiter(SLOTS)  # A frozen home store holds these threads only.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began = perf_counter()
        # The fast path may leave a responder or a refusal. Either would make a cycle if it stayed.
        if responder := scope.pop("responder", None):
            return await tracked(responder, self._traffic, began, scope, receive, send)
        path: str = scope["path"]
        try:
            if "refusal" in scope:
                raise scope.pop("refusal")
            if path.startswith("/v1/") or path == "/mcp":
                scope["principal"] = scope.get("principal") or await self._caller(scope)
                bodies.assume_json(scope)
                if scope["query_string"] and path.endswith(_ASKING) and scope["method"] == "POST":
                    _refuse_fields_in_address(scope)
            receive = bodies.limited(scope, bodies.paced(receive), partial(self._admit, scope))
            return await tracked(self._app, self._traffic, began, scope, receive, send)
        except InForceError as error:
            refusal = _refusal(error, scope)
            return await tracked(refusal, self._traffic, began, scope, receive, send)

    async def _caller(self, scope: Scope) -> Principal:
        token, keyring = token_in(dict(scope["headers"])), self._keyring
        if caller := keyring.cached_principal(token):
            return caller
        with self._shedder.waiting() if scope["path"].endswith(_ASKING) else nullcontext():
            return await to_thread.run_sync(keyring.authenticate, token, limiter=self._lookups)

    async def _admit(self, scope: Scope, is_large: bool) -> None:
        """Checks the caller early, since FastAPI reads a whole body before it checks a role."""
        ctx = PageContext(Request({**scope, "app": self._fastapi_app}))
        caller: Principal = scope.get("principal") or await to_thread.run_sync(
            lambda: ctx.who, limiter=self._lookups
        )
        if is_large and (found := _FOR_EDITORS.fullmatch(scope["path"])):
            caller.require(Role.EDITOR, found[1])


def _refuse_fields_in_address(scope: Scope) -> None:
    """Refuses request fields in the query string. Ignoring them would answer for the wrong case."""
    if given := sorted(ContextRequest.model_fields.keys() & QueryParams(scope["query_string"])):
        raise Invalid(f"send {', '.join(given)} in the JSON body, not in the address")


def token_in(headers: dict[bytes, bytes]) -> bytes:
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    return token.strip() if scheme.lower() == b"bearer" else headers.get(b"x-api-key", b"")


def _refusal(error: InForceError, scope: Scope) -> ASGIApp:
    response = problem(error, scope)
    if seconds := error.details.get("retry_after"):
        response.headers["retry-after"] = str(seconds)
    return response
