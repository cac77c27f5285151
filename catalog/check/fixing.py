"""Rewriting renamed keywords and moved names. No other byte changes."""

import ast
import io
import tokenize
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import decode_source
from pathlib import Path
from typing import BinaryIO, NamedTuple

from catalog.check.code.files import is_notebook
from catalog.check.code.terms import NodeSpan
from catalog.check.findings.renames import Rename
from catalog.check.report import Fix, FixObstacle, Rewrite
from catalog.model.errors import BadInput
from catalog.model.ops.paths import parent

Point = tuple[int, int]
"""A line, and an offset into it as `ast` counts: in bytes of UTF-8."""


class _Edit(NamedTuple):
    start: Point
    end: Point
    text: str


class FixRequest(NamedTuple):
    within: Sequence[Path]
    """The files and folders that may be written."""
    unsafe: bool = False


def plan(renames: Sequence[Rename], request: FixRequest) -> tuple[list[Fix], list[Rewrite]]:
    """Return what is done about each rename, and the files as that leaves them."""
    fixes: list[Fix] = []
    rewrites = []
    within = [each.resolve() for each in request.within]
    by_file: dict[str, list[Rename]] = defaultdict(list)
    for each in renames:
        is_allowed = request.unsafe and each.obstacle is FixObstacle.UNSAFE
        by_file[each.mention.location.file].append(
            each._replace(obstacle=None) if is_allowed else each
        )
    for file, wanted in by_file.items():
        if is_notebook(file):
            obstacles = dict.fromkeys(wanted, FixObstacle.NOTEBOOK)
        elif not any(map(Path(file).resolve().is_relative_to, within)):
            obstacles = dict.fromkeys(wanted, FixObstacle.OUTSIDE)
        else:
            source = _Source(Path(file).read_bytes())
            obstacles = source.edit([each for each in wanted if not each.obstacle])
            if source.edits and (edited := source.valid_result()):
                rewrites.append(Rewrite(file, source.data, edited))
            else:
                obstacles = dict.fromkeys(wanted, FixObstacle.SPELLING)
        fixes += (
            Fix(each.mention.location, each.old, each.new, each.obstacle or obstacles.get(each))
            for each in wanted
        )
    return sorted(fixes, key=lambda each: each.location), rewrites


def write(rewrites: Sequence[Rewrite]) -> None:
    """Write each file in place, which keeps its owner, its attributes and its hard links."""
    for file, before, _ in rewrites:
        try:
            with open(file, "r+b") as stream:
                is_unchanged = stream.read() == before
        except OSError as error:
            raise BadInput(f"cannot write {file}: {error.strerror}; nothing was fixed") from None
        if not is_unchanged:
            raise BadInput(f"{file} changed while it was being checked; nothing was fixed")
    for file, before, after in rewrites:
        with open(file, "r+b", buffering=0) as stream:
            try:
                _overwrite(stream, after)
            except BaseException:  # A full disk or a signal must not leave half a file.
                _overwrite(stream, before)
                raise


def written(rewrites: Sequence[Rewrite]) -> list[str]:
    """Return the files that hold their fixes, for a run that did not reach its end."""
    present = (each for each in rewrites if Path(each.file).is_file())
    return [file for file, _, after in present if Path(file).read_bytes() == after]


def _overwrite(stream: BinaryIO, data: bytes) -> None:
    stream.seek(0)
    while stream.tell() < len(data):
        stream.write(data[stream.tell() :])
    stream.truncate()


