"""Search, by name, parameter or pasted error."""

from collections.abc import Sequence
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from catalog.explain import explain
from catalog.explain.diagnosis import Diagnosis, Doubt, Obstacle
from catalog.explain.searching import sought
from catalog.model.ops.definition import Definition
from catalog.query.ops import Op
from catalog.query.results import Result, results_of
from catalog.query.search import Hit
from catalog.query.view import View
from catalog.reports.wording.diagnoses import cause, pin_for
from catalog.reports.wording.doubts import cannot_tell
from catalog.reports.wording.lifetimes import availability
from catalog.reports.wording.pins import Pin
from catalog.reports.wording.results import about, no_answer
from catalog.web import links, parameters
from catalog.web.rendering import render

_HITS_A_PAGE = 25
_LONGEST_ADDRESS = 2000


class Row(NamedTuple):
    hit: Hit
    subject: str
    when: str
    definition: Definition | None
    """In the newest release that has what was searched for."""


class Explanation(NamedTuple):
    op: Op
    recorded: bool
    cause: str
    pin: Pin | None


def results(request: Request, view: View) -> Response:
    posted = request.method == "POST"
    fields = request.state.form if posted else request.query_params
    text, project = (fields.get(name, "").replace("\0", "").strip() for name in ("q", "project"))
    address = links.url("/search", q=text, project=project)
    if posted and len(address) <= _LONGEST_ADDRESS and "\n" not in text:
        return RedirectResponse(address, 303)
    project = view.inventory.project(project).name if project else None
    hits = view.search(sought(text), project) if text else []
    paged = parameters.page_of(request, hits, _HITS_A_PAGE)
    found = explain(view, text, project) if paged.first == 1 else []
    doubt = found if isinstance(found, Doubt) else None
    context = {
        "query": text,
        "long": posted or "\n" in text,
        "chosen_project": project,
        "projects": list(view.inventory.projects),
        # No link could carry a long paste to a further page.
        "paged": paged._replace(next=None) if posted else paged,
        "rows": [_row(view, each) for each in results_of(view, paged.items)],
        "explanations": [] if isinstance(found, Doubt) else _explanations(view, found),
        "doubt": doubt
        and (posted or doubt.obstacle is not Obstacle.UNRECOGNISED)
        and cannot_tell(doubt),
    }
    return render("search.html", context)


def _row(view: View, result: Result) -> Row:
    hit, answer = result
    if answer is None:
        return Row(hit, "", no_answer(result), None)
    definition = view.timeline(hit.op)[answer.lifetime.releases[-1]].definition
    return Row(hit, about(answer), availability(answer.lifetime), definition)


def _explanations(view: View, diagnoses: Sequence[Diagnosis]) -> list[Explanation]:
    return [
        Explanation(each.op, view.lifetime(each.op) is not None, cause(each), pin_for(each))
        for each in diagnoses
    ]
