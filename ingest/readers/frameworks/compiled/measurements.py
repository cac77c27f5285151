"""The data files that `tools/measure_names.py` writes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple, Self

import msgspec
from packaging.version import InvalidVersion, Version

Names = Mapping[str, frozenset[str]]
"""By the module, class or namespace that has them."""

_THROUGH = ".."
_ITSELF = "."
"""Stands among the names for their owner, which may have been measured and found empty."""


class Measured(NamedTuple):
    """What the measurements say of one release."""

    possible: Names
    """It has no others."""
    certain: Names


class Measurements(msgspec.Struct, frozen=True):
    releases: list[str]
    """Those that were imported, in order."""
    names: dict[str, dict[str, str]]
    """By owner, then by the releases that have them (`2.1.2..2.4.1 2.6.0`), between spaces."""

    @classmethod
    def parse(cls, data: bytes) -> Self:
        return msgspec.json.decode(data, type=cls)

    @classmethod
    def of(cls, by_release: Mapping[str, Names]) -> Self:
        releases = sorted(by_release, key=Version)
        having: dict[tuple[str, str], set[str]] = {}
        for release, names in by_release.items():
            for owner, members in names.items():
                for name in (_ITSELF, *members):
                    having.setdefault((owner, name), set()).add(release)
        grouped: dict[str, dict[str, str]] = {}
        for (owner, name), found in sorted(having.items()):
            groups, spans = grouped.setdefault(owner, {}), " ".join(_spans(releases, found))
            groups[spans] = f"{groups.get(spans, '')} {name}".lstrip()
        return cls(releases, grouped)

    def text(self) -> str:
        return json.dumps(msgspec.to_builtins(self), indent=1) + "\n"

    def by_release(self) -> dict[str, Names]:
        return {release: self._in_any({release}) for release in self.releases}

    def names_in(self, release: str) -> Measured | None:
        """A patch release that was not measured may have the names of its minor release's others.

        It certainly has those that the measured releases before and after it both have.
        """
        try:
            version = Version(release)
        except InvalidVersion:
            return None
        # Until its release candidate, a minor release gains and loses names daily.
        if version.is_devrelease or (version.pre and version.pre[0] != "rc"):
            return None
        series = {
            each for each in self.releases if Version(each).release[:2] == version.release[:2]
        }
        if not series:
            return None
        possible = self._in_any(series & {release} or series)
        earlier = [each for each in self.releases if Version(each) <= version]
        later = [each for each in self.releases if Version(each) >= version]
        if not (earlier and later):
            return Measured(possible, {})
        before, after = self._in_any({earlier[-1]}), self._in_any({later[0]})
        return Measured(
            possible, {each: before[each] & after[each] for each in before.keys() & after}
        )

    def names_in_any(self) -> Names:
        return self._in_any(set(self.releases))

    def _in_any(self, releases: set[str]) -> Names:
        found: dict[str, frozenset[str]] = {}
        for owner, groups in self.names.items():
            held = [names for spans, names in groups.items() if releases & self._within(spans)]
            if held:
                found[owner] = frozenset(" ".join(held).split()) - {_ITSELF}
        return found

    def _within(self, spans: str) -> set[str]:
        found: set[str] = set()
        for span in spans.split():
            first, _, last = span.partition(_THROUGH)
            start, end = self.releases.index(first), self.releases.index(last or first)
            found.update(self.releases[start : end + 1])
        return found


def _spans(releases: Sequence[str], found: set[str]) -> Iterator[str]:
    for is_found, run in groupby(releases, found.__contains__):
        if is_found:
            first, *rest = run
            yield f"{first}{_THROUGH}{rest[-1]}" if rest else first


@cache
def measurements_of(package: str) -> Measurements:
    """`package` is the framework's own in this folder."""
    return Measurements.parse(files(package).joinpath("compiled_names.json").read_bytes())
