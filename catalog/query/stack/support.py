"""Will an op run on a chip, in a dtype? The answer comes from the aclnn functions below it."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from catalog.frameworks.op_plugin import OLDER_INTERFACE
from catalog.frameworks.pytorch import has_slow_path
from catalog.model.log.inventory import Release
from catalog.model.ops import support
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.dtypes import dtype_name, is_floating
from catalog.model.ops.paths import is_schema_path
from catalog.model.releases.comparable import BUILT_KINDS
from catalog.model.releases.presence import Presence
from catalog.model.releases.versions import version_key
from catalog.query.ops import Op
from catalog.query.stack.descending import Descent
from catalog.query.stack.layers import BACKEND
from catalog.query.stack.locating import Chosen, LayerLocator, preferred
from catalog.query.stack.pairing import matched
from catalog.query.stack.routes import writes_to_out
from catalog.query.stack.steps import Found, Route, Step
from catalog.query.view import View

AS_PRESENCE = {True: Presence.PRESENT, False: Presence.ABSENT, None: Presence.UNKNOWN}


class Extent(StrEnum):
    EVERY = "EVERY"
    SOME = "SOME"
    """Another way down takes it, or is not known to refuse it."""


class Refusal(NamedTuple):
    extent: Extent
    refusing: tuple[Found, ...]
    """The source: the aclnn functions that refuse it, each in the release that was read."""
    taking: tuple[Found, ...]
    """Those that are known to take it."""
    mended_in: Release | None
    """The first later release in which all that refuse it take it."""
    listed_in: Release | None
    """For a chip: the last earlier release whose docs list it, which puts a loss in doubt."""


class Support(NamedTuple):
    route: Route | None
    """None where it is not known."""
    schemas: tuple[Step, ...]
    """Those that the op may call, each with its own route."""
    primitives: bool
    """It is a framework's primitive, or calls one."""
    implemented_in: Release | None
    """For a fallback: the first later release of the backend in which it is native."""
    chip: Refusal | None
    """None where no source refuses it, which is not to say that one takes it."""
    dtype: Refusal | None
    stated: bool
    """A source says whether it runs on the chip, and in the dtype if one was given."""


def op_support(
    view: View, ops: Sequence[Op], chosen: Chosen, chip: str, dtype: str | None = None
) -> Support:
    """Return how a function, a layer or the overloads of a schema run on a chip.

    `dtype` is the model's. It is not held against an op that makes a tensor from none, nor a
    floating one against an op that is only for integers.
    """
    top = Step("", beyond=tuple(way_down(view, op, chosen) for op in ops))
    schemas, route, ways = list(_schemas(top)), route_of(top), ways_down(top)
    if any(has_slow_path(each.path) for each in schemas):
        ways.append(None)
    attributes = [found.definition.attributes or {} for step in top.walk() for found in step.found]
    # Without aclnn it may run on chips that no function is for.
    bypasses = [None] if any(each.get(OLDER_INTERFACE) for each in attributes) else []
    held = dtype_name(dtype) if dtype and all(map(_has_tensor_input, schemas)) else None
    on_chip = [_verdict(way and way.definition, chip, None) for way in ways]
    refused = _refusal(view, ways, chip, held) if held else None
    stated = any(each is not None for each in on_chip)
    if dtype:
        stated = bool(held and (refused or taken(ways, held, chip) is not None))
    return Support(
        route,
        tuple(schemas),
        any(each.definition.kind is OpKind.PRIMITIVE for step in top.walk() for each in step.found),
        _implemented_in(view, schemas, chosen) if route is Route.CPU_FALLBACK else None,
        _refusal(view, [*_without_variants(ways, on_chip), *bypasses], chip, None),
        refused,
        stated,
    )


def way_down(view: View, op: Op, chosen: Chosen) -> Step:
    """Return the steps from an op to its aclnn functions."""
    return Descent(LayerLocator(view, chosen), to_kernels=False).start(op)


def ways_down(top: Step) -> list[Found | None]:
    """Return each aclnn function that it may call, and a None if some way is not known."""
    return list({way and way.op: way for way in _ways(top)}.values())


def taken(
    ways: Sequence[Found | None], dtype: str, chip: str, parameter: str | None = None
) -> bool | None:
    """Return True if some way takes it, and False if every way refuses it."""
    name = dtype_name(dtype)
    verdicts = (way and support.takes(way.definition, name, chip, parameter) for way in ways)
    return support.any_of(verdicts) if ways else None


