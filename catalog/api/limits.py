"""How much one request may ask for, judged from its document before anything runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLField,
    GraphQLObjectType,
    GraphQLSchema,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionSetNode,
    get_named_type,
    get_nullable_type,
    is_list_type,
    value_from_ast_untyped,
)

from catalog.model.errors import LimitExceeded

MAX_PAGE = 1000
COSTLY = 10_000
"""From this cost on, a request lets cheaper ones go first."""
# Both tables name a field alone, or with its type where that matters.
# A list without `first` is as long as the catalog makes it, so its length is assumed.
_ASSUMED_LENGTHS = {
    "projects": 5,
    "releases": 30,
    "unknownIn": 30,
    "parameters": 10,
    "calledBy": 10,
    "Call.ops": 2,
    "types": 60,
    "fields": 15,
}
_OTHER_LISTS = 3
# Fields that read far more than they return.
_SURCHARGES = {
    "Query.changes": 100_000,
    "changes": 10_000,
    "changelog": 10_000,
    "search": 10_000,
    "explain": 10_000,
    "check": 10_000,
    "deprecatedOps": 5000,
    "ops": 500,
    "Call.ops": 10,
    "calledBy": 10,
    "Parameter.lifetime": 5,
}
_TEXT_ARGUMENTS = {"explain": "error", "check": "code"}
_CHARACTERS_PER_COST = 10


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 1_000_000
    query_characters: int = 100_000
    tokens: int = 2000
    depth: int = 20
    aliases: int = 100
    cost: int = 1_000_000
    answer_bytes: int = 50_000_000
    seconds: float = 30.0
    memory_bytes: int | None = None
    """Of the whole process, so only one that does nothing but serve can have it."""
    open_requests: int = 1000
    costly_waiting: int = 64
    subscribers: int = 200


class Demand(NamedTuple):
    cost: int = 0
    depth: int = 0
    aliases: int = 0


def enforce(
    limits: Limits,
    schema: GraphQLSchema,
    document: DocumentNode,
    operation: OperationDefinitionNode,
    variables: Mapping[str, Any],
) -> int:
    """Gives the cost. The document must be valid: its fields exist, its fragments form no cycle."""
    root = schema.get_root_type(operation.operation)
    if root is None:
        return 0
    defaults = {
        each.variable.name.value: value_from_ast_untyped(each.default_value)
        for each in operation.variable_definitions or ()
        if each.default_value
    }
    meter = _Meter(schema, document, {**defaults, **variables})
    demand = meter.selections(operation.selection_set, root, 1)
    if demand.depth > limits.depth:
        raise LimitExceeded(f"the query's depth is {demand.depth}; the limit is {limits.depth}")
    if demand.aliases > limits.aliases:
        raise LimitExceeded(
            f"the query has {demand.aliases} aliases; the limit is {limits.aliases}"
        )
    if demand.cost > limits.cost:
        raise LimitExceeded(
            f"the query's cost is {demand.cost:,}; the limit is {limits.cost:,}. Nested lists "
            "multiply: ask for smaller pages with `first`, or for fewer fields"
        )
    return demand.cost


class _Meter:
    def __init__(
        self, schema: GraphQLSchema, document: DocumentNode, variables: dict[str, Any]
    ) -> None:
        self._schema = schema
        self._variables = variables
        self._fragments = {
            each.name.value: each
            for each in document.definitions
            if isinstance(each, FragmentDefinitionNode)
        }
        # Without this, fragments that each use the next twice would take exponential time.
        self._measured: dict[tuple[str, int], Demand] = {}

    def selections(self, node: SelectionSetNode, parent: GraphQLObjectType, page: int) -> Demand:
        """`page` is the `first` of the connection that these selections belong to."""
        cost = depth = aliases = 0
        for selection in node.selections:
            if isinstance(selection, FieldNode):
                part = self._field(selection, parent, page)
            elif isinstance(selection, InlineFragmentNode):
                part = self.selections(selection.selection_set, parent, page)
            else:
                assert isinstance(selection, FragmentSpreadNode)
                part = self._fragment(selection.name.value, parent, page)
            cost, depth, aliases = cost + part.cost, max(depth, part.depth), aliases + part.aliases
        return Demand(cost, depth, aliases)

    def _fragment(self, name: str, parent: GraphQLObjectType, page: int) -> Demand:
        if (name, page) not in self._measured:
            node = self._fragments[name].selection_set
            self._measured[name, page] = self.selections(node, parent, page)
        return self._measured[name, page]

    def _field(self, node: FieldNode, parent: GraphQLObjectType, page: int) -> Demand:
        name, aliased = node.name.value, int(node.alias is not None)
        qualified = f"{parent.name}.{name}"
        own_cost = 1 + _SURCHARGES.get(qualified, _SURCHARGES.get(name, 0))
        if name in _TEXT_ARGUMENTS:
            text = self._argument(node, _TEXT_ARGUMENTS[name])
            own_cost += len(text) // _CHARACTERS_PER_COST if isinstance(text, str) else 0
        if node.selection_set is None:
            return Demand(own_cost, 1, aliased)
        field = self._schema.get_field(parent, name)
        assert field is not None
        child = get_named_type(field.type)
        assert isinstance(child, GraphQLObjectType)
        inner = self.selections(node.selection_set, child, self._first(node, field))
        length = 1
        if name in ("nodes", "edges"):
            length = page
        elif "names" in field.args:
            names = self._argument(node, "names")
            length = len(names) if isinstance(names, list) else 1
        elif is_list_type(get_nullable_type(field.type)):
            length = _ASSUMED_LENGTHS.get(qualified, _ASSUMED_LENGTHS.get(name, _OTHER_LISTS))
        return Demand(own_cost + length * inner.cost, 1 + inner.depth, aliased + inner.aliases)

    def _argument(self, node: FieldNode, name: str) -> object:
        given = (each.value for each in node.arguments or () if each.name.value == name)
        return next((value_from_ast_untyped(each, self._variables) for each in given), None)

    def _first(self, node: FieldNode, field: GraphQLField) -> int:
        if "first" not in field.args:
            return 1
        first = self._argument(node, "first")
        if not isinstance(first, int | float):
            first = field.args["first"].default_value
        if not 0 <= first <= MAX_PAGE:
            raise LimitExceeded(f"`first` must be from 0 to {MAX_PAGE}, not {first}")
        return int(first)
