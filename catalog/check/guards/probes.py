"""The questions that a guard asks of the installed framework, answered for one release."""

import re
from collections.abc import Sequence
from typing import Protocol

from packaging.version import Version

from catalog.check.code.idioms import names_a_guard
from catalog.check.code.terms import Mention, Place, Term
from catalog.check.guards.library import ComparingText, Record
from catalog.check.guards.values import UNKNOWN, UNKNOWN_GUARD, GuardValue, unknown
from catalog.check.meaning.resolving import Resolver
from catalog.compat.reference import Reference
from catalog.frameworks import framework_of
from catalog.model.ops.paths import parent
from catalog.model.releases.versions import pep440

_LOOKING_INSIDE = frozenset({"__dict__", "__all__", "__code__", "__doc__", "_schema", "overloads"})
_VERSION_OF = ("metadata.version", "importlib_metadata.version")
_DISTRIBUTION = ("metadata.distribution", "pkg_resources.get_distribution")
_IMPORTING = ("importlib.import_module", "__import__")
_SIGNATURE = ("inspect.signature", "inspect.getfullargspec")


class Installation(Protocol):
    """A release of each framework, as far as they are fixed."""

    def version(self, package: str) -> str | None: ...

    def has(self, ref: Reference) -> GuardValue:
        """UNKNOWN for an attribute that only a subclass can have."""

    def is_object(self, ref: Reference) -> bool:
        """It is a module, class or function, and so neither None nor false."""

    def parameters(self, ref: Reference) -> Sequence[str] | None: ...

    def failure(self, mention: Mention) -> GuardValue | None:
        """The names of the exceptions that it raises, if any. None if it is no framework's."""


class Members(Record):
    """What `dir` gives, which can be asked only whether it holds a name."""


class Probes:
    def __init__(self, installation: Installation, resolver: Resolver, build: str = "") -> None:
        """`build` is added to versions that may have one: `+cpu`."""
        self.installation, self._resolver, self._build = installation, resolver, build

    def attribute(self, owner: GuardValue, name: str) -> GuardValue:
        ref: Reference = owner.data
        if self._resolver.is_framework(ref) and not ref.owner:
            module, (version_class, _) = ref.names[1:], ref.framework.version_class or ("", "")
            if name == "__version__" and module in ((), ("version",), (parent(version_class),)):
                return self._version(ref.names[0], compares=module != ("version",))
            if name in _LOOKING_INSIDE:
                return UNKNOWN_GUARD
        onward = self._resolver.step(ref, name)
        if onward is None or self._resolver.is_framework(onward):
            return GuardValue(onward) if onward else UNKNOWN
        return GuardValue(
            onward, owner.by_release or (names_a_guard(name) and ref.names[0] != "sys")
        )

    def contains(self, members: Members, name: GuardValue) -> GuardValue:
        owner = members.attributes["of"]
        assert isinstance(owner, Reference)
        onward = self._resolver.step(owner, name.data) if isinstance(name.data, str) else None
        return (
            self.installation.has(onward) if onward else UNKNOWN if owner.owner else UNKNOWN_GUARD
        )

    def call(self, function: Reference, arguments: Sequence[GuardValue]) -> GuardValue | None:
        """None if it is no probe of a framework."""
        name, subject = ".".join(function.names[-2:]), arguments[0].data if arguments else None
        if isinstance(subject, Reference) and self._resolver.is_framework(subject):
            return self._of_object(name, subject, arguments[1:])
        if not isinstance(subject, str):
            return None
        names = tuple(subject.replace("-", "_").split("."))
        if re.split(r"\W", names[0])[0] not in self._resolver.results.packages:
            return UNKNOWN_GUARD if name in _VERSION_OF + _DISTRIBUTION else None
        if name in _VERSION_OF:
            return self._version(names[0])
        if name in _DISTRIBUTION:
            version = self._version(names[0])
            parsed = pep440(version.data) if version.known else None
            known = Record({"version": version.data, "parsed_version": parsed})
            return GuardValue(known, True) if parsed else UNKNOWN_GUARD
        if name in _IMPORTING:
            return GuardValue(Reference(names if name != "__import__" else names[:1]))
        if name == "util.find_spec":
            there = self.installation.has(Reference(names))
            return (
                GuardValue(Record({}) if there.data else None, True)
                if there.known
                else UNKNOWN_GUARD
            )
        return UNKNOWN_GUARD

    def _of_object(
        self, function: str, subject: Reference, rest: Sequence[GuardValue]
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
                return UNKNOWN_GUARD
            case name, [] if name in _SIGNATURE:
                parameters = self.installation.parameters(subject)
                if parameters is None:
                    return UNKNOWN_GUARD
                return GuardValue(Record({"parameters": dict.fromkeys(parameters, True)}), True)
        return None

    def _version(self, package: str, *, compares: bool = False) -> GuardValue:
        version = self.installation.version(package)
        if version is None:
            return UNKNOWN_GUARD
        framework = framework_of(package)
        if framework.local_versions and "+" not in version:
            version += self._build
        first, parsed = framework.version_class, pep440(version)
        if compares and first and parsed and parsed >= Version(first[1]):
            return GuardValue(ComparingText(version), True)
        return GuardValue(version, True)


class Evaluator(Protocol):
    """What the parts of the guard evaluator ask of it."""

    probes: Probes
    resolver: Resolver

    def value(self, term: Term) -> GuardValue: ...

    def truth_of(self, value: GuardValue) -> GuardValue: ...

    def passing(self, place: Place) -> tuple[GuardValue, Place | None]: ...

    def called(
        self, function: GuardValue, given: Sequence[GuardValue], named: dict[str, GuardValue]
    ) -> GuardValue: ...
