"""How what a check found reads to a person."""

from collections.abc import Iterator

from catalog.check.judging.outcome import Missing, Refused, WrongType
from catalog.check.meaning.uses import SkipReason
from catalog.check.report import (
    Changed,
    DeadGuard,
    Deprecated,
    Finding,
    Fix,
    FixObstacle,
    Mismatch,
    MovedArgument,
    Problem,
    RefusedCall,
    Rejected,
    ReleaseReport,
    Report,
    Unmatched,
)
from catalog.model.changes.difference import Severity
from catalog.model.ops.binding import Fault, positional_parameters
from catalog.model.text import counted
from catalog.reports.wording.changes import summarise

REASONS = {
    SkipReason.GUARDED: "guarded",
    SkipReason.NOT_RUN: "kept from the release by a guard",
    SkipReason.SILENCED: "silenced",
    SkipReason.UNPACKED: "unpacked arguments",
    SkipReason.DYNAMIC: "dynamic name",
    SkipReason.AMBIGUOUS: "name with several meanings",
    SkipReason.PATCHED: "set by the code itself",
    SkipReason.NOT_AN_OP: "not an op",
    SkipReason.UNKNOWN: "unknown to the catalog",
    SkipReason.NO_SIGNATURE: "signature not known well enough",
}
_OBSTACLES = {
    FixObstacle.INFERRED: "that is only inferred",
    FixObstacle.NOT_EVERYWHERE: "that would not work on every release that is checked",
    FixObstacle.NEEDS_AN_IMPORT: "that needs another import",
    FixObstacle.SPELLING: "it cannot be rewritten as it stands",
    FixObstacle.NOTEBOOK: "notebooks are not rewritten",
}
_LONGEST_QUOTE = 200


def message(finding: Finding, verdict: ReleaseReport) -> str:
    found = finding.explanation
    since = f" (since {found.since})" if found.since else ""
    release = f"{finding.project} {finding.release}"
    match found.cause:
        case Missing(path, None):
            instead = f"; now at {found.replacement}" if found.replacement else ""
            return f"{path} is not in {release}{instead}{_history(finding, verdict)}"
        case Missing(path, removal):
            advice = _advice(found.replacement, removal.message if removal else None)
            return f"{path} only raises in {release}{advice}{_history(finding, verdict)}"
        case RefusedCall(refused, on_instance, change):
            callee = f"a call of {found.path}()" if on_instance else found.path
            typed = isinstance(refused.refusal, WrongType)
            takes = f"takes {refused.signature.written(typed=typed)}"
            cause = summarise(change, refused.definition) if change else takes
            return f"{callee} {_fault(refused)}; {cause}{_history(finding, verdict)}"
        case Rejected(exception):
            return f"the code itself raises {exception or 'an error'} on {release}"
        case MovedArgument(number, was, now):
            return f"{found.path}: argument {number} was {was} and is now {now}{since}"
        case Changed(change, definition):
            return f"{found.path}: {summarise(change, definition)}{since}"
        case Deprecated(said, parameter):
            subject = f"the argument {parameter} of {found.path}" if parameter else found.path
            return f"{subject} is deprecated in {release}{since}{_advice(found.replacement, said)}"
        case DeadGuard(outcome):
            declared = verdict.declared.text if verdict.declared else finding.project
            return f"this test is always {str(outcome).lower()} for {declared}"
    raise AssertionError(found.cause)


def label(finding: Finding, verdict: ReleaseReport) -> str:
    found = finding.explanation
    if found.problem in (Problem.DEPRECATED, Problem.DEAD_GUARD):
        return found.problem.lower().replace("_", " ")
    if verdict.declared:
        return f"breaking on {finding.release}"
    return found.severity.lower() if verdict.asked else f"rules out {finding.release}"


def caution(found: Mismatch | Unmatched) -> str:
    if isinstance(found, Mismatch):
        other = f"{found.other_project} {found.other_release}"
        return f"{found.project} {found.release} requires {found.requirement}, not {other}"
    if found.declared:
        admits = f"{found.declared.text} in {found.declared.file} admits"
        return f"{found.project} is not checked: the catalog has no release that {admits}"
    return f"{found.project} is not checked: no requirement of it is declared"


def fix_line(fix: Fix, *, written: bool) -> str:
    if fix.obstacle:
        why = _OBSTACLES[fix.obstacle]
        return f"{fix.location.text}: left alone: {fix.old} may now be {fix.new}, but {why}"
    return f"{fix.location.text}: {'fixed' if written else 'would fix'}: {fix.old} is now {fix.new}"


def fix_summary(report: Report, *, written: bool) -> str:
    made = sum(not each.obstacle for each in report.fixes)
    if not made:
        return "Nothing can be fixed for certain."
    verb = "Fixed" if written else "Would fix"
    return f"{verb} {counted(made, 'name')} in {counted(len(report.rewrites), 'file')}."


