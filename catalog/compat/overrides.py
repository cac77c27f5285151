"""Whether a subclass's method takes the calls that its base makes of it."""

from itertools import groupby
from operator import attrgetter

from catalog.compat.outcome import Foreign, Outcome, Refused, SkipReason, Unknown, Works
from catalog.compat.reference import Reference
from catalog.model.ops.binding import Call, Fault, Refusal, bind
from catalog.model.ops.definition import Definition
from catalog.model.ops.signature import OwnCall, Signature


def override_outcome(ref: Reference, method: Definition | None) -> Outcome:
    """Return a refusal if some method of the base can only call it in ways that fail."""
    assert ref.override
    if method is None:
        return Foreign()
    calls = _calls(ref, method)
    for _, made in groupby(calls, attrgetter("caller")):
        refusals = {call: _refusal(ref.override.signature, call) for call in made}
        call, refusal = next(iter(refusals.items()))
        if refusal and all(refusals.values()):
            return Refused(method, ref.override.signature, refusal, call)
    return Works(method) if calls else Unknown(SkipReason.NO_SIGNATURE, method)


def refuses_every_call(ref: Reference, method: Definition) -> bool:
    assert ref.override
    return all(_refusal(ref.override.signature, each) for each in _calls(ref, method))


def _calls(ref: Reference, method: Definition) -> list[OwnCall]:
    assert ref.override
    return [each for each in method.called_as if each.caller not in ref.override.beside]


def _refusal(signature: Signature, call: OwnCall) -> Refusal | None:
    bound = bind(signature, Call(call.positional, call.keywords))
    if isinstance(bound, Refusal) and not (call.unpacks and bound.fault is Fault.MISSING):
        return bound
    return None
