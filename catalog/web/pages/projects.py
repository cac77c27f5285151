"""The home page, a project, and one of its releases."""

from starlette.requests import Request
from starlette.responses import Response

from catalog.model.ops.definition import OPERATOR_KINDS, OpKind
from catalog.model.ops.paths import without_overload
from catalog.query.listing import OpFilter
from catalog.query.members import packages, rows_of
from catalog.query.view import View
from catalog.store.read.rows import OpRow
from catalog.web import parameters
from catalog.web.chart import draw
from catalog.web.rendering import render

_OPS_A_PAGE = 300


def home(_request: Request, view: View) -> Response:
    """Compares nothing: each chart is an image of its own, so the page never waits for one."""
    return render("home.html", {"projects": list(view.inventory.projects.values())})


def project(request: Request, view: View) -> Response:
    found = parameters.project(request, view)
    return render("project.html", {"project": found, "activity": view.activity(found)})


def chart(request: Request, view: View) -> Response:
    found = parameters.project(request, view)
    drawn = draw(list(found.releases), view.activity(found), parameters.flag(request, "narrow"))
    return render("chart.svg", {"chart": drawn}, media_type="image/svg+xml")


def release(request: Request, view: View) -> Response:
    owner = parameters.project(request, view)
    found = parameters.release(view, owner, request.path_params["version"])
    prefixes, (target, targets) = (
        parameters.prefixes(request),
        parameters.target(request, view, found),
    )
    chosen = OpFilter(
        None if prefixes[1:] else next(iter(prefixes), None),
        next(iter(parameters.choices(request, "kind", OpKind)), None),
        target,
        parameters.flag(request, "deprecated"),
    )
    internal = parameters.flag(request, "internal")
    rows = [row for row in rows_of(view, found, chosen) if row.path.startswith((*prefixes,) or "")]
    rows = [row for row in rows if internal or row.public or row.kind in OPERATOR_KINDS]
    paged = parameters.page_of(request, sorted(rows, key=_interest), _OPS_A_PAGE)
    view.expect_states((found, row.path) for row in paged.items)
    context = {
        "project": owner,
        "release": found,
        "chosen": chosen,
        "internal": internal,
        "packages": packages(view, found),
        "linked": {
            name: other.version
            for name, version in found.goes_with.items()
            if (paired := view.inventory.find(name)) and (other := paired.find(version))
        },
        "kinds": list(OpKind),
        "targets": targets,
        "prefixes": prefixes,
        "paged": paged,
        "rows": [(row, view.state(found, row.path).definition) for row in paged.items],
    }
    return render("release.html", context)


def _interest(row: OpRow) -> tuple[bool, bool, int, str]:
    """Operators first, then the shortest public paths. Overloads stay together."""
    depth = without_overload(row.path).count(".")
    return row.kind not in OPERATOR_KINDS, not row.public, depth, row.path
