"""Variables of modules and classes, members of enums, and the properties that a stub declares."""

import re
from collections.abc import Sequence

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.signature import Signature
from ingest.readers.python import standard_library
from ingest.readers.python.describing.homes import Homes
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.inheritance import Ancestor
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import Class, Instance, Module, Namespace, Variable, final
from ingest.readers.python.summary import DottedName

_ONE_CLASS = re.compile(r"(?:(?:\w+\.)?(?:ClassVar|Final)\[)?(\w+(?:\.\w+)*)\]?")
_OF_THE_CLASS = re.compile(r"(?:\w+\.)?(?:ClassVar|Final)\b")


def is_op_name(name: str) -> bool:
    """`__all__` and `__slots__` speak to Python, not to users."""
    return name == "__version__" or not (name.startswith("__") and name.endswith("__"))


class Constants:
    def __init__(self, program: Program, homes: Homes) -> None:
        self._program = program
        self._homes = homes

    def of_module(self, variable: Variable) -> Definition:
        return self._constant(variable, self._homes.of(variable), self._class_of(variable))

    def of_class(self, variable: Variable, order: Sequence[Ancestor]) -> Definition:
        cls, name, annotation = order[0], variable.name, variable.annotation
        assert isinstance(cls, Class)
        owner = self._homes.of(cls)
        path = f"{owner}.{name}"
        if any(isinstance(each, str) and standard_library.is_enum(each) for each in order):
            return self._constant(variable, path, None if name.endswith("_") else owner)
        of = self._class_of(variable)
        if cls.module.is_stub and annotation:
            is_shared = of == owner and not name.islower() and len(name) > 2
            if not (is_shared or _OF_THE_CLASS.match(annotation)):
                return Definition(OpKind.PROPERTY, path, cls.module.file, (), instance_of=of)
        return self._constant(variable, path, of)

    def annotated(self, annotation: str | None, module: Module) -> str | None:
        """Where the class is defined that an annotation names, if it names just one."""
        named = _ONE_CLASS.fullmatch(annotation or "")
        if named is None:
            return None
        first, *rest = named[1].split(".")
        scope = Scope(module, module)
        if first in module.for_annotations:
            scope = scope.inner(Namespace())
            scope.bind(first, module.for_annotations[first])
        cls = final(self._program.evaluate(DottedName(first, tuple(rest)), scope))
        return self._homes.bound(cls) if isinstance(cls, Class) else None

    def returned_class(self, signatures: Sequence[Signature], module: Module) -> str | None:
        """The class that all of them return, if a lookup in the module would not find it."""
        match list({each.returns for each in signatures}):
            case [str(annotation)] if named := _ONE_CLASS.fullmatch(annotation):
                if named[1].partition(".")[0] in module.for_annotations:
                    return self.annotated(annotation, module)
        return None

    def _constant(self, variable: Variable, path: str, of: str | None) -> Definition:
        file = variable.module.file
        return Definition(OpKind.CONSTANT, path, file, instance_of=of, value=variable.constant)

    def _class_of(self, variable: Variable) -> str | None:
        value = final(variable.owner.names.get(variable.name))
        if isinstance(value, Instance) and isinstance(cls := final(value.of), Class):
            return self._homes.bound(cls)
        return self.annotated(variable.annotation, variable.module)
