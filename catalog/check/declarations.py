"""The requirements that a project declares, in its packaging files or its wheel's metadata."""

import ast
import configparser
import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from importlib.util import decode_source
from operator import and_
from pathlib import Path
from typing import Any, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet

from catalog.check.report import Declaration
from catalog.model.decoding import decoded
from catalog.model.errors import BadInput
from catalog.model.log.inventory import Project, Release
from catalog.model.releases.versions import pep440, project_name

_LARGEST_FILE = 2**20
_INCLUDE = re.compile(r"(?:-r|--requirement)[\s=]*(\S.*)")
_SIDELINE = re.compile(r"(?i)(^|[^a-z])(dev|tests?|docs?|lint|ci|build|optional|extras?)([^a-z]|$)")
_POETRY_BOUND = re.compile(r"([\^~]?)\s*(\d[\w.*+]*)")


class Line(NamedTuple):
    text: str
    file: str
    optional: bool = False
    """It is for an extra, or for developing the project."""


def lines_near(paths: Iterable[Path]) -> list[Line]:
    """From the nearest folder, at or above each path, that declares anything."""
    found: list[Line] = []
    for path in paths:
        start = Path(os.path.abspath(path))
        for folder in (start, *start.parents):
            lines = list(_in_folder(Path(os.path.relpath(folder)))) if folder.is_dir() else []
            found += lines
            if lines or os.path.exists(folder / ".git"):
                break
    return list(dict.fromkeys(found))


def declaration_of(project: str, lines: Sequence[Line]) -> Declaration | None:
    """By the first file that requires it. An extra counts only if nothing else does."""
    found = [
        (line, requirement)
        for line in lines
        if project_name(re.split(r"[^\w.-]", line.text.strip())[0]) == project
        and (requirement := _parsed(line))
    ]
    needed = [e for e in found if not (e[0].optional or "extra" in str(e[1].marker or ""))]
    chosen = [each for each in needed or found if each[0].file == (needed or found)[0][0].file]
    if not chosen:
        return None
    by_marker: dict[object, list[SpecifierSet]] = defaultdict(list)
    for index, (_, requirement) in enumerate(chosen):
        public = re.sub(r"\+[\w.]+", "", str(requirement.specifier))
        by_marker[str(requirement.marker or "") if needed else index].append(SpecifierSet(public))
    common = by_marker.pop("", [])
    ways = [reduce(and_, [*common, *each]) for each in by_marker.values() or [[]]]
    alternatives = tuple(dict.fromkeys([reduce(and_, common)] if common else ways))
    text = " or ".join(project + _written(each) for each in alternatives)
    return Declaration(text, chosen[0][0].file, alternatives)


def admits(declared: Declaration, version: str) -> bool:
    parsed = pep440(version)
    return bool(parsed) and any(
        e.contains(version, prereleases=True) for e in declared.alternatives
    )


def admitted(declared: Declaration, project: Project) -> list[Release]:
    """As pip chooses: a pre-release only if it is named, or there is nothing else."""
    versions = list(filter(pep440, project.releases))
    chosen = {version for each in declared.alternatives for version in each.filter(versions)}
    return [release for version, release in project.releases.items() if version in chosen]


def bounds(declared: Declaration) -> list[str]:
    """The releases that it names and admits, whether or not the catalog has them."""
    named = (pep440(e.version.removesuffix(".*")) for way in declared.alternatives for e in way)
    spelt = (
        f"{each.major}.{each.minor}.{each.micro + n}" for each in named if each for n in (0, 1)
    )
    return [each for each in spelt if admits(declared, each)]


def _written(specifiers: SpecifierSet) -> str:
    return ",".join(sorted(map(str, specifiers), key=lambda each: (each[0] != ">", each)))


def _parsed(line: Line) -> Requirement:
    try:
        return Requirement(line.text.strip())
    except InvalidRequirement:
        raise BadInput(f"{line.file}: {line.text.strip()!r} is not a requirement") from None


def _in_folder(folder: Path) -> Iterator[Line]:
    files = {each.name.lower(): each for each in sorted(folder.iterdir())}
    readers = {"pyproject.toml": _pyproject, "setup.cfg": _setup_cfg, "setup.py": _setup_py}
    for name, reader in readers.items():
        if name in files:
            yield from _read(files[name], reader)
    listed = [each for name, each in files.items() if "requirements" in name]
    listed += [file for each in listed if each.is_dir() for file in sorted(each.iterdir())]
    for file in sorted(listed, key=lambda each: (each.suffix.lower() != ".in", len(each.name))):
        if file.suffix.lower() in (".txt", ".in") and file.is_file():
            optional = bool(_SIDELINE.search(file.stem))
            yield from (each._replace(optional=optional) for each in _requirements(file, set()))


