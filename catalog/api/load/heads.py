"""Limits on a request's line and headers, on which uvicorn's fast parser sets none."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_MOST_BYTES = 200_000
_MOST_SECONDS = 30


class BoundedHeads(HttpToolsProtocol):
    _head_bytes: int | None = 0
    """None while a body is being read."""
    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_clock()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_clock()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            self._start_clock()
        super().data_received(data)
        if (self._head_bytes or 0) > _MOST_BYTES and not self.transport.is_closing():
            self.send_400_response("The address or the headers are too long.")

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        self._stop_clock()
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def _start_clock(self) -> None:
        self._deadline = self._deadline or self.loop.call_later(_MOST_SECONDS, self.transport.close)

    def _stop_clock(self) -> None:
        if self._deadline:
            self._deadline.cancel()
            self._deadline = None
