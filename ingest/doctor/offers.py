"""The ways out of a misfit: another release of either package, tried beside all the others."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

import msgspec
from packaging.requirements import Requirement

from catalog.check.environments import Examination, Fails, Finding, Offer, Pair, WaysOut
from catalog.compat.compatibility import Compatibility
from catalog.compat.outcome import passes
from catalog.compat.reference import Reference
from catalog.model.errors import BadInput
from catalog.model.releases.listing import ListedRelease, release_key, united
from catalog.model.releases.versions import project_name
from catalog.query.view import View
from catalog.reports.wording import fetches, offers
from ingest.doctor.cache import digest
from ingest.doctor.examining import examine
from ingest.doctor.installed import Installed, top_level
from ingest.fetching.bisection import Goal, Verdict, next_release
from ingest.fetching.fetcher import Fetcher
from ingest.sources.environment import Distribution, ModuleFile
from ingest.sources.index import NoSuchProject
from ingest.sources.index.connection import TransferFailed

_MOST_TRIED = 4
"""On each side of the installed release, of those that may work but must suit the others too."""
_Search = Callable[[Pair, list[ListedRelease], Goal], Mapping[str, Verdict]]


class _Trial(NamedTuple):
    """The environment with another release of one distribution."""

    requires: tuple[str, ...]
    findings: list[Finding]


class Offers:
    def __init__(self, installed: Installed, examination: Examination, fetcher: Fetcher) -> None:
        self._installed, self._environment = installed, installed.environment
        self._findings, self._fetcher = examination.findings, fetcher

    def ways_out(self, pair: Pair) -> WaysOut:
        return WaysOut(
            self._offer(pair, pair.project, self._search_dependency),
            self._offer(pair, pair.distribution, self._search_dependent),
        )

    def _offer(self, pair: Pair, project: str, search: _Search) -> Offer:
        current, python = (
            self._environment.distributions.get(project),
            self._environment.folders.python,
        )
        if current and current.is_direct:
            return Offer(project, obstacle=offers.NOT_FROM_AN_INDEX)
        try:
            releases = self._fetcher.releases(project, python=python)
        except NoSuchProject as error:
            return Offer(project, obstacle=str(error))
        limits = [
            (name, wanted)
            for name, wanted in self._ranges_on(project)
            if not all(_admits(wanted, each.version) for each in releases)
        ]
        admitted = [e for e in releases if all(_admits(wanted, e.version) for _, wanted in limits)]
        here = [ListedRelease(current.version)] if current else []
        among, keys = united([*admitted, *here]), {release_key(each.version) for each in here}
        near = next((each.version for each in among if release_key(each.version) in keys), None)
        verdicts = search(pair, among, Goal(near, self._contemporary(pair, project)))
        obstacles = []
        for version in _nearest_first([each.version for each in among], near, verdicts):
            if (obstacle := self._obstacle(pair, project, version)) is None:
                return Offer(project, f"{project}=={version}")
            obstacles.append(obstacle)
        return Offer(project, obstacle=next(iter(obstacles), offers.none_works(limits, python)))

    def _ranges_on(self, project: str) -> Iterator[tuple[str, Requirement]]:
        for name, each in self._environment.distributions.items():
            for requirement in self._environment.requirements(each):
                if project_name(requirement.name) == project != name:
                    yield name, requirement

    def _contemporary(self, pair: Pair, project: str) -> list[str]:
        """Return the project's newest release at the time of the other one's."""
        name = pair.distribution if project == pair.project else pair.project
        other = self._environment.distributions.get(name)
        if other is None or other.is_direct:
            return []
        try:
            return self._fetcher.at_date_of(project, name, other.version)
        except NoSuchProject:
            return []

    def _search_dependency(
        self, pair: Pair, among: list[ListedRelease], goal: Goal
    ) -> Mapping[str, Verdict]:
        if not self._fetcher.find(pair.project, goal.near):
            among = [each for each in among if each.version != goal.near]
        uses = [ref for each in self._findings if each.pair == pair for ref in each.uses]
        judge = partial(_verdicts, pair.project, uses, goal.near)
        return self._fetcher.bisect(pair.project, judge, goal, among)

    def _search_dependent(
        self, pair: Pair, among: list[ListedRelease], goal: Goal
    ) -> Mapping[str, Verdict]:
        """The catalog has no uses, so each release's own files are examined."""
        verdicts = {goal.near or "": Verdict.FAILS}
        while version := next_release(among, verdicts, goal):
            if trial := self._trial(pair.distribution, version, alone=True):
                fails = any(self._repeats(each, pair) for each in trial.findings)
                verdicts[version] = Verdict.FAILS if fails else Verdict.WORKS
            else:
                verdicts[version] = Verdict.FAILS_OTHERWISE
        return verdicts

    def _repeats(self, finding: Finding, pair: Pair) -> bool:
        """Return whether a trial's finding shows that the two still do not fit."""
        paths = {each.path for each in self._findings if each.pair == pair}
        is_same = (finding.distribution, finding.project) == (pair.distribution, pair.project)
        return is_same and (finding.fails is Fails.ON_IMPORT or finding.path in paths)

    def _obstacle(self, pair: Pair, project: str, version: str) -> str | None:
        trial, environment = self._trial(project, version, alone=False), self._environment
        if trial is None:
            return offers.unusable(version)
        for wanted in environment.requirements(Distribution(project, version, trial.requires)):
            there = environment.distributions.get(project_name(wanted.name))
            if there and there.name != project and not _admits(wanted, there.version):
                return offers.conflicts(version, wanted, there.version)
        known = {(each.pair, each.path) for each in self._findings if each.pair != pair}
        for each in trial.findings:
            # The release may have faults of its own that come later, and pip installs its needs.
            is_minor = each.fails is not Fails.ON_IMPORT or each.release is None
            is_harmless = each.distribution == project and is_minor
            if (each.pair, each.path) not in known and (
                self._repeats(each, pair) or not is_harmless
            ):
                return offers.breaks(version, each)
        return None

    def _trial(self, project: str, version: str, *, alone: bool) -> _Trial | None:
        """With `alone`, only the release's own uses are examined. None if it is of no use."""
        cache = self._installed.cache
        key = digest([self._installed.digest, self._fetcher.file_id(project, version), alone])
        if (stored := cache.get(key)) is None:
            stored = msgspec.msgpack.encode(self._try(project, version, alone=alone))
            cache.put({key: stored})
        trial: _Trial | None = msgspec.msgpack.decode(stored, type=_Trial | None)
        return trial

    def _try(self, project: str, version: str, *, alone: bool) -> _Trial | None:
        try:
            self._fetcher.read(project, version)
            contents, requires = self._fetcher.python_files(project, version)
        except TransferFailed:
            raise
        except BadInput as error:
            self._fetcher.tell(fetches.passed_over(project, version, str(error)))
            return None
        before = self._environment
        files = {path: e for path, e in before.files.items() if e.distribution != project}
        packages = set(map(top_level, before.files.keys() - files.keys()))
        if packages and packages.isdisjoint(map(top_level, contents)):
            return None
        self._fetcher.tell(offers.trying(project, version))
        tried = {**before.distributions, project: Distribution(project, version, requires)}
        with tempfile.TemporaryDirectory(prefix="opcat-") as folder:
            for number, (path, data) in enumerate(contents.items()):
                (place := Path(folder, str(number))).write_bytes(data)
                files[path] = ModuleFile(str(place), project)
            changed = self._installed.changed(replace(before, files=files, distributions=tried))
            return _Trial(requires, examine(changed, project if alone else None).findings)


