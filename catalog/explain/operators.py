"""Errors about the operators of PyTorch's dispatcher: `torch.ops`, schemas, and the NPU's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from catalog.explain.arguments import verdicts
from catalog.explain.calls import call_suspect
from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Lack, Obstacle
from catalog.explain.reading import symptoms as s
from catalog.explain.reading.source import Chain
from catalog.explain.scene import Scene
from catalog.explain.suspects import Outcome, Suspect, conclude
from catalog.explain.ways_out import with_ways_out
from catalog.frameworks import namespace_owner
from catalog.model.log.inventory import Project
from catalog.model.ops.definition import Claim, OpKind
from catalog.model.ops.paths import schema_path, short_name, without_overload
from catalog.model.releases.presence import Presence, State
from catalog.model.releases.versions import project_name
from catalog.query.ops import Op

_NPU = "torch-npu"
_OVERLOADED = "Overloaded torch operator"


def no_operator(scene: Scene, symptom: s.NoOperator) -> Conclusion:
    chain = _written(scene, symptom.name)
    namespace = symptom.namespace or (chain.up_to(symptom.name)[-2] if chain else "")
    if not namespace:
        return Doubt(Obstacle.UNNAMED, symptom.name)
    packet = schema_path(namespace, symptom.name)
    path = _overload_path(packet, symptom.overload)
    found = _definers(scene, packet) or {project: [] for project in _makers(scene, packet)}
    if not found:
        return _no_maker(scene, packet)
    suspects = []
    for project, overloads in found.items():
        wanted = [Op(project, path)] if symptom.overload or not overloads else overloads
        draft = Diagnosis(Op(project, path), Lack.NAME, subject=symptom.overload)
        suspects.append(Suspect(draft, _presence(scene, project, wanted)))
    finding = conclude(scene, suspects, path)
    return finding if isinstance(finding, Doubt) else [with_ways_out(scene, d) for d in finding]


def bad_operator_call(scene: Scene, symptom: s.BadOperatorCall) -> Conclusion:
    found = _definers(scene, symptom.path)
    if not found:
        return _no_maker(scene, symptom.path)
    name, fault = short_name(symptom.path), symptom.fault
    chain = _written(scene, name)
    written = chain.calls[0] if chain and chain.calls else None
    chosen = chain.names[-1] if chain and chain.names[-1] != name else None
    if _OVERLOADED in scene.paste.flat and not isinstance(fault, s.UnexpectedKeyword):
        # Each overload has its own complaint, and one about a type says the most.
        mistyped = re.search(r"argument '(\w+)' but instead found type '([\w.]+)", scene.paste.flat)
        fault = s.WrongType(*mistyped.groups()) if mistyped else s.NoOverloadFits()
    elif declared := re.search(rf"(?:Declaration|Schema): {symptom.path}\.?(\w*)\(", scene.message):
        chosen = chosen or (None if chain else declared[1] or "default")
    suspects = []
    for project, ops in found.items():
        path = _overload_path(symptom.path, chosen)
        ops = [op for op in ops if op.path == path] if chosen else ops
        states = _states(scene, project, ops)
        overloads = {
            version: [each for d in some if d.definition for each in d.definition.signatures or ()]
            for version, some in states.items()
        }
        takes = verdicts(fault, overloads, written, counts_self=False)
        gone = [version for version, some in states.items() if _all_absent(some)]
        suspects.append(call_suspect(Op(project, path), fault, overloads, takes, gone))
    return conclude(scene, suspects, symptom.path)


def not_on_npu(scene: Scene, symptom: s.NotOnNpu) -> Conclusion:
    project = scene.projects.get(_NPU)
    if project is None:
        return scene.unowned(_NPU)._replace(name=symptom.path)
    op = Op(project, symptom.path)
    suspect = Suspect(Diagnosis(op, Lack.FALLBACK), _presence(scene, project, [op]))
    return conclude(scene, [suspect], symptom.path)


def _written(scene: Scene, name: str) -> Chain | None:
    found = (chain for _, chains in scene.lines for chain in chains if name in chain.names[1:])
    return next((chain for chain in found if name in chain.names[-2:]), None)


def _overload_path(packet: str, overload: str | None) -> str:
    return packet if overload in (None, "default") else f"{packet}.{overload}"


def _definers(scene: Scene, packet: str) -> Mapping[Project, list[Op]]:
    """The overloads, in the projects that define them rather than only implement or list them."""
    named = scene.named(short_name(packet), [OpKind.SCHEMA])
    ops = [op for op in named if without_overload(op.path) == packet]
    scene.view.expect_ops(ops)
    found = defaultdict(list)
    for op in ops:
        if any(d.definition and d.definition.claim is Claim.DEFINED for d in scene.states(op)):
            found[op.project].append(op)
    # op-plugin has `npu::` too, but people install torch-npu.
    makers = [each for each in _makers(scene, packet) if each in found]
    return {project: found[project] for project in makers or found}


def _maker(path: str) -> str:
    return project_name(namespace_owner(path))


def _makers(scene: Scene, path: str) -> list[Project]:
    return [project for project in scene.projects.values() if project.name == _maker(path)]


def _no_maker(scene: Scene, path: str) -> Doubt:
    if scene.view.inventory.find(_maker(path)):
        return Doubt(Obstacle.NOT_RECORDED, path)
    return Doubt(Obstacle.NO_PROJECT, path, project=_maker(path))


def _states(scene: Scene, project: Project, ops: list[Op]) -> dict[str, list[State]]:
    scene.view.expect_ops(ops)
    return {v: [scene.view.timeline(op)[v] for op in ops] for v in project.releases} if ops else {}


def _all_absent(states: Iterable[State]) -> bool:
    return all(state.presence is Presence.ABSENT for state in states)


def _presence(scene: Scene, project: Project, ops: list[Op]) -> dict[str, Outcome]:
    """One overload is enough."""
    return {
        version: Outcome.RAISES if _all_absent(states) else Outcome.WORKS
        for version, states in _states(scene, project, ops).items()
        if _all_absent(states) or any(state.definition for state in states)
    }
