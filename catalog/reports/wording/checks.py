"""How what a check found reads to a person."""

import shlex
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from msgspec.structs import replace

from catalog.check.report import (
    Changed,
    DeadGuard,
    Deprecated,
    Fallback,
    Finding,
    Fix,
    FixObstacle,
    Mismatch,
    MovedArgument,
    Problem,
    ProjectReport,
    RefusedCall,
    Rejected,
    Report,
    Unmatched,
    Unsupported,
)
from catalog.compat.outcome import Missing, Refused, SkipReason, WrongType
from catalog.model.changes.difference import Severity
from catalog.model.ops.binding import Fault, positional_parameters
from catalog.model.ops.paths import short_name
from catalog.model.ops.signature import OwnCall
from catalog.model.releases.distributions import distribution_of
from catalog.model.text import counted
from catalog.reports.wording.boundaries import since_when
from catalog.reports.wording.changes import summarise
from catalog.reports.wording.chips import porting

REASONS = {
    SkipReason.GUARDED: "guarded",
    SkipReason.NOT_RUN: "in a branch that does not run on this release",
    SkipReason.SILENCED: "silenced",
    SkipReason.UNPACKED: "unpacked arguments",
    SkipReason.DYNAMIC: "dynamic name",
    SkipReason.AMBIGUOUS: "name with several meanings",
    SkipReason.PATCHED: "set by the code itself",
    SkipReason.NOT_AN_OP: "not an op",
    SkipReason.UNKNOWN: "unknown to the catalog",
    SkipReason.NO_SIGNATURE: "signature not known well enough",
    SkipReason.FORWARDED: "keyword that **kwargs takes",
}
_OBSTACLES = {
    FixObstacle.INFERRED: "that is only inferred",
    FixObstacle.UNSAFE: "no source says that it means the same; --unsafe-fixes would apply it",
    FixObstacle.OUTSIDE: "the file is a link to a place outside the given paths",
    FixObstacle.NOT_EVERYWHERE: "that would not work on every release that is checked",
    FixObstacle.NEEDS_AN_IMPORT: "that needs another import",
    FixObstacle.SPELLING: "it cannot be rewritten as it stands",
    FixObstacle.NOTEBOOK: "notebooks are not rewritten",
}
_LONGEST_QUOTE = 200
_LONGEST_SIGNATURE = 160
_MOST_NAMED = 5


def message(finding: Finding, part: ProjectReport) -> str:
    found = finding.explanation
    began = part.boundary(found)
    since = f" ({since_when(began)})" if began else ""
    release = f"{finding.project} {finding.release}"
    match found.cause:
        case Missing(path, removal, only_raises=only_raises):
            advice = _advice(found.replacements, removal.message if removal else None)
            if found.replacement and found.moved and not only_raises:
                advice = f"; now at {found.replacement}"
            state = "only raises" if only_raises else "is not"
            return f"{path} {state} in {release}{advice}{_history(finding, part)}"
        case RefusedCall(Refused(own_call=OwnCall() as call) as refused):
            given = ", ".join(["_"] * call.positional + [f"{each}=_" for each in call.keywords])
            return (
                f"this override of {found.path} {fault(refused)}, but {call.caller} calls "
                f"self.{short_name(found.path)}({given}) in {release}{_history(finding, part)}"
            )
        case RefusedCall(refused, on_instance, change, heir):
            callee = f"a call of {found.path}()" if on_instance else found.path
            callee = f"{heir}, like its base {found.path}," if heir else callee
            advice = _advice(found.replacements, None)
            onward = refused.signature.forwarded
            passing = f" and passes the others to {onward.to}" if onward else ""
            takes = f"takes {_parameters(refused)}{passing}{advice}"
            cause = summarise(change, refused.definition) if change else takes
            return f"{callee} {fault(refused)}; {cause}{_history(finding, part)}"
        case Rejected(exception):
            return f"the code itself raises {exception or 'an error'} on {release}"
        case MovedArgument(number, was, now):
            return f"{found.path}: argument {number} was {was} and is now {now}{since}"
        case Changed(change, definition):
            return f"{found.path}: {summarise(change, definition)}{since}"
        case Deprecated(said, parameter):
            subject = f"the argument {parameter} of {found.path}" if parameter else found.path
            return f"{subject} is deprecated in {release}{since}{_advice(found.replacements, said)}"
        case Fallback() as fallback:
            return porting.fallback(found.path, fallback)
        case Unsupported() as unsupported:
            return porting.unsupported(found.path, unsupported)
        case DeadGuard(outcome):
            declared = part.declared.text if part.declared else finding.project
            return f"this test is always {str(outcome).lower()} for {declared}"
    raise AssertionError(found.cause)


def label(finding: Finding, part: ProjectReport) -> str:
    found = finding.explanation
    if found.problem in (Problem.DEPRECATED, Problem.DEAD_GUARD):
        return found.problem.lower().replace("_", " ")
    if part.declared:
        return f"breaking on {finding.release}"
    return found.severity.lower() if part.asked else f"rules out {finding.release}"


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


def summary(report: Report, covering: str) -> Iterator[str]:
    for part in sorted(report.projects, key=lambda each: not each.failed):
        if part.declared:
            yield from _on_declared(part)
        else:
            yield from _on_one(part) if part.asked else _on_each(part)
    if report.porting:
        yield from porting.summary(report.porting)
    line = f"Checked {counted(report.checked, 'use')} in {counted(report.files, 'file')}."
    if report.skipped:
        reasons = ", ".join(f"{count:,} {REASONS[reason]}" for reason, count in report.reasons)
        line += f" Not checked: {reasons}."
    if report.unreadable:
        line += f" Files or cells that could not be read: {len(report.unreadable):,}."
    yield line
    if report.unchecked_imports:
        yield f"Not checked, since the catalog lacks them: {', '.join(report.unchecked_imports)}."
        yield f"To check those, run: {covering}"