def _admits(requirement: Requirement, version: str) -> bool:
    return requirement.specifier.contains(version, prereleases=True)


def _verdicts(
    project: str, uses: Sequence[Reference], installed: str | None, view: View
) -> dict[str, Verdict]:
    """Only a release that is seen to work counts: without its binaries, absence may not show."""
    recorded = view.inventory.project(project)
    compat = Compatibility(view, recorded, {each.names[0] for each in uses})
    compat.expect(uses)
    verdicts = {
        version: Verdict.WORKS
        if all(passes(compat.outcome(each, release)) for each in uses)
        else Verdict.FAILS
        for version, release in recorded.releases.items()
    }
    return verdicts | ({installed: Verdict.FAILS} if installed else {})


def _nearest_first(
    versions: Sequence[str], near: str | None, verdicts: Mapping[str, Verdict]
) -> list[str]:
    """Return the nearest release that works on each side, and a few beyond each. Ties go up."""
    start = versions.index(near) if near else len(versions)
    failing = {each for each, verdict in verdicts.items() if verdict is not Verdict.WORKS}
    found: list[str] = []
    for side in (versions[start + 1 :], versions[:start][::-1]):
        onward = dropwhile(lambda each: verdicts.get(each) is not Verdict.WORKS, side)
        found += [each for each in onward if each not in failing][:_MOST_TRIED]
    return sorted(found, key=lambda each: abs(versions.index(each) - start))
