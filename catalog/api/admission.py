"""Parsing, validating and measuring a request before it runs."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from graphql import (
    DocumentNode,
    GraphQLError,
    GraphQLSchema,
    GraphQLSyntaxError,
    OperationType,
    TokenKind,
    get_operation_ast,
    parse,
    specified_rules,
)
from strawberry.extensions import SchemaExtension
from strawberry.schema.schema import validate_document

from catalog.api.context import Caller, Context, Service
from catalog.api.limits import COSTLY, Limits, enforce
from catalog.api.load.lanes import declare_costly
from catalog.model.errors import BadInput, LimitExceeded, OpcatError
from catalog.query.loading.memo import SharedCache

_NUL = "a NUL character cannot be part of any name or argument"


class Examined(NamedTuple):
    document: DocumentNode
    errors: list[GraphQLError]
    weight: int
    """About its kilobytes of memory."""


_EXAMINED: SharedCache[str, Examined] = SharedCache(30_000, lambda each: each.weight)


def examine(schema: GraphQLSchema, query: str, limits: Limits) -> Examined:
    def parse_and_validate() -> Examined:
        document = _parse(query, limits.tokens)
        errors = validate_document(schema, document, tuple(specified_rules))
        return Examined(document, errors, document.token_count + len(query) // 100 + len(errors))

    return _EXAMINED.obtain(query, parse_and_validate)


def is_subscription(schema: GraphQLSchema, query: str, name: str | None, limits: Limits) -> bool:
    try:
        operation = get_operation_ast(examine(schema, query, limits).document, name)
    except (GraphQLError, OpcatError):
        return False
    return operation is not None and operation.operation is OperationType.SUBSCRIPTION


def _parse(query: str, most_tokens: int) -> DocumentNode:
    try:
        document = parse(query, max_tokens=most_tokens)
    except GraphQLSyntaxError as error:
        if f"{most_tokens} tokens" in error.message:
            raise LimitExceeded(f"the query is past the limit of {most_tokens} tokens") from None
        if "too deeply" in error.message:
            raise LimitExceeded("the query's depth is far past the limit") from None
        raise
    token = document.loc.start_token if document.loc else None
    while token:
        if token.kind in (TokenKind.STRING, TokenKind.BLOCK_STRING) and "\0" in (token.value or ""):
            raise BadInput(_NUL)
        token = token.next
    return document


class Admission(SchemaExtension):
    @property
    def _service(self) -> Service:
        context: Context | Caller = self.execution_context.context
        return context.service

    def on_parse(self) -> Iterator[None]:
        request = self.execution_context
        self._examined = examine(request.schema._schema, request.query or "", self._service.limits)
        request.graphql_document = document = self._examined.document
        operations = [each for each in document.definitions if each.kind == "operation_definition"]
        # Strawberry would run the first, which `operation_name` falls back to.
        if len(operations) > 1 and request._provided_operation_name is None:
            raise BadInput("the query has several operations; give the name of the one to run")
        yield

    def on_validate(self) -> Iterator[None]:
        self.execution_context.pre_execution_errors = self._examined.errors
        yield

    def on_execute(self) -> Iterator[None]:
        request = self.execution_context
        document, variables = request.graphql_document, request.variables or {}
        if _has_nul(variables):
            raise BadInput(_NUL)
        if document and (operation := get_operation_ast(document, request.operation_name)):
            limits, schema = self._service.limits, request.schema._schema
            if enforce(limits, schema, document, operation, variables) >= COSTLY:
                declare_costly()
        yield


def _has_nul(variables: Mapping[str, Any]) -> bool:
    pending: list[Any] = [variables]
    while pending:
        value = pending.pop()
        if isinstance(value, str) and "\0" in value:
            return True
        if isinstance(value, Mapping | list):
            pending += value.values() if isinstance(value, Mapping) else value
    return False
