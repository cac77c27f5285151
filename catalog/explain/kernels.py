"""CANN's errors: an aclnn function that is not there, a dtype refused, no kernel for the chip."""

import re
from collections.abc import Mapping

from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Lack, Obstacle
from catalog.explain.reading.symptoms import DtypeRefused, NoAclnnFunction, NoKernel
from catalog.explain.scene import Scene
from catalog.explain.suspects import Outcome, Suspect, conclude, installed, specifier
from catalog.frameworks.chips import target_key
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.dtypes import dtype_name
from catalog.model.ops.paths import folded
from catalog.model.releases.lifetime import Known, known_dtype, known_op, known_target, lifetime
from catalog.query.ops import Op

_CANN = "cann"
_FIRST_INPUT = frozenset({"self", "selfref", "input", "x"})
_MOST_KERNELS = 4


def no_aclnn_function(scene: Scene, symptom: NoAclnnFunction) -> Conclusion:
    """Any project that has it can provide it, so several are no ambiguity."""
    findings = []
    for op in _ops(scene, symptom.name):
        known = known_op(scene.view.timeline(op))
        outcomes = {v: Outcome.WORKS if there else Outcome.RAISES for v, there in known.items()}
        findings.append(conclude(scene, [Suspect(Diagnosis(op, Lack.NAME), outcomes)], op.path))
    found = [each for finding in findings if isinstance(finding, list) for each in finding]
    return found or (findings[0] if findings else _unrecorded(scene, symptom.name))


def dtype_refused(scene: Scene, symptom: DtypeRefused) -> Conclusion:
    name = symptom.op or _called_function(scene)
    kernels = [op for op in _kernels(scene, name) if any(d.dtypes for d in _versions(scene, op))]
    found = [_of_kernel(scene, op, symptom) for op in kernels]
    found = [each for each in found if each.chips] or found
    found = [each._replace(caller=None if each.op.path == name else name) for each in found]
    # Which of several kernels ran would be a guess.
    found = [each._replace(specifier=None) if kernels[1:] else each for each in found]
    return found[:_MOST_KERNELS] or _unstated(scene, name)


def _of_kernel(scene: Scene, op: Op, symptom: DtypeRefused) -> Diagnosis:
    dtype, chip = dtype_name(symptom.dtype), scene.paste.chip
    tables = [item for each in _versions(scene, op) for item in (each.dtypes or {}).items()]
    column = _column(tables[-1][1].parameters, symptom.parameter)
    timeline = scene.view.timeline(op)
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
    found = _by_chip(scene, draft, known)
    return found if column else found._replace(specifier=None)


def no_kernel(scene: Scene, symptom: NoKernel) -> Conclusion:
    name = symptom.op or _called_function(scene)
    chip = target_key(symptom.chip.lower()) if symptom.chip else scene.paste.chip
    found = []
    for op in _ops(scene, name):
        timeline = scene.view.timeline(op)
        stated = scene.view.target_names(op)
        if known := {target_key(each): known_target(timeline, each) for each in stated}:
            found.append(_by_chip(scene, Diagnosis(op, Lack.CHIP, subject=chip, chip=chip), known))
    return sorted(found, key=lambda each: not each.specifier) or _unstated(scene, name)


def _by_chip(scene: Scene, draft: Diagnosis, known: Mapping[str, Known]) -> Diagnosis:
    """A pin only for the chip that the paste names, or else one that holds for every chip."""
    project = draft.op.project
    lifetimes = {chip: lifetime(project.lineage, known[chip]) for chip in sorted(known)}
    chips = {chip: found for chip, found in lifetimes.items() if found}
    version = installed(scene, project)
    draft = draft._replace(chips=chips, installed=version)
    relevant = [known.get(draft.chip, {})] if draft.chip else list(known.values())
    if len({specifier(scene, project, each) for each in relevant}) != 1:
        return draft
    on_chip = relevant[0]
    failing = tuple(each for each, works in on_chip.items() if not works)
    if not failing or on_chip.get(version or ""):
        return draft
    return draft._replace(
        lifetime=lifetime(project.lineage, on_chip),
        failing=failing,
        specifier=specifier(scene, project, on_chip),
    )


def _ops(scene: Scene, name: str) -> list[Op]:
    """CANN's own come first."""
    found = scene.named(name, [OpKind.KERNEL, OpKind.C_API]) if name else []
    return sorted(found, key=lambda op: op.project.name != _CANN)


def _versions(scene: Scene, op: Op) -> list[Definition]:
    return [state.definition for state in scene.states(op) if state.definition]


def _kernels(scene: Scene, name: str) -> list[Op]:
    """The kernel of that name, or those that the aclnn function is known to run."""
    found = []
    for op in _ops(scene, name):
        versions = _versions(scene, op)
        if any(each.kind is OpKind.KERNEL for each in versions):
            found.append(op)
        called = sorted({callee for each in versions for callee in each.calls or ()})
        found += scene.ever_there([Op(op.project, callee) for callee in called])
    return found


def _called_function(scene: Scene) -> str:
    """torch-npu often names the function a few lines away from CANN's own message."""
    named = re.findall(r"(?:call|operator name is) (aclnn\w+)", scene.paste.flat, re.ASCII)
    return named[0].removesuffix("GetWorkspaceSize") if len(set(named)) == 1 else ""


def _column(columns: tuple[str, ...], parameter: str) -> str | None:
    """The kernel's name for a parameter of the aclnn function."""
    same = (each for each in columns if folded(each) == folded(parameter))
    return next(same, columns[0] if folded(parameter) in _FIRST_INPUT and columns else None)


def _unstated(scene: Scene, name: str) -> Doubt:
    if not name:
        return Doubt(Obstacle.UNNAMED)
    ops = tuple(_ops(scene, name)[:1])
    return Doubt(Obstacle.NOT_STATED, name, ops) if ops else _unrecorded(scene, name)


def _unrecorded(scene: Scene, name: str) -> Doubt:
    """Never "it does not exist": CANN has closed parts, and other packages add to it."""
    if scene.view.inventory.find(_CANN):
        return Doubt(Obstacle.NOT_RECORDED, name)
    return Doubt(Obstacle.NO_PROJECT, name, project=_CANN)
