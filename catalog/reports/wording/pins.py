"""How to get the releases that have something."""

from typing import NamedTuple

from catalog.frameworks import FRAMEWORKS
from catalog.model.log.inventory import Project

_NOT_FOR_PIP = {name: each.title or name for name, each in FRAMEWORKS.items() if not each.package}
"""Projects that no package index has, by the names that their makers write."""


class Pin(NamedTuple):
    requirement: str | None
    """To copy, where pip can install it: `torch>=2.4`."""
    sentence: str
    """`Pin torch>=2.4`, or `It needs CANN 9.1.0 or later.`"""


def pin(project: Project, specifier: str) -> Pin:
    if is_installable(project):
        return Pin(project.name + specifier, f"Pin {project.name}{specifier}")
    return Pin(None, f"It needs {releases_in_words(project, specifier)}.")


def is_installable(project: Project | str) -> bool:
    """pip installs nothing that comes in parts. A name stands for one that is not recorded."""
    if isinstance(project, str):
        return project not in _NOT_FOR_PIP
    return project.name not in _NOT_FOR_PIP and not project.parts


def releases_in_words(project: Project, specifier: str) -> str:
    """`CANN 9.0.0 or later, but not 9.0.1`."""
    words, holes = [], []
    for clause in specifier.split(","):
        version = clause.lstrip("<>=!")
        match clause.removesuffix(version):
            case ">=":
                words.append(f"{version} or later")
            case "<=":
                words.append(f"up to {version}")
            case "!=":
                holes.append(version)
            case _:
                words.append(version)
    if holes:
        words.append(f"but not {' or '.join(holes)}")
    return f"{_NOT_FOR_PIP.get(project.name, project.name)} {', '.join(words)}"
