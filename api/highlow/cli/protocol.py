"""A way round a fault in uvicorn's fast HTTP parser."""

from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class HttpProtocol(HttpToolsProtocol):
    """Passes a connection that opens with an `Upgrade` header to uvicorn's slower parser.

    The fast one drops the body of such a request, and Java's HttpClient sends them by default.
    """

    _is_new = True

    def data_received(self, data: bytes) -> None:
        was_new, self._is_new = self._is_new, False
        if not (was_new and b"\r\nupgrade:" in data.lower()):
            super().data_received(data)
            return
        self.connections.discard(self)
        slower = H11Protocol(self.config, self.server_state, self.app_state)
        self.transport.set_protocol(slower)
        slower.connection_made(self.transport)
        slower.data_received(data)
