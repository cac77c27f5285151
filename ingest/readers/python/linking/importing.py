"""Following imports in the order in which Python runs them."""

from collections.abc import Mapping

from ingest.readers.python import standard_library
from ingest.readers.python.layout import ModuleFiles
from ingest.readers.python.linking.execution import Executor
from ingest.readers.python.linking.lazy.additions import Additions
from ingest.readers.python.linking.lazy.closures import Closures
from ingest.readers.python.linking.lazy.supplying import Supplier
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.sources import Sources
from ingest.readers.python.linking.stubs import Stubs
from ingest.readers.python.linking.values import (
    Class,
    Function,
    Module,
    Namespace,
    Opaque,
    Pending,
    Stage,
    Value,
    Variable,
    attribute,
    items,
    settled,
)
from ingest.readers.python.summary import Assign, Import, ImportFrom, Statement, Summary, Unparsable

MAX_IMPORT_DEPTH = 80
"""Past this a module waits for its turn, and what is imported from it is filled in later."""


class Program(Executor):
    def __init__(
        self,
        layout: Mapping[str, ModuleFiles],
        summaries: Mapping[str, Summary],
        sources: Mapping[str, bytes],
    ) -> None:
        super().__init__()
        self.sources = Sources(sources)
        self._summaries = summaries
        self._depth = 0
        self._stubs = Stubs()
        self._star_imports: dict[Module, list[Module]] = {}
        self._lazy = Supplier(self, Closures(self.sources), self._statements, self._star_imports)
        self._additions = Additions(self._lazy)
        for name, files in layout.items():
            module = self.modules[name] = Module(name, files)
            if module.file:
                module.unread = isinstance(summaries[module.file], Unparsable)
            module.open = module.unread = module.unread or bool(files.compiled and not module.file)
            parent, _, child = name.rpartition(".")
            if parent:
                self.modules[parent].submodules[child] = module

    def import_all(self) -> None:
        modules = list(self.modules.values())
        for module in modules:
            self.loaded(module)
        for module in modules:
            module.open |= "__path__" in module.names
            for name, own in module.submodules.items():
                # As an attribute, the path leads to the other module that has taken its name.
                bound = settled(module.names.get(name))
                own.open |= isinstance(bound, Module) and bound is not own
        for module in modules:
            self._lazy.finish(module)
            self._additions.of_uncalled(module)
        self._follow_type_checking()
        for module in modules:
            self._add_stub(module)

    def loaded(self, module: Module) -> Module:
        if module.stage is not Stage.WAITING or self._depth >= MAX_IMPORT_DEPTH:
            return module
        parent_name, _, child = module.name.rpartition(".")
        parent = self.modules.get(parent_name)
        if parent and self.loaded(parent) and module.stage is not Stage.WAITING:
            return module
        module.stage = Stage.RUNNING
        self._depth += 1
        # How deep the calls were that led to the import is nothing to the module.
        calls, self._calls = self._calls, []
        self.run(self._statements(module.file), Scope(module, module, in_stub=module.is_stub))
        self._lazy.hooks.finish_import(module)
        self._calls = calls
        self._depth -= 1
        module.stage = Stage.DONE
        if parent and (parent.stage is Stage.RUNNING or child not in parent.names):
            parent.names[child] = module
        return module

    def install_hook(self, statement: Assign, scope: Scope) -> bool:
        return not scope.in_stub and self._lazy.hooks.install(statement, scope)

    def follow_additions(
        self,
        function: Function,
        arguments: list[Value],
        keywords: Mapping[str, Value],
        scope: Scope,
    ) -> None:
        is_sure = scope.namespace is scope.module and not scope.undecided
        self._additions.of_call(function, arguments, keywords, is_sure)

    def follow_class_makers(self, cls: Class, scope: Scope) -> None:
        if not scope.in_stub:
            self._additions.of_definition(cls, scope)

    def run_import(self, statement: Import | ImportFrom, scope: Scope) -> None:
        if isinstance(statement, Import):
            value = self._import(statement.module, scope)
            root = statement.module.partition(".")[0]
            if statement.alias is None:
                value = self._import(root, scope)
            _bind_import(scope, statement.alias or root, value, statement.alias == statement.module)
            return
        source = self._import(_absolute(statement, scope.module), scope)
        self.budget.spend(len(statement.names))
        for name, alias in statement.names:
            if name == "*":
                self._import_star(source, scope)
            else:
                value = self._take(source, name, scope)
                variable = source.variables.get(name) if isinstance(source, Module) else None
                _bind_import(scope, alias or name, value, alias == name, variable)

    def _import(self, name: str, scope: Scope) -> Value:
        module = self.modules.get(name)
        if module:
            # A stub's imports never run, so they must not disturb the order.
            return module if scope.in_stub else self.loaded(module)
        parent, _, child = name.rpartition(".")
        if parent in self.modules:
            alias = settled(self.loaded(self.modules[parent]).names.get(child))
            if isinstance(alias, Module):
                return self.loaded(alias)
        return Opaque(name)

    def _take(self, source: Value, name: str, scope: Scope) -> Value:
        if isinstance(source, Module):
            if name in source.names and type(value := source.names[name]) is not Pending:
                return value
            if name in source.submodules:
                return self._import(source.submodules[name].name, scope)
        return attribute(source, name)

    def _import_star(self, source: Value, scope: Scope) -> None:
        if isinstance(source, Opaque) and source.name == "typing":
            for name in standard_library.TYPING:
                _bind_import(scope, name, attribute(source, name), False)
            return
        if not isinstance(source, Module):
            scope.namespace.open = True
            return
        names, _ = self._exports(self.loaded(source))
        for name in names:
            value = source.names[name] if name in source.names else self._take(source, name, scope)
            if not (type(value) is Pending and name in scope.names):
                scope.bind(name, value, imported=True, variable=source.variables.get(name))
        if scope.namespace is scope.module:
            self._star_imports.setdefault(scope.module, []).append(source)

    def _exports(self, module: Module) -> tuple[list[str], bool]:
        """What `import *` takes, and whether an `__all__` rules out anything else."""
        listed = items(module.names.get("__all__"))
        self.budget.spend(len(module.names) + len(module.possible) + len(listed))
        if "__all__" not in module.names:
            return [name for name in module.names if not name.startswith("_")], False
        names, exact = module.listed()
        return [name for name in names if name.isidentifier()], exact

    def finish_star_imports(self) -> None:
        """What a module gained after it was star-imported may have reached the importer too."""
        imports = [(each, source) for each, found in self._star_imports.items() for source in found]
        changed = True
        while changed:
            changed = False
            for importer, source in imports:
                names, exact = self._exports(source)
                late = set(names)
                if not exact:
                    late |= {each for each in (*source.names, *source.possible) if each[:1] != "_"}
                late -= importer.names.keys() | importer.possible | importer.deleted
                is_unsure = source.open or (source.is_partial and not importer.measured)
                opens = is_unsure and not exact and not importer.open
                importer.possible |= late
                importer.open |= opens
                changed |= opens or bool(late)
        self._stubs.finish(self.modules.values())

    def _follow_type_checking(self) -> None:
        """Such a block does not run, but in a lazy module it says what the names will be."""
        for scope, block in self.type_checking_blocks:
            declared = Namespace()
            self.run(block.body, scope.inner(declared))
            owner = scope.namespace
            if isinstance(owner, Module):
                owner.for_annotations |= declared.names
            if not (isinstance(owner, Module) and self._lazy.hooks.of(owner)):
                owner.possible |= declared.names.keys() | declared.possible
                continue
            owner.declared.update(declared.names)
            for name, value in declared.names.items():
                is_supplied = name in owner.possible or name in owner.deprecated
                is_settled = name in owner.names or name in owner.removed
                if (is_supplied or owner.open) and not is_settled:
                    scope.bind(name, value, imported=True)
                    owner.possible.add(name)

    def _add_stub(self, module: Module) -> None:
        if module.is_stub or module.unread or not module.files.stub:
            return
        declared = Namespace()
        self.run(self._statements(module.files.stub), Scope(module, declared, in_stub=True))
        module.open |= isinstance(self._summaries[module.files.stub], Unparsable)
        self._stubs.add(module, declared)

    def _statements(self, file: str | None) -> list[Statement]:
        summary = self._summaries[file] if file else []
        return [] if isinstance(summary, Unparsable) else summary


def _bind_import(
    scope: Scope, name: str, value: Value, is_re_export: bool, variable: Variable | None = None
) -> None:
    if scope.in_stub and not is_re_export:
        scope.module.stub_imports[name] = value
    else:
        scope.bind(name, value, imported=True, variable=variable)


def _absolute(statement: ImportFrom, importer: Module) -> str:
    if not statement.level:
        return statement.module
    parts = importer.name.split(".")
    kept = len(parts) - statement.level + importer.files.is_package
    return ".".join(filter(None, [*parts[:kept], statement.module])) if kept > 0 else ""
