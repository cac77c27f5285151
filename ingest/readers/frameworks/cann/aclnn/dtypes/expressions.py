"""Evaluating an aclnn function's expressions for one chip, with its tensors' dtypes left open.

A value is None where it is not known, so that both arms of a test on it are followed.
"""

import operator
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tree_sitter import Node

from catalog.model.ops.dtypes import dtype_name
from ingest.readers.cpp.syntax import text_of, unqualified
from ingest.readers.cpp.values import StepBudget
from ingest.readers.frameworks.cann.aclnn.dtypes.conditions import (
    FALSE,
    TRUE,
    UNDECIDED,
    Condition,
    condition_of,
    has_dtype,
    is_null,
)
from ingest.readers.frameworks.cann.aclnn.dtypes.source import Routine, Sources

# In the order of CANN's enum, since code tests for a range.
_SOC_VERSIONS = {
    "ASCEND910": 0,
    "ASCEND910B": 1,
    "ASCEND910_93": 2,
    "ASCEND910_95": 3,
    "ASCEND950": 3,
    "ASCEND910E": 4,
    "ASCEND310": 5,
    "ASCEND310B": 6,
    "ASCEND310C": 7,
    "ASCEND310P": 8,
}
ARCHITECTURES = {
    "ascend910": 1001,
    "ascend310p": 2002,
    "ascend910b": 2201,
    "ascend910_93": 2201,
    "ascend310b": 3002,
    "ascend910_95": 3510,
    "ascend950": 3510,
}
_REGISTER_BASED = 3510
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_READING_METHODS = frozenset({"begin", "end", "cbegin", "cend", "size", "empty", "find", "count"})
_UNCHANGED = frozenset({"const_cast", "static_cast", "move", "ToOpDataType"})


@dataclass(frozen=True)
class Tensor:
    parameter: str
    is_list: bool = False


@dataclass(frozen=True)
class DtypeOf:
    parameter: str


class Frame(NamedTuple):
    path: str
    variables: dict[str, Any]


@dataclass
class Doubts:
    """Tests of a dtype that were not followed, and may refuse more than was seen."""

    named: set[str] = field(default_factory=set)
    lists: set[frozenset[str]] = field(default_factory=set)
    general: bool = False
    """One of them could be about any dtype."""

    def touch(self, dtype: str) -> bool:
        return dtype in self.named or any(dtype not in each for each in self.lists)


def is_flag(value: Any) -> bool:
    """Whether it is a truth value, or a status, of which only success or failure matters."""
    return isinstance(value, Condition) or value in (0, 1)


