"""Telling a stub that was corrected from a function that changed."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from catalog.model.changes.change import Change
from catalog.model.changes.compare import compare_states
from catalog.model.changes.difference import RISKY, Reason, Severity
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import OpKind
from catalog.model.ops.generated import operators_behind
from catalog.model.ops.paths import short_name, without_overload
from catalog.query.loading.loader import Loader
from catalog.store.read import queries
from catalog.store.read.rows import term

_SAME_SCHEMA = RISKY._replace(reason=Reason.SAME_SCHEMA)


def held_against_schemas(
    loader: Loader, old: Release, new: Release, changes: list[Change]
) -> list[Change]:
    """Return the changes, none of them breaking for a stub whose operators take all they took."""
    behind = {
        index: packets
        for index, each in enumerate(changes)
        if each.difference.documented and each.severity is Severity.BREAKING
        if (packets := operators_behind(each.definition))
    }
    compatible = _compatible(loader, old, new, set[str]().union(*behind.values()))
    return [
        replace(each, difference=each.difference._replace(verdict=_SAME_SCHEMA))
        if index in behind and behind[index] <= compatible
        else each
        for index, each in enumerate(changes)
    ]


def _compatible(loader: Loader, old: Release, new: Release, packets: Collection[str]) -> set[str]:
    """Return the operators that had a schema, and whose overloads all still take what they did."""
    if not packets:
        return set()
    rows = queries.rows_with_terms(loader.connection, {term(short_name(each)) for each in packets})
    paths = {
        r.path for r in rows if r.kind == OpKind.SCHEMA and without_overload(r.path) in packets
    }
    states = loader.states([(release, path) for release in (old, new) for path in paths])
    kept = defaultdict(list)
    for path in paths:
        before, after = states[old, path], states[new, path]
        if before.definition and before.definition.signatures:
            safe = all(d.verdict.severity is Severity.SAFE for d in compare_states(before, after))
            kept[without_overload(path)].append(safe and after.definition is not None)
    return {packet for packet, overloads in kept.items() if all(overloads)}
