"""Why a use breaks or is deprecated, since which release, and what to write instead."""

from collections.abc import Iterator

from catalog.check.judging.calls import bindings
from catalog.check.judging.judge import Judge
from catalog.check.judging.outcome import (
    AlreadyFailed,
    Broken,
    Missing,
    Refused,
    definition_of,
    is_there,
    passes,
)
from catalog.check.meaning.uses import Access
from catalog.check.report import Deprecated, Explanation, Problem, RefusedCall
from catalog.model.changes.compare import compare_definitions
from catalog.model.changes.difference import ChangeKind, Difference, Severity
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.paths import is_schema_path
from catalog.model.ops.signature import Parameter
from catalog.model.releases.coverage import Fact
from catalog.query.ops import Op


def explain(judge: Judge, access: Access, release: Release) -> Explanation:
    broken = judge.outcome(access, release)
    assert isinstance(broken, Broken)
    since, works_in = _turning_point(judge, access, release)
    if isinstance(broken, Missing):
        moved = since and not access.owner and _new_path(judge, access, broken, since)
        replacement = (broken.removal.replacement if broken.removal else moved) or None
        return Explanation(
            Severity.BREAKING, Problem.MISSING, broken.path, broken, since, works_in, replacement
        )
    change = _cause(judge, access, broken, works_in) if since and works_in else None
    renamed = change.after if change and change.kind is ChangeKind.PARAMETER_RENAMED else None
    cause, path = (
        RefusedCall(broken, access.on_instance, change),
        path_of(access, broken.definition),
    )
    return Explanation(
        Severity.BREAKING, Problem.CALL_REFUSED, path, cause, since, works_in, renamed
    )


def path_of(access: Access, definition: Definition) -> str:
    by_dispatcher = is_schema_path(definition.defined_at) and "ops" in access.names[1:2]
    return definition.defined_at if by_dispatcher else access.path


def deprecations(judge: Judge, access: Access, release: Release) -> Iterator[Explanation]:
    """Said where an op is used or built, not where it is imported or its instance is called."""
    ancestors = judge.project.lineage.ancestors(release.version)
    for parameter, (definition, said) in _deprecations(judge, access, release).items():
        since, earliest = None, release.version
        for version in ancestors:
            if parameter not in _deprecations(judge, access, judge.project.releases[version]):
                since = earliest if _sought(judge, access, version) else None
                break
            earliest = version
        cause, path = Deprecated(said.message, parameter), path_of(access, definition)
        yield Explanation(
            Severity.RISKY, Problem.DEPRECATED, path, cause, since, None, said.replacement
        )


def _sought(judge: Judge, access: Access, version: str) -> bool:
    state = judge.view.state(judge.project.releases[version], access.path)
    sought = Fact.DEPRECATIONS not in state.unsought
    return bool(sought and state.definition and state.definition.deprecated is False)


def _deprecations(
    judge: Judge, access: Access, release: Release
) -> dict[str | None, tuple[Definition, Deprecation]]:
    """By parameter, and by None for the op itself."""
    definition = definition_of(judge.outcome(access, release))
    if definition is None or (access.modules and definition.kind is not OpKind.MODULE):
        return {}
    if definition.deprecated and not (access.on_instance or access.names[-1] == "__init__"):
        return {None: (definition, definition.deprecation or Deprecation())}
    given = [
        _given(access, landings)
        for _, landings in (bindings(access, definition) if access.arguments else ())
        if isinstance(landings, list)
    ]
    return {
        each.name: (definition, each.deprecation)
        for each in (given[0] if given else ())
        if each.deprecation and not each.variadic and all(each in others for others in given)
    }


def _given(access: Access, landings: list[Parameter]) -> list[Parameter]:
    types = access.arguments.types if access.arguments else ()
    return [each for i, each in enumerate(landings) if types[i : i + 1] != ("NoneType",)]


def _turning_point(judge: Judge, access: Access, release: Release) -> tuple[str | None, str | None]:
    """Where on this line it broke and where it last worked; else where it will work."""
    project = judge.project
    judge.expect([access], project.releases.values())
    is_missing = isinstance(judge.outcome(access, release), Missing)

    def works(version: str) -> bool:
        outcome = judge.outcome(access, project.releases[version])
        return passes(outcome) or (
            is_missing and is_there(outcome) and not isinstance(outcome, Refused)
        )

    since = release.version
    for ancestor in project.lineage.ancestors(release.version):
        if works(ancestor):
            return since, ancestor
        if isinstance(judge.outcome(access, project.releases[ancestor]), Broken | AlreadyFailed):
            since = ancestor
    versions = project.lineage.versions
    return None, next(filter(works, versions[versions.index(release.version) :]), None)


def _new_path(judge: Judge, access: Access, missing: Missing, since: str) -> str | None:
    path = missing.path if is_schema_path(missing.path) else access.path
    for change in judge.view.history(Op(judge.project, path)):
        if change.to_release == since:
            if change.kind is ChangeKind.OP_MOVED:
                return change.elsewhere or change.difference.after
            if change.kind is ChangeKind.OP_REMOVED:
                return change.elsewhere
    return None


def _cause(judge: Judge, access: Access, refused: Refused, works_in: str) -> Difference | None:
    """The change to the parameter at fault."""
    before = definition_of(judge.outcome(access, judge.project.releases[works_in]))
    for change in compare_definitions(before, refused.definition) if before else ():
        parameter = change.old_parameter or change.new_parameter
        in_role = refused.signature.role in (change.role, change.from_role)
        breaks = change.verdict.severity is Severity.BREAKING
        if in_role and breaks and parameter and parameter.name == refused.refusal.name:
            return None if change.kind is ChangeKind.PARAMETER_REMOVED else change
    return None
