"""Finding ops by name or parameter, forgiving case, underscores and a typo."""

from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple

from catalog.frameworks import namespace_owner
from catalog.frameworks.chips import is_chip
from catalog.model.log.inventory import Project
from catalog.model.ops.aliases import meanings, without_stage
from catalog.model.ops.definition import MEMBER_KINDS, OPERATOR_KINDS, Definition, OpKind
from catalog.model.ops.dtypes import dtype_name, is_dtype
from catalog.model.ops.paths import (
    container,
    module_key,
    namespace_of,
    parent,
    parts,
    short_name,
    without_overload,
    written_path,
)
from catalog.model.releases.lifetime import known_parameter
from catalog.model.releases.versions import project_name
from catalog.query.loading.loader import Loader
from catalog.query.loading.vocabulary import Vocabulary, misspelt
from catalog.query.names import Projects, best_matches, plausible
from catalog.query.ops import Op, Timeline, newest_row, timelines
from catalog.query.search_text import Subject, in_two_parts, read_typed
from catalog.runtime.pacing import paced
from catalog.store.read import queries
from catalog.store.read.rows import OpRow, term
from catalog.store.read.terms import NAMES, PARAMETERS

_MOST_NAMES = 300
"""Of the names that contain a short text, only the shortest are of any use."""
_SUGGESTIONS = 5
_MOST_HISTORIES = 10_000
_NOT_PYTHON = frozenset({OpKind.KERNEL, OpKind.C_API})
_NOT_CALLED = frozenset({OpKind.MODULE, OpKind.CONSTANT, OpKind.TOMBSTONE})


class Match(IntEnum):
    """Best first."""

    PATH = 0
    NAME_AND_PARAMETER = 1
    NAME = 2
    PARAMETER = 3
    NAME_PREFIX = 4
    NAME_PART = 5
    NAME_TYPO = 6
    PARAMETER_TYPO = 7


class Wanted(NamedTuple):
    name: str
    owner: str = ""
    """What came before the name: a module, a class or a namespace."""
    parameter: str | None = None
    from_error: bool = False


class Hit(NamedTuple):
    op: Op
    kind: str
    match: Match
    parameter_term: str | None = None
    """Set when a parameter matched; `term(name)` of that parameter."""
    subject: str | None = None
    """The parameter, target or dtype that was asked for, as it was typed."""
    target: str | None = None
    """The chip on which a dtype was asked for."""
    version: str | None = None
    """The release that was asked about."""


def hits(
    loader: Loader, projects: Projects, vocabulary: Vocabulary, text: Wanted | str
) -> list[Hit]:
    """One hit for each definition, under the path that fits best."""
    if isinstance(text, Wanted):
        names = _near_names(loader, text, exact_is_enough=True)
        found = _ranked(loader, projects, text, names, _near_parameters(loader, text))
        return found if text.name else _not_always_taking(loader, found) or found
    texts, keywords, version = read_typed(text)
    found = [
        hit for each in texts for hit in _for_text(loader, *_narrowed(projects, each), vocabulary)
    ]
    if keywords:
        found = _with_keywords(loader, found, keywords)
    found = [hit for hit in found if version and hit.op.project.find(version)] or found
    return [hit._replace(version=version) for hit in dict.fromkeys(found)]


def _narrowed(projects: Projects, text: str) -> tuple[Projects, str]:
    """Take a project's name out of three words or more. Of two, it may be part of the op's."""
    words = text.split()
    for word in words if len(words) > 2 else ():
        if project := projects.get(project_name(word)):
            return {project.name: project}, " ".join(each for each in words if each != word)
    return projects, text


def _for_text(loader: Loader, projects: Projects, text: str, vocabulary: Vocabulary) -> list[Hit]:
    wanted = _named(text)
    exact = _at_path(loader, projects, text)
    names = _near_names(loader, wanted)
    unstated: list[Hit] = []
    if Match.NAME not in names.values() and not exact:
        for name, subject in in_two_parts(text):
            having, lacking = _with_subject(loader, projects, name, subject)
            if having:
                return having
            unstated = unstated or lacking
    if not exact and len(part := term(wanted.name)) > 2:
        inside = _shortest(vocabulary.containing(loader.connection, part), _MOST_NAMES)
        names |= {each: Match.NAME_PART for each in inside if not each.startswith(part)}
    parameters = _near_parameters(loader, wanted)
    return _ranked(loader, projects, wanted, names, parameters, exact) or unstated


