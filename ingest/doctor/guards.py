"""Which lines of some files run in this environment, and which of their uses then fail."""

import ast
import os
import platform
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cache

from catalog.check.code.codebase import Codebase
from catalog.check.code.terms import (
    Branch,
    Catching,
    Either,
    Mention,
    OwnFunction,
    OwnModule,
    Place,
)
from catalog.check.findings.owners import Owners
from catalog.check.findings.scenario import Analysis, Choice, Scenario
from catalog.check.guards.attempts import IMPORT_ERRORS
from catalog.check.guards.evaluator import GuardEvaluator
from catalog.check.guards.library import Record
from catalog.check.guards.probes import Installation, Probes
from catalog.check.guards.reachability import EntryPoints, Level
from catalog.check.guards.values import UNKNOWN_GUARD, GuardValue
from catalog.check.meaning.resolving import Resolver
from catalog.check.meaning.symbols import only
from catalog.compat.reference import Reference
from ingest.doctor.installed import Installed, top_level
from ingest.doctor.scanning import read_sources, written_path

_BATCH_BYTES = 1_500_000
_TESTING_LINE = re.compile(rb"(?m)^[ \t]*(?:if|elif|assert|and|or|not)\b.*| if .* else ")
_ASSIGNMENT = re.compile(rb"(?m)^[ \t]*(\w+) ?(?::[^=\n]*)?=(.*)")
_ALIAS = re.compile(rb"\b(\w+) as (\w+)")
_WORD = re.compile(rb"\w+")
_DEEPEST_HELPER = 3
_OF_THE_PLATFORM = frozenset({"platform", "sysconfig"})


class Timing(Enum):
    IMPORT = auto()
    """It runs whenever its module is imported."""
    CALL = auto()
    """It runs when its function is called, as far as any guard shows."""


def scenarios(installed: Installed, paths: Iterable[str]) -> Iterator["InstalledScenario"]:
    """Yield those that cover the files, a few files of one package at a time."""
    by_package: dict[str, list[str]] = defaultdict(list)
    for path in sorted(paths):
        by_package[top_level(path)].append(path)
    for own in by_package.values():
        for batch in installed.batches(own, _BATCH_BYTES):
            yield InstalledScenario(installed, batch)


class InstalledScenario(Scenario):
    def __init__(self, installed: Installed, paths: Sequence[str]) -> None:
        self.paths, self._installed = frozenset(paths), installed
        sources = [installed.source(each) for each in sorted(_with_helpers(installed, paths))]
        codebase, resolver = read_sources(sources)
        packages = sorted(resolver.results.packages & installed.packages.keys())
        choices = {}
        for package in packages:
            release = installed.view.releases[package]
            choices[installed.compatibility(package)] = Choice(release, release.version)
        self.analysis = _Analysis(codebase, resolver, Owners(list(choices), choices), installed)
        super().__init__(self.analysis, choices)
        self._certain: dict[Place, tuple[bool, int]] = {}
        self._called: set[OwnFunction] = set()
        self._defers = cache(self._deferring)
        self._follow_calls()

    def timing(self, place: Place) -> Timing | None:
        """Return None for a place that does not run, may not, or has its failure handled."""
        if self._runs_on_import(place):
            return Timing.IMPORT
        if isinstance(place.body, OwnModule):
            return None
        reach = self._reachability[place]
        return Timing.CALL if reach.level is Level.RUNS and not reach.caught else None

    def is_sure(self, place: Place) -> bool:
        """Return whether importing the module leads there, whatever may be caught on the way."""
        is_entered = isinstance(place.body, OwnModule) or place.body in self._called
        return is_entered and place.folded(self._certain, (True, 0), self._after)[0]

    def failure(self, mention: Mention) -> GuardValue | None:
        package = next(iter(written_path(mention.term)), "") if mention.modules else ""
        if package in sys.stdlib_module_names:
            return UNKNOWN_GUARD  # Such as `fcntl`, which not every platform has.
        if package and package not in self._installed.packages:
            complete = self._installed.environment.folders.complete
            return GuardValue(IMPORT_ERRORS, True) if complete else UNKNOWN_GUARD
        return super().failure(mention)

    def _runs_on_import(self, place: Place) -> bool:
        return self.is_sure(place) and not self._certain[place][1]

    def _after(self, before: tuple[bool, int], place: Place) -> tuple[bool, int]:
        """Return whether the place is sure to be reached, and how many handlers are around it."""
        sure, handlers = before
        match place.step:
            case Catching(exceptions):
                return sure, handlers + (1 if exceptions else -1)
            case step if sure:
                truth = self._evaluators[0].step(step).data
                # Where the other way only raises, the import fails either way.
                only_way = (isinstance(step, Branch) and step.insisted) or (
                    isinstance(step, Either) and step.every_way
                )
                return truth is True or (only_way and truth is not False), handlers
        return before

    def _follow_calls(self) -> None:
        """Note the functions that a module calls, of its own, on being imported."""
        calls: dict[object, list[Mention]] = defaultdict(list)
        for mention in self.analysis.codebase.mentions:
            if mention.call and mention.location.file in self.paths:
                calls[mention.place.body].append(mention)
        bodies: list[object] = [*self.analysis.codebase.modules]
        for body in bodies:
            for mention in calls.get(body, ()):
                callee = only(self.analysis.resolver.meaning(mention.term))
                if (
                    isinstance(callee, OwnFunction)
                    and callee not in self._called
                    and callee.module is mention.place.body.module
                    and not (callee.decorators or callee.exits[1:])
                    and self._runs_on_import(mention.place)
                    and callee.name not in self._defers(mention.location.file)
                ):
                    self._called.add(callee)
                    bodies.append(callee)

    def _deferring(self, path: str) -> set[str]:
        """Return the names of the file's generators and coroutines, which a call does not run."""
        text = self._installed.text(path)
        if b"yield" not in text and b"async" not in text:
            return {""}
        return {""} | {
            node.name
            for node in ast.walk(ast.parse(text))
            if isinstance(node, ast.AsyncFunctionDef)
            or (
                isinstance(node, ast.FunctionDef)
                and any(isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(node))
            )
        }


