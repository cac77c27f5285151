"""From files to a program."""

import ast
from collections.abc import Iterable, Sequence
from typing import Any

from catalog.check.code.files import Location, Passage, SourceFile, Unreadable, read_file
from catalog.check.code.options import spell_out_options
from catalog.check.code.program import Position, Program
from catalog.check.code.scopes import Kind, Scope, names_bound, names_declared
from catalog.check.code.statements import block
from catalog.check.code.terms import OwnModule, Place


def read_program(files: Iterable[SourceFile]) -> Program:
    program = Program()
    for file in files:
        contents = list(read_file(file))
        passages = [each for each in contents if isinstance(each, Passage)]
        program.unreadable += [each for each in contents if isinstance(each, Unreadable)]
        noted: list[list[Any]] = [program.mentions, program.tests, program.raises]
        lengths = list(map(len, noted))
        try:
            _read_module(file, passages, program)
        except RecursionError:
            for notes, length in zip(noted, lengths, strict=True):
                del notes[length:]
            program.postponed.clear()
            location = Location(file.name, None, 1)
            program.unreadable.append(Unreadable(location, "it is nested too deeply"))
        else:
            program.files += bool(passages) or not contents
    spell_out_options(program)
    return program


def _read_module(file: SourceFile, passages: Sequence[Passage], program: Program) -> None:
    """The cells of a notebook share one scope."""
    scope, package = Scope(Kind.MODULE), file.parts[:-1]
    name = ".".join(package if file.parts[-1] == "__init__" else file.parts)
    module = OwnModule(name, root=file.root, variables=scope.variables, stars=scope.stars)
    program.bodies.append(module)
    scope.volatile.update(names_declared(each.tree for each in passages))
    place, lazy = Place(None, None, module), False
    for passage in passages:
        lazy = lazy or any(map(_postpones_annotations, passage.tree.body))
        at = Position(program, passage, scope, place, package, file.root, lazy)
        place = block(passage.tree.body, at) or place
    scope.finish()
    while program.postponed:
        program.postponed.popleft()()


def _postpones_annotations(node: ast.stmt) -> bool:
    is_future = isinstance(node, ast.ImportFrom) and node.module == "__future__"
    return is_future and "annotations" in names_bound([node])
