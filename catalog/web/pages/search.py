"""Search, by name, parameter or pasted error."""

from contextlib import suppress
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from catalog.model.errors import NotFound
from catalog.model.ops.definition import Definition
from catalog.model.ops.paths import ends_in, schema_path
from catalog.model.releases.lifetime import Lifetime
from catalog.query.ops import Op
from catalog.query.pasted import Wanted, understand
from catalog.query.search import Match
from catalog.query.view import View
from catalog.web import parameters
from catalog.web.answers import Answer, answer, availability
from catalog.web.rendering import render

_HITS_A_PAGE = 25


class Result(NamedTuple):
    op: Op
    parameter: str | None
    lifetime: Lifetime
    """Of the parameter if it was found by one, else of the op."""
    definition: Definition
    """In the newest release of that lifetime."""

    @property
    def availability(self) -> str:
        return availability(self.lifetime)

    @property
    def answer(self) -> Answer:
        return answer(self.op, self.lifetime, self.definition.claim, self.parameter)


def results(request: Request, view: View) -> Response:
    text, project = parameters.text(request, "q") or "", parameters.text(request, "project")
    project = project and view.inventory.project(project).name
    paged = parameters.page_of(request, view.search(text, project) if text else [], _HITS_A_PAGE)
    view.expect_ops([hit.op for hit in paged.items])
    found = [each for hit in paged.items if (each := _result(view, hit.op, *view.explain(hit)))]
    wanted = understand(text)
    cause = never = None
    if wanted.from_error and wanted.name and paged.first == 1:
        if wanted.parameter:
            cause = _lacked_keyword(wanted, found)
            never = all(hit.match is not Match.NAME_AND_PARAMETER for hit in paged.items)
        else:
            cause = _missing_name(view, wanted, project)
            never = cause is None
    context = {
        "query": text,
        "chosen_project": project,
        "projects": list(view.inventory.projects),
        "paged": paged,
        "results": found,
        "cause": cause,
        "never": never and {"name": _qualified(wanted), "parameter": wanted.parameter},
    }
    return render("search.html", context)


def _result(view: View, op: Op, parameter: str | None, lifetime: Lifetime | None) -> Result | None:
    definition = view.timeline(op)[lifetime.releases[-1]].definition if lifetime else None
    return Result(op, parameter, lifetime, definition) if lifetime and definition else None


def _lacked_keyword(wanted: Wanted, found: list[Result]) -> Result | None:
    """Of the ops that the error may mean, one that always had the keyword cannot have raised it."""
    for result in found:
        named = ends_in(result.op.path, _qualified(wanted)) and result.parameter == wanted.parameter
        if named and not all(result.lifetime.known.values()):
            return result
    return None


def _missing_name(view: View, wanted: Wanted, project: str | None) -> Result | None:
    """The very path that the error names: pinning for a namesake would not mend it."""
    for name in (_qualified(wanted), schema_path(wanted.owner, wanted.name or "")):
        with suppress(NotFound):
            op = view.matches(name, project)[0]
            return _result(view, op, None, view.lifetime(op))
    return None


def _qualified(wanted: Wanted) -> str:
    return ".".join(filter(None, [wanted.owner, wanted.name]))
