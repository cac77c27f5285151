"""For a path that a link names: the ops that it means, and the release in which to read each."""

from collections.abc import Collection, Mapping
from itertools import chain

from catalog.model.log.inventory import Project, Release
from catalog.model.ops.definition import Claim
from catalog.model.ops.paths import is_schema_path, parts, without_overload
from catalog.model.releases.presence import Presence
from catalog.model.releases.versions import pep440
from catalog.query import names
from catalog.query.calls import ops_at
from catalog.query.ops import Op
from catalog.query.stack.layers import expected_project, fact_behind
from catalog.query.stack.steps import DeadEnd, Found, Why
from catalog.query.view import View

Chosen = Mapping[str, Release]
"""By project."""


class LayerLocator:
    """Reads only the releases that it needs, so that a long history costs nothing."""

    def __init__(self, view: View, chosen: Chosen) -> None:
        self.view = view
        self.chosen = chosen

    def resolve(self, paths: Collection[str]) -> dict[str, list[Op]]:
        """In any project. A schema's name that is no op itself means its overloads."""
        found = ops_at(self.view, paths)
        bare = [p for p in paths if not found[p] and is_schema_path(p) and p == without_overload(p)]
        if bare:
            found |= names.resolve(self.view.loader, self.view.inventory.projects, bare)
        self.expect([op for ops in found.values() for op in ops])
        return found

    def expect(self, ops: Collection[Op]) -> None:
        self.view.expect_states(
            (self.chosen.get(op.project.name) or preferred(op.project)[0], op.path) for op in ops
        )

    def nearest(self, ops: list[Op], caller: Project) -> list[Op]:
        """A caller's own project comes first, then the usual one; else any that has the path."""
        for name in (caller.name, expected_project(ops[0].path) if ops else None):
            if own := [op for op in ops if op.project.name == name]:
                return own
        return ops

    def locate(self, op: Op, above: Chosen, *, anywhere: bool = False) -> Found | DeadEnd:
        """In the release that was chosen or used above, or else in the best that can tell.

        With `anywhere`, a release that lacks it is passed over as well.
        """
        name = op.project.name
        fixed = self.chosen.get(name) or above.get(name)
        releases = [fixed] if fixed else preferred(op.project)

        def tells(release: Release) -> bool:
            state = self.view.state(release, op.path)
            if state.definition:
                return state.definition.claim is not Claim.LISTED
            return not anywhere and self._why_missing(release, op.path) is Why.ABSENT

        lists_it = (each for each in releases if self.view.state(each, op.path).definition)
        release = next(chain(filter(tells, releases), lists_it), releases[0])
        state = self.view.state(release, op.path)
        if state.definition:
            return Found(op, release, state.definition)
        return DeadEnd(self._why_missing(release, op.path), name, release, self.view.lifetime(op))

    def lack(self, project_name: str | None, path: str, above: Chosen) -> DeadEnd:
        """Why a project has nothing to say of a path that it never stored."""
        project = self.view.inventory.find(project_name) if project_name else None
        if project is None:
            return DeadEnd(Why.NO_PROJECT if project_name else Why.NOT_COVERED, project_name)
        release = self.chosen.get(project.name) or above.get(project.name) or preferred(project)[0]
        return DeadEnd(self._why_missing(release, path), project.name, release)

    def _why_missing(self, release: Release, path: str) -> Why:
        """A source that only lists some kernels, or some public names, proves nothing else."""
        state = self.view.state(release, path)
        if state.presence is Presence.ABSENT and fact_behind(path) not in state.unsought:
            return Why.ABSENT
        named = any(each.coverage.rules.get(path) is False for each in release.snapshots)
        return Why.NOT_DEFINED if named and len(parts(path)) == 1 else Why.NOT_COVERED


def preferred(project: Project) -> list[Release]:
    """Newest first, and as for pip, pre-releases only after all the others."""
    return sorted(project.releases.values(), key=_is_prerelease, reverse=True)[::-1]


def _is_prerelease(release: Release) -> bool:
    version = pep440(release.version)
    return version is not None and version.is_prerelease
