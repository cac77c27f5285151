"""The net changes between any two releases."""

from starlette.requests import Request
from starlette.responses import Response

from catalog.model.changes.change import ChangeFilter
from catalog.model.changes.difference import ChangeKind, Severity
from catalog.model.log.inventory import Project
from catalog.model.releases.versions import version_key
from catalog.query.view import View
from catalog.reports.changelogs.changelog import Changelog, build_changelog, release_pair
from catalog.reports.changelogs.layout import sections
from catalog.reports.changelogs.markdown import render_markdown
from catalog.web import links, parameters
from catalog.web.rendering import HEADERS, render

_CHANGES_A_PAGE = 2000


def page(request: Request, view: View) -> Response:
    project, chosen = parameters.project(request, view), _filter(request)
    changelog = _changelog(request, view, project, chosen)
    old, new = changelog.old.version, changelog.new.version
    worst_first = [
        change
        for section in sections(changelog.changes)
        for group in section.groups
        for run in group.runs
        for change in run.changes
    ]
    paged = parameters.page_of(request, worst_first, _CHANGES_A_PAGE)
    view.expect_changes(paged.items)

    def between(old: str, new: str) -> str:
        return parameters.same_page_with(request, **{"from": old, "to": new}, page=None)

    context = {
        "project": project,
        "changelog": changelog,
        "downgrade": version_key(new) < version_key(old),
        "chosen": chosen,
        "kinds": list(ChangeKind),
        "paged": paged,
        "sections": list(sections(paged.items)),
        "evidence": view.evidence,
        "reversed_url": between(new, old),
        "internal_url": parameters.same_page_with(request, internal=1, page=None),
        "markdown_url": f"{links.project(project.name)}/compare.md{between(old, new)}",
        "markdown": render_markdown(changelog) if paged.total <= _CHANGES_A_PAGE else None,
    }
    return render("compare.html", context)


def markdown(request: Request, view: View) -> Response:
    changelog = _changelog(request, view, parameters.project(request, view), _filter(request))
    # As plain text, since some browsers download text/markdown rather than show it.
    text = render_markdown(changelog).encode(errors="backslashreplace")
    return Response(text, 200, HEADERS, "text/plain")


def _filter(request: Request) -> ChangeFilter:
    return ChangeFilter(
        parameters.choices(request, "kind", ChangeKind) or None,
        parameters.choices(request, "severity", Severity) or None,
        parameters.text(request, "prefix"),
        parameters.flag(request, "internal"),
    )


def _changelog(request: Request, view: View, project: Project, chosen: ChangeFilter) -> Changelog:
    new = parameters.text(request, "to") or project.lineage.versions[-1]
    old = parameters.text(request, "from")
    return build_changelog(view, *release_pair(project, old, new), chosen)