def _not_always_taking(loader: Loader, found: list[Hit]) -> list[Hit]:
    """Return the ops that lack the keyword in some release, as only they can refuse it."""
    found = [hit for hit in found if hit.kind not in _NOT_PYTHON][:_MOST_HISTORIES]
    history = timelines(loader, [hit.op for hit in found])

    def refuses(hit: Hit) -> bool:
        states = {v: state for v, state in history[hit.op].items() if state.definition}
        taken = known_parameter(states, hit.subject or "").values()
        return any(taken) and not all(taken)

    return list(filter(refuses, paced(found)))


def _with_keywords(loader: Loader, found: list[Hit], keywords: list[str]) -> list[Hit]:
    """Return a hit for each keyword of a call: for the op at its path, or those that fit best."""
    best = min((hit.match for hit in found), default=None)
    named = [hit for hit in found if hit.match == best][:_MOST_HISTORIES]
    history = timelines(loader, [hit.op for hit in named])
    taken = {hit: _parameter_terms(history[hit.op]) & set(map(term, keywords)) for hit in named}
    return [
        Hit(hit.op, hit.kind, Match.NAME_AND_PARAMETER, None, keyword)._replace(
            parameter_term=term(keyword) if term(keyword) in taken[hit] else None
        )
        for hit in [hit for hit in named if taken[hit]] or named
        for keyword in keywords
    ]


def suggestions(loader: Loader, projects: Projects, name: str) -> list[Op]:
    """For a name that matches nothing, from the project that it begins with."""
    name = next(iter(meanings(name)), name)
    if not plausible(name):
        return []
    wanted = _named(read_typed(name).texts[0])
    # One project may add a module to another's package, as `torch.npu`.
    holders = best_matches(loader, projects, parent(name)) if parent(parent(name)) else []
    holders = [op for op in holders if op.path == parent(name)]
    owning = [op.project for op in holders] or owners(loader, projects, name)
    names = _near_names(loader, wanted, most=_SUGGESTIONS)
    if not names and len(part := term(wanted.name)) > 2:
        inside = _shortest(NAMES.containing(loader.connection, part), _SUGGESTIONS)
        names = dict.fromkeys(inside, Match.NAME_PART)
    chosen = {each.name: each for each in owning} if wanted.owner and owning else projects
    found = [hit.op for hit in _ranked(loader, chosen, wanted, names, {})]
    alike = [op for op in found if namespace_of(op.path) == namespace_of(name)]
    return (alike if namespace_of(name) and alike else found)[:_SUGGESTIONS]


def owners(loader: Loader, projects: Projects, path: str) -> list[Project]:
    """The projects that have the package with which a path begins."""
    package = parts(path)[0]
    loader.load_paths([module_key(package)])
    return [
        project
        for project in projects.values()
        if project.name == project_name(package)
        or newest_row(loader, Op(project, module_key(package)))
    ]


def near_spelling(loader: Loader, op: Op) -> str | None:
    """For a path that never was: a name like it in the same place, or the same one elsewhere."""
    name, place = short_name(op.path), container(op.path)
    rows = loader.rows_with_terms(misspelt(loader.connection, NAMES, term(name)))
    rows = [row for row in rows if row.project == op.project.name]
    spellings = {short_name(written_path(row.path)) for row in rows} - {name}
    spellings = {each for each in spellings if len(term(name)) > 3 or term(each) == term(name)}
    beside = timelines(loader, [Op(op.project, place + each) for each in spellings])
    near = [
        each.path for each, states in beside.items() if any(s.definition for s in states.values())
    ]
    elsewhere = [
        row.path
        for row in rows
        if row.public and row.kind not in _NOT_CALLED | MEMBER_KINDS
        if short_name(row.path) == name and namespace_of(row.path) == namespace_of(op.path)
    ]
    in_a_class = short_name(parent(op.path))[:1].isupper()
    found = near or ([] if namespace_of(op.path) or in_a_class else elsewhere)
    return min(found, key=lambda path: (len(parts(path)), path), default=None)


