"""Whether a project's uses run on one release, on those that are declared, or on which of all."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial

from catalog.check import declarations
from catalog.check.code.files import Location
from catalog.check.findings.causes import deprecations, explain
from catalog.check.findings.porting import Port
from catalog.check.findings.scenario import Analysis, Choice, Scenario, UseResult
from catalog.check.findings.upgrading import hazards
from catalog.check.guards.dead import dead_guards
from catalog.check.meaning.uses import Use
from catalog.check.report import (
    DeadGuard,
    Declaration,
    Explanation,
    Finding,
    Problem,
    ProjectReport,
    Rejected,
    ReleaseCounts,
    Skipped,
)
from catalog.compat.compatibility import Compatibility
from catalog.compat.outcome import Broken, SkipReason, Unknown, Works
from catalog.model.changes.difference import Severity
from catalog.model.log.inventory import Release
from catalog.model.releases.pins import specifier


class ProjectCheck:
    """Makes one project's part of a report."""

    def __init__(
        self,
        analysis: Analysis,
        compat: Compatibility,
        uses: Sequence[Use],
        fixed: Mapping[Compatibility, Choice],
    ) -> None:
        """`fixed` has the releases that were asked about, of any project."""
        self._analysis, self._compat, self._uses, self._fixed = analysis, compat, uses, fixed
        self._project = compat.project
        self._explained = cache(partial(explain, compat))
        self._checked = cache(self._check)

    def results(self, release: Release) -> list[UseResult]:
        return self._checked(release)[0]

    def on_one(self, release: Release, origin: Release | None, port: Port | None) -> ProjectReport:
        self._expect([release, origin or release])
        findings = list(self._failures(release))
        if origin:
            of_ref = cache(lambda ref: list(hazards(self._compat, ref, origin, release)))
            findings += (
                self._finding(use.mention.location, release, explanation)
                for use, ref, _, runs in self.results(release)
                if not ref.modules and of_ref(ref) and runs()
                for explanation in of_ref(ref)
            )
        if port:
            findings += (
                self._finding(result.use.mention.location, release, explanation)
                for result in self.results(release)
                for explanation in port.explanations(self._project, result)
            )
        breaking = sum(each.explanation.severity is Severity.BREAKING for each in findings)
        report = self._report(release, [self._count(release)._replace(breaking=breaking)], findings)
        start = origin.version if origin else None
        return report._replace(asked=release.version, upgrading_from=start)

    def on_each(self) -> ProjectReport:
        releases = self._project.releases
        self._expect(list(releases.values()))
        counts = list(map(self._count, releases.values()))
        best = min(reversed(counts), key=lambda each: (each.breaking, each.unknown))
        shown = [best] if best.breaking else _bounds(counts)
        findings = [found for each in shown for found in self._failures(releases[each.release])]
        return _with_specifiers(self._report(releases[best.release], counts, findings))

    def on_declared(self, declared: Declaration, releases: Sequence[Release]) -> ProjectReport:
        self._expect(releases)
        firsts: dict[Location, Finding] = {}
        for finding in (found for each in releases for found in self._failures(each)):
            firsts.setdefault(finding.location, finding)
        findings = [*firsts.values(), *self._dead_guards(declared, releases)]
        report = self._report(releases[-1], list(map(self._count, releases)), findings)
        return _with_specifiers(report._replace(declared=declared))

    def _expect(self, releases: Sequence[Release]) -> None:
        refs = {each.ref for use in self._uses for each in use.readings if each.ref}
        self._compat.expect(refs, releases)
        # Whether a member is the framework's is told by every release.
        self._compat.expect(each for each in refs if each.owner)

    def _check(self, release: Release) -> tuple[list[UseResult], list[Finding]]:
        """Return the result of each use, and where the code itself raises on the release."""
        choices = {self._compat: Choice(release, release.version), **self._fixed}
        scenario, name, rejections = Scenario(self._analysis, choices), self._project.name, []
        for location, raised, _ in scenario.rejections(self._compat):
            cause = Rejected(getattr(raised, "name", ""))
            explanation = Explanation(Severity.BREAKING, Problem.RELEASE_REJECTED, name, cause)
            rejections.append(self._finding(location, release, explanation))
        return scenario.results(self._uses), rejections

    def _count(self, release: Release) -> ReleaseCounts:
        results, rejections = self._checked(release)
        outcomes = [each.outcome for each in results]
        breaking = sum(isinstance(each, Broken) for each in outcomes)
        doubts = [SkipReason.UNKNOWN, *([] if release.complete else [SkipReason.NO_SIGNATURE])]
        unknown = sum(isinstance(each, Unknown) and each.reason in doubts for each in outcomes)
        return ReleaseCounts(release.version, breaking + len(rejections), unknown)

    def _failures(self, release: Release) -> Iterator[Finding]:
        results, rejections = self._checked(release)
        yield from rejections
        for use, ref, outcome, _ in results:
            if isinstance(outcome, Broken):
                yield self._finding(use.mention.location, release, self._explained(ref, release))

    def _dead_guards(self, declared: Declaration, releases: Sequence[Release]) -> Iterator[Finding]:
        versions = [*(each.version for each in releases), *declarations.bounds(declared)]
        admits, name = partial(declarations.admits, declared), self._project.name
        tests, evaluators = self._analysis.codebase.tests, self._analysis.evaluators
        for test, value in dead_guards(tests, evaluators, self._compat.packages, versions, admits):
            explanation = Explanation(Severity.SAFE, Problem.DEAD_GUARD, name, DeadGuard(value))
            yield self._finding(test.location, releases[0], explanation)

    def _report(
        self, release: Release, counts: list[ReleaseCounts], breaks: Iterable[Finding]
    ) -> ProjectReport:
        """Return the report, with what is deprecated and what is skipped on one release."""
        findings, skipped, results = list(breaks), [], self.results(release)
        deprecated = cache(lambda ref: list(deprecations(self._compat, ref, release)))
        for use, ref, outcome, runs in results:
            location = use.mention.location
            if isinstance(outcome, Unknown):
                skipped.append(Skipped(location, ref.path, outcome.reason))
            if deprecated(ref) and runs():
                findings += (self._finding(location, release, each) for each in deprecated(ref))
        findings = sorted(dict.fromkeys(findings), key=lambda each: each.location)
        lineage = self._project.lineage
        checked = sum(isinstance(each.outcome, Works | Broken) for each in results)
        return ProjectReport(self._project.name, lineage, counts, findings, checked, skipped)

    def _finding(self, location: Location, release: Release, explanation: Explanation) -> Finding:
        return Finding(location, self._project.name, release.version, explanation)


def _with_specifiers(report: ProjectReport) -> ProjectReport:
    unbroken = {each.release: not each.breaking for each in report.counts}
    unverified = {each.release for each in report.unverified}
    known = {version: works for version, works in unbroken.items() if version not in unverified}
    verified, possible = (specifier(report.lineage, each) for each in (known, unbroken))
    return report._replace(specifier=verified, possible_specifier=possible)


def _bounds(counts: Sequence[ReleaseCounts]) -> Iterator[ReleaseCounts]:
    """Yield the releases where the code breaks that are next to one where it does not."""
    for index, count in enumerate(counts):
        neighbours = counts[max(index - 1, 0) : index + 2]
        if count.breaking and not all(each.breaking for each in neighbours):
            yield count
