"""Following an aclnn function's checks, to find the calls that can get past them on a chip.

Where a test cannot be decided both arms are taken, so a dtype that is left out is surely refused.
"""

import re
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

from tree_sitter import Node

from ingest.readers.cpp.syntax import declared, text_of
from ingest.readers.cpp.values import Unfollowable
from ingest.readers.frameworks.cann.aclnn.dtypes.conditions import (
    Allowed,
    Calls,
    Condition,
    both,
    condition_of,
    either,
)
from ingest.readers.frameworks.cann.aclnn.dtypes.expressions import (
    ARCHITECTURES,
    Doubts,
    Expressions,
    Frame,
    Tensor,
    is_flag,
)
from ingest.readers.frameworks.cann.aclnn.dtypes.source import Routine, Sources
from ingest.readers.frameworks.cann.aclnn.prototypes import FIRST_STAGE, has_dtype

_DEEPEST = 12
_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_ASSIGNED = re.compile(r"(\w++)\s*+(?:[-+*/|&]?=(?!=)|\+\+|--)")


class Passing(NamedTuple):
    """What may get past a function's checks on one chip."""

    allowed: dict[int, Allowed]
    """By the parameter's position."""
    doubts: Doubts
    alike: list[tuple[int, int]]
    """Parameters whose dtypes it compares."""


class _Exits(NamedTuple):
    returns: list[tuple[Calls, Any]]
    jumps: list[tuple[Calls, dict[str, Any]]]
    """By `break` or `continue`, with the variables as they then were."""


def passing(sources: Sources, function: str, chips: Iterable[str]) -> dict[str, Passing]:
    """Return the chips for which its checks could be followed."""
    name = function + FIRST_STAGE
    routines = [r for path in sources.files_defining(name) for r in sources.routines(name, path)]
    if len(routines) != 1:
        return {}
    tensors = [
        Tensor(str(index), "List" in each.written) if has_dtype(each.written) else None
        for index, each in enumerate(routines[0].formals)
    ]
    found: dict[str, Passing] = {}
    reusable: dict[int | None, Passing] = {}
    for chip in filter(ARCHITECTURES.__contains__, chips):
        if same := reusable.get(None) or reusable.get(ARCHITECTURES[chip]):
            found[chip] = same
            continue
        follower = _Follower(sources, chip)
        try:
            succeeds = condition_of(follower.invoke(routines[0], tensors)).false
        except (Unfollowable, RecursionError):
            continue
        if succeeds is not None:
            allowed = {int(index): each for index, each in succeeds.items()}
            alike = [(int(one), int(other)) for one, other in follower.alike]
            found[chip] = Passing(allowed, follower.doubts, alike)
            if "GetSocVersion" not in follower.asked:
                reusable[ARCHITECTURES[chip] if follower.asked else None] = found[chip]
    return found


