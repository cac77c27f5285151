"""Which files of a checkout, an sdist or a commit its wheel would hold, and where."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from catalog.model.releases.versions import project_name
from ingest.readers.tree import Files
from ingest.sources.metadata import Metadata, of_checkout
from ingest.sources.package import Layout
from ingest.sources.packaging import backends
from ingest.sources.packaging.files import Packaging, malformed_in
from ingest.sources.packaging.setuptools import SCAFFOLDING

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
    packaging = Packaging.of(files)
    with malformed_in(name):
        stated = of_checkout(packaging)
        installed = _declared(packaging, stated, elsewhere) if stated.builds_python else {}
    certain = stated.builds_python
    if not installed:
        top = _folders([*files.paths, *elsewhere])
        if _is_package(top) and not stated.builds_python and root.isidentifier():
            installed = {f"{root}/{path}": path for path in _files_in(top)}
            return Checkout(Metadata(project or root), Layout(installed))
        names = {project_name(each) for each in (stated.project, project, *stated.shipped) if each}
        installed = _guessed(top, names)
        certain = certain or any(project_name(each) in names for each in _packages(installed))
    packages = _packages(installed)
    only = packages[0] if len(packages) == 1 else None
    layout = Layout(
        installed,
        certain,
        stated.requires,
        _unbuilt(installed, stated),
        stated.description,
        stated.requires_python,
    )
    return Checkout(stated._replace(project=stated.project or project or only), layout)


def _declared(packaging: Packaging, stated: Metadata, elsewhere: Collection[str]) -> dict[str, str]:
    """What the build backend is told to ship. Empty if that is not said, or holds no Python."""
    # What cannot be seen may be a package.
    places = {each if each.endswith(".py") else f"{each}/__init__.py": each for each in elsewhere}
    places |= {path: path for path in packaging.paths}
    installed = {
        path: places[place]
        for path, place in backends.installed(packaging, stated.project, places).items()
        if not any(map(is_hidden, path.split("/")))
        and ("/" not in path or path.partition("/")[0].isidentifier())
    }
    return installed if backends.has_python(installed) else {}


def _guessed(top: _Folder, names: Collection[str]) -> dict[str, str]:
    """By the names of the folders."""
    prefix, library = _library(top, names)
    own = {each for each in library if _is_named(each, library[each], names)}
    roots = {
        each: held
        for each, held in _importable(library)
        if each in own or _is_shipped(each, held, beside_own=bool(own) and not prefix)
    }
    return {path: prefix + path for path in _files_in(roots)}


def _packages(installed: Collection[str]) -> list[str]:
    """Those at the top level."""
    parts = (path.partition("/") for path in installed)
    return sorted({name for name, _, rest in parts if rest in PACKAGE_MARKS})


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
    is_python = backends.has_python(_files_in({name: held}))
    return project_name(name.partition(".")[0]) in names and is_python


def _is_shipped(name: str, held: _Folder, *, beside_own: bool) -> bool:
    """At the top of a repository, what is loose beside the project's package is its tooling."""
    return not _is_scaffolding(name, held) and (_is_package(held) or not beside_own)


def _is_scaffolding(name: str, held: _Folder) -> bool:
    return name in SCAFFOLDING or (name.startswith("test_") and not held)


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
        level = sorted(below, key=lambda each: each[0] not in ("src/", "python/", "lib/"))
    source = top.get("src", {})
    has_python = any(path.endswith(".py") for path in _files_in(source))
    return ("src/", source) if has_python and not _is_package(source) else ("", top)
