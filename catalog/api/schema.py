"""The schema, and how an operation runs: a query on one thread, with one session."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from typing import Any, cast

import strawberry
from graphql import GraphQLError
from strawberry.http import GraphQLHTTPResponse, process_result
from strawberry.schema.config import StrawberryConfig
from strawberry.schema.exceptions import CannotGetOperationTypeError, InvalidOperationTypeError
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.types import ExecutionResult
from strawberry.types.graphql import OperationType as AllowedType

from catalog.api.admission import Admission, is_subscription
from catalog.api.context import Context, Service
from catalog.api.errors import for_client
from catalog.api.graph.roots import Query, Subscription
from catalog.api.graph.scalars import POSITION_SCALAR, Position
from catalog.model.errors import LimitExceeded, OpcatError
from catalog.runtime.pacing import Overloaded, pace, paced


class RequestError(ExecutionResult):
    """The result of a request that was refused before any field ran."""


def response_body(result: ExecutionResult) -> GraphQLHTTPResponse:
    body = process_result(result)
    if isinstance(result, RequestError):
        del body["data"]
    return body


class PacedExecution(StrawberryGraphQLCoreExecutionContext):
    def execute_field(self, *arguments: Any, **options: Any) -> Any:
        pace()
        return super().execute_field(*arguments, **options)


class CatalogSchema(strawberry.Schema):
    def answer(
        self,
        service: Service,
        query: str | None,
        variables: dict[str, Any] | None = None,
        operation_name: str | None = None,
    ) -> ExecutionResult:
        """Runs a query. Every failure comes back in `errors`.

        Resolvers are plain functions that block on the database: async ones cost ten times as much.
        """
        most_bytes = service.limits.answer_bytes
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
        if result.data is None and not any(error.path for error in result.errors or ()):
            result = RequestError(None, result.errors)
        if _size([result.data, *(e.message for e in result.errors or ())]) > most_bytes:
            too_long = f"the answer is past the limit of {most_bytes:,} bytes; ask for less"
            result = _failure(LimitExceeded(too_long))
        return _for_client(service, result)

    async def subscribes(self, service: Service, query: object, name: str | None) -> bool:
        if not isinstance(query, str) or "subscription" not in query:
            return False
        decide = partial(is_subscription, self._schema, query, name, service.limits)
        return await service.lanes.run(object(), decide)

    async def stream(self, query: str | None, *_: Any, **request: Any) -> AsyncGenerator[Any, None]:
        """Over WebSocket and SSE, which carry queries as well as subscriptions."""
        service: Service = request["context_value"].service
        variables, name = request.get("variable_values"), request.get("operation_name")
        subscribe = partial(super().stream, query, **request)

        async def results() -> AsyncGenerator[Any, None]:
            try:
                if not await self.subscribes(service, query, name):
                    work = partial(self.answer, service, query, variables, name)
                    yield await service.lanes.run(object(), work)
                    return
            except Overloaded as error:
                yield _for_client(service, _failure(error))
                return
            async with aclosing(await subscribe()) as stream:
                async for result in stream:
                    yield _for_client(service, cast(ExecutionResult, result))

        return results()

    def process_errors(self, errors: list[GraphQLError], execution_context: Any = None) -> None:
        """`for_client` logs what is worth logging."""


def _size(answer: object) -> int:
    """About its bytes as JSON. In memory it can be far smaller, where one text is used often."""
    size, pending = 0, [answer]
    while pending:
        pace()
        value = pending.pop()
        if isinstance(value, str):
            size += len(value) if value.isascii() else len(value.encode("unicode_escape"))
        elif isinstance(value, dict):
            size += sum(map(len, value))
            pending += value.values()
        elif isinstance(value, list):
            pending += value
    return size


def _failure(error: OpcatError) -> ExecutionResult:
    return ExecutionResult(None, [GraphQLError(str(error), original_error=error)])


def _refusal(message: str) -> ExecutionResult:
    return RequestError(None, [GraphQLError(message)])


def _for_client(service: Service, result: ExecutionResult) -> ExecutionResult:
    if result.errors:
        result.errors = [
            for_client(each, service.catalog.database) for each in paced(result.errors)
        ]
    return result


schema = CatalogSchema(
    Query,
    subscription=Subscription,
    extensions=[Admission],
    execution_context_class=PacedExecution,
    config=StrawberryConfig(scalar_map={Position: POSITION_SCALAR}),
)
