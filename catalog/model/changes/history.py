"""Which pairs of releases make up one op's history."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from catalog.frameworks.chips import current_name
from catalog.model.changes.compare import compare_states
from catalog.model.changes.compare_targets import listed_targets, own_targets
from catalog.model.changes.difference import OWN_ATTRIBUTES, ChangeKind, Difference
from catalog.model.ops.definition import Definition
from catalog.model.ops.signature import SignatureRole
from catalog.model.ops.support import stated_chips
from catalog.model.releases.comparable import comparable
from catalog.model.releases.lineage import Lineage
from catalog.model.releases.presence import Presence, State


class ReleaseStep(NamedTuple):
    old: str
    new: str
    facets: frozenset[str] | None = None
    """All that this step speaks for, where a nearer ancestor has answered for the rest."""

    def includes(self, difference: Difference) -> bool:
        return self.facets is None or _facet(difference) in self.facets


def steps(lineage: Lineage, states: Mapping[str, State]) -> Iterator[ReleaseStep]:
    """Each release against its nearest ancestor that knows the op, where they differ.

    What that ancestor does not know of the op, such as its targets, is compared with the nearest
    one that does, so that a partial source between two whole ones hides no change.
    """
    for version, state in states.items():
        if state.presence is not Presence.UNKNOWN:
            for step in _steps_to(version, lineage, states):
                if any(map(step.includes, compare_states(states[step.old], state))):
                    yield step


def _steps_to(version: str, lineage: Lineage, states: Mapping[str, State]) -> Iterator[ReleaseStep]:
    unanswered = None
    for ancestor in lineage.ancestors(version):
        state, _ = comparable(states[ancestor], states[version])
        if state.presence is Presence.UNKNOWN:
            continue
        known = _known_facets(state.definition)
        if unanswered is None:
            yield ReleaseStep(ancestor, version)
            unanswered = _known_facets(states[version].definition)
        elif known & unanswered:
            yield ReleaseStep(ancestor, version, known & unanswered)
        unanswered -= known
        if state.presence is Presence.ABSENT or not unanswered:
            return


def _known_facets(definition: Definition | None) -> frozenset[str]:
    if definition is None:
        return frozenset()
    values = {
        **{role.value: definition.overloads(role) for role in SignatureRole},
        **{f"dtypes on {current_name(chip)}": chip for chip in stated_chips(definition)},
        "targets": own_targets(definition),
        "listed targets": listed_targets(definition),
        "deprecated": definition.deprecated,
        "value": definition.value,
        "bases": definition.bases,
        "abstract": definition.abstract,
        "attributes": definition.attributes,
    }
    return frozenset(facet for facet, value in values.items() if value is not None)


def _facet(difference: Difference) -> str:
    if difference.kind in (ChangeKind.OP_DEPRECATED, ChangeKind.PARAMETER_DEPRECATED):
        return "deprecated"
    if difference.role:
        return difference.role.value
    if difference.dtypes:
        return f"dtypes on {difference.subject}"
    if difference.kind is not ChangeKind.ATTRIBUTE_CHANGED:
        return "listed targets" if difference.claim else "targets"
    subject = difference.subject or ""
    return subject if subject in OWN_ATTRIBUTES else "attributes"
