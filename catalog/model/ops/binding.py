"""Where the arguments of a call land, by Python's rules."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from catalog.model.ops.signature import Doubt, Parameter, ParameterKind, Signature


class Call(NamedTuple):
    positional: int = 0
    keywords: tuple[str, ...] = ()


class Fault(Enum):
    TOO_MANY_POSITIONAL = auto()
    UNEXPECTED_KEYWORD = auto()
    GIVEN_TWICE = auto()
    MISSING = auto()


class Refusal(NamedTuple):
    fault: Fault
    name: str | None = None
    certain: bool = True
    """False where code that was not followed may still take the call."""


_DOUBTS = {
    Fault.TOO_MANY_POSITIONAL: Doubt.POSITIONS,
    Fault.GIVEN_TWICE: Doubt.POSITIONS,
    Fault.UNEXPECTED_KEYWORD: Doubt.KEYWORDS,
    Fault.MISSING: Doubt.REQUIRED,
}


def positional_parameters(signature: Signature) -> list[Parameter]:
    return [parameter for parameter in signature.parameters if parameter.positional]


def variadic(signature: Signature, kind: ParameterKind) -> Parameter | None:
    return next((each for each in signature.parameters if each.kind is kind), None)


def bind(signature: Signature, call: Call) -> list[Parameter] | Refusal:
    """The parameter that takes each argument, positional ones first."""
    landings: list[Parameter] = []
    doubted = None
    for found in _landings(signature, call):
        if isinstance(found, Parameter):
            landings.append(found)
        elif _is_doubted(found, signature):
            doubted = doubted or found._replace(certain=False)
        else:
            return found
    return doubted or landings


def _is_doubted(refusal: Refusal, signature: Signature) -> bool:
    is_private = refusal.fault is Fault.UNEXPECTED_KEYWORD and (refusal.name or "").startswith("_")
    return _DOUBTS[refusal.fault] in signature.doubts or (
        is_private and Doubt.PRIVATE_KEYWORDS in signature.doubts
    )


def _landings(signature: Signature, call: Call) -> Iterator[Parameter | Refusal]:
    landings = positional_parameters(signature)[: call.positional]
    yield from landings
    if extra := call.positional - len(landings):
        rest = variadic(signature, ParameterKind.VAR_POSITIONAL)
        yield from [rest] * extra if rest else [Refusal(Fault.TOO_MANY_POSITIONAL)]
    by_keyword = {each.name: each for each in signature.parameters if each.keyword}
    filled = {each.name for each in landings}
    for keyword in call.keywords:
        taker = by_keyword.get(keyword) or variadic(signature, ParameterKind.VAR_KEYWORD)
        taker = taker or _documented_sequence(signature, keyword)
        if taker is None:
            yield Refusal(Fault.UNEXPECTED_KEYWORD, keyword)
        elif taker.keyword and taker.name in filled:
            yield Refusal(Fault.GIVEN_TWICE, keyword)
        else:
            yield taker
            filled.add(taker.name)
    filled.update(
        each.alias_of
        for each in by_keyword.values()
        if each.alias_of and each.name in call.keywords
    )
    for parameter in signature.parameters:
        if parameter.required and parameter.name not in filled:
            yield Refusal(Fault.MISSING, parameter.name)


def _documented_sequence(signature: Signature, name: str) -> Parameter | None:
    """Docs write `*shape` for a sequence that may be unpacked. It can still be passed by name."""
    rest = variadic(signature, ParameterKind.VAR_POSITIONAL) if signature.documented else None
    return rest if rest and rest.name == name else None


def smallest_call(signature: Signature, positional: int = 0, keyword: str | None = None) -> Call:
    """The least that binds with at least `positional` positional arguments and with `keyword`."""
    for index, parameter in enumerate(positional_parameters(signature)):
        if parameter.keyword and parameter.name == keyword:
            break
        if parameter.required:
            positional = max(positional, index + 1)
    filled = set(positional_parameters(signature)[:positional])
    keywords = [
        parameter.name
        for parameter in signature.parameters
        if parameter.keyword and parameter.required and parameter not in filled
    ]
    if keyword is not None and keyword not in keywords:
        keywords.append(keyword)
    return Call(positional, tuple(keywords))


def unused_keyword(*signatures: Signature) -> str:
    names = {parameter.name for signature in signatures for parameter in signature.parameters}
    keyword = "extra"
    while keyword in names:
        keyword += "_"
    return keyword


def typical_calls(signature: Signature, *others: Signature) -> Iterator[Call]:
    """Calls that use each parameter each way, reaching beyond what `others` can name."""
    count = len(positional_parameters(signature))
    most = count
    if variadic(signature, ParameterKind.VAR_POSITIONAL):
        most = 1 + max(len(each.parameters) for each in (signature, *others))
    for positional in range(most + 1):
        yield smallest_call(signature, positional)
    keywords = tuple(each.name for each in signature.parameters if each.keyword)
    for keyword in keywords:
        yield smallest_call(signature, keyword=keyword)
    yield Call(sum(not each.keyword for each in positional_parameters(signature)), keywords)
    if variadic(signature, ParameterKind.VAR_KEYWORD):
        yield smallest_call(signature, keyword=unused_keyword(signature, *others))
