"""Parts of a definition. The model's values have these attributes, and are served as they are."""

import strawberry

from catalog.model.ops.signature import ParameterKind, SignatureRole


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


@strawberry.type
class Signature:
    role: SignatureRole
    parameters: list[Parameter]
    returns: str | None
    text: str = strawberry.field(description="As a person writes it: `(input, dtype=None)`.")
    inherited_from: str | None = strawberry.field(
        description="For an instance or a subclass: the class that defines this signature."
    )
    documented: bool = strawberry.field(
        description="From a docstring or a stub: the code may take more than this says."
    )
