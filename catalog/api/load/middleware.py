"""Middleware that bounds open requests, their bodies and their time, and cancels abandoned ones."""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from catalog.api.context import Service
from catalog.api.load.lanes import BUSY, SHORT_OF_MEMORY
from catalog.api.responses import overloaded_response
from catalog.runtime.pacing import Overloaded
from catalog.web.failures import too_long_page

_SMALL_BODY = 2000
_PIECE = 65_536
_TRY_AGAIN_LATER = 1013


class LimitRequests:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._limits = service.limits
        self._memory = service.lanes.memory
        self._open = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_http = scope["type"] == "http"
        if scope["type"] == "lifespan" or scope["path"] == "/healthz":
            await self._app(scope, receive, send)
        elif self._open < self._limits.open_requests:
            self._open += 1
            try:
                await (self._serve_http if is_http else self._app)(scope, receive, send)
            finally:
                self._open -= 1
        elif is_http:
            await _overloaded(scope, Overloaded(BUSY))(scope, receive, send)
        else:
            await send({"type": "websocket.close", "code": _TRY_AGAIN_LATER})

    async def _serve_http(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            async with asyncio.timeout(self._limits.seconds):
                body = await self._body(receive)
        except TimeoutError:
            late = PlainTextResponse("The body came too slowly.", 408, {"Connection": "close"})
            await late(scope, receive, send)
            return
        except Overloaded as error:
            await _overloaded(scope, error)(scope, receive, send)
            return
        if body is None:
            return
        if len(body) > self._limits.body_bytes:
            await _too_long(scope["path"], self._limits.body_bytes)(scope, receive, send)
            return
        unread = [{"type": "http.request", "body": body}]
        ended = asyncio.ensure_future(receive())  # After the body, only a disconnect can come.

        async def replay() -> Message:
            return unread.pop() if unread else await asyncio.shield(ended)

        async def send_in_time(message: Message) -> None:
            async with asyncio.timeout(self._limits.seconds):
                await _send_in_pieces(send, message)

        answering = asyncio.ensure_future(self._app(scope, replay, send_in_time))
        try:
            await asyncio.wait([answering, ended], return_when=asyncio.FIRST_COMPLETED)
        finally:
            ended.cancel()
            answering.cancel()
        with suppress(asyncio.CancelledError, TimeoutError):
            await answering

    async def _body(self, receive: Receive) -> bytes | None:
        """None if the client left. Past the limit, only its start."""
        body = bytearray()
        while (message := await receive())["type"] == "http.request":
            body += message.get("body", b"")
            if len(body) > _SMALL_BODY and self._memory.is_short():
                raise Overloaded(SHORT_OF_MEMORY)
            if not message.get("more_body") or len(body) > self._limits.body_bytes:
                return bytes(body)
        return None


def _overloaded(scope: Scope, error: Overloaded) -> Response:
    return overloaded_response(error, Headers(scope=scope).get("accept", ""))


def _too_long(path: str, most_bytes: int) -> Response:
    if path == "/graphql":
        return PlainTextResponse(f"A request's body may have {most_bytes:,} bytes.", 413)
    return too_long_page(most_bytes)


async def _send_in_pieces(send: Send, message: Message) -> None:
    """Given a whole body, uvicorn would copy it and keep it for as long as it goes unread."""
    body = message.get("body", b"")
    if len(body) <= _PIECE:
        await send(message)
        return
    for start in range(0, len(body), _PIECE):
        more = start + _PIECE < len(body) or message.get("more_body", False)
        await send({**message, "body": body[start : start + _PIECE], "more_body": more})
