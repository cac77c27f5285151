"""A changelog: the net changes between two releases, and what their sources could not show."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from catalog.model.changes import bumps
from catalog.model.changes.bumps import Bump
from catalog.model.changes.causes import Cause
from catalog.model.changes.change import Change, ChangeFilter
from catalog.model.changes.difference import Severity
from catalog.model.log.inventory import Project, Release
from catalog.model.releases.requirements import (
    RequirementChange,
    stricter_python,
    stricter_requirements,
)
from catalog.model.releases.versions import pep440
from catalog.model.text import counted
from catalog.query.changes.causes import common_causes
from catalog.query.view import View
from catalog.reports.changelogs.gaps import Gap, gaps
from catalog.reports.changelogs.waivers import Waiver, with_modules
from catalog.reports.records import change_record
from catalog.reports.wording.changes import requirement_summary
from catalog.reports.wording.reasons import cause_summary


@dataclass(frozen=True)
class Changelog:
    old: Release
    new: Release
    changes: list[Change]
    gaps: list[Gap]
    hidden: int | None
    """Changes to internal API that pass the filter in every other way. None if not compared."""
    waivers: Mapping[str, Waiver] = field(default_factory=dict)
    """Those in force, by change id."""
    chosen: ChangeFilter = field(default_factory=ChangeFilter)
    unfiltered: int = 0
    """How many changes there are without the filter."""
    causes: list[Cause] = field(default_factory=list)
    """Of the changes that have no waiver."""
    requirements: list[RequirementChange] = field(default_factory=list)
    """Those that are new or narrower. A filter leaves them out."""
    bump: Bump = Bump.PATCH
    """For the public changes under the filter's prefixes, waived or not."""

    @property
    def bump_agrees(self) -> bool | None:
        return bumps.agrees(self.bump, self.old.version, self.new.version)

    @property
    def mixed(self) -> bool:
        """Whether it has changes both to operators and to other API."""
        return len({change.operator for change in self.changes}) > 1

    @property
    def downgrade(self) -> bool:
        """Never where a side is labelled with a branch or a folder."""
        old, new = pep440(self.old.version), pep440(self.new.version)
        return bool(old and new and new < old)

    @property
    def partial(self) -> list[Release]:
        return [each for each in dict.fromkeys([self.old, self.new]) if not each.complete]

    @property
    def left_out(self) -> str | None:
        if self.hidden is None:
            return "the changes to internal API"
        return f"{counted(self.hidden, 'change')} to internal API" if self.hidden else None

    @property
    def without_cause(self) -> list[Change]:
        """Those that are neither told with their cause nor waived."""
        told = {id(change) for cause in self.causes for change in cause.changes}
        return _unwaived([each for each in self.changes if id(each) not in told], self.waivers)

    @property
    def counts(self) -> dict[Severity, int]:
        counts = Counter(change.severity for change in self.changes)
        return {severity: counts[severity] for severity in Severity}

    def failures(self, least: Severity) -> list[Change]:
        """The changes at least this bad that no waiver excuses."""
        bad = (change for change in self.changes if change.severity.rank <= least.rank)
        return [change for change in bad if change.id not in self.waivers]


def release_pair(project: Project, old: str | None, new: str) -> tuple[Release, Release]:
    """`old` defaults to the release before. The oldest one is paired with itself: no changes."""
    to = project.release(new)
    return (project.previous(to) or to) if old is None else project.release(old), to


def build_changelog(
    view: View,
    old: Release,
    new: Release,
    chosen: ChangeFilter,
    waivers: Mapping[str, Waiver] | None = None,
) -> Changelog:
    found, with_internal = view.comparison(old, new, internal=chosen.internal)
    changes = chosen.apply(found)
    hidden = (
        len(replace(chosen, internal=True).apply(found)) - len(changes) if with_internal else None
    )
    unfiltered = len(ChangeFilter(internal=chosen.internal).apply(found))
    waivers = with_modules(waivers, changes) if waivers else {}
    causes = common_causes(view.loader, new, _unwaived(changes, waivers))
    unseen = list(gaps(view, old, new))
    required = [
        *stricter_python(old.requires_python, new.requires_python),
        *stricter_requirements(old.requires, new.requires),
    ]
    public = ChangeFilter(prefixes=chosen.all_prefixes).apply(found)
    bump = bumps.called_for(public, requires_more=bool(required))
    listed = [] if chosen.narrows else required
    return Changelog(
        old, new, changes, unseen, hidden, waivers, chosen, unfiltered, causes, listed, bump
    )


def _unwaived(changes: list[Change], waivers: Mapping[str, Waiver]) -> list[Change]:
    return [each for each in changes if each.id not in waivers] if waivers else changes


def changelog_record(changelog: Changelog) -> dict[str, Any]:
    def waived(change: Change) -> dict[str, Any] | None:
        waiver = changelog.waivers.get(change.id)
        return waiver and {
            "reason": waiver.reason,
            "expires": waiver.expires and waiver.expires.isoformat(),
        }

    return {
        "project": changelog.new.project,
        "from": changelog.old.version,
        "to": changelog.new.version,
        "counts": {severity.lower(): count for severity, count in changelog.counts.items()},
        "bump": changelog.bump,
        "bumpAgrees": changelog.bump_agrees,
        "filtered": changelog.chosen.narrows,
        "unfilteredCount": changelog.unfiltered,
        "partlyKnown": [release.version for release in changelog.partial],
        "causes": [
            {"summary": cause_summary(cause), "changes": [change.id for change in cause.changes]}
            for cause in changelog.causes
        ],
        "changes": [{**change_record(c), "waiver": waived(c)} for c in changelog.changes],
        "requirements": [
            {**each._asdict(), "summary": requirement_summary(each)}
            for each in changelog.requirements
        ],
        "notCovered": [{"text": gap.text, "names": list(gap.names)} for gap in changelog.gaps],
    }
