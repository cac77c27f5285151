"""Following the calls that a decorator makes, and the names by which it makes them."""

from dataclasses import replace

from ingest.readers.python import standard_library
from ingest.readers.python.linking import values
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.inheritance import Hierarchy
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.sources import Sources, may_set_constructor, without_local_work
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Binding,
    Class,
    Function,
    Instance,
    Module,
    Namespace,
    Opaque,
    Value,
    final,
)
from ingest.readers.python.linking.variables import variable_at
from ingest.readers.python.parsing.spelling import signature_of
from ingest.readers.python.wrapping.statements import Executor
from ingest.readers.python.wrapping.symbols import (
    Arguments,
    Closure,
    Deferred,
    Either,
    Frame,
    Mark,
    Object,
    Partial,
    Passed,
    Symbol,
    Table,
    Unpacked,
    either,
    is_constant,
    is_function,
    items,
    options,
)
from ingest.readers.python.wrapping.trace import Trace, Wrapper

MAX_DEPTH = 10

_MAX_ITEMS = 100
_CALLER = Passed((Unpacked(Arguments()),), (("**", Mark.KEYWORDS),))
_SAME_FUNCTION = frozenset({"__init__", "__call__", "__func__", "__wrapped__", "fget"})
_COPIES = frozenset({"list", "tuple", "set", "frozenset", "sorted", "copy", "deepcopy", "unwrap"})
_UNCHANGING = Opaque("contextlib.ContextDecorator")


