"""Will this code run on that release? `code` finds the uses; the other modules judge them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from catalog.check.code.uses import Access, Reason, Use, find_uses, read_code
from catalog.check.judging import Judge
from catalog.check.report import Report, Skipped
from catalog.check.schemas import DISPATCHER
from catalog.check.verdicts import check_every_release, check_release
from catalog.model.errors import BadInput
from catalog.model.log.inventory import Project, Release
from catalog.query.view import View


def check(
    view: View,
    paths: Iterable[Path],
    projects: Sequence[str] = (),
    releases: Sequence[str] = (),
    origins: Sequence[str] = (),
) -> Report:
    """`releases` and `origins` (to upgrade from) are each `VERSION` or `PROJECT==VERSION`."""
    if not view.inventory.projects:
        raise BadInput("the catalog is empty: run `opcat ingest` first")
    named = list(dict.fromkeys(map(view.inventory.project, projects)))
    code = read_code(paths)
    if not code.files:
        location, cause = code.unreadable[0]
        raise BadInput(f"no file could be read: {location.text}: {cause}")
    imported = code.packages
    judges = [Judge(view, each, imported) for each in named or view.inventory.projects.values()]
    judges = [judge for judge in judges if named or judge.packages]
    if not judges:
        known = ", ".join(view.inventory.projects)
        raise BadInput(f"the code imports none of the catalog's projects, which are {known}")
    chosen = [judge.project for judge in judges]
    targets, starts = _releases(view, releases, chosen), _releases(view, origins, chosen)
    if stray := starts.keys() - targets.keys():
        raise BadInput(f"--from needs a --release of {stray.pop().name} to upgrade to")

    report = Report(code.files, code.unreadable)
    packages = {name for judge in judges for name in judge.packages}
    uses = _share_out(find_uses(code, {*packages, DISPATCHER[0]}), judges, report)
    for judge in judges:
        if release := targets.get(judge.project):
            check_release(report, judge, uses[judge], release, starts.get(judge.project))
        else:
            check_every_release(report, judge, uses[judge])
    report.findings = sorted(dict.fromkeys(report.findings), key=lambda each: each.location)
    report.skipped.sort(key=lambda each: each.location)
    return report


def _share_out(
    uses: Iterable[Use], judges: Sequence[Judge], report: Report
) -> Mapping[Judge, list[Use]]:
    """Gives each use to its project, and counts those that no release need be asked about."""

    @cache
    def judge_of(access: Access) -> Judge | None:
        return next((each for each in judges if each.answers_for(access)), None)

    shares: dict[Judge, list[Use]] = {judge: [] for judge in judges}
    for use in uses:
        judge, names = judge_of(use.access), use.access.names
        if judge and not use.excuse:
            shares[judge].append(use)
        elif judge or not names or any(names[0] in each.packages for each in judges):
            report.skipped.append(
                Skipped(use.location, use.access.path, use.excuse or Reason.UNKNOWN)
            )
    return shares


def _releases(
    view: View, texts: Iterable[str], projects: Sequence[Project]
) -> dict[Project, Release]:
    found: dict[Project, Release] = {}
    for text in texts:
        name, _, version = text.rpartition("==")
        candidates = [view.inventory.project(name)] if name else list(projects)
        if candidates[1:]:
            candidates = [each for each in candidates if each.find(version)]
        if len(candidates) != 1:
            names = ", ".join(each.name for each in projects)
            raise BadInput(f"say which of {names} is meant, as in {projects[0].name}=={version}")
        (project,) = candidates
        if project not in projects:
            raise BadInput(f"{project.name} is not being checked; add --project {project.name}")
        if project in found:
            raise BadInput(f"give one release of {project.name}, or none to check them all")
        found[project] = project.release(version)
    return found
