"""Whether a change of Python parameters breaks a call, and which call.

A change is BREAKING when some call that bound before no longer binds, or gives a positional
argument to another parameter. Each rule below builds such a call, as the verdict's proof.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from catalog.model.changes.difference import (
    RISKY,
    SAFE,
    Callers,
    ChangeKind,
    Difference,
    Reason,
    Severity,
    Verdict,
)
from catalog.model.changes.pairing import Pairing
from catalog.model.ops.binding import (
    Call,
    Refusal,
    bind,
    positional_parameters,
    smallest_call,
    typical_calls,
    unused_keyword,
    variadic,
)
from catalog.model.ops.signature import Parameter, ParameterKind, Signature

_LOSING_A_KEYWORD = (
    ChangeKind.PARAMETER_REMOVED,
    ChangeKind.PARAMETER_RENAMED,
    ChangeKind.PARAMETER_KIND_CHANGED,
)


class Witnesses(NamedTuple):
    """A broken call by position and one by keyword, where there are such."""

    positional: Call | None = None
    keyword: Call | None = None


def judge(difference: Difference, pairing: Pairing, siblings: Sequence[Signature] = ()) -> Verdict:
    """`siblings` are the new definition's other overloads, which may still take a call."""
    witnesses = broken_calls(difference, pairing)
    if siblings and any(witnesses):
        witnesses = _not_taken_over(witnesses, pairing, siblings)
    if any(witnesses):
        if all(_may_still_bind(call, pairing.new) for call in witnesses if call):
            return RISKY._replace(reason=Reason.UNFOLLOWED)
        added = difference.kind is ChangeKind.PARAMETER_ADDED and difference.new_parameter
        reason = Reason.DISPLACES if added and not added.required else None
        return breaking(witnesses, pairing.old)._replace(reason=reason)
    before, after = difference.old_parameter, difference.new_parameter
    if difference.kind in _LOSING_A_KEYWORD and before and _left_to_kwargs(before, pairing):
        return RISKY._replace(reason=Reason.LEFT_TO_KWARGS)
    if difference.kind is ChangeKind.DEFAULT_CHANGED and difference.before is not None:
        return RISKY
    if difference.kind in (ChangeKind.MUTATION_CHANGED, ChangeKind.PARAMETER_DEPRECATED):
        return RISKY
    if difference.kind is ChangeKind.PARAMETER_KIND_CHANGED and after and after.variadic:
        # That a documented `*shape` takes `shape=` is likely, not proven.
        return RISKY if pairing.new.documented else SAFE
    return SAFE


def judge_lost_overload(lost: Signature, remaining: Sequence[Signature]) -> Verdict:
    """Where another overload binds every call, it may still refuse the types."""
    witnesses = _search(lost, remaining, lambda call: not _taken(lost, call, remaining))
    calls = [call for call in witnesses if call]
    if calls and all(any(_may_still_bind(call, each) for each in remaining) for call in calls):
        return RISKY._replace(reason=Reason.UNFOLLOWED)
    return breaking(witnesses, lost) if calls else RISKY


def _may_still_bind(call: Call, signature: Signature) -> bool:
    found = bind(signature, call)
    return isinstance(found, Refusal) and not found.certain


def _left_to_kwargs(parameter: Parameter, pairing: Pairing) -> bool:
    """Return whether `**kwargs` now takes an old keyword, and nothing is missing for that."""
    after = pairing.successor.get(parameter)
    named = any(each.keyword and each.name == parameter.name for each in pairing.new.parameters)
    absorbs = variadic(pairing.new, ParameterKind.VAR_KEYWORD) is not None
    return parameter.keyword and absorbs and not named and not (after and after.required)


def breaking(witnesses: Witnesses, old: Signature) -> Verdict:
    call = witnesses.keyword or witnesses.positional
    assert call is not None
    callers = Callers.KEYWORD if witnesses.keyword else Callers.POSITIONAL
    landings = bind(old, call)
    names = [] if isinstance(landings, Refusal) else [each.name for each in landings]
    arguments = [*names[: call.positional], *(f"{keyword}=..." for keyword in call.keywords)]
    return Verdict(
        Severity.BREAKING,
        Callers.BOTH if all(witnesses) else callers,
        ", ".join(arguments),
        old.role,
    )


