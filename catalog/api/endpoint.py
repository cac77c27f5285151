"""/graphql: queries over HTTP, subscriptions over WebSocket and SSE, and the page for a browser."""

import json
from collections.abc import Sequence
from functools import partial
from types import MappingProxyType
from typing import Any

from cross_web import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.websockets import WebSocket
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.http import GraphQLHTTPResponse, GraphQLRequestData
from strawberry.http.streaming import SSETransport
from strawberry.subscriptions import GRAPHQL_SSE_PROTOCOL, GRAPHQL_TRANSPORT_WS_PROTOCOL
from strawberry.types import ExecutionResult

from catalog.api.access import grants
from catalog.api.console.page import console_page
from catalog.api.context import Caller, Service
from catalog.api.metrics import Metrics
from catalog.api.responses import (
    JSON,
    error_response,
    json_response,
    media_type,
    names_json,
    overloaded_response,
)
from catalog.api.schema import RequestError, response_body, schema
from catalog.model.errors import BadInput, LimitExceeded
from catalog.runtime.pacing import Overloaded
from catalog.web.failures import failure_page

_SERVER_FAULTS = {"INTERNAL": 500, "UNAVAILABLE": 503}
_OPTIONAL = ("variables", "extensions", "operationName")


class _EventStream(SSETransport):
    """With bare line feeds, the only line ends that urql reads."""

    def encode_event(self, event: str, data: str | None = None) -> str:
        return f"event: {event}\ndata: {data}\n\n" if data else f"event: {event}\ndata:\n\n"

    def encode_comment(self, comment: str) -> str:
        return f": {comment}\n\n"


class Endpoint(GraphQL[Caller, None]):
    stream_transport_classes_by_protocol = MappingProxyType({GRAPHQL_SSE_PROTOCOL: _EventStream})

    def __init__(
        self, service: Service, metrics: Metrics, token: str | None, origins: Sequence[str]
    ) -> None:
        super().__init__(
            schema,
            subscription_protocols=[GRAPHQL_TRANSPORT_WS_PROTOCOL, GRAPHQL_SSE_PROTOCOL],
            allowed_origins=origins,
        )
        self._service = service
        self._metrics = metrics
        self._token = token

    async def run(self, request: Any, *arguments: Any, **options: Any) -> Any:
        """Strawberry would stream whenever Accept allows it, and encode once for each client."""
        if isinstance(request, Request):
            adapter, accept = self.request_adapter_class(request), request.headers.get("accept", "")
            if not self.is_request_allowed(adapter):
                return _refusal(accept, 405, "Use GET or POST.", {"Allow": "GET, POST"})
            if not self.should_render_graphql_ide(adapter):
                try:
                    data = await self.parse_http_body(adapter)
                    if not await self._wants_stream(accept, data):
                        return await self._answer(request, accept, data)
                except HTTPException as error:
                    return _refusal(accept, error.status_code, error.reason)
                except Overloaded as error:
                    self._count([error.code])
                    return overloaded_response(error, accept)
        return await super().run(request, *arguments, **options)

    async def _wants_stream(self, accept: str, data: GraphQLRequestData) -> bool:
        if data.protocol == "http":
            return False
        if not names_json(accept):
            return True
        return await schema.subscribes(self._service, data.query, data.operation_name)

    async def _answer(self, request: Request, accept: str, data: GraphQLRequestData) -> Response:
        def work() -> tuple[bytes, list[str], bool]:
            result = schema.answer(self._service, data.query, data.variables, data.operation_name)
            body = self.encode_json_string(response_body(result)).encode()
            return body, _codes(result), isinstance(result, RequestError)

        key = (request.method, request.scope["query_string"], await request.body())
        body, codes, refused = await self._service.lanes.run(key, work)
        self._count(codes)
        # Clients of plain JSON take any other status for a failure of the transport.
        if refused and media_type(accept) != JSON:
            return json_response(accept, body, _SERVER_FAULTS.get(codes[0], 400))
        return json_response(accept, body)

    def _count(self, codes: list[str]) -> None:
        for code in codes:
            self._metrics.errors.labels(code).inc()

    async def get_context(
        self, request: Request | WebSocket, response: Response | WebSocket
    ) -> Caller:
        return Caller(self._service, request.headers.get("authorization"))

    async def on_ws_connect(self, context: Caller) -> None:
        parameters = context.connection_params or {}
        offered = [value for key, value in parameters.items() if key.lower() == "authorization"]
        if self._token and not any(
            grants(self._token, o) for o in [context.authorization, *offered]
        ):
            raise ConnectionRejectionError

    def decode_json(self, data: str | bytes) -> object:
        """Strawberry expects an object, and only JSON's own kind of error."""
        try:
            value = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise json.JSONDecodeError("not JSON", "", 0) from error
        if not isinstance(value, dict):
            raise json.JSONDecodeError("not an object", "", 0)
        return value

    def parse_query_params(self, params: Any) -> dict[str, Any]:
        """Clients write what they lack as `null`, or as nothing."""
        absent = {name for name in _OPTIONAL if params.get(name) in ("", "null")}
        return super().parse_query_params({k: v for k, v in params.items() if k not in absent})

    async def parse_http_body(self, request: Any) -> GraphQLRequestData:
        sent = (request.content_type or "").partition(";")[0].strip().lower()
        if request.method == "POST" and sent != JSON:
            raise HTTPException(415, f"Send the request as {JSON}.")
        data = await super().parse_http_body(request)
        if isinstance(data, list) or not isinstance(data.operation_name, str | None):
            raise HTTPException(400, "`operationName` must be a string or null.")
        if not data.query:
            raise HTTPException(400, "No GraphQL query found in the request.")
        if len(data.query) > (most := self._service.limits.query_characters):
            raise HTTPException(413, f"A query may have {most:,} characters; use variables.")
        return data

    async def process_result(
        self, request: Request, result: ExecutionResult
    ) -> GraphQLHTTPResponse:
        self._count(_codes(result))
        return response_body(result)

    async def render_graphql_ide(self, request: Request) -> Response:
        if request.query_params.get("ide") == "graphiql":
            framing = {"Content-Security-Policy": "frame-ancestors 'none'"}
            return HTMLResponse(self.graphql_ide_html, headers=framing)
        make = partial(console_page, self._service, request.query_params)
        try:
            return await self._service.lanes.run(object(), make)
        except Overloaded as error:
            return failure_page(error)


def _refusal(
    accept: str, status: int, message: str, headers: dict[str, str] | None = None
) -> Response:
    if media_type(accept) == JSON:
        return PlainTextResponse(message, status, headers)
    code = LimitExceeded.code if status == 413 else BadInput.code
    return error_response(accept, message, code, status, headers)


def _codes(result: ExecutionResult) -> list[str]:
    return [str((error.extensions or {}).get("code")) for error in result.errors or ()]
