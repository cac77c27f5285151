"""From a name that a person typed to the ops that it means."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from catalog.model.log.inventory import Project
from catalog.model.ops.definition import CLASS_KINDS, OPERATOR_KINDS
from catalog.model.ops.paths import LONGEST_NAME, ends_in, is_module_key, module_key, parent, parts
from catalog.query.loading.loader import Loader
from catalog.query.ops import Op, newest_row, timelines
from catalog.store.read import queries
from catalog.store.read.rows import OpRow, term

Rank = tuple[bool, bool, bool, int]
Projects = Mapping[str, Project]


def best_matches(loader: Loader, projects: Projects, name: str) -> list[Op]:
    """Each project's best ops for the name. More than one is a tie."""
    if not plausible(name):
        return []
    dotted = bool(parent(name))
    if dotted:
        loader.load_path_and_containers(name)
        if exact := [op for op, _ in _stored(loader, projects, [name])]:
            return sorted(exact, key=lambda op: op.project.name)
    ranks = {
        op: _rank(op.path, name, row.kind, row.public)
        for op, row in _stored(loader, projects, paths_ending_in(loader, name))
    }
    if dotted:
        ranks = {**dict(_reached_indirectly(loader, projects, name)), **ranks}
    by_project: dict[str, list[Op]] = defaultdict(list)
    for op in sorted(ranks, key=lambda op: (op.project.name, ranks[op], op.path)):
        best = by_project[op.project.name]
        if not best or ranks[best[0]] == ranks[op]:
            best.append(op)
    return [op for best in by_project.values() for op in best]


def plausible(name: str) -> bool:
    return 0 < len(name) <= LONGEST_NAME and name.isprintable() and not is_module_key(name)


def paths_ending_in(loader: Loader, name: str) -> list[str]:
    """In any project, withdrawn sources included."""
    # The last part may be an overload's name.
    terms = {term(part) for part in parts(name)[-2:]} - {""} or {""}
    paths = loader.keep(*queries.rows_named(loader.connection, terms, name))
    return [path for path in paths if ends_in(path, name)]


def _stored(loader: Loader, projects: Projects, paths: list[str]) -> Iterator[tuple[Op, OpRow]]:
    for path in paths:
        for name in {row.project for row in loader.rows(path)} & projects.keys():
            op = Op(projects[name], path)
            if row := newest_row(loader, op):
                yield op, row


def _reached_indirectly(loader: Loader, projects: Projects, name: str) -> Iterator[tuple[Op, Rank]]:
    """Inherited methods, and names that a module only imports: neither is stored."""
    owner, _, member = name.rpartition(".")
    owners = _stored(loader, projects, paths_ending_in(loader, owner) if owner else [])
    guesses = {
        Op(op.project, f"{op.path}.{member}") for op, row in owners if row.kind in CLASS_KINDS
    }
    package = module_key(name.partition(".")[0])
    loader.load_paths([package])
    guesses |= {Op(op.project, name) for op, _ in _stored(loader, projects, [package])}
    for op, timeline in timelines(loader, guesses).items():
        present = [state for state in timeline.values() if state.definition]
        if present and (definition := present[-1].definition):
            yield op, _rank(op.path, name, definition.kind, present[-1].public)


def _rank(path: str, name: str, kind: str | None, public: bool | None) -> Rank:
    return path != name, kind not in OPERATOR_KINDS, not public, len(parts(path))
