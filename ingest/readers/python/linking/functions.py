"""What decorators, overloads and factories make of a function."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from catalog.model.ops.signature import (
    Derivation,
    Parameter,
    ParameterKind,
    Signature,
    SignatureRole,
)
from ingest.readers.python.linking.values import Binding, Function, Module, Value
from ingest.readers.python.summary import Call, Decorator, DottedName, FunctionSummary

BINDINGS = {
    "staticmethod": Binding.STATIC,
    "abstractstaticmethod": Binding.STATIC,
    "classmethod": Binding.CLASS_METHOD,
    "abstractclassmethod": Binding.CLASS_METHOD,
    "property": Binding.PROPERTY,
}
ACCESSORS = frozenset({"setter", "getter", "deleter"})

_DISPATCHERS = frozenset({"singledispatch", "singledispatchmethod"})
_MULTIPLE_DISPATCH = re.compile(r"(multi_?|multiple_?)?dispatch|multi_?method")
_DEPRECATION = re.compile(r"_*deprecated(?!.*(arg|param))(_\w+)?")


def is_deprecation(name: str) -> bool:
    return _DEPRECATION.fullmatch(name) is not None


def is_understood(decorator: Decorator) -> bool:
    """Linking knows it by its name, and it does nothing else to a signature."""
    name = decorator.name
    is_kind = name in BINDINGS or name.endswith("property") or name == "overload"
    return is_kind or _MULTIPLE_DISPATCH.fullmatch(name) is not None


def is_transparent(decorator: Decorator) -> bool:
    """The function's own body still runs when it is called."""
    is_binding = decorator.name in BINDINGS and not decorator.name.startswith("abstract")
    return is_binding or decorator.name == "wraps" or is_deprecation(decorator.name)


def passes_through(parameters: Sequence[Parameter]) -> bool:
    """`(*args, **kwargs)`, which says nothing of what a call needs."""
    return len(parameters) == 2 and parameters[0].variadic and parameters[1].variadic


def without_self(signature: Signature) -> Signature:
    parameters = signature.parameters
    if parameters and parameters[0].positional:
        return signature.changed(parameters=parameters[1:])
    return signature


def bound(function: Function) -> Function:
    """A method as it is reached through an instance, or a class method through its class."""
    signatures = function.signatures and tuple(map(without_self, function.signatures))
    return replace(function, signatures=signatures, binding=Binding.STATIC, is_bound=True)


def decorate(function: Function, decorator: Decorator) -> None:
    """Apply one that says what kind of function it is."""
    name = decorator.name
    if name in BINDINGS:
        if function.binding is not Binding.PROPERTY:
            function.binding = BINDINGS[name]
    elif name.endswith("property"):
        function.binding = Binding.PROPERTY
    elif name == "overload":
        function.is_overload = True


def continues(function: Function, earlier: Function) -> bool:
    """Whether it adds to the function before it, as the next overload or `@dispatch` does."""
    shared = {each.name for each in earlier.summary.decorators}.intersection(
        each.name for each in function.summary.decorators
    )
    return earlier.is_overload or any(map(_MULTIPLE_DISPATCH.fullmatch, shared))


def add_overloads(function: Function, earlier: Function) -> None:
    """An implementation counts too where it takes calls that no overload describes."""
    overloads = earlier.signatures or ()
    own = function.signatures or ()
    if function.is_overload:
        # One deprecated overload does not deprecate the others.
        function.mark = earlier.mark and function.mark
    elif earlier.is_overload:
        shapes = {each.text for each in overloads}
        names = {one.name for each in overloads for one in each.parameters}
        own = tuple(
            each.changed(derived_from=Derivation.IMPLEMENTATION) if _is_variadic(each) else each
            for each in own
            if each.text not in shapes
            if not _is_variadic(each)
            or any(p.keyword and p.name not in names for p in each.parameters[1:])
        )
    else:
        own = tuple(each.changed(derived_from=Derivation.DECORATOR) for each in own)
        overloads = tuple(each.changed(derived_from=Derivation.DECORATOR) for each in overloads)
    function.signatures = overloads + own


def add_variant(generic: Function, variant: Function) -> None:
    """`@generic.register`: a `singledispatch` function takes what any of its variants takes."""
    dispatches = any(each.name in _DISPATCHERS for each in generic.summary.decorators)
    if dispatches and generic.signatures:
        shapes = {each.text for each in generic.signatures}
        generic.signatures += tuple(
            each for each in variant.signatures or () if each.text not in shapes
        )


def product_of(factory: FunctionSummary, arguments: Sequence[Value], module: Module) -> Function:
    """The function that calling `factory` gives."""
    made = factory.product or factory
    unnamed = made._replace(name="")
    if not _forwards(made):
        return Function(module, unnamed, (made.signature,))
    if isinstance(wrapped := _wrapped_argument(factory, made, arguments), Function):
        return wrapper_of(wrapped, module)
    return Function(module, unnamed, None)


def _wrapped_argument(
    factory: FunctionSummary, made: FunctionSummary, arguments: Sequence[Value]
) -> Value:
    """The only one, or the one that `@wraps` names."""
    names = (each.name for each in factory.signature.parameters if each.positional)
    given = dict(zip(names, arguments, strict=False))
    for each in made.decorators:
        match each.expression:
            case Call(_, (DottedName(name, ()),)) if each.name == "wraps" and name in given:
                return given[name]
    return arguments[0] if len(arguments) == 1 else None


def wrapper_of(wrapped: Function, module: Module) -> Function:
    """A function of its own, made in `module`, that takes what `wrapped` takes."""
    summary = wrapped.summary._replace(name="", behaviour=None, notes=None)
    return replace(wrapped, module=module, summary=summary)


def in_order(signatures: Iterable[Signature]) -> tuple[Signature, ...]:
    """Overloads in an order that does not depend on the file's."""
    return tuple(sorted(set(signatures), key=_rank))


def _rank(signature: Signature) -> tuple[list[str], str, str]:
    names = [each.name for each in signature.parameters]
    return names, signature.text, signature.written(typed=True)


def _forwards(wrapper: FunctionSummary) -> bool:
    """Whether callers are meant to see the signature of what it wraps."""
    wraps = any(each.name == "wraps" for each in wrapper.decorators)
    return wraps or any(each.variadic for each in wrapper.signature.parameters)


def _is_variadic(signature: Signature) -> bool:
    return any(each.kind is ParameterKind.VAR_POSITIONAL for each in signature.parameters)


def compiled_function(module: Module, name: str, docstring: str) -> Function:
    """One of which only the docstring shows."""
    summary = FunctionSummary(name, Signature(SignatureRole.CALL, ()), docstring=docstring)
    return Function(module, summary, None)
