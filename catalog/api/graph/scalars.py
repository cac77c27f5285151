"""The API's scalars and enums."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import NewType

import strawberry
from graphql import GraphQLError

from catalog.model.changes.difference import Callers, ChangeKind, Severity
from catalog.model.errors import BadInput
from catalog.model.ops.definition import Claim
from catalog.model.ops.signature import ParameterKind, SignatureRole
from catalog.model.releases.presence import Presence

Position = NewType("Position", int)


def _parse_position(value: object) -> int:
    text = str(value)
    if not (text.isascii() and text.isdigit() and len(text) < 20):
        raise GraphQLError("a position is a whole number, written as a string")
    return int(text)


def in_utc(moment: datetime | None) -> datetime | None:
    """Return a DateTime argument in UTC, which it is in unless it names a zone."""
    try:
        return moment and moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except OverflowError:
        raise BadInput(f"{moment} is out of range") from None


POSITION_SCALAR = strawberry.scalar(
    name="Position",
    description="A place in the log, counted from 1 without gaps. It travels as a string.",
    serialize=str,
    parse_value=_parse_position,
)


# The model's own enum also has TOMBSTONE, which is no op.
@strawberry.enum(
    description="PRIMITIVE, SCHEMA, KERNEL and C_API are the operators. "
    "Of a NAME nothing more is known."
)
class OpKind(StrEnum):
    PRIMITIVE = "PRIMITIVE"
    SCHEMA = "SCHEMA"
    KERNEL = "KERNEL"
    FUNCTION = "FUNCTION"
    CLASS = "CLASS"
    METHOD = "METHOD"
    PROPERTY = "PROPERTY"
    INSTANCE = "INSTANCE"
    NAME = "NAME"
    MODULE = "MODULE"
    CONSTANT = "CONSTANT"
    C_API = "C_API"


strawberry.enum(Presence)
strawberry.enum(ParameterKind)
strawberry.enum(ChangeKind)
strawberry.enum(Callers, description="Who a breaking change of parameters hits.")
strawberry.enum(SignatureRole, description="INIT builds the op; CALL runs it.")
strawberry.enum(
    Claim, description="What a source asserts of an op. Only losing DEFINED proves that it is gone."
)
strawberry.enum(
    Severity,
    description="BREAKING: some use no longer works, or its arguments land elsewhere. "
    "RISKY: every use still works, but may behave differently.",
)
