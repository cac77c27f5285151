"""Whether a use works on a release of one project, with all its releases as evidence."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache

from catalog.compat.operators import Operators
from catalog.compat.outcome import (
    AlreadyFailed,
    Foreign,
    Missing,
    Outcome,
    Refused,
    SkipReason,
    Unknown,
    Works,
    is_there,
    passes,
)
from catalog.compat.overrides import override_outcome, refuses_every_call
from catalog.compat.paths import path_outcome, paths_needed
from catalog.compat.reference import Reference
from catalog.compat.stubs import Stub
from catalog.frameworks import framework_of
from catalog.model.log.inventory import Project, Release
from catalog.model.ops.binding import Fault, Refusal
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.generated import generated_from
from catalog.model.ops.paths import is_schema_path, module_key
from catalog.model.releases.presence import Presence
from catalog.model.releases.versions import project_name
from catalog.query.view import View
from catalog.runtime.pacing import pace


class Compatibility:
    def __init__(self, view: View, project: Project, imported: Collection[str]) -> None:
        """`imported` are the top-level packages that the code in question imports."""
        self.view, self.project = view, project
        self.operators = Operators(view, project)
        self.outcome = cache(self._outcome)
        self._in_one_release = cache(self._by_release_alone)
        releases = project.releases.values()
        view.expect_states((each, module_key(name)) for each in releases for name in imported)
        self._with_modules = {name for name in imported if self.ever_has(module_key(name))}
        own = {name for name in imported if project_name(name) == project.name}
        self.packages = self._with_modules | own
        """Those of the imported packages that are the project's."""
        plugins = {e for name in self.packages for e in framework_of(name).plugins if e in imported}
        self._has_unknown_plugin = any(view.inventory.find(each) is None for each in plugins)

    def answers_for(self, ref: Reference) -> bool:
        return self.operators.defines(ref.packet) if ref.packet else ref.names[0] in self.packages

    def ever_has(self, path: str) -> bool:
        releases = self.project.releases.values()
        self.view.expect_states((each, path) for each in releases)
        return any(self.view.state(each, path).definition for each in releases)

    def expect(self, refs: Iterable[Reference], releases: Collection[Release] = ()) -> None:
        """Have the states that these uses need loaded together, by default in every release."""
        paths = {path for each in refs for path in paths_needed(each)}
        releases = releases or self.project.releases.values()
        self.view.expect_states((release, path) for release in releases for path in paths)

    def _outcome(self, ref: Reference, release: Release) -> Outcome:
        """Check a use. A doubtful failure stands only if another release shows that it can work."""
        pace()
        match outcome := self._in_one_release(ref, release):
            case Refused(method) if ref.override:
                # A call that it never took may be on a way that this subclass does not go.
                ever = any(map(passes, self._in_each(ref, self.project.releases.values())))
                stands = ever or refuses_every_call(ref, method)
                return outcome if stands else Unknown(SkipReason.NO_SIGNATURE, method)
            case Refused():
                return self._refusal(ref, release, outcome)
            case Works(Definition(signatures=ways) as stub) if ref.arguments and ways:
                if lost := Stub(self.operators, release, stub).lost_keyword(ref.arguments):
                    way = min(ways, key=lambda way: any(e.name == lost for e in way.parameters))
                    return Refused(stub, way, Refusal(Fault.UNEXPECTED_KEYWORD, lost))
            case Missing(_, None) | Unknown(SkipReason.UNKNOWN | SkipReason.NOT_AN_OP) if ref.owner:
                return self._of_member(ref, release, outcome)
            case Missing(path, None) if self._may_be_elsewhere(ref, path):
                known = any(map(is_there, self._in_each(ref, self.project.releases.values())))
                return outcome if known else Unknown(SkipReason.NOT_AN_OP)
        return outcome

    def _refusal(self, ref: Reference, release: Release, refused: Refused) -> Outcome:
        assert ref.arguments
        definition, documented = refused.definition, refused.signature.documented
        stub = Stub(self.operators, release, definition)
        if stub.schemas_take(ref.arguments, on_instance=bool(ref.owner)):
            return Works(definition)
        confirmed = stub.confirms(refused, ref.arguments, on_instance=bool(ref.owner))
        # The code behind a method's `@overload`s often takes more than they list.
        overloaded = definition.kind is OpKind.METHOD and len(definition.signatures or ()) > 1
        certain = not (documented or overloaded or ref.may_be_overridden)
        # A generated function's stub catches up with its code, so a later one proves nothing.
        lags = generated_from(definition) and not confirmed
        others = self.operators.before(release) if lags else self.project.releases.values()
        if certain or (confirmed and not ref.annotated):
            return refused
        works = any(map(passes, self._in_each(ref, others)))
        return refused if works else Unknown(SkipReason.NO_SIGNATURE, definition)

    def _of_member(self, ref: Reference, release: Release, outcome: Outcome) -> Outcome:
        """Check a member that the class lacks, which a subclass or other code may have added."""
        owner = ".".join(ref.names[: ref.owner])
        if ref.is_instance or self.ever_has(".".join(ref.names[: ref.owner + 1])):
            return outcome
        if not self.view.state(release, owner).definition:
            return AlreadyFailed()
        is_method = ref.arguments is not None and len(ref.names) == ref.owner + 1
        if isinstance(outcome, Missing) and is_method and not self._has_unknown_plugin:
            dynamic = self.view.state(release, f"{owner}.__getattr__").presence
            if ref.exact and dynamic is Presence.ABSENT:
                return outcome
        return outcome if ref.through_super and not isinstance(outcome, Missing) else Foreign()

    def _may_be_elsewhere(self, ref: Reference, path: str) -> bool:
        if is_schema_path(path):
            return False
        if ref.framework.plugin_words.search(path):
            return ref.names[0] in self.packages
        return self._has_unknown_plugin or not self._with_modules or path.count(".") < ref.guessed

    def _in_each(self, ref: Reference, releases: Collection[Release]) -> Iterator[Outcome]:
        self.expect([ref], releases)
        return (self._in_one_release(ref, release) for release in releases)

    def _by_release_alone(self, ref: Reference, release: Release) -> Outcome:
        if ref.override:
            return override_outcome(ref, self.view.state(release, ref.path).definition)
        if ref.packet:
            return self.operators.outcome(ref, release)
        if ref.dispatched:
            return Unknown(SkipReason.NOT_AN_OP)
        return path_outcome(self.view, release, ref)
