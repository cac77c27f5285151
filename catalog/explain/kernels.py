"""CANN's errors: an aclnn function that is not there, a dtype refused, no kernel for the chip."""

import re
from collections.abc import Mapping

from catalog.explain.candidates import CandidateOp, conclude, installed, replays_of, specifier
from catalog.explain.context import Context
from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Lack, Obstacle
from catalog.explain.reading.symptoms import DtypeRefused, NoAclnnFunction, NoKernel
from catalog.frameworks import FRAMEWORKS
from catalog.frameworks.chips import target_key
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.dtypes import dtype_name
from catalog.model.ops.paths import folded
from catalog.model.ops.support import parameters_on, stated_chips
from catalog.model.releases.lifetime import Known, known_dtype, known_op, known_target, lifetime
from catalog.query.lifetimes import ruled_out_in
from catalog.query.ops import Op

_TOOLKIT, _C_API = next((each.project, each.c_api) for each in FRAMEWORKS.values() if each.c_api)
_MOST_KERNELS = 4


def no_aclnn_function(context: Context, symptom: NoAclnnFunction) -> Conclusion:
    """Any project that has it can provide it, so several are no ambiguity."""
    ops = _ops(context, symptom.name)
    ops.sort(key=lambda op: op.project.name == _TOOLKIT or not _is_mentioned(context, op))
    findings = [_not_found(context, op) for op in ops]
    found = [each for finding in findings if isinstance(finding, list) for each in finding]
    return found or (findings[0] if findings else context.unrecorded(symptom.name, _TOOLKIT))


def _is_mentioned(context: Context, op: Op) -> bool:
    return op.project.name in context.paste.lower.replace("_", "-")


def _not_found(context: Context, op: Op) -> Conclusion:
    """A package's own function gives this error too where its library was not loaded."""
    known, version = known_op(context.view.timeline(op)), installed(context, op.project)
    found = lifetime(op.project.lineage, known)
    if found and op.project.name != _TOOLKIT and known.get(version or "") is not False:
        has_it = version if version in known else None
        return [Diagnosis(op, Lack.NOT_LOADED, found, installed=has_it)]
    return conclude(context, [CandidateOp(Diagnosis(op, Lack.NAME), replays_of(known))], op.path)


def dtype_refused(context: Context, symptom: DtypeRefused) -> Conclusion:
    """The function that raised the error answers, or where it is silent, its kernels."""
    name = symptom.op or _called_function(context)
    own = _of_each(context, _ops(context, name), symptom)
    if own and _covers_the_chips(context, own[0]):
        return own[:_MOST_KERNELS]
    kernels = [
        op for op in _called(context, name) if any(map(stated_chips, context.definitions(op)))
    ]
    found = [each._replace(caller=name) for each in _of_each(context, kernels, symptom)]
    # Which of several kernels ran would be a guess.
    found = [each._replace(specifier=None) if kernels[1:] else each for each in found]
    both = sorted([*own, *found], key=lambda each: not _covers_the_chips(context, each))
    return both[:_MOST_KERNELS] or _unstated(context, name, symptom.parameter)


def _covers_the_chips(context: Context, found: Diagnosis) -> bool:
    """Return whether it answers for the chip that the paste names, or else for each of its own."""
    chips = [found.chip] if found.chip else context.definitions(found.op)[-1].targets or ()
    return all(target_key(each) in {*found.chips, *found.other_dtypes} for each in chips)


def _of_each(context: Context, ops: list[Op], symptom: DtypeRefused) -> list[Diagnosis]:
    found = [each for op in ops if (each := _of_op(context, op, symptom))]
    return [each for each in found if each.chips] or found


