"""What becomes of one use in one release."""

from enum import Enum, auto
from typing import NamedTuple

from catalog.model.ops.binding import Refusal
from catalog.model.ops.definition import Definition
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.signature import OwnCall, Signature


class SkipReason(Enum):
    """Why it is not known whether a use works."""

    GUARDED = auto()
    NOT_RUN = auto()
    SILENCED = auto()
    UNPACKED = auto()
    DYNAMIC = auto()
    AMBIGUOUS = auto()
    PATCHED = auto()
    NOT_AN_OP = auto()
    UNKNOWN = auto()
    NO_SIGNATURE = auto()
    FORWARDED = auto()


class Works(NamedTuple):
    definition: Definition | None = None


class Missing(NamedTuple):
    path: str
    """The shortest part of the use's path that the release lacks."""
    removal: Deprecation | None = None
    """What the release says of it."""

    @property
    def only_raises(self) -> bool:
        """Return whether it is still there, but a call of it raises."""
        return self.removal is not None and not self.removal.refused


class WrongType(NamedTuple):
    name: str
    """The parameter's."""
    given: str


class Refused(NamedTuple):
    definition: Definition
    signature: Signature
    """The overload that came nearest."""
    refusal: Refusal | WrongType
    own_call: OwnCall | None = None
    """For an override, the base's call that it refuses."""


class Unknown(NamedTuple):
    reason: SkipReason
    definition: Definition | None = None


class AlreadyFailed:
    """What it builds on is missing, and an earlier use says so."""


class Foreign:
    """It is no use of the framework, but of what a subclass or the code has added to an object."""


_PASSING = (SkipReason.UNPACKED, SkipReason.FORWARDED)

Broken = Missing | Refused
Outcome = Works | Broken | Unknown | AlreadyFailed | Foreign


def passes(outcome: Outcome) -> bool:
    """Return whether the use works, as far as its arguments can be seen and followed."""
    return isinstance(outcome, Works) or (
        isinstance(outcome, Unknown) and outcome.reason in _PASSING
    )


def is_there(outcome: Outcome) -> bool:
    return isinstance(outcome, Works | Refused) or (
        isinstance(outcome, Unknown) and outcome.reason is not SkipReason.UNKNOWN
    )


def is_mistyped(outcome: Outcome) -> bool:
    return isinstance(outcome, Refused) and isinstance(outcome.refusal, WrongType)


def definition_of(outcome: Outcome) -> Definition | None:
    """Return the definition behind a use that is not known to break."""
    return outcome.definition if isinstance(outcome, Works | Unknown) else None
