"""The releases that `opcat when` needs."""

from functools import partial

from catalog.model.errors import BadInput, NotFound
from catalog.model.ops.paths import parts
from catalog.model.releases import lifetime
from catalog.model.releases.distributions import distribution_of
from catalog.model.releases.versions import project_name
from catalog.query import names
from catalog.query.view import View
from catalog.reports.wording import fetches
from catalog.reports.wording.pins import is_installable
from ingest.fetching.bisection import Goal, Verdict
from ingest.fetching.fetcher import Fetcher


def fetch_needed(fetcher: Fetcher, op: str, parameter: str | None, project: str | None) -> None:
    """Read the releases that show where an op, or its parameter, came and went."""
    with fetcher.view() as view:
        recorded = view.inventory.projects
        matches = [] if project else names.best_matches(view.loader, recorded, op)
        owners = [each.project for each in matches] or view.owners(op)
    if project:
        wanted = [project_name(project)]
    elif owners:
        wanted = list(dict.fromkeys(each.name for each in owners))
    elif "." in op and parts(op)[0].isidentifier() and "::" not in op:
        wanted = [distribution_of(op)]
        fetcher.confirm(wanted[0], parts(op)[0])
    else:
        raise BadInput(f"{op} does not show its package; give its whole path, or --project NAME")
    for each in wanted:
        if is_installable(recorded.get(each, each)):
            fetcher.bisect(each, partial(_verdicts, op, parameter, each), Goal(every=True))
        else:
            fetcher.tell(fetches.not_on_index(each))


def _verdicts(name: str, parameter: str | None, project: str, view: View) -> dict[str, Verdict]:
    try:
        op = view.matches(name, project)[0]
    except NotFound:
        return dict.fromkeys(view.inventory.project(project).releases, Verdict.FAILS)
    timeline = view.timeline(op)
    there = lifetime.known_op(timeline)
    known = lifetime.known_parameter(timeline, parameter) if parameter else there
    return {
        version: Verdict.WORKS
        if works
        else (Verdict.FAILS if there.get(version) else Verdict.FAILS_OTHERWISE)
        for version, works in known.items()
    }
