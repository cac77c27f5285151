"""/graphql: queries over HTTP, subscriptions over WebSocket and SSE, and GraphiQL."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from cross_web import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.websockets import WebSocket
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.http import GraphQLHTTPResponse, GraphQLRequestData
from strawberry.subscriptions import GRAPHQL_SSE_PROTOCOL, GRAPHQL_TRANSPORT_WS_PROTOCOL
from strawberry.types import ExecutionResult

from catalog.api.access import grants
from catalog.api.context import Caller, Service
from catalog.api.metrics import Metrics
from catalog.api.schema import schema


class Endpoint(GraphQL[Caller, None]):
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

    async def parse_http_body(self, request: Any) -> GraphQLRequestData | list[GraphQLRequestData]:
        data = await super().parse_http_body(request)
        if isinstance(data, list) or not isinstance(data.operation_name, str | None):
            raise HTTPException(400, "`operationName` must be a string or null.")
        if not data.query:
            raise HTTPException(400, "No GraphQL query found in the request.")
        return data

    async def process_result(
        self, request: Request, result: ExecutionResult
    ) -> GraphQLHTTPResponse:
        for error in result.errors or ():
            self._metrics.errors.labels((error.extensions or {}).get("code")).inc()
        return await super().process_result(request, result)

    async def render_graphql_ide(self, request: Request) -> Response:
        examples = json.dumps(files("catalog.api").joinpath("examples.graphql").read_text())
        page = re.sub(
            r"(?s)(const EXAMPLE_QUERY = )`.*?`;",
            lambda found: f"{found[1]}{examples};",
            self.graphql_ide_html,
        )
        return HTMLResponse(page, headers={"Content-Security-Policy": "frame-ancestors 'none'"})
