"""Whether a schema is native to the backend, composed from others, or left to the CPU."""

from catalog.frameworks.pytorch import has_cpu_kernel, is_composite
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import OpKind
from catalog.model.ops.paths import short_name, without_overload
from catalog.model.releases.coverage import Fact
from catalog.query.lookups import ops_named
from catalog.query.ops import Op
from catalog.query.stack.layers import BACKEND, FRAMEWORK, PLUGIN
from catalog.query.stack.locating import Chosen, LayerLocator
from catalog.query.stack.steps import DeadEnd, Found, Route, Why


def route(
    locator: LayerLocator, path: str, above: Chosen, *, follow: bool = True
) -> tuple[Route | None, Release | None]:
    """Return the route, and the release of the backend that shows it.

    A structured op that the backend lacks goes the way of the `out=` overload that it calls.
    """
    backend, plugin, defined = (
        _place(locator, name, path, above) for name in (BACKEND, PLUGIN, FRAMEWORK)
    )
    if isinstance(backend, Found):
        return Route.NATIVE, backend.release
    if backend is None or backend.why is not Why.ABSENT or backend.release is None:
        return (Route.NATIVE, plugin.release) if isinstance(plugin, Found) else (None, None)
    if not isinstance(defined, Found):
        return None, None
    attributes = defined.definition.attributes or {}
    # An older reader gave no dispatch keys to a schema that delegates to another.
    if Fact.REGISTRATIONS in locator.view.state(defined.release, path).unsought:
        return None, None
    if is_composite(attributes):
        return Route.COMPOSED, backend.release
    if delegate := next(iter(defined.definition.calls or ()), None):
        return route(locator, delegate, above, follow=False) if follow else (None, None)
    if has_cpu_kernel(attributes) and not _may_delegate(locator, defined, backend.release):
        return Route.CPU_FALLBACK, backend.release
    return None, None


def writes_to_out(found: Found) -> bool:
    """Whether it is the overload that is called only with `out=`."""
    parameters = (p for each in found.definition.signatures or () for p in each.parameters)
    return any(each.mutated and not each.positional for each in parameters)


def _place(locator: LayerLocator, name: str, path: str, above: Chosen) -> Found | DeadEnd | None:
    project = locator.view.inventory.find(name)
    return locator.locate(Op(project, path), above) if project else None


def _may_delegate(locator: LayerLocator, defined: Found, backend: Release) -> bool:
    """Whether the backend has an `out=` overload, which an older reader did not link it to."""
    view, project = locator.view, defined.op.project
    base = without_overload(defined.op.path).removesuffix("_")
    if writes_to_out(defined):
        return False
    siblings = (
        Found(op, defined.release, definition)
        for op in ops_named(view, {project.name: project}, short_name(base), [OpKind.SCHEMA])
        if (definition := view.state(defined.release, op.path).definition)
    )
    return any(
        writes_to_out(each) and view.state(backend, each.op.path).definition for each in siblings
    )
