"""Answers a context request that needs no I/O as soon as it is parsed, with no task and no ASGI.

If it has a `reference`, the answer is still made here, but a task sends it once its record is
committed. If it has to block, a task has a thread answer it. Any other request goes on untouched
to the application.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from time import perf_counter
from typing import Any

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from api.asking import ask, ask_in_thread
from api.metrics.traffic import CONTEXT_ROUTE, Traffic
from api.problems import response_to
from api.runtime import Runtime
from api.server.load_shedding import LoadShedder
from api.server.write_batcher import WriteBatcher
from base.errors import InForceError, WouldBlock
from graph.access import Principal
from graph.context.request import ContextRequest

_read_request = ContextRequest.__pydantic_validator__.validate_json
_Pending = Callable[[], Awaitable[bytes]]


class FastPath:
    def __init__(self, runtime: Runtime, traffic: Traffic, shedder: LoadShedder) -> None:
        self.write_batcher = WriteBatcher(asyncio.get_running_loop())
        self._runtime = runtime
        self._shedder = shedder
        self._count = traffic.latencies["POST", CONTEXT_ROUTE, 200].observe

    def answer(self, domain: str, token: bytes, body: bytes) -> bytes | dict[str, Any]:
        """Returns the response body, or else the ASGI scope fields worked out so far.

        Those hold the authenticated caller, so that the route doesn't count the request twice
        against the key's rate limit.
        """
        began, caller = perf_counter(), None
        try:
            self._shedder.admit()
            caller = self._runtime.keyring.cached_principal(token)
            if caller is None or (caller.domains is not None and domain not in caller.domains):
                return {"principal": caller}
            request = _read_request(body)
            try:
                if request.reference is not None:
                    return _later(caller, self._keeping(caller, domain, request))
                answer = ask(self._runtime, caller, domain, request, may_block=False).json()
            except WouldBlock:
                if domain not in self._runtime.context_service.domain_cache.domains:
                    raise  # The route checks the name.
                return _later(
                    caller, partial(ask_in_thread, self._runtime, caller, domain, request)
                )
        except InForceError as error:
            return {"principal": caller, "refusal": error.with_traceback(None)}
        except Exception:  # The route meets it again, and can block or report it.
            return {"principal": caller}
        self._count(perf_counter() - began)
        return answer

    def _keeping(self, caller: Principal, domain: str, request: ContextRequest) -> _Pending:
        """Answers now, and returns a function that gives the answer once its record is kept."""
        recorder = self._runtime.recorder
        with recorder.collecting() as records:
            answer = ask(self._runtime, caller, domain, request, may_block=False).json()

        async def committed() -> bytes:
            await recorder.commit(records)
            return answer

        return committed


def _later(caller: Principal, answer: _Pending) -> dict[str, Any]:
    """Returns scope fields with an application that responds in place of FastAPI."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = Response(await answer(), media_type="application/json")
        except Exception as error:
            await response_to(error, scope)(scope, receive, send)
            if not isinstance(error, InForceError):
                raise
        else:
            await response(scope, receive, send)

    return {"principal": caller, "responder": respond}