def covering_command(sources: Sequence[str], imports: Sequence[str]) -> str:
    """Return the command that checks the code against the newest release of each import."""
    names = dict.fromkeys(map(distribution_of, imports))
    releases = (word for name in names for word in ("--release", f"{name}==latest"))
    return shlex.join(["opcat", "check", *sources, "--fetch", *releases])


def unread(report: Report) -> str | None:
    """Return why the check does not pass, if a file that may use a checked package is unread."""
    files = list(dict.fromkeys(each.location.file for each in report.unreadable if each.matters))
    if not files:
        return None
    more = f" and {len(files) - _MOST_NAMED:,} more" if files[_MOST_NAMED:] else ""
    return (
        f"{', '.join(files[:_MOST_NAMED])}{more} could not be read, and may use what is checked.\n"
        "Mend the cause that is given above, run opcat on a newer Python if the syntax is newer, "
        f"or leave it out with --exclude {shlex.quote(files[0])}"
    )


def _parameters(refused: Refused) -> str:
    """Return the signature, or of a long one the parameters that bear on the refusal."""
    signature, typed = refused.signature, isinstance(refused.refusal, WrongType)
    if len(whole := signature.written(typed=typed)) <= _LONGEST_SIGNATURE:
        return whole
    names = [each.name for each in signature.parameters]
    near = get_close_matches(refused.refusal.name or "", names)
    kept = [each for each in signature.parameters if each.required or each.name in near]
    kept = kept or list(signature.parameters[:_MOST_NAMED])
    shown = replace(signature, parameters=tuple(kept), returns=None).written(typed=typed)
    others = len(names) - len(kept)
    return f"{shown} and {counted(others, 'other optional parameter')}" if others else shown


def _advice(replacements: Sequence[str], said: str | None) -> str:
    if replacements:
        return f"; use {' or '.join(replacements)}"
    words = " ".join((said or "").split())
    return f": {words[:_LONGEST_QUOTE]}{'...' * bool(words[_LONGEST_QUOTE:])}" if words else ""


def _history(finding: Finding, part: ProjectReport) -> str:
    works_in = finding.explanation.works_in
    if began := part.boundary(finding.explanation):
        return f" ({since_when(began)}{f'; works in {works_in}' if began.exact else ''})"
    if works_in:
        return f" (works from {works_in})"
    return " (not known to work in any catalogued release)" if part.catalogued > 1 else ""


def fault(refused: Refused) -> str:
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


def _on_one(part: ProjectReport) -> Iterator[str]:
    ((release, breaking, unknown),) = part.counts
    words = [f"{breaking:,} breaking" if breaking else "nothing found that breaks"]
    found = [each.explanation for each in part.findings]
    deprecated = sum(each.problem is Problem.DEPRECATED for each in found)
    risky = sum(each.severity is Severity.RISKY for each in found) - deprecated
    if part.upgrading_from:
        words.append(f"{risky:,} risky coming from {part.upgrading_from}")
    elif risky:
        words.append(f"{risky:,} risky")
    if deprecated:
        words.append(f"{deprecated:,} deprecated")
    if unknown:
        words.append(f"not verified: the catalog cannot tell for {counted(unknown, 'use')}")
    yield f"{part.project} {release}: {'; '.join(words)}."


def _on_each(part: ProjectReport) -> Iterator[str]:
    project, runs_on, counts = part.project, part.runs_on, part.counts
    if part.failed:
        listed = ", ".join(f"{each.breaking:,} on {each.release}" for each in counts)
        yield f"Runs on no catalogued release of {project}. Breaking: {listed}."
    elif runs_on:
        chosen = part.specifier or f" {', '.join(runs_on)}"
        yield f"Runs on {project}{chosen} (the catalog has {_span(part)})."
    yield from _unverified(part)


def _on_declared(part: ProjectReport) -> Iterator[str]:
    assert part.declared
    declares = f"You declare {part.declared.text} in {part.declared.file}"
    breaks = [each for each in part.findings if each.explanation.severity is Severity.BREAKING]
    if not breaks:
        yield f"{declares}: nothing found that breaks (of those, the catalog has {_span(part)})."
    else:
        order = [each.release for each in part.counts]
        needs = [(order.index(e), each) for each in breaks if (e := _needed(each)) in order and e]
        finding = max(needs, key=lambda each: each[0])[1] if needs else breaks[0]
        place = f"line {finding.location.line} of {finding.location.file}"
        needed = _needed(finding)
        need = f"breaks on {finding.release}"
        if needed:
            came = part.lineage.boundary(part.lineage.previous[needed], needed)
            need = f"needs {needed}" if came.exact else f"{need} and works from {needed}"
        yield f"{declares}, but {place} {need}."
        if part.possible_specifier:
            yield f"Nothing is found to break on {part.project}{part.possible_specifier}."
    yield from _unverified(part)


def _needed(finding: Finding) -> str | None:
    return None if finding.explanation.since else finding.explanation.works_in


def _span(part: ProjectReport) -> str:
    return " to ".join(dict.fromkeys([part.counts[0].release, part.counts[-1].release]))


def _unverified(part: ProjectReport) -> Iterator[str]:
    if part.unverified:
        listed = ", ".join(f"{each.unknown:,} on {each.release}" for each in part.unverified)
        possible = f"{part.project}{part.possible_specifier or ''}"
        yield f"May run on {possible}, not verified. Uses unknown to the catalog: {listed}."
