"""The parameters of a snapshot file, which may be written as in Python."""

import ast
import warnings
from collections.abc import Sequence

from msgspec import UNSET

from catalog.model.ops.signature import Parameter, ParameterKind
from ingest.readers.documents.text import quoted
from ingest.readers.snapshots.layout import ParameterLayout, recast

_ORDER = {kind: position for position, kind in enumerate(ParameterKind)}
_STARRED = {1: ParameterKind.VAR_POSITIONAL, 2: ParameterKind.VAR_KEYWORD}


class ImpossibleSignature(ValueError):
    """No function could have these parameters."""


def read_parameters(written: Sequence[str | ParameterLayout]) -> tuple[Parameter, ...]:
    parameters: list[Parameter] = []
    kind = ParameterKind.POSITIONAL_OR_KEYWORD
    for item in written:
        if item in ("*", "/") and kind is ParameterKind.KEYWORD_ONLY:
            raise ImpossibleSignature(f'"{item}" cannot follow "*"')
        if item == "*":
            kind = ParameterKind.KEYWORD_ONLY
        elif item == "/":
            if not all(each.positional for each in parameters):
                raise ImpossibleSignature('"/" can only follow positional parameters')
            parameters = [each.changed(kind=ParameterKind.POSITIONAL_ONLY) for each in parameters]
        else:
            parameter = (
                _from_text(item, kind) if isinstance(item, str) else _from_object(item, kind)
            )
            parameters.append(parameter)
            if parameter.kind is ParameterKind.VAR_POSITIONAL:
                kind = ParameterKind.KEYWORD_ONLY
    _check(parameters)
    return tuple(parameters)


def write_parameter(parameter: Parameter) -> ParameterLayout:
    return recast(
        parameter,
        ParameterLayout,
        kind=None if parameter.kind is ParameterKind.POSITIONAL_OR_KEYWORD else parameter.kind,
        default=UNSET if parameter.default is None else parameter.default,
    )


def _from_object(item: ParameterLayout, kind: ParameterKind) -> Parameter:
    default = None if item.default is UNSET else str(item.default)
    return recast(item, Parameter, kind=item.kind or kind, default=default)


def _from_text(text: str, kind: ParameterKind) -> Parameter:
    declaration, equals, default = (part.strip() for part in text.partition("="))
    starred, _, type_ = (part.strip() for part in declaration.partition(":"))
    name = starred.removeprefix("*").removeprefix("*")
    if not name.isidentifier() or (equals and not default):
        raise ImpossibleSignature(f'{quoted(text)} is not of the form "name: type = default"')
    kind = _STARRED.get(len(starred) - len(name), kind)
    return Parameter(name, kind, _normalised(default) if equals else None, type_ or None)


def _normalised(default: str) -> str:
    """One spelling for a Python literal. Another language's text stays as it is."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(default, mode="eval")
        ast.literal_eval(tree)
        return ast.unparse(tree)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return default


def _check(parameters: Sequence[Parameter]) -> None:
    names = set()
    previous = None
    for parameter in parameters:
        if parameter.name in names:
            raise ImpossibleSignature(f"two parameters are named {quoted(parameter.name)}")
        if parameter.variadic and parameter.default is not None:
            raise ImpossibleSignature(f"{quoted(parameter.name)} is variadic, yet has a default")
        if previous and _ORDER[parameter.kind] < _ORDER[previous.kind] + previous.variadic:
            raise ImpossibleSignature(
                f"{quoted(parameter.name)} ({parameter.kind}) cannot follow "
                f"{quoted(previous.name)} ({previous.kind})"
            )
        names.add(parameter.name)
        previous = parameter
