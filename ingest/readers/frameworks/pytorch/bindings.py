"""The Python functions that PyTorch's build makes of its schemas."""

from collections.abc import Iterator, Mapping, Sequence

from catalog.model.ops.definition import Definition, Entry
from catalog.model.ops.paths import namespace_of, short_name
from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from ingest.readers.frameworks.pytorch.measured import ATEN

_TENSOR_OPTIONS = frozenset({"dtype", "layout", "device", "pin_memory"})
_OUT = Parameter("out", ParameterKind.KEYWORD_ONLY, "None")
_REQUIRES_GRAD = Parameter("requires_grad", ParameterKind.KEYWORD_ONLY, "False")
_DEFAULTS = {"Mean": "1", "long": "torch.int64", "contiguous_format": "torch.contiguous_format"}


class Bindings:
    def __init__(self, operators: Mapping[str, Entry]) -> None:
        self._overloads: dict[tuple[str, str], list[Definition]] = {}
        for path, (definition, _) in sorted(operators.items()):
            if namespace_of(path) == ATEN:
                for variant in (definition.attributes or {}).get("variants", ()):
                    self._overloads.setdefault((short_name(path), variant), []).append(definition)

    def calls(self, name: str, variant: str) -> tuple[str, ...] | None:
        """`variant` is `function` or `method`."""
        return tuple(each.defined_at for each in self._overloads.get((name, variant), ())) or None

    def signatures(self, name: str) -> tuple[Signature, ...] | None:
        """Of a function. An overload and its `out` form make one."""
        found: dict[tuple[str, ...], Signature] = {}
        schemas = [
            each
            for op in self._overloads.get((name, "function"), ())
            for each in op.signatures or ()
        ]
        with_out = [_key(each) for each in schemas if any(map(_is_out, each.parameters))]
        for schema in sorted(schemas, key=lambda each: any(map(_is_out, each.parameters))):
            parameters = tuple(_parameters(schema.parameters, _key(schema) in with_out))
            returns = "Tensor" if (schema.returns or "").partition("(")[0] == "Tensor" else None
            found.setdefault(_key(schema), Signature(SignatureRole.CALL, parameters, returns))
        return tuple(dict.fromkeys(found.values())) or None


def _key(schema: Signature) -> tuple[str, ...]:
    """The same for an overload and its `out` form."""
    given = (each for each in schema.parameters if not _is_out(each))
    return tuple(f"{each.type} {each.name}" for each in given if each.name not in _TENSOR_OPTIONS)


def _is_out(parameter: Parameter) -> bool:
    return parameter.mutated and parameter.kind is ParameterKind.KEYWORD_ONLY


def _parameters(declared: Sequence[Parameter], has_out: bool) -> Iterator[Parameter]:
    for each in declared:
        if not _is_out(each):
            default = each.default and _DEFAULTS.get(each.default, each.default)
            yield Parameter("input" if each.name == "self" else each.name, each.kind, default)
    if has_out:
        yield _OUT
    if _TENSOR_OPTIONS.issubset(each.name for each in declared):
        yield _REQUIRES_GRAD
