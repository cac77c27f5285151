"""Which distributions on an index an error may be about."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from catalog.explain.context import Context
from catalog.explain.diagnosis import Conclusion, Doubt, Obstacle
from catalog.explain.reading.symptoms import Removed
from catalog.model.ops.paths import parts
from catalog.model.releases.distributions import distribution_of
from catalog.model.releases.versions import project_name
from catalog.reports.wording.pins import is_installable

_NO_RELEASE_TELLS = (Obstacle.UNRECOGNISED, Obstacle.HALF_IMPORTED)
_BEFORE_VERSION = re.compile(r"(?<![\w./\\-])[a-z][\w-]{1,40}(?=\b.{1,16}\d\.\d)")
_NOT_PACKAGES = frozenset({"python", "cpython", "cuda", "cudnn", "ubuntu", "macos", "version"})
_MOST_GUESSES = 3


class Lead(NamedTuple):
    """A distribution that the error may be about."""

    project: str
    package: str | None = None
    """The import name for which it stands, until the catalog shows that it holds that."""
    certain: bool = True


def first_error(
    attempts: Iterable[tuple[Context, Conclusion]],
) -> tuple[Context, Conclusion] | None:
    """Return the first that a release could have caused."""
    for context, found in attempts:
        if not isinstance(found, Doubt) or found.obstacle not in _NO_RELEASE_TELLS:
            return context, found
    return None


def leads(context: Context, found: Conclusion, distribution: Callable[[str], str]) -> list[Lead]:
    """Return where to look, the likeliest first. Empty if no release on an index would help."""
    if not isinstance(found, Doubt):
        named = [Lead(found[0].op.project.name)]
    elif found.project:
        package = parts(found.name)[0]
        by_name = found.project in (project_name(package), distribution_of(found.name))
        named = [Lead(distribution(found.name), package) if by_name else Lead(found.project)]
    else:
        named = [Lead(each) for each in context.replays][:1]
    if not named and not isinstance(context.symptom, Removed):
        packages = dict.fromkeys(packages_mentioned(context, distribution))
        named = [Lead(distribution(e), e, certain=False) for e in packages][:_MOST_GUESSES]
    inventory = context.view.inventory
    return [
        each._replace(package=None) if each.package and context.owners(each.package) else each
        for each in named
        if is_installable(inventory.find(each.project) or each.project)
    ]


def packages_mentioned(context: Context, distribution: Callable[[str], str]) -> Iterator[str]:
    """Yield those that the error's names come from, that were running, or that have a version."""
    paste, words = context.paste, set(re.findall(r"\w+", context.message[:300]))
    imported = [parts(path)[0] for name, path in paste.imports.items() if name in words]
    running = [(e.installed_package or "").removesuffix(".py") for e in reversed(context.frames)]
    named = set(_BEFORE_VERSION.findall(paste.lower[-20_000:])) - _NOT_PACKAGES
    versioned = sorted(e.replace("-", "_") for e in named if paste.version_of(project_name(e)))
    # A whole `pip freeze` points to nothing.
    for each in (*imported, *running, *(versioned if len(versioned) <= _MOST_GUESSES else ())):
        if each.isidentifier() and each not in sys.stdlib_module_names:
            yield each
