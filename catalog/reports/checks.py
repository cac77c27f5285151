"""A check's report as text, as JSON and as annotations, and its fixes as a diff."""

import io
import os
from collections import Counter
from collections.abc import Callable, Iterator
from difflib import diff_bytes, unified_diff
from typing import Any

from catalog.check.code.files import Location
from catalog.check.report import Finding, Porting, ProjectReport, Report, Rewrite
from catalog.compat.outcome import SkipReason
from catalog.model.changes.difference import Severity
from catalog.model.text import printable
from catalog.reports import annotations
from catalog.reports.annotations import LEVELS, Annotation, FileLine
from catalog.reports.wording import checks as words
from catalog.reports.wording.chips import porting


def as_text(report: Report, covering: str, *, verbose: bool) -> Iterator[str]:
    """`covering` is the command that would check the imports that the catalog lacks."""
    worded = _worst_first(report)
    repeats = Counter(message for _, _, message in worded)
    for finding, part, message in worded:
        line = f"{finding.location.text}: {words.label(finding, part)}: {message}"
        if verbose or finding.explanation.severity is not Severity.RISKY:
            yield line
        elif count := repeats.pop(message, 0):
            # One changed default can touch hundreds of lines, and would bury the rest.
            yield f"{line} [and {count - 1:,} more]" if count > 1 else line
    for location, path, reason in report.skipped if verbose else ():
        yield f"{location.text}: not checked: {words.REASONS[reason]}: {path}"
    if verbose and report.porting:
        yield from porting.routes(report.porting)
    if report.findings or (verbose and report.skipped):
        yield ""
    yield from words.summary(report, covering)


def fixes_as_text(report: Report, *, written: bool) -> Iterator[str]:
    yield from (words.fix_line(each, written=written) for each in report.fixes)
    yield words.fix_summary(report, written=written)


def warnings(report: Report) -> Iterator[str]:
    yield from (f"{each.text}: not checked: {cause}" for each, cause, _ in report.unreadable)
    yield from map(words.caution, report.cautions)


def as_diff(rewrite: Rewrite) -> bytes:
    """In the file's own bytes, so that `patch` applies it."""
    name = _name_in_diff(rewrite.file)
    before, after = io.BytesIO(rewrite.before).readlines(), io.BytesIO(rewrite.after).readlines()
    lines = diff_bytes(unified_diff, before, after, name, name)
    unended = b"\n\\ No newline at end of file\n"
    return b"".join(each if each.endswith(b"\n") else each + unended for each in lines)


def _name_in_diff(file: str) -> bytes:
    """Return a name as git writes it: ended by a tab if it has a space, or else quoted."""
    name = os.fsencode(file)
    if printable(file) != file or not {*'"\\\t'}.isdisjoint(file):
        return b'"%s"' % b"".join(b"\\%03o" % each for each in name)
    return name + b"\t" * (" " in file)


def as_github(report: Report, covering: str, from_root: Callable[[str], str]) -> Iterator[str]:
    """`from_root` gives a file's path in its repository, which is where GitHub looks for it."""
    yield from annotations.as_github(_annotations(report, from_root))
    # The runner takes a command from any line that starts with `::` or holds `##[`.
    yield from (f"opcat: {line.replace('##[', '## [')}" for line in words.summary(report, covering))


def as_sarif(report: Report, covering: str, from_root: Callable[[str], str]) -> dict[str, Any]:
    """Its notifications have what the text's summary says, such as what was not checked."""
    summary = (Annotation("notice", "Summary", line) for line in words.summary(report, covering))
    specifiers = {each.project: each.specifier for each in report.projects}
    found = [*_annotations(report, from_root), *summary]
    return annotations.as_sarif(found, {"specifiers": specifiers})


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
                "message": message,
                "since": explanation.since,
                "sinceExact": began.exact if (began := part.boundary(explanation)) else None,
                "worksIn": explanation.works_in,
                "replacement": explanation.replacement,
                "replacements": explanation.replacements,
            }
            for (location, project, release, explanation), part, message in _worded(report)
        ],
        "projects": [
            {
                "name": part.project,
                "release": part.asked,
                "from": part.upgrading_from,
                "declared": part.declared and part.declared.text,
                "specifier": part.specifier,
                "possibleSpecifier": part.possible_specifier,
                "runsOn": part.runs_on,
                "unverified": [each.release for each in part.unverified],
                "releases": [each._asdict() for each in part.counts],
            }
            for part in report.projects
        ],
        "files": report.files,
        "checked": report.checked,
        "notChecked": [
            {
                **location._asdict(),
                "path": path,
                "reason": (SkipReason.GUARDED if reason is SkipReason.NOT_RUN else reason).name,
                "evaluated": reason is SkipReason.NOT_RUN,
            }
            for location, path, reason in report.skipped
        ],
        "unreadable": [
            {**each.location._asdict(), "cause": each.cause, "fails": each.matters}
            for each in report.unreadable
        ],
        "porting": report.porting and _porting(report.porting),
        "uncheckedImports": report.unchecked_imports,
        "warnings": list(map(words.caution, report.cautions)),
        "fixes": [
            {**location._asdict(), "old": old, "new": new, "leftAlone": obstacle and obstacle.name}
            for location, old, new, obstacle in report.fixes
        ],
    }


def _porting(found: Porting) -> dict[str, Any]:
    return {
        "target": found.chip,
        "dtype": found.dtype,
        "releases": {name: release.version for name, release in found.layers.chosen.items()},
        "missingProjects": found.lacking,
        "ops": [
            {"path": path, "route": each.route, "stated": each.stated}
            for path, each in found.ops.items()
        ],
    }


def _worded(report: Report) -> Iterator[tuple[Finding, ProjectReport, str]]:
    projects = {each.project: each for each in report.projects}
    for finding in report.findings:
        yield finding, projects[finding.project], words.message(finding, projects[finding.project])


def _worst_first(report: Report) -> list[tuple[Finding, ProjectReport, str]]:
    return sorted(_worded(report), key=lambda each: each[0].explanation.severity.rank)


def _annotations(report: Report, from_root: Callable[[str], str]) -> Iterator[Annotation]:
    """Yield the worst first, since GitHub shows only the first few of a step."""

    def placed(location: Location, message: str) -> tuple[str, FileLine]:
        file = from_root(location.file)
        if location.cell:
            # Its lines are not those of the notebook's file.
            return f"cell {location.cell}, line {location.line}: {message}", FileLine(file)
        return message, FileLine(file, location.line, location.column)

    for finding, part, message in _worst_first(report):
        found, severity = finding.explanation, finding.explanation.severity
        sets_a_bound = severity is Severity.BREAKING and not part.failed
        kind = severity if severity is Severity.BREAKING else words.label(finding, part)
        title = f"{kind.capitalize()} on {finding.project} {finding.release}"
        level = "notice" if sets_a_bound else LEVELS[severity]
        yield Annotation(
            level, title, *placed(finding.location, message), found.problem, found.path
        )
    for each in report.unreadable:
        level = "error" if each.matters else "warning"
        yield Annotation(level, "Not checked", *placed(each.location, each.cause))
