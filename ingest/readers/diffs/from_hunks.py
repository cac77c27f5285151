"""What a diff's hunks prove by themselves: the signatures that they show whole, and little else."""

import re
from collections.abc import Iterator, Mapping, Sequence

from catalog.frameworks import CALL_METHODS
from catalog.model.ops.definition import CLASS_KINDS, Definition, Entry, OpKind
from catalog.model.ops.signature import Signature, SignatureRole
from catalog.model.releases.coverage import Coverage, Fact
from ingest.readers.diffs.excerpt import Excerpt, excerpts
from ingest.readers.diffs.from_files import (
    absences,
    definitions_in,
    only_roles,
    unaccounted,
    with_parameters,
    without_lookups,
)
from ingest.readers.diffs.parsing import SIDES, FileDiff, as_bytes, other
from ingest.readers.diffs.paths import module_of
from ingest.readers.frameworks import packages as python
from ingest.readers.reader import Reading

_BINDING = re.compile(
    r"\s*(?:(?:async\s+)?def|class)\s+(\w+)"
    r"|\s*(?:from\s+\S+\s+)?import\b(.*)"
    r"|\s*([\w, ]++)(?::[^=]*+)?=(?!=)"
    r"|\s++([\w, ]++)[)\\]?\s*(?:#.*)?$"  # the rest of a long import
)
_SIGN_OF_MUTATION = re.compile("side_effect_mem|RW_WRITE")
# A variable may be bound again out of sight, and an excerpt leaves out bodies.
_UNSAFE_KINDS = (OpKind.CONSTANT, OpKind.TOMBSTONE)


def read_hunks(
    project: str, diffs: Sequence[FileDiff], summariser: python.Summariser
) -> dict[str, Reading]:
    shown: dict[str, dict[str, Excerpt]] = {side: {} for side in SIDES}
    for diff in diffs:
        for side, excerpt in excerpts(diff).items():
            if side in diff.paths:
                shown[side][diff.paths[side]] = excerpt
    # A file that a side lacks is, on that side, seen whole to define nothing.
    for side in SIDES:
        modules = set(map(module_of, shown[side]))
        lacking = [path for path in shown[other(side)] if module_of(path) not in modules]
        shown[side] |= {path: Excerpt(whole_file=True) for path in lacking}
    packages = {
        side: python.read_python(
            project, {path: as_bytes(each.source) for path, each in files.items()}, summariser
        )
        for side, files in shown.items()
    }
    kept = {side: _entries(packages[side], shown[side]) for side in SIDES}
    return {
        side: Reading(
            kept[side],
            _coverage(
                packages[side], shown[side], kept[side], shown[other(side)], kept[other(side)]
            ),
            packages[side].warnings,
        )
        for side in SIDES
    }


def _entries(package: Reading, files: Mapping[str, Excerpt]) -> dict[str, Entry]:
    whole = {path for path, excerpt in files.items() if excerpt.whole_file}
    safe = {p: e for p, e in package.entries.items() if e.definition.kind not in _UNSAFE_KINDS}
    package = package._replace(entries=safe)
    entries = definitions_in(package, whole, exact=False)
    partial = definitions_in(package, files.keys() - whole, exact=True)
    own = {path: entry for path, entry in partial.items() if path == entry.definition.defined_at}
    for path, (definition, public) in own.items():
        excerpt = files[definition.file or ""]
        entries[path] = Entry(_seen_part(without_lookups(definition), excerpt), public)
    for path, (definition, public) in own.items():
        if definition.kind is OpKind.INSTANCE:
            owner = entries.get(definition.instance_of or "")
            known = owner and owner.definition.overloads(SignatureRole.CALL) is not None
            signatures = definition.signatures if known else None
            entries[path] = Entry(entries[path].definition.changed(signatures=signatures), public)
    return entries


def _local_name(definition: Definition) -> str:
    return definition.defined_at.removeprefix(f"{module_of(definition.file or '')}.")


