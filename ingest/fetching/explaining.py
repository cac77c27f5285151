"""The releases that `opcat explain` needs."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from catalog.explain.context import Context
from catalog.explain.diagnosis import Conclusion, Doubt, Replay
from catalog.explain.reading.symptoms import NoModule
from catalog.model.errors import BadInput
from catalog.model.releases.versions import project_name
from catalog.query.view import View
from catalog.reports.wording import fetches
from ingest.fetching.bisection import Goal, Verdict
from ingest.fetching.fetcher import Fetcher, WrongDistribution
from ingest.fetching.leads import Lead, first_error, leads, packages_mentioned

Attempts = Callable[[View, str | None], Iterable[tuple[Context, Conclusion]]]
"""`catalog.explain.attempts` for one text, given a view and a project."""

_VERDICTS = {
    Replay.WORKS: Verdict.WORKS,
    Replay.RAISES: Verdict.FAILS,
    Replay.FAILS_OTHERWISE: Verdict.FAILS_OTHERWISE,
}


def fetch_needed(
    fetcher: Fetcher,
    attempts: Attempts,
    project: str | None,
    distribution: Callable[[str], str],
) -> None:
    """Read the releases that show where the last error of the text began or ended."""
    with fetcher.view() as view:
        within = project if project and view.inventory.find(project) else None
        first = first_error(attempts(view, within))
        if first is None:
            return
        context, found = first
        tried = [Lead(project_name(project))] if project else leads(context, found, distribution)
    judges = {e: partial(_verdicts, attempts, context, e.project, project) for e in tried}
    for lead, judge in judges.items():
        near = context.paste.version_of(lead.project)
        try:
            if lead.package:
                fetcher.confirm(lead.project, lead.package)
        except WrongDistribution:
            if lead.certain:
                raise
            continue
        # One release shows that a guess is wrong, or that a package is merely not installed.
        is_package = isinstance(context.symptom, NoModule) and "." not in context.symptom.path
        if is_package or (not lead.certain and (near or len(tried) > 1)):
            listed = fetcher.find(lead.project, near)
            fetcher.read(lead.project, listed.version if listed else fetcher.newest(lead.project))
            with fetcher.view() as view:
                if not judge(view):
                    continue
        likely = _at_callers_date(fetcher, context, lead.project, distribution)
        fetcher.bisect(lead.project, judge, Goal(near, likely))
        return
    if isinstance(found, Doubt) and not (found.ops or found.project):
        fetcher.tell(fetches.NO_LEAD)


def _verdicts(
    attempts: Attempts, first: Context, project: str, within: str | None, view: View
) -> dict[str, Verdict]:
    same = (each for each, _ in attempts(view, within) if each.symptom == first.symptom)
    replays = next(same).replays.get(project, {})
    return {version: _VERDICTS[replay] for version, replay in replays.items()}


def _at_callers_date(
    fetcher: Fetcher, context: Context, project: str, distribution: Callable[[str], str]
) -> list[str]:
    """Return the release for which the calling package was probably written."""
    for caller in map(distribution, packages_mentioned(context, distribution)):
        if caller != project and (version := context.paste.version_of(caller)):
            with suppress(BadInput):
                return fetcher.at_date_of(project, caller, version)
    return []
