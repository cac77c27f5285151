"""The shape of a snapshot file. `snapshot.schema.json` is generated from these types."""

import json
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from catalog.model.ops.definition import Claim, OpKind
from catalog.model.ops.signature import ParameterKind, SignatureRole

Name = Annotated[str, Meta(min_length=1, max_length=1000)]


class _Layout(Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    pass


class ParameterLayout(_Layout, kw_only=True):
    """One parameter. `default` is source text, such as "None" or "'mean'", or a JSON number."""

    name: str
    kind: ParameterKind | None = None
    default: str | bool | int | float | UnsetType = UNSET
    type: str | None = None
    mutated: bool = False


Parameters = Annotated[
    list[Name | ParameterLayout],
    Meta(description='Each an object, or as in Python: "x", "eps=1e-5", "*rest", "*", "/".'),
]


class SignatureLayout(_Layout, kw_only=True):
    """One overload. INIT builds the op; CALL runs it."""

    parameters: Parameters
    role: SignatureRole = SignatureRole.CALL
    returns: str | None = None
    inherited_from: str | None = None
    documented: bool = False


class OpLayout(_Layout, kw_only=True):
    """A definition, which needs `kind`; or `alias_of` another path. What is left out is unknown."""

    kind: OpKind | None = None
    alias_of: Name | None = None
    public: bool | None = None
    parameters: Parameters | None = None
    returns: str | None = None
    signatures: list[SignatureLayout] | None = None
    unknown_roles: tuple[SignatureRole, ...] = ()
    deprecated: bool | None = None
    targets: tuple[Name, ...] | None = None
    attributes: dict[str, Any] | None = None
    defined_at: Name | None = None
    file: str | None = None
    claim: Claim = Claim.DEFINED
    instance_of: str | None = None
    bases: tuple[str, ...] | None = None
    mro: tuple[str, ...] = ()
    names: dict[str, str | None] = {}
    open: bool = False


class SnapshotLayout(_Layout, kw_only=True):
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
    ops: dict[str, OpLayout]


def json_schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | msgspec.json.schema(SnapshotLayout), indent=2) + "\n"


if __name__ == "__main__":
    print(json_schema(), end="")
