"""Search, by name, parameter or pasted error."""

from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from catalog.model.definition import Definition
from catalog.model.lifetime import Lifetime
from catalog.query.pasted import understand
from catalog.query.search import Hit, Match
from catalog.query.view import View
from catalog.web import parameters
from catalog.web.answers import Answer, answer
from catalog.web.rendering import render

_HITS_A_PAGE = 25


class Result(NamedTuple):
    hit: Hit
    parameter: str | None
    lifetime: Lifetime
    """Of the parameter if it was found by one, else of the op."""
    definition: Definition
    """In the newest release of that lifetime."""

    @property
    def answer(self) -> Answer:
        return answer(self.hit.op, self.lifetime, self.definition.claim, self.parameter)


def results(request: Request, view: View) -> Response:
    text, project = parameters.text(request, "q") or "", parameters.text(request, "project")
    project = project and view.outline.project(project).name
    paged = parameters.page_of(request, view.search(text, project) if text else [], _HITS_A_PAGE)
    view.expect_ops([hit.op for hit in paged.items])
    found = [result for hit in paged.items if (result := _result(view, hit))]
    wanted = understand(text)
    # Only an op that the error names, with the parameter that it names, explains it.
    exact = Match.NAME_AND_PARAMETER if wanted.parameter else Match.NAME
    explains = wanted.from_error and paged.first == 1 and found and found[0].hit.match is exact
    context = {
        "query": text,
        "wanted": wanted,
        "chosen_project": project,
        "projects": list(view.outline.projects),
        "paged": paged,
        "results": found,
        "explanation": found[0] if explains else None,
    }
    return render("search.html", context)


def _result(view: View, hit: Hit) -> Result | None:
    parameter, lifetime = view.explain(hit)
    definition = lifetime and view.timeline(hit.op)[lifetime.releases[-1]].definition
    return Result(hit, parameter, lifetime, definition) if lifetime and definition else None
