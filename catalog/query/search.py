"""Finding ops by name or parameter, forgiving case, underscores and a typo."""

from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from catalog.model.log.inventory import Project
from catalog.model.ops.definition import OPERATOR_KINDS
from catalog.model.ops.paths import is_module_key, parts, short_name
from catalog.query.loading.caches import Vocabulary
from catalog.query.loading.loader import Loader
from catalog.query.ops import Op, newest_row
from catalog.query.pasted import Wanted, understand
from catalog.store.read import queries
from catalog.store.read.rows import OpRow, term

_MOST_NAMES = 300
"""Of the names that contain a short text, only the shortest are of any use."""


class Match(IntEnum):
    """Best first."""

    NAME_AND_PARAMETER = 0
    NAME = 1
    PARAMETER = 2
    NAME_PREFIX = 3
    NAME_PART = 4
    NAME_TYPO = 5
    PARAMETER_TYPO = 6


class Hit(NamedTuple):
    op: Op
    kind: str
    match: Match
    parameter_term: str | None = None
    """Set when a parameter matched; `term(name)` of that parameter."""


def search(
    loader: Loader, projects: Mapping[str, Project], vocabulary: Vocabulary, text: str
) -> list[Hit]:
    """One hit for each definition, under the path that fits best."""
    wanted = understand(text)
    names = _name_matches(wanted, vocabulary)
    parameters = _parameter_matches(wanted, vocabulary)
    named = queries.rows_with_terms(loader.connection, names) if names else []
    loader.keep(named)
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
    loader.load_paths(path for _, path in found_by)

    ranked = []
    for (project, path), (match, parameter_term) in found_by.items():
        if project in projects and not is_module_key(path):
            op = Op(projects[project], path)
            if newest := newest_row(loader, op):
                hit = Hit(op, newest.kind or "", match, parameter_term)
                ranked.append((_rank(wanted, match, newest), newest, hit))
    best: dict[object, Hit] = {}
    for _, row, hit in sorted(ranked, key=lambda each: each[0]):
        best.setdefault((row.project, row.digest, row.term), hit)
    return list(best.values())


def _name_matches(wanted: Wanted, vocabulary: Vocabulary) -> dict[str, Match]:
    text = term(wanted.name or "")
    if not text:
        return {}
    if wanted.from_error and (wanted.parameter or text in vocabulary.ops):
        return {text: Match.NAME}
    matches = dict.fromkeys(_typos(text, vocabulary.ops), Match.NAME_TYPO)
    containing = sorted(
        (each for each in vocabulary.ops if text in each), key=lambda t: (len(t), t)
    )
    for each in containing[:_MOST_NAMES]:
        if each.startswith(text):
            matches[each] = Match.NAME if each == text else Match.NAME_PREFIX
        elif len(text) > 2:
            matches[each] = Match.NAME_PART
    return matches


def _parameter_matches(wanted: Wanted, vocabulary: Vocabulary) -> dict[str, Match]:
    if wanted.parameter is None and (wanted.owner or wanted.from_error):
        return {}
    text = term(wanted.parameter or wanted.name or "")
    if text in vocabulary.parameters:
        return {text: Match.PARAMETER} if text else {}
    return dict.fromkeys(_typos(text, vocabulary.parameters), Match.PARAMETER_TYPO)


def _typos(text: str, terms: list[str]) -> list[str]:
    slips = 0 if len(text) < 3 else 1 if len(text) < 10 else 2
    near = process.extract(text, terms, scorer=OSA.distance, score_cutoff=slips, limit=None)
    fewest = min((distance for _, distance, _ in near if distance), default=0)
    return sorted(each for each, distance, _ in near if each and distance == fewest)


def _users(loader: Loader, parameters: Mapping[str, Match]) -> Iterator[tuple[OpRow, str]]:
    if parameters:
        users = queries.parameter_users(loader.connection, parameters)
        for row in sorted(queries.rows_at_positions(loader.connection, users)):
            yield row, users[row.position]


def _rank(wanted: Wanted, match: Match, row: OpRow) -> tuple[object, ...]:
    name, operator = short_name(row.path), row.kind in OPERATOR_KINDS
    owner, parent = term(wanted.owner), term(".".join(parts(row.path)[:-1]))
    return (
        match,
        not parent.endswith(owner),
        owner not in parent,
        not (row.public or operator),
        name != wanted.name,
        len(row.term) if match in (Match.NAME_PREFIX, Match.NAME_PART) else 0,
        not operator,
        not row.public,
        len(parts(row.path)),
        row.path,
        row.project,
    )
