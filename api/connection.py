"""A connection that offers each plain context request to `api.quick` before uvicorn sees it."""

from asyncio import TimerHandle
from time import monotonic
from typing import Any, cast

from starlette.types import Scope
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from api.heads import END, MOST_BYTES, plain_head
from api.quick import Quick

_RESPONSE = (
    b"HTTP/1.1 200 OK\r\ndate: %b\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%b"
)


class Connection(HttpToolsProtocol):
    _is_parsing = False
    _awaiting_body = b""
    _settled: dict[str, Any] | None = None
    _answered_at = 0.0
    _idle_timer: TimerHandle | None = None

    def data_received(self, data: bytes) -> None:
        data, self._awaiting_body = self._awaiting_body + data, b""
        quick: Quick = self.app_state["quick"]
        now = monotonic()
        if len(data) < MOST_BYTES and self._is_at_rest() and now < self.deadline:
            head, end, body = data.partition(END)
            if end and (plain := plain_head(head)):
                domain, token, length = plain
                if len(body) == length:
                    outcome = quick.answer(domain, token, body)
                    if isinstance(outcome, bytes):
                        date = self.server_state.default_headers[0][1]
                        quick.outbox.put(self.transport, _RESPONSE % (date, len(outcome), outcome))
                        return self._stay_open(now)
                    self._settled = outcome
                elif len(body) < length:
                    self._awaiting_body = data
                    return self._stay_open(now)
        quick.outbox.send()  # Responses must keep their order.
        return super().data_received(data)

    def _is_at_rest(self) -> bool:
        is_busy = self._is_parsing or self.flow.write_paused
        return not is_busy and (self.cycle is None or self.cycle.response_complete)

    def on_message_begin(self) -> None:
        super().on_message_begin()
        cast(Scope, self.scope).update(self._settled or {})
        self._is_parsing, self._settled = True, None

    def on_message_complete(self) -> None:
        self._is_parsing = False
        super().on_message_complete()

    def _stay_open(self, now: float) -> None:
        """Uvicorn sets a timer for each response, which is too dear for an answer this quick."""
        self._answered_at = now
        if self.timeout_keep_alive_task or not self._idle_timer:
            self._unset_keepalive_if_required()
            self._idle_timer = self._idle_timer or self._look_in(self.timeout_keep_alive)

    def _look_in(self, seconds: float) -> TimerHandle:
        return self.loop.call_later(seconds, self._close_if_idle)

    def _close_if_idle(self) -> None:
        self._idle_timer = None
        if self.timeout_keep_alive_task or not self._is_at_rest():
            return  # A later request went to uvicorn, which now keeps the time.
        if (left := self._answered_at + self.timeout_keep_alive - monotonic()) > 0:
            self._idle_timer = self._look_in(left)
        else:
            self.timeout_keep_alive_handler()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        super().connection_lost(exc)
