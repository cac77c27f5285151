"""An op: its signature, its grid, its changes and its relatives."""

from collections import defaultdict
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from catalog.model.changes.change import Change
from catalog.model.errors import NotFound
from catalog.model.log.events import Event
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.releases.lifetime import lifetime as lifetime_of
from catalog.model.releases.parameters import Parameters
from catalog.model.releases.presence import State
from catalog.model.releases.versions import version_key
from catalog.query import lifetimes
from catalog.query.members import Member, members
from catalog.query.ops import Op
from catalog.query.relatives import Relative
from catalog.query.stack import stacks_of
from catalog.query.stack.dtypes import dtype_grid, grid_below
from catalog.query.stack.pairing import matched
from catalog.query.stack.support import way_down
from catalog.query.view import View
from catalog.reports.wording.changes import summary
from catalog.reports.wording.lifetimes import pin_of, story
from catalog.reports.wording.misses import miss
from catalog.reports.wording.pins import Pin, pin
from catalog.web import links, parameters
from catalog.web.grid import build_grid
from catalog.web.rendering import render
from catalog.web.signatures import overloads

_OUTSIDE_THE_STACK = (OpKind.MODULE, OpKind.CONSTANT, OpKind.PROPERTY)


class ChangesInRelease(NamedTuple):
    old: str
    new: str
    evidence: Event


class Episode(NamedTuple):
    """Changes made together: in one release, or alike on several release lines."""

    steps: list[ChangesInRelease]
    changes: list[Change]


def by_name(request: Request, view: View) -> Response:
    return _lead_to(request, view, view.matches(request.path_params["name"]))


def in_project(request: Request, view: View) -> Response:
    name = request.path_params["name"]
    project, asked = parameters.project(request, view), parameters.text(request, "release")
    if asked:
        parameters.release(view, project, asked)  # The op may have gone with a withdrawn one.
    found = view.matches(name, project.name)
    if [op.path for op in found] != [name]:
        return _lead_to(request, view, found)
    return _page(view, found[0], asked, _subject(request))


def _subject(request: Request) -> dict[str, str | None]:
    """Return the parameter, target or dtype by which the op was reached, and the dtype's chip."""
    return {name: parameters.text(request, name) for name in ("subject", "target")}


def _lead_to(request: Request, view: View, ops: list[Op]) -> Response:
    release = parameters.text(request, "release")
    # Of tied ops, only some may be in a project that has this release.
    ops = [op for op in ops if release and op.project.find(release)] or ops
    if len(ops) == 1:
        url = links.op(ops[0].project.name, ops[0].path, release, **_subject(request))
        return RedirectResponse(url, 302)
    choices = [_choice(view, op) for op in ops]
    context = {"name": request.path_params["name"], "choices": choices, "release": release}
    return render("choice.html", {**context, "subject": _subject(request)}, 300)


def _choice(view: View, op: Op) -> Relative:
    for state in reversed(view.timeline(op).values()):
        if state.definition:
            return Relative(op, state.definition.kind, bool(state.public))
    return Relative(op, OpKind.TOMBSTONE, True)


def _page(view: View, op: Op, asked: str | None, subject: dict[str, str | None]) -> Response:
    answer, timeline = lifetimes.op_answer(view, op), view.timeline(op)
    newest = answer and timeline[answer.lifetime.releases[-1]].definition
    if not (answer and newest):
        return _raising_page(view, op)
    lifetime = answer.lifetime
    release = parameters.release(view, op.project, asked or lifetime.releases[-1])
    state = timeline[release.version]
    found, known = state.definition, Parameters(timeline)
    others = view.other_paths(op, release)
    linked = found and found.kind not in _OUTSIDE_THE_STACK
    chosen, substitutes = matched(view.inventory, {op.project.name: release})
    context = {
        "op": op,
        "release": release,
        "pinned": asked and release.version,
        "state": state,
        "newest": newest,
        "lifetime": lifetime,
        "subject": subject,
        "leads": _leads(view, op, subject["subject"], subject["target"]),
        "story": story(answer, "The op itself" if any(subject.values()) else "It"),
        "pin": pin_of(answer),
        "pins": _pins(view, op, known),
        "replacement_url": _replacement_url(
            view, release, found.deprecation if found else state.removal
        ),
        "members": _members(view, release, state),
        "overloads": list(overloads(found, release.version, lifetime, known)) if found else [],
        "grid": build_grid(view, op, lifetime, known),
        "dtypes": dtype_grid(op.project.lineage, timeline, release.version)
        or (grid_below(way_down(view, op, chosen)) if linked else None),
        "stack": stacks_of(view, [op], chosen)[0] if linked else None,
        "substitutes": substitutes,
        "episodes": _episodes(view, op),
        "other_paths": others,
        "namesakes": _by_project(view.namesakes(op), {each.op for each in others}),
    }
    return render("op.html", context)


