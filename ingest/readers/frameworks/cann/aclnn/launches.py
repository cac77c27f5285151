"""Which kernels an aclnn function may launch, by following the calls in its source."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ingest.readers.cpp.functions import Function, called_names, definitions
from ingest.readers.cpp.syntax import source_text, unqualified
from ingest.readers.frameworks.cann.aclnn.prototypes import FIRST_STAGE
from ingest.readers.frameworks.cann.layout import op_folder
from ingest.readers.frameworks.cann.mentions import mentioned_in

_LAUNCH = re.compile(r"\bADD_TO_LAUNCHER_LIST_[A-Z]++\s*+\(\s*+(\w{1,200})\s*+,", re.ASCII)
# These take a kernel's or a function's name without calling anything of that name.
_LABEL = re.compile(
    r"\b(?:\w*_LAUNCHER_LIST_\w+|INFER_\w+|L[02]_DFX\w*)\s*+\(\s*+\w+|\"[^\"\n]*+\""
)
_NAMED = re.compile(r"(?<![\w.:])(?<!->)(?:l0op::)?[A-Z]\w*+")
_COPIES = ("Contiguous", "ViewCopy", "Cast", "CastOnlyForConvBackward")
_VIEWS = ("Reshape", "ReFormat", "SqueezeNd", "UnsqueezeNd")
_PLUMBING = frozenset({*_COPIES, *_VIEWS})


class Routine(NamedTuple):
    """A function, or a class with all its methods."""

    name: str
    in_l0op: bool
    local: bool
    calls: frozenset[str]
    names: frozenset[str]
    """What it mentions without a call: a class, a table, or a function that it passes on."""
    launches: frozenset[str]


class ApiSource(NamedTuple):
    routines: tuple[Routine, ...]
    kernels: frozenset[str]
    """All that it shows to exist."""
    definitions: tuple[Function, ...]


def read_api_source(data: bytes) -> ApiSource:
    text = source_text(data)
    routines = []
    defined = tuple(definitions(text))
    for each in defined:
        body = _LABEL.sub("(", each.body)
        calls, launches = called_names(body), frozenset(_LAUNCH.findall(each.body))
        names = frozenset(_NAMED.findall(body)) - calls
        in_l0op = "l0op" in each.namespaces
        routines.append(Routine(each.name, in_l0op, each.local, frozenset(calls), names, launches))
    return ApiSource(tuple(routines), mentioned_in(text) | {*_LAUNCH.findall(text)}, defined)


class Reached(NamedTuple):
    kernels: set[str]
    generated: set[str]
    """The aclnn functions that it calls and that have no source."""
    elsewhere: set[str]
    """The level-0 functions that it calls and that the tree does not define."""


_Placed = tuple[str, Routine]


class CallGraph:
    def __init__(self, sources: Mapping[str, ApiSource]) -> None:
        self._by_name: dict[str, list[_Placed]] = defaultdict(list)
        for path, source in sources.items():
            for routine in source.routines:
                self._by_name[routine.name].append((path, routine))
        self._next: dict[_Placed, list[_Placed]] = {}

    def implemented(self) -> set[str]:
        """The aclnn functions that are written by hand."""
        stages = (name for name in self._by_name if name.endswith(FIRST_STAGE))
        return {name.removesuffix(FIRST_STAGE) for name in stages if name.startswith("acl")}

    def reached(self, function: str) -> Reached:
        """From an aclnn function."""
        return self._reached(self._by_name.get(function + FIRST_STAGE, []))

    def level_zero(self) -> Iterator[tuple[str, str, Reached]]:
        """Each level-0 function that another part could call, with its file."""
        for name, found in self._by_name.items():
            offered = [(path, each) for path, each in found if each.in_l0op and not each.local]
            if offered and name.isidentifier() and name not in _PLUMBING:
                yield name, offered[0][0], self._reached(offered)

    def _reached(self, starts: list[_Placed]) -> Reached:
        waiting, seen = list(starts), set(starts)
        homes = {op_folder(path) for path, _ in starts}
        while waiting:
            for path, routine in self._callees(waiting.pop()):
                # Nearly every function copies and casts. Only for a few is that the very job.
                plumbing = routine.in_l0op and routine.name in _PLUMBING
                if (path, routine) not in seen and (not plumbing or op_folder(path) in homes):
                    seen.add((path, routine))
                    waiting.append((path, routine))
        called = {name for _, routine in seen for name in routine.calls}
        stages = {name for name in called if name.endswith(FIRST_STAGE)} - self._by_name.keys()
        in_l0op = {unqualified(name) for name in called if name.startswith("l0op::")} - _PLUMBING
        return Reached(
            {kernel for _, routine in seen for kernel in routine.launches},
            {name.removesuffix(FIRST_STAGE) for name in stages},
            {name for name in in_l0op if not self._defines_level_zero(name)},
        )

    def _defines_level_zero(self, name: str) -> bool:
        return any(routine.in_l0op for _, routine in self._by_name.get(name, ()))

    def _callees(self, caller: _Placed) -> list[_Placed]:
        if caller not in self._next:
            self._next[caller] = list(self._resolve(*caller))
        return self._next[caller]

    def _resolve(self, path: str, caller: Routine) -> Iterator[_Placed]:
        for written in caller.calls | caller.names:
            found = self._by_name.get(unqualified(written), [])
            if written.startswith("l0op::"):
                found = [each for each in found if each[1].in_l0op]
            elif written.startswith(("std::", "ge::")):
                continue
            visible = [each for each in found if not each[1].local or each[0].endswith(".h")]
            beside = [each for each in visible if op_folder(each[0]) == op_folder(path)]
            if own := [each for each in found if each[0] == path]:
                yield from own
            elif written.startswith("l0op::"):
                yield from visible
            elif beside:
                yield from beside
            elif len({place for place, _ in visible}) == 1:
                yield from visible
