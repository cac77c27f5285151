"""What the parts of the evaluator ask of it."""

from collections.abc import Sequence
from typing import Protocol

from catalog.check.code.terms import Place, Term
from catalog.check.guards.probes import Probes
from catalog.check.guards.values import Value
from catalog.check.meaning.resolving import Resolver


class Evaluation(Protocol):
    probes: Probes
    resolver: Resolver

    def value(self, term: Term) -> Value: ...

    def truth_of(self, value: Value) -> Value: ...

    def passing(self, place: Place) -> tuple[Value, Place | None]: ...

    def called(self, function: Value, given: Sequence[Value], named: dict[str, Value]) -> Value: ...