def op_takes(
    view: View, op: Op, release: Release, dtype: str, chip: str, parameter: str | None = None
) -> bool | None:
    """Return whether an op of any layer takes a dtype, with the releases that go with its own."""
    state = view.state(release, op.path)
    if state.definition is None:
        return False if state.presence is Presence.ABSENT else None
    if state.definition.kind in BUILT_KINDS:
        return support.takes(state.definition, dtype_name(dtype), chip, parameter)
    chosen = matched(view.inventory, {release.project: release}).chosen
    return taken(ways_down(way_down(view, op, chosen)), dtype, chip, parameter)


def _usual(steps: Sequence[Step]) -> Sequence[Step]:
    """Leave out the `out=` overloads beside others, since few calls reach them."""
    usual = [each for each in steps if not (each.found and writes_to_out(each.found[0]))]
    return usual or steps


def _ways(step: Step) -> Iterator[Found | None]:
    if step.found and step.found[-1].definition.kind is OpKind.C_API:
        yield step.found[-1]
    elif step.beyond:
        for each in _usual(step.beyond):
            yield from _ways(each)
    else:
        yield None


def _schemas(step: Step) -> Iterator[Step]:
    if is_schema_path(step.path):
        yield step
    else:
        for each in _usual(step.beyond):
            yield from _schemas(each)


def route_of(top: Step) -> Route | None:
    """Return the route. Which overload a call reaches is not known: a fallback is that of all."""
    routes = {each.route for each in _schemas(top)}
    if Route.NATIVE in routes or any(ways_down(top)):
        return Route.NATIVE
    return routes.pop() if len(routes) == 1 else None


def _has_tensor_input(schema: Step) -> bool:
    signatures = (each for found in schema.found[:1] for each in found.definition.signatures or ())
    return any(
        "Tensor" in (p.type or "") and p.positional for s in signatures for p in s.parameters
    )


def _without_variants(
    ways: Sequence[Found | None], on_chip: Sequence[bool | None]
) -> list[Found | None]:
    """Leave out `aclnnAddV3` where it is for other chips and `aclnnAdd` is for this one."""
    pairs = list(zip(ways, on_chip, strict=True))
    stems = tuple(re.sub(r"V\d+$", "", way.op.path) for way, runs in pairs if way and runs)
    return [way for way, runs in pairs if not (way and not runs and way.op.path.startswith(stems))]


def _later(view: View, release: Release) -> list[Release]:
    releases = view.inventory.project(release.project).releases.values()
    return [each for each in releases if version_key(each.version) > version_key(release.version)]


def _implemented_in(view: View, schemas: Sequence[Step], chosen: Chosen) -> Release | None:
    used = chosen.get(BACKEND) or preferred(view.inventory.project(BACKEND))[0]
    for release in _later(view, used):
        if all(view.state(release, each.path).definition for each in schemas):
            return release
    return None


def _verdict(function: Definition | None, chip: str, dtype: str | None) -> bool | None:
    if function is None or dtype is None:
        return support.runs_on(function, chip) if function else None
    inputs = support.data_parameters(function, chip)
    stated = [each for each in support.parameters_on(function, chip) if each.parameter in inputs]
    applies = not is_floating(dtype) or any(is_floating(d) for each in stated for d in each.dtypes)
    return support.takes(function, dtype, chip) if applies else None


def _refusal(
    view: View, ways: Sequence[Found | None], chip: str, dtype: str | None
) -> Refusal | None:
    if dtype:  # Those that are not for the chip are no way down on it.
        ways = [way for way in ways if _verdict(way and way.definition, chip, None) is not False]
    known = [(way, _verdict(way.definition, chip, dtype)) for way in ways if way]
    refusing = tuple(way for way, verdict in known if verdict is False)
    if not refusing:
        return None
    mending = (
        release
        for release in _later(view, refusing[0].release)
        if all(_verdict(view.state(release, w.op.path).definition, chip, dtype) for w in refusing)
    )
    # CANN's docs have dropped chips on which a function still runs.
    project = view.inventory.project(refusing[0].release.project)
    earlier = map(project.release, project.lineage.ancestors(refusing[0].release.version))
    listing = (
        release
        for release in (() if dtype else earlier)
        if any(_verdict(view.state(release, w.op.path).definition, chip, None) for w in refusing)
    )
    listed_in = next(listing, None)
    return Refusal(
        Extent.EVERY if len(refusing) == len(ways) and not listed_in else Extent.SOME,
        refusing,
        tuple(way for way, verdict in known if verdict),
        next(mending, None),
        listed_in,
    )
