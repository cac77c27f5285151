"""Which files to check, and their syntax trees."""

import ast
import io
import os
import re
import tokenize
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from catalog.check.code.notebooks import code_cells
from catalog.model.errors import BadInput

LARGEST_FILE = 100 * 2**20

_SUFFIXES = (".py", ".ipynb")
_NOT_OWN_CODE = frozenset({"__pycache__", "node_modules", "site-packages"})
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_SILENCER = re.compile(r"#\s*opcat:\s*ignore\b")


class Location(NamedTuple):
    file: str
    cell: int | None
    """In a notebook, counting cells of every kind from 1."""
    line: int
    column: int = 1

    @property
    def text(self) -> str:
        cell = f":cell {self.cell}" if self.cell else ""
        return f"{self.file}{cell}:{self.line}:{self.column}"


class Unreadable(NamedTuple):
    location: Location
    cause: str


@dataclass(frozen=True)
class Passage:
    """A Python file, or one cell of a notebook."""

    file: str
    cell: int | None
    tree: ast.Module
    lines: list[str]
    silenced: frozenset[int]

    def locate(self, node: ast.expr | ast.stmt | ast.alias) -> Location:
        """A method or attribute of what is not a plain name is located at its own name."""
        line, offset = node.lineno, node.col_offset
        owner = last = node.func if isinstance(node, ast.Call) else node
        while isinstance(owner, ast.Attribute):
            owner = owner.value
        if isinstance(last, ast.Attribute) and not (
            isinstance(owner, ast.Name) and last.end_lineno == line
        ):
            line = last.end_lineno or line
            offset = max((last.end_col_offset or 0) - len(last.attr.encode()), 0)
        if not self.lines[line - 1].isascii():
            offset = len(self.lines[line - 1].encode()[:offset].decode(errors="ignore"))
        return Location(self.file, self.cell, line, offset + 1)

    def silences(self, node: ast.expr | ast.stmt | ast.alias) -> bool:
        return node.lineno in self.silenced or node.end_lineno in self.silenced


class SourceFile(NamedTuple):
    name: str
    """As findings give it."""
    root: str
    """The folder from which it is imported."""
    parts: Sequence[str]
    """`["net", "layers", "__init__"]`: the packages that hold it, then its own name."""
    content: Path | bytes | str


def find_files(paths: Iterable[Path]) -> list[SourceFile]:
    """A file that is named is checked whatever it is called, and once."""
    found: dict[str, SourceFile] = {}
    for path in paths:
        if not path.exists():
            raise BadInput(f"{path}: no such file or folder")
        for file in _files_below(path) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), _on_disk(file, path))
    if not found:
        raise BadInput("there are no .py or .ipynb files to check in these folders")
    return list(found.values())


def packaged_files(package: str, files: Mapping[str, bytes]) -> list[SourceFile]:
    """Of a wheel, by their paths in it."""
    return [
        SourceFile(path, package, PurePosixPath(path).with_suffix("").parts, files[path])
        for path in sorted(files)
    ]


def _files_below(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(each for each in subfolders if _is_own_code(Path(folder, each)))
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if file.suffix.lower() in _SUFFIXES and file.is_file())


def _is_own_code(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in _NOT_OWN_CODE:
        return False
    return not any(os.path.exists(folder / mark) for mark in _ENVIRONMENT_MARKS)


def _on_disk(file: Path, top: Path) -> SourceFile:
    absolute, above = Path(os.path.abspath(file)), Path(os.path.abspath(top)).parent
    root = absolute.parent
    for folder in absolute.parents:
        if os.path.exists(folder / "__init__.py"):
            root = folder.parent
        elif above not in folder.parents:  # Inside a package, a folder needs no `__init__.py`.
            break
    parts = (*absolute.parent.relative_to(root).parts, absolute.stem)
    return SourceFile(str(file), str(root), parts, file)


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def read_file(file: SourceFile) -> Iterator[Passage | Unreadable]:
    try:
        texts = _texts(file)
    except (OSError, SyntaxError, ValueError, LookupError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        yield Unreadable(Location(file.name, None, 1), cause)
        return
    for cell, text in texts:
        try:
            yield _parse(file.name, cell, text)
        except SyntaxError as error:
            location = Location(file.name, cell, error.lineno or 1, error.offset or 1)
            yield Unreadable(location, error.msg)
        except ValueError as error:
            yield Unreadable(Location(file.name, cell, 1), str(error))
        except (RecursionError, MemoryError):
            yield Unreadable(Location(file.name, cell, 1), "it is nested too deeply")


def _texts(file: SourceFile) -> list[tuple[int | None, str]]:
    data = file.content
    if isinstance(data, str):
        return [(None, re.sub(r"\r\n?", "\n", data.removeprefix("\ufeff")))]
    if isinstance(data, Path):
        with data.open("rb") as stream:
            data = stream.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise ValueError(f"it is larger than {LARGEST_FILE // 2**20} MB")
    return list(code_cells(data)) if is_notebook(file.name) else [(None, decode_source(data))]


def _parse(file: str, cell: int | None, text: str) -> Passage:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
    return Passage(file, cell, tree, text.split("\n"), _silenced_lines(text))


def _silenced_lines(text: str) -> frozenset[int]:
    if not _SILENCER.search(text):
        return frozenset()
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    comments = (token for token in tokens if token.type == tokenize.COMMENT)
    return frozenset(each.start[0] for each in comments if _SILENCER.search(each.string))
