"""Parts of a definition. The model's values have these attributes, and are served as they are."""

from typing import TYPE_CHECKING, Annotated, Any, cast

import strawberry

from catalog.model.ops.signature import ParameterKind, SignatureRole
from catalog.query.ops import Op
from catalog.query.view import View

if TYPE_CHECKING:
    from catalog.api.graph.lifetimes import Lifetime


class OfOp:
    """A signature or a parameter of the model, with the op that it was reached through."""

    __slots__ = ("op", "value", "view")

    def __init__(self, value: Any, view: View, op: Op) -> None:
        self.value, self.view, self.op = value, view, op

    def __getattr__(self, name: str) -> Any:
        return getattr(self.value, name)


@strawberry.type
class Deprecation:
    message: str | None = strawberry.field(description="The source's own words.")
    replacement: str | None = strawberry.field(
        description="The path that the source says to use instead."
    )


@strawberry.type
class Dtypes:
    parameters: list[str] = strawberry.field(description="The inputs, then the outputs.")
    combinations: list[list[str]] = strawberry.field(
        description="Each accepted combination once, a dtype for each parameter, "
        "spelt as in PyTorch: `float32`, `bfloat16`."
    )


@strawberry.type
class Parameter:
    name: str
    kind: ParameterKind
    default: str | None = strawberry.field(
        description="Normalised source text. Null when there is no default."
    )
    type: str | None
    mutated: bool = strawberry.field(description="The op writes to this argument.")
    default_value: str | None = strawberry.field(
        description="The literal that a named default stands for, where that is known."
    )
    deprecation: Deprecation | None

    @strawberry.field(description="The same as `Op.parameter(name:)`.")
    @staticmethod
    def lifetime(
        own: strawberry.Parent[OfOp],
    ) -> Annotated["Lifetime", strawberry.lazy("catalog.api.graph.lifetimes")] | None:
        from catalog.api.graph.lifetimes import Lifetime  # Its releases lead to parameters.

        found = own.view.parameter(own.op, own.name)
        return Lifetime(view=own.view, project=own.op.project, found=found) if found else None


@strawberry.type
class Signature:
    role: SignatureRole
    returns: str | None
    text: str = strawberry.field(description="As a person writes it: `(input, dtype=None)`.")
    inherited_from: str | None = strawberry.field(
        description="For an instance or a subclass: the class that defines this signature."
    )
    documented: bool = strawberry.field(
        description="From a docstring or a stub: the code may take more than this says."
    )

    @strawberry.field
    @staticmethod
    def parameters(own: strawberry.Parent[OfOp]) -> list[Parameter]:
        return [cast(Parameter, OfOp(each, own.view, own.op)) for each in own.value.parameters]
