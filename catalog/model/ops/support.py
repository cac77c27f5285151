"""Whether a kernel or an aclnn function takes a dtype on a chip. None is "not stated"."""

from collections.abc import Iterable

from catalog.frameworks.chips import target_key
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.dtypes import ParameterDtypes


def runs_on(found: Definition, chip: str) -> bool | None:
    """False only where a source rules the chip out."""
    if found.has_target(chip):
        return True
    return False if target_key(chip) in map(target_key, found.unsupported or ()) else None


def parameters_on(found: Definition, chip: str) -> tuple[ParameterDtypes, ...]:
    """Return the dtypes of each parameter for which any are stated."""
    if table := found.dtypes_on(chip):
        inputs = len(_inputs(found)) or len(table.parameters)
        columns = zip(table.parameters, zip(*table.combinations, strict=True), strict=False)
        return tuple(
            ParameterDtypes(name, tuple(sorted(set(column))), output=index >= inputs, checked=True)
            for index, (name, column) in enumerate(columns)
        )
    stated = (found.parameter_dtypes or {}).items()
    return next((each for name, each in stated if target_key(name) == target_key(chip)), ())


def stated_chips(found: Definition) -> list[str]:
    """Return the chips for which it states dtypes, as its source names them."""
    return sorted({*(found.dtypes or ()), *(found.parameter_dtypes or ())})


def takes(found: Definition, dtype: str, chip: str, parameter: str | None = None) -> bool | None:
    """Return whether one parameter takes it, or else any input tensor."""
    if runs_on(found, chip) is False:
        return False
    stated = parameters_on(found, chip)
    verdicts = {each.parameter: each.takes(dtype) for each in reversed(stated)}
    names = [parameter] if parameter else data_parameters(found, chip)
    return any_of(map(verdicts.get, names)) if names else None


def data_parameters(found: Definition, chip: str) -> list[str]:
    """Return its input tensors, or for a function that has none, its outputs."""
    stated = parameters_on(found, chip)
    if found.kind is OpKind.KERNEL or not found.signatures:
        return [each.parameter for each in stated if not each.output]
    tensors = {p.name: p.type for p in found.signatures[0].parameters if "aclTensor" in str(p.type)}
    outputs = {each.parameter for each in stated if each.output}
    # One that is written to is an input too if it comes first, or is named like `selfRef`.
    outputs |= {n for n in list(tensors)[1:] if "const" not in str(tensors[n]) and "Ref" not in n}
    return [name for name in tensors if name not in outputs] or list(tensors)


def any_of(verdicts: Iterable[bool | None]) -> bool | None:
    seen = set(verdicts)
    return True if True in seen else None if None in seen else False


def _inputs(kernel: Definition) -> list[str]:
    return [p.name for each in kernel.signatures or () for p in each.parameters if p.positional]
