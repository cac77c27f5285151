"""One answer for each parameter and chip, from a function's page and its C++."""

from collections.abc import Collection, Iterator

from catalog.model.ops.definition import Definition
from catalog.model.ops.dtypes import ParameterDtypes
from catalog.model.ops.signature import Parameter
from ingest.readers.frameworks.cann.aclnn.dtypes.checks import Passing, passing
from ingest.readers.frameworks.cann.aclnn.dtypes.conditions import NULL, Allowed
from ingest.readers.frameworks.cann.aclnn.dtypes.documented import Stated
from ingest.readers.frameworks.cann.aclnn.dtypes.source import Sources
from ingest.readers.frameworks.cann.aclnn.pages import Page
from ingest.readers.frameworks.cann.aclnn.prototypes import tensors

_ANY = Allowed(frozenset(), closed=False)
_WITHOUT_BFLOAT16 = ("ascend310", "ascend310b", "ascend310p", "ascend910", "kirin9030", "kirinx90")
_WITH_SMALL_FLOATS = ("ascend910_95", "ascend950")


def parameter_dtypes(
    function: Definition, pages: Collection[Page], sources: Sources
) -> dict[str, tuple[ParameterDtypes, ...]]:
    """Return them for the chips that its page ticks."""
    if not (function.signatures and function.targets):
        return {}
    name, parameters = function.defined_at, function.signatures[0].parameters
    code = passing(sources, name, function.targets)
    page = next((each for each in pages if name in each.dtypes), None)
    by_chip = {
        chip: tuple(_on_chip(name, parameters, chip, page, code.get(chip)))
        for chip in function.targets
    }
    return {chip: each for chip, each in by_chip.items() if each}


def _on_chip(
    function: str,
    parameters: tuple[Parameter, ...],
    chip: str,
    page: Page | None,
    code: Passing | None,
) -> Iterator[ParameterDtypes]:
    names = tensors(parameters)
    stated = page.dtypes[function].by_chip.get(chip, {}) if page else {}
    # A page may have other names for the same parameters.
    written = list(stated) if len(stated) == len(names) and {*stated} != {*names} else names
    for name, documented in zip(names, written, strict=True):
        index = [each.name for each in parameters].index(name)
        found = _combined(name, chip, stated.get(documented, Stated()), code, index)
        if found:
            outputs = page.dtypes[function].outputs if page else ()
            yield found.changed(output=documented in outputs)


def _combined(
    name: str, chip: str, page: Stated, code: Passing | None, index: int
) -> ParameterDtypes | None:
    """What the code refuses is refused. What it lets by is held against the page."""
    allowed = code.allowed.get(index, _ANY) if code else _ANY
    listed = None if page.dtypes is None else page.dtypes - page.denied
    checked = allowed.names - {NULL} if allowed.closed else None
    if not checked and not listed:
        return None
    candidates = filter(allowed.admits, checked or listed or ())
    verdicts = {
        dtype: _by_both(dtype, chip, page, code, index)
        if code and checked
        else _by_page(dtype, chip, page)
        for dtype in sorted(candidates)
    }
    return ParameterDtypes(
        name,
        tuple(dtype for dtype, taken in verdicts.items() if taken),
        tuple(dtype for dtype, taken in verdicts.items() if taken is None),
        checked=checked is not None,
    )


def _by_page(dtype: str, chip: str, page: Stated) -> bool | None:
    if dtype in page.denied or dtype not in (page.dtypes or ()):
        return False
    is_sure = dtype not in page.unsure and not _is_unlikely(dtype, chip)
    return is_sure or dtype in page.granted or None


def _by_both(dtype: str, chip: str, page: Stated, code: Passing, index: int) -> bool | None:
    """For a dtype that is in the code's list."""
    in_doubt = _is_in_doubt(dtype, code, index)
    own_list = page.dtypes if page.granted else None
    if dtype in page.denied or (own_list and dtype not in own_list):
        # One list in the code for all chips does not give a chip a dtype that it lacks.
        return False if in_doubt or _is_unlikely(dtype, chip) else None
    if dtype in (page.dtypes or ()):
        return _by_page(dtype, chip, page) if in_doubt or dtype in page.unsure else True
    return None if in_doubt or code.doubts.general or _is_unlikely(dtype, chip) else True


def _is_in_doubt(dtype: str, code: Passing, index: int) -> bool:
    """Whether a test that was not followed, or one against another tensor, may refuse it."""
    others = (each for pair in code.alike if index in pair for each in pair)
    return code.doubts.touch(dtype) or not all(
        code.allowed.get(i, _ANY).admits(dtype) for i in others
    )


def _is_unlikely(dtype: str, chip: str) -> bool:
    """Whether the chip cannot compute in it, so that a list for all chips does not vouch for it."""
    if dtype == "bfloat16":
        return chip in _WITHOUT_BFLOAT16
    return (
        dtype.startswith(("float8", "float6_", "float4", "hifloat"))
        and chip not in _WITH_SMALL_FLOATS
    )
