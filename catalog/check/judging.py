"""Judging uses against the releases of one project."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from catalog.check import python_paths, schemas
from catalog.check.code.uses import Access, Reason
from catalog.check.outcome import Missing, Outcome, Refused, Unchecked, Works
from catalog.model.log.inventory import Project, Release
from catalog.model.ops.paths import is_schema_path, module_key
from catalog.model.releases.versions import project_name
from catalog.query.view import View


class Judge:
    def __init__(self, view: View, project: Project, imported: Collection[str]) -> None:
        self.view = view
        self.project = project
        self._outcomes: dict[tuple[Access, Release], Outcome] = {}
        releases = project.releases.values()
        view.expect_states((each, module_key(name)) for each in releases for name in imported)
        self._with_modules = {
            name
            for name in imported
            if any(view.state(each, module_key(name)).definition for each in releases)
        }
        self.packages = self._with_modules | {
            name for name in imported if project_name(name) == project.name
        }
        """Those of the imported top-level packages that are the project's."""

    def answers_for(self, access: Access) -> bool:
        if packet := schemas.packet_of(access):
            return schemas.defines(self.view, self.project, self._packets.get(packet, ()))
        return bool(access.names) and access.names[0] in self.packages

    def expect(self, accesses: Iterable[Access], releases: Collection[Release]) -> None:
        paths = {path for each in accesses for path in python_paths.paths_needed(each)}
        self.view.expect_states((release, path) for release in releases for path in paths)

    def outcome(self, access: Access, release: Release) -> Outcome:
        """A doubtful failure stands only if another release shows that the use can work."""
        outcome = self._at_face_value(access, release)
        match outcome:
            case Refused(definition, signature) if signature.documented:
                doubt = Unchecked(Reason.NO_SIGNATURE, definition)
            case Missing(path) if self._may_be_elsewhere(access, path):
                doubt = Unchecked(Reason.NOT_AN_OP)
            case _:
                return outcome
        return outcome if any(map(passes, self._everywhere(access))) else doubt

    def _may_be_elsewhere(self, access: Access, path: str) -> bool:
        if is_schema_path(path):
            return False
        return path.count(".") < access.guessed or access.names[0] not in self._with_modules

    def _everywhere(self, access: Access) -> Iterator[Outcome]:
        releases = self.project.releases.values()
        self.expect([access], releases)
        return (self._at_face_value(access, release) for release in releases)

    def _at_face_value(self, access: Access, release: Release) -> Outcome:
        if (access, release) not in self._outcomes:
            if schemas.packet_of(access):
                outcome = schemas.judge_schema(self.view, release, access, self._packets)
            elif access.names[:2] == schemas.DISPATCHER:
                outcome = Unchecked(Reason.NOT_AN_OP)
            else:
                outcome = python_paths.judge_path(self.view, release, access)
            self._outcomes[access, release] = outcome
        return self._outcomes[access, release]

    @cached_property
    def _packets(self) -> schemas.Packets:
        return schemas.list_packets(self.view, self.project)


def passes(outcome: Outcome) -> bool:
    """As far as the code shows its arguments."""
    return isinstance(outcome, Works) or (
        isinstance(outcome, Unchecked) and outcome.reason is Reason.UNPACKED
    )