def _leads(
    view: View, op: Op, name: str | None, target: str | None
) -> list[tuple[str, Pin | None]]:
    if not (name or target):
        return []
    found = lifetimes.answers(view, op, name, target)
    return [(story(each, "It"), pin_of(each)) for each in found] or [
        (miss(view, op, name, target), None)
    ]


def _raising_page(view: View, op: Op) -> Response:
    """For a function that was removed before the oldest release, and left a message behind."""
    raising = [version for version, state in view.timeline(op).items() if state.removal]
    if not raising:
        raise NotFound(miss(view, op, None, None))
    removal = lifetimes.removal(view, op)
    context = {
        "op": op,
        "raising": raising,
        "removal": removal,
        "replacement_url": _replacement_url(view, op.project.releases[raising[-1]], removal),
    }
    return render("raising.html", context)


def _replacement_url(view: View, release: Release, said: Deprecation | None) -> str | None:
    """A source may name what the catalog lacks, or only the end of a path."""
    if not (said and said.replacement):
        return None
    if view.state(release, said.replacement).definition:
        return links.op(release.project, said.replacement)
    return links.url("/search", q=said.replacement)


def _members(view: View, release: Release, state: State) -> dict[OpKind, list[Member]] | None:
    module = state.definition
    if not (module and module.kind is OpKind.MODULE):
        return None
    by_kind = defaultdict(list)
    for each in members(view, release, module.defined_at, internal=not state.public):
        by_kind[each.kind].append(each)
    return {kind: by_kind[kind] for kind in (OpKind.MODULE, *OpKind) if kind in by_kind}


def _pins(view: View, op: Op, known: Parameters) -> dict[Pin, list[str]]:
    """Each with the parameters and targets that it gives."""
    lineage = op.project.lineage
    found = [(name, lifetime_of(lineage, known.known(name))) for name in view.parameter_names(op)]
    targets = sorted(view.target_names(op), key=version_key)
    found += [(name, view.target(op, name)) for name in targets]
    names = defaultdict(list)
    for name, lifetime in found:
        if specifier := lifetime and lifetime.specifier:
            names[pin(op.project, specifier)].append(name)
    return names


def _episodes(view: View, op: Op) -> list[Episode]:
    """Newest first, and in each the worst change first."""
    by_step: dict[ChangesInRelease, list[Change]] = defaultdict(list)
    for change in view.history(op):
        step = ChangesInRelease(change.from_release, change.to_release, view.evidence(change))
        by_step[step].append(change)
    alike: dict[object, Episode] = {}
    for step, changes in reversed(by_step.items()):
        changes.sort(key=lambda change: change.severity.rank)
        told = tuple((summary(each), each.severity, each.broken_call) for each in changes)
        alike.setdefault(told, Episode([], changes)).steps.append(step)
    return list(alike.values())


def _by_project(namesakes: list[Relative], listed: set[Op]) -> dict[str, list[Relative]]:
    grouped = defaultdict(list)
    for each in namesakes:
        if each.op not in listed:
            grouped[each.op.project.name].append(each)
    return dict(sorted(grouped.items()))
