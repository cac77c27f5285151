"""Why a use breaks or is deprecated, since which release, and what to write instead."""

from collections.abc import Iterator
from functools import partial

from catalog.check.report import Deprecated, Explanation, Problem, RefusedCall
from catalog.compat.calls import bindings
from catalog.compat.compatibility import Compatibility
from catalog.compat.outcome import (
    AlreadyFailed,
    Broken,
    Missing,
    Refused,
    definition_of,
    is_there,
    passes,
)
from catalog.compat.reference import Reference
from catalog.compat.replacements import keyword_replacements, replacement
from catalog.model.changes.compare import compare_definitions
from catalog.model.changes.difference import ChangeKind, Difference, Severity
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.paths import is_schema_path
from catalog.model.ops.signature import Parameter
from catalog.model.releases.coverage import Fact
from catalog.query.ops import Op


def explain(compat: Compatibility, ref: Reference, release: Release) -> Explanation:
    broken = compat.outcome(ref, release)
    assert isinstance(broken, Broken)
    since, works_in = _turning_point(compat, ref, release)
    found = partial(Explanation, Severity.BREAKING, since=since, works_in=works_in)
    if isinstance(broken, Missing):
        op = Op(compat.project, broken.path if ref.packet else ref.path)
        new = replacement(compat.view, op, release.version)
        paths, moved = (new.paths, new.moved) if new else ((), False)
        return found(Problem.MISSING, broken.path, broken, replacements=paths, moved=moved)
    after, role, change = broken.definition, broken.signature.role, None
    keywords: tuple[str, ...] = ()
    worked = compat.outcome(ref, compat.project.releases[works_in]) if since and works_in else None
    if worked and not ref.override and (before := definition_of(worked)):
        change, name = _change_at_fault(before, broken), broken.refusal.name
        if name and ref.arguments and name in ref.arguments.call.keywords:
            overloads = (each.overloads(role) or () for each in (before, after))
            keywords = keyword_replacements(name, *overloads)
    cause = RefusedCall(broken, ref.is_instance, change, ref.heir)
    return found(Problem.CALL_REFUSED, path_of(ref, after), cause, replacements=keywords)


def path_of(ref: Reference, definition: Definition) -> str:
    by_dispatcher = is_schema_path(definition.defined_at) and ref.dispatched
    return definition.defined_at if by_dispatcher else ref.path


def deprecations(compat: Compatibility, ref: Reference, release: Release) -> Iterator[Explanation]:
    """Yield what is deprecated in a use, unless it only imports an op or calls its instance."""
    ancestors = compat.project.lineage.ancestors(release.version)
    for parameter, (definition, said) in _deprecations(compat, ref, release).items():
        since, earliest = None, release.version
        for version in ancestors:
            if parameter not in _deprecations(compat, ref, compat.project.releases[version]):
                since = earliest if _sought(compat, ref, version) else None
                break
            earliest = version
        cause, path = Deprecated(said.message, parameter), path_of(ref, definition)
        yield Explanation(
            Severity.RISKY, Problem.DEPRECATED, path, cause, since, None, said.replacements
        )


def _sought(compat: Compatibility, ref: Reference, version: str) -> bool:
    state = compat.view.state(compat.project.releases[version], ref.path)
    sought = Fact.DEPRECATIONS not in state.unsought
    return bool(sought and state.definition and state.definition.deprecated is False)


def _deprecations(
    compat: Compatibility, ref: Reference, release: Release
) -> dict[str | None, tuple[Definition, Deprecation]]:
    """Return the notices that concern a use, by parameter, and by None for the op itself."""
    definition = definition_of(compat.outcome(ref, release))
    if definition is None or ref.override or (ref.modules and definition.kind is not OpKind.MODULE):
        return {}
    if definition.deprecated and not (ref.is_instance or ref.heir or ref.names[-1] == "__init__"):
        return {None: (definition, definition.deprecation or Deprecation())}
    given = [
        _given(ref, landings)
        for _, landings in bindings(ref, definition)
        if isinstance(landings, list)
    ]
    return {
        each.name: (definition, each.deprecation)
        for each in (given[0] if given else ())
        if each.deprecation and not each.variadic and all(each in others for others in given)
    }


def _given(ref: Reference, landings: list[Parameter]) -> list[Parameter]:
    types = ref.arguments.types if ref.arguments else []
    return [each for i, each in enumerate(landings) if types[i : i + 1] != ["NoneType"]]


def _turning_point(
    compat: Compatibility, ref: Reference, release: Release
) -> tuple[str | None, str | None]:
    """Return where on this line it broke and where it last worked; else where it will work."""
    project = compat.project
    compat.expect([ref])
    is_missing = isinstance(compat.outcome(ref, release), Missing)

    def works(version: str) -> bool:
        outcome = compat.outcome(ref, project.releases[version])
        return passes(outcome) or (
            is_missing and is_there(outcome) and not isinstance(outcome, Refused)
        )

    since = release.version
    for ancestor in project.lineage.ancestors(release.version):
        if works(ancestor):
            return since, ancestor
        if isinstance(compat.outcome(ref, project.releases[ancestor]), Broken | AlreadyFailed):
            since = ancestor
    versions = project.lineage.versions
    return None, next(filter(works, versions[versions.index(release.version) :]), None)


def _change_at_fault(before: Definition, refused: Refused) -> Difference | None:
    for change in compare_definitions(before, refused.definition):
        parameter = change.old_parameter or change.new_parameter
        in_role = refused.signature.role in (change.role, change.from_role)
        breaks = change.verdict.severity is Severity.BREAKING
        if in_role and breaks and parameter and parameter.name == refused.refusal.name:
            return None if change.kind is ChangeKind.PARAMETER_REMOVED else change
    return None
