"""Answers a context request that needs no I/O as soon as it is parsed, with no task and no ASGI.

Whatever isn't plainly such a request, or can't be answered at once, goes on to the application
untouched. That may block, and it words every error.
"""

import re
from time import monotonic, perf_counter
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from api.asking import ask
from api.front import token_in
from api.metrics.traffic import CONTEXT_ROUTE, Traffic
from api.overload import Gate
from api.runtime import Runtime
from graph.context.request import ContextRequest
from rules.errors import InForceError

_PATH = re.compile(CONTEXT_ROUTE.format(domain=r"([\w.-]+)").encode())
_MOST_LENGTH_DIGITS = 4
_RESPONSE = (
    b"HTTP/1.1 200 OK\r\ndate: %b\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%b"
)
_read_request = ContextRequest.__pydantic_validator__.validate_json


class Quick:
    def __init__(self, runtime: Runtime, traffic: Traffic, gate: Gate) -> None:
        self._runtime = runtime
        self._gate = gate
        self._count = traffic.latencies["POST", CONTEXT_ROUTE, 200].observe

    def answer(self, scope: Any, domain: str, token: bytes, body: bytes) -> bytes | None:
        """Leaves in `scope` what it has settled, so that a key's allowance is spent only once."""
        began = perf_counter()
        try:
            self._gate.admit()
            caller = scope["principal"] = self._runtime.keyring.recall(token)
            if caller is None or (caller.domains is not None and domain not in caller.domains):
                return None
            answer = ask(self._runtime, caller, domain, _read_request(body), may_block=False).json()
        except InForceError as error:
            scope["refusal"] = error
            return None
        except Exception:  # The route meets it again, and can block or report it.
            return None
        self._count(perf_counter() - began)
        return answer


class QuickProtocol(HttpToolsProtocol):
    """Holds a small context request back from uvicorn until its body is in."""

    _held: tuple[str, bytes] | None = None
    _body = b""

    def on_headers_complete(self) -> None:
        path = _PATH.fullmatch(self.url)
        if path and self._is_plain():
            headers = dict(self.headers)
            if 0 < len(headers.get(b"content-length", b"")) <= _MOST_LENGTH_DIGITS:
                self._held, self._body = (path[1].decode(), token_in(headers)), b""
                return
        super().on_headers_complete()

    def _is_plain(self) -> bool:
        parser = self.parser
        return (
            (self.cycle is None or self.cycle.response_complete)
            and parser.get_method() == b"POST"
            and parser.get_http_version() == "1.1"
            and parser.should_keep_alive()
            and not (parser.should_upgrade() or self.expect_100_continue or self.flow.write_paused)
            and monotonic() < self.deadline
        )

    def on_body(self, body: bytes) -> None:
        if self._held:
            self._body += body
        else:
            super().on_body(body)

    def on_message_complete(self) -> None:
        if held := self._held:
            self._held = None
            quick: Quick = self.app_state["quick"]
            if answer := quick.answer(self.scope, *held, self._body):
                [(_, date)] = self.server_state.default_headers
                self.transport.write(_RESPONSE % (date, len(answer), answer))
                return self.on_response_complete()
            super().on_headers_complete()
            super().on_body(self._body)
        return super().on_message_complete()
