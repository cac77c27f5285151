"""From the names that people type to the ops that they mean."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from catalog.frameworks import CALL_METHODS
from catalog.model.log.inventory import Project
from catalog.model.ops.aliases import meanings
from catalog.model.ops.definition import CLASS_KINDS, OPERATOR_KINDS, OpKind
from catalog.model.ops.paths import (
    LONGEST_NAME,
    ends_in,
    is_module_key,
    is_schema_path,
    module_key,
    parent,
    parts,
    scopes,
    written_path,
)
from catalog.model.releases.presence import Presence
from catalog.query.loading.loader import Loader
from catalog.query.ops import Op, newest_row, timelines
from catalog.store.read import queries
from catalog.store.read.rows import OpRow, term

Projects = Mapping[str, Project]

ROLE_METHODS = frozenset({"__init__", "__new__", *CALL_METHODS})

_NOT_CALLED = frozenset({OpKind.MODULE, OpKind.CONSTANT, OpKind.TOMBSTONE})


class _Rank(NamedTuple):
    """The lowest is the best."""

    inexact: bool
    no_operator: bool
    internal: bool
    not_called: bool
    in_python: bool
    """Of a schema and the Python path that leads to it, the schema is the answer."""
    length: int


def best_matches(loader: Loader, projects: Projects, name: str) -> list[Op]:
    """Each project's best ops for the name. More than one is a tie."""
    return resolve(loader, projects, [name])[name]


def resolve(loader: Loader, projects: Projects, names: Collection[str]) -> dict[str, list[Op]]:
    """`best_matches` for each name, in as few statements as one takes."""
    spelt = {name: spellings(name) for name in names}
    wanted = {each for some in spelt.values() for each in some if plausible(each)}
    found = _whole_paths(loader, projects, [each for each in wanted if parent(each)])
    found |= _ends_of_paths(loader, projects, wanted - found.keys())
    return {
        name: [op for each in meant for op in found.get(each, ())] or found.get(text, [])
        for name, (*meant, text) in spelt.items()
    }


def classes_meant(loader: Loader, projects: Projects, name: str) -> list[Op]:
    """`Linear` for `Linear.forward`, since a class's INIT and CALL are no ops of their own."""
    owner, _, method = spellings(name)[-1].rpartition(".")
    found = best_matches(loader, projects, owner) if method in ROLE_METHODS else []
    classes = {op for op, kind, _ in _ever_there(loader, set(found)) if kind in CLASS_KINDS}
    return [op for op in found if op in classes]


def unsure_releases(loader: Loader, projects: Projects, name: str) -> dict[Op, list[str]]:
    """For a name that matches nothing: what would hold it, and the releases in which it may."""
    *meant, typed = spellings(name)
    found = {}
    for path in filter(plausible, meant or [typed]):
        owners = best_matches(loader, projects, parent(path)) if parent(path) else []
        members = {op: Op(op.project, op.path + path.removeprefix(parent(path))) for op in owners}
        states = timelines(loader, [*members, *members.values()])
        for owner, member in members.items():
            found[owner] = [
                version
                for version, state in states[member].items()
                if state.presence is Presence.UNKNOWN and states[owner][version].definition
            ]
    return {owner: versions for owner, versions in found.items() if versions}


def spellings(name: str) -> list[str]:
    """What an alias in it stands for, and last the name as it is."""
    typed = name.strip().removesuffix("()")
    return [*meanings(typed), typed]


def plausible(name: str) -> bool:
    return 0 < len(name) <= LONGEST_NAME and name.isprintable() and not is_module_key(name)


def paths_ending_in(loader: Loader, names: Collection[str]) -> dict[str, list[str]]:
    """The stored paths for each name: in any project, withdrawn sources included."""
    if not names:
        return {}
    # The last part may be an overload's name.
    terms = {name: {term(part) for part in parts(name)[-2:]} - {""} or {""} for name in names}
    every_term = set().union(*terms.values())
    if len(names) == 1:
        paths = _paths_named(loader, every_term, *names)
    else:
        paths = [row.path for row in loader.rows_with_terms(every_term)]
    by_term = defaultdict(list)
    for path in dict.fromkeys(paths):
        if rows := loader.rows(path):
            by_term[rows[0].term].append(path)
    return {
        name: [path for each in own for path in by_term[each] if ends_in(written_path(path), name)]
        for name, own in terms.items()
    }


