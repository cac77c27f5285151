"""What a wrapper changes of the signature behind it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.signature import Derivation, Doubt, Parameter, ParameterKind, Signature
from ingest.readers.python.wrapping.symbols import (
    Argument,
    Arguments,
    Mark,
    Passed,
    Symbol,
    Table,
    Unpacked,
    is_function,
    options,
)
from ingest.readers.python.wrapping.trace import Trace, Wrapper

EVERY_DOUBT = frozenset({Doubt.KEYWORDS, Doubt.POSITIONS, Doubt.REQUIRED})

_ABOUT_POSITIONS = frozenset({Doubt.POSITIONS, Doubt.REQUIRED})
_RENAMES = re.compile(r"renam|deprecat|alias|legacy|changed", re.IGNORECASE)


class Effect(NamedTuple):
    wrapper: Wrapper | None = None
    keywords: tuple[Parameter, ...] = ()
    """Those that it takes for itself."""
    supplied: tuple[int, ...] = ()
    """The positions, with `self`, of the arguments that it passes of its own."""
    given: frozenset[str] = frozenset()
    """The keywords that it may pass of its own."""
    doubts: frozenset[Doubt] = frozenset()

    @property
    def replaces(self) -> bool:
        """Whether callers see the wrapper's parameters in place of those behind it."""
        own = self.wrapper.signature.parameters if self.wrapper else ()
        return bool(self.wrapper and not self.wrapper.wraps and not any(p.variadic for p in own))


UNFOLLOWED = Effect(doubts=EVERY_DOUBT)


def effect_of(trace: Trace) -> Effect:
    if len({each.signature.text for each in trace.wrappers}) > 1:
        trace.wrappers.clear()
        return effect_of(trace)._replace(doubts=EVERY_DOUBT)
    wrapper = trace.wrappers[0] if trace.wrappers else None
    if wrapper and not any(each.variadic for each in wrapper.signature.parameters):
        return Effect(wrapper)
    forwards = trace.forwards or list(map(_as_forwarded, trace.handed_on))
    if trace.binds:
        forwards = [each for each in forwards if Mark.OWN not in each.values]
    elif not forwards:
        return unfinished(trace)
    shifts = {_supplied(each, wrapper) for each in forwards}
    supplied = shifts.pop() if len(shifts) == 1 else None if shifts else ()
    if supplied and not trace.forwards:
        supplied = None  # it is only likely that the target gets them
    doubts = _keyword_doubts(forwards, wrapper, trace) | trace.doubts
    return Effect(
        wrapper,
        tuple(_own_keywords(trace)),
        supplied or (),
        frozenset(name for name, values in trace.given.items() if not _sources(values)),
        frozenset(doubts | (_ABOUT_POSITIONS if supplied is None else set())),
    )


def unfinished(trace: Trace) -> Effect:
    """For a wrapper that was not followed to the target. What it took on the way is known."""
    return UNFOLLOWED._replace(keywords=tuple(_own_keywords(trace)))


def _as_forwarded(passed: Passed) -> Passed:
    """`helper(target, args, kwargs)` and `helper(target, *args, **kwargs)` call the target."""
    if any(isinstance(each, Arguments) for each in passed.positional):
        rest = next(each for each in passed.positional if isinstance(each, Arguments))
        leading = tuple(Argument(None, index) for index in range(rest.start))
        return Passed((*leading, Unpacked(rest)), (("**", Mark.KEYWORDS),))
    return Passed(
        tuple(each for each in passed.positional if not is_function(each)), passed.keywords
    )


def _supplied(passed: Passed, wrapper: Wrapper | None) -> tuple[int, ...] | None:
    """Where the call has more arguments than the wrapper was given. None if that is not known."""
    own = wrapper.signature.parameters if wrapper else ()
    match passed.positional:
        case [*leading, Unpacked(Arguments(count))]:
            pass
        case [*leading] if wrapper and ParameterKind.VAR_POSITIONAL not in (p.kind for p in own):
            count = sum(each.positional for each in own)
        case _:
            return None
    if len(leading) < count or any(isinstance(each, Unpacked) for each in leading):
        return None
    if len(leading) == count:
        return ()
    others = [
        index
        for index, each in enumerate(leading)
        if not any(isinstance(one, Argument) and one.index is not None for one in options(each))
    ]
    return tuple(others) if len(others) == len(leading) - count else None


def _keyword_doubts(
    forwards: Sequence[Passed], wrapper: Wrapper | None, trace: Trace
) -> set[Doubt]:
    unpacked: list[Symbol] = []
    for each in forwards:
        for name, value in each.keywords:
            if name == "**":
                unpacked += options(value)
            else:
                trace.give(name, value)
    own = wrapper.signature.parameters if wrapper else ()
    takes_any = any(each.kind is ParameterKind.VAR_KEYWORD for each in own)
    if any(each is not Mark.KEYWORDS for each in unpacked):
        return {Doubt.KEYWORDS, Doubt.REQUIRED} if takes_any else {Doubt.REQUIRED}
    return {Doubt.KEYWORDS} if takes_any and not (unpacked or trace.binds) else set()


def _sources(values: Sequence[Symbol]) -> set[str]:
    """The caller's keywords that the values come from."""
    return {each.name for each in values if isinstance(each, Argument) and each.name}


