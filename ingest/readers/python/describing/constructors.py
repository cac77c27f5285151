"""What calling a class takes: its INIT."""

from collections.abc import Sequence

from catalog.model.ops.signature import (
    Derivation,
    Parameter,
    ParameterKind,
    Signature,
    SignatureRole,
)
from ingest.readers.python import standard_library
from ingest.readers.python.describing.records import Records
from ingest.readers.python.describing.roles import (
    UNKNOWN_ROLE,
    Role,
    decorated,
    method_role,
    passes_through,
)
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.inheritance import Ancestor, Hierarchy
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import Class, dotted_name, final
from ingest.readers.python.wrapping.decorators import Applied, Decorators, Outcome
from ingest.readers.python.wrapping.effects import UNFOLLOWED

_NOTHING = Signature(SignatureRole.INIT, ())
_LOOKUP = Signature(
    SignatureRole.INIT,
    (Parameter("value"), Parameter("values", ParameterKind.VAR_POSITIONAL)),
    derived_from=Derivation.METACLASS,
)


class Constructors:
    def __init__(
        self, program: Program, hierarchy: Hierarchy, decorators: Decorators, trusts_prose: bool
    ) -> None:
        self._program = program
        self._hierarchy = hierarchy
        self._decorators = decorators
        self._trusts_prose = trusts_prose
        self.records = Records(hierarchy, decorators)

    def role(self, cls: Class) -> Role:
        order = self._hierarchy.order(cls)
        classes = [each for each in order if isinstance(each, Class)]
        role = self._declared(order)
        if any(isinstance(each, str) and standard_library.is_enum(each) for each in order):
            # Without members, calling it makes another enum.
            has_members = any(not name.startswith("_") for name in cls.variables)
            role = role._replace(signatures=(_LOOKUP,) if has_members else None, owner=None)
        elif role.signatures:
            role = decorated(role, self._decorators)
        if role.method == "__init__" and any(each.summary.chooses_class for each in classes):
            role = _wrapped(role, Applied("__new__", Outcome((UNFOLLOWED,))), 0)
        last = classes.index(role.owner) if role.owner else len(classes)
        for each in reversed(classes[: last + 1]):
            maker = (rules := self.records.rules(each)) and rules.maker
            for applied in self._decorators.of_class(each):
                if not (maker and applied.decorator == maker):
                    role = _wrapped(role, applied, 1)
        return self._through_metaclass(role, classes)

    def is_plain(self, cls: Class) -> bool:
        """Return whether no metaclass or decorator stands between a call and the constructor."""
        return not any(
            each.summary.metaclasses
            or any(applied.outcome.effects for applied in self._decorators.of_class(each))
            for each in self._hierarchy.order(cls)
            if isinstance(each, Class)
        )

    def _through_metaclass(self, role: Role, classes: Sequence[Class]) -> Role:
        named = next((each for each in classes if each.summary.metaclasses), None)
        if named is None or named.module.is_stub:
            return role
        scope = Scope(named.module, named.module)
        metaclass = final(self._program.evaluate(named.summary.metaclasses[0], scope))
        order = self._hierarchy.order(metaclass) if isinstance(metaclass, Class) else []
        for each in order or [dotted_name(metaclass) or "a metaclass"]:
            if isinstance(each, str):
                if not (standard_library.has(each) or self.records.rules(classes[0])):
                    return _wrapped(role, Applied(each, Outcome((UNFOLLOWED,))), 0)
            elif "__call__" in each.names and not each.module.is_stub:
                own = method_role(each, "__call__", trusts_prose=False).signatures or ()
                if own and not any(one.variadic for one in own[0].parameters):
                    found = tuple(one.changed(derived_from=Derivation.METACLASS) for one in own)
                    return Role(found, None, role.method)
                return _wrapped(role, self._decorators.of_metaclass(each), 0)
        return role

    def _declared(self, order: Sequence[Ancestor]) -> Role:
        for cls in order:
            if not isinstance(cls, Class):
                return UNKNOWN_ROLE
            if "__init__" in cls.names:
                role = method_role(cls, "__init__", self._trusts_prose)
                if not (passes_through(role) and "__new__" in cls.names):
                    return role
            if generated := self.records.generated_init(cls):
                return Role((generated,), cls)
            if "__new__" in cls.names:
                role = method_role(cls, "__new__", self._trusts_prose)
                later_init = any(isinstance(e, Class) and "__init__" in e.names for e in order)
                takes_anything = role.signatures and any(
                    each.variadic for each in role.signatures[0].parameters
                )
                if not (later_init and takes_anything) or "__init__" in cls.names:
                    return role
            if cls.summary.fields and self._may_be_record(cls, order):
                return UNKNOWN_ROLE
        if any(isinstance(each, Class) and (each.module.is_stub or each.open) for each in order):
            return UNKNOWN_ROLE
        return Role((_NOTHING,))

    def _may_be_record(self, cls: Class, order: Sequence[Ancestor]) -> bool:
        """Whether its metaclass or a decorator may make an `__init__` of its fields."""
        if cls.summary.metaclasses or not cls.summary.decorators:
            return bool(cls.summary.metaclasses)
        inherits = any(isinstance(each, Class) and "__init__" in each.names for each in order)
        applied = (each for each in self._decorators.of_class(cls) if each.decorator is not None)
        return not inherits or any(each.outcome.effects for each in applied)


def _wrapped(role: Role, applied: Applied, skipped: int) -> Role:
    if not (role.signatures and applied.outcome.effects):
        return role
    return role._replace(signatures=tuple(applied.to(each, skipped) for each in role.signatures))
