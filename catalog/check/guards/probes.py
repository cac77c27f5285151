"""The questions that a guard asks of the installed framework, answered for one release."""

import re
from collections.abc import Sequence
from typing import Protocol

from packaging.version import Version

from catalog.check import frameworks
from catalog.check.code.idioms import names_a_guard
from catalog.check.code.terms import Mention
from catalog.check.guards.library import ComparingText, Record
from catalog.check.guards.values import DOUBT, ORDINARY, GuardValue, unknown
from catalog.check.meaning.resolving import Resolver
from catalog.check.meaning.things import Target
from catalog.model.releases.versions import pep440

_LOOKING_INSIDE = frozenset({"__dict__", "__all__", "__code__", "__doc__", "_schema", "overloads"})
_VERSION_OF = ("metadata.version", "importlib_metadata.version")
_DISTRIBUTION = ("metadata.distribution", "pkg_resources.get_distribution")
_IMPORTING = ("importlib.import_module", "__import__")
_SIGNATURE = ("inspect.signature", "inspect.getfullargspec")


class Installation(Protocol):
    """A release of each framework, as far as they are fixed."""

    def version(self, package: str) -> str | None: ...

    def has(self, target: Target) -> GuardValue:
        """Ordinary for an attribute that only a subclass can have."""

    def is_object(self, target: Target) -> bool:
        """It is a module, class or function, and so neither None nor false."""

    def parameters(self, target: Target) -> Sequence[str] | None: ...

    def failure(self, mention: Mention) -> GuardValue | None:
        """The names of the exceptions that it raises, if any. None if it is no framework's."""


class Members(Record):
    """What `dir` gives, which can be asked only whether it holds a name."""


class Probes:
    def __init__(self, installation: Installation, resolver: Resolver, build: str = "") -> None:
        """`build` is added to versions that may have one: `+cpu`."""
        self._installation = installation
        self._resolver = resolver
        self._build = build
        self.asked = 0
        """Goes up with each answer that may differ for another release."""

    @property
    def installation(self) -> Installation:
        self.asked += 1
        return self._installation

    def attribute(self, owner: GuardValue, name: str) -> GuardValue:
        target: Target = owner.data
        if self._resolver.is_framework(target) and not target.owner:
            if name == "__version__" and target.names[1:] in ((), ("version",), ("torch_version",)):
                return self._version(target.names[0], compares=target.names[1:] != ("version",))
            if name in _LOOKING_INSIDE:
                return DOUBT
        onward = self._resolver.step(target, name)
        if onward is None or self._resolver.is_framework(onward):
            return GuardValue(onward) if onward else ORDINARY
        return GuardValue(
            onward, owner.telling or (names_a_guard(name) and target.names[0] != "sys")
        )

    def contains(self, members: Members, name: GuardValue) -> GuardValue:
        owner = members.attributes["of"]
        assert isinstance(owner, Target)
        onward = self._resolver.step(owner, name.data) if isinstance(name.data, str) else None
        return self.installation.has(onward) if onward else ORDINARY if owner.owner else DOUBT

    def call(self, function: Target, arguments: Sequence[GuardValue]) -> GuardValue | None:
        """None if it is no probe of a framework."""
        name, subject = ".".join(function.names[-2:]), arguments[0].data if arguments else None
        if isinstance(subject, Target) and self._resolver.is_framework(subject):
            return self._of_object(name, subject, arguments[1:])
        if not isinstance(subject, str):
            return None
        names = tuple(subject.replace("-", "_").split("."))
        if re.split(r"\W", names[0])[0] not in self._resolver.results.packages:
            return DOUBT if name in _VERSION_OF + _DISTRIBUTION else None
        if name in _VERSION_OF:
            return self._version(names[0])
        if name in _DISTRIBUTION:
            version = self._version(names[0])
            parsed = pep440(version.data) if version.known else None
            known = Record({"version": version.data, "parsed_version": parsed})
            return GuardValue(known, True) if parsed else DOUBT
        if name in _IMPORTING:
            return GuardValue(Target(names if name != "__import__" else names[:1]))
        if name == "util.find_spec":
            there = self.installation.has(Target(names))
            return GuardValue(Record({}) if there.data else None, True) if there.known else DOUBT
        return DOUBT

    def _of_object(
        self, function: str, subject: Target, rest: Sequence[GuardValue]
    ) -> GuardValue | None:
        match function, rest:
            case "hasattr", [name]:
                return self.contains(Members({"of": subject}), name)
            case "getattr", [name, *default]:
                there = self.contains(Members({"of": subject}), name)
                if name.data == "__version__" or there.data is True:
                    return self.attribute(GuardValue(subject), name.data).given(there)
                return default[0].given(there) if default and there.known else unknown(there)
            case "dir" | "vars", []:
                return GuardValue(Members({"of": subject}), not subject.owner)
            case "callable", []:
                return GuardValue(True) if self.installation.is_object(subject) else None
            case "isinstance", _ if not subject.owner:
                return DOUBT
            case name, [] if name in _SIGNATURE:
                parameters = self.installation.parameters(subject)
                if parameters is None:
                    return DOUBT
                return GuardValue(Record({"parameters": dict.fromkeys(parameters, True)}), True)
        return None

    def _version(self, package: str, *, compares: bool = False) -> GuardValue:
        version = self.installation.version(package)
        if version is None:
            return DOUBT
        if package in frameworks.BUILT_WITH_LOCAL_VERSION and "+" not in version:
            version += self._build
        first, parsed = frameworks.COMPARES_AS_A_VERSION.get(package), pep440(version)
        if compares and first and parsed and parsed >= Version(first):
            return GuardValue(ComparingText(version), True)
        return GuardValue(version, True)
