"""The syntax tree of a file or of a notebook's cells, or why there is none."""

import ast
import io
import re
import tokenize
import warnings
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.util import decode_source
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

from catalog.check.code.notebooks import code_cells, without_magics

# Python's own parser takes up to 900 bytes for a token, so these keep one file under 2 GB.
MOST_TOKENS = 1_000_000
LARGEST_SOURCE = 20 * 2**20
LARGEST_NOTEBOOK = 100 * 2**20

TOO_COMPLEX = "it is nested too deeply, or too large for the memory"

_TOKEN = re.compile(r"\w+|\S|\n")
_NAME = re.compile(rb"((?:import|from) +)?([A-Za-z_]\w*)")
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
    packages: frozenset[str] | None = None
    """The checked packages that its file names. None if that cannot be told."""

    @property
    def matters(self) -> bool:
        return self.packages is None or bool(self.packages)


@dataclass(frozen=True)
class Passage:
    """A Python file, or one cell of a notebook."""

    file: str
    cell: int | None
    tree: ast.Module
    lines: list[str]
    silenced: frozenset[int]
    _offsets: dict[int, list[int]] = field(default_factory=dict)
    """For a line that is not ASCII, where each character starts in UTF-8, as `ast` counts."""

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
        if not (text := self.lines[line - 1]).isascii():
            if line not in self._offsets:
                self._offsets[line] = [0, *accumulate(len(each.encode()) for each in text)]
            offset = bisect_left(self._offsets[line], offset)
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
            yield Unreadable(Location(file.name, cell, 1), TOO_COMPLEX)


def names_in(file: SourceFile) -> Iterator[tuple[str, bool]]:
    """Yield the names in a file that may not parse, each with whether an import leads to it."""
    content = file.content
    content = content.encode(errors="replace") if isinstance(content, str) else content
    with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as stream:
        rest = b""
        while block := stream.read(2**20):
            # In UTF-16, a NUL stands beside each letter. A name may span two blocks.
            text = rest + block.replace(b"\0", b"")
            yield from ((name.decode(), bool(lead)) for lead, name in set(_NAME.findall(text)))
            rest = text[-200:]


def _texts(file: SourceFile) -> list[tuple[int | None, str]]:
    data = file.content
    if isinstance(data, str):
        return [(None, re.sub(r"\r\n?", "\n", data.removeprefix("\ufeff")))]
    largest = LARGEST_NOTEBOOK if is_notebook(file.name) else LARGEST_SOURCE
    if isinstance(data, Path):
        with data.open("rb") as stream:
            data = stream.read(largest + 1)
    if len(data) > largest:
        raise ValueError(f"it is larger than {largest // 2**20} MB")
    if not is_notebook(file.name):
        _limit_tokens(text := decode_source(data))
        return [(None, text)]
    cells = dict(code_cells(data))
    _limit_tokens("\n".join(cells.values()))
    return [(number, without_magics(text)) for number, text in cells.items()]


def _limit_tokens(text: str) -> None:
    if len(text) > MOST_TOKENS and any(islice(_TOKEN.finditer(text), MOST_TOKENS, None)):
        raise ValueError(f"it has more than {MOST_TOKENS:,} words and symbols")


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