class Expressions(ABC):
    def __init__(self, sources: Sources, chip: str) -> None:
        self.sources, self.chip = sources, chip
        self.budget = StepBudget()
        self.doubts = Doubts()
        self.asked: set[str] = set()
        """What the code has asked about the chip."""
        self.alike: set[tuple[str, str]] = set()
        """Parameters whose dtypes were compared."""
        self._retyped: set[str] = set()

    @abstractmethod
    def invoke(self, routine: Routine, arguments: list[Any]) -> Any: ...

    def condition(self, node: Node, frame: Frame) -> Condition:
        value = self.value(node, frame)
        return ~is_null(value.parameter) if isinstance(value, Tensor) else condition_of(value)

    def value(self, node: Node, frame: Frame) -> Any:
        self.budget.spend()
        parts = node.named_children
        match node.type:
            case "identifier" | "qualified_identifier":
                return self._named(text_of(node), frame)
            case "call_expression":
                return self._call(parts[0], parts[-1].named_children, frame)
            case "true" | "false":
                return TRUE if node.type == "true" else FALSE
            case "number_literal" if text_of(node).isdigit():
                return int(text_of(node))
            case "parenthesized_expression" | "condition_clause" if len(parts) == 1:
                return self.value(parts[0], frame)
            case "cast_expression" | "compound_literal_expression":
                return self.value(parts[-1], frame)
            case "initializer_list" | "argument_list":
                items = [self.value(each, frame) for each in parts]
                if len(items) == 1 and isinstance(items[0], frozenset):
                    return items[0]
                is_list = items and all(isinstance(each, str) for each in items)
                return frozenset(items) if is_list else None
            case "unary_expression" if text_of(node.children[0]) == "!":
                return ~self.condition(parts[0], frame)
            case "pointer_expression" | "subscript_expression":
                found = self.value(parts[0], frame)
                if text_of(node.children[0]) == "&":
                    self.forget(parts[0], frame)
                return found if isinstance(found, Tensor) else None
            case "binary_expression":
                return self._binary(text_of(node.children[1]), parts[0], parts[-1], frame)
            case "conditional_expression" if len(parts) == 3:
                return self._choice(*parts, frame=frame)
            case "assignment_expression":
                found = self.value(parts[-1], frame)
                if text_of(parts[0]) in frame.variables:
                    is_plain = text_of(node.children[1]) == "="
                    frame.variables[text_of(parts[0])] = found if is_plain else None
            case "update_expression":
                self.forget(parts[0], frame)
        return None

    def forget(self, node: Node, frame: Frame) -> None:
        if text_of(node) in frame.variables:
            frame.variables[text_of(node)] = None

    def _named(self, written: str, frame: Frame) -> Any:
        if written in frame.variables:
            return frame.variables[written]
        name = unqualified(written)
        if name.startswith("DT_"):
            return dtype_name(name)
        if name.startswith("ACLNN_ERR_") or name in ("ACLNN_SUCCESS", "ACL_SUCCESS"):
            return int("ERR" in name)
        if "SocVersion::" in written:
            return _SOC_VERSIONS.get(name, len(_SOC_VERSIONS))
        if name.startswith("DAV_") and name[4:].isdigit():
            return int(name[4:])
        found = self.sources.constant(name, frame.path)
        value = self.value(found[1], Frame(found[0], {})) if found else None
        # A number or a flag outside a function may be a variable.
        return value if isinstance(value, str | frozenset) else None

    def _choice(self, *parts: Node, frame: Frame) -> Any:
        test = self.condition(parts[0], frame)
        if test.true is None or test.false is None:
            return self.value(parts[2 if test.true is None else 1], frame)
        first, second = (self.value(each, frame) for each in parts[1:])
        if is_flag(first) and is_flag(second):
            taken, other = test.also(condition_of(first)), (~test).also(condition_of(second))
            return ~(~taken).also(~other)
        return first if first == second else None

    def _binary(self, sign: str, left: Node, right: Node, frame: Frame) -> Any:
        if sign in ("&&", "||"):
            first = self.condition(left, frame)
            if (first.true if sign == "&&" else first.false) is None:
                return first
            second = self.condition(right, frame)
            return first.also(second) if sign == "&&" else ~(~first).also(~second)
        one, other = self.value(left, frame), self.value(right, frame)
        if sign in ("==", "!="):
            if isinstance(one, Tensor) and right.type == "null":
                equal = is_null(one.parameter)
            else:
                equal = self._equal(one, other)
            return equal if sign == "==" else ~equal
        if sign in _ORDERINGS and isinstance(one, int) and isinstance(other, int):
            return condition_of(_ORDERINGS[sign](one, other))
        return None

    def _equal(self, one: Any, other: Any) -> Condition:
        if isinstance(one, DtypeOf) and isinstance(other, DtypeOf):
            self.alike.add((one.parameter, other.parameter))
            return TRUE if one == other else UNDECIDED
        for first, second in ((one, other), (other, one)):
            if isinstance(second, str):
                if first is None:
                    self.doubts.named.add(second)
                    return UNDECIDED
                return self._among(first, frozenset({second}))
            # A flag, or a status, which is false for success.
            if isinstance(first, Condition) and second in (0, TRUE, FALSE):
                return first if second == TRUE else ~first
        if isinstance(one, int) and isinstance(other, int):
            return condition_of(one == other)
        return UNDECIDED

    def _among(self, dtype: Any, listed: Any) -> Condition:
        if not isinstance(listed, frozenset):
            self.doubts.general = True
        elif isinstance(dtype, DtypeOf):
            return has_dtype(dtype.parameter, listed)
        elif isinstance(dtype, str):
            return condition_of(dtype in listed)
        else:
            self.doubts.lists.add(listed)
        return UNDECIDED

    def _call(self, function: Node, arguments: list[Node], frame: Frame) -> Any:
        if function.type == "field_expression":
            owner, method = function.named_children[0], text_of(function.named_children[-1])
            return self._method(owner, method, frame)
        name = unqualified(text_of(function))
        values = [self.value(each, frame) for each in arguments]
        if name in _UNCHANGED and len(values) == 1:
            return values[0]
        if name == "CheckType" and len(values) == 2:
            return self._among(*values)
        self.doubts.general |= name == "CanCast"
        if name == "IsRegBase":
            asked = values[0] if values else self._method(function, "GetCurNpuArch", frame)
            return self._equal(asked, _REGISTER_BASED)
        overloads = [
            each
            for each in self.sources.routines(name, frame.path)
            if sum(f.default is None for f in each.formals) <= len(values) <= len(each.formals)
        ]
        result = self.invoke(overloads[0], values) if len(overloads) == 1 else None
        for each in overloads:
            for formal, argument in zip(each.formals, arguments, strict=False):
                if formal.is_written_to:
                    self.forget(argument, frame)
        return result

    def _method(self, owner: Node, name: str, frame: Frame) -> Any:
        if name in ("GetSocVersion", "GetCurNpuArch"):
            self.asked.add(name)
            is_soc = name == "GetSocVersion"
            return _SOC_VERSIONS[self.chip.upper()] if is_soc else ARCHITECTURES[self.chip]
        found = self.value(owner, frame)
        if isinstance(found, Tensor):
            if name == "SetDataType":
                self._retyped.add(found.parameter)
            elif name == "GetDataType" and found.parameter not in self._retyped:
                return DtypeOf(found.parameter)
            elif name == "IsEmpty":
                return FALSE  # What is asked is whether it takes real data.
        elif name not in _READING_METHODS:
            self.forget(owner, frame)
        return None