def _paths_named(loader: Loader, terms: Collection[str], name: str) -> list[str]:
    """Loaded paths, among them all that end in the name. Their definitions come along."""
    owner = parent(name)
    paths = loader.keep(*queries.rows_named(loader.connection, terms, owner or name))
    if owner:
        classes = [path for path in paths if any(row.members_at for row in loader.rows(path))]
        paths += [path + name.removeprefix(owner) for path in classes]
    else:
        paths = loader.paths.with_other_paths(paths)
    loader.load_paths(paths)
    return paths


def _whole_paths(loader: Loader, projects: Projects, names: list[str]) -> dict[str, list[Op]]:
    """Stored or not: inherited methods, and names that a module only imports, are looked up."""
    modules = {name: [module_key(scope) for scope in scopes(name) if scope] for name in names}
    if len(names) == 1:
        loader.load_path_and_containers(names[0])
    loader.load_paths([*names, *(key for keys in modules.values() for key in keys)])
    found = {op for op, _ in _stored(loader, projects, names)}
    guesses = {
        Op(op.project, name)
        for name, keys in modules.items()
        for op, _ in _stored(loader, projects, keys)
    }
    found.update(op for op, _, _ in _ever_there(loader, guesses - found))
    by_name = defaultdict(list)
    for op in sorted(found, key=lambda op: op.project.name):
        by_name[op.path].append(op)
    # One project may patch another's namespace; what the owner has itself is the owner's.
    for name, ops in by_name.items():
        if len(ops) > 1:
            owners = [op.project for op, _ in _stored(loader, projects, modules[name][-1:])]
            ops[:] = [op for op in ops if op.project in owners] or ops
    return dict(by_name)


def _ends_of_paths(loader: Loader, projects: Projects, names: set[str]) -> dict[str, list[Op]]:
    stored = paths_ending_in(loader, names)
    owners = paths_ending_in(loader, set(filter(None, map(parent, names))))
    members = {
        name: {
            Op(op.project, op.path + name.removeprefix(parent(name)))
            for op, row in _stored(loader, projects, owners.get(parent(name), ()))
            if row.kind in CLASS_KINDS
        }
        for name in names
    }
    inherited = {
        op: (kind, public)
        for op, kind, public in _ever_there(loader, set().union(*members.values()))
    }
    found = {}
    for name in names:
        ranks = {op: _rank(op, name, *inherited[op]) for op in members[name] if op in inherited}
        # Of a module and a function with one path, the function counts; it sorts first.
        for op, row in _stored(loader, projects, sorted(stored[name], reverse=True)):
            ranks[op] = _rank(op, name, row.kind, row.public)
        found[name] = _best(ranks)
    return found


def _best(ranks: Mapping[Op, _Rank]) -> list[Op]:
    by_project: dict[str, list[Op]] = defaultdict(list)
    for op in sorted(ranks, key=lambda op: (op.project.name, ranks[op], op.path)):
        best = by_project[op.project.name]
        if not best or ranks[best[0]] == ranks[op]:
            best.append(op)
    tied = [op for best in by_project.values() for op in best]
    # Some project has a variable or a helper of almost any name, which makes no tie with an op.
    called = [op for op in tied if not ranks[op].not_called]
    if offered := [op for op in called if not (ranks[op].internal and ranks[op].no_operator)]:
        return [op for op in tied if op in offered or not ranks[op].inexact]
    return [op for op in tied if op in called or not ranks[op].internal] or tied


def _stored(loader: Loader, projects: Projects, paths: Iterable[str]) -> Iterator[tuple[Op, OpRow]]:
    for path in paths:
        for name in {row.project for row in loader.rows(path)} & projects.keys():
            if row := newest_row(loader, Op(projects[name], path)):
                yield Op(projects[name], written_path(path)), row


def _ever_there(loader: Loader, guesses: set[Op]) -> Iterator[tuple[Op, OpKind, bool | None]]:
    """Those that some release has, each with its newest kind and whether it is public."""
    for op, timeline in timelines(loader, guesses).items():
        if seen := [state for state in timeline.values() if state.stored_at]:
            found = seen[-1].definition
            yield op, found.kind if found else OpKind.TOMBSTONE, seen[-1].public


def _rank(op: Op, name: str, kind: str | None, public: bool | None) -> _Rank:
    return _Rank(
        inexact=op.path != name,
        no_operator=kind not in OPERATOR_KINDS,
        internal=not public,
        not_called=kind in _NOT_CALLED,
        length=len(parts(op.path)),
        in_python=kind == OpKind.SCHEMA and not is_schema_path(op.path),
    )
