"""Whether a definition takes a call."""

from collections.abc import Iterator, Sequence

from catalog.check import frameworks
from catalog.check.judging.outcome import Refused, Unchecked, Works, WrongType
from catalog.check.meaning.arguments import Arguments
from catalog.check.meaning.uses import Access, SkipReason
from catalog.model.ops.argument_types import mistyped
from catalog.model.ops.binding import Call, Fault, Refusal, bind
from catalog.model.ops.definition import CLASS_KINDS, Definition, OpKind
from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole


def role_of(access: Access, definition: Definition) -> SignatureRole:
    return SignatureRole.CALL if access.on_instance else definition.first_role


def names_inputs_only(definition: Definition, signature: Signature) -> bool:
    """A primitive's list of inputs, which often leaves out the optional ones or has too many."""
    return (
        definition.kind in (OpKind.PRIMITIVE, OpKind.INSTANCE)
        and signature.role is SignatureRole.CALL
        and all(each.kind is ParameterKind.POSITIONAL_ONLY for each in signature.parameters)
    )


def judge_call(access: Access, definition: Definition) -> Works | Refused | Unchecked:
    assert access.arguments
    if access.on_instance and definition.kind not in CLASS_KINDS:
        return Unchecked(SkipReason.NOT_AN_OP)
    if definition.kind in (OpKind.PROPERTY, OpKind.MODULE):
        return Unchecked(SkipReason.NOT_AN_OP)
    if access.configured and access.on_instance and definition.kind is not OpKind.PRIMITIVE:
        return Unchecked(SkipReason.NOT_AN_OP)
    refusals = []
    for signature, result in bindings(access, definition):
        certain = not isinstance(result, list) and _is_certain(result, access.arguments)
        if names_inputs_only(definition, signature) and not isinstance(result, list):
            if not access.arguments.call.keywords:
                return Unchecked(SkipReason.NO_SIGNATURE, definition)
            result = Refusal(Fault.UNEXPECTED_KEYWORD, access.arguments.call.keywords[0])
        elif not certain:
            whole = access.arguments.whole
            return Works(definition) if whole else Unchecked(SkipReason.UNPACKED, definition)
        assert not isinstance(result, list)
        refusals.append(Refused(definition, signature, result))
    if not refusals:
        return Unchecked(SkipReason.NO_SIGNATURE, definition)
    return min(refusals, key=lambda each: _distance(each, access.arguments))


def bindings(
    access: Access, definition: Definition
) -> Iterator[tuple[Signature, list[Parameter] | Refusal | WrongType]]:
    """Each overload with each way that the call can be read."""
    assert access.arguments
    generated = frameworks.schema_behind(definition)
    for signature in definition.overloads(role_of(access, definition)) or ():
        # Python code does not enforce its annotations.
        typed = definition.kind is OpKind.SCHEMA or bool(generated)
        for call, types in _readings(access, definition, access.arguments):
            if generated:
                call = _in_own_words(call, signature)
            result = bind(signature, call)
            if typed and isinstance(result, list) and (at := mistyped(result, types)) is not None:
                yield signature, WrongType(result[at].name, types[at] or "")
            else:
                yield signature, result


def _readings(
    access: Access, definition: Definition, arguments: Arguments
) -> Sequence[tuple[Call, Sequence[str | None]]]:
    """Through its class a method takes `self` first, unless it is static, which is not recorded."""
    call, constructs = arguments.call, access.names[-1] == "__init__"
    if access.owner or not (constructs or definition.kind is OpKind.METHOD):
        return [(call, arguments.types)]
    keywords = tuple(each for each in call.keywords if each != "self")
    without_self = Call(max(call.positional - 1, 0), keywords)
    return [(without_self, ())] if constructs else [(without_self, ()), (call, ())]


def _in_own_words(call: Call, signature: Signature) -> Call:
    own = {each.name for each in signature.parameters}

    def spelt(keyword: str) -> str:
        others = () if keyword in own else frameworks.OTHER_KEYWORDS.get(keyword, ())
        return next((each for each in others if each in own), keyword)

    return call._replace(keywords=tuple(map(spelt, call.keywords)))


def _is_certain(refusal: Refusal | WrongType, arguments: Arguments) -> bool:
    return arguments.whole or isinstance(refusal, WrongType) or refusal.fault is not Fault.MISSING


def _distance(refused: Refused, arguments: Arguments | None) -> tuple[bool, int, bool]:
    if isinstance(refused.refusal, WrongType):
        return False, 0, False
    names = {each.name for each in refused.signature.parameters}
    strangers = sum(each not in names for each in arguments.call.keywords) if arguments else 0
    return True, strangers, refused.refusal.fault is Fault.TOO_MANY_POSITIONAL