def _named(text: str) -> Wanted:
    path = without_overload("".join(text.split()).removesuffix("()"))
    name = without_stage(short_name(path))
    return Wanted(name, path.removesuffix(short_name(path)).rstrip(".:"))


def _near_names(
    loader: Loader, wanted: Wanted, most: int = _MOST_NAMES, *, exact_is_enough: bool = False
) -> dict[str, Match]:
    text = term(wanted.name)
    if not text:
        return {}
    names = dict.fromkeys(misspelt(loader.connection, NAMES, text), Match.NAME_TYPO)
    if exact_is_enough and (wanted.parameter or text in names):
        return {text: Match.NAME}
    longer = _shortest(NAMES.beginning(loader.connection, text), most)
    return names | {each: Match.NAME if each == text else Match.NAME_PREFIX for each in longer}


def _shortest(terms: Iterable[str], most: int) -> list[str]:
    return sorted(terms, key=lambda each: (len(each), each))[:most]


def _near_parameters(loader: Loader, wanted: Wanted) -> dict[str, Match]:
    text = term(wanted.parameter or wanted.name)
    if not text or (wanted.parameter is None and (wanted.owner or wanted.from_error)):
        return {}
    near = misspelt(loader.connection, PARAMETERS, text)
    return {text: Match.PARAMETER} if text in near else dict.fromkeys(near, Match.PARAMETER_TYPO)


def _at_path(loader: Loader, projects: Projects, text: str) -> dict[Hit, str | None]:
    """What a dotted name means, inherited or not, each with the digest of its definition."""
    ops = best_matches(loader, projects, text) if plausible(text) and len(parts(text)) > 1 else []
    ops = sorted(ops, key=lambda op: op.project.name != namespace_owner(op.path))
    found = {}
    for op, timeline in timelines(loader, ops).items():
        version, state = [each for each in timeline.items() if each[1].stored_at][-1]
        loader.load_paths([state.stored_at or ""])
        row = loader.stored_row(op.project.releases[version], state.stored_at or "")
        kind = state.definition.kind if state.definition else OpKind.TOMBSTONE
        found[Hit(op, str(kind), Match.PATH)] = row and row.digest
    return {hit: found[hit] for hit in sorted(found, key=lambda hit: ops.index(hit.op))}


def _with_subject(
    loader: Loader, projects: Projects, name: str, subject: Subject
) -> tuple[list[Hit], list[Hit]]:
    """Return the ops of that name that ever had the subject; and for a chip or dtype, the rest."""
    wanted, exact = _named(name), _at_path(loader, projects, name)
    text = term(wanted.name)
    near = misspelt(loader.connection, NAMES, text) if text and not exact else []
    names = {text: Match.NAME} if text in near else dict.fromkeys(near, Match.NAME_TYPO)
    named = _ranked(loader, projects, wanted, names, {}, exact)
    if owned := [hit for hit in named if project_name(subject.name) == hit.op.project.name]:
        return owned, []
    history = timelines(loader, [hit.op for hit in named])
    spellings = (
        [] if subject.target else misspelt(loader.connection, PARAMETERS, term(subject.name))
    )
    spellings = [term(subject.name)] if term(subject.name) in spellings else spellings
    having, lacking, on_chips = list[Hit](), list[Hit](), list[Hit]()
    for hit in named:
        versions = [state.definition for state in history[hit.op].values() if state.definition]
        had = _parameter_terms(history[hit.op])
        parameter = next((each for each in spellings if each in had), None)
        asked = Hit(hit.op, hit.kind, Match.NAME_AND_PARAMETER, parameter, *subject)
        if parameter or any(_states(each, subject) for each in versions):
            having.append(asked)
        else:
            (on_chips if any(each.dtypes for each in versions) else lacking).append(asked)
    clear = is_chip(subject.target or subject.name) or (
        not subject.target and is_dtype(subject.name)
    )
    return having, (on_chips or lacking) if clear else []


