"""The net changes between any two releases."""

from itertools import accumulate
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from catalog.model.changes.change import ChangeFilter
from catalog.model.changes.difference import ChangeKind, Severity
from catalog.model.log.inventory import Project
from catalog.model.text import printable
from catalog.query.view import View
from catalog.reports.changelogs import entries
from catalog.reports.changelogs.changelog import Changelog, build_changelog, release_pair
from catalog.reports.changelogs.layout import CAUSES, Section, sections
from catalog.reports.changelogs.markdown import render_markdown
from catalog.reports.wording.changes import noun, requirement_summary
from catalog.reports.wording.reasons import cause_summary
from catalog.web import links, parameters
from catalog.web.rendering import HEADERS, mark, marked, render

_CHANGES_A_PAGE = 2000
_SAFE_CHANGES_UNFOLDED = 100
_WORDS = {
    "causes_title": CAUSES,
    "cause": lambda cause: marked(cause_summary(cause, mark)),
    "cause_totals": entries.cause_totals,
    "cause_proof": lambda cause: marked(" ".join(entries.cause_proof(cause, mark))),
    "effects": lambda cause: [
        each._replace(words=marked(each.words)) for each in entries.effects(cause, mark)
    ],
    "requirement": lambda change: marked(requirement_summary(change, mark)),
    "caveats": lambda changelog: marked(" ".join(entries.caveats(changelog, mark, printable))),
    "proof": lambda change, example: marked(" ".join(entries.proof(change, mark, example=example))),
    "details": lambda change: marked(" ".join(entries.details(change, mark, printable))),
    "noun": noun,
    "run_summary": lambda run: marked(entries.run_summary(run, mark)),
}


class Listed(NamedTuple):
    """A whole section, in the table of contents."""

    size: int
    page_url: str


def page(request: Request, view: View) -> Response:
    project = parameters.project(request, view)
    changelog, targets = _changelog(request, view, project)
    old, new = changelog.old.version, changelog.new.version
    whole = list(sections(changelog.without_cause))
    in_order = [change for each in whole for change in each.changes]
    paged = parameters.page_of(request, in_order, _CHANGES_A_PAGE)
    shown = list(sections(paged.items))
    runs = (run for section in shown for group in section.groups for run in group.runs)
    view.expect_changes([change for run in runs if len(run.ops) == 1 for change in run.changes])

    def between(old: str, new: str) -> str:
        return parameters.same_page_with(request, **{"from": old, "to": new}, page=None)

    def page_url(index: int) -> str:
        """Return the address of the page with that change; none if this is it."""
        number = index // _CHANGES_A_PAGE + 1
        here = number == (paged.first - 1) // _CHANGES_A_PAGE + 1
        return "" if here else parameters.same_page_with(request, page=number)

    starts = accumulate((each.size for each in whole), initial=0)
    context = {
        "project": project,
        "changelog": changelog,
        "downgrade": changelog.downgrade,
        "chosen": changelog.chosen,
        "targets": targets,
        "first_page_url": page_url(0),
        "contents": {
            each.title: Listed(each.size, page_url(start))
            for each, start in zip(whole, starts, strict=False)
        },
        "kinds": list(ChangeKind),
        "paged": paged,
        "causes": changelog.causes if paged.first == 1 else [],
        "sections": shown,
        "words": _WORDS,
        "folded": lambda section: section is not shown[0] and _is_long_and_safe(section),
        "evidence": view.evidence,
        "only_url": lambda severity: parameters.same_page_with(
            request, severity=severity.lower(), page=None
        ),
        "reversed_url": between(new, old),
        "internal_url": parameters.same_page_with(request, internal=1, page=None),
        "markdown_url": f"{links.project(project.name)}/compare.md{between(old, new)}",
        "markdown": render_markdown(changelog) if paged.total <= _CHANGES_A_PAGE else None,
    }
    return render("compare.html", context)


def markdown(request: Request, view: View) -> Response:
    changelog, _ = _changelog(request, view, parameters.project(request, view))
    # As plain text, since some browsers download text/markdown rather than show it.
    text = render_markdown(changelog).encode(errors="backslashreplace")
    return Response(text, 200, HEADERS, "text/plain")


def _is_long_and_safe(section: Section) -> bool:
    safe = all(change.severity is Severity.SAFE for change in section.changes)
    return safe and section.size > _SAFE_CHANGES_UNFOLDED


def _changelog(request: Request, view: View, project: Project) -> tuple[Changelog, list[str]]:
    """Return the changelog that was asked for, and the targets by which it can be filtered."""
    new = parameters.text(request, "to") or project.lineage.versions[-1]
    old = parameters.text(request, "from")
    for version in filter(None, (old, new)):
        parameters.release(view, project, version)  # It says who withdrew one, and why.
    releases = release_pair(project, old, new)
    target, targets = parameters.target(request, view, *releases)
    chosen = ChangeFilter(
        parameters.choices(request, "kind", ChangeKind) or None,
        parameters.choices(request, "severity", Severity) or None,
        internal=parameters.flag(request, "internal"),
        subject=parameters.text(request, "subject") or target,
        prefixes=parameters.prefixes(request),
    )
    return build_changelog(view, *releases, chosen), targets
