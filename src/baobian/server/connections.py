"""Bound how many connections there are, and how long a client may keep one waiting."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from baobian.server import limits
from baobian.server.replies import failure

_BUSY_BODY = bytes(failure(503, "The server has too many connections. Try again in a second.").body)
_BUSY = (
    b"HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\nretry-after: 1\r\n"
    b"content-type: application/json\r\ncontent-length: %d\r\n\r\n%b" % (len(_BUSY_BODY), _BUSY_BODY)
)
_LINGER_SECONDS = 1  # closing on unread bytes resets the connection, and the client could lose the refusal


class BoundedConnection(HttpToolsProtocol):
    """uvicorn waits for ever for a request's headers, and for a client to read its reply."""

    _timer: asyncio.TimerHandle | None = None
    _refused = _stopping = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._refused = len(self.connections) > limits.CONNECTIONS
        if self._refused:
            self.connections.discard(self)
            transport.write(_BUSY)
        self._wait(_LINGER_SECONDS if self._refused else limits.CLIENT_SECONDS)

    def data_received(self, data: bytes) -> None:
        if not self._refused:
            super().data_received(data)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        kept_alive = not (self._stopping or self.transport.is_closing())
        self._wait(limits.CLIENT_SECONDS + self.timeout_keep_alive * kept_alive)

    def shutdown(self) -> None:
        super().shutdown()
        self._stopping = True
        self._wait(limits.CLIENT_SECONDS)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._timer:
            self._timer.cancel()

    def _wait(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(seconds, self._expire)

    def _expire(self) -> None:
        if self.cycle and not self.cycle.response_complete and not self.flow.write_paused:
            self._wait(limits.CLIENT_SECONDS)  # it is the client who waits; a body has a deadline of its own
        else:
            self.transport.abort()
