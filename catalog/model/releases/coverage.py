"""How much of a release a source showed."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from catalog.model.ops.paths import scopes


class Fact(StrEnum):
    """What not every reader looks for. A snapshot of format 1 looked for none of these."""

    CONSTANTS = "CONSTANTS"
    """Constants, variables, enum members and compiled properties."""
    DEPRECATIONS = "DEPRECATIONS"
    """Those that a docstring or a warning states, and those of parameters."""
    TOMBSTONES = "TOMBSTONES"
    REGISTRATIONS = "REGISTRATIONS"
    """Schemas defined in Python, bindings of schemas, delegated dispatch, and patches."""
    KERNELS = "KERNELS"
    """The definitions of kernels, as opposed to a list of some."""
    C_APIS = "C_APIS"
    """aclnn functions."""
    UNBUILT = "UNBUILT"
    """Kernels and chips that the sources define and one build leaves out."""
    ABSTRACT_METHODS = "ABSTRACT_METHODS"
    INSTANCE_ATTRIBUTES = "INSTANCE_ATTRIBUTES"
    """Those that a constructor sets on `self`."""
    INDIRECT_DEPRECATIONS = "INDIRECT_DEPRECATIONS"
    """Those marked `indirect`; and that "will be deprecated" is not one yet."""
    DERIVED_SIGNATURES = "DERIVED_SIGNATURES"
    """What decorators, metaclasses and fields make of a signature."""
    DYNAMIC_NAMES = "DYNAMIC_NAMES"
    """What a module's `__getattr__` or replacement decides, and members that functions add."""


@dataclass(frozen=True)
class Coverage:
    """Where a path that a snapshot lacks is ABSENT rather than UNKNOWN.

    `rules` maps a scope (a path and all below it, a namespace such as `aten::`, or `""` for the
    whole project) to whether it was seen. The narrowest rule decides; with none, it was not seen.
    """

    rules: Mapping[str, bool]
    unsought: frozenset[Fact] = frozenset()
    """What the reader did not look for, and so says nothing about."""

    @property
    def complete(self) -> bool:
        """The source is a whole release, even if some of its files could not be read."""
        return self.rules.get("", False)

    def covers(self, path: str) -> bool:
        if not path.startswith(self._narrower):
            return self.complete
        for scope in scopes(path):
            seen = self.rules.get(scope)
            if seen is not None:
                return seen
        return False

    @cached_property
    def _narrower(self) -> tuple[str, ...]:
        return tuple(filter(None, self.rules))


EVERYTHING = Coverage({"": True})