def _own_keywords(trace: Trace) -> Iterator[Parameter]:
    for name, (default, deprecation) in trace.taken.items():
        heirs = [key for key, values in trace.given.items() if name in _sources(values)]
        if not name.isidentifier() or name.startswith("__") or name in heirs:
            continue
        heir = heirs[0] if len(heirs) == 1 else None
        if deprecation and heir:
            is_same = all(isinstance(each, Argument) for each in trace.given[heir])
            deprecation = deprecation.changed(replacement=heir, renamed=is_same)
        yield _keyword(name, default, deprecation, heir)


def _keyword(
    name: str, default: str, deprecation: Deprecation | None, heir: str | None
) -> Parameter:
    kind = ParameterKind.KEYWORD_ONLY
    return Parameter(name, kind, default, deprecation=deprecation, alias_of=heir)


def from_arguments(decorator: str, passed: Passed, signature: Signature) -> Effect:
    """For one that cannot be followed: `@renamed("old", "new")` says what it does."""
    if not _RENAMES.search(decorator.rpartition(".")[2]):
        return UNFOLLOWED
    names = {each.name for each in signature.parameters if each.keyword}
    words = [each for each in passed.values if isinstance(each, str) and each.isidentifier()]
    pairs = [pair for each in passed.values if isinstance(each, Table) for pair in each.pairs]
    if len(words) == 2 and not names.issuperset(words) and not names.isdisjoint(words):
        old, new = sorted(words, key=names.__contains__)
        pairs.append((old, new))
    else:
        pairs += passed.keywords
    keywords = tuple(
        _keyword(old, "...", Deprecation(None, new, renamed="renam" in decorator.lower()), new)
        for old, new in pairs
        if isinstance(old, str) and isinstance(new, str)
        if old.isidentifier() and old not in names and new in names
    )
    return Effect(keywords=keywords) if keywords else UNFOLLOWED


def applied(effect: Effect, signature: Signature, decorator: str, skipped: int) -> Signature:
    """`skipped` is 1 where the signature leaves out a `self` that the wrapper is given."""
    doubts = set(effect.doubts)
    parameters = [
        each
        for index, each in enumerate(signature.parameters, skipped)
        if not (each.positional and index in effect.supplied)
    ]
    if any(index < skipped for index in effect.supplied):
        doubts |= _ABOUT_POSITIONS
    if effect.wrapper:
        own = effect.wrapper.signature.parameters
        own = own[skipped:] if own and own[0].positional else own
        if effect.replaces:
            parameters = list(own)
        else:
            doubts |= _differences(own, parameters)
    if any(each.required and each.name in effect.given for each in parameters):
        doubts.add(Doubt.REQUIRED)
    for keyword in effect.keywords:
        parameters = _with_keyword(parameters, keyword)
    if tuple(parameters) != signature.parameters:
        signature = signature.changed(
            parameters=tuple(parameters),
            derived_from=signature.derived_from or Derivation.DECORATOR,
        )
    return doubted(signature, doubts, decorator)


def doubted(signature: Signature, doubts: set[Doubt] | frozenset[Doubt], cause: str) -> Signature:
    """Without the doubts that make no difference to it."""
    kinds = {each.kind for each in signature.parameters}
    needless = {
        Doubt.KEYWORDS: ParameterKind.VAR_KEYWORD in kinds,
        Doubt.PRIVATE_KEYWORDS: ParameterKind.VAR_KEYWORD in kinds or Doubt.KEYWORDS in doubts,
        Doubt.POSITIONS: ParameterKind.VAR_POSITIONAL in kinds
        and ParameterKind.POSITIONAL_OR_KEYWORD not in kinds,
        Doubt.REQUIRED: not any(each.required for each in signature.parameters),
    }
    added = {each for each in doubts if not needless.get(each)}
    if not added:
        return signature
    return signature.changed(
        doubts=tuple(sorted(added.union(signature.doubts))),
        unfollowed=tuple(dict.fromkeys([*signature.unfollowed, cause])),
    )


def _differences(own: Sequence[Parameter], wrapped: Sequence[Parameter]) -> set[Doubt]:
    """What the wrapper's own named parameters take that those behind them do not."""
    theirs = {each.name: each for each in wrapped}
    places = sum(each.positional for each in wrapped)
    is_fixed = not any(each.variadic for each in own)
    found = set()
    for index, each in enumerate(own):
        if each.positional or (each.keyword and is_fixed):
            behind = theirs.get(each.name)
            if behind is None and each.keyword and each.name not in ("self", "cls"):
                found |= {Doubt.KEYWORDS, Doubt.REQUIRED}
            if behind and behind.required and not each.required:
                found.add(Doubt.REQUIRED)
            if each.positional and index >= places:
                found.add(Doubt.POSITIONS)
    if is_fixed and sum(each.required for each in own) < sum(each.required for each in wrapped):
        found.add(Doubt.REQUIRED)
    return found


def _with_keyword(parameters: list[Parameter], keyword: Parameter) -> list[Parameter]:
    names = [each.name for each in parameters]
    takes_any = any(each.kind is ParameterKind.VAR_KEYWORD for each in parameters)
    if keyword.alias_of and keyword.alias_of not in names and not takes_any:
        return parameters
    if keyword.name not in names:
        return sorted(
            [*parameters, keyword], key=lambda each: each.kind is ParameterKind.VAR_KEYWORD
        )
    return [
        each.changed(deprecation=keyword.deprecation, alias_of=keyword.alias_of)
        if each.name == keyword.name and keyword.alias_of
        else each
        for each in parameters
    ]