def summary(report: Report) -> Iterator[str]:
    for verdict in report.verdicts:
        if verdict.declared:
            yield from _on_declared(report, verdict)
        else:
            yield from _on_one(report, verdict) if verdict.asked else _on_each(verdict)
    line = f"Checked {counted(report.checked, 'use')} in {counted(report.files, 'file')}."
    if report.skipped:
        reasons = ", ".join(f"{count:,} {REASONS[reason]}" for reason, count in report.reasons)
        line += f" Not checked: {reasons}."
    if report.unreadable:
        line += f" Files or cells that could not be read: {len(report.unreadable):,}."
    yield line


def _advice(replacement: str | None, said: str | None) -> str:
    if replacement:
        return f"; use {replacement}"
    words = " ".join((said or "").split())
    return f": {words[:_LONGEST_QUOTE]}{'...' * bool(words[_LONGEST_QUOTE:])}" if words else ""


def _history(finding: Finding, verdict: ReleaseReport) -> str:
    since, works_in = finding.explanation.since, finding.explanation.works_in
    if since:
        return f" (since {since}; works in {works_in})"
    if works_in:
        return f" (works from {works_in})"
    return " (not known to work in any catalogued release)" if verdict.catalogued > 1 else ""


def _fault(refused: Refused) -> str:
    refusal = refused.refusal
    if isinstance(refusal, WrongType):
        return f"takes no {refusal.given.removesuffix('Type')} for {refusal.name}"
    match refusal.fault:
        case Fault.UNEXPECTED_KEYWORD:
            return f"has no keyword argument {refusal.name}"
        case Fault.GIVEN_TWICE:
            return f"gets {refusal.name} both by position and by keyword"
        case Fault.MISSING:
            return f"needs the argument {refusal.name}"
    most = len(positional_parameters(refused.signature))
    return f"takes at most {counted(most, 'positional argument')}"


def _on_one(report: Report, verdict: ReleaseReport) -> Iterator[str]:
    ((release, breaking, unknown),) = verdict.standings
    words = [f"{breaking:,} breaking" if breaking else "nothing found that breaks"]
    found = [each.explanation for each in report.findings if each.project == verdict.project]
    deprecated = sum(each.problem is Problem.DEPRECATED for each in found)
    if verdict.upgrading_from:
        risky = sum(each.severity is Severity.RISKY for each in found) - deprecated
        words.append(f"{risky:,} risky coming from {verdict.upgrading_from}")
    if deprecated:
        words.append(f"{deprecated:,} deprecated")
    if unknown:
        words.append(f"not verified: the catalog cannot tell for {counted(unknown, 'use')}")
    yield f"{verdict.project} {release}: {'; '.join(words)}."


def _on_each(verdict: ReleaseReport) -> Iterator[str]:
    project, runs_on, standings = verdict.project, verdict.runs_on, verdict.standings
    if verdict.failed:
        counts = ", ".join(f"{each.breaking:,} on {each.release}" for each in standings)
        yield f"Runs on no catalogued release of {project}. Breaking: {counts}."
    elif runs_on:
        chosen = verdict.specifier or f" {', '.join(runs_on)}"
        yield f"Runs on {project}{chosen} (the catalog has {_span(verdict)})."
    yield from _unverified(verdict)


def _on_declared(report: Report, verdict: ReleaseReport) -> Iterator[str]:
    assert verdict.declared
    declares = f"You declare {verdict.declared.text} in {verdict.declared.file}"
    breaks = [
        each
        for each in report.findings
        if each.project == verdict.project and each.explanation.severity is Severity.BREAKING
    ]
    if not breaks:
        yield f"{declares}: nothing found that breaks (of those, the catalog has {_span(verdict)})."
    else:
        order = [each.release for each in verdict.standings]
        needs = [(order.index(e), each) for each in breaks if (e := _needed(each)) in order and e]
        finding = max(needs, key=lambda each: each[0])[1] if needs else breaks[0]
        place = f"line {finding.location.line} of {finding.location.file}"
        needed = _needed(finding)
        need = f"needs {needed}" if needed else f"breaks on {finding.release}"
        yield f"{declares}, but {place} {need}."
        if verdict.possible_specifier:
            yield f"Nothing is found to break on {verdict.project}{verdict.possible_specifier}."
    yield from _unverified(verdict)


def _needed(finding: Finding) -> str | None:
    return None if finding.explanation.since else finding.explanation.works_in


def _span(verdict: ReleaseReport) -> str:
    return " to ".join(dict.fromkeys([verdict.standings[0].release, verdict.standings[-1].release]))


def _unverified(verdict: ReleaseReport) -> Iterator[str]:
    if verdict.unverified:
        counts = ", ".join(f"{each.unknown:,} on {each.release}" for each in verdict.unverified)
        possible = f"{verdict.project}{verdict.possible_specifier or ''}"
        yield f"May run on {possible}, not verified. Uses unknown to the catalog: {counts}."
