"""The schema, and how an operation runs: a query on one thread, with one session."""

import asyncio
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from functools import partial
from typing import Any, cast

import strawberry
from graphql import GraphQLError, OperationType, get_operation_ast
from strawberry.extensions import ValidationCache
from strawberry.schema.config import StrawberryConfig
from strawberry.schema.exceptions import CannotGetOperationTypeError, InvalidOperationTypeError
from strawberry.types import ExecutionResult
from strawberry.types.graphql import OperationType as AllowedType

from catalog.api.admission import Admission, parse_document
from catalog.api.context import Context, Service
from catalog.api.errors import for_client
from catalog.api.graph.roots import Query, Subscription
from catalog.api.graph.scalars import POSITION_SCALAR, Position
from catalog.model.errors import OpcatError
from catalog.store.db.dialects import POOL_SIZE

# Resolvers are plain functions that block on the database: async ones cost ten times as much.
_QUERY_THREADS = ThreadPoolExecutor(POOL_SIZE, "query")


class CatalogSchema(strawberry.Schema):
    def answer(
        self,
        service: Service,
        query: str | None,
        variables: dict[str, Any] | None = None,
        operation_name: str | None = None,
    ) -> ExecutionResult:
        """Runs a query. Every failure comes back in `errors`."""
        if not query or not isinstance(query, str):
            return _for_client(service, _refusal("the request has no query"))
        with service.catalog.session() as session:
            try:
                context = Context(service, session)
                result = self.execute_sync(
                    query, variables, context, None, operation_name, [AllowedType.QUERY]
                )
            except CannotGetOperationTypeError as error:
                result = _refusal(error.as_http_error_reason())
            except InvalidOperationTypeError:
                result = _refusal("the API only reads, and a subscription needs WebSocket or SSE")
        return _for_client(service, result)

    async def execute(self, query: str | None, *_: Any, **request: Any) -> ExecutionResult:
        variables, name = request.get("variable_values"), request.get("operation_name")
        work = partial(self.answer, request["context_value"].service, query, variables, name)
        return await asyncio.get_running_loop().run_in_executor(_QUERY_THREADS, work)

    async def stream(self, query: str | None, *_: Any, **request: Any) -> AsyncGenerator[Any, None]:
        """Over WebSocket and SSE, which carry queries as well as subscriptions."""
        service: Service = request["context_value"].service
        subscribe = partial(super().stream, query, **request)

        async def results() -> AsyncGenerator[Any, None]:
            if not _is_subscription(service, query, request.get("operation_name")):
                yield await self.execute(query, **request)
                return
            async with aclosing(await subscribe()) as stream:
                async for result in stream:
                    yield _for_client(service, cast(ExecutionResult, result))

        return results()

    def process_errors(self, errors: list[GraphQLError], execution_context: Any = None) -> None:
        """`for_client` logs what is worth logging."""


def _is_subscription(service: Service, query: object, operation_name: str | None) -> bool:
    if not isinstance(query, str):
        return False
    try:
        operation = get_operation_ast(parse_document(query, service.limits.tokens), operation_name)
    except (GraphQLError, OpcatError):
        return False
    return operation is not None and operation.operation is OperationType.SUBSCRIPTION


def _refusal(message: str) -> ExecutionResult:
    return ExecutionResult(None, [GraphQLError(message)])


def _for_client(service: Service, result: ExecutionResult) -> ExecutionResult:
    if result.errors:
        result.errors = [for_client(error, service.catalog.database) for error in result.errors]
    return result


schema = CatalogSchema(
    Query,
    subscription=Subscription,
    extensions=[Admission, ValidationCache],
    config=StrawberryConfig(scalar_map={Position: POSITION_SCALAR}),
)
