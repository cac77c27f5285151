"""Version tests that have the same outcome on every release that a requirement admits."""

import ast
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache

from catalog.check.code.codebase import Located
from catalog.check.code.terms import Binding, Called, Constant, Hinted, Operation, Term, Variable
from catalog.check.guards.evaluator import GuardEvaluator
from catalog.check.guards.probes import Installation
from catalog.check.guards.values import UNKNOWN_GUARD, GuardValue
from catalog.compat.reference import Reference
from catalog.model.releases.versions import pep440

_EXTREMES = ("0.0.1", "999.99.9")


class _Hypothetical:
    """A release of which only the version is known."""

    def __init__(self, packages: Collection[str], version: str) -> None:
        self._packages, self._version = packages, version

    def version(self, package: str) -> str | None:
        return self._version if package in self._packages else None

    def has(self, ref: Reference) -> GuardValue:
        return GuardValue(True, True) if ref.path in self._packages else UNKNOWN_GUARD

    def is_object(self, ref: Reference) -> bool:
        return ref.path in self._packages

    def parameters(self, ref: Reference) -> None:
        return None

    def failure(self, mention: object) -> None:
        return None


def dead_guards(
    tests: Iterable[Located],
    evaluators: Callable[[Installation], Sequence[GuardEvaluator]],
    packages: Collection[str],
    versions: Sequence[str],
    admits: Callable[[str], bool],
) -> Iterator[tuple[Located, bool]]:
    """A test may tell apart releases that are not among `versions`, so those it names are tried."""
    on = cache(lambda version: evaluators(_Hypothetical(packages, version)))

    def outcomes(term: Term, among: Iterable[str]) -> set[object]:
        values = (each.value(term) for version in among for each in on(version))
        return {each.data if isinstance(each.data, bool) else None for each in values}

    for test in tests:
        if on(versions[0])[0].value(test.term).by_release:
            named = [*_EXTREMES, *_versions_named(test.term)]
            admitted = outcomes(test.term, [*versions, *filter(admits, named)])
            if admitted in ({True}, {False}) and outcomes(test.term, named) - {None} - admitted:
                yield test, True in admitted


def _versions_named(term: Term, depth: int = 0) -> Iterator[str]:
    parts: Sequence[Term] = ()
    match term:
        case Constant(str(text)):
            yield from _around(text.lstrip("<>=!~ ").rstrip("."))
        case Operation(ast.Tuple, parts) | Called(_, parts) if parts and all(
            isinstance(each, Constant) and isinstance(each.value, int) for each in parts
        ):
            yield from _around(".".join(str(getattr(each, "value", 0)) for each in parts))
        case Constant(int(number)):
            yield from (f"{major}.{number}.0" for major in range(4) if 0 <= number < 1000)
        case Operation(_, parts) | Called(_, parts):
            pass
        case Variable([Binding(inner)]) | Hinted(inner):
            parts = [inner]
    for part in parts[:8] if depth < 4 else ():
        yield from _versions_named(part, depth + 1)


def _around(text: str) -> Iterator[str]:
    if version := pep440(text[:40]):
        major, minor, micro = version.major, version.minor, version.micro
        yield from (f"{major}.{minor}.{micro}", f"{major}.{minor}.{micro + 1}")