class _Source:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.edits: list[_Edit] = []
        text = decode_source(data)
        self._lines = text.split("\n")
        self._nodes: dict[NodeSpan, ast.AST] = {}
        self._statements: dict[ast.AST, ast.ImportFrom] = {}
        for node in ast.walk(_parse(text)):
            if isinstance(node, ast.Call | ast.Attribute | ast.alias):
                self._nodes[NodeSpan(*_start(node), *_end(node))] = node
            elif isinstance(node, ast.ImportFrom):
                self._statements |= dict.fromkeys(node.names, node)

    def edit(self, wanted: Sequence[Rename]) -> dict[Rename, FixObstacle]:
        """Returns those that cannot be made."""
        left, imports = {}, defaultdict[ast.ImportFrom, dict[ast.AST, Rename]](dict)
        for each in wanted:
            node = self._nodes.get(each.mention.span)
            if node in self._statements:
                imports[self._statements[node]][node] = each
            elif edits := list((self._keyword if each.is_keyword else self._chain)(node, each)):
                self.edits += edits
            else:
                left[each] = FixObstacle.SPELLING
        for statement, moved in imports.items():
            self.edits += (edits := self._import(statement, moved))
            left |= {} if edits else dict.fromkeys(moved.values(), FixObstacle.SPELLING)
        return left

    def valid_result(self) -> bytes | None:
        """Return the file with its edits, unless Python would refuse that."""
        try:
            _parse(decode_source(edited := self._edited()))
        except (SyntaxError, ValueError):
            return None
        return edited

    def _edited(self) -> bytes:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(self.data).readline)
        plain, lines = encoding.removesuffix("-sig"), self.data.splitlines(keepends=True)
        starts = [0]
        for line in lines:
            starts.append(starts[-1] + len(line))

        def offset(point: Point) -> int:
            before = self._lines[point[0] - 1].encode()[: point[1]].decode()
            return starts[point[0] - 1] + len(before.encode(plain if point[0] > 1 else encoding))

        ending = lines[0][len(lines[0].rstrip(b"\r\n")) :] or b"\n"
        pieces, done = [], 0
        for start, end, text in sorted(set(self.edits)):
            pieces += [self.data[done : offset(start)], text.encode(plain).replace(b"\n", ending)]
            done = offset(end)
        return b"".join([*pieces, self.data[done:]])

    def _text(self, start: Point, end: Point) -> str:
        lines = [each.encode() for each in self._lines[start[0] - 1 : end[0]]]
        lines[-1] = lines[-1][: end[1]]
        return b"\n".join(lines)[start[1] :].decode()

    def _keyword(self, node: ast.AST | None, renamed: Rename) -> Iterator[_Edit]:
        for keyword in node.keywords if isinstance(node, ast.Call) else ():
            start, end = _start(keyword), (keyword.lineno, keyword.col_offset + len(renamed.old))
            if keyword.arg == renamed.old == self._text(start, end):
                yield _Edit(start, end, renamed.new)

    def _chain(self, node: ast.AST | None, moved: Rename) -> Iterator[_Edit]:
        """`ms.api.jit`, of which the last `written` names stand here."""
        chain = root = node.func if isinstance(node, ast.Call) else node
        while isinstance(root, ast.Attribute):
            root = root.value
        old, new = moved.old.split("."), moved.new.split(".")
        kept = len(old) - moved.mention.written
        if isinstance(chain, ast.Attribute) and isinstance(root, ast.Name):
            start, end = _end(root), _end(chain)
            if self._text(start, end) == "".join(f".{each}" for each in old[kept:]):
                yield _Edit(start, end, "".join(f".{each}" for each in new[kept:]))

    def _import(self, node: ast.ImportFrom, moved: Mapping[ast.AST, Rename]) -> list[_Edit]:
        edits, homes = [], {alias: parent(each.new) for alias, each in moved.items()}
        home = homes[node.names[-1]] if len(homes) == len(node.names) else node.module
        if home != node.module:
            start = (node.lineno, node.col_offset + len("from "))
            end = (node.lineno, start[1] + len(node.module or ""))
            if self._text(start, end) != node.module:
                return []
            edits.append(_Edit(start, end, home or ""))
        # Names that go elsewhere than the rest get a statement of their own, on the line above.
        leaving = [each for each in node.names if homes.get(each, home) != home]
        indent, above = self._text((node.lineno, 0), _start(node)), ""
        is_continued = node.lineno > 1 and self._lines[node.lineno - 2].endswith("\\")
        for index, alias in enumerate(node.names):
            if alias in leaving:
                if any(each not in leaving for each in node.names[index + 1 :]):
                    cut = _Edit(_start(alias), _start(node.names[index + 1]), "")
                else:
                    cut = _Edit(_end(node.names[index - 1]), _end(alias), "")
                if is_continued or indent.strip() or "#" in self._text(cut.start, cut.end):
                    return []
                edits.append(cut)
                above += f"from {homes[alias]} import {ast.unparse(alias)}\n{indent}"
        return [*edits, _Edit(_start(node), _start(node), above)]


def _parse(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def _start(node: ast.expr | ast.stmt | ast.alias | ast.keyword) -> Point:
    return node.lineno, node.col_offset


def _end(node: ast.expr | ast.alias) -> Point:
    return node.end_lineno or 0, node.end_col_offset or 0