class _Follower(Expressions):
    _depth = 0

    def invoke(self, routine: Routine, arguments: Sequence[Any]) -> Any:
        if routine.body is None or self._depth > _DEEPEST:
            if routine.garbled:
                self.doubts.general = True
            return None
        given = [*arguments, *[None] * len(routine.formals)]
        frame = Frame(
            routine.path, {f.name: v for f, v in zip(routine.formals, given, strict=False)}
        )
        exits = _Exits([], [])
        self._depth += 1
        self._run(routine.body, frame, {}, exits)
        self._depth -= 1
        values = [value for _, value in exits.returns]
        if values and not is_flag(values[0]) and values.count(values[0]) == len(values):
            return values[0]
        if not any(map(is_flag, values)):
            return None
        true: Calls = None
        false: Calls = None
        for calls, value in exits.returns:
            true = either(true, both(calls, condition_of(value).true))
            false = either(false, both(calls, condition_of(value).false))
        return Condition(true, false)

    def _run(self, node: Node, frame: Frame, calls: Calls, exits: _Exits) -> Calls:
        """Return the calls that go on to the next statement."""
        parts = node.named_children
        match node.type:
            case "compound_statement" | "else_clause":
                return self._block(parts, frame, calls, exits)
            case "expression_statement" if parts:
                self.value(parts[0], frame)
            case "declaration":
                for each in node.children_by_field_name("declarator"):
                    initial = each.child_by_field_name("value")
                    value = self.value(initial, frame) if initial else None
                    frame.variables[text_of(declared(each))] = value
            case "return_statement":
                exits.returns.append((calls, self.value(parts[0], frame) if parts else None))
                return None
            case "break_statement" | "continue_statement":
                exits.jumps.append((calls, dict(frame.variables)))
                return None
            case "if_statement":
                test = self.condition(parts[0], frame)
                arms = [(parts[1:2], both(calls, test.true)), (parts[2:], both(calls, test.false))]
                return self._arms(arms, frame, exits)
            case "switch_statement":
                return self._switch(parts[0], parts[-1].named_children, frame, calls, exits)
            case kind if kind in _LOOPS:
                return self._loop(node, frame, calls, exits)
            case kind if kind.startswith(("preproc_if", "goto", "try")):
                raise Unfollowable.at(node)
        return calls

    def _block(self, nodes: Sequence[Node], frame: Frame, calls: Calls, exits: _Exits) -> Calls:
        outer: dict[str, Any] = {}
        for node in nodes:
            if calls is None:
                break
            if node.type == "declaration":
                names = (text_of(declared(d)) for d in node.children_by_field_name("declarator"))
                outer |= {name: frame.variables[name] for name in names if name in frame.variables}
            calls = self._run(node, frame, calls, exits)
        frame.variables.update(outer)
        return calls

    def _arms(
        self, arms: Sequence[tuple[Sequence[Node], Calls]], frame: Frame, exits: _Exits
    ) -> Calls:
        ends = []
        for nodes, calls in arms:
            own = Frame(frame.path, dict(frame.variables))
            ends.append((self._block(nodes, own, calls, exits), own.variables))
        return _joined(ends, frame)

    def _switch(
        self, subject: Node, cases: Sequence[Node], frame: Frame, calls: Calls, exits: _Exits
    ) -> Calls:
        value, unmatched = self.value(subject, frame), calls
        statements: list[Node] = []
        entries: list[tuple[int, Calls]] = []
        default = None
        for case in cases:
            label = case.child_by_field_name("value")
            if label is None:
                default = len(statements)
            else:
                test = self._equal(value, self.value(label, frame))
                entries.append((len(statements), both(unmatched, test.true)))
                unmatched = both(unmatched, test.false)
            statements += case.named_children[bool(label) :]
        entries.append((len(statements) if default is None else default, unmatched))
        inner = _Exits(exits.returns, [])
        after = self._arms([(statements[first:], each) for first, each in entries], frame, inner)
        return _joined([(after, dict(frame.variables)), *inner.jumps], frame)

    def _loop(self, node: Node, frame: Frame, calls: Calls, exits: _Exits) -> Calls:
        """The body runs once. Only a loop over a list of tensors is sure to run it."""
        body = node.child_by_field_name("body") or node
        header = text_of(node).replace(text_of(body), "")
        lists = (frame.variables.get(word) for word in re.findall(r"\w+", header))
        tensors = next((each for each in lists if isinstance(each, Tensor) and each.is_list), None)
        frame.variables.update(dict.fromkeys(_ASSIGNED.findall(text_of(node))))
        if node.type == "for_range_loop":
            frame.variables[text_of(declared(node.child_by_field_name("declarator")))] = tensors
        inner = _Exits(exits.returns, [])
        after = self._arms([([body], calls), ([], None if tensors else calls)], frame, inner)
        return _joined([(after, dict(frame.variables)), *inner.jumps], frame)


def _joined(ends: Sequence[tuple[Calls, dict[str, Any]]], frame: Frame) -> Calls:
    """Return the calls that come by any way, and forget the variables on which the ways differ."""
    reached = [variables for calls, variables in ends if calls is not None]
    for name in frame.variables if reached else ():
        first, *others = (each.get(name) for each in reached)
        frame.variables[name] = first if all(each == first for each in others) else None
    return reduce(either, (calls for calls, _ in ends), None)