class Follower(Executor):
    """Follows one decorator."""

    def __init__(
        self,
        program: Program,
        hierarchy: Hierarchy,
        sources: Sources,
        transparent: frozenset[str],
        *,
        of_class: bool,
    ) -> None:
        super().__init__(program)
        self._hierarchy = hierarchy
        self._sources = sources
        self._transparent = transparent
        self._of_class = of_class
        self._active: list[object] = []
        """The functions and variables that are being followed."""
        self._is_called = False
        """The decorator's result is being called, rather than made."""
        self.record_options: dict[str, Symbol] | None = None
        """Those with which it makes a dataclass of the target."""

    def called(self, wrapper: Symbol) -> Trace:
        """What it does with a caller's arguments."""
        self.trace, self._is_called = Trace(), True
        self.call(wrapper, _CALLER)
        if not self.trace.forwards:
            self._follow_declared(wrapper)
        self._is_called = False
        return self.trace

    def _follow_declared(self, wrapper: Symbol) -> None:
        """Unread code is taken to call what it is handed, or what the wrapper says it wraps."""
        trace = self.trace
        wrapped = self.wrapped.get(wrapper.node) if isinstance(wrapper, Closure) else None
        if not trace.handed_on or wrapped is Mark.TARGET:
            return
        trace.handed_on = [each for each in trace.handed_on if Mark.TARGET in each.values]
        if wrapped and not trace.handed_on:
            self._active.append(wrapper)
            self.call(wrapped, _CALLER)
            self._active.pop()
            self._follow_declared(wrapped if wrapped != wrapper else None)

    def call(self, callee: Symbol, passed: Passed) -> Symbol:
        self.spend()
        match callee := self.forced(callee):
            case Either(several):
                return either([self.call(each, passed) for each in several])
            case Mark.TARGET:
                self.trace.forwards.append(passed)
                return UNKNOWN
            case Mark.OWN if not _is_from_caller(passed):
                return Mark.OWN
            case Partial(inner, earlier):
                return self.call(inner, earlier.then(passed))
            case Object():
                return self.call(self.attribute(callee, "__call__"), passed)
            case Closure() | Function() | Class():
                if self._has_effects(callee, passed):
                    return self._follow(callee, passed)
                return Deferred(callee, passed)
            case Opaque(name) if name in self._transparent:
                return self._call_other(callee, passed)
            case Opaque(name) if standard_library.has(name):
                return self._call_library(callee, passed)
        return self._call_unread(passed)

    def forced(self, symbol: Symbol) -> Symbol:
        if isinstance(symbol, Either):
            return either([self.forced(each) for each in symbol.options])
        if not isinstance(symbol, Deferred):
            return symbol
        if not symbol.result:
            symbol.result.append(UNKNOWN)
            symbol.result[0] = self.forced(self._follow(symbol.callee, symbol.passed))
        return symbol.result[0]

    def _has_effects(self, callee: Symbol, passed: Passed) -> bool:
        given = list(passed.values)
        if self._is_called:
            is_inner = isinstance(callee, Closure) and callee.frame.node is not None
            return is_inner or any(_is_callers(each) or is_function(each) for each in given)
        if not (self._of_class and Mark.TARGET in given):
            return False
        nodes = [callee.node] if isinstance(callee, Closure) else []
        if isinstance(callee, Function):
            nodes += self._sources.function(callee, None)
        return any(map(may_set_constructor, nodes))

    def _follow(self, callee: Symbol, passed: Passed) -> Symbol:
        if len(self._active) >= MAX_DEPTH or self._active.count(callee) > 1:
            return self._call_unread(passed)
        if isinstance(callee, Function):
            found = options(self.forced(self._definition(callee, None)))
            return either([self.forced(self.call(each, passed)) for each in found])
        if isinstance(callee, Closure) and self._is_called and not self._active:
            self.trace.wrappers.append(_wrapper(callee, passed))
        self._active.append(callee)
        if isinstance(callee, Closure):
            result = self.run_closure(self._shortened(callee, passed), passed)
        else:
            assert isinstance(callee, Class)
            result = self._construct(callee, passed)
        self._active.pop()
        return result

    def _shortened(self, closure: Closure, passed: Passed) -> Closure:
        """Skip the work of one that hands the target back, such as writing its docs."""
        if not self._is_called and passed.positional[:1] == (Mark.TARGET,):
            return replace(closure, node=without_local_work(closure.node))
        return closure

    def _construct(self, cls: Class, passed: Passed) -> Symbol:
        made = Object(cls)
        if (new := self.member(cls, "__new__")) is not UNKNOWN:
            others = options(self.forced(self.call(new, Passed((cls,)).then(passed))))
            if UNKNOWN not in others and Mark.MADE not in others:
                return either(others)
        self.forced(self.call(self.attribute(made, "__init__"), passed))
        return made

    def _call_unread(self, passed: Passed) -> Symbol:
        if not self._is_called:
            return Mark.MADE if any(map(is_function, passed.values)) else UNKNOWN
        if _is_from_caller(passed):
            self.trace.handed_on.append(passed)
        for each in passed.values:
            if isinstance(each, Closure) and each not in self._active:
                self.call(each, Passed())  # as an executor or a retry loop would
        return UNKNOWN

    def _call_library(self, callee: Opaque, passed: Passed) -> Symbol:
        name = callee.name.rpartition(".")[2]
        match name, passed.positional:
            case "partial" | "MethodType" | "partialmethod", [inner, *rest]:
                return Partial(inner, Passed(tuple(rest), passed.keywords))
            case "wraps", [wrapped, *_]:
                update = Opaque("functools.update_wrapper")
                return Partial(update, Passed((), (("wrapped", wrapped),)))
            case "update_wrapper", [wrapper, *rest]:
                wrapped = rest[0] if rest else dict(passed.keywords).get("wrapped")
                several = options(self.forced(wrapper))
                return either([self._declared(each, wrapped) for each in several])
            case "__new__", [Class() as cls]:
                return Object(cls)
            case "cast", [_, value]:
                return value
            case "dataclass", [Mark.TARGET]:
                self.record_options = dict(passed.keywords)
                return Mark.TARGET
            case "dataclass", []:
                return Partial(callee, passed)
            case "getattr", [owner, str(key), *_]:
                return self.attribute(owner, key)
            case "setattr", [owner, key, value]:
                self.set_attribute(owner, key, value)
                return None
            case "dict", [Mark.KEYWORDS]:
                self.update(Table(passed.keywords))
                return Mark.KEYWORDS
            case "dict", [] if ("**", Mark.KEYWORDS) in passed.keywords:
                self.update(Table(tuple(each for each in passed.keywords if each[0] != "**")))
                return Mark.KEYWORDS
            case "dict", []:
                return Table(passed.keywords)
            case "map", [_, Arguments() as same]:
                return same
            case "zip", columns if all(type(e) is tuple and e == items(e) for e in columns):
                return tuple(zip(*map(items, columns), strict=False))
            case _, [value] if name in _COPIES:
                is_listed = value is Mark.KEYWORDS and "copy" not in name
                return UNKNOWN if is_listed else self.forced(value)
            case _, [value, *rest] if name == "callable" or name.startswith("is"):
                return self._is(name, value, rest)
        return self._call_other(callee, passed)

    def _declared(self, wrapper: Symbol, wrapped: Symbol) -> Symbol:
        """An object of unread code, such as a compiled dispatcher, is taken at `wraps`'s word."""
        wrapped = self.forced(wrapped)
        if isinstance(wrapper, Closure):
            self.set_attribute(wrapper, "__wrapped__", wrapped)
            return replace(wrapper, wraps=True)
        return wrapped if wrapper is Mark.MADE and is_function(wrapped) else wrapper

    def _call_other(self, callee: Opaque, passed: Passed) -> Symbol:
        """No decorator of the standard library changes what a function takes."""
        given = list(passed.values)
        is_builtin = callee.name.startswith("builtins.") and not callee.name.endswith("method")
        if callee.name.startswith("inspect.") or is_builtin:
            is_own = any(each is Mark.OWN or is_function(each) for each in given)
            return Mark.OWN if is_own and Mark.KEYWORDS not in given else UNKNOWN
        if _is_from_caller(passed):
            return self._call_unread(passed)
        if callee.name == "functools.reduce":
            return self._call_unread(passed)
        first = self.forced(passed.positional[0]) if passed.positional else None
        return first if any(map(is_function, options(first))) else callee

    def _is(self, test: str, value: Symbol, rest: list[Symbol]) -> Symbol:
        kind = rest[0].name if rest and isinstance(rest[0], Opaque) else ""
        if test == "isinstance" and rest and isinstance(rest[0], Class):
            if isinstance(value := self.forced(value), Object):
                return rest[0] in self._hierarchy.order(value.of)
            if isinstance(value, Closure) or (value is Mark.TARGET and not self._of_class):
                return False
        if not (is_function(value) or is_constant(value)):
            return UNKNOWN
        if test == "callable":
            return is_function(value)
        if test == "isclass" or (test, kind) == ("isinstance", "builtins.type"):
            return self._of_class and value is Mark.TARGET
        if test == "isfunction":
            return is_function(value) and not self._of_class
        if test == "isinstance" and kind in ("builtins.str", "builtins.property"):
            return isinstance(value, str) and kind == "builtins.str"
        return UNKNOWN

    def named(self, name: str, frame: Frame) -> Symbol:
        holder: Frame | None = frame
        while holder and name not in holder.names:
            holder = holder.outer
        if holder:
            return holder.names[name]
        scope = frame.scope
        is_deleted = name in scope.module.deleted and name not in scope.holder_of(name).names
        if is_deleted and (nodes := self._sources.named(scope.module, name)):
            return either(self.defined(each, _top(scope.module)) for each in nodes)
        return self._value(final(scope.look_up(name)), scope.holder_of(name), name)

    def attribute(self, owner: Symbol, name: str) -> Symbol:
        match owner := self.forced(owner):
            case Either(several):
                return either([self.attribute(each, name) for each in several])
            case Mark.TARGET | Closure():
                return owner if name in _SAME_FUNCTION else Mark.OWN
            case Mark.OWN:
                return owner
            case Object(cls, attributes):
                return attributes[name] if name in attributes else self.member(cls, name, owner)
            case Class():
                return self.member(owner, name)
            case Module() | Opaque():
                found = final(values.attribute(owner, name))
                return self._value(found, owner if isinstance(owner, Module) else None, name)
        return UNKNOWN

    def member(self, cls: Class, name: str, instance: Symbol = None) -> Symbol:
        for each in self._hierarchy.order(cls):
            if each == _UNCHANGING.name and name == "__call__":
                return _UNCHANGING
            if isinstance(each, Class) and name in each.names:
                value = final(each.names[name])
                if not isinstance(value, Function):
                    found = options(self._value(value, each, name))
                    return either(_bound(one, instance) for one in found)
                if value.binding is Binding.PROPERTY:
                    return UNKNOWN
                first = {Binding.METHOD: instance, Binding.CLASS_METHOD: cls}.get(value.binding)
                method = self._definition(value, each)
                return Partial(method, Passed((first,))) if first else method
        return UNKNOWN

    def _definition(self, function: Function, owner: Class | None) -> Symbol:
        if any(each.name.endswith("contextmanager") for each in function.summary.decorators):
            return _UNCHANGING
        nodes = self._sources.function(function, owner)
        if function in self._active:
            return UNKNOWN
        self._active.append(function)
        found = either([self.defined(each, _top(function.module)) for each in nodes])
        self._active.pop()
        if function.is_conditional and owner is None:
            # It may stand in for a class of the same name, as while the docs are built.
            classes = (each for each in function.module.names.values() if isinstance(each, Class))
            return either([found, *(e for e in classes if e.summary.name == function.summary.name)])
        return found

    def _value(self, value: Value, holder: Namespace | None, name: str) -> Symbol:
        """A value of the package's. Where linking did not work it out, its assignment may tell."""
        is_plain = isinstance(value, Function) and value.summary.name and not value.is_bound
        is_vague = value is UNKNOWN or (isinstance(value, Function | Instance) and not is_plain)
        variable = variable_at(holder, name) if holder and is_vague else None
        if variable and variable not in self._active and len(self._active) < MAX_DEPTH:
            self._active.append(variable)
            frame = Frame(Scope(variable.module, variable.owner))
            found = [self.evaluate(each, frame) for each in self._sources.assigned(variable)]
            self._active.pop()
            return either(found)
        if isinstance(value, Function) and isinstance(holder, Class) and is_plain:
            return self._definition(value, holder)
        return symbol_of(value)


