"""A stack in words: what each step is, why the way ends, and a kernel's dtypes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from catalog.frameworks import FRAMEWORKS
from catalog.frameworks.chips import current_name, target_key
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.dtypes import Dtypes, ParameterDtypes
from catalog.model.ops.paths import short_name
from catalog.model.ops.support import parameters_on, runs_on
from catalog.query.stack.dtypes import Cell, DtypeRevision, Taken
from catalog.query.stack.layers import PLUGIN, unimplemented_line
from catalog.query.stack.pairing import Substitute
from catalog.query.stack.steps import DeadEnd, Route, Stack, Step, Why
from catalog.reports.wording.boundaries import versions
from catalog.reports.wording.kinds import kind_name

MAY_CALL = "A link means may call: the choice is made at run time, by chip, dtype and version."
SILENCE = "A chip that is not named is not stated, which does not mean unsupported."
CASTS = "An aclnn function may cast its tensors, and so take dtypes that its kernels do not."
REPEATED = "as above"

_ROUTES = {
    Route.COMPOSED: "Composed: {} leaves it to PyTorch, which builds it from other ops.",
    Route.CPU_FALLBACK: "Falls back to the CPU: {} does not implement it, "
    "and PyTorch does not compose it.",
}


class ChipLine(NamedTuple):
    chips: str
    text: str
    dtypes: Dtypes | None = None


def label(step: Step) -> str:
    """For a picture, where a primitive's long path would hide the rest."""
    kinds = {each.definition.kind for each in step.found}
    return short_name(step.path) if OpKind.PRIMITIVE in kinds else step.path


def what(step: Step) -> str:
    """`schema, torch 2.8.0, op-plugin 26.1.0`."""
    kinds = [kind_name(each.definition.kind) for each in step.found[:1]]
    return ", ".join([*kinds, *(release_name(each.release) for each in step.found)])


def remarks(step: Step, target: str | None = None) -> Iterator[str]:
    """What a reader should know of a step, and last, why the way ends there."""
    if step.found and not step.repeated:
        first, last = step.found[0], step.found[-1]
        if line := unimplemented_line(first, last):
            yield f"{release_name(last.release)} does not list it for PyTorch {line}."
        function = last.definition
        if target and function.kind is OpKind.C_API and function.states_target(target):
            verb = "runs" if function.has_target(target) else "does not run"
            yield f"Its docs say that it {verb} on {target_key(target)}."
    if step.gap and step.gap.release and step.route in _ROUTES:
        yield _ROUTES[step.route].format(release_name(step.gap.release))
    elif step.gap:
        yield gap_sentence(step.gap)


def kernel_of(step: Step) -> Definition | None:
    return _first_shown(step, OpKind.KERNEL)


def function_of(step: Step) -> Definition | None:
    return _first_shown(step, OpKind.C_API)


def _first_shown(step: Step, kind: OpKind) -> Definition | None:
    """Return its definition if it is of that kind, and does not stand earlier too."""
    found = (each.definition for each in step.found if each.definition.kind is kind)
    return None if step.repeated else next(found, None)


def documented_chips(step: Step) -> str | None:
    """Return an aclnn function's chips, where no lines of dtypes name them."""
    function = function_of(step)
    chips = chips_of(function) if function and not function.parameter_dtypes else []
    return f"documented for {', '.join(chips)}" if chips else None


def caveats(stacks: Sequence[Stack], target: str | None) -> Iterator[str]:
    """Yield each caveat that bears on what the stacks show."""
    steps = [step for stack in stacks for step in stack.top.walk()]
    if any(len(step.beyond) > 1 for step in steps) or any(stack.callers for stack in stacks):
        yield MAY_CALL
    kernels = list(filter(None, map(kernel_of, steps)))
    if any(not (target and each.dtypes_on(target)) for each in kernels):
        yield SILENCE
    if any(function_of(step) and any(map(kernel_of, step.walk())) for step in steps):
        yield CASTS


def substitutions(stacks: Sequence[Stack], substitutes: Sequence[Substitute]) -> list[str]:
    """Return a sentence for each substitute that the stacks were read in."""
    steps = [step for stack in stacks for top in (stack.top, *stack.callers) for step in top.walk()]
    read = {found.release for step in steps for found in step.found}
    read |= {step.gap.release for step in steps if step.gap and step.gap.release}
    return [substitution(each) for each in substitutes if each.used in read]


def substitution(found: Substitute) -> str:
    project, named = found.used.project, release_name(found.goes_with)
    if found.wanted:
        lack = f"{named} goes with {project} {found.wanted}, which is not in the catalog"
    else:
        lack = f"No release of {project} in the catalog goes with {named}"
    return f"{lack}; the nearest, {found.used.version}, is used."


