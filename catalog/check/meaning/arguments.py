"""What the code shows of a call's arguments."""

import ast
from typing import NamedTuple

from catalog.check.code.terms import Binding, Called, Constant, Operation, Term, Variable
from catalog.model.ops.binding import Call

_DISPLAYS: dict[object, str] = {ast.List: "list", ast.Tuple: "tuple", ast.JoinedStr: "str"}


class Arguments(NamedTuple):
    call: Call
    """Those that are written out."""
    more_positional: bool = False
    more_keywords: bool = False
    types: tuple[str | None, ...] = ()
    """The class of each literal among them, positional ones first."""

    @property
    def whole(self) -> bool:
        return not (self.more_positional or self.more_keywords)


def arguments_of(call: Called) -> Arguments:
    given = (*call.positional, *call.keywords.values())
    return Arguments(
        Call(len(call.positional), tuple(call.keywords)),
        call.more_positional,
        call.more_keywords,
        # Unpacked positional arguments hide the places of the others.
        () if call.more_positional else tuple(map(literal_type, given)),
    )


def literal_type(term: Term) -> str | None:
    match term:
        case Constant(value) | Variable([Binding(Constant(value))]):
            return type(value).__name__
        case Operation(operator) | Variable([Binding(Operation(operator))]):
            return _DISPLAYS.get(operator)
    return None


def is_literal(term: Term) -> bool:
    if isinstance(term, Operation) and term.operator in _DISPLAYS and not term.altered:
        return all(map(is_literal, term.operands))
    return isinstance(term, Constant)
