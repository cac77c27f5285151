"""Asking a module's hooks for one name, and in the end for all of them."""

from collections.abc import Iterator, Mapping, Sequence

from ingest.readers.python.linking.execution import Executor
from ingest.readers.python.linking.lazy.closures import Closures
from ingest.readers.python.linking.lazy.flow import STRUCTURE, WARNING, Exit, joined
from ingest.readers.python.linking.lazy.hooks import Hook, Hooks
from ingest.readers.python.linking.lazy.lookups import Found, Lookup, OtherName
from ingest.readers.python.linking.lazy.tables import Statements, Structure
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Instance,
    Module,
    Opaque,
    Pending,
    Value,
    Variable,
    settled,
)
from ingest.readers.python.summary import RESULT

_MAX_AFFIXES = 30
_MAX_DEPTH = 30
_MAYBE = Found(may_be_there=True)


class Supplier:
    def __init__(
        self,
        program: Executor,
        closures: Closures,
        statements: Statements,
        stars: Mapping[Module, Sequence[Module]],
    ) -> None:
        """`stars` has the modules from which each imports `*`."""
        self.program = program
        self.closures = closures
        self._stars = stars
        self.hooks = Hooks(self, statements)
        self._asking: set[tuple[Module, str]] = set()
        self._finished: set[Module] = set()

    def member(self, module: Module, name: str) -> Found:
        """Return what `getattr(module, name)` gives."""
        submodule = self.program.loaded(module).submodules.get(name)
        if name in module.names and (submodule is None or module.names[name] is not submodule):
            variable = module.variables.get(name)
            return (
                _MAYBE if variable and not variable.certain else Found(Pending(module, name), True)
            )
        found = self.supplied(module, name)
        if submodule and (not found.is_there or isinstance(settled(found.value), Module)):
            return Found(self.program.loaded(submodule), True)
        if found.is_there or found.may_be_there:
            return found
        is_possible = any(isinstance(e, Opaque) or name in e for e in self._unsure(module))
        return Found(may_be_there=is_possible)

    def members(self, module: Module) -> list[Value]:
        self.finish(self.program.loaded(module))
        names: list[Value] = [*module.names, *module.deprecated, *module.submodules]
        for each in self._unsure(module):
            names += [UNKNOWN] if isinstance(each, Opaque) else each
        return names

    def in_structure(self, structure: Structure, name: str) -> Found:
        origin = structure.names.get(name)
        if origin is None:
            return Found(may_be_there=not structure.is_whole)
        module = self.program.modules.get(f"{structure.package.name}.{origin.module}")
        if module is None or origin.is_fallback:
            return _MAYBE
        found = self.member(module, origin.name) if origin.name else Found(module, True)
        return found if found.is_there else _MAYBE

    def supplied(self, module: Module, name: str) -> Found:
        """Return what the module's hooks make of a name."""
        hooks = self.hooks.of(module)
        if not hooks:
            return Found()
        if (module, name) in self._asking or len(self._asking) >= _MAX_DEPTH:
            return _MAYBE
        self._asking.add((module, name))
        answers = (self._ask(hook, name) for hook in hooks)
        found = next(
            (each for each in answers if each.is_there or each.may_be_there or each.message),
            Found(),
        )
        self._asking.remove((module, name))
        return found

    def finish(self, module: Module) -> None:
        """Bind all that a module's hooks supply, and open it if they may supply more."""
        if module in self._finished:
            return
        self._finished.add(module)
        names: set[str] = set()
        usual: set[int] = set()
        for hook in self.hooks.of(module):
            names |= self._names_of(hook, module, usual)
        listed = (hook.structure.names for hook in self.hooks.of(module) if hook.structure)
        module.computed = names.difference(module.names, *listed)
        for name in sorted(filter(str.isidentifier, names)):
            if name not in module.names or module.names[name] is module.submodules.get(name):
                self._bind(module, name, self.supplied(module, name), usual)

    def _names_of(self, hook: Hook, module: Module, usual: set[int]) -> set[str]:
        """Return the names that a hook tests for. `usual` gains the `raise` of any other."""
        if hook.target:
            members = self.members(hook.target)
            module.open |= UNKNOWN in members
            return {each for each in members if isinstance(each, str)}
        names = set(hook.structure.names) if hook.structure else set()
        if hook.function is None:
            module.open |= hook.structure is None or not hook.structure.is_whole
            return names
        affixes = [("", "")]
        for prefix, suffix in affixes:
            lookup = Lookup(self, hook.structure)
            lookup.expects_any_error = True
            exits = _exits(lookup, hook, OtherName("", prefix, suffix))
            if len(affixes) > _MAX_AFFIXES or any(each.keyword == "return" for each in exits):
                module.open = True
            usual.update(id(each.statement) for each in exits)
            names |= lookup.from_structure
            # Each of hundreds of packages may share such a table, so its names are not followed.
            is_shared = bool(hook.structure and hook.structure.names and (prefix or suffix))
            (module.possible if is_shared else names).update(lookup.candidates)
            affixes += sorted(lookup.affixes.difference(affixes))[: _MAX_AFFIXES + 1 - len(affixes)]
        return names

    def _ask(self, hook: Hook, name: str) -> Found:
        if hook.target:
            return self.member(hook.target, name)
        if hook.structure and (hook.function is None or name in hook.structure.names):
            return self.in_structure(hook.structure, name)
        if hook.function is None:
            return _MAYBE
        exits = _exits(Lookup(self, hook.structure), hook, name)
        returns = [each.frame for each in exits if each.keyword == "return"]
        if not returns:
            return Found(message=exits[0].message, refusal=exits[0].statement) if exits else _MAYBE
        if len(returns) < len(exits):
            return _MAYBE
        frame = joined(returns)
        value = UNKNOWN if frame[RESULT.name] is STRUCTURE else frame[RESULT.name]
        return Found(value, True, message=str(frame.get(WARNING, "")))

    def _bind(self, module: Module, name: str, found: Found, usual: set[int]) -> None:
        value = settled(found.value)
        if name in module.submodules and (not found.is_there or isinstance(value, Module | Opaque)):
            return
        if found.may_be_there:
            module.possible.add(name)
        elif not found.is_there:
            if found.message and id(found.refusal) not in usual:
                module.removed[name] = found.message
        elif found.message and not isinstance(value, Module):
            module.deprecated[name] = found.value, found.message
        elif value is UNKNOWN:
            module.possible.add(name)
            module.provided |= {name}
        else:
            module.names[name] = found.value
            module.possible.discard(name)
            module.imported.add(name)
            if isinstance(found.value, str | int | list | dict | Instance):
                is_own = name in module.hidden and module.hidden[name] is value
                literal = repr(value) if is_own and isinstance(value, str | int) else None
                module.variables[name] = Variable(module, module, name, literal)
                module.imported.discard(name)
            elif isinstance(value, Opaque) and (module.files.is_package or value is found.value):
                module.provided |= {name}

    def _unsure(self, module: Module) -> Iterator[set[str] | Opaque]:
        """Yield the names that a module may have without binding them; opaque for any."""
        sources = [module]
        for each in sources:
            is_listed = each is not module and each.listed()[1]
            if not is_listed:
                yield UNKNOWN if each.open or each.is_partial else each.possible
                sources += (e for e in self._stars.get(each, ()) if e not in sources)


def _exits(lookup: Lookup, hook: Hook, name: Value) -> list[Exit]:
    assert hook.function
    lookup.asked = name
    arguments = [hook.receiver, name] if hook.receiver else [name]
    return lookup.follow(hook.function, arguments, {}, hook.attributes)
