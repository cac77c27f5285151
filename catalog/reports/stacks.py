"""A stack as lines of text, and as a JSON record."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import asdict

from catalog.frameworks.chips import target_key
from catalog.model.ops.dtypes import Dtypes
from catalog.model.ops.support import parameters_on
from catalog.query.stack.pairing import Substitute
from catalog.query.stack.steps import Stack, Step
from catalog.reports.wording import stacks as words
from catalog.reports.wording.stacks import kernel_of


def stack_lines(
    stacks: Sequence[Stack], target: str | None, substitutes: Sequence[Substitute] = ()
) -> Iterator[str]:
    for stack in stacks:
        yield from _tree(stack.top, "", "", target, with_dtypes=True)
        if stack.callers:
            yield from ("", f"{stack.top.path} may be called by:")
            yield from _branches(stack.callers, "", target, with_dtypes=False)
        elif kernel_of(stack.top):
            yield from ("", words.uncalled(stack.top))
        yield ""
    yield from words.substitutions(stacks, substitutes)
    yield from words.caveats(stacks, target)
    for project in sorted({name for stack in stacks for name in words.missing_projects(stack)}):
        yield from words.how_to_add(project)


def _tree(
    step: Step, branch: str, indent: str, target: str | None, *, with_dtypes: bool
) -> Iterator[str]:
    about = ", ".join(filter(None, [words.what(step), words.REPEATED if step.repeated else ""]))
    yield f"{branch}{step.path}" + (f"  ({about})" if about else "")
    margin = indent + ("│  " if step.beyond else "   ")
    if with_dtypes and not target and (chips := words.documented_chips(step)):
        yield margin + chips
    yield from (margin + remark for remark in words.remarks(step, target))
    if with_dtypes and (lines := words.dtype_lines(step, target)):
        width = max(len(line.chips) for line in lines)
        for line in lines:
            yield f"{margin}{line.chips:{width}}  {line.text}"
            if target and line.dtypes:
                yield from (f"{margin}  {row}" for row in _combinations(line.dtypes))
    yield from _branches(step.beyond, indent, target, with_dtypes=with_dtypes)


def _branches(
    steps: Sequence[Step], indent: str, target: str | None, *, with_dtypes: bool
) -> Iterator[str]:
    for number, step in enumerate(steps, 1):
        branch, below = ("└─ ", "   ") if number == len(steps) else ("├─ ", "│  ")
        yield from _tree(step, indent + branch, indent + below, target, with_dtypes=with_dtypes)


def _combinations(dtypes: Dtypes) -> Iterator[str]:
    rows = [dtypes.parameters, *dtypes.combinations]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def stack_record(
    stack: Stack, target: str | None, substitutes: Sequence[Substitute]
) -> dict[str, Any]:
    return {
        **_record(stack.top, target, "calls"),
        "calledBy": [_record(step, target, "calledBy") for step in stack.callers],
        "substitutions": words.substitutions([stack], substitutes),
        "missingProjects": {
            name: words.commands_to_add(name) for name in words.missing_projects(stack)
        },
    }


def _record(step: Step, target: str | None, direction: str) -> dict[str, Any]:
    record: dict[str, Any] = {
        "path": step.path,
        "kind": step.found[0].definition.kind if step.found else None,
        "releases": [
            {"project": each.release.project, "version": each.release.version}
            for each in step.found
        ],
        "repeated": step.repeated,
        "route": step.route,
        "unknown": step.gap and {"reason": step.gap.why, "project": step.gap.project},
        "remarks": list(words.remarks(step, target)),
    }
    if kernel := kernel_of(step):
        chips = [target_key(target)] if target else words.chips_of(kernel)
        record["dtypes"] = {chip: _dtypes_record(kernel.dtypes_on(chip)) for chip in chips}
    if function := words.function_of(step):
        chips = [target_key(target)] if target else words.chips_of(function)
        record["parameterDtypes"] = {
            chip: [asdict(each) for each in parameters_on(function, chip)] or None for chip in chips
        }
    known = not (step.gap or step.repeated)
    record[direction] = [_record(s, target, direction) for s in step.beyond] if known else None
    return record


def _dtypes_record(dtypes: Dtypes | None) -> dict[str, Any] | None:
    if dtypes is None:
        return None
    return {"parameters": dtypes.parameters, "combinations": dtypes.combinations}
