"""The requirements that a project declares, in its packaging files and its requirements files."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from packaging.metadata import parse_email

from catalog.check.declarations import Line, Role
from catalog.model.decoding import decoded
from catalog.model.errors import BadInput
from ingest.sources.packaging.files import Packaging, cfg_list, listed, table, texts
from ingest.sources.packaging.setup_py import COMPUTED, LinesOf

_LARGEST_FILE = 2**20
_INCLUDE = re.compile(r"(-r|--requirement|-c|--constraint)[\s=]*(\S.*)")
_EDITABLE = re.compile(r"^(-e|--editable)[\s=]*")
_FILE = re.compile(r"(?i)[^/]*requirements[^/]*(/[^/]+)?\.(txt|in)")
_FOR_DEVELOPERS = {"dev", "develop", "development", "test", "tests", "testing", "doc", "docs"}
_FOR_DEVELOPERS |= {"lint", "ci", "build", "optional", "extra", "extras"}
_FOR_EVERYONE = {"base", "common", "core", "default", "install", "main", "runtime"}
_FOR_EVERYONE |= {"prod", "production"}
_DIRECT = re.compile(r"(?:(?P<name>[\w.-]+)\s*(?:\[.*?\])?\s*@\s*)?(?P<url>\S+)\s*(?P<marker>;.*)?")
_ARCHIVE = re.compile(r"(?P<name>.+?)-(?P<version>\d[^-]*?)(-.+\.whl|\.tar\.\w+|\.tgz|\.zip)")


def lines_near(paths: Iterable[Path]) -> list[Line]:
    """Those of the nearest folder, at or above each path, that declares anything."""
    found: list[Line] = []
    for path in paths:
        start = Path(os.path.abspath(path))
        for folder in (start, *start.parents):
            lines = declared(_on_disk(Path(os.path.relpath(folder)))) if folder.is_dir() else []
            found += lines
            if lines or os.path.exists(folder / ".git"):
                break
    return list(dict.fromkeys(found))


def declared(packaging: Packaging) -> list[Line]:
    """Every requirement in a folder, each with the role of its file."""
    files = {
        path: _of_file(packaging, path, _role_of(path))
        for path in sorted(filter(_FILE.fullmatch, packaging.paths))
        if "constraint" not in path.lower()
    }
    lines = [*(of_package(packaging) or ()), *_extras(packaging)]
    for path, own in files.items():
        # A file that was compiled from another only pins what that one declares.
        source = files.get(path[:-3] + "in", []) if path.endswith(".txt") else []
        overruled = {line.project for line in source if not line.is_constraint}
        lines += (line for line in own if line.project not in overruled)
    return lines


def of_package(packaging: Packaging) -> list[Line] | None:
    """What pip would install with it, by the file that its build believes. None if none says."""
    if requires := parse_email(packaging.read("PKG-INFO") or b"")[0].get("requires_dist"):
        return _items(packaging, requires, packaging.shown("PKG-INFO"))
    file = packaging.shown("pyproject.toml")
    if (items := packaging.toml("project.dependencies")) is not None:
        return _items(packaging, items, file)
    if names := texts(packaging.toml("tool.setuptools.dynamic.dependencies.file")):
        return _items(packaging, list(map(LinesOf, names)), file)
    if poetry := table(packaging.toml("tool.poetry.dependencies")):
        poetry = {name: wanted for name, wanted in poetry.items() if name != "python"}
        return [line for name, wanted in poetry.items() for line in _poetry(name, wanted, file)]
    given = packaging.setup_py.argument("install_requires")
    configured = packaging.setup_cfg.get("options", {}).get("install_requires")
    if configured is not None and given in (None, COMPUTED):
        return _items(packaging, _cfg_items(configured), packaging.shown("setup.cfg"))
    if given is not None:
        items = list(_uncommented(given)) if isinstance(given, str) else listed(given)
        return _items(packaging, items, packaging.shown("setup.py"))
    if "dependencies" in texts(packaging.toml("project.dynamic")):
        return _items(packaging, [COMPUTED], file)
    return None


def python(packaging: Packaging) -> str | None:
    """Return its `Requires-Python`: empty if it states none, and None if that is not known."""
    options = packaging.setup_cfg.get("options", {})
    given = packaging.setup_py.argument("python_requires")
    for stated in (
        packaging.toml("project.requires-python"),
        given,
        options.get("python_requires"),
    ):
        if isinstance(stated, str):
            return stated.strip()
    if isinstance(wanted := packaging.toml("tool.poetry.dependencies.python"), str):
        first, *others = _poetry_ranges("", wanted, "")
        return None if others or first.problem else first.text
    dynamic = "requires-python" in texts(packaging.toml("project.dynamic"))
    static = table(packaging.toml("project")) or options or "setup.py" in packaging.paths
    return "" if static and given is None and not dynamic else None


def _on_disk(folder: Path) -> Packaging:
    names = {name.lower(): name for name in sorted(os.listdir(folder))}
    folders = [n for key, n in names.items() if "requirements" in key and (folder / n).is_dir()]
    below = [f"{name}/{each}" for name in folders for each in os.listdir(folder / name)]

    def place(path: str) -> Path:
        return folder / (path if os.path.exists(folder / path) else names.get(path.lower(), path))

    def read(path: str) -> bytes | None:
        if not os.path.isfile(file := place(path)):
            return None
        if file.stat().st_size > _LARGEST_FILE:
            raise BadInput(f"{file}: it is larger than 1 MB")
        return file.read_bytes()

    return Packaging([*names.values(), *below], read, lambda path: str(place(path)))


def _role_of(path: str) -> Role:
    words = set(re.findall(r"[a-z0-9]+", path.lower().rpartition(".")[0])) - {"requirements"}
    if words & _FOR_DEVELOPERS:
        return Role.DEVELOPMENT
    if not words and "/" not in path:
        return Role.MAIN_FILE
    return Role.BASE_FILE if words <= _FOR_EVERYONE else Role.OTHER_FILE


def _extras(packaging: Packaging) -> Iterator[Line]:
    from_files = table(packaging.toml("tool.setuptools.dynamic.optional-dependencies"))
    configured = packaging.setup_cfg.get("options.extras_require", {})
    groups = {
        "pyproject.toml": table(packaging.toml("project.optional-dependencies"))
        | {k: list(map(LinesOf, texts(table(v).get("file")))) for k, v in from_files.items()},
        "setup.py": table(packaging.setup_py.argument("extras_require")),
        "setup.cfg": {name: _cfg_items(text) for name, text in configured.items()},
    }
    for path, extras in groups.items():
        for name, items in extras.items():
            for line in _items(packaging, listed(items), packaging.shown(path)):
                if line.text:
                    yield line._replace(role=Role.EXTRA, variant=str(name))


def _items(packaging: Packaging, items: object, file: str) -> list[Line]:
    if not isinstance(items, list):
        return [Line("", file, problem="its requirements are not laid out as packaging asks")]
    lines = []
    for item in items:
        if isinstance(item, str):
            lines.append(_line(item.strip(), file))
        elif isinstance(item, LinesOf) and packaging.read(_normal(item.path)) is not None:
            path = _normal(item.path)
            lines += _of_file(packaging, path, Role.PACKAGE)
        else:
            # Most such projects read requirements.txt, so that one may still speak for them.
            problem = "only a build can tell its requirements; use --release, or check its wheel"
            lines.append(Line("", file, Role.MAIN_FILE, problem=problem))
    return lines


def _cfg_items(text: str) -> list[Any]:
    if text.strip().startswith("file:"):
        return list(map(LinesOf, cfg_list(text.strip().removeprefix("file:").replace("\n", ","))))
    # On one line, a semicolon separates requirements unless a marker follows it.
    return list(_uncommented(re.sub(r";(?![^;\n]*['\"])", "\n", text)))


def _of_file(packaging: Packaging, start: str, role: Role) -> list[Line]:
    """The lines of a requirements file, and of those that it names with `-r` and `-c`."""
    lines: list[Line] = []
    file, queue = packaging.shown(start), [(start, False)]
    for path, is_constraint in queue:
        data = packaging.read(path)
        if data is None:
            named = "a URL" if ":/" in path else packaging.shown(path)
            lines.append(Line("", file, role, problem=f"it includes {named}, which cannot be read"))
            continue
        for text in _uncommented(decoded(data, "replace")):
            if include := _INCLUDE.fullmatch(text):
                other = posixpath.join(posixpath.dirname(path), include[2].strip("'\""))
                included = _normal(other), include[1] in ("-c", "--constraint")
                queue += [] if included in queue else [included]
            elif not (text := _EDITABLE.sub("", text)).startswith("-"):
                line = _line(re.split(r"\s--", text)[0].strip(), file)
                lines.append(line._replace(role=role, is_constraint=is_constraint))
    return [line for line in lines if line.text or line.problem]


def _normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _uncommented(text: str) -> Iterator[str]:
    """As pip reads lines: a backslash continues one, unless all of it is a comment."""
    kept = "\n".join(each for each in text.splitlines() if not each.lstrip().startswith("#"))
    lines = f"{kept}\n".replace("\\\n", "").splitlines()
    return filter(None, (re.split(r"\s#", each)[0].strip() for each in lines))


def _line(text: str, file: str) -> Line:
    """A requirement. One that names a wheel or an sdist asks for that release."""
    direct = _DIRECT.fullmatch(text)
    if not direct or not (direct["name"] or re.search(r"[/\\]|\.(whl|gz|zip)$", direct["url"])):
        return Line(text, file)
    location, *_ = re.split(r"[?#\[]", direct["url"].rstrip(";"))
    archive = _ARCHIVE.fullmatch(unquote(re.split(r"[/\\]", location)[-1]))
    egg = re.search(r"[#&]egg=([\w.-]+)", direct["url"])
    name = direct["name"] or (egg[1] if egg else archive["name"] if archive else "")
    if archive:
        return Line(f"{name}=={archive['version']}{direct['marker'] or ''}", file)
    return _of_no_release(name, file) if name else Line("", file)


def _of_no_release(name: str, file: str) -> Line:
    problem = f"{name} comes from a URL or a path that names no release; use --release"
    return Line(name, file, problem=problem)


def _poetry(name: str, wanted: object, file: str) -> Iterator[Line]:
    """One line for each range of versions, since PEP 508 has no "or"."""
    for number, each in enumerate(listed(wanted)):
        details = each if isinstance(each, dict) else {"version": each}
        if "git" in details:
            lines = [_of_no_release(name, file)]
        elif location := details.get("url") or details.get("path") or details.get("file"):
            lines = [_line(f"{name} @ {str(location).replace(' ', '%20')}", file)]
        else:
            lines = _poetry_ranges(name, str(details.get("version", "*")), file)
        role = Role.EXTRA if details.get("optional") else Role.PACKAGE
        for way, line in enumerate(lines):
            yield line._replace(role=role, variant=f"{number}.{way}")


def _poetry_ranges(name: str, text: str, file: str) -> list[Line]:
    # Only Poetry's projects should pay for the import.
    from poetry.core.constraints.version import parse_constraint

    try:
        constraint = parse_constraint(text or "*")
    except ValueError:
        return [Line(name, file, problem=f"{text!r} is not a version constraint of Poetry's")]
    if constraint.is_empty():
        return [Line(name, file, problem=f"{text!r} admits no release of {name}")]
    ranges = [""] if constraint.is_any() else str(constraint).split(" || ")
    return [Line(name + ("==" if each[:1].isdigit() else "") + each, file) for each in ranges]
