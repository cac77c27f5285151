"""Which files to check, and their syntax trees."""

import ast
import io
import os
import re
import tokenize
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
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

    def locate(self, node: ast.expr | ast.alias) -> Location:
        before = self.lines[node.lineno - 1].encode()[: node.col_offset]
        return Location(self.file, self.cell, node.lineno, len(before.decode(errors="ignore")) + 1)

    def silences(self, node: ast.expr | ast.stmt | ast.alias) -> bool:
        return node.lineno in self.silenced or node.end_lineno in self.silenced


def find_files(paths: Iterable[Path]) -> list[Path]:
    """A file that is named is checked whatever it is called, and once."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise BadInput(f"{path}: no such file or folder")
        for file in _files_below(path) if path.is_dir() else [path]:
            found.setdefault(Path(os.path.realpath(file)), file)
    if not found:
        raise BadInput("there are no .py or .ipynb files to check in these folders")
    return list(found.values())


def _files_below(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(each for each in subfolders if _is_own_code(Path(folder, each)))
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if file.suffix in _SUFFIXES and file.is_file())


def _is_own_code(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in _NOT_OWN_CODE:
        return False
    return not any(os.path.exists(folder / mark) for mark in _ENVIRONMENT_MARKS)


def module_parts(file: Path) -> list[str]:
    """`["net", "layers", "__init__"]`: the packages that hold a file, then its own name."""
    file = Path(os.path.abspath(file))
    parts = [file.stem]
    for folder in file.parents:
        if not os.path.exists(folder / "__init__.py"):
            break
        parts.insert(0, folder.name)
    return parts


def read_file(file: Path) -> Iterator[Passage | Unreadable]:
    try:
        texts = _texts(file)
    except (OSError, SyntaxError, ValueError, LookupError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        yield Unreadable(Location(str(file), None, 1), cause)
        return
    for cell, text in texts:
        try:
            yield _parse(str(file), cell, text)
        except SyntaxError as error:
            location = Location(str(file), cell, error.lineno or 1, error.offset or 1)
            yield Unreadable(location, error.msg)
        except ValueError as error:
            yield Unreadable(Location(str(file), cell, 1), str(error))
        except (RecursionError, MemoryError):
            yield Unreadable(Location(str(file), cell, 1), "it is nested too deeply")


def _texts(file: Path) -> list[tuple[int | None, str]]:
    with file.open("rb") as stream:
        data = stream.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise ValueError(f"it is larger than {LARGEST_FILE // 2**20} MB")
    return list(code_cells(data)) if file.suffix == ".ipynb" else [(None, _decode(data))]


def _decode(data: bytes) -> str:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16")
    try:
        return decode_source(data)
    except (SyntaxError, UnicodeDecodeError):
        # Bytes in another encoding are in comments and strings, which do not matter here.
        return data.decode("utf-8-sig", errors="replace")


def _parse(file: str, cell: int | None, text: str) -> Passage:
    text = re.sub(r"\r\n?", "\n", text)
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
    return Passage(file, cell, tree, text.split("\n"), _silenced_lines(text))


def _silenced_lines(text: str) -> frozenset[int]:
    if not _SILENCER.search(text):
        return frozenset()
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    comments = (token for token in tokens if token.type == tokenize.COMMENT)
    return frozenset(each.start[0] for each in comments if _SILENCER.search(each.string))
