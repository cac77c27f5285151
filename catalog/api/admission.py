"""Parsing, validating and measuring a request before it runs."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from graphql import DocumentNode, GraphQLSyntaxError, TokenKind, get_operation_ast, parse
from strawberry.extensions import SchemaExtension

from catalog.api.context import Caller, Context, Service
from catalog.api.limits import enforce
from catalog.model.errors import BadInput, LimitExceeded

_NUL = "a NUL character cannot be part of any name or argument"


@lru_cache(maxsize=256)
def parse_document(query: str, most_tokens: int) -> DocumentNode:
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
        request.graphql_document = parse_document(request.query or "", self._service.limits.tokens)
        yield

    def on_execute(self) -> Iterator[None]:
        request = self.execution_context
        document, variables = request.graphql_document, request.variables or {}
        if _has_nul(variables):
            raise BadInput(_NUL)
        if document and (operation := get_operation_ast(document, request.operation_name)):
            enforce(self._service.limits, request.schema._schema, document, operation, variables)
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
