"""What becomes of each use once a release of each framework is fixed, and guards are evaluated."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from catalog.check import frameworks
from catalog.check.code.idioms import ENDINGS
from catalog.check.code.program import Located, Program
from catalog.check.code.terms import Mention, OwnModule, Unbound
from catalog.check.guards.attempts import catches
from catalog.check.guards.evaluating import Frame, GuardEvaluator
from catalog.check.guards.probes import Installation, Probes
from catalog.check.guards.reaching import Entrances, Level, Reaches
from catalog.check.guards.values import DOUBT, ORDINARY, GuardValue
from catalog.check.judging.judge import Judge, Judges
from catalog.check.judging.outcome import (
    AlreadyFailed,
    Broken,
    Foreign,
    Missing,
    Outcome,
    Refused,
    Unchecked,
    Works,
    definition_of,
    passes,
)
from catalog.check.meaning.resolving import Resolver
from catalog.check.meaning.things import Target
from catalog.check.meaning.uses import Access, Interpretation, SkipReason, Use, find_uses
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


class Ruling(NamedTuple):
    use: Use
    access: Access
    outcome: Outcome
    runs: Callable[[], bool] = lambda: False
    """Whether no guard stands before it, which is costly to tell."""


class Analysis:
    """What is known of a program whatever the release."""

    def __init__(self, program: Program, resolver: Resolver, judges: Judges) -> None:
        self.program, self.resolver, self.judges = program, resolver, judges
        self.uses = list(find_uses(program, resolver))
        self.uses_at: dict[Mention, list[Use]] = defaultdict(list)
        for use in self.uses:
            self.uses_at[use.mention].append(use)
        self.entrances = Entrances(program, resolver)
        self._shared = Frame()

    def evaluator(self, installation: Installation, build: str = "") -> GuardEvaluator:
        probes = Probes(installation, self.resolver, build)
        return GuardEvaluator(self.program, self.resolver, probes, self._shared)

    def evaluators(self, installation: Installation) -> list[GuardEvaluator]:
        return [self.evaluator(installation, build) for build in ("", _A_BUILD)]


class Scenario:
    """The program with a release of each of some projects."""

    def __init__(self, analysis: Analysis, choices: Mapping[Judge, Choice]) -> None:
        self._analysis, self._choices = analysis, choices
        self._evaluators = analysis.evaluators(self)

    @cached_property
    def _reaches(self) -> Reaches:
        return Reaches(self._analysis.entrances, self._evaluators)

    def rulings(self, uses: Sequence[Use]) -> list[Ruling]:
        rulings = map(self._ruling, paced(uses))
        return [each for each in rulings if not isinstance(each.outcome, Foreign)]

    def rejections(self, judge: Judge) -> Iterator[Located]:
        """Where a module raises, on being imported, because of the project's release."""
        others = {each: choice for each, choice in self._choices.items() if each is not judge}
        without = Scenario(self._analysis, others)
        for each in self._analysis.program.raises:
            name = each.term.name if isinstance(each.term, Unbound) else ""
            if isinstance(each.place.body, OwnModule) and name not in ENDINGS:
                reach = self._reaches[each.place]
                stands = reach.level is Level.RUNS and not reach.caught
                if stands and self._is_sure(each) and not without._is_sure(each):
                    yield each

    def _is_sure(self, raised: Located) -> bool:
        return all(each.passing(raised.place)[0] == (True, True) for each in self._evaluators)

    def _ruling(self, use: Use) -> Ruling:
        if len(use.readings) == 1 and not use.excuse:
            outcome = self._outcome(use.access)
            if passes(outcome) or isinstance(outcome, Foreign):
                return Ruling(use, use.access, outcome, lambda: self._behind_guards(use).runs())
        return self._behind_guards(use)

    def _behind_guards(self, use: Use) -> Ruling:
        reach = self._reaches[use.mention.place]
        levels = [self._made(each) for each in use.readings]
        readings = [each for each, level in zip(use.readings, levels, strict=True) if level]
        access, outcome = self._joint(readings or use.readings, use.access)
        if isinstance(outcome, Foreign):
            return Ruling(use, access, outcome)
        if use.excuse:
            return Ruling(use, access, Unchecked(use.excuse))
        level = min(reach.level, max(levels) if max(levels) < Level.INSISTED else Level.RUNS)
        caught = isinstance(outcome, Broken) and catches(reach.caught, _raised(access, outcome))
        if level is Level.RUNS and not caught:
            return Ruling(use, access, outcome, lambda: True)
        # What works needs no guard.
        if isinstance(outcome, Works):
            return Ruling(use, access, outcome)
        evaluated = caught or level is Level.NOT_RUN
        return Ruling(
            use, access, Unchecked(SkipReason.NOT_RUN if evaluated else SkipReason.GUARDED)
        )

    def _made(self, reading: Interpretation) -> Level:
        """What is built behind a guard is taken to be used behind one."""
        level = min((self._reaches[each].level for each in reading.made_at), default=Level.RUNS)
        is_built = reading.access and reading.access.owner
        return level if is_built or level is Level.NOT_RUN else Level.RUNS

    def _joint(self, readings: Sequence[Interpretation], first: Access) -> tuple[Access, Outcome]:
        """A use of one of several things works if all do, and breaks if all do."""
        found = [(each.access, self._outcome(each.access)) for each in readings if each.access]
        broken = [each for each in found if isinstance(each[1], Broken)]
        if broken and len(broken) < len(readings):
            return broken[0][0], Unchecked(SkipReason.AMBIGUOUS)
        unchecked = [each for each in found if isinstance(each[1], Unchecked)]
        return (broken or unchecked or found or [(first, Foreign())])[0]

    def _outcome(self, access: Access) -> Outcome:
        judge = self._analysis.judges.of(access)
        choice = self._choices.get(judge) if judge else None
        return (
            judge.outcome(access, choice.release)
            if judge and choice
            else Unchecked(SkipReason.UNKNOWN)
        )

    def version(self, package: str) -> str | None:
        for judge, (release, given) in self._choices.items():
            if package in judge.packages:
                return without_local(release.version) + "".join(given.partition("+")[1:])
        return None

    def has(self, target: Target) -> GuardValue:
        if target.names[1:] == () or target.names[1:] == ("__version__",):
            return GuardValue(True, True) if self.version(target.names[0]) else DOUBT
        match self._outcome(Access(target.names, owner=target.owner)):
            case Works():
                return GuardValue(True, True)
            case Missing() | AlreadyFailed():
                return GuardValue(False, True)
            case Foreign():
                return DOUBT if target.exact else ORDINARY
        return DOUBT

    def is_object(self, target: Target) -> bool:
        definition = definition_of(self._outcome(Access(target.names, owner=target.owner)))
        return definition is not None and definition.kind not in _VALUES

    def parameters(self, target: Target) -> Sequence[str] | None:
        names = target.names[:-1] if target.names[-1] == "__init__" else target.names
        definition = definition_of(self._outcome(Access(names, owner=target.owner)))
        match definition and definition.overloads(definition.first_role):
            case [signature] if not (signature.documented or target.is_instance):
                return [each.name for each in signature.parameters]
        return None

    def failure(self, mention: Mention) -> GuardValue | None:
        results = []
        for use in self._analysis.uses_at.get(mention, ()):
            access, outcome = self._joint(use.readings, use.access)
            if isinstance(outcome, Broken) and use.excuse in (None, SkipReason.SILENCED):
                return GuardValue(_raised(access, outcome), True)
            if not isinstance(outcome, Foreign):
                results.append(
                    GuardValue(frozenset(), True) if isinstance(outcome, Works) else DOUBT
                )
        return min(results, key=lambda each: each.known, default=None)


def _raised(access: Access, broken: Missing | Refused) -> frozenset[str]:
    """The exception's class and its bases."""
    if isinstance(broken, Refused):
        is_operator = is_schema_path(broken.definition.defined_at)
        # Compiled code reports a refused call in its own way.
        loosely = is_operator or broken.signature.documented
        return frozenset({"TypeError", "RuntimeError"} if loosely else {"TypeError"})
    if broken.removal:
        return frozenset({"RuntimeError", "NotImplementedError", "AttributeError", "ValueError"})
    if broken.path.count(".") < access.modules:
        return frozenset({"ModuleNotFoundError", "ImportError"})
    if access.names[:2] == frameworks.DISPATCHER:
        return frozenset({"AttributeError", "RuntimeError"})
    return frozenset({"ImportError" if access.modules else "AttributeError"})
