"""The home page, a project, and one of its releases."""

from starlette.requests import Request
from starlette.responses import Response

from catalog.model.ops.definition import OPERATOR_KINDS, OpKind
from catalog.model.ops.paths import without_overload
from catalog.query.listing import OpFilter
from catalog.query.view import View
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
    drawn = draw(list(found.releases), view.activity(found))
    return render("chart.svg", {"chart": drawn}, media_type="image/svg+xml")


def release(request: Request, view: View) -> Response:
    owner = parameters.project(request, view)
    found = owner.release(request.path_params["version"])
    kind = next(iter(parameters.choices(request, "kind", OpKind)), None)
    chosen = OpFilter(parameters.text(request, "prefix"), kind, parameters.text(request, "target"))
    internal = parameters.flag(request, "internal")
    rows = [
        row
        for row in view.listings([found], chosen)[found]
        if internal or row.public or row.kind in OPERATOR_KINDS
    ]
    rows.sort(key=lambda row: (row.kind not in OPERATOR_KINDS, not row.public, _depth(row.path)))
    context = {
        "project": owner,
        "release": found,
        "chosen": chosen,
        "internal": internal,
        "kinds": [each for each in OpKind if each is not OpKind.MODULE],
        "paged": parameters.page_of(request, rows, _OPS_A_PAGE),
    }
    return render("release.html", context)


def _depth(path: str) -> int:
    """Overloads stay together."""
    return without_overload(path).count(".")
