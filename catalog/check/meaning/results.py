"""The class of what a framework's function returns or its attribute holds, by the catalog."""

import ast
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache

from catalog.compat.bases import base_for_field, inherited_member
from catalog.compat.calls import takes
from catalog.compat.reference import Arguments, Reference
from catalog.frameworks import Names, framework_of
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import CLASS_KINDS, Definition, OpKind
from catalog.model.ops.paths import parent, short_name
from catalog.model.ops.signature import Signature, SignatureRole
from catalog.query.view import View

SEQUENCES = frozenset({"tuple", "list", "sequence", "iterable", "iterator"})
_ITSELF = ("Self", "T")


class Results:
    """A class is taken only where the releases that state one agree on it."""

    def __init__(self, view: View, releases: Mapping[str, Sequence[Release]]) -> None:
        """`releases` are those to go by, for each top-level package."""
        self._view = view
        self._releases = releases
        self.packages = frozenset(releases)
        self.definitions = cache(self._definitions)
        self.of_call = cache(self._of_call)
        self.of_attribute = cache(self._of_attribute)
        self.inherited = cache(self._inherited)
        self.is_known_name = cache(view.is_known_name)
        self.is_tensor = cache(self._is_tensor)

    def expect(self, paths: Iterable[Names]) -> None:
        self._view.expect_states(
            (release, ".".join(names))
            for names in paths
            for release in self._releases.get(names[0], ())
        )

    def _definitions(self, names: Names) -> list[Definition]:
        self.expect([names])
        releases, path = self._releases.get(names[0], ()), ".".join(names)
        return [found for each in releases if (found := self._view.state(each, path).definition)]

    def is_class(self, names: Names) -> bool:
        return any(each.kind in CLASS_KINDS for each in self.definitions(names))

    def _inherited(self, names: Names) -> Reference | None:
        """Return the member of a base in another project that an instance's member is."""
        releases, owner = self._releases.get(names[0], ()), ".".join(names[:-1])
        if not any(each.open or each.mro for each in self.definitions(names[:-1])):
            return None
        if self.definitions(names):
            return None
        found = inherited_member(self._view, releases, owner, names[-1])
        *base, name = found.path.split(".") if found else [""]
        is_checked = base and base[0] in self.packages
        return Reference(tuple(base)).instance().then(name) if is_checked else None

    def split_by_base(self, ref: Reference) -> list[Reference]:
        """Return a call, and as calls of their own the keywords that a foreign base decides."""
        if ref.owner or not (ref.arguments and ref.arguments.keywords):
            return [ref]
        classes = self.definitions(ref.names)
        shares: dict[Names, list[tuple[str, str | None]]] = {ref.names: []}
        for keyword in ref.arguments.keywords:
            base = base_for_field(self._view, classes, keyword[0])
            names = tuple(base.path.split(".")) if base else ref.names
            shares.setdefault(names if names[0] in self.packages else ref.names, []).append(keyword)
        own = ref._replace(arguments=ref.arguments._replace(keywords=tuple(shares.pop(ref.names))))
        return [own] + [
            Reference(names, Arguments((), tuple(given), True), held=len(names), heir=ref.path)
            for names, given in shares.items()
        ]

    def builds_itself(self, names: Names) -> bool:
        """A class with its own `__new__` may return an instance of another, as `Parameter` does."""
        overriding = {parent(each.defined_at) for each in self.definitions((*names, "__new__"))}
        classes = self.definitions(names)
        return not any("__new__" in each.names or each.defined_at in overriding for each in classes)

    def _is_tensor(self, names: Names) -> bool:
        tensor = framework_of(names[0]).tensor
        if not tensor or names == tensor:
            return bool(tensor)
        homes = {each.defined_at for each in self.definitions(tensor)}
        return any(homes & {each.defined_at, *each.mro} for each in self.definitions(names))

    def _of_attribute(self, names: Names) -> Reference | None:
        if (ref := Reference(names)).dispatched:
            return None
        if ref.framework.tensor_attributes.fullmatch(ref.path):
            return Reference(ref.framework.tensor).instance()
        found: set[Reference | None] = set()
        for each in self.definitions(names):
            if each.kind not in (OpKind.CONSTANT, OpKind.PROPERTY):
                return None
            stated = [each.instance_of, *(one.returns for one in each.signatures or ())]
            found |= {self._stated(text, each, None) for text in stated if text}
        return found.pop() if len(found) == 1 else None

    def _of_call(self, names: Names, owner: int, arguments: Arguments) -> Reference | None:
        """Return the class of what a call returns. `owner` is as in Reference."""
        if (ref := Reference(names)).framework.tensor_factories.fullmatch(ref.path):
            return Reference(ref.framework.tensor).instance()
        itself = Reference(names[:owner]).instance() if 0 < owner < len(names) else None
        found = {
            self._stated(each.returned_class or signature.returns, each, itself)
            for each in self.definitions(names)
            if each.kind not in (OpKind.CONSTANT, OpKind.PROPERTY)
            for signature in _taking(each.overloads(SignatureRole.CALL) or (), arguments)
            if signature.returns
        }
        return found.pop() if len(found) == 1 else None

    def _stated(
        self, annotation: str, owner: Definition, itself: Reference | None
    ) -> Reference | None:
        name, several = _class_named(annotation)
        found = itself if name in _ITSELF else self._class(name, owner) if name else None
        return found and found.instance()._replace(several=several)

    def _class(self, name: str, owner: Definition) -> Reference | None:
        package = owner.defined_at.partition(".")[0]
        if (tensor := framework_of(package).tensor) and short_name(name) == tensor[-1]:
            return Reference(tensor)
        scope = parent(owner.defined_at)
        # A function's names are its module's, but a stub's module may stand for its package.
        is_plain = owner.kind is OpKind.FUNCTION and not (owner.file or "").endswith(".pyi")
        scopes = [scope] if is_plain else [scope, parent(scope)]
        # Stubs import `dtype as _dtype` where an op has taken the plain name.
        for path in (name, *(f"{each}.{name.lstrip('_')}" for each in scopes)):
            if self.is_class(names := tuple(path.split("."))):
                homes = {each.defined_at for each in self.definitions(names)}
                public = (package, names[-1])
                same = any(each.defined_at in homes for each in self.definitions(public))
                return Reference(public if same else names)
        return None


def _taking(overloads: Sequence[Signature], arguments: Arguments) -> Sequence[Signature]:
    """Return those that may take the call, or all where that cannot be told."""
    taking = [each for each in overloads if takes(each, arguments) is not False]
    return taking if taking and arguments.whole else overloads


@lru_cache(maxsize=4096)
def _class_named(annotation: str) -> tuple[str | None, bool]:
    """`Tensor` and False for `Tensor | None`; `Tensor` and True for `tuple[Tensor, ...]`."""
    try:
        return _named(ast.parse(annotation.strip("'\""), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None, False


def _named(node: ast.expr) -> tuple[str | None, bool]:
    match node:
        case ast.Name() | ast.Attribute():
            return ast.unparse(node), False
        case ast.Constant(str(name)):
            return name, False
        case ast.BinOp(inner, _, ast.Constant(None)) | ast.Subscript(ast.Name("Optional"), inner):
            return _named(inner)
        case ast.Subscript(ast.Name(generic), index) if generic.lower() in SEQUENCES:
            items = index.elts if isinstance(index, ast.Tuple) else [index]
            found = {_named(each) for each in items if ast.unparse(each) != "..."}
            item, nested = found.pop() if len(found) == 1 else (None, False)
            return None if nested else item, True
    return None, False
