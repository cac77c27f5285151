"""What the code shows of a call's arguments."""

import ast

from catalog.check.code.terms import Binding, Called, Constant, Operation, Term, Variable
from catalog.compat.reference import Arguments

_DISPLAYS: dict[object, str] = {ast.List: "list", ast.Tuple: "tuple", ast.JoinedStr: "str"}


def arguments_of(call: Called) -> Arguments:
    positional = tuple(map(literal_type, call.positional))
    keywords = tuple((name, literal_type(each)) for name, each in call.keywords.items())
    arguments = Arguments(positional, keywords, call.more_positional, call.more_keywords)
    # Unpacked positional arguments hide the places of the others.
    return arguments.untyped() if call.more_positional else arguments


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
