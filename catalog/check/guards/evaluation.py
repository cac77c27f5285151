"""What the parts of the evaluator ask of it."""

from collections.abc import Sequence
from typing import Protocol

from catalog.check.code.terms import Place, Term
from catalog.check.guards.probes import Probes
from catalog.check.guards.values import GuardValue
from catalog.check.meaning.resolving import Resolver


class Evaluation(Protocol):
    probes: Probes
    resolver: Resolver

    def value(self, term: Term) -> GuardValue: ...

    def truth_of(self, value: GuardValue) -> GuardValue: ...

    def passing(self, place: Place) -> tuple[GuardValue, Place | None]: ...

    def called(
        self, function: GuardValue, given: Sequence[GuardValue], named: dict[str, GuardValue]
    ) -> GuardValue: ...
