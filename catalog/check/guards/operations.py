"""Evaluating operators, displays, and calls of what the user's code does not define."""

import ast
from collections.abc import Sequence

from packaging.version import Version

from catalog.check.code.terms import Operation, Term
from catalog.check.guards import library
from catalog.check.guards.probes import Evaluator, Members
from catalog.check.guards.values import (
    COLLECTIONS,
    UNKNOWN,
    GuardValue,
    agreed,
    bounded,
    negated,
    unknown,
)
from catalog.compat.reference import Reference

_MOST_OPERANDS = 100
_PYTHONS = ((3, 6, 0), (3, 99, 0))
"""The range that any of the frameworks runs on."""


def operate(evaluator: Evaluator, term: Operation) -> GuardValue:
    kind = None if term.altered else term.operator
    if kind in (ast.And, ast.Or):
        return _short_circuit(evaluator, term.operands, ends_on=kind is ast.Or)
    if len(term.operands) > _MOST_OPERANDS:
        return UNKNOWN
    values = [evaluator.value(each) for each in term.operands]
    match kind, values:
        case ast.Not, [operand]:
            return negated(evaluator.truth_of(operand))
        case ast.Set, _:
            return library.applied(lambda *items: frozenset(items), values, {})
        case ast.Tuple | ast.List | ast.Dict, _:
            return _display(kind, values)
        case ast.Is | ast.IsNot, [left, right]:
            same = _is(evaluator, left, right)
            return same if kind is ast.Is else negated(same)
        case ast.In | ast.NotIn, [name, GuardValue(Members() as members)]:
            there = evaluator.probes.contains(members, name)
            return there if kind is ast.In else negated(there)
        case ast.In | ast.NotIn, [item, table] if type(table.data) is dict:
            values = [item, GuardValue(list(table.data), table.by_release)]
        case ast.Subscript, [owner, _] if type(owner.data) in (tuple, list, dict):
            return library.applied(library.OPERATORS[kind], values, {}, skip=1)
        case ast.Lt | ast.LtE | ast.Gt | ast.GtE, [
            GuardValue(Reference(("sys", "version_info"))),
            bound,
        ]:
            compare = library.OPERATORS[kind]
            return agreed([library.applied(compare, [GuardValue(e), bound], {}) for e in _PYTHONS])
    function = library.OPERATORS.get(kind)
    return library.applied(function, values, {}) if function else unknown(*values)


def _short_circuit(evaluator: Evaluator, operands: Sequence[Term], *, ends_on: bool) -> GuardValue:
    """Evaluate `and` or `or`. A known guard that does not decide leaves no trace in it."""
    passed: list[GuardValue] = []
    unsure: list[GuardValue] = []
    for operand in operands:
        value = evaluator.value(operand)
        truth = evaluator.truth_of(value)
        if truth.data is ends_on:
            return truth if unsure else value.given(*passed)
        (passed if truth.known else unsure).append(truth)
    return unknown(*unsure) if unsure else value.given(*passed)


def _display(kind: object, values: Sequence[GuardValue]) -> GuardValue:
    """Build a tuple, list or dict. Unless all its items are plain, each stays a GuardValue."""
    plain = all(library.is_plain(each.data) for each in values)
    items = [each.data if plain else each for each in values]
    causes = values if plain else ()
    if kind is not ast.Dict:
        return bounded(tuple(items) if kind is ast.Tuple else items, *causes)
    keys = [each.data for each in values[::2]]
    if not all(isinstance(each, str | int) for each in keys):
        return unknown(*values)
    return bounded(dict(zip(keys, items[1::2], strict=True)), *causes)


def _is(evaluator: Evaluator, left: GuardValue, right: GuardValue) -> GuardValue:
    if isinstance(left.data, Reference):
        truth = evaluator.truth_of(left)
        return negated(truth) if right.data is None else unknown(left, right)
    if left.known and (right.data is None or isinstance(right.data, bool)):
        return GuardValue(left.data is right.data).given(GuardValue(None, left.by_release), right)
    return unknown(left, right)


def foreign_call(
    evaluator: Evaluator,
    function: GuardValue,
    given: Sequence[GuardValue],
    named: dict[str, GuardValue],
) -> GuardValue:
    callee: Reference = function.data
    if probed := evaluator.probes.call(callee, given):
        return probed
    match callee.names, given:
        case ("map",), [mapped, items] if type(items.data) in COLLECTIONS:
            values = [
                each if isinstance(each, GuardValue) else GuardValue(each) for each in items.data
            ]
            results = [evaluator.called(mapped, [each.given(items)], {}) for each in values]
            return _display(ast.List, results)
        case ("bool",), [subject]:
            return evaluator.truth_of(subject)
        case ("isinstance",), [subject, GuardValue(Reference(names))] if library.is_plain(
            subject.data
        ):
            kind = Version if names[-1] == "Version" else library.TYPES.get(".".join(names))
            return GuardValue(isinstance(subject.data, kind)) if kind else UNKNOWN
    if known := library.function_at(callee.names):
        return library.applied(known, given, named)
    if evaluator.resolver.is_framework(callee):
        # What a framework computes is data, whatever guard chose the function or its options.
        return UNKNOWN
    for package in evaluator.resolver.results.packages:
        if callee.names[-1] == f"is_{package}_available":
            there = evaluator.probes.installation.has(Reference((package,)))
            return there if there.known else unknown(there)
    return unknown(function, *given, *named.values())
