"""Whether a project's uses run on one release, on those that are declared, or on which of all."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

from catalog.check import declarations
from catalog.check.code.files import Location
from catalog.check.guards.dead import dead_guards
from catalog.check.judging.causes import deprecations, explain
from catalog.check.judging.judge import Judge
from catalog.check.judging.outcome import Broken, Unchecked
from catalog.check.judging.rulings import Analysis, Choice, Ruling, Scenario
from catalog.check.judging.upgrading import hazards
from catalog.check.meaning.uses import SkipReason, Use
from catalog.check.report import (
    DeadGuard,
    Declaration,
    Explanation,
    Finding,
    Problem,
    Rejected,
    ReleaseReport,
    Report,
    Skipped,
    Standing,
)
from catalog.model.changes.difference import Severity
from catalog.model.log.inventory import Release
from catalog.model.releases.lifetime import specifier


class Hearing:
    """One project's part of a report."""

    def __init__(
        self,
        report: Report,
        analysis: Analysis,
        judge: Judge,
        uses: Sequence[Use],
        fixed: Mapping[Judge, Choice],
    ) -> None:
        """`fixed` has the releases that were asked about, of any project."""
        self.judge = judge
        self._report, self._analysis, self._uses, self._fixed = report, analysis, uses, fixed
        self._explained = cache(partial(explain, judge))
        self._heard = cache(self._hear)

    def rulings(self, release: Release) -> list[Ruling]:
        return self._heard(release)[0]

    def on_one(self, release: Release, origin: Release | None) -> None:
        self._expect([release, origin or release])
        findings = list(self._failures(release))
        if origin:
            of_access = cache(lambda access: list(hazards(self.judge, access, origin, release)))
            findings += (
                self._finding(use.mention.location, release, explanation)
                for use, access, _, runs in self.rulings(release)
                if not access.modules and of_access(access) and runs()
                for explanation in of_access(access)
            )
        breaking = sum(each.explanation.severity is Severity.BREAKING for each in findings)
        standing = self._standing(release)._replace(breaking=breaking)
        self._report.findings += findings
        upgrading_from = origin.version if origin else None
        self._conclude(
            release, ReleaseReport(*self._about, [standing], release.version, upgrading_from)
        )

    def on_each(self) -> None:
        releases = self.judge.project.releases
        standings = self._standings(list(releases.values()))
        best = min(reversed(standings), key=lambda each: (each.breaking, each.unknown))
        for bound in [best] if best.breaking else _bounds(standings):
            self._report.findings += self._failures(releases[bound.release])
        verdict = ReleaseReport(*self._about, standings, None, None, *_specifiers(standings))
        self._conclude(releases[best.release], verdict)

    def on_declared(self, declared: Declaration, releases: Sequence[Release]) -> None:
        standings = self._standings(releases)
        firsts: dict[Location, Finding] = {}
        for release in releases:
            for finding in self._failures(release):
                firsts.setdefault(finding.location, finding)
        self._report.findings += firsts.values()
        self._report.findings += self._dead_guards(declared, releases)
        verdict = ReleaseReport(
            *self._about, standings, None, None, *_specifiers(standings), declared
        )
        self._conclude(releases[-1], verdict)

    @property
    def _about(self) -> tuple[str, int]:
        return self.judge.project.name, len(self.judge.project.releases)

    def _expect(self, releases: Sequence[Release]) -> None:
        accesses = {each.access for use in self._uses for each in use.readings if each.access}
        self.judge.expect(accesses, releases)
        # Whether a member is the framework's is told by every release.
        members = (each for each in accesses if each.owner)
        self.judge.expect(members, self.judge.project.releases.values())

    def _hear(self, release: Release) -> tuple[list[Ruling], list[Finding]]:
        choices = {self.judge: Choice(release, release.version), **self._fixed}
        scenario = Scenario(self._analysis, choices)
        rejections = [
            self._finding(location, release, _rejection(self.judge, getattr(raised, "name", "")))
            for location, raised, _ in scenario.rejections(self.judge)
        ]
        return scenario.rulings(self._uses), rejections

    def _standings(self, releases: Sequence[Release]) -> list[Standing]:
        self._expect(releases)
        return list(map(self._standing, releases))

    def _standing(self, release: Release) -> Standing:
        rulings, rejections = self._heard(release)
        breaking = sum(isinstance(each.outcome, Broken) for each in rulings)
        doubts = (
            (SkipReason.UNKNOWN,)
            if release.complete
            else (SkipReason.UNKNOWN, SkipReason.NO_SIGNATURE)
        )
        outcomes = (each.outcome for each in rulings)
        unknown = sum(isinstance(each, Unchecked) and each.reason in doubts for each in outcomes)
        return Standing(release.version, breaking + len(rejections), unknown)

    def _failures(self, release: Release) -> Iterator[Finding]:
        rulings, rejections = self._heard(release)
        yield from rejections
        for use, access, outcome, _ in rulings:
            if isinstance(outcome, Broken):
                yield self._finding(use.mention.location, release, self._explained(access, release))

    def _dead_guards(self, declared: Declaration, releases: Sequence[Release]) -> Iterator[Finding]:
        versions = [*(each.version for each in releases), *declarations.bounds(declared)]
        admits = partial(declarations.admits, declared)
        tests, evaluators = self._analysis.program.tests, self._analysis.evaluators
        for test, outcome in dead_guards(tests, evaluators, self.judge.packages, versions, admits):
            name = self.judge.project.name
            explanation = Explanation(Severity.SAFE, Problem.DEAD_GUARD, name, DeadGuard(outcome))
            yield self._finding(test.location, releases[0], explanation)

    def _conclude(self, release: Release, verdict: ReleaseReport) -> None:
        """Counts the uses, and lists what is deprecated, as they are on one release."""
        report = self._report
        report.verdicts.append(verdict)
        deprecated = cache(lambda access: list(deprecations(self.judge, access, release)))
        for use, access, outcome, runs in self.rulings(release):
            location = use.mention.location
            if isinstance(outcome, Unchecked):
                report.skipped.append(Skipped(location, access.path, outcome.reason))
            else:
                report.checked += 1
            if deprecated(access) and runs():
                report.findings += (self._finding(location, release, e) for e in deprecated(access))

    def _finding(self, location: Location, release: Release, explanation: Explanation) -> Finding:
        return Finding(location, self.judge.project.name, release.version, explanation)


def _rejection(judge: Judge, exception: str) -> Explanation:
    cause = Rejected(exception)
    return Explanation(Severity.BREAKING, Problem.RELEASE_REJECTED, judge.project.name, cause)


def _specifiers(standings: Sequence[Standing]) -> tuple[str | None, str | None]:
    verified = specifier({each.release: not (each.breaking or each.unknown) for each in standings})
    return verified, specifier({each.release: not each.breaking for each in standings})


def _bounds(standings: Sequence[Standing]) -> Iterator[Standing]:
    """The releases where it breaks that are next to one where it does not."""
    for index, standing in enumerate(standings):
        neighbours = standings[max(index - 1, 0) : index + 2]
        if standing.breaking and not all(each.breaking for each in neighbours):
            yield standing
