"""Errors about the arguments of a call."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from catalog.compat.bases import base_for_field
from catalog.compat.reference import Arguments
from catalog.compat.replacements import keyword_replacements
from catalog.compat.stubs import Stub
from catalog.explain.arguments import Overloads, could_raise, taken_by_release
from catalog.explain.callees import Callees, callees, forwarders, is_called_from_within
from catalog.explain.candidates import CandidateOp, conclude, is_public, replays_of
from catalog.explain.context import Context
from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Lack, Obstacle, Replay
from catalog.explain.reading import symptoms as s
from catalog.model.ops.definition import CLASS_KINDS, Definition, OpKind
from catalog.model.ops.signature import Signature
from catalog.model.releases.lifetime import known_parameter
from catalog.model.releases.presence import Presence
from catalog.query.ops import Op

_TAKE_SELF = frozenset({OpKind.METHOD, OpKind.INSTANCE, *CLASS_KINDS})
# After each overload that they list, PyTorch and MindSpore name the keywords that it lacks.
_REASON = re.compile(r"""(?:didn't match|match failed) because[^*"]*""")


def bad_call(context: Context, symptom: s.BadCall) -> Conclusion:
    if isinstance(symptom.fault, s.UnexpectedKeyword):
        candidates = [
            _forwarder(context, op, symptom.fault) for op in forwarders(context, symptom.fault.name)
        ]
        if candidates := [each for each in candidates if _works_only_at_times(each)]:
            return conclude(context, candidates, symptom.callee)
    found = callees(context, symptom)
    if isinstance(found, Doubt):
        return found
    if found.ops and all(is_called_from_within(context, symptom, op) for op in found.ops):
        return Doubt(Obstacle.OWN_CODE, symptom.callee, tuple(found.ops))
    context.view.expect_ops(found.ops)
    ops = dict.fromkeys(_deciding(context, op, symptom.fault) for op in found.ops)
    return conclude(
        context, [_candidate(context, symptom, found, op) for op in ops], symptom.callee
    )


def _deciding(context: Context, op: Op, fault: s.Fault) -> Op:
    """Return the op, or the base in another project to which it leaves the keyword."""
    if not isinstance(fault, s.UnexpectedKeyword):
        return op
    return base_for_field(context.view, context.definitions(op), fault.name) or op


def _candidate(context: Context, symptom: s.BadCall, found: Callees, op: Op) -> CandidateOp:
    timeline = context.view.timeline(op)
    definitions = {v: state.definition for v, state in timeline.items() if state.definition}
    overloads = {version: _overloads(each, found) for version, each in definitions.items()}
    # Python code does not enforce its annotations.
    written = found.written and (found.written if symptom.compiled else found.written.untyped())
    counts_self = not symptom.compiled and any(d.kind in _TAKE_SELF for d in definitions.values())
    takes = taken_by_release(symptom.fault, overloads, written, counts_self)
    # A signature that takes a call refused for its types does not say enough of them.
    vague = isinstance(symptom.fault, s.NoOverloadFits | s.WrongType) and all(takes.values())
    if vague or _contradicts_listing(context, symptom.fault, overloads, takes):
        takes = {}
    takes = _by_schemas(context, op, symptom.fault, written, takes)
    candidate = call_candidate(op, symptom.fault, overloads, takes, _gone(context, op))
    return candidate._replace(named=found.named, public=is_public(context, op))


def _forwarder(context: Context, op: Op, fault: s.UnexpectedKeyword) -> CandidateOp:
    """Check a function that passes on the keywords that it does not know, as `torch.load` does."""
    timeline = context.view.timeline(op)
    overloads = {
        v: each.definition.signatures or () for v, each in timeline.items() if each.definition
    }
    takes = {
        v: there for v, there in known_parameter(timeline, fault.name).items() if v in overloads
    }
    return call_candidate(op, fault, overloads, takes, _gone(context, op))


def _works_only_at_times(candidate: CandidateOp) -> bool:
    return {Replay.WORKS, Replay.RAISES} <= set(candidate.replays.values())


def _gone(context: Context, op: Op) -> list[str]:
    return [
        v for v, state in context.view.timeline(op).items() if state.presence is Presence.ABSENT
    ]


def _overloads(definition: Definition, found: Callees) -> Sequence[Signature]:
    """Return those of the role that is called. A retyped `Abs()` may mean either role."""
    if found.role is None and found.written is None and not definition.unknown_roles:
        return definition.signatures or ()
    return definition.overloads(found.role or definition.first_role) or ()


def call_candidate(
    op: Op, fault: s.Fault, overloads: Overloads, takes: Mapping[str, bool], gone: list[str]
) -> CandidateOp:
    otherwise = {*gone, *(v for v in takes if not (takes[v] or could_raise(fault, overloads[v])))}
    found = replays_of(takes) | dict.fromkeys(otherwise, Replay.FAILS_OTHERWISE)
    replays = {version: found[version] for version in op.project.releases if version in found}
    # Of the newest release that takes the call, and of the newest that does not.
    newest = {works: overloads[version] for version, works in takes.items()}
    shown = newest.get(False, ())
    draft = Diagnosis(op, Lack.ARGUMENTS, signature=shown[0] if len(shown) == 1 else None)
    match fault:
        case s.UnexpectedKeyword(name):
            draft = Diagnosis(op, Lack.KEYWORD, subject=name)
            if True in newest:
                new = keyword_replacements(name, newest[True], shown)
                draft = draft._replace(replacements=new)
            else:
                known = {p.name for each in shown for p in each.parameters if p.keyword}
                draft = draft._replace(guess=next(iter(get_close_matches(name, known, 1)), None))
        case s.MissingArguments((name, *_)) | s.GivenTwice(name) | s.WrongType(name):
            draft = draft._replace(subject=name)
    return CandidateOp(draft, replays)


def _contradicts_listing(
    context: Context, fault: s.Fault, overloads: Overloads, takes: Mapping[str, bool]
) -> bool:
    """Return whether the error lists a keyword as valid that a docstring merely left out."""
    if not (isinstance(fault, s.NoOverloadFits) and fault.arguments):
        return False
    listing = context.message.partition("expected")[2] or context.message.partition("should be")[2]
    listed = set(re.findall(r"\w+", _REASON.sub("", listing[:3000])))
    failing = (each for v, some in overloads.items() if takes.get(v) is False for each in some)
    recorded = {parameter.name for each in failing for parameter in each.parameters}
    return bool(recorded) and bool(listed.intersection(fault.arguments.call.keywords) - recorded)


def _by_schemas(
    context: Context, op: Op, fault: s.Fault, written: Arguments | None, takes: dict[str, bool]
) -> dict[str, bool]:
    """Correct what stubs say by the schemas behind them, unless then no release fails."""
    match fault:
        case s.UnexpectedKeyword(name):
            written = Arguments((), ((name, None),), more_positional=True, more_keywords=True)
        case s.NoOverloadFits(listed) if listed:
            written = listed
    corrected = dict(takes)
    for version, state in context.view.timeline(op).items():
        if written and version in takes and (found := state.definition):
            stub = Stub(context.operators(op.project), op.project.releases[version], found)
            if takes[version]:
                corrected[version] = not stub.lost_keyword(written)
            elif written.whole or isinstance(fault, s.UnexpectedKeyword):
                bound = found.kind is OpKind.METHOD
                corrected[version] = stub.schemas_take(written, on_instance=bound)
    return takes if all(corrected.values()) else corrected
