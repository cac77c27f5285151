"""Which releases of a framework a project's requirements admit."""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum, auto
from functools import reduce
from operator import and_
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet

from catalog.check.report import Declaration
from catalog.model.errors import BadInput
from catalog.model.log.inventory import Project, Release
from catalog.model.releases.versions import pep440, project_name


class Role(IntEnum):
    """What a requirement is declared for. The first role that names a project decides."""

    PACKAGE = auto()
    """pip installs it with the package."""
    MAIN_FILE = auto()
    """requirements.txt."""
    BASE_FILE = auto()
    """Such as requirements/runtime.txt."""
    OTHER_FILE = auto()
    """Such as requirements-gpu.txt."""
    EXTRA = auto()
    DEVELOPMENT = auto()


class Line(NamedTuple):
    """One declared requirement."""

    text: str
    """By PEP 508. Empty where even the project is not known."""
    file: str
    role: Role = Role.PACKAGE
    variant: str = ""
    """Lines of different variants, such as two extras, are alternatives."""
    is_constraint: bool = False
    """It came by `-c`: it narrows a requirement, and is none itself."""
    problem: str | None = None
    """Why the releases that it admits cannot be told."""

    @property
    def project(self) -> str:
        return project_name(re.split(r"[^\w.-]", self.text.strip())[0])


def declaration_of(project: str, lines: Sequence[Line]) -> Declaration | None:
    """What pip would require of the project. Files of one role must agree."""
    relevant = [line for line in lines if line.project in (project, "")]
    for role in Role:
        own = [line for line in relevant if _role(line) is role]
        files = dict.fromkeys(line.file for line in own if line.text and not line.is_constraint)
        for line in own:
            if line.problem and (line.file in files or not (files or line.text)):
                raise BadInput(f"{line.file}: {line.problem}")
        found = [_in_one_file(project, [e for e in own if e.file == file]) for file in files]
        if len({frozenset(each.alternatives) for each in found}) > 1:
            said = ", ".join(f"{each.file} has {each.text}" for each in found)
            raise BadInput(
                f"the files disagree and none is the main one: {said}; "
                "declare it in pyproject.toml or requirements.txt, or use --release"
            )
        if found:
            return found[0]
    return None


def _role(line: Line) -> Role:
    is_for_extra = re.search(r";.*\bextra\b", line.text)
    return max(line.role, Role.EXTRA) if is_for_extra else line.role


def _in_one_file(project: str, lines: Sequence[Line]) -> Declaration:
    """One alternative for each marker and variant, unless a line holds whatever they are."""
    required: dict[str, list[SpecifierSet]] = defaultdict(list)
    constraints: dict[str, list[SpecifierSet]] = defaultdict(list)
    for line in (each for each in lines if each.text):
        requirement = _parsed(line)
        public = SpecifierSet(re.sub(r"\+[\w.]+", "", str(requirement.specifier)))
        case = f"{requirement.marker or ''}{line.variant}"
        (constraints if line.is_constraint else required)[case].append(public)
    ways = (
        reduce(and_, [*required[case], *constraints[case], *constraints[""]])
        for case in ([""] if "" in required else required)
    )
    alternatives = tuple(dict.fromkeys(ways))
    text = " or ".join(project + _written(each) for each in alternatives)
    return Declaration(text, lines[0].file, alternatives)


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
