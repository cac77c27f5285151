"""Following a schema through op-plugin's C++ to the aclnn functions that it may launch."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from catalog.model.ops.paths import short_name
from catalog.model.ops.signature import ParameterKind
from ingest.readers.frameworks.op_plugin.cpp_functions import CppCall, CppFunction, Shape, shape
from ingest.readers.frameworks.op_plugin.functions_file import Implemented

_DEEPEST_CALL = 40


class _Node(NamedTuple):
    """A function that is written in a file, or generated from an entry."""

    file: str | None
    function: CppFunction


class Launches:
    def __init__(
        self, entries: Sequence[Implemented], files: Mapping[str, Sequence[CppFunction]]
    ) -> None:
        self._named: dict[str, list[_Node]] = defaultdict(list)
        self._reached: dict[_Node, frozenset[str]] = {}
        for file in sorted(files):
            for function in files[file]:
                self._named[function.name].append(_Node(file, function))
        by_path = {entry.path: entry for entry in entries}
        for entry in entries:
            delegate = by_path.get(entry.delegate or "")
            if entry.executes or delegate:
                name, shapes, _ = _call(entry)
                calls = frozenset([_call(delegate)] if delegate else [])
                generated = CppFunction(name, False, shapes, len(shapes), entry.executes, calls)
                self._named[name].append(_Node(None, generated))

    def of(self, entry: Implemented) -> frozenset[str]:
        if not entry.through_aclnn:
            return frozenset()
        if entry.executes:
            return entry.executes
        return self._follow([_call(entry)], None, 0)

    def _follow(self, calls: Iterable[CppCall], caller: _Node | None, depth: int) -> frozenset[str]:
        found: set[str] = set()
        for call in sorted(calls, key=repr):
            # The same overload twice is one for each of several lines of PyTorch.
            overloads: dict[tuple[Shape, ...], set[str]] = defaultdict(set)
            for node in self._callees(call, caller):
                overloads[node.function.parameters] |= self._reach(node, depth + 1)
            found |= _in_all(overloads.values())
        return frozenset(found)

    def _callees(self, call: CppCall, caller: _Node | None) -> list[_Node]:
        """Those of the caller's own file hide the others."""
        fitting = [
            node
            # The function of an entry that is also under `symint` takes symbolic sizes.
            for name in (call.name, f"{call.name}_symint")
            for node in self._named.get(name, ())
            if node is not caller and _fits(call, node.function)
        ]
        beside = [node for node in fitting if caller and caller.file and node.file == caller.file]
        return beside or [node for node in fitting if not node.function.local]

    def _reach(self, node: _Node, depth: int) -> frozenset[str]:
        if node not in self._reached and depth <= _DEEPEST_CALL:
            function = node.function
            self._reached[node] = function.launches  # What a cycle finds here.
            own = function.launches | self._follow(function.calls, node, depth)
            self._reached[node] = own or self._follow(function.forwards, node, depth)
        return self._reached.get(node, frozenset())


def _call(entry: Implemented) -> CppCall:
    """How the generated dispatcher calls an entry's function."""
    parameters = entry.schema.signature.parameters
    writes_out = any(p.mutated and p.kind is ParameterKind.KEYWORD_ONLY for p in parameters)
    name = entry.function or short_name(entry.path) + ("_out" if writes_out else "")
    return CppCall(name, tuple(shape(parameter.type or "") for parameter in parameters))


def _fits(call: CppCall, function: CppFunction) -> bool:
    pairs = zip(call.arguments, function.parameters, strict=False)
    required = 0 if call.dispatched else function.required
    return required <= len(call.arguments) <= len(function.parameters) and all(
        given is None or taken is None or given == taken for given, taken in pairs
    )


def _in_all(overloads: Iterable[set[str]]) -> frozenset[str]:
    """Where it cannot be told which overload is meant, only what they all launch is certain."""
    first, *others = [*overloads] or [set()]
    return frozenset(first.intersection(*others))