def _read(file: Path, reader: Callable[[Path, bytes], Iterable[Line]]) -> list[Line]:
    if file.stat().st_size > _LARGEST_FILE:
        raise BadInput(f"{file}: it is larger than 1 MB")
    try:
        return list(reader(file, file.read_bytes()))
    except (ValueError, SyntaxError, RecursionError, configparser.Error) as error:
        raise BadInput(f"{file}: {error}") from None
    except (AttributeError, TypeError):
        raise BadInput(f"{file}: its requirements are not laid out as packaging asks") from None


def _requirements(file: Path, seen: set[str]) -> list[Line]:
    def lines(_: Path, data: bytes) -> Iterator[Line]:
        joined = re.sub(r"\\\r?\n", " ", decoded(data, "replace"))
        for text in _uncommented(joined):
            if included := _INCLUDE.fullmatch(text):
                if (other := file.parent / included[1].strip("'\"")).is_file():
                    yield from (e._replace(file=str(file)) for e in _requirements(other, seen))
            elif not text.startswith("-"):
                yield Line(re.split(r"\s--", text)[0], str(file))

    if os.path.realpath(file) in seen:
        return []
    seen.add(os.path.realpath(file))
    return _read(file, lines)


def _uncommented(text: str) -> Iterator[str]:
    return filter(None, (re.split(r"(^|\s)#", each)[0].strip() for each in text.splitlines()))


def _listed(texts: Any, file: Path, *, optional: bool = False) -> Iterator[Line]:
    if not isinstance(texts, list | tuple):
        raise TypeError(texts)
    return (Line(each, str(file), optional) for each in texts if isinstance(each, str))


def _pyproject(file: Path, data: bytes) -> Iterator[Line]:
    document = tomllib.loads(decoded(data))
    project, tool = document.get("project", {}), document.get("tool", {})
    yield from _listed(project.get("dependencies", []), file)
    dynamic = tool.get("setuptools", {}).get("dynamic", {}).get("dependencies", {}).get("file", [])
    for name in [dynamic] if isinstance(dynamic, str) else dynamic:
        yield from _requirements(file.parent / name, set())
    for name, wanted in tool.get("poetry", {}).get("dependencies", {}).items():
        for number, each in enumerate(wanted if isinstance(wanted, list) else [wanted]):
            text = each.get("version", "*") if isinstance(each, dict) else each
            for way, part in enumerate(text.split("||")):
                # Different markers keep alternatives apart.
                marker = f'; os_name != "{number}.{way}"'
                yield Line(name + _from_poetry(part.strip()) + marker, str(file))
    for group in project.get("optional-dependencies", {}).values():
        yield from _listed(group, file, optional=True)


def _from_poetry(text: str) -> str:
    bound = _POETRY_BOUND.fullmatch(text)
    if bound is None:
        return "" if text == "*" else text
    if not (bound[1] and (version := pep440(bound[2]))):
        return f"=={bound[2]}"
    whole_major = len(version.release) == 1 or (bound[1] == "^" and version.major)
    ceiling = f"{version.major + 1}" if whole_major else f"{version.major}.{version.minor + 1}"
    return f">={bound[2]},<{ceiling}"


def _setup_cfg(file: Path, data: bytes) -> Iterator[Line]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string("\n".join(decoded(data, "replace").splitlines()), str(file))
    needed = parser.get("options", "install_requires", fallback="").strip()
    if needed.startswith("file:"):
        for name in needed.removeprefix("file:").split(","):
            yield from _requirements(file.parent / name.strip(), set())
    else:
        # On one line, a semicolon separates requirements unless a marker follows it.
        needed = re.sub(r";(?![^;\n]*['\"])", "\n", needed)
        yield from _listed(list(_uncommented(needed)), file)
    if parser.has_section("options.extras_require"):
        for _, group in parser.items("options.extras_require"):
            yield from _listed(list(_uncommented(group)), file, optional=True)


def _setup_py(file: Path, data: bytes) -> Iterator[Line]:
    """Only a list that is written out, since the file is not run."""
    for node in ast.walk(ast.parse(decode_source(data))):
        match node:
            case ast.keyword("install_requires", ast.List(items)) | ast.Assign(
                [ast.Name("install_requires" | "INSTALL_REQUIRES")], ast.List(items)
            ):
                yield from _listed([getattr(each, "value", None) for each in items], file)