def gap_sentence(gap: DeadEnd) -> str:
    release = release_name(gap.release) if gap.release else "the catalog"
    others = f" It is in {versions(gap.elsewhere.releases)}." if gap.elsewhere else ""
    match gap.why:
        case Why.NO_PROJECT:
            return f"The rest is not known: {gap.project} is not in the catalog."
        case Why.ABSENT if gap.release and gap.release.parts and not gap.elsewhere:
            parts = versions(sorted(gap.release.parts))
            return f"Not known: it is not in the parts of {release} that were read ({parts})."
        case Why.ABSENT if gap.project == PLUGIN:
            return f"What it calls is not known: {release} has no code of its own for it.{others}"
        case Why.ABSENT:
            return f"It is not in {release}.{others}"
        case Why.NOT_COVERED:
            return f"The rest is not known: what was read of {release} does not cover it.{others}"
        case Why.NOT_DEFINED:
            return f"{release} names it, but no definition was read.{others}"
        case Why.NO_EVIDENCE:
            return "What it calls is not known."
        case Why.OTHER_PLATFORM:
            return f"What it calls is not known: only the Linux wheel of {release} shows that."
        case Why.OLD_READER:
            return f"What it calls is not known: an older opcat read {release}. Ingest it again."
        case Why.TOO_MANY:
            return "There is more than one stack shows; ask for this op's own."


def uncalled(step: Step) -> str:
    return f"Nothing in the catalog is known to call {step.path}."


def caller_count(stack: Stack) -> int:
    return len({step.path for caller in stack.callers for step in caller.walk()})


def missing_projects(stack: Stack) -> list[str]:
    gaps = filter(None, (step.gap for step in stack.top.walk()))
    return sorted({gap.project for gap in gaps if gap.why is Why.NO_PROJECT and gap.project})


def commands_to_add(project: str) -> list[str]:
    sources = FRAMEWORKS[project].sources if project in FRAMEWORKS else ()
    return [f"opcat ingest {each}" for each in sources or [f"pypi:{project}"]]


def how_to_add(project: str) -> list[str]:
    return [f"To add {project}:", *(f"  {each}" for each in commands_to_add(project))]


def chips_of(found: Definition) -> list[str]:
    return sorted({*map(current_name, (*(found.targets or ()), *(found.dtypes or ())))})


def dtype_lines(step: Step, target: str | None = None) -> list[ChipLine]:
    """Return the dtypes of a kernel or an aclnn function by chip, and none for other steps."""
    if kernel := kernel_of(step):
        return chip_lines(kernel, target)
    function = function_of(step)
    if not (function and function.parameter_dtypes):
        return []
    if target and runs_on(function, target) is False:
        return []
    chips = defaultdict(list)
    for chip in [target_key(target)] if target else chips_of(function):
        chips[lists_in_brief(parameters_on(function, chip)) or "dtypes not stated"].append(chip)
    return [ChipLine(", ".join(names), text) for text, names in chips.items()]


def lists_in_brief(parameters: Sequence[ParameterDtypes]) -> str:
    """Return `self, out: float16, int8 (perhaps bfloat16); index: int64`."""
    sharing = defaultdict(list)
    for each in parameters:
        unsure = f"(perhaps {', '.join(each.unsure)})" if each.unsure else ""
        sharing[f"{', '.join(each.dtypes)} {unsure}".strip() or "none"].append(each.parameter)
    return "; ".join(f"{', '.join(names)}: {taken}" for taken, names in sharing.items())


def chip_lines(kernel: Definition, target: str | None = None) -> list[ChipLine]:
    """Chips that take the same dtypes share a line."""
    if target and not kernel.dtypes_on(target):
        stated = sorted(map(current_name, kernel.dtypes or ()))
        others = f"; they are stated for {versions(stated)}" if stated else ""
        return [ChipLine(target_key(target), f"dtypes not stated{others}")]
    chips: dict[Dtypes | None, list[str]] = defaultdict(list)
    for chip in [target_key(target)] if target else chips_of(kernel):
        chips[kernel.dtypes_on(chip)].append(chip)
    return [
        ChipLine(", ".join(names), dtypes_in_brief(each) if each else "dtypes not stated", each)
        for each, names in chips.items()
    ] or [ChipLine("any chip", "dtypes not stated")]


def dtypes_in_brief(dtypes: Dtypes) -> str:
    """`x, y: float16, float32; axis: int64`."""
    sharing: dict[str, dict[str, None]] = defaultdict(dict)
    columns = zip(*dtypes.combinations, strict=True)
    for parameter, column in zip(dtypes.parameters, columns, strict=False):
        sharing[", ".join(sorted(set(column)))][parameter] = None
    return "; ".join(f"{', '.join(names)}: {taken}" for taken, names in sharing.items())


def cell_text(cell: Cell) -> str:
    """For a dtype on a chip."""
    if cell.taken is None:
        return "not stated"
    if cell.taken:
        return f"since {cell.since}" if cell.since else "yes"
    return f"lost in {cell.since}" if cell.since else "no"


def revision_text(revision: DtypeRevision) -> str:
    """`x and y gained bool; x lost int8`."""
    if revision.stated is not None:
        return "dtypes first stated" if revision.stated else "dtypes no longer stated"
    return "; ".join([*_by_dtypes(revision.gained, "gained"), *_by_dtypes(revision.lost, "lost")])


def _by_dtypes(pairs: Taken, verb: str) -> Iterator[str]:
    dtypes, sharing = defaultdict(list), defaultdict(list)
    for parameter, dtype in sorted(pairs):
        dtypes[parameter].append(dtype)
    for parameter, own in dtypes.items():
        sharing[", ".join(own)].append(parameter)
    return (f"{', '.join(names)} {verb} {taken}" for taken, names in sharing.items())


def release_name(release: Release) -> str:
    return f"{release.project} {release.version}"
