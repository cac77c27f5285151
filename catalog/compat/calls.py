"""Whether a signature, or any of a definition's, takes a call."""

from collections.abc import Iterator

from catalog.compat.outcome import Refused, SkipReason, Unknown, Works, WrongType
from catalog.compat.reference import Arguments, Reference
from catalog.frameworks import framework_of
from catalog.model.ops.argument_types import mistyped
from catalog.model.ops.binding import Fault, Refusal, bind, variadic
from catalog.model.ops.definition import CLASS_KINDS, Definition, OpKind
from catalog.model.ops.generated import generated_from
from catalog.model.ops.paths import parts
from catalog.model.ops.signature import (
    Forwarded,
    Parameter,
    ParameterKind,
    Signature,
    SignatureRole,
)

Bound = list[Parameter] | Refusal | WrongType
"""The parameter that takes each argument, or why the call is refused."""


def bind_arguments(signature: Signature, arguments: Arguments) -> Bound:
    """Bind a call by Python's rules, and hold the types that are known against the signature's."""
    bound, types = bind(signature, arguments.call), arguments.types
    if isinstance(bound, list) and (at := mistyped(bound, types)) is not None:
        return WrongType(bound[at].name, types[at] or "")
    return bound


def takes(signature: Signature, arguments: Arguments) -> bool | None:
    """Return whether the signature takes the call, or None if that is not known."""
    if is_opaque(signature) and variadic(signature, ParameterKind.VAR_KEYWORD):
        return None
    bound = bind_arguments(signature, arguments)
    return False if refuses(bound, arguments) else isinstance(bound, list) or None


def refuses(bound: Bound, arguments: Arguments) -> bool:
    """Return whether the call fails, whatever unpacked arguments or unfollowed code may do."""
    if isinstance(bound, Refusal):
        return bound.certain and (arguments.whole or bound.fault is not Fault.MISSING)
    return isinstance(bound, WrongType)


def call_outcome(ref: Reference, definition: Definition) -> Works | Refused | Unknown:
    assert ref.arguments
    arguments, kind = ref.arguments, definition.kind
    known_kinds = {OpKind.PRIMITIVE} if ref.configured else CLASS_KINDS
    if kind in (OpKind.PROPERTY, OpKind.MODULE) or (ref.is_instance and kind not in known_kinds):
        return Unknown(SkipReason.NOT_AN_OP)
    if ref.subclassed and kind not in CLASS_KINDS:
        # A function as a base, such as `NamedTuple`, puts another class in its place.
        return Unknown(SkipReason.NO_SIGNATURE, definition)
    refusals, doubted = [], False
    for signature, bound in bindings(ref, definition):
        if names_inputs_only(definition, signature) and not isinstance(bound, list):
            if not arguments.keywords:
                return Unknown(SkipReason.NO_SIGNATURE, definition)
            bound = Refusal(Fault.UNEXPECTED_KEYWORD, arguments.call.keywords[0])
        passed_on = _passed_on(signature, arguments)
        followed = _followed(ref, definition, signature)
        if followed and (stray := [each for each in passed_on if each not in followed.keywords]):
            bound = Refusal(Fault.UNEXPECTED_KEYWORD, stray[0])
        if isinstance(bound, Refusal) and not bound.certain:
            doubted = True
        elif isinstance(bound, list) or not refuses(bound, arguments):
            if passed_on and not followed:
                return Unknown(SkipReason.FORWARDED, definition)
            whole = arguments.whole or (ref.heir and not signature.doubts)
            return Works(definition) if whole else Unknown(SkipReason.UNPACKED, definition)
        else:
            refusals.append(Refused(definition, signature, bound))
    if doubted or not refusals:
        return Unknown(SkipReason.NO_SIGNATURE, definition)
    return min(refusals, key=lambda each: _distance(each, arguments))


def _passed_on(signature: Signature, arguments: Arguments) -> list[str]:
    """Return the keywords that go to `**kwargs`."""
    if not variadic(signature, ParameterKind.VAR_KEYWORD):
        return []
    named = {each.name for each in signature.parameters if each.keyword}
    return [each for each, _ in arguments.keywords if each not in named and each != "self"]


def _followed(ref: Reference, definition: Definition, signature: Signature) -> Forwarded | None:
    """Return where `**kwargs` ends, unless the class that is used may lead it elsewhere."""
    found = signature.forwarded
    if found is None or not found.by_class:
        return found
    if ref.through_super or ref.may_be_overridden or ref.names[-1] == "__init__" or ref.subclassed:
        return None
    is_own = ref.names[-2:] == tuple(parts(definition.defined_at)[-2:])
    return found if is_own or definition.kind in CLASS_KINDS else None


def bindings(ref: Reference, definition: Definition) -> Iterator[tuple[Signature, Bound]]:
    """Yield each overload, bound to each way in which the call can be read."""
    if ref.arguments is None:
        return
    generated = generated_from(definition)
    # Python code does not enforce its annotations.
    typed = generated or definition.kind is OpKind.SCHEMA
    readings = [ref.arguments if typed else ref.arguments.untyped()]
    # Through its class a method takes `self` first. Format 2 did not say which are static.
    constructs = ref.names[-1] == "__init__"
    if not ref.owner and (constructs or definition.kind is OpKind.METHOD) and not definition.static:
        plain = ref.arguments.untyped()
        keywords = tuple(each for each in plain.keywords if each[0] != "self")
        without_self = plain._replace(positional=plain.positional[1:], keywords=keywords)
        readings = [without_self] if constructs else [without_self, plain]
    synonyms = framework_of(definition.defined_at).stubs.synonyms if generated else {}
    for signature in definition.overloads(role_of(ref, definition)) or ():
        own = {each.name for each in signature.parameters}
        spelt = {k: e for k in synonyms.keys() - own for e in synonyms[k][::-1] if e in own}
        yield from ((signature, bind_arguments(signature, e.renamed(spelt))) for e in readings)


def role_of(ref: Reference, definition: Definition) -> SignatureRole:
    return SignatureRole.CALL if ref.is_instance else definition.first_role


def is_opaque(signature: Signature) -> bool:
    """Return whether it only passes its arguments on, as `(*args, **kwargs)` does."""
    return bool(signature.parameters) and all(each.variadic for each in signature.parameters)


def names_inputs_only(definition: Definition, signature: Signature) -> bool:
    """Return whether it is a primitive's list of inputs, which often has too few or too many."""
    return (
        definition.kind in (OpKind.PRIMITIVE, OpKind.INSTANCE)
        and signature.role is SignatureRole.CALL
        and all(each.kind is ParameterKind.POSITIONAL_ONLY for each in signature.parameters)
    )


def _distance(refused: Refused, arguments: Arguments) -> tuple[bool, int, bool]:
    if isinstance(refused.refusal, WrongType):
        return False, 0, False
    names = {each.name for each in refused.signature.parameters}
    unexpected = sum(each not in names for each in arguments.call.keywords)
    return True, unexpected, refused.refusal.fault is Fault.TOO_MANY_POSITIONAL
