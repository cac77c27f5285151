"""What becomes of each use once a release of each framework is fixed, and guards are evaluated."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from catalog.check.code.codebase import Codebase, Located
from catalog.check.code.idioms import ENDINGS
from catalog.check.code.terms import Mention, OwnModule, Unbound
from catalog.check.findings.owners import Owners
from catalog.check.guards.attempts import catches
from catalog.check.guards.evaluator import GuardEvaluator
from catalog.check.guards.probes import Installation, Probes
from catalog.check.guards.reachability import EntryPoints, Level, Reachability
from catalog.check.guards.values import UNKNOWN, UNKNOWN_GUARD, GuardValue
from catalog.check.meaning.resolving import Resolver
from catalog.check.meaning.uses import Interpretation, Use, find_uses
from catalog.compat.compatibility import Compatibility
from catalog.compat.outcome import (
    AlreadyFailed,
    Broken,
    Foreign,
    Missing,
    Outcome,
    Refused,
    SkipReason,
    Unknown,
    Works,
    definition_of,
    passes,
)
from catalog.compat.reference import Reference
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import OpKind
from catalog.model.ops.paths import is_schema_path
from catalog.model.releases.versions import without_local
from catalog.runtime.pacing import paced

_A_BUILD = "+cpu"
_VALUES = (OpKind.CONSTANT, OpKind.PROPERTY, OpKind.NAME)


class Choice(NamedTuple):
    release: Release
    version: str
    """As the user gave it, which may name a build."""


class UseResult(NamedTuple):
    use: Use
    ref: Reference
    outcome: Outcome
    runs: Callable[[], bool] = lambda: False
    """Whether no guard stands before it, which is costly to tell."""


class Analysis:
    """What is known of the code whatever the release."""

    def __init__(self, codebase: Codebase, resolver: Resolver, owners: Owners) -> None:
        self.codebase, self.resolver, self.owners = codebase, resolver, owners
        self.uses = list(find_uses(codebase, resolver))
        self.uses_at: dict[Mention, list[Use]] = defaultdict(list)
        for use in self.uses:
            self.uses_at[use.mention].append(use)
        self.entry_points = EntryPoints(codebase, resolver)

    def evaluators(self, installation: Installation) -> list[GuardEvaluator]:
        """Return one for each build of a release: with no local version, and with one."""
        builds = (Probes(installation, self.resolver, build) for build in ("", _A_BUILD))
        return [GuardEvaluator(self.codebase, self.resolver, probes) for probes in builds]


class Scenario:
    """The code with a release of each of some projects."""

    def __init__(self, analysis: Analysis, choices: Mapping[Compatibility, Choice]) -> None:
        self._analysis, self._choices = analysis, choices
        self._evaluators = analysis.evaluators(self)

    @cached_property
    def _reachability(self) -> Reachability:
        return Reachability(self._analysis.entry_points, self._evaluators)

    def results(self, uses: Sequence[Use]) -> list[UseResult]:
        results = map(self._result, paced(uses))
        return [each for each in results if not isinstance(each.outcome, Foreign)]

    def rejections(self, compat: Compatibility) -> Iterator[Located]:
        """Yield where a module raises, on being imported, because of the project's release."""
        others = {each: choice for each, choice in self._choices.items() if each is not compat}
        without = Scenario(self._analysis, others)
        for each in self._analysis.codebase.raises:
            name = each.term.name if isinstance(each.term, Unbound) else ""
            if isinstance(each.place.body, OwnModule) and name not in ENDINGS:
                reach = self._reachability[each.place]
                stands = reach.level is Level.RUNS and not reach.caught
                if stands and self._is_sure(each) and not without._is_sure(each):
                    yield each

    def _is_sure(self, raised: Located) -> bool:
        return all(each.passing(raised.place)[0] == (True, True) for each in self._evaluators)

    def _result(self, use: Use) -> UseResult:
        if len(use.readings) == 1 and not use.skip:
            outcome = self._outcome(use.ref)
            if passes(outcome) or isinstance(outcome, Foreign):
                return UseResult(use, use.ref, outcome, lambda: self._behind_guards(use).runs())
        return self._behind_guards(use)

    def _behind_guards(self, use: Use) -> UseResult:
        reach = self._reachability[use.mention.place]
        levels = [self._made(each) for each in use.readings]
        readings = [each for each, level in zip(use.readings, levels, strict=True) if level]
        ref, outcome = self._joint(readings or use.readings, use.ref)
        if isinstance(outcome, Foreign):
            return UseResult(use, ref, outcome)
        if use.skip:
            return UseResult(use, ref, Unknown(use.skip))
        level = min(reach.level, max(levels) if max(levels) < Level.INSISTED else Level.RUNS)
        caught = isinstance(outcome, Broken) and catches(reach.caught, _raised(ref, outcome))
        if level is Level.RUNS and not caught:
            return UseResult(use, ref, outcome, lambda: True)
        # What works needs no guard.
        if isinstance(outcome, Works):
            return UseResult(use, ref, outcome)
        evaluated = caught or level is Level.NOT_RUN
        return UseResult(use, ref, Unknown(SkipReason.NOT_RUN if evaluated else SkipReason.GUARDED))

    def _made(self, reading: Interpretation) -> Level:
        """Return whether the value was made. What is built behind a guard is used behind one."""
        level = min(
            (self._reachability[each].level for each in reading.made_at), default=Level.RUNS
        )
        is_built = reading.ref and reading.ref.owner
        return level if is_built or level is Level.NOT_RUN else Level.RUNS

    def _joint(
        self, readings: Sequence[Interpretation], first: Reference
    ) -> tuple[Reference, Outcome]:
        """Combine the meanings of one use: it works if all do, and breaks if all do."""
        found = [(each.ref, self._outcome(each.ref)) for each in readings if each.ref]
        broken = [each for each in found if isinstance(each[1], Broken)]
        if broken and len(broken) < len(readings):
            return broken[0][0], Unknown(SkipReason.AMBIGUOUS)
        unchecked = [each for each in found if isinstance(each[1], Unknown)]
        return (broken or unchecked or found or [(first, Foreign())])[0]

    def _outcome(self, ref: Reference) -> Outcome:
        compat = self._analysis.owners.of(ref)
        choice = self._choices.get(compat) if compat else None
        return (
            compat.outcome(ref, choice.release)
            if compat and choice
            else Unknown(SkipReason.UNKNOWN)
        )

    def version(self, package: str) -> str | None:
        for compat, (release, given) in self._choices.items():
            if package in compat.packages:
                return without_local(release.version) + "".join(given.partition("+")[1:])
        return None

    def has(self, ref: Reference) -> GuardValue:
        if ref.names[1:] == () or ref.names[1:] == ("__version__",):
            return GuardValue(True, True) if self.version(ref.names[0]) else UNKNOWN_GUARD
        match self._outcome(Reference(ref.names, owner=ref.owner)):
            case Works():
                return GuardValue(True, True)
            case Missing() | AlreadyFailed():
                return GuardValue(False, True)
            case Foreign():
                return UNKNOWN_GUARD if ref.exact else UNKNOWN
        # On an object, a name that no release knows is the user's own setting.
        is_own = ref.owner and not self._analysis.resolver.results.is_known_name(ref.names[-1])
        return UNKNOWN if is_own else UNKNOWN_GUARD

    def is_object(self, ref: Reference) -> bool:
        definition = definition_of(self._outcome(Reference(ref.names, owner=ref.owner)))
        return definition is not None and definition.kind not in _VALUES

    def parameters(self, ref: Reference) -> Sequence[str] | None:
        names = ref.names[:-1] if ref.names[-1] == "__init__" else ref.names
        definition = definition_of(self._outcome(Reference(names, owner=ref.owner)))
        match definition and definition.overloads(definition.first_role):
            case [signature] if not (signature.documented or ref.is_instance):
                return [each.name for each in signature.parameters]
        return None

    def failure(self, mention: Mention) -> GuardValue | None:
        results = []
        for use in self._analysis.uses_at.get(mention, ()):
            ref, outcome = self._joint(use.readings, use.ref)
            if isinstance(outcome, Broken) and use.skip in (None, SkipReason.SILENCED):
                return GuardValue(_raised(ref, outcome), True)
            if not isinstance(outcome, Foreign):
                results.append(
                    GuardValue(frozenset(), True) if isinstance(outcome, Works) else UNKNOWN_GUARD
                )
        return min(results, key=lambda each: each.known, default=None)


def _raised(ref: Reference, broken: Missing | Refused) -> frozenset[str]:
    """Return the names of the exception that a broken use raises, and of its bases."""
    if isinstance(broken, Refused):
        is_operator = is_schema_path(broken.definition.defined_at)
        # Compiled code reports a refused call in its own way.
        loosely = is_operator or broken.signature.documented
        return frozenset({"TypeError", "RuntimeError"} if loosely else {"TypeError"})
    if broken.only_raises:
        return frozenset({"RuntimeError", "NotImplementedError", "AttributeError", "ValueError"})
    if broken.path.count(".") < ref.modules:
        return frozenset({"ModuleNotFoundError", "ImportError"})
    if ref.dispatched:
        return frozenset({"AttributeError", "RuntimeError"})
    return frozenset({"ImportError" if ref.modules else "AttributeError"})
