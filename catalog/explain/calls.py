"""Errors about the arguments of a call."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from catalog.explain.arguments import Overloads, could_raise, verdicts
from catalog.explain.callees import Callees, callees, forwarders
from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Lack
from catalog.explain.reading import symptoms as s
from catalog.explain.scene import Scene
from catalog.explain.suspects import Outcome, Suspect, conclude, is_public
from catalog.model.changes.pairing import pair_overloads, pair_parameters
from catalog.model.ops.definition import CLASS_KINDS, Definition, OpKind
from catalog.model.ops.paths import is_schema_path
from catalog.model.ops.signature import Signature
from catalog.model.releases.lifetime import known_parameter
from catalog.model.releases.presence import Presence
from catalog.query.ops import Op

_TAKE_SELF = frozenset({OpKind.METHOD, OpKind.INSTANCE, *CLASS_KINDS})
# After each overload that they list, PyTorch and MindSpore name the keywords that it lacks.
_REASON = re.compile(r"""(?:didn't match|match failed) because[^*"]*""")


def bad_call(scene: Scene, symptom: s.BadCall) -> Conclusion:
    if isinstance(symptom.fault, s.UnexpectedKeyword):
        suspects = [
            _forwarder(scene, op, symptom.fault) for op in forwarders(scene, symptom.fault.name)
        ]
        if suspects := [each for each in suspects if _works_only_at_times(each)]:
            return conclude(scene, suspects, symptom.callee)
    found = callees(scene, symptom)
    if isinstance(found, Doubt):
        return found
    scene.view.expect_ops(found.ops)
    return conclude(
        scene, [_suspect(scene, symptom, found, op) for op in found.ops], symptom.callee
    )


def _suspect(scene: Scene, symptom: s.BadCall, found: Callees, op: Op) -> Suspect:
    timeline = scene.view.timeline(op)
    definitions = {v: state.definition for v, state in timeline.items() if state.definition}
    overloads = {version: _overloads(each, found) for version, each in definitions.items()}
    # Python code does not enforce its annotations.
    written = found.written and (found.written if symptom.compiled else found.written.untyped())
    counts_self = not symptom.compiled and any(d.kind in _TAKE_SELF for d in definitions.values())
    takes = verdicts(symptom.fault, overloads, written, counts_self)
    # A signature that takes a call refused for its types does not say enough of them.
    vague = isinstance(symptom.fault, s.NoOverloadFits | s.WrongType) and all(takes.values())
    if vague or _contradicts_listing(scene, symptom.fault, overloads, takes):
        takes = {}
    if isinstance(symptom.fault, s.UnexpectedKeyword) and takes and all(takes.values()):
        takes = _by_schemas(scene, op, symptom.fault.name, takes)
    suspect = call_suspect(op, symptom.fault, overloads, takes, _gone(scene, op))
    return suspect._replace(named=found.named, public=is_public(scene, op))


def _forwarder(scene: Scene, op: Op, fault: s.UnexpectedKeyword) -> Suspect:
    """Where `torch.load` does not know a keyword, it passes it on, and the unpickler refuses it."""
    timeline = scene.view.timeline(op)
    overloads = {
        v: each.definition.signatures or () for v, each in timeline.items() if each.definition
    }
    takes = {
        v: there for v, there in known_parameter(timeline, fault.name).items() if v in overloads
    }
    return call_suspect(op, fault, overloads, takes, _gone(scene, op))


def _works_only_at_times(suspect: Suspect) -> bool:
    return {Outcome.WORKS, Outcome.RAISES} <= set(suspect.outcomes.values())


def _gone(scene: Scene, op: Op) -> list[str]:
    return [v for v, state in scene.view.timeline(op).items() if state.presence is Presence.ABSENT]


def _overloads(definition: Definition, found: Callees) -> Sequence[Signature]:
    """Python would say `Abs.__init__()`. People who retype it as `Abs()` may mean either part."""
    if found.role is None and found.written is None and not definition.unknown_roles:
        return definition.signatures or ()
    return definition.overloads(found.role or definition.first_role) or ()


def call_suspect(
    op: Op, fault: s.Fault, overloads: Overloads, takes: Mapping[str, bool], gone: list[str]
) -> Suspect:
    otherwise = {*gone, *(v for v in takes if not (takes[v] or could_raise(fault, overloads[v])))}
    outcomes = {
        version: Outcome.FAILS_OTHERWISE if version in otherwise else _outcome(takes[version])
        for version in op.project.releases
        if version in takes or version in gone
    }
    failing = [version for version, works in takes.items() if not works]
    shown = overloads[failing[-1]] if failing else ()
    draft = Diagnosis(op, Lack.ARGUMENTS, signature=shown[0] if len(shown) == 1 else None)
    match fault:
        case s.UnexpectedKeyword(name):
            draft = Diagnosis(op, Lack.KEYWORD, subject=name)
            if True in takes.values():
                draft = draft._replace(replacement=_other_name(name, overloads, takes))
            else:
                known = {p.name for each in shown for p in each.parameters if p.keyword}
                draft = draft._replace(guess=next(iter(get_close_matches(name, known, 1)), None))
        case s.MissingArguments((name, *_)) | s.GivenTwice(name) | s.WrongType(name):
            draft = draft._replace(subject=name)
    return Suspect(draft, outcomes)


def _outcome(works: bool) -> Outcome:
    return Outcome.WORKS if works else Outcome.RAISES


def _contradicts_listing(
    scene: Scene, fault: s.Fault, overloads: Overloads, takes: Mapping[str, bool]
) -> bool:
    """The error lists a keyword as valid that a docstring merely left out."""
    if not (isinstance(fault, s.NoOverloadFits) and fault.arguments):
        return False
    listing = scene.message.partition("expected")[2] or scene.message.partition("should be")[2]
    listed = set(re.findall(r"\w+", _REASON.sub("", listing[:3000])))
    failing = (each for v, some in overloads.items() if takes.get(v) is False for each in some)
    recorded = {parameter.name for each in failing for parameter in each.parameters}
    return bool(recorded) and bool(listed.intersection(fault.arguments.call.keywords) - recorded)


def _by_schemas(scene: Scene, op: Op, keyword: str, takes: dict[str, bool]) -> dict[str, bool]:
    """PyTorch's bindings are made from its schemas, and a stub may keep what a schema has lost."""
    definitions = [state.definition for state in scene.states(op) if state.definition]
    called = {path for each in definitions for path in each.calls or () if is_schema_path(path)}
    schemas = [Op(op.project, path) for path in called]
    scene.view.expect_ops(schemas)
    having = {
        version
        for each in schemas
        for version, there in known_parameter(scene.view.timeline(each), keyword).items()
        if there
    }
    return {version: version in having for version in takes} if having else takes


def _other_name(name: str, overloads: Overloads, takes: Mapping[str, bool]) -> str | None:
    """What the newest failing release calls the parameter, or what its deprecation advised."""
    working = [version for version in takes if takes[version]]
    failing = [version for version in takes if not takes[version]]
    if not failing:
        return None
    pairs, _, _ = pair_overloads(overloads[working[-1]], overloads[failing[-1]])
    for old, new in pairs:
        successors = pair_parameters(old, new).successor
        for before in (each for each in old.parameters if each.name == name):
            advised = before.deprecation and before.deprecation.replacement
            after = successors.get(before)
            return advised or (after.name if after and after.keyword else None)
    return None
