"""Which project answers for each use."""

from collections.abc import Iterable
from functools import cache

from catalog.compat.compatibility import Compatibility
from catalog.compat.reference import Reference
from catalog.frameworks import FRAMEWORKS, Names


class Owners:
    def __init__(self, chosen: list[Compatibility], everyone: Iterable[Compatibility]) -> None:
        """Those that are not `chosen` are not checked, but may own what a chosen project lacks."""
        self.chosen = chosen
        self._extending = {
            framework.extends: each
            for each in everyone
            if (framework := FRAMEWORKS.get(each.project.name))
        }
        self._found = cache(self._find)

    def of(self, ref: Reference) -> Compatibility | None:
        return self._found(ref.names, ref.owner)

    def expect(self, refs: Iterable[Reference]) -> None:
        for ref in refs:
            if extension := self._extending.get(ref.names[0]):
                extension.expect([ref])

    def _find(self, names: Names, owner: int) -> Compatibility | None:
        ref = Reference(names)
        compat = next((each for each in self.chosen if each.answers_for(ref)), None)
        # What one project adds to another's namespace belongs to the one that adds it.
        if compat and not ref.packet and (extension := self._extending.get(names[0])):
            for length in range(max(owner + 1, 2), len(names) + 1):
                path = ".".join(names[:length])
                if extension.ever_has(path) and not compat.ever_has(path):
                    return extension if extension in self.chosen else None
        return compat
