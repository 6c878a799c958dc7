"""A connection that offers each small context request to `api.quick` before uvicorn sees it."""

import re
from asyncio import TimerHandle
from time import monotonic
from typing import cast

from starlette.types import Scope
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from api.front import token_in
from api.metrics.traffic import CONTEXT_ROUTE
from api.quick import Quick

_PATH = re.compile(CONTEXT_ROUTE.format(domain=r"([\w.-]+)").encode())
_MOST_LENGTH_DIGITS = 4
_RESPONSE = (
    b"HTTP/1.1 200 OK\r\ndate: %b\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%b"
)


class Connection(HttpToolsProtocol):
    """Notes what the parser finds, and replays it to uvicorn unless the request was answered."""

    _target = b""
    _fields: list[tuple[bytes, bytes]]
    _held: tuple[str, bytes] | None = None
    _body = b""
    _answered_at = 0.0
    _idle_timer: TimerHandle | None = None

    def on_message_begin(self) -> None:
        self._target, self._fields = b"", []

    def on_url(self, url: bytes) -> None:
        self._target += url

    def on_header(self, name: bytes, value: bytes) -> None:
        self._fields.append((name.lower(), value))

    def on_headers_complete(self) -> None:
        path = _PATH.fullmatch(self._target)
        if path and self._is_plain():
            fields = dict(self._fields)
            is_small = 0 < len(fields.get(b"content-length", b"")) <= _MOST_LENGTH_DIGITS
            if is_small and b"expect" not in fields:
                self._held, self._body = (path[1].decode(), token_in(fields)), b""
                return
        self._replay_head()

    def _is_plain(self) -> bool:
        parser = self.parser
        return (
            (self.cycle is None or self.cycle.response_complete)
            and parser.get_method() == b"POST"
            and parser.get_http_version() == "1.1"
            and parser.should_keep_alive()
            and not (parser.should_upgrade() or self.flow.write_paused)
            and monotonic() < self.deadline
        )

    def _replay_head(self) -> None:
        super().on_message_begin()
        super().on_url(self._target)
        for name, value in self._fields:
            super().on_header(name, value)
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        if self._held:
            self._body += body
        else:
            super().on_body(body)

    def on_message_complete(self) -> None:
        if held := self._held:
            self._held = None
            quick: Quick = self.app_state["quick"]
            outcome = quick.answer(*held, self._body)
            if isinstance(outcome, bytes):
                return self._reply(outcome)
            self._replay_head()
            cast(Scope, self.scope).update(outcome)
            super().on_body(self._body)
        return super().on_message_complete()

    def _reply(self, answer: bytes) -> None:
        [(_, date)] = self.server_state.default_headers
        self.transport.write(_RESPONSE % (date, len(answer), answer))
        self._answered_at = monotonic()
        if self._idle_timer is None:
            self._close_when_idle()

    def _close_when_idle(self) -> None:
        """Uvicorn sets a timer for each response, which is too dear for an answer this quick."""
        self._idle_timer = None
        if self.timeout_keep_alive_task or (self.cycle and not self.cycle.response_complete):
            return  # A later request went to uvicorn, which now keeps the time.
        if (left := self._answered_at + self.timeout_keep_alive - monotonic()) > 0:
            self._idle_timer = self.loop.call_later(left, self._close_when_idle)
        else:
            self.timeout_keep_alive_handler()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        super().connection_lost(exc)
