"""PyTorch's compiled functions, whose stubs are often wrong: the schemas behind them have a say."""

from collections.abc import Sequence

from catalog.check.frameworks import ADDED_KEYWORDS, BOUND_BY_HAND, OTHER_KEYWORDS
from catalog.check.judging.calls import judge_call
from catalog.check.judging.outcome import Refused, WrongType
from catalog.check.meaning.uses import Access
from catalog.model.ops.binding import Call, Fault, positional_parameters
from catalog.model.ops.definition import Definition
from catalog.model.ops.paths import without_overload


def second_opinion(access: Access, refused: Refused, schemas: Sequence[Definition]) -> bool | None:
    """Whether the schemas behind a stub take a call that it refuses. None if they cannot say."""
    outcomes = [judge_call(call, each) for call in _as_operator_calls(access) for each in schemas]
    refusals = [each.refusal for each in outcomes if isinstance(each, Refused)]
    if len(refusals) < len(outcomes) or not outcomes:
        return True if outcomes else None
    if isinstance(refused.refusal, WrongType):
        variadic = [each.name for each in refused.signature.parameters if each.variadic]
        is_item = refused.refusal.name in variadic and any(_unpacks(e, access) for e in schemas)
        return False if is_item or any(isinstance(each, WrongType) for each in refusals) else None
    by_hand = BOUND_BY_HAND.fullmatch(without_overload(schemas[0].defined_at))
    if refused.refusal.fault is Fault.UNEXPECTED_KEYWORD:
        known = {
            "tensor",
            "other",
            "async",
            *ADDED_KEYWORDS,
            *OTHER_KEYWORDS,
            *keywords_of(schemas),
        }
        return None if by_hand and refused.refusal.name in known else False
    return None if by_hand or any(_unpacks(each, access) for each in schemas) else False


def keywords_of(schemas: Sequence[Definition]) -> set[str]:
    return {each.name for one in schemas for way in one.signatures or () for each in way.parameters}


def _as_operator_calls(access: Access) -> list[Access]:
    """With the keywords as they are written, and as a schema would name them."""
    assert access.arguments
    (positional, keywords), types = access.arguments.call, access.arguments.types
    kept = [index for index, each in enumerate(keywords) if each not in ADDED_KEYWORDS]
    if types:
        of_self = (None,) if access.owner else ()
        types = (*of_self, *types[:positional], *(types[positional + index] for index in kept))
    written = tuple(keywords[index] for index in kept)
    spelt = tuple(OTHER_KEYWORDS.get(each, [each])[-1] for each in written)
    calls = (Call(positional + bool(access.owner), each) for each in {written, spelt})
    return [Access(access.names, access.arguments._replace(call=e, types=types)) for e in calls]


def _unpacks(schema: Definition, access: Access) -> bool:
    """A function whose one argument is a list also takes its items: `x.flip(0, 1)`."""
    for signature in schema.signatures or ():
        own = positional_parameters(signature)[bool(access.owner) :]
        if len(own) == 1 and "[" in (own[0].type or ""):
            return True
    return False
