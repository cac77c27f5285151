"""From files to a codebase."""

import ast
from collections.abc import Iterable, Sequence
from typing import Any

from catalog.check.code.codebase import Codebase, Position
from catalog.check.code.files import (
    TOO_COMPLEX,
    Location,
    Passage,
    SourceFile,
    Unreadable,
    read_file,
)
from catalog.check.code.options import spell_out_options
from catalog.check.code.scopes import Kind, Scope, names_bound, names_declared
from catalog.check.code.statements import block
from catalog.check.code.terms import OwnModule, Place


def read_codebase(files: Iterable[SourceFile], *, lazy_annotations: bool = False) -> Codebase:
    """With `lazy_annotations`, no annotation is evaluated, as from Python 3.14."""
    codebase = Codebase()
    for file in files:
        noted: list[list[Any]] = [codebase.mentions, codebase.tests, codebase.raises]
        lengths = list(map(len, noted))
        try:
            codebase.files += _read_file(file, codebase, lazy_annotations)
        except (RecursionError, MemoryError):
            for notes, length in zip(noted, lengths, strict=True):
                del notes[length:]
            codebase.postponed.clear()
            location = Location(file.name, None, 1)
            codebase.unreadable.append(Unreadable(location, TOO_COMPLEX))
    spell_out_options(codebase)
    return codebase


def _read_file(file: SourceFile, codebase: Codebase, lazy: bool) -> bool:
    """Return whether it could be read, or in a notebook any cell."""
    contents = list(read_file(file))
    passages = [each for each in contents if isinstance(each, Passage)]
    codebase.unreadable += [each for each in contents if isinstance(each, Unreadable)]
    _read_module(file, passages, codebase, lazy)
    return bool(passages) or not contents


def _read_module(
    file: SourceFile, passages: Sequence[Passage], codebase: Codebase, lazy: bool
) -> None:
    """The cells of a notebook share one scope."""
    scope, package = Scope(Kind.MODULE), file.parts[:-1]
    name = ".".join(package if file.parts[-1] == "__init__" else file.parts)
    module = OwnModule(name, root=file.root, variables=scope.variables, stars=scope.stars)
    codebase.bodies.append(module)
    declaring = (e for e in passages if any("global" in x or "nonlocal" in x for x in e.lines))
    scope.volatile.update(names_declared(each.tree for each in declaring))
    place = Place(None, None, module)
    for passage in passages:
        lazy = lazy or any(map(_postpones_annotations, passage.tree.body))
        at = Position(codebase, passage, scope, place, package, file.root, lazy)
        place = block(passage.tree.body, at) or place
    scope.finish()
    while codebase.postponed:
        codebase.postponed.popleft()()


def _postpones_annotations(node: ast.stmt) -> bool:
    is_future = isinstance(node, ast.ImportFrom) and node.module == "__future__"
    return is_future and "annotations" in names_bound([node])