def _parameter_terms(timeline: Timeline) -> set[str]:
    definitions = (state.definition for state in timeline.values() if state.definition)
    return {term(p.name) for d in definitions for s in d.signatures or () for p in s.parameters}


def _states(definition: Definition, subject: Subject) -> bool:
    if subject.target:
        tables = list(filter(None, [definition.dtypes_on(subject.target)]))
    elif definition.has_target(subject.name):
        return True
    else:
        tables = list((definition.dtypes or {}).values())
    return any(dtype_name(subject.name) in row for each in tables for row in each.combinations)


def _ranked(
    loader: Loader,
    projects: Projects,
    wanted: Wanted,
    names: Mapping[str, Match],
    parameters: Mapping[str, Match],
    exact: Mapping[Hit, str | None] = {},
) -> list[Hit]:
    named = loader.rows_with_terms(names)
    found = {(row.project, row.path): (names[row.term], None) for row in named}
    found_by: dict[tuple[str, str], tuple[Match, str | None]] = dict(found)
    for row, parameter in _users(loader, parameters):
        key = row.project, row.path
        if wanted.parameter and key in found:
            found_by[key] = Match.NAME_AND_PARAMETER, parameter
        elif key not in found_by or parameters[parameter] < found_by[key][0]:
            found_by[key] = parameters[parameter], parameter
    if any(match is Match.NAME_AND_PARAMETER for match, _ in found_by.values()):
        found_by = {k: v for k, v in found_by.items() if v[0] is Match.NAME_AND_PARAMETER}
    found_by = {key: found_by[key] for key in found_by if key[0] in projects}

    ranked = []
    for (project, path), (match, parameter_term) in paced(found_by.items()):
        if newest := newest_row(loader, Op(projects[project], path)):
            op = Op(projects[project], written_path(path))
            subject = wanted.parameter or (wanted.name if parameter_term else None)
            hit = Hit(op, newest.kind or "", match, parameter_term, subject)
            ranked.append((_rank(wanted, match, newest), newest, hit))
    best = {hit.op: hit for hit in exact}
    shown = {(hit.op.project.name, exact[hit], term(short_name(hit.op.path))) for hit in exact}
    for _, row, hit in sorted(ranked, key=lambda each: each[0]):
        if (row.project, row.digest, row.term) not in shown:
            shown.add((row.project, row.digest, row.term))
            best.setdefault(hit.op, hit)
    return list(best.values())


def _users(loader: Loader, parameters: Mapping[str, Match]) -> Iterator[tuple[OpRow, str]]:
    if parameters:
        users = queries.parameter_users(loader.connection, parameters)
        stored = queries.rows_at_positions(loader.connection, users)
        by_digest = {row.digest: users[row.position] for row in stored}
        for row in sorted(loader.at_every_path(stored)):
            yield row, by_digest[row.digest]


def _rank(wanted: Wanted, match: Match, row: OpRow) -> tuple[object, ...]:
    path, operator = written_path(row.path), row.kind in OPERATOR_KINDS
    owner, above = term(wanted.owner), term(".".join(parts(path)[:-1]))
    # Some project has a variable of almost any name, and that must not hide the ops.
    spelt_out = short_name(path) == wanted.name and not (
        wanted.name.isalpha() and wanted.name.islower()
    )
    minor = row.kind == OpKind.CONSTANT and not (row.public or spelt_out)
    return (
        minor and not wanted.owner,
        match,
        not above.endswith(owner),
        len(owner) < 3 or owner not in above,
        not (row.public or operator),
        row.kind in _NOT_CALLED,
        short_name(path) != wanted.name,
        len(row.term) if match in (Match.NAME_PREFIX, Match.NAME_PART) else 0,
        not operator,
        not row.public,
        len(parts(path)),
        path,
        row.project != namespace_owner(path),
        row.project,
    )