class _Analysis(Analysis):
    def __init__(
        self, codebase: Codebase, resolver: Resolver, owners: Owners, installed: Installed
    ) -> None:
        super().__init__(codebase, resolver, owners)
        self._installed = installed
        # Only some of a module's importers are here, so the import graph answers for those.
        self.entry_points = EntryPoints(replace(codebase, imports=[]), resolver)

    def evaluators(self, installation: Installation) -> list[GuardEvaluator]:
        probes = _Probes(installation, self.resolver, self._installed)
        return [GuardEvaluator(self.codebase, self.resolver, probes)]


class _Probes(Probes):
    """Also answers for the environment's Python, for this machine, and for any package."""

    def __init__(
        self, installation: Installation, resolver: Resolver, installed: Installed
    ) -> None:
        super().__init__(installation, resolver)
        self._installed, python = installed, installed.environment.folders.python
        self._facts: dict[str, object] = {
            "sys.platform": sys.platform,
            "os.name": os.name,
            "platform.system": platform.system(),
        }
        if python:
            self._facts["sys.version_info"] = (*map(int, python.split(".")), 99)

    def attribute(self, owner: GuardValue, name: str) -> GuardValue:
        path = f"{owner.data.path}.{name}"
        if path.startswith(("sys.", "os.")) and path in self._facts:
            return GuardValue(self._facts[path], True)
        if path in ("sys.version_info", "sys.version", "sys.hexversion", "sys.implementation"):
            return UNKNOWN_GUARD
        return super().attribute(owner, name)

    def call(self, function: Reference, arguments: Sequence[GuardValue]) -> GuardValue | None:
        if function.names[0] in _OF_THE_PLATFORM:
            known = self._facts.get(function.path)
            return GuardValue(known, True) if known else UNKNOWN_GUARD
        if function.names[-2:] == ("util", "find_spec") and arguments:
            module = arguments[0].data
            if not isinstance(module, str) or module.partition(".")[0] in sys.stdlib_module_names:
                return UNKNOWN_GUARD
            if module in self._installed.modules:
                return GuardValue(Record({}), True)
            is_absent = "." not in module and self._installed.environment.folders.complete
            return GuardValue(None, True) if is_absent else UNKNOWN_GUARD
        return super().call(function, arguments)


def _with_helpers(installed: Installed, paths: Collection[str]) -> set[str]:
    """Return the files, and those of their package that define what their tests name."""
    found, pending = set(paths), [(each, 0) for each in paths]
    for path, depth in pending:
        for helper in _defining(installed, path, _tested(installed.text(path)), set()):
            if helper not in found:
                found.add(helper)
                pending += [(helper, depth + 1)] if depth < _DEEPEST_HELPER else []
    return found


def _tested(source: bytes) -> set[str]:
    """Return the words in a file's tests, and in what those stand for."""
    words = set(_WORD.findall(b" ".join(_TESTING_LINE.findall(source))))
    meant = (value for name, value in _ASSIGNMENT.findall(source) if name in words)
    words.update(_WORD.findall(b" ".join(meant)))
    words.update([name for name, alias in _ALIAS.findall(source) if alias in words])
    return {each.decode() for each in words}


def _defining(installed: Installed, path: str, names: set[str], seen: set[str]) -> Iterator[str]:
    """Yield the files through which a file imports any of the names from its own package."""
    seen.add(path)
    for link in installed.scan(path).links:
        if link.modules and link.names[0] == top_level(path) and link.names[-1] in names:
            as_module = ".".join(link.names)
            module = as_module if as_module in installed.modules else as_module.rpartition(".")[0]
            if (source := installed.modules.get(module)) and source not in seen:
                yield source
                yield from _defining(installed, source, names, seen)
