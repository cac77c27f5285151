"""/graphql: queries over HTTP, subscriptions over WebSocket and SSE, and GraphiQL."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files
from types import MappingProxyType
from typing import Any

from cross_web import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.websockets import WebSocket
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.http import GraphQLHTTPResponse, GraphQLRequestData, process_result
from strawberry.http.streaming import SSETransport
from strawberry.subscriptions import GRAPHQL_SSE_PROTOCOL, GRAPHQL_TRANSPORT_WS_PROTOCOL
from strawberry.types import ExecutionResult

from catalog.api.access import grants
from catalog.api.context import Caller, Service
from catalog.api.load.attending import overloaded_response
from catalog.api.metrics import Metrics
from catalog.api.schema import schema
from catalog.runtime.pacing import Overloaded

_JSON = re.compile(r"application/([\w-]+\+)?json\b")
_REFUSED = re.compile(r";q=0(\.0*)?(;|$)")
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
            adapter = self.request_adapter_class(request)
            if self.is_request_allowed(adapter) and not self.should_render_graphql_ide(adapter):
                data = await self.parse_http_body(adapter)
                try:
                    if not await self._wants_stream(request, data):
                        return await self._answer(request, data)
                except Overloaded as error:
                    self._count([error.code])
                    return overloaded_response(error)
        return await super().run(request, *arguments, **options)

    async def _wants_stream(self, request: Request, data: GraphQLRequestData) -> bool:
        if data.protocol == "http":
            return False
        offers = request.headers["accept"].lower().replace(" ", "").split(",")
        if not any(_JSON.match(offer) and not _REFUSED.search(offer) for offer in offers):
            return True
        return await schema.subscribes(self._service, data.query, data.operation_name)

    async def _answer(self, request: Request, data: GraphQLRequestData) -> Response:
        def work() -> tuple[bytes, list[str]]:
            result = schema.answer(self._service, data.query, data.variables, data.operation_name)
            return self.encode_json_string(process_result(result)).encode(), _codes(result)

        key = (request.method, request.scope["query_string"], await request.body())
        body, codes = await self._service.lanes.run(key, work)
        self._count(codes)
        return Response(body, media_type="application/json")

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
        return await super().process_result(request, result)

    async def render_graphql_ide(self, request: Request) -> Response:
        examples = json.dumps(files("catalog.api").joinpath("examples.graphql").read_text())
        page = re.sub(
            r"(?s)(const EXAMPLE_QUERY = )`.*?`;",
            lambda found: f"{found[1]}{examples};",
            self.graphql_ide_html,
        )
        return HTMLResponse(page, headers={"Content-Security-Policy": "frame-ancestors 'none'"})


def _codes(result: ExecutionResult) -> list[str]:
    return [str((error.extensions or {}).get("code")) for error in result.errors or ()]
