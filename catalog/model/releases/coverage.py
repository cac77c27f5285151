"""How much of a release a source showed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from catalog.model.ops.paths import scopes


@dataclass(frozen=True)
class Coverage:
    """Where a path that a snapshot lacks is ABSENT rather than UNKNOWN.

    `rules` maps a scope (a path and all below it, a namespace such as `aten::`, or `""` for the
    whole project) to whether it was seen. The narrowest rule decides; with none, it was not seen.
    """

    rules: Mapping[str, bool]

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
