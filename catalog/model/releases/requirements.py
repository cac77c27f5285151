"""The requirements that a release added or narrowed, which may keep pip from installing it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from catalog.model.releases.versions import project_name

PYTHON = "Requires-Python"


class RequirementChange(NamedTuple):
    name: str
    """A project's, or `PYTHON`."""
    before: str | None
    """None for a new one."""
    after: str


def stricter_python(old: str | None, new: str | None) -> Iterator[RequirementChange]:
    """Yield the change of `Requires-Python`, if both are known and it leaves out some version."""
    with suppress(InvalidSpecifier):
        if old is not None and new and not _admits_all(SpecifierSet(new), SpecifierSet(old)):
            yield RequirementChange(PYTHON, old or None, new)


def stricter_requirements(
    old: Iterable[str] | None, new: Iterable[str] | None
) -> Iterator[RequirementChange]:
    """Yield each requirement that an installation of the old release may not meet."""
    if old is None or new is None:
        return
    earlier = defaultdict(list)
    for each in _without_extras(old):
        earlier[project_name(each.name)].append(each)
    for now in _without_extras(new):
        name = project_name(now.name)
        alike = [each for each in earlier[name] if each.marker in (None, now.marker)]
        if not any(_meets(each, now) for each in alike):
            before = " and ".join(map(str, alike or earlier[name]))
            yield RequirementChange(name, before or None, str(now))


def _without_extras(texts: Iterable[str]) -> Iterator[Requirement]:
    for text in dict.fromkeys(texts):
        with suppress(InvalidRequirement):
            found = Requirement(text)
            if "extra" not in str(found.marker).replace("(", " ").split():
                yield found


def _meets(old: Requirement, new: Requirement) -> bool:
    same_files = new.url in (None, old.url) and new.extras <= old.extras
    return same_files and _admits_all(new.specifier, old.specifier)


def _admits_all(wide: SpecifierSet, narrow: SpecifierSet) -> bool:
    try:
        return wide == narrow or narrow.is_subset(wide)
    except ValueError:  # `===` compares text, and has no range.
        return not wide
