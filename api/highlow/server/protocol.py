"""Limits on a connection, for which uvicorn has no option. They use its h11 internals."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from highlow.limits import MAX_REQUEST_SECONDS

MAX_UNREAD_BYTES = 64 * 1024


class BoundedProtocol(H11Protocol):
    """Closes a connection that is idle, sends a request too slowly, or pipelines too many."""

    _request_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._apply_limits()

    def handle_events(self) -> None:
        super().handle_events()
        self._apply_limits()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_request_timer()
        self._unset_keepalive_if_required()

    def _apply_limits(self) -> None:
        state, unread = self.conn.their_state, len(self.conn.trailing_data[0])
        if state is h11.SEND_BODY or (state is h11.IDLE and unread):
            if self._request_timer is None:
                self._deadline = self.loop.time() + MAX_REQUEST_SECONDS
                # The socket closes a second after the deadline, so that the app can send a 408.
                self._request_timer = self.loop.call_at(self._deadline + 1, self.transport.close)
            if state is h11.SEND_BODY:
                self.scope["state"]["body_deadline"] = self._deadline
            return
        self._stop_request_timer()
        if state is h11.IDLE and self.timeout_keep_alive_task is None:
            # Uvicorn starts its keep-alive timer only after a response, and any byte stops it.
            self.timeout_keep_alive_task = self.loop.call_later(
                self.timeout_keep_alive, self.timeout_keep_alive_handler
            )
        elif unread > MAX_UNREAD_BYTES and state is not h11.ERROR:
            # Uvicorn reads more whenever the app asks for a body, however many pipelined requests
            # are waiting. Closing after this response keeps that buffer from growing.
            self.cycle.keep_alive = False

    def _stop_request_timer(self) -> None:
        if self._request_timer is not None:
            self._request_timer.cancel()
            self._request_timer = None
