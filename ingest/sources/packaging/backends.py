"""Which files a build backend is told to put in the wheel, and where.

Each function returns a map from the path in the wheel to the path in the tree.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from pathspec import GitIgnoreSpec

from ingest.sources.packaging import setuptools
from ingest.sources.packaging.files import Malformed, Packaging, listed, nested, table, texts
from ingest.sources.packaging.setuptools import SCAFFOLDING, folder_of, moved


class _Build(NamedTuple):
    settings: dict[str, Any]
    """The backend's own table in pyproject.toml."""
    name: str
    """The project's, as a module would have it."""
    paths: Collection[str]

    def texts(self, keys: str) -> list[str]:
        return texts(nested(self.settings, keys))

    def module(self, name: str, folders: Iterable[str]) -> dict[str, str]:
        """The package or the module of that name, from the first folder that has it."""
        for folder in folders:
            for each in (name.replace(".", "/"), name.lower().replace(".", "_")):
                for path in (each, f"{each}.py"):
                    found = moved(self.paths, folder_of(folder) + path, path)
                    if has_python(found):
                        return found
        return {}


def installed(packaging: Packaging, project: str | None, paths: Collection[str]) -> dict[str, str]:
    """Empty where the packaging files do not say."""
    module = str(packaging.toml("build-system.build-backend") or "")
    named = module.partition(".")[0]
    tools = table(packaging.toml("tool"))
    if not named and "poetry" in tools and "setup.py" not in paths:
        named = "poetry"
    if named not in _BACKENDS or "setuptools" in module:
        return setuptools.installed(packaging, paths)
    tool, backend = _BACKENDS[named]
    try:
        return backend(_Build(table(tools.get(tool)), (project or "").replace("-", "_"), paths))
    except (ValueError, re.error) as error:
        raise Malformed("pyproject.toml", f"a pattern of files is not valid: {error}") from error


def has_python(paths: Iterable[str]) -> bool:
    return any(path.endswith((".py", ".pyi")) for path in paths)


def _matching(paths: Iterable[str], patterns: Iterable[str]) -> set[str]:
    """By patterns as in .gitignore."""
    return set(filter(GitIgnoreSpec.from_lines(patterns).match_file, paths))


def _globbed(paths: Iterable[str], globs: Iterable[str], folder: str = "") -> set[str]:
    """By globs that start at a folder."""
    return _matching(paths, ["/" + posixpath.normpath(folder + each).lstrip("/") for each in globs])


def _without(found: Mapping[str, str], excluded: Collection[str]) -> dict[str, str]:
    return {path: place for path, place in found.items() if place not in excluded}


def _hatch(build: _Build) -> dict[str, str]:
    general = table(build.settings.get("build"))
    build = build._replace(settings=general | table(nested(general, "targets.wheel")))
    packages, include = build.texts("packages"), build.texts("include")
    only = build.texts("only-include") or packages
    forced = table(build.settings.get("force-include"))
    if only or include:
        chosen = {path for each in only for path in moved(build.paths, each, "").values()}
        chosen = chosen if only else _matching(build.paths, include)
        sources = dict.fromkeys(build.texts("sources"), "") | table(build.settings.get("sources"))
        for each in packages:
            if not any(folder_of(each).startswith(folder_of(source)) for source in sources):
                sources[each] = posixpath.basename(each.rstrip("/"))
        found: dict[str, str] = {}
        for source, target in [*sorted(sources.items()), ("", "")]:
            rewritten = moved(chosen, source, str(target))
            chosen -= set(rewritten.values())
            found |= rewritten
    else:
        found = build.module(build.name, ["", "src"])
    found = _without(found, _matching(found.values(), build.texts("exclude")))
    for source, target in forced.items():
        found |= moved(build.paths, source, str(target))
    return found


def _flit(build: _Build) -> dict[str, str]:
    name, *_ = *build.texts("module.name"), *build.texts("metadata.module"), build.name
    return build.module(name, ["", "src"])


def _poetry(build: _Build) -> dict[str, str]:
    found: dict[str, str] = {}
    for package in map(table, listed(build.settings.get("packages"))):
        if "wheel" in texts(package.get("format", "wheel")):
            folder = folder_of(str(package.get("from", "")))
            chosen = _globbed(build.paths, texts(package.get("include")), folder)
            found |= moved(chosen, folder, str(package.get("to", "")))
    found = found or build.module(build.name, ["", "src"])
    return _without(found, _globbed(found.values(), build.texts("exclude")))


def _pdm(build: _Build) -> dict[str, str]:
    includes = build.texts("build.includes")
    in_src = any(folder_of(each).startswith("src/") for each in includes or build.paths)
    folder = folder_of(next(iter(build.texts("build.package-dir")), "src" if in_src else ""))
    if not includes:
        below = moved(build.paths, folder, "")
        packages = [path for path in below if re.fullmatch(r"[^/]+/__init__\.py", path)]
        names = {path.partition("/")[0] for path in packages} - (set() if folder else SCAFFOLDING)
        includes = [folder] if folder else sorted(names)
    chosen = _globbed(build.paths, includes) - _globbed(build.paths, build.texts("build.excludes"))
    return {path.removeprefix(folder): path for path in chosen}


def _maturin(build: _Build) -> dict[str, str]:
    folders = build.texts("python-source") or ["", "src"]
    name, *_ = *build.texts("module-name"), build.name
    found: dict[str, str] = {}
    for each in (name.partition(".")[0], *build.texts("python-packages")):
        found |= build.module(each, folders)
    return _without(found, _matching(found.values(), build.texts("exclude")))


def _scikit_build(build: _Build) -> dict[str, str]:
    places = {posixpath.basename(each.rstrip("/")): each for each in build.texts("wheel.packages")}
    found: dict[str, str] = {}
    for target, source in (places or table(nested(build.settings, "wheel.packages"))).items():
        found |= moved(build.paths, str(source), target)
    found = found or build.module(build.name, ["src", "python", ""])
    patterns = build.texts("wheel.exclude")
    excluded = {found[path] for path in _matching(found, patterns)}
    return _without(found, excluded | _matching(found.values(), patterns))


def _uv(build: _Build) -> dict[str, str]:
    folders = build.texts("build-backend.module-root") or ["src"]
    names = build.texts("build-backend.module-name")
    found: dict[str, str] = {}
    if nested(build.settings, "build-backend.namespace") and not names:
        found = moved(build.paths, folders[0], "")
    for name in names or [build.name]:
        found |= build.module(name, folders)
    patterns = [e for k in ("source", "wheel") for e in build.texts(f"build-backend.{k}-exclude")]
    anywhere = [each if each.startswith("/") else f"**/{each}" for each in patterns]
    return _without(found, _matching(found.values(), anywhere))


# By the first part of `build-backend`: the name of its table, and what it ships.
_BACKENDS: Mapping[str, tuple[str, Callable[[_Build], dict[str, str]]]] = {
    "hatchling": ("hatch", _hatch),
    "flit_core": ("flit", _flit),
    "flit": ("flit", _flit),
    "flit_scm": ("flit", _flit),
    "poetry": ("poetry", _poetry),
    "poetry_dynamic_versioning": ("poetry", _poetry),
    "pdm": ("pdm", _pdm),
    "maturin": ("maturin", _maturin),
    "scikit_build_core": ("scikit-build", _scikit_build),
    "uv_build": ("uv", _uv),
}
