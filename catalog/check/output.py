"""A report as text, as JSON and as GitHub's workflow commands."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from catalog.check.code.files import Location
from catalog.check.report import Finding, Report, Verdict
from catalog.model.changes.difference import Severity
from catalog.model.text import counted, printable

_MESSAGE_ESCAPES = {ord("%"): "%25", ord("\r"): "%0D", ord("\n"): "%0A"}
_PROPERTY_ESCAPES = {**_MESSAGE_ESCAPES, ord(":"): "%3A", ord(","): "%2C"}


def as_text(report: Report, *, verbose: bool) -> Iterator[str]:
    repeats = Counter(each.explanation for each in report.findings)
    for finding in report.findings:
        line = f"{finding.location.text}: {_label(report, finding)}: {finding.explanation.message}"
        if verbose or finding.explanation.severity is Severity.BREAKING:
            yield line
        elif count := repeats.pop(finding.explanation, 0):
            # One changed default can touch hundreds of lines, and would bury the rest.
            yield f"{line} [and {count - 1:,} more]" if count > 1 else line
    for location, path, reason in report.skipped if verbose else ():
        yield f"{location.text}: not checked: {reason}" + (f": {path}" if path else "")
    if report.findings or (verbose and report.skipped):
        yield ""
    yield from _summary(report)


def as_github(report: Report) -> Iterator[str]:
    # GitHub shows only the first few annotations of a step.
    for finding in sorted(report.findings, key=lambda each: each.explanation.severity.rank):
        level = "error" if finding.explanation.severity is Severity.BREAKING else "warning"
        if not _verdict(report, finding).failed and level == "error":
            level = "notice"  # it only sets a bound
        title = (
            f"{finding.explanation.severity.capitalize()} on {finding.project} {finding.release}"
        )
        yield _annotation(level, finding.location, title, finding.explanation.message)
    for location, cause in report.unreadable:
        yield _annotation("warning", location, "Not checked", cause)
    # The runner takes a command from any line that starts with `::` or holds `##[`.
    yield from (f"opcat: {line.replace('##[', '## [')}" for line in _summary(report))


def as_json(report: Report) -> dict[str, Any]:
    return {
        "findings": [
            {
                **location._asdict(),
                "project": project,
                "release": release,
                "severity": explanation.severity,
                "kind": explanation.problem,
                "path": explanation.path,
                "message": explanation.message,
                "since": explanation.since,
                "worksIn": explanation.works_in,
                "replacement": explanation.replacement,
            }
            for location, project, release, explanation in report.findings
        ],
        "projects": [
            {
                "name": verdict.project,
                "release": verdict.asked,
                "from": verdict.upgrading_from,
                "specifier": verdict.specifier,
                "possibleSpecifier": verdict.possible_specifier,
                "runsOn": verdict.runs_on,
                "unverified": [each.release for each in verdict.unverified],
                "releases": [each._asdict() for each in verdict.standings],
            }
            for verdict in report.verdicts
        ],
        "files": report.files,
        "checked": report.checked,
        "notChecked": [
            {**location._asdict(), "path": path or None, "reason": reason.name}
            for location, path, reason in report.skipped
        ],
        "unreadable": [{**each._asdict(), "cause": cause} for each, cause in report.unreadable],
    }


def _verdict(report: Report, finding: Finding) -> Verdict:
    return next(each for each in report.verdicts if each.project == finding.project)


def _label(report: Report, finding: Finding) -> str:
    if _verdict(report, finding).asked:
        return finding.explanation.severity.lower()
    return f"rules out {finding.release}"


def _summary(report: Report) -> Iterator[str]:
    for verdict in report.verdicts:
        yield from _on_one(report, verdict) if verdict.asked else _on_each(verdict)
    line = f"Checked {counted(report.checked, 'use')} in {counted(report.files, 'file')}."
    if report.skipped:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in report.reasons)
        line += f" Not checked: {reasons}."
    if report.unreadable:
        line += f" Files or cells that could not be read: {len(report.unreadable):,}."
    yield line


def _on_one(report: Report, verdict: Verdict) -> Iterator[str]:
    ((release, breaking, unknown),) = verdict.standings
    words = [f"{breaking:,} breaking" if breaking else "nothing found that breaks"]
    if verdict.upgrading_from:
        findings = (each for each in report.findings if each.project == verdict.project)
        risky = sum(each.explanation.severity is Severity.RISKY for each in findings)
        words.append(f"{risky:,} risky coming from {verdict.upgrading_from}")
    if unknown:
        words.append(f"not verified: the catalog cannot tell for {counted(unknown, 'use')}")
    yield f"{verdict.project} {release}: {'; '.join(words)}."


def _on_each(verdict: Verdict) -> Iterator[str]:
    project, runs_on, standings = verdict.project, verdict.runs_on, verdict.standings
    if verdict.failed:
        counts = ", ".join(f"{each.breaking:,} on {each.release}" for each in standings)
        yield f"Runs on no catalogued release of {project}. Breaking: {counts}."
    elif runs_on:
        chosen = verdict.specifier or f" {', '.join(runs_on)}"
        span = " to ".join(dict.fromkeys([standings[0].release, standings[-1].release]))
        yield f"Runs on {project}{chosen} (the catalog has {span})."
    if verdict.unverified:
        counts = ", ".join(f"{each.unknown:,} on {each.release}" for each in verdict.unverified)
        possible = f"{project}{verdict.possible_specifier or ''}"
        yield f"May run on {possible}, not verified. Uses unknown to the catalog: {counts}."


def _annotation(level: str, location: Location, title: str, message: str) -> str:
    properties: dict[str, object] = {"file": location.file}
    if location.cell:
        # Its lines are not those of the notebook's file.
        message = f"cell {location.cell}, line {location.line}: {message}"
    else:
        properties |= {"line": location.line, "col": location.column}
    properties["title"] = title
    listed = ",".join(f"{k}={str(v).translate(_PROPERTY_ESCAPES)}" for k, v in properties.items())
    return f"::{level} {listed}::{printable(message).translate(_MESSAGE_ESCAPES)}"
