"""CANN's errors: an aclnn function that is not there, a dtype refused, no kernel for the chip."""

import re
from collections.abc import Mapping

from catalog.explain.candidates import CandidateOp, conclude, installed, replays_of, specifier
from catalog.explain.context import Context
from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Lack, Obstacle
from catalog.explain.reading.symptoms import DtypeRefused, NoAclnnFunction, NoKernel
from catalog.frameworks import FRAMEWORKS
from catalog.frameworks.chips import target_key
from catalog.model.ops.definition import OpKind
from catalog.model.ops.dtypes import dtype_name
from catalog.model.ops.paths import folded
from catalog.model.releases.lifetime import Known, known_dtype, known_op, known_target, lifetime
from catalog.query.ops import Op

_TOOLKIT, _C_API = next((each.project, each.c_api) for each in FRAMEWORKS.values() if each.c_api)
_MOST_KERNELS = 4


def no_aclnn_function(context: Context, symptom: NoAclnnFunction) -> Conclusion:
    """Any project that has it can provide it, so several are no ambiguity."""
    findings = []
    for op in _ops(context, symptom.name):
        replays = replays_of(known_op(context.view.timeline(op)))
        findings.append(
            conclude(context, [CandidateOp(Diagnosis(op, Lack.NAME), replays)], op.path)
        )
    found = [each for finding in findings if isinstance(finding, list) for each in finding]
    return found or (findings[0] if findings else context.unrecorded(symptom.name, _TOOLKIT))


def dtype_refused(context: Context, symptom: DtypeRefused) -> Conclusion:
    name = symptom.op or _called_function(context)
    kernels = [
        op for op in _kernels(context, name) if any(d.dtypes for d in context.definitions(op))
    ]
    found = [_of_kernel(context, op, symptom) for op in kernels]
    found = [each for each in found if each.chips] or found
    found = [each._replace(caller=None if each.op.path == name else name) for each in found]
    # Which of several kernels ran would be a guess.
    found = [each._replace(specifier=None) if kernels[1:] else each for each in found]
    return found[:_MOST_KERNELS] or _unstated(context, name)


def _of_kernel(context: Context, op: Op, symptom: DtypeRefused) -> Diagnosis:
    dtype, chip = dtype_name(symptom.dtype), context.paste.chip
    tables = [item for each in context.definitions(op) for item in (each.dtypes or {}).items()]
    column = _column(tables[-1][1].parameters, symptom.parameter)
    timeline = context.view.timeline(op)
    known = {target_key(each): known_dtype(timeline, dtype, each, column) for each, _ in tables}
    taken = {
        name
        for each, table in tables
        if chip in (None, target_key(each))
        for row in table.combinations
        for parameter, name in zip(table.parameters, row, strict=True)
        if column in (None, parameter)
    }
    others = () if dtype in taken else tuple(sorted(taken))
    draft = Diagnosis(op, Lack.DTYPE, subject=dtype, chip=chip, other_dtypes=others)
    found = _by_chip(context, draft, known)
    return found if column else found._replace(specifier=None)


def no_kernel(context: Context, symptom: NoKernel) -> Conclusion:
    name = symptom.op or _called_function(context)
    chip = target_key(symptom.chip.lower()) if symptom.chip else context.paste.chip
    found = []
    for op in _ops(context, name):
        timeline = context.view.timeline(op)
        stated = context.view.target_names(op)
        if known := {target_key(each): known_target(timeline, each) for each in stated}:
            found.append(
                _by_chip(context, Diagnosis(op, Lack.CHIP, subject=chip, chip=chip), known)
            )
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


def _kernels(context: Context, name: str) -> list[Op]:
    """The kernel of that name, or those that the aclnn function is known to run."""
    found = []
    for op in _ops(context, name):
        versions = context.definitions(op)
        if any(each.kind is OpKind.KERNEL for each in versions):
            found.append(op)
        called = sorted({callee for each in versions for callee in each.calls or ()})
        found += context.ever_there([Op(op.project, callee) for callee in called])
    return found


def _called_function(context: Context) -> str:
    """torch-npu often names the function a few lines away from CANN's own message."""
    named = re.findall(
        rf"(?:call|operator name is) ({_C_API.prefix}\w+)", context.paste.flat, re.ASCII
    )
    return named[0].removesuffix(_C_API.first_stage) if len(set(named)) == 1 else ""


def _column(columns: tuple[str, ...], parameter: str) -> str | None:
    """The kernel's name for a parameter of the aclnn function."""
    same = (each for each in columns if folded(each) == folded(parameter))
    return next(same, columns[0] if folded(parameter) in _C_API.first_inputs and columns else None)


def _unstated(context: Context, name: str) -> Doubt:
    if not name:
        return Doubt(Obstacle.UNNAMED)
    ops = tuple(_ops(context, name)[:1])
    return Doubt(Obstacle.NOT_STATED, name, ops) if ops else context.unrecorded(name, _TOOLKIT)
