"""Judging uses against the releases of one project."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from catalog.check import frameworks
from catalog.check.judging import generated, python_paths, schemas
from catalog.check.judging.outcome import (
    AlreadyFailed,
    Foreign,
    Missing,
    Outcome,
    Refused,
    Unchecked,
    Works,
    is_there,
    passes,
)
from catalog.check.meaning.uses import Access, SkipReason
from catalog.model.log.inventory import Project, Release
from catalog.model.ops.binding import Fault, Refusal
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.paths import is_schema_path, module_key
from catalog.model.releases.presence import Presence
from catalog.model.releases.versions import project_name
from catalog.query.view import View
from catalog.runtime.pacing import pace


class Judge:
    def __init__(self, view: View, project: Project, imported: Collection[str]) -> None:
        self.view = view
        self.project = project
        self._at_first_sight: dict[tuple[Access, Release], Outcome] = {}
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
        plugins = frameworks.PLUGINS.intersection(imported) if "torch" in self.packages else ()
        self._has_unknown_plugin = any(view.inventory.find(each) is None for each in plugins)

    def answers_for(self, access: Access) -> bool:
        if packet := schemas.packet_of(access):
            return schemas.defines(self.view, self.project, self._packets.get(packet, ()))
        return access.names[0] in self.packages

    def ever_has(self, path: str) -> bool:
        releases = self.project.releases.values()
        self.view.expect_states((each, path) for each in releases)
        return any(self.view.state(each, path).definition for each in releases)

    def expect(self, accesses: Iterable[Access], releases: Collection[Release]) -> None:
        paths = {path for each in accesses for path in python_paths.paths_needed(each)}
        self.view.expect_states((release, path) for release in releases for path in paths)

    def outcome(self, access: Access, release: Release) -> Outcome:
        if (access, release) not in self._outcomes:
            pace()
            self._outcomes[access, release] = self._considered(access, release)
        return self._outcomes[access, release]

    def _considered(self, access: Access, release: Release) -> Outcome:
        """A doubtful failure stands only if another release shows that the use can work."""
        match outcome := self._at_face_value(access, release):
            case Refused():
                return self._refusal(access, release, outcome)
            case Works(Definition() as stub) if access.arguments and access.arguments.call.keywords:
                return self._stale_keyword(access, release, stub) or outcome
            case Missing(_, None) | Unchecked(SkipReason.UNKNOWN | SkipReason.NOT_AN_OP) if (
                access.owner
            ):
                return self._of_member(access, release, outcome)
            case Missing(path, None) if self._may_be_elsewhere(access, path):
                known = any(map(is_there, self._everywhere(access)))
                return outcome if known else Unchecked(SkipReason.NOT_AN_OP)
        return outcome

    def _refusal(self, access: Access, release: Release, refused: Refused) -> Outcome:
        definition, documented = refused.definition, refused.signature.documented
        takes = generated.second_opinion(access, refused, self._behind(definition, [release]))
        if takes:
            return Works(definition)
        # The code behind a method's `@overload`s often takes more than they list.
        overloaded = definition.kind is OpKind.METHOD and len(definition.signatures or ()) > 1
        certain = not (documented or overloaded or access.may_be_overridden)
        certain = certain or (takes is False and not access.annotated)
        # PyTorch's stubs catch up with its code, so a later one proves nothing.
        lags = takes is None and frameworks.schema_behind(definition)
        others = self._before(release) if lags else None
        if certain or any(map(passes, self._everywhere(access, others))):
            return refused
        return Unchecked(SkipReason.NO_SIGNATURE, definition)

    def _stale_keyword(self, access: Access, release: Release, stub: Definition) -> Refused | None:
        """A stub that is written by hand may keep a keyword that its operator has lost."""
        assert access.arguments
        known = generated.keywords_of(self._behind(stub, [release]))
        keywords = set(access.arguments.call.keywords) - known - frameworks.OTHER_KEYWORDS.keys()
        if known and (keywords := keywords - set(frameworks.ADDED_KEYWORDS)):
            earlier = self._behind(stub, self._before(release))
            if lost := sorted(keywords & generated.keywords_of(earlier)):
                ways = stub.signatures or ()
                way = min(ways, key=lambda way: any(e.name == lost[0] for e in way.parameters))
                return Refused(stub, way, Refusal(Fault.UNEXPECTED_KEYWORD, lost[0]))
        return None

    def _behind(self, stub: Definition, releases: Sequence[Release]) -> list[Definition]:
        """The schemas from which a compiled function is generated."""
        packet = frameworks.schema_behind(stub)
        paths = self._packets.get(packet, ()) if packet else ()
        places = [(release, path) for release in releases for path in paths]
        self.view.expect_states(places)
        found = (self.view.state(*place).definition for place in places)
        return [each for each in found if each and each.signatures]

    def _of_member(self, access: Access, release: Release, outcome: Outcome) -> Outcome:
        """An object has more than its class lists: what a subclass or any other code gave it."""
        owner = ".".join(access.names[: access.owner])
        if access.on_instance or self.ever_has(".".join(access.names[: access.owner + 1])):
            return outcome
        if not self.view.state(release, owner).definition:
            return AlreadyFailed()
        is_method = access.arguments is not None and len(access.names) == access.owner + 1
        if isinstance(outcome, Missing) and is_method and not self._has_unknown_plugin:
            dynamic = self.view.state(release, f"{owner}.__getattr__").presence
            if access.exact and dynamic is Presence.ABSENT:
                return outcome
        return outcome if access.through_super and not isinstance(outcome, Missing) else Foreign()

    def _may_be_elsewhere(self, access: Access, path: str) -> bool:
        if is_schema_path(path):
            return False
        unlisted = self._has_unknown_plugin or not self._with_modules
        if path.startswith("torch.") and frameworks.PLUGIN_WORD.search(path):
            return "torch" in self.packages
        return unlisted or path.count(".") < access.guessed

    def _before(self, release: Release) -> list[Release]:
        return [self.project.releases[e] for e in self.project.lineage.ancestors(release.version)]

    def _everywhere(self, access: Access, among: list[Release] | None = None) -> Iterator[Outcome]:
        releases = self.project.releases.values() if among is None else among
        self.expect([access], releases)
        return (self._at_face_value(access, release) for release in releases)

    def _at_face_value(self, access: Access, release: Release) -> Outcome:
        if (access, release) not in self._at_first_sight:
            if schemas.packet_of(access):
                outcome = schemas.judge_schema(self.view, release, access, self._packets)
            elif access.names[:2] == frameworks.DISPATCHER:
                outcome = Unchecked(SkipReason.NOT_AN_OP)
            else:
                outcome = python_paths.judge_path(self.view, release, access)
            self._at_first_sight[access, release] = outcome
        return self._at_first_sight[access, release]

    @cached_property
    def _packets(self) -> schemas.Packets:
        return schemas.list_packets(self.view, self.project)


class Judges:
    """Gives each use to its project."""

    def __init__(self, chosen: list[Judge], others: list[Judge]) -> None:
        """`others` are not being checked, but may own what a chosen project lacks."""
        self.chosen = chosen
        self._extending = {
            base: judge
            for judge in (*chosen, *others)
            for package, base in frameworks.EXTENDS.items()
            if judge.project.name == project_name(package)
        }
        self._found: dict[tuple[frameworks.Names, int], Judge | None] = {}

    def of(self, access: Access) -> Judge | None:
        key = access.names, access.owner
        if key not in self._found:
            judge = next((each for each in self.chosen if each.answers_for(access)), None)
            self._found[key] = judge and self._adder(access, judge)
        return self._found[key]

    def expect(self, accesses: Iterable[Access]) -> None:
        for access in accesses:
            if extension := self._extending.get(access.names[0]):
                releases = extension.project.releases.values()
                paths = python_paths.paths_needed(access)
                extension.view.expect_states((each, path) for path in paths for each in releases)

    def _adder(self, access: Access, judge: Judge) -> Judge | None:
        """What one project adds to another's namespace belongs to the one that adds it."""
        extension = self._extending.get(access.names[0])
        if extension and not schemas.packet_of(access):
            for length in range(max(access.owner + 1, 2), len(access.names) + 1):
                path = ".".join(access.names[:length])
                if extension.ever_has(path) and not judge.ever_has(path):
                    return extension if extension in self.chosen else None
        return judge
