"""What becomes of one use in one release."""

from typing import NamedTuple

from catalog.check.code.uses import Reason
from catalog.model.ops.binding import Refusal
from catalog.model.ops.definition import Definition
from catalog.model.ops.signature import Signature


class Works(NamedTuple):
    definition: Definition | None = None


class Missing(NamedTuple):
    path: str
    """The shortest part of the use's path that the release lacks."""


class Refused(NamedTuple):
    definition: Definition
    signature: Signature
    """The overload that came nearest."""
    refusal: Refusal


class Unchecked(NamedTuple):
    reason: Reason
    definition: Definition | None = None

    @property
    def proves_presence(self) -> bool:
        return self.reason is not Reason.UNKNOWN


class AlreadyFailed:
    """What it builds on is missing, and an earlier use says so."""


Broken = Missing | Refused
Outcome = Works | Broken | Unchecked | AlreadyFailed
