"""When an op, a parameter or a target was there, over a tree of releases."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from catalog.frameworks.chips import target_key
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.signature import SignatureRole
from catalog.model.ops.support import takes
from catalog.model.releases.coverage import Fact
from catalog.model.releases.lineage import Boundary, Lineage
from catalog.model.releases.merging import LISTED_TARGETS
from catalog.model.releases.parameters import Parameters
from catalog.model.releases.pins import specifier
from catalog.model.releases.presence import Presence, State

Known = Mapping[str, bool]
"""Whether something is there, by release in version order. Releases left out are unknown."""


@dataclass
class Span:
    first_seen_in: str
    last_absent_in: str | None
    removed_in: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Lifetime:
    lineage: Lineage
    known: Known
    spans: list[Span]

    @property
    def first_seen_in(self) -> str:
        return self.spans[0].first_seen_in

    @property
    def last_absent_in(self) -> str | None:
        return self.spans[0].last_absent_in

    @property
    def added_in(self) -> str | None:
        return self.first_seen_in if self.last_absent_in else None

    @property
    def removed_in(self) -> str | None:
        """The removal on the newest release's own line, else the last one on any line."""
        *_, newest = self.known
        removals = {version for span in self.spans for version in span.removed_in}
        if self.known[newest]:
            return None
        order = (newest, *self.lineage.ancestors(newest), *reversed(self.lineage.versions))
        return next((version for version in order if version in removals), None)

    @property
    def releases(self) -> list[str]:
        return [version for version, there in self.known.items() if there]

    @property
    def unknown_in(self) -> list[str]:
        return [version for version in self.lineage.versions if version not in self.known]

    @property
    def specifier(self) -> str | None:
        return specifier(self.lineage, self.known)

    def boundary(self, version: str) -> Boundary:
        """Return where it came or went, given a span's first release or one that removed it."""
        after = next((each for each in self.lineage.ancestors(version) if each in self.known), None)
        return self.lineage.boundary(after, version)

    @property
    def boundaries(self) -> list[Boundary]:
        """Of every arrival and removal."""
        bounds = (each for span in self.spans for each in (span.first_seen_in, *span.removed_in))
        return list(map(self.boundary, bounds))

    @property
    def exact(self) -> bool:
        return all(each.exact for each in self.boundaries)


def lifetime(lineage: Lineage, known: Known) -> Lifetime | None:
    """None for what was never there."""
    nearest = lineage.nearest(known)
    spans: list[Span] = []
    span_of: dict[str | None, Span] = {}
    for version, there in known.items():
        ancestor = nearest[version]
        running = span_of.get(ancestor)
        if there and running:
            span_of[version] = running
        elif there:
            span_of[version] = Span(version, ancestor)
            spans.append(span_of[version])
        elif running:
            running.removed_in.append(version)
    return Lifetime(lineage, known, spans) if spans else None


def known_op(states: Mapping[str, State]) -> Known:
    return {
        version: state.presence is Presence.PRESENT
        for version, state in states.items()
        if state.presence is not Presence.UNKNOWN
    }


def known_target(states: Mapping[str, State], target: str) -> Known:
    known = {}
    for version, state in states.items():
        if state.presence is Presence.ABSENT:
            known[version] = False
        elif (found := state.definition) and found.states_target(target):
            there = found.has_target(target) or target_key(target) in _listed_targets(found)
            known[version] = there
    return known


def _listed_targets(found: Definition) -> set[str]:
    listed = (found.attributes or {}).get(LISTED_TARGETS) if found.kind is OpKind.KERNEL else None
    return {target_key(str(each)) for each in listed} if isinstance(listed, list) else set()


def known_dtype(
    states: Mapping[str, State], dtype: str, target: str, parameter: str | None = None
) -> Known:
    """A release that states no dtypes for the chip is left out: that is not unsupported."""
    known = {}
    for version, state in states.items():
        if state.presence is Presence.ABSENT:
            known[version] = False
        elif state.definition and (table := state.definition.dtypes_on(target)):
            columns = [i for i, name in enumerate(table.parameters) if parameter in (None, name)]
            known[version] = any(row[i] == dtype for row in table.combinations for i in columns)
        elif state.definition and state.definition.kind is OpKind.C_API:
            taken = takes(state.definition, dtype, target, parameter)
            known |= {} if taken is None else {version: taken}
    return known


def deprecations(
    states: Mapping[str, State], parameter: str | None = None
) -> dict[str, Deprecation | None]:
    """By release, the notice on an op or its parameter. Those that could not tell are left out."""
    notices: dict[str, Deprecation | None] = {}
    for version, state in states.items():
        if (found := state.definition) is None:
            continue
        if parameter is None:
            told = [] if found.deprecated is None else [_own_notice(found)]
        else:
            every = (each for one in found.signatures or () for each in one.parameters)
            told = [each.deprecation for each in every if each.name == parameter]
        if any(told) or (told and Fact.DEPRECATIONS not in state.unsought):
            notices[version] = next(filter(None, told), None)
    return notices


def _own_notice(found: Definition) -> Deprecation | None:
    return (found.deprecation or Deprecation()) if found.deprecated else None


def known_parameter(
    states: Mapping[str, State], name: str, role: SignatureRole | None = None
) -> Known:
    return Parameters(states).known(name, role)
