"""The files that an import can reach: in site-packages, and where editable installs point."""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from catalog.model.decoding import decoded

_MODULE_FILE = re.compile(r"(?!\d)\w+\.(py|pyi|pyc|([\w-]+\.)?(so|pyd))")
_DEEPEST = 40


def module_files(folder: Path, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield each module's path as a wheel would have it, and where it is on disk."""
    pending = [(str(folder), prefix, frozenset([os.path.realpath(folder)]))]
    while pending:
        place, path, linked = pending.pop()
        try:
            entries = sorted(os.scandir(place), key=lambda each: each.name)
        except OSError:  # Python takes such a folder to be empty.
            continue
        names = {each.name for each in entries}
        if path != prefix and names & {"pyvenv.cfg", "conda-meta"}:
            continue
        for entry in entries:
            if _MODULE_FILE.fullmatch(entry.name) and entry.is_file():
                yield path + entry.name, entry.path
            elif _may_be_package(entry) and path.count("/") < _DEEPEST:
                target = {os.path.realpath(entry)} if entry.is_symlink() else set()
                if not target & linked:
                    pending.append((entry.path, f"{path}{entry.name}/", linked | target))


def _may_be_package(entry: os.DirEntry[str]) -> bool:
    is_generated = entry.name in ("__pycache__", "node_modules")
    return entry.name.isidentifier() and not is_generated and entry.is_dir()


def added_folders(file: Path) -> list[Path]:
    """Return the folders that a `.pth` file adds. Its lines of code are left alone."""
    lines = decoded(file.read_bytes(), "replace").splitlines()
    named = (e.rstrip() for e in lines if e.strip() and not e.startswith(("#", "import ")))
    folders = (os.path.normpath(file.parent / each) for each in named)
    return [Path(each) for each in folders if os.path.isdir(each)]


def mapped_files(finder: Path) -> Iterator[tuple[str, str]]:
    """Yield the files of the modules that an editable install's import hook maps."""
    try:
        tree = ast.parse(finder.read_bytes())
    except (SyntaxError, ValueError, RecursionError):
        return
    for name, text in _mappings(ast.walk(tree)):
        path, place = name.replace(".", "/"), text.removesuffix(".py").removesuffix("__init__")
        if os.path.isdir(place):
            yield from module_files(Path(place), f"{path}/")
        elif os.path.isfile(f"{place}.py"):
            yield f"{path}.py", f"{place}.py"


def _mappings(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, str]]:
    """As setuptools and the `editables` library write them."""
    for node in nodes:
        pairs: Iterable[tuple[ast.expr | None, ast.expr]] = ()
        match node:
            case ast.Assign([ast.Name("MAPPING")], ast.Dict(keys, values)) | ast.AnnAssign(
                ast.Name("MAPPING"), _, ast.Dict(keys, values)
            ):
                pairs = zip(keys, values, strict=True)
            case ast.Call(ast.Attribute(_, "map_module"), [key, value]):
                pairs = [(key, value)]
        for pair in pairs:
            match pair:
                case ast.Constant(str(name)), ast.Constant(str(place)):
                    yield name, place