def symbol_of(value: Value) -> Symbol:
    match value := final(value):
        case list() | dict() if len(value) > _MAX_ITEMS:
            return UNKNOWN
        case list():
            return tuple(map(_flat, value)) or UNKNOWN
        case dict():
            pairs = tuple((key or UNKNOWN, _flat(each)) for key, each in value.items())
            return Table(pairs) if pairs else UNKNOWN
        case Instance() if isinstance(cls := final(value.of), Class):
            return Object(cls)
        case str() | int() | None | Opaque() | Module() | Function() | Class():
            return value
    return UNKNOWN


def _flat(value: Value) -> Symbol:
    """An item of a collection, which may hold the collection itself."""
    if isinstance(value, list):
        return tuple(each if isinstance(each, str) else UNKNOWN for each in value[:_MAX_ITEMS])
    return UNKNOWN if isinstance(value, dict) else symbol_of(value)


def _top(module: Module) -> Frame:
    return Frame(Scope(module, module))


def _is_callers(symbol: Symbol) -> bool:
    return symbol is Mark.KEYWORDS or isinstance(symbol, Arguments)


def _is_from_caller(passed: Passed) -> bool:
    """It unpacks the caller's arguments, or hands over both their tuple and their dict."""
    unpacks = ("**", Mark.KEYWORDS) in passed.keywords or any(
        isinstance(each, Unpacked) and isinstance(each.of, Arguments) for each in passed.positional
    )
    return unpacks or len(set(filter(_is_callers, passed.values))) > 1


def _bound(member: Symbol, instance: Symbol) -> Symbol:
    is_method = instance and isinstance(member, Closure)
    return Partial(member, Passed((instance,))) if is_method else member


def _wrapper(closure: Closure, passed: Passed) -> Wrapper:
    signature = signature_of(closure.node.args, getattr(closure.node, "returns", None))
    bound = sum(not isinstance(each, Unpacked) for each in passed.positional)
    kept = [
        each
        for index, each in enumerate(signature.parameters)
        if index >= bound or not each.positional
    ]
    return Wrapper(signature.changed(parameters=tuple(kept)), closure.wraps)