def _seen_part(definition: Definition, excerpt: Excerpt) -> Definition:
    name = _local_name(definition)
    whole = not excerpt.whole.isdisjoint({name, name.partition(".")[0]})
    if not whole:
        definition = _without_deprecations(definition).changed(targets=None, attributes=None)
    if definition.kind in CLASS_KINDS:
        return _seen_part_of_class(definition, name, excerpt, whole)
    may_be_documented = _passes_through(definition.signatures) and name not in excerpt.documented
    if name in excerpt.overloaded or (may_be_documented and not whole):
        return definition.changed(signatures=None)
    return definition


def _without_deprecations(definition: Definition) -> Definition:
    definition = with_parameters(definition, lambda each: each.changed(deprecation=None))
    return definition.changed(deprecated=None, deprecation=None)


def _passes_through(overloads: Sequence[Signature] | None) -> bool:
    """For `(*args, **kwargs)` the real signature may be in a docstring or another method."""
    return any(
        sum(each.variadic for each in overload.parameters) == 2 == len(overload.parameters)
        for overload in overloads or ()
    )


def _seen_part_of_class(
    definition: Definition, name: str, excerpt: Excerpt, whole: bool
) -> Definition:
    plain = name in excerpt.without_bases
    if whole and plain:
        return definition

    def is_seen(method: str) -> bool:
        return f"{name}.{method}" in excerpt.headed and f"{name}.{method}" not in excerpt.overloaded

    roles = set()
    if is_seen("__init__"):
        roles.add(SignatureRole.INIT)
    else:
        definition = definition.changed(attributes=None)
    # `construct` is the CALL only of a class that is seen to have no `__call__`.
    methods = CALL_METHODS if whole else CALL_METHODS[:1]
    if any(map(is_seen, methods)) and not _may_hide_mutation(definition, name, excerpt, whole):
        roles.add(SignatureRole.CALL)
    if not whole:
        roles = {role for role in roles if not _passes_through(definition.overloads(role))}
    return only_roles(definition, roles).changed(bases=() if plain else None, mro=())


def _may_hide_mutation(definition: Definition, name: str, excerpt: Excerpt, whole: bool) -> bool:
    """A MindSpore primitive names the arguments that it writes to apart from its `__call__`."""
    declared = whole or f"{name}.__mindspore_signature__" in excerpt.whole
    if declared and definition.kind is OpKind.PRIMITIVE:
        return False
    return _SIGN_OF_MUTATION.search(excerpt.class_text.get(name, "")) is not None


def _coverage(
    package: Reading,
    our_files: Mapping[str, Excerpt],
    ours: Mapping[str, Entry],
    their_files: Mapping[str, Excerpt],
    theirs: Mapping[str, Entry],
) -> Coverage:
    whole = {path for path, excerpt in our_files.items() if excerpt.whole_file}

    def in_whole_files(entries: Mapping[str, Entry]) -> dict[str, Entry]:
        return {path: entry for path, entry in entries.items() if entry.definition.file in whole}

    rules = absences(package, in_whole_files(ours), in_whole_files(theirs))
    rules |= dict.fromkeys(unaccounted(package, ours, Coverage(rules)), False)
    bound = {path: set(_bound_names(excerpt)) for path, excerpt in our_files.items()}
    for path in theirs.keys() - package.entries.keys():
        definition = theirs[path].definition
        file, name = definition.file or "", _local_name(definition)
        defined_here = their_files[file].changed - their_files[file].overloaded
        if file in bound and file not in whole and name in defined_here:
            owner = name.rpartition(".")[0]
            tangled = owner in our_files[file].tangled or owner in their_files[file].tangled
            if not tangled and name.rpartition(".")[2] not in bound[file]:
                rules[path] = True
    return Coverage(rules, frozenset(Fact))


def _bound_names(excerpt: Excerpt) -> Iterator[str]:
    """Every name that a line might bind, however little of its statement is seen."""
    for line in excerpt.lines:
        if binding := _BINDING.match(line):
            yield from re.findall(r"\w+", " ".join(filter(None, binding.groups())))
