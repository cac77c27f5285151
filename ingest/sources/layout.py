"""Which files of a checkout, an sdist or a commit its wheel would hold, and where."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from catalog.model.releases.versions import project_name
from ingest.readers.tree import Files
from ingest.sources.metadata import Metadata, of_checkout
from ingest.sources.package import Layout

# What a repository keeps beside its package without installing it.
_SCAFFOLDING = frozenset(
    {"benchmark", "benchmarks", "build", "dist", "doc", "docs", "example", "examples", "scripts"}
    | {"test", "testing", "tests", "third_party", "tools", "venv"}
    | {"conftest.py", "noxfile.py", "setup.py"}
)
_PACKAGE_SEARCH_DEPTH = 3

PACKAGE_MARKS = ("__init__.py", "__init__.pyi")

_Folder = dict[str, "_Folder"]
"""By name. A file is an empty one."""


class Checkout(NamedTuple):
    metadata: Metadata
    """With the only package's name for the project, if nothing else gives one."""
    layout: Layout


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__pycache__", "node_modules") or not name.isprintable()


def read_checkout(
    name: str, root: str, files: Files, project: str | None, elsewhere: Collection[str] = ()
) -> Checkout:
    """`root` is the name of the tree's own folder, and `project` the user's word."""
    stated = of_checkout(name, files)
    paths = [*files.paths, *elsewhere]
    top = _folders(paths)
    if _is_package(top) and not stated.builds_python and root.isidentifier():
        installed = {f"{root}/{path}": path for path in _files_in(top)}
        return Checkout(Metadata(project or root), Layout(installed))
    names = {project_name(each) for each in (stated.project, project, *stated.shipped) if each}
    prefix, library = _library(top, names)
    own = {each for each in library if _is_named(each, library[each], names)}
    roots = {
        each: held
        for each, held in _importable(library)
        if each in own or _is_shipped(each, held, beside_own=bool(own) and not prefix)
    }
    installed = {path: prefix + path for path in _files_in(roots)}
    packages = [each for each, held in roots.items() if _is_package(held)]
    only = packages[0] if len(packages) == 1 else None
    certain = stated.builds_python or not own.isdisjoint(packages)
    layout = Layout(installed, certain, stated.requires, _unbuilt(installed, stated))
    return Checkout(stated._replace(project=stated.project or project or only), layout)


def _unbuilt(installed: Collection[str], stated: Metadata) -> list[str]:
    cython = {path.removesuffix(".pyx") for path in installed if path.endswith(".pyx")}
    stems = cython | {name.replace(".", "/") for name in stated.extensions}
    return [
        stem.replace("/", ".")
        for stem in sorted(stems)
        if all(map(str.isidentifier, stem.split("/")))
        and not any(stem + ending in installed for ending in (".py", "/__init__.py"))
    ]


def _folders(paths: Collection[str]) -> _Folder:
    top: _Folder = {}
    for path in paths:
        folder = top
        for part in path.split("/"):
            folder = folder.setdefault(part, {})
    return top


def _files_in(folder: _Folder, prefix: str = "") -> Iterator[str]:
    for name, held in folder.items():
        if not is_hidden(name):
            yield from _files_in(held, f"{prefix}{name}/") if held else [prefix + name]


def _importable(folder: _Folder) -> list[tuple[str, _Folder]]:
    children = sorted(folder.items())
    return [
        (n, held) for n, held in children if not is_hidden(n) and (n.isidentifier() or not held)
    ]


def _is_package(folder: _Folder) -> bool:
    return any(mark in folder for mark in PACKAGE_MARKS)


def _is_named(name: str, held: _Folder, names: Collection[str]) -> bool:
    """Whether this is the project's own code."""
    is_python = any(path.endswith((".py", ".pyi")) for path in _files_in({name: held}))
    return project_name(name.partition(".")[0]) in names and is_python


def _is_shipped(name: str, held: _Folder, *, beside_own: bool) -> bool:
    """At the top of a repository, what is loose beside the project's package is its tooling."""
    return not _is_scaffolding(name, held) and (_is_package(held) or not beside_own)


def _is_scaffolding(name: str, held: _Folder) -> bool:
    return name in _SCAFFOLDING or (name.startswith("test_") and not held)


def _library(top: _Folder, names: Collection[str]) -> tuple[str, _Folder]:
    """The folder that would be on the import path: the one with the project's own package."""
    level = [("", top)]
    for _ in range(_PACKAGE_SEARCH_DEPTH):
        below = []
        for prefix, folder in level:
            for name, held in _importable(folder):
                if _is_package(held) and project_name(name) in names:
                    return prefix, folder
                if held and not (_is_package(held) or _is_scaffolding(name, held)):
                    below.append((f"{prefix}{name}/", held))
        level = below
    source = top.get("src", {})
    has_python = any(path.endswith(".py") for path in _files_in(source))
    return ("src/", source) if has_python and not _is_package(source) else ("", top)
