"""What a source folder holds: which project and release it is, and where its code lies."""

import configparser
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from catalog.model.errors import BadInput
from catalog.model.releases.versions import project_name
from ingest.sources import limits
from ingest.sources.package import Identity, identity_in

# What a repository keeps beside its package without installing it.
_SCAFFOLDING = frozenset(
    {"benchmark", "benchmarks", "build", "dist", "doc", "docs", "example", "examples", "scripts"}
    | {"test", "testing", "tests", "third_party", "tools", "venv"}
    | {"conftest.py", "noxfile.py", "setup.py"}
)
_PACKAGE_SEARCH_DEPTH = 3


class Layout(NamedTuple):
    identity: Identity
    roots: list[Path]
    """The top-level packages and modules."""

    @property
    def only_package(self) -> str | None:
        """A name for the project when nothing else gives one."""
        packages = [root.name for root in self.roots if _is_package(root)]
        return packages[0] if len(packages) == 1 else None


def layout_of(folder: Path, project: str | None) -> Layout:
    """`project` is the user's word, which picks among several installed in one folder."""
    described = any((folder / name).is_file() for name in ("pyproject.toml", "PKG-INFO"))
    if _is_package(folder) and not described:
        return _single_package(folder)
    if installed := sorted(folder.glob("*.dist-info/METADATA")):
        return _installed(folder, [path.parent for path in installed], project)
    return _checkout(folder, project)


def is_skipped(path: Path) -> bool:
    """Hidden folders, caches and virtual environments."""
    if path.name.startswith(".") or path.name in ("__pycache__", "node_modules"):
        return True
    return (path / "pyvenv.cfg").is_file() or (path / "conda-meta").is_dir()


def _read_limited(path: Path) -> bytes:
    limits.check_size(str(path), path.stat().st_size, limits.FILE_BYTES)
    return path.read_bytes()


def _is_package(folder: Path) -> bool:
    return (folder / "__init__.py").is_file() or (folder / "__init__.pyi").is_file()


def _single_package(package: Path) -> Layout:
    parent = package.parent
    if _is_package(parent) and not (parent / "pyproject.toml").is_file():
        raise BadInput(
            f"{package.name} is only a part of the package {parent.name}, whose other parts "
            "would look removed; give the top-level package's folder"
        )
    owners = [info for info in parent.glob("*.dist-info") if package.name in _top_level(info)]
    if len(owners) == 1:
        return _installed(parent, owners, None)
    return Layout(_declared(parent.parent if parent.name == "src" else parent), [package])


def _installed(folder: Path, infos: list[Path], project: str | None) -> Layout:
    """An unpacked wheel, or site-packages."""
    if len(infos) > 1:
        wanted = project and project_name(project)
        infos = [info for info in infos if project_name(info.name.partition("-")[0]) == wanted]
        if len(infos) != 1:
            raise BadInput(f"{folder} holds several installed projects; pick one with --project")
    libraries = [folder, *folder.glob("*.data/purelib"), *folder.glob("*.data/platlib")]
    roots = [root for library in libraries for root in _children(library)]
    if len(list(folder.glob("*.dist-info"))) > 1:
        names = _top_level(infos[0])
        roots = [root for root in roots if root.name in names]
    return Layout(identity_in(_read_limited(infos[0] / "METADATA")), roots)


def _top_level(info: Path) -> set[str]:
    record = info / "RECORD"
    lines = _read_limited(record).decode(errors="replace").splitlines() if record.is_file() else []
    return {line.partition(",")[0].partition("/")[0] for line in lines}


def _checkout(folder: Path, project: str | None) -> Layout:
    identity = _declared(folder)
    names = {project_name(name) for name in (identity.project, project) if name}
    library = _library(folder, names)
    roots = [
        root
        for root in _children(library)
        if project_name(root.name) in names or not _is_scaffolding(root)
    ]
    return Layout(identity, roots)


def _library(folder: Path, names: set[str]) -> Path:
    """The folder that would be on the import path: the one with the project's own package."""
    level = [folder]
    for _ in range(_PACKAGE_SEARCH_DEPTH):
        below = [child for each in level for child in _children(each) if child.is_dir()]
        for child in below:
            if project_name(child.name) in names and _is_package(child):
                return child.parent
        level = [each for each in below if not (_is_package(each) or _is_scaffolding(each))]
    source = folder / "src"
    return source if not _is_package(source) and any(source.rglob("*.py")) else folder


def _is_scaffolding(path: Path) -> bool:
    return path.name in _SCAFFOLDING or (path.name.startswith("test_") and path.is_file())


def _children(folder: Path) -> Iterator[Path]:
    for child in sorted(folder.iterdir()):
        importable = child.name.isidentifier() or child.is_file()
        if importable and not is_skipped(child):
            yield child


def _declared(folder: Path) -> Identity:
    """From static metadata alone: setup.py is never run."""
    identity = Identity()
    for path in [folder / "PKG-INFO", folder / "pyproject.toml", folder / "setup.cfg"]:
        if path.is_file():
            identity = identity.or_else(_identity_from(path))
    for path in [*folder.glob("*.egg-info/PKG-INFO"), *folder.glob("src/*.egg-info/PKG-INFO")]:
        identity = identity.or_else(_identity_from(path))
    return identity


def _identity_from(path: Path) -> Identity:
    data = _read_limited(path)
    if path.name == "PKG-INFO":
        return identity_in(data)
    try:
        text = data.decode("utf-8-sig")
        if path.name == "pyproject.toml":
            toml = tomllib.loads(text)
            table = toml.get("project") or toml.get("tool", {}).get("poetry", {})
        else:
            parser = configparser.RawConfigParser()
            parser.read_string(text)
            table = dict(parser.items("metadata")) if parser.has_section("metadata") else {}
        return Identity.stated(table.get("name"), table.get("version"))
    except (ValueError, AttributeError, RecursionError, configparser.Error) as error:
        raise BadInput(f"{path} cannot be read: {error}") from error
