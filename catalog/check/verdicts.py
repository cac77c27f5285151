"""Whether a project's uses run on one release, and on which releases they run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial

from catalog.check.code.uses import Access, Reason, Use
from catalog.check.explaining import explain
from catalog.check.judging import Judge
from catalog.check.outcome import Broken, Unchecked
from catalog.check.report import Finding, Report, Skipped, Standing, Verdict
from catalog.check.upgrading import hazards
from catalog.model.changes.difference import Severity
from catalog.model.log.inventory import Release
from catalog.model.releases.lifetime import specifier


def check_release(
    report: Report, judge: Judge, uses: Sequence[Use], release: Release, origin: Release | None
) -> None:
    judge.expect((use.access for use in uses), [release, origin or release])
    findings = list(_failures(judge, uses, release))
    if origin:
        of_access = cache(lambda access: list(hazards(judge, access, origin, release)))
        findings += (
            Finding(use.location, judge.project.name, release.version, explanation)
            for use in uses
            if not use.access.is_import
            for explanation in of_access(use.access)
        )
    breaking = sum(each.explanation.severity is Severity.BREAKING for each in findings)
    unknown = sum(_is_unknown(judge, use.access, release) for use in uses)
    standing = Standing(release.version, breaking, unknown)
    report.findings += findings
    report.verdicts.append(
        Verdict(judge.project.name, [standing], release.version, origin.version if origin else None)
    )
    _count(report, judge, uses, release)


def check_every_release(report: Report, judge: Judge, uses: Sequence[Use]) -> None:
    releases = judge.project.releases
    accesses = Counter(use.access for use in uses)
    judge.expect(accesses, releases.values())
    standings = [_standing(judge, accesses, release) for release in releases.values()]
    verified = specifier({each.release: not (each.breaking or each.unknown) for each in standings})
    possible = specifier({each.release: not each.breaking for each in standings})
    report.verdicts.append(Verdict(judge.project.name, standings, None, None, verified, possible))
    best = min(reversed(standings), key=lambda each: (each.breaking, each.unknown))
    for bound in [best] if best.breaking else _bounds(standings):
        report.findings += _failures(judge, uses, releases[bound.release])
    _count(report, judge, uses, releases[best.release])


def _standing(judge: Judge, accesses: Counter[Access], release: Release) -> Standing:
    breaking = unknown = 0
    for access, count in accesses.items():
        breaking += count * isinstance(judge.outcome(access, release), Broken)
        unknown += count * _is_unknown(judge, access, release)
    return Standing(release.version, breaking, unknown)


def _bounds(standings: Sequence[Standing]) -> Iterator[Standing]:
    """The releases where it breaks that are next to one where it does not."""
    for index, standing in enumerate(standings):
        neighbours = standings[max(index - 1, 0) : index + 2]
        if standing.breaking and not all(each.breaking for each in neighbours):
            yield standing


def _is_unknown(judge: Judge, access: Access, release: Release) -> bool:
    match judge.outcome(access, release):
        case Unchecked(Reason.UNKNOWN):
            return True
        case Unchecked(Reason.NO_SIGNATURE):
            return not release.complete
    return False


def _failures(judge: Judge, uses: Sequence[Use], release: Release) -> Iterator[Finding]:
    explained = cache(partial(explain, judge))
    for use in uses:
        outcome = judge.outcome(use.access, release)
        if isinstance(outcome, Broken):
            yield Finding(
                use.location, judge.project.name, release.version, explained(use.access, release)
            )


def _count(report: Report, judge: Judge, uses: Sequence[Use], release: Release) -> None:
    for use in uses:
        outcome = judge.outcome(use.access, release)
        if isinstance(outcome, Unchecked):
            report.skipped.append(Skipped(use.location, use.access.path, outcome.reason))
        else:
            report.checked += 1
