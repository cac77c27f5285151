"""What a diff proves when the files that it shows can be had whole.

They are read inside a whole package, so that names resolve. On a recovered side the rest of that
package is the other release's, so nothing that comes from there is kept.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from catalog.model.ops.definition import CLASS_KINDS, Definition, Entry, OpKind
from catalog.model.ops.paths import is_module_key, is_schema_path, module_key
from catalog.model.ops.signature import Parameter, SignatureRole
from catalog.model.releases.coverage import Coverage, Fact
from ingest.readers.diffs.parsing import SIDES, FileDiff, other
from ingest.readers.diffs.paths import is_python, module_of
from ingest.readers.frameworks import packages as python
from ingest.readers.frameworks.pytorch import operators as schemas
from ingest.readers.reader import PackageFiles, Reading

_STAR_IMPORT = re.compile(rb"\bimport\s*\*")
# Only what a file settles alone: an op registered from Python may have moved to one not shown.
_UNSOUGHT = frozenset(Fact) - {Fact.CONSTANTS, Fact.DEPRECATIONS, Fact.TOMBSTONES}


def read_files(
    project: str,
    diffs: Sequence[FileDiff],
    sides: Mapping[str, PackageFiles],
    real: Collection[str],
    summariser: python.Summariser,
) -> dict[str, Reading]:
    """`real` names the sides that are builds, rather than recovered from one."""
    paths = {path for diff in diffs for path in diff.paths.values()}
    packages = {
        side: python.read_python(project, _modules(files), summariser)
        for side, files in sides.items()
    }
    kept = {side: definitions_in(packages[side], paths, exact=side in real) for side in SIDES}
    readings = {}
    for side in SIDES:
        files, package = sides[side], packages[side]
        rules = absences(package, kept[side], kept[other(side)])
        for path in filter(is_python, paths):
            if _stands_alone(path, files, packages.values()):
                rules[module_of(path)] = True
        rules |= dict.fromkeys(unaccounted(package, kept[side], Coverage(rules)), False)
        warnings = tuple(each for each in package.warnings if any(path in each for path in paths))
        operators = schemas.read_schemas({path: files[path] for path in paths & files.keys()})
        operators = operators or Reading({}, Coverage({}))
        readings[side] = Reading(
            kept[side] | operators.entries,
            Coverage({**rules, **operators.coverage.rules}, package.coverage.unsought | _UNSOUGHT),
            warnings + operators.warnings,
        )
    return readings


def _modules(files: PackageFiles) -> PackageFiles:
    return {path: data for path, data in files.items() if not schemas.is_schema_file(path)}


def definitions_in(package: Reading, files: Collection[str], *, exact: bool) -> dict[str, Entry]:
    """What `files` define, at its paths inside them."""
    modules = set(map(module_of, files))
    entries: dict[str, Entry] = {}
    for path, entry in package.entries.items():
        if entry.definition.file in files and not (is_module_key(path) or is_schema_path(path)):
            parent = path.rpartition(".")[0]
            if path == entry.definition.defined_at or parent in modules or parent in entries:
                entries[path] = entry
    if exact:
        return entries
    return {
        path: entry._replace(
            definition=_own_part(without_lookups(entry.definition), entries.keys())
        )
        for path, entry in entries.items()
    }


def without_lookups(definition: Definition) -> Definition:
    """Without what was found by following a name, which may lead to a file that is not shown."""
    definition = with_parameters(definition, lambda each: each.changed(default_value=None))
    return definition.changed(calls=None, returned_class=None)


def with_parameters(definition: Definition, change: Callable[[Parameter], Parameter]) -> Definition:
    signatures = definition.signatures and tuple(
        each.changed(parameters=tuple(map(change, each.parameters)))
        for each in definition.signatures
    )
    return definition.changed(signatures=signatures)


def _own_part(definition: Definition, seen: Collection[str]) -> Definition:
    """Without what it takes from a class that the diff does not show."""
    ancestors = [definition.instance_of] if definition.instance_of else definition.mro
    if all(ancestor in seen for ancestor in ancestors):
        return definition
    if definition.kind is OpKind.INSTANCE:
        return definition.changed(
            signatures=None, deprecated=None, deprecation=None, targets=None, attributes=None
        )
    own = {
        signature.role
        for signature in definition.signatures or ()
        if signature.inherited_from is None
    }
    if SignatureRole.INIT not in own:
        definition = definition.changed(attributes=None)
    return only_roles(definition, own)


def only_roles(definition: Definition, roles: Collection[SignatureRole]) -> Definition:
    unknown = tuple(
        role for role in SignatureRole if role not in roles or role in definition.unknown_roles
    )
    if definition.signatures is None or len(unknown) == len(SignatureRole):
        return definition.changed(signatures=None, unknown_roles=())
    signatures = tuple(each for each in definition.signatures if each.role not in unknown)
    return definition.changed(signatures=signatures, unknown_roles=unknown)


def absences(
    package: Reading, ours: Mapping[str, Entry], theirs: Mapping[str, Entry]
) -> dict[str, bool]:
    """Coverage of our classes' members, and of what only the other side defines."""
    rules = {path: True for path, entry in ours.items() if entry.definition.kind in CLASS_KINDS}
    for path in theirs.keys() - package.entries.keys():
        parent, _, name = path.rpartition(".")
        if parent in theirs or module_key(path) in package.entries:
            continue
        module = package.entries.get(module_key(parent))
        if module and (module.definition.open or name in module.definition.names):
            continue
        if package.coverage.covers(path):
            rules[path] = True
    return rules


def _stands_alone(path: str, files: PackageFiles, packages: Collection[Reading]) -> bool:
    """Whether this one file decides every name below its module's path."""
    module = module_of(path)
    if path.rpartition(".")[0].endswith("__init__") or _STAR_IMPORT.search(files.get(path, b"")):
        return False
    records = [package.entries.get(module_key(module)) for package in packages]
    return all(
        # A function of the package may have the same path as the module.
        module not in package.entries and package.coverage.covers(module)
        for package in packages
    ) and all(record and not record.definition.open for record in records)


def unaccounted(package: Reading, kept: Mapping[str, Entry], coverage: Coverage) -> Iterator[str]:
    """Covered paths that are not absent, but whose story is told by other files."""
    for path, entry in package.entries.items():
        if is_module_key(path):
            module = entry.definition.defined_at
            if coverage.rules.get(module):
                yield from (f"{module}.{name}" for name in entry.definition.names)
        elif path not in kept and coverage.covers(path):
            yield path
    for scope, seen in package.coverage.rules.items():
        if not seen and coverage.covers(scope):
            yield scope
