"""Search, by name, parameter or pasted error."""

from collections.abc import Sequence
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from catalog.explain import explain
from catalog.explain.diagnosis import Diagnosis, Doubt, Lack, Obstacle
from catalog.explain.searching import sought
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.signature import Signature, SignatureRole
from catalog.query.ops import Op
from catalog.query.results import Result, results_of
from catalog.query.search import Hit, Wanted
from catalog.query.view import View
from catalog.reports.wording.diagnoses import cause, pin_for
from catalog.reports.wording.doubts import cannot_tell
from catalog.reports.wording.lifetimes import availability
from catalog.reports.wording.pins import Pin
from catalog.reports.wording.results import about, in_release, no_answer, why_not
from catalog.web import links, parameters
from catalog.web.rendering import render

_HITS_A_PAGE = 25
_LONGEST_ADDRESS = 2000


class Row(NamedTuple):
    hit: Hit
    subject: str
    when: str
    definition: Definition | None
    """In the release that was asked about, or the newest that has what was searched for."""
    address: dict[str, str | None]
    """The parameters of the op's page."""


class Explanation(NamedTuple):
    op: Op
    recorded: bool
    keyword: str | None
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
    wanted = sought(text)
    hits = view.search(wanted, project) if text else []
    paged = parameters.page_of(request, hits, _HITS_A_PAGE)
    found = explain(view, text, project) if paged.first == 1 else []
    doubt = found if isinstance(found, Doubt) else None
    shown = results_of(view, paged.items)
    # The error names no function, so the rows are the answer.
    unnamed = isinstance(wanted, Wanted) and not wanted.name and hits and wanted.parameter
    context = {
        "query": text,
        "preview": _preview,
        "long": posted or "\n" in text,
        "chosen_project": project,
        "projects": list(view.inventory.projects),
        # No link could carry a long paste to a further page.
        "paged": paged._replace(next=None) if posted else paged,
        "rows": [_row(view, each) for each in shown],
        "why_not": why_not(view, shown) if isinstance(wanted, str) and paged.first == 1 else [],
        "unnamed_keyword": doubt and unnamed,
        "explanations": [] if isinstance(found, Doubt) else _explanations(view, found),
        "doubt": doubt
        and (posted or doubt.obstacle is not Obstacle.UNRECOGNISED)
        and cannot_tell(doubt),
    }
    return render("search.html", context)


def _row(view: View, result: Result) -> Row:
    hit, answer = result
    release = hit.op.project.find(hit.version) if hit.version else None
    address = {"release": release.version if release else None}
    if answer is None:
        return Row(hit, "", no_answer(result), None, address)
    address |= {"subject": answer.subject, "target": answer.target}
    having = answer.lifetime.releases
    version = release.version if release and release.version in having else having[-1]
    when = "; ".join(filter(None, [in_release(result), availability(answer.lifetime)]))
    return Row(hit, about(answer), when, view.timeline(hit.op)[version].definition, address)


def _preview(definition: Definition, subject: str) -> Signature:
    """Return the signature with the parameter searched for; else a class's constructor."""

    def fit(signature: Signature) -> tuple[bool, ...]:
        names = [each.name for each in signature.parameters]
        # Most primitives are made with no arguments, and their call says what they take.
        telling = bool(names) or definition.kind is not OpKind.PRIMITIVE
        return subject in names, telling, signature.role is SignatureRole.INIT, bool(names)

    return max(definition.signatures or (), key=fit)


def _explanations(view: View, diagnoses: Sequence[Diagnosis]) -> list[Explanation]:
    return [
        Explanation(
            each.op,
            view.lifetime(each.op) is not None,
            each.subject if each.cause is Lack.KEYWORD else None,
            cause(each),
            pin_for(each),
        )
        for each in diagnoses
    ]
