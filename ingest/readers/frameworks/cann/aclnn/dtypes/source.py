"""The functions and constants of aclnn sources, parsed when first asked for."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

from ingest.readers.cpp.functions import Function, called_names
from ingest.readers.cpp.syntax import declared, parse, text_of, unqualified
from ingest.readers.frameworks.cann.layout import op_folder

_ABOUT_DTYPES = re.compile(r"DataType|DTYPE|DT_|SocVersion|NpuArch|RegBase|Regbase")
_COMPUTING = re.compile(r"\bl0op::")
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
_MACRO = re.compile(r"\b(OP_[A-Z_0-9]++|CHECK_[A-Z_0-9]++|L2_DFX\w++)\s*+\(")
_PUNCTUATION = re.compile(r"[(){}\[\],]")
# CANN's checking macros, which the toolkit defines. The last argument is most often a `return`.
_CHECKS = {
    "CHECK_RET": "if (!({0})) return {1}",
    "CHECK_COND": "if (!({0})) return {1}",
    "OP_CHECK": "if (!({0})) {last}",
    "OP_CHECK_IF": "if ({0}) {last}",
    "OP_CHECK_NULL": "if (({0}) == nullptr) {last}",
    "OP_CHECK_DTYPE_NOT_SUPPORT": "if (!CheckType(({0})->GetDataType(), {1})) {last}",
    "OP_CHECK_DTYPE_NOT_SUPPORT_WITH_REASON": "if (!CheckType(({1})->GetDataType(), {2})) {last}",
    "OP_CHECK_RESULT_DTYPE_CAST_FAILED": "if (!CanCast()) {last}",
    "OP_CHECK_DTYPE_NOT_MATCH": "if (({0})->GetDataType() != ({1})) {last}",
    "OP_CHECK_DTYPE_NOT_SAME": "if (({0})->GetDataType() != ({1})->GetDataType()) {last}",
}


class Formal(NamedTuple):
    name: str
    written: str
    default: Node | None

    @property
    def is_written_to(self) -> bool:
        """Whether the function can give the caller's variable another value."""
        return bool(re.search(r"\*\s*&", self.written)) or (
            "&" in self.written and "const" not in self.written
        )


class Routine(NamedTuple):
    path: str
    formals: tuple[Formal, ...]
    body: Node | None
    """None if it cannot be parsed, or has nothing to do with dtypes or chips."""
    garbled: bool = False


class Sources:
    def __init__(self, files: Mapping[str, Sequence[Function]]) -> None:
        self._by_name: dict[str, dict[str, list[Function]]] = defaultdict(lambda: defaultdict(list))
        for path, functions in files.items():
            for each in functions:
                if "l0op" not in each.namespaces:
                    self._by_name[each.name][path].append(each)
        self._routines: dict[tuple[str, str], list[Routine]] = {}
        self._matters: dict[tuple[str, Function], bool] = {}
        self._constants: dict[tuple[str, str], tuple[str, Node] | None] = {}

    def files_defining(self, name: str) -> list[str]:
        return list(self._by_name.get(name, ()))

    def routines(self, name: str, path: str) -> list[Routine]:
        """Return the overloads of a function that a file calls."""
        if (name, path) not in self._routines:
            visible = (each for each in self._visible(name, path) if each[1].parameters)
            self._routines[name, path] = [self._parsed(*each) for each in visible]
        return self._routines[name, path]

    def constant(self, name: str, path: str) -> tuple[str, Node] | None:
        """Return the file and the initial value of a constant that a file names."""
        if (name, path) not in self._constants:
            found = [each for each in self._visible(name, path) if not each[1].parameters]
            self._constants[name, path] = None
            if len(found) == 1 and not (root := parse(f"auto x = {found[0][1].body};")).has_error:
                value = root.named_children[0].named_children[-1].named_children[-1]
                self._constants[name, path] = found[0][0], value
        return self._constants[name, path]

    def _visible(self, name: str, path: str) -> list[tuple[str, Function]]:
        """Return the file's own, else those of its op's folder, else those of the only file."""
        files = self._by_name.get(name, {})
        if path in files:
            return [(path, each) for each in files[path]]
        shared = [p for p in files if p.endswith(".h") or not any(f.local for f in files[p])]
        places = [each for each in shared if op_folder(each) == op_folder(path)] or shared
        return [(places[0], each) for each in files[places[0]]] if len(places) == 1 else []

    def _is_about_dtypes(self, path: str, function: Function) -> bool:
        key = path, function
        if key not in self._matters:
            self._matters[key] = bool(_ABOUT_DTYPES.search(function.body))
            self._matters[key] = self._matters[key] or any(
                self._is_about_dtypes(*callee)
                for name in called_names(function.body)
                for callee in self._visible(unqualified(name), path)
            )
        return self._matters[key]

    def _parsed(self, path: str, function: Function) -> Routine:
        matters = self._is_about_dtypes(path, function)
        body = _expanded(_checking_part(_STRING.sub('""', function.body))) if matters else "{}"
        root = parse(f"int f{function.parameters}{body}")
        node = root.named_children[0]
        declarator = node.child_by_field_name("declarator")
        listed = declarator and declarator.child_by_field_name("parameters")
        formals = tuple(
            Formal(
                text_of(declared(each.child_by_field_name("declarator"))),
                text_of(each),
                each.child_by_field_name("default_value"),
            )
            for each in (listed.named_children if listed else ())
            if text_of(each) != "void"
        )
        usable = matters and not root.has_error
        return Routine(
            path, formals, node.child_by_field_name("body") if usable else None, root.has_error
        )


def _checking_part(body: str) -> str:
    """Return the body up to the statement that starts computing, after which all may succeed."""
    computing = _COMPUTING.search(body)
    if computing is None:
        return body
    depth, end = 0, 1
    for found in re.finditer(r"[{}();]", body[: computing.start()]):
        depth += (found[0] in "{(") - (found[0] in "})")
        ends_statement = depth == 1 and found[0] in ";}"
        if ends_statement and not re.match(r"\s*+(else\b|;)", body[found.end() :]):
            end = found.end()
    return body[:end] + "return undecided;}"


def _expanded(body: str) -> str:
    """Return the body with each checking macro as an `if`, and without those that only log."""
    pieces, start = [], 0
    while found := _MACRO.search(body, start):
        *ends, end = _argument_ends(body, found.end())
        bounds = zip([found.end() - 1, *ends], [*ends, end], strict=True)
        arguments = [body[first + 1 : last].strip() for first, last in bounds]
        pieces += [body[start : found.start()], _as_statement(found[1], arguments)]
        start = end + 1
        if not body[start : start + 80].lstrip().startswith((";", ")", ",")):
            pieces.append(";")
    return "".join([*pieces, body[start:]])


def _argument_ends(text: str, start: int) -> Iterator[int]:
    depth = 0
    for found in _PUNCTUATION.finditer(text, start):
        if depth == 0 and found[0] in ",)":
            yield found.start()
        depth += (found[0] in "({[") - (found[0] in ")}]")
        if depth < 0:
            return
    yield len(text)


def _as_statement(macro: str, arguments: list[str]) -> str:
    exits = re.search(r"\breturn\b[^;}]*", arguments[-1])
    last = exits[0] if exits else "0"
    if macro in _CHECKS and len(arguments) > 1 + macro.endswith("REASON"):
        return _CHECKS[macro].format(*arguments, last=last)
    return f"if (undecided) {last}" if exits else "0"