def _of_op(context: Context, op: Op, symptom: DtypeRefused) -> Diagnosis | None:
    """Return None if nothing is stated of the argument that the error names."""
    dtype, chip, timeline = dtype_name(symptom.dtype), context.paste.chip, context.view.timeline(op)
    definitions = context.definitions(op)
    if (own := timeline.get(installed(context, op.project) or "")) and own.definition:
        definitions.append(own.definition)
    column = _column(definitions[-1], symptom.parameter) if definitions else None
    if symptom.parameter and not column:
        return None
    # By chip, from the installed release or else the newest that states it.
    stated = {
        target_key(name): lists
        for each in definitions
        for name in stated_chips(each)
        if (lists := [one for one in parameters_on(each, name) if column in (None, one.parameter)])
    }
    if not stated:
        return None
    others = {
        name: tuple(sorted({each for one in lists for each in one.dtypes}))
        for name, lists in sorted(stated.items())
        if chip in (None, name) and all(one.takes(dtype) is False for one in lists)
    }
    draft = Diagnosis(
        op, Lack.DTYPE, subject=dtype, chip=chip, parameter=column, other_dtypes=others
    )
    found = _by_chip(context, draft, {c: known_dtype(timeline, dtype, c, column) for c in stated})
    return found if column else found._replace(specifier=None)


def no_kernel(context: Context, symptom: NoKernel) -> Conclusion:
    name = symptom.op or _called_function(context)
    chip = target_key(symptom.chip.lower()) if symptom.chip else context.paste.chip
    found = []
    for op in _ops(context, name):
        timeline = context.view.timeline(op)
        stated = context.view.target_names(op)
        if known := {target_key(each): known_target(timeline, each) for each in stated}:
            ruled_out = tuple(ruled_out_in(context.view, op, chip)) if chip else ()
            draft = Diagnosis(op, Lack.CHIP, subject=chip, chip=chip, ruled_out_in=ruled_out)
            found.append(_by_chip(context, draft, known))
    return sorted(found, key=lambda each: not each.specifier) or _unstated(context, name)


def _by_chip(context: Context, draft: Diagnosis, known: Mapping[str, Known]) -> Diagnosis:
    """A pin only for the chip that the paste names, or else one that holds for every chip."""
    project = draft.op.project
    lifetimes = {chip: lifetime(project.lineage, known[chip]) for chip in sorted(known)}
    chips = {chip: found for chip, found in lifetimes.items() if found}
    version = installed(context, project)
    draft = draft._replace(chips=chips, installed=version)
    relevant = [known.get(draft.chip, {})] if draft.chip else list(known.values())
    if len({specifier(context, project, each) for each in relevant}) != 1:
        return draft
    on_chip = relevant[0]
    failing = tuple(each for each, works in on_chip.items() if not works)
    if not failing or on_chip.get(version or ""):
        return draft
    return draft._replace(
        lifetime=lifetime(project.lineage, on_chip),
        failing=failing,
        specifier=specifier(context, project, on_chip),
    )


def _ops(context: Context, name: str) -> list[Op]:
    """CANN's own come first."""
    found = context.named(name, [OpKind.KERNEL, OpKind.C_API]) if name else []
    return sorted(found, key=lambda op: op.project.name != _TOOLKIT)


def _called(context: Context, name: str) -> list[Op]:
    """Return the kernels that the aclnn function is known to run."""
    found = []
    for op in _ops(context, name):
        called = {callee for each in context.definitions(op) for callee in each.calls or ()}
        found += context.ever_there([Op(op.project, callee) for callee in sorted(called)])
    return found


def _called_function(context: Context) -> str:
    """torch-npu often names the function a few lines away from CANN's own message."""
    named = re.findall(
        rf"(?:call|operator name is) ({_C_API.prefix}\w+)", context.paste.flat, re.ASCII
    )
    return named[0].removesuffix(_C_API.first_stage) if len(set(named)) == 1 else ""


def _column(found: Definition, parameter: str) -> str | None:
    """Return an op's own name for the argument that an error names."""
    names = [p.name for each in found.signatures or () for p in each.parameters]
    names += (p.parameter for chip in stated_chips(found) for p in parameters_on(found, chip))
    wanted = folded(parameter)
    # Its C++ may leave out the end of `selfRef` or `biasOptional`.
    spellings = (wanted + ending for ending in ("", "ref", "optional"))
    same = (each for spelling in spellings for each in names if folded(each) == spelling)
    return next(same, names[0] if wanted in _C_API.first_inputs and names else None)


def _unstated(context: Context, name: str, parameter: str = "") -> Doubt:
    if not name:
        return Doubt(Obstacle.UNNAMED)
    ops = tuple(_ops(context, name)[:1])
    return Doubt(Obstacle.NOT_STATED, parameter, ops) if ops else context.unrecorded(name, _TOOLKIT)
