"""The shape of a snapshot file. `snapshot.schema.json` is generated from these types."""

import json
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import asdict

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from catalog.model.releases.coverage import Fact
from catalog.model.value import Value

V = TypeVar("V", bound=Value)
Name = Annotated[str, Meta(min_length=1, max_length=1000)]


# Each of the next three is a stored value, with some fields in a form that is easier to write.
class ParameterLayout(Parameter, frozen=True):
    """One parameter. `default` is source text, such as "None" or "'mean'", or a JSON number."""

    kind: ParameterKind | None = None  # type: ignore[assignment]
    default: str | bool | int | float | UnsetType = UNSET  # type: ignore[assignment]


Parameters = Annotated[
    list[Name | ParameterLayout],
    Meta(description='Each an object, or as in Python: "x", "eps=1e-5", "*rest", "*", "/".'),
]


class SignatureLayout(Signature, frozen=True, kw_only=True):
    """One overload. INIT builds the op; CALL runs it."""

    parameters: Parameters  # type: ignore[assignment]
    role: SignatureRole = SignatureRole.CALL


class OpLayout(Definition, frozen=True, kw_only=True):
    """A definition, which needs `kind`; or `alias_of` another path. What is left out is unknown."""

    kind: OpKind | None = None  # type: ignore[assignment]
    defined_at: Name | None = None  # type: ignore[assignment]
    signatures: list[SignatureLayout] | None = None  # type: ignore[assignment]
    targets: tuple[Name, ...] | None = None
    alias_of: Name | None = None
    public: bool | None = None
    parameters: Parameters | None = None
    returns: str | None = None


class SnapshotLayout(Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """The ops of one release of one project."""

    schema: str | None = msgspec.field(default=None, name="$schema")
    opcat_snapshot: Annotated[Literal[1], Meta(description="The version of this format.")]
    project: Name
    release: Name
    released_at: Annotated[str, Meta(description="An ISO 8601 day or time.")] | None = None
    build: Annotated[Name, Meta(description="A wheel's tags.")] | None = None
    coverage: (
        Annotated[
            dict[str, bool],
            Meta(description='Whether each scope is listed whole. By default {"": true}: all.'),
        ]
        | None
    ) = None
    unsought: Annotated[tuple[Fact, ...], Meta(description="What was not looked for.")] | None = (
        None
    )
    requires: tuple[str, ...] | None = None
    requires_python: str | None = None
    pairings: dict[Name, dict[Name, Name]] | None = None
    ops: dict[str, OpLayout]


def recast(value: Value, into: type[V], **fields: Any) -> V:
    """A stored value as its layout, or the reverse. `fields` are those that differ."""
    shared = {name: each for name, each in asdict(value).items() if name in into.__struct_fields__}
    return into(**shared | fields)


def json_schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | msgspec.json.schema(SnapshotLayout), indent=2) + "\n"


if __name__ == "__main__":
    print(json_schema(), end="")
