"""Which files setuptools would put in a wheel, by pyproject.toml, setup.py and setup.cfg."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from ingest.sources.packaging.files import Packaging, cfg_list, listed, table, texts
from ingest.sources.packaging.setup_py import COMPUTED, Find

# What a repository keeps beside its package, and no one means as its API.
SCAFFOLDING = frozenset(
    {"benchmark", "benchmarks", "build", "dist", "doc", "docs", "example", "examples", "scripts"}
    | {"test", "testing", "tests", "third_party", "tools", "venv"}
    | {"conftest.py", "noxfile.py", "setup.py"}
)


def folder_of(path: str) -> str:
    """As a prefix of paths: `src/`, or nothing for the root."""
    normal = posixpath.normpath(path.replace("\\", "/")).strip("/")
    return "" if normal in ("", ".") else f"{normal}/"


def moved(paths: Iterable[str], place: str, to: str) -> dict[str, str]:
    """The file or the folder at `place`, from the path that it gets below `to` to its own."""
    source, target = folder_of(place), folder_of(to)
    return {
        (target + f"{path}/"[len(source) :]).rstrip("/"): path
        for path in paths
        if f"{path}/".startswith(source)
    }


def installed(packaging: Packaging, paths: Collection[str]) -> dict[str, str]:
    """From the path in a wheel to the path here. Empty if the settings do not say."""
    packages, modules = _packages(packaging), _setting(packaging, "py_modules")
    folders = _package_dir(packaging)
    if packages is None and modules is None:
        if not folders and "src/__init__.py" not in paths:
            folders = {"": "src"}
        return _all_in(folders, paths)
    if COMPUTED in listed(packages) or (packages is None and COMPUTED in listed(modules)):
        return _all_in(folders, paths)
    places = {name: _place(name, folders) for name in texts(packages)}
    for find in (each for each in listed(packages) if isinstance(each, Find)):
        for name in _found(find, paths):
            places[name] = _place(name, {"": find.where} | folders)
    found = _contents(places, paths, all_as_data=_may_ship_more(packaging))
    for name in texts(modules):
        if (path := _place(name, folders).rstrip("/") + ".py") in paths:
            found[name.replace(".", "/") + ".py"] = path
    return found


def _setting(packaging: Packaging, name: str) -> Any:
    """By the file that setuptools believes: pyproject.toml, then setup.py, then setup.cfg."""
    if (stated := packaging.toml(f"tool.setuptools.{name.replace('_', '-')}")) is not None:
        return stated
    given = packaging.setup_py.argument(name)
    configured = packaging.setup_cfg.get("options", {}).get(name)
    return cfg_list(configured) if configured is not None and given in (None, COMPUTED) else given


def _packages(packaging: Packaging) -> Any:
    stated = _setting(packaging, "packages")
    if isinstance(stated, dict):
        find = table(stated.get("find"))
    elif stated in (["find:"], ["find_namespace:"]):
        section = packaging.setup_cfg.get("options.packages.find", {})
        find = {key: cfg_list(text) for key, text in section.items()}
        find["namespaces"] = stated == ["find_namespace:"]
    else:
        return stated
    include, exclude = texts(find.get("include")) or ["*"], texts(find.get("exclude"))
    namespaces = bool(find.get("namespaces", True))
    return [Find(each, include, exclude, namespaces) for each in texts(find.get("where")) or ["."]]


def _package_dir(packaging: Packaging) -> dict[str, str]:
    stated = _setting(packaging, "package_dir")
    pairs = table(stated) or dict(each.partition("=")[::2] for each in texts(stated))
    return {
        name.strip(): folder.strip()
        for name, folder in pairs.items()
        if isinstance(name, str) and isinstance(folder, str)
    }


def _all_in(folders: Mapping[str, str], paths: Collection[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, folder in sorted(folders.items()):
        if name or folder_of(folder):
            found |= moved(paths, folder, name.replace(".", "/"))
    return found


def _place(name: str, folders: Mapping[str, str]) -> str:
    """The folder of a package, by the longest part of its name that `package_dir` has."""
    parts = name.replace("/", ".").split(".")
    length = next((n for n in range(len(parts), 0, -1) if ".".join(parts[:n]) in folders), 0)
    return folder_of("/".join([folders.get(".".join(parts[:length])) or ".", *parts[length:]]))


def _found(find: Find, paths: Collection[str]) -> Iterator[str]:
    below = moved(paths, find.where, "")
    folders = {tuple(path.split("/")[:-1]) for path in below}
    for parts in {folder[:n] for folder in folders for n in range(1, len(folder) + 1)}:
        marks = ("/".join([*parts[:n], "__init__.py"]) for n in range(1, len(parts) + 1))
        name = ".".join(parts)
        named = any(each.partition(".")[0].rstrip("*") == parts[0] for each in find.include)
        if (
            all(map(str.isidentifier, parts))
            and (find.namespaces or all(mark in below for mark in marks))
            and (named or folder_of(find.where) or parts[0] not in SCAFFOLDING)
            and any(fnmatchcase(name, each) for each in find.include)
            and not any(fnmatchcase(name, each) for each in find.exclude)
        ):
            yield name


def _may_ship_more(packaging: Packaging) -> bool:
    """Whether the Python in a subfolder that is no listed package may be shipped as data."""
    patterns = str(_setting(packaging, "package_data") or "")
    patterns += str(packaging.setup_cfg.get("options.package_data", ""))
    if any(each in patterns for each in (".py'", "*'", "Computed")):
        return True
    stated = _setting(packaging, "include_package_data")
    is_on = packaging.toml("project") if stated is None else "false" not in str(stated).lower()
    plugins = f"{packaging.toml('build-system.requires')}{_setting(packaging, 'setup_requires')}"
    return bool(is_on) and ("MANIFEST.in" in packaging.paths or "scm" in plugins)


def _contents(
    places: Mapping[str, str], paths: Collection[str], *, all_as_data: bool
) -> dict[str, str]:
    """Each package's own files, and the data in the folders below it."""
    packages = defaultdict(list)
    for name, place in places.items():
        packages[place].append(folder_of(name.replace(".", "/")))
    found: dict[str, str] = {}
    for path in paths:
        parts = path.split("/")
        above = ("".join(f"{each}/" for each in parts[:n]) for n in reversed(range(len(parts))))
        folder = next((each for each in above if each in packages), None)
        if folder is not None:
            rest = path.removeprefix(folder)
            if all_as_data or "/" not in rest or not rest.endswith((".py", ".pyi")):
                found |= {package + rest: path for package in packages[folder]}
    return found
