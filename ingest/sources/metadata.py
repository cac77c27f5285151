"""What a tree's packaging files say of it. They are only parsed: setup.py is never run."""

import ast
import configparser
import re
import tomllib
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from packaging.metadata import parse_email

from catalog.model.decoding import decoded
from catalog.model.errors import BadInput
from catalog.model.releases.versions import project_name, release_name
from ingest.readers.tree import Files

PACKAGING_FILES = ("PKG-INFO", "pyproject.toml", "setup.cfg", "setup.py")

_NAME = re.compile(r"\s*[\w.+!-]{1,200}\s*")
_EGG_INFO = re.compile(r"(src/)?[^/]+\.egg-info/(PKG-INFO|top_level\.txt)")


class Metadata(NamedTuple):
    """None is what is not stated."""

    project: str | None = None
    release: str | None = None
    requires: tuple[str, ...] | None = None
    shipped: frozenset[str] = frozenset()
    """Top-level packages and modules that are named as part of the build."""
    builds_python: bool = False
    extensions: frozenset[str] = frozenset()
    """The modules that it compiles, by dotted name."""

    def or_else(self, other: "Metadata") -> "Metadata":
        return Metadata(
            self.project or other.project,
            self.release or other.release,
            other.requires if self.requires is None else self.requires,
            self.shipped | other.shipped,
            self.builds_python or other.builds_python,
            self.extensions | other.extensions,
        )

    def names(self, source: str) -> tuple[str, str]:
        """The project and the release, normalised."""
        if not self.project or not self.release:
            flags = {"--project": self.project, "--release": self.release}
            lacking = " and ".join(flag for flag, value in flags.items() if not value)
            raise BadInput(f"{source} has no metadata that says what it is; give {lacking}")
        return project_name(self.project), release_name(self.release)


def of_wheel(data: bytes) -> Metadata:
    """From a METADATA file, which is final: no requirement means none."""
    stated = _core_metadata(data)
    return stated._replace(requires=stated.requires or ())


def of_checkout(name: str, files: Files) -> Metadata:
    """Where files disagree, the one that a build would believe."""
    paths = [path for path in PACKAGING_FILES if path in files.paths]
    paths += sorted(filter(_EGG_INFO.fullmatch, files.paths))
    contents = files.read(paths)
    found = Metadata()
    for path in paths:
        try:
            found = found.or_else(_PARSERS[path.rpartition("/")[2]](contents[path]))
        except (ValueError, AttributeError, RecursionError, configparser.Error) as error:
            raise BadInput(f"{name}: {path} cannot be read: {error}") from error
    return found


def _stated(
    project: object, release: object, requires: object = None, shipped: Iterable[object] = ()
) -> Metadata:
    """Drops what cannot be a name, such as the `attr: demo.VERSION` that a build resolves."""

    def usable(value: object) -> str | None:
        return value.strip() if isinstance(value, str) and _NAME.fullmatch(value) else None

    return Metadata(
        usable(project),
        usable(release),
        tuple(map(str, requires)) if isinstance(requires, list) else None,
        frozenset(
            each.strip("/").rpartition("/")[2].partition(".")[0].rstrip("*")
            for each in shipped
            if isinstance(each, str)
        ),
        builds_python=True,
    )


def _core_metadata(data: bytes) -> Metadata:
    fields, _ = parse_email(data)
    return _stated(fields.get("name"), fields.get("version"), fields.get("requires_dist"))


def _pyproject(data: bytes) -> Metadata:
    toml = tomllib.loads(decoded(data))
    table = toml.get("project") or toml.get("tool", {}).get("poetry", {})
    if not table and "build-system" not in toml:
        return Metadata()  # Only a linter's settings.
    listings = (
        "tool.setuptools.packages",
        "tool.setuptools.packages.find.include",
        "tool.setuptools.py-modules",
        "tool.hatch.build.targets.wheel.packages",
        "tool.flit.module.name",
        "tool.poetry.packages",
    )
    shipped = [
        each.get("include") if isinstance(each, dict) else each
        for keys in listings
        for each in _listed(toml, keys)
    ]
    stated = _stated(table.get("name"), table.get("version"), table.get("dependencies"), shipped)
    return stated._replace(extensions=_texts(_listed(toml, "tool.maturin.module-name")))


def _texts(values: Iterable[object]) -> frozenset[str]:
    return frozenset(each for each in values if isinstance(each, str))


def _listed(table: Any, keys: str) -> list[Any]:
    for key in keys.split("."):
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, list) else [table]


def _setup_cfg(data: bytes) -> Metadata:
    parser = configparser.RawConfigParser()
    parser.read_string(decoded(data))
    if not parser.has_section("metadata"):
        return Metadata()
    listed = " ".join(parser.get("options", key, fallback="") for key in ("packages", "py_modules"))
    table = parser["metadata"]
    return _stated(table.get("name"), table.get("version"), None, re.split(r"[\s,]+", listed))


def _setup_py(data: bytes) -> Metadata:
    """Only literal arguments. A version is too often reworked by the build to be trusted."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(data)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        nodes = []  # Such as Python 2.
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    given = {k.arg: k.value for call in calls if _callee(call) == "setup" for k in call.keywords}
    lists = (getattr(given.get(key), "elts", ()) for key in ("packages", "py_modules"))
    shipped = [_literal(each) for listed in lists for each in listed]
    extensions = (
        _literal(name)
        for call in calls
        if _callee(call).endswith("Extension")
        for name in (*call.args[:1], *(k.value for k in call.keywords if k.arg == "name"))
    )
    stated = _stated(_literal(given.get("name")), None, None, shipped)
    return stated._replace(extensions=_texts(extensions))


def _callee(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


def _literal(node: ast.expr | None) -> object:
    return node.value if isinstance(node, ast.Constant) else None


_PARSERS: Mapping[str, Callable[[bytes], Metadata]] = {
    "PKG-INFO": _core_metadata,
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "setup.py": _setup_py,
    "top_level.txt": lambda data: _stated(None, None, None, decoded(data, "replace").split()),
}
