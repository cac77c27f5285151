"""Why a use breaks, since which release, and what to write instead."""

from catalog.check.code.uses import Access
from catalog.check.judging import Judge, passes
from catalog.check.outcome import AlreadyFailed, Broken, Missing, Refused, Unchecked, Works
from catalog.check.report import Explanation, Problem
from catalog.model.changes.compare import compare_definitions
from catalog.model.changes.difference import ChangeKind, Difference, Severity
from catalog.model.log.inventory import Release
from catalog.model.ops.binding import Fault, positional_parameters
from catalog.model.ops.definition import Definition
from catalog.model.ops.paths import is_schema_path
from catalog.model.text import counted
from catalog.query.ops import Op
from catalog.reports.wording.changes import summarise


def explain(judge: Judge, access: Access, release: Release) -> Explanation:
    broken = judge.outcome(access, release)
    assert isinstance(broken, Broken)
    since, works_in = _turning_point(judge, access, release)
    if isinstance(broken, Missing):
        replacement = since and _new_path(judge, access, broken, since)
        problem, path = Problem.MISSING, broken.path
        message = f"{path} is not in {judge.project.name} {release.version}"
        cause = f"now at {replacement}" if replacement else None
    else:
        path = (
            broken.definition.defined_at
            if is_schema_path(broken.definition.defined_at)
            else access.path
        )
        problem, message = Problem.CALL_REFUSED, f"{_callee(path, access)} {_fault(broken)}"
        change = _cause(judge, access, broken, works_in) if since and works_in else None
        renamed = change and change.kind is ChangeKind.PARAMETER_RENAMED
        replacement = change.after if change and renamed else None
        cause = summarise(change, broken.definition) if change else f"takes {broken.signature.text}"
    history = _history(since, works_in, len(judge.project.releases))
    message = "; ".join(filter(None, [message, cause])) + history
    return Explanation(Severity.BREAKING, problem, path, message, since, works_in, replacement)


def _history(since: str | None, works_in: str | None, releases: int) -> str:
    if since:
        return f" (since {since}; works in {works_in})"
    if works_in:
        return f" (works from {works_in})"
    return " (not known to work in any catalogued release)" if releases > 1 else ""


def _turning_point(judge: Judge, access: Access, release: Release) -> tuple[str | None, str | None]:
    """Where on this line it broke and where it last worked; else where it will work."""
    project = judge.project
    judge.expect([access], project.releases.values())

    def works(version: str) -> bool:
        outcome = judge.outcome(access, project.releases[version])
        if isinstance(outcome, Unchecked) and isinstance(judge.outcome(access, release), Missing):
            return outcome.proves_presence
        return passes(outcome)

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
    earlier = judge.outcome(access, judge.project.releases[works_in])
    before: Definition | None = (
        earlier.definition if isinstance(earlier, Works | Unchecked) else None
    )
    for change in compare_definitions(before, refused.definition) if before else ():
        parameter = change.old_parameter or change.new_parameter
        in_role = refused.signature.role in (change.role, change.from_role)
        breaks = change.verdict.severity is Severity.BREAKING
        if in_role and breaks and parameter and parameter.name == refused.refusal.name:
            return None if change.kind is ChangeKind.PARAMETER_REMOVED else change
    return None


def _callee(path: str, access: Access) -> str:
    return f"a call of {path}()" if access.on_instance else path


def _fault(refused: Refused) -> str:
    name = refused.refusal.name
    match refused.refusal.fault:
        case Fault.UNEXPECTED_KEYWORD:
            return f"has no keyword argument {name}"
        case Fault.GIVEN_TWICE:
            return f"gets {name} both by position and by keyword"
        case Fault.MISSING:
            return f"needs the argument {name}"
    most = len(positional_parameters(refused.signature))
    return f"takes at most {counted(most, 'positional argument')}"
