"""Errors about the operators of PyTorch's dispatcher: `torch.ops`, schemas, and the NPU's."""

import re

from catalog.compat.operators import overload_path
from catalog.explain.arguments import taken_by_release
from catalog.explain.calls import call_candidate
from catalog.explain.candidates import CandidateOp, conclude, replays_of
from catalog.explain.context import Context
from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Lack, Obstacle
from catalog.explain.reading import symptoms as s
from catalog.explain.reading.source import Chain
from catalog.frameworks import FRAMEWORKS, namespace_owner
from catalog.model.log.inventory import Project
from catalog.model.ops.paths import schema_path, short_name
from catalog.model.releases.lifetime import Known, known_op
from catalog.model.releases.versions import project_name
from catalog.query.ops import Op

_NPU = next(each.project for each in FRAMEWORKS.values() if each.device == "npu")
_OVERLOADED = "Overloaded torch operator"


def no_operator(context: Context, symptom: s.NoOperator) -> Conclusion:
    chain = _written(context, symptom.name)
    namespace = symptom.namespace or (chain.up_to(symptom.name)[-2] if chain else "")
    if not namespace:
        return Doubt(Obstacle.UNNAMED, symptom.name)
    packet = schema_path(namespace, symptom.name)
    path, candidates = overload_path(packet, symptom.overload), []
    for project in _definers(context, packet) or _namespace_owners(context, packet):
        draft = Diagnosis(Op(project, path), Lack.NAME, subject=symptom.overload)
        known = _presence(context, project, packet, symptom.overload)
        candidates.append(CandidateOp(draft, replays_of(known)))
    return conclude(context, candidates, path) if candidates else _unrecorded(context, packet)


def bad_operator_call(context: Context, symptom: s.BadOperatorCall) -> Conclusion:
    found = _definers(context, symptom.path)
    if not found:
        return _unrecorded(context, symptom.path)
    name, fault = short_name(symptom.path), symptom.fault
    chain = _written(context, name)
    written = chain.calls[0] if chain and chain.calls else None
    chosen = chain.names[-1] if chain and chain.names[-1] != name else None
    if _OVERLOADED in context.paste.flat and not isinstance(fault, s.UnexpectedKeyword):
        # Each overload has its own complaint, and one about a type says the most.
        mistyped = re.search(
            r"argument '(\w+)' but instead found type '([\w.]+)", context.paste.flat
        )
        fault = s.WrongType(*mistyped.groups()) if mistyped else s.NoOverloadFits()
    elif declared := re.search(
        rf"(?:Declaration|Schema): {symptom.path}\.?(\w*)\(", context.message
    ):
        chosen = chosen or (None if chain else declared[1] or "default")
    candidates = []
    for project in found:
        overloads = {
            version: context.operators(project).signatures(release, symptom.path, chosen)
            for version, release in project.releases.items()
        }
        takes = taken_by_release(fault, overloads, written, counts_self=False)
        known = _presence(context, project, symptom.path, chosen)
        gone = [version for version, there in known.items() if not there]
        op = Op(project, overload_path(symptom.path, chosen))
        candidates.append(call_candidate(op, fault, overloads, takes, gone))
    return conclude(context, candidates, symptom.path)


def not_on_npu(context: Context, symptom: s.NotOnNpu) -> Conclusion:
    project = context.projects.get(_NPU)
    if project is None:
        return context.unowned(_NPU)._replace(name=symptom.path)
    op = Op(project, symptom.path)
    replays = replays_of(known_op(context.view.timeline(op)))
    return conclude(context, [CandidateOp(Diagnosis(op, Lack.FALLBACK), replays)], symptom.path)


def _written(context: Context, name: str) -> Chain | None:
    found = (chain for _, chains in context.lines for chain in chains if name in chain.names[1:])
    return next((chain for chain in found if name in chain.names[-2:]), None)


def _definers(context: Context, packet: str) -> list[Project]:
    """Return the projects that define the operator, and do not only implement or list it."""
    found = [each for each in context.projects.values() if context.operators(each).defines(packet)]
    # op-plugin has `npu::` too, but people install torch-npu.
    return [each for each in _namespace_owners(context, packet) if each in found] or found


def _namespace_owners(context: Context, path: str) -> list[Project]:
    owner = context.projects.get(project_name(namespace_owner(path)))
    return [owner] if owner else []


def _unrecorded(context: Context, path: str) -> Doubt:
    return context.unrecorded(path, project_name(namespace_owner(path)))


def _presence(context: Context, project: Project, packet: str, overload: str | None) -> Known:
    has = context.operators(project).has
    found = {v: has(release, packet, overload) for v, release in project.releases.items()}
    return {version: there for version, there in found.items() if there is not None}
