"""The user's methods that a framework's class calls in place of its own."""

from collections.abc import Iterator

from catalog.check.code.codebase import Codebase
from catalog.check.code.terms import Mention, OwnClass, OwnFunction
from catalog.check.meaning.resolving import PROPERTIES, TRANSPARENT, Resolver
from catalog.compat.reference import Override, Reference
from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole

_KEEP_THE_SIGNATURE = TRANSPARENT - PROPERTIES | {"override"}


def overrides(codebase: Codebase, resolver: Resolver) -> Iterator[tuple[Mention, Reference]]:
    """Yield each `def` whose name the framework's base calls on `self` in some release."""
    found = []
    for mention in codebase.methods:
        method, own_class = mention.term, mention.place.body
        assert isinstance(method, OwnFunction)
        if isinstance(own_class, OwnClass) and method.decorators <= _KEEP_THE_SIGNATURE:
            base = resolver.classes.foreign_base(own_class)
            if base and resolver.is_framework(base):
                found.append((mention, method, own_class, base.instance().then(method.name)))
    resolver.results.expect({ref.names for *_, ref in found})
    for mention, method, own_class, ref in found:
        definitions = resolver.results.definitions(ref.names)
        if callers := {call.caller for each in definitions for call in each.called_as}:
            beside = frozenset(each for each in callers if resolver.classes.member(own_class, each))
            yield mention, ref._replace(override=Override(_signature(method), beside))


def _signature(method: OwnFunction) -> Signature:
    parameters = [
        Parameter(each.name, kind, "..." if each.default else None)
        for kind, terms in (
            (ParameterKind.POSITIONAL_OR_KEYWORD, method.positional),
            (ParameterKind.KEYWORD_ONLY, method.keyword_only),
        )
        for each in terms
    ]
    if method.more_positional:
        parameters.insert(len(method.positional), Parameter("args", ParameterKind.VAR_POSITIONAL))
    if method.more_keywords:
        parameters.append(Parameter("kwargs", ParameterKind.VAR_KEYWORD))
    return Signature(SignatureRole.CALL, tuple(parameters))