def broken_calls(difference: Difference, pairing: Pairing) -> Witnesses:
    before, after = difference.old_parameter, difference.new_parameter
    old = pairing.old
    if before is None:
        if after is None:
            return Witnesses()
        return _everyone(old) if after.required else _captured(after, pairing)
    if after is None:
        return _passing(before, pairing)
    match difference.kind:
        case ChangeKind.PARAMETER_RENAMED if not before.variadic:
            return Witnesses(keyword=_passing(before, pairing).keyword)
        case ChangeKind.PARAMETER_MOVED if before.positional:
            return Witnesses(positional=_out_of_order(before, pairing))
        case ChangeKind.DEFAULT_CHANGED if after.required:
            return _everyone(old)
        case ChangeKind.PARAMETER_KIND_CHANGED if before.variadic or after.variadic:
            # Such as `shape` to `*shape`, where passing it by position still works.
            return _search(old, [pairing.new], lambda call: _breaks(call, pairing))
        case ChangeKind.PARAMETER_KIND_CHANGED:
            passing, captured = _passing(before, pairing), _captured(after, pairing)
            return Witnesses(
                _either(before.positional, after.positional, passing, captured).positional,
                _either(before.keyword, after.keyword, passing, captured).keyword,
            )
    return Witnesses()


def _either(could: bool, can: bool, lost: Witnesses, gained: Witnesses) -> Witnesses:
    """Losing a way to pass it breaks its users; gaining one can take another's argument."""
    if could == can:
        return Witnesses()
    return lost if could else gained


def _everyone(old: Signature) -> Witnesses:
    return Witnesses(smallest_call(old), smallest_call(old))


def _passing(parameter: Parameter, pairing: Pairing) -> Witnesses:
    """Calls that give an old parameter its argument."""
    old = pairing.old
    positional = positional_parameters(old)
    if parameter.kind is ParameterKind.VAR_POSITIONAL:
        return Witnesses(positional=smallest_call(old, len(positional) + 1))
    if parameter.kind is ParameterKind.VAR_KEYWORD:
        return Witnesses(keyword=smallest_call(old, keyword=unused_keyword(old, pairing.new)))
    aliased = parameter.name in pairing.aliases
    by_keyword = parameter.keyword and not (aliased or _left_to_kwargs(parameter, pairing))
    return Witnesses(
        smallest_call(old, positional.index(parameter) + 1) if parameter.positional else None,
        smallest_call(old, keyword=parameter.name) if by_keyword else None,
    )


def _captured(parameter: Parameter, pairing: Pairing) -> Witnesses:
    """Old calls with an argument that a new parameter now takes from another."""
    old, kinds = pairing.old, pairing.old_kinds
    by_position = by_keyword = None
    if parameter.positional:
        index = pairing.new_places[parameter]
        places = kinds[ParameterKind.POSITIONAL_ONLY] + kinds[ParameterKind.POSITIONAL_OR_KEYWORD]
        if index < places or kinds[ParameterKind.VAR_POSITIONAL]:
            by_position = smallest_call(old, index + 1)
    if parameter.positional and parameter.keyword and kinds[ParameterKind.VAR_KEYWORD]:
        # What `**kwargs` took is simply the new parameter's, unless that is also given by position.
        before = next((each for each in old.parameters if each.name == parameter.name), None)
        if before and before.kind is ParameterKind.POSITIONAL_ONLY:
            call = smallest_call(old, pairing.old_places[before] + 1)
            by_keyword = Call(call.positional, (*call.keywords, parameter.name))
            by_keyword = None if isinstance(bind(old, by_keyword), Refusal) else by_keyword
    return Witnesses(by_position, by_keyword)


def _out_of_order(parameter: Parameter, pairing: Pairing) -> Call:
    positional = positional_parameters(pairing.old)
    call = smallest_call(pairing.old, positional.index(parameter) + 1)
    # Others may have moved around it, leaving it in its place by chance.
    return call if _breaks(call, pairing) else smallest_call(pairing.old, len(positional))


def _breaks(call: Call, pairing: Pairing) -> bool:
    before = bind(pairing.old, call)
    if isinstance(before, Refusal):
        return False
    after = bind(pairing.new, call)
    expected = [pairing.successor.get(each) for each in before[: call.positional]]
    return isinstance(after, Refusal) or after[: call.positional] != expected


def _taken(old: Signature, call: Call, overloads: Sequence[Signature]) -> bool:
    """Whether one of `overloads` gives each argument to a parameter of the same name."""
    before = bind(old, call)
    if isinstance(before, Refusal):
        return True
    for overload in overloads:
        after = bind(overload, call)
        if not isinstance(after, Refusal) and all(
            was.name == now.name or was.kind is ParameterKind.POSITIONAL_ONLY
            for was, now in zip(before, after, strict=True)
        ):
            return True
    return False


def _not_taken_over(found: Witnesses, pairing: Pairing, others: Sequence[Signature]) -> Witnesses:
    def broken(call: Call) -> bool:
        return _breaks(call, pairing) and not _taken(pairing.old, call, others)

    left = Witnesses(*(call if call and broken(call) else None for call in found))
    return left if any(left) else _search(pairing.old, [pairing.new, *others], broken)


def _search(old: Signature, new: Sequence[Signature], broken: Callable[[Call], bool]) -> Witnesses:
    calls = [call for call in typical_calls(old, *new) if broken(call)]
    return Witnesses(
        next((call for call in calls if not call.keywords), None),
        next((call for call in calls if call.keywords), None),
    )
