"""Whether an op takes a dtype on a chip, in words."""

from collections.abc import Iterator

from catalog.model.ops import support
from catalog.query.stack.steps import Found, Route
from catalog.query.stack.verdicts import DtypeVerdict, FunctionVerdict
from catalog.reports.wording.boundaries import versions
from catalog.reports.wording.lifetimes import sentence
from catalog.reports.wording.stacks import lists_in_brief

_WITHOUT_FUNCTIONS = {
    Route.COMPOSED: "PyTorch composes it from other ops, and no source that was read shows which.",
    Route.CPU_FALLBACK: "It falls back to the CPU.",
}


def verdict_lines(verdict: DtypeVerdict) -> Iterator[str]:
    """Yield yes, no or not stated, and then what each aclnn function says."""
    path, names = verdict.op.path, [each.found.op.path for each in verdict.functions]
    what = f"{verdict.dtype} on {verdict.chip or 'a chip'}"
    through = "" if names in ([], [path]) else f", through {versions(names)}"
    if verdict.taken is None:
        opening = f"Not stated: whether {path} takes {what}{through}."
    elif verdict.taken:
        some = any(each.taken is False for each in verdict.functions)
        opening = f"Yes{', in some calls' * some}: {path} takes {what}{through}."
    else:
        opening = f"No: {path} does not take {what}{through}."
    yield f"{opening} {_WITHOUT_FUNCTIONS[verdict.route]}" if verdict.route else opening
    yield from (f"  {line}" for each in verdict.functions for line in _of_function(each, verdict))


def refusal_of(function: Found, chip: str) -> str:
    """Return what a function that refuses a dtype does take, or that it is not for the chip."""
    found, release = function.definition, function.release
    subject = f"In {release.project} {release.version}, {function.op.path}"
    if support.runs_on(found, chip) is False:
        return f"{subject} does not run on {chip}."
    inputs = support.data_parameters(found, chip)
    stated = [each for each in support.parameters_on(found, chip) if each.parameter in inputs]
    return f"{subject} takes {lists_in_brief(stated)}."


def _of_function(function: FunctionVerdict, verdict: DtypeVerdict) -> Iterator[str]:
    if function.taken is False and verdict.chip:
        yield refusal_of(function.found, verdict.chip)
    if function.answer:
        yield sentence(function.answer)
    elif function.taken is None and verdict.functions[1:]:
        yield f"It is not stated for {function.found.op.path}."
