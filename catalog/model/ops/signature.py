"""How an op is called."""

from enum import StrEnum

from catalog.model.ops.deprecation import Deprecation
from catalog.model.value import Value


class ParameterKind(StrEnum):
    POSITIONAL_ONLY = "POSITIONAL_ONLY"
    POSITIONAL_OR_KEYWORD = "POSITIONAL_OR_KEYWORD"
    VAR_POSITIONAL = "VAR_POSITIONAL"
    KEYWORD_ONLY = "KEYWORD_ONLY"
    VAR_KEYWORD = "VAR_KEYWORD"


class SignatureRole(StrEnum):
    """INIT builds the op (`__init__`); CALL runs it."""

    INIT = "INIT"
    CALL = "CALL"


class Derivation(StrEnum):
    """What makes a signature other than one `def` spells it."""

    DECORATOR = "DECORATOR"
    FIELDS = "FIELDS"
    """Those of a dataclass or its like."""
    METACLASS = "METACLASS"
    """Its `__call__`, as an enum's."""
    IMPLEMENTATION = "IMPLEMENTATION"
    """It stands beside overloads, and takes any number of arguments."""
    STUB = "STUB"
    """A stub's `__x` is a positional-only `x`."""


class Doubt(StrEnum):
    """A way in which code that was not followed may take a call that the signature refuses."""

    KEYWORDS = "KEYWORDS"
    """It may take other keywords."""
    PRIVATE_KEYWORDS = "PRIVATE_KEYWORDS"
    """It may take others that start with `_`."""
    POSITIONS = "POSITIONS"
    """It may take more positional arguments, or give them to other parameters."""
    REQUIRED = "REQUIRED"
    """It may supply a required argument."""


_POSITIONAL = frozenset({ParameterKind.POSITIONAL_ONLY, ParameterKind.POSITIONAL_OR_KEYWORD})
_KEYWORD = frozenset({ParameterKind.POSITIONAL_OR_KEYWORD, ParameterKind.KEYWORD_ONLY})
_STARS = {ParameterKind.VAR_POSITIONAL: "*", ParameterKind.VAR_KEYWORD: "**"}


class Parameter(Value, frozen=True):
    name: str
    kind: ParameterKind = ParameterKind.POSITIONAL_OR_KEYWORD
    default: str | None = None
    """Normalised source text."""
    type: str | None = None
    """A Python annotation, or a schema's type with its alias annotation: `Tensor(a!)[]`."""
    mutated: bool = False
    default_value: str | None = None
    """The literal that a default such as `EPS` stands for, where that is known."""
    deprecation: Deprecation | None = None
    alias_of: str | None = None
    """The parameter to which this keyword's argument is passed on, as after a rename."""

    @property
    def positional(self) -> bool:
        return self.kind in _POSITIONAL

    @property
    def keyword(self) -> bool:
        return self.kind in _KEYWORD

    @property
    def variadic(self) -> bool:
        return self.kind in _STARS

    @property
    def required(self) -> bool:
        return self.default is None and not self.variadic

    @property
    def text(self) -> str:
        default = "" if self.default is None else f"={self.default}"
        return f"{_STARS.get(self.kind, '')}{self.name}{default}"


class Forwarded(Value, frozen=True):
    """Where a function always passes its `**kwargs`, and the only keywords that they may hold."""

    to: str
    keywords: tuple[str, ...]
    by_class: bool = False
    """It goes through `self` or `super()`, so a subclass may lead it elsewhere."""


class OwnCall(Value, frozen=True):
    """How one method of a class calls another on `self`. An override has to take that."""

    caller: str
    positional: int = 0
    keywords: tuple[str, ...] = ()
    unpacks: bool = False
    """It has further keywords, behind `**`."""


class Signature(Value, frozen=True):
    """One overload. A method's `self` or `cls` is left out."""

    role: SignatureRole
    parameters: tuple[Parameter, ...]
    returns: str | None = None
    inherited_from: str | None = None
    """For an instance or a subclass that has none of its own: the class that defines it."""
    documented: bool = False
    """From a docstring or a stub. The code that it describes may take more than it says."""
    declared: bool = False
    """Of a `documented` one: a stub or a schema gives it, rather than prose."""
    derived_from: Derivation | None = None
    doubts: tuple[Doubt, ...] = ()
    unfollowed: tuple[str, ...] = ()
    """The decorators, or bases in other projects, that give rise to the `doubts`."""
    unread_bases: tuple[str, ...] = ()
    """Of a dataclass: its bases in other projects, for whose fields its `**base_fields` stands."""
    forwarded: Forwarded | None = None

    @property
    def text(self) -> str:
        """As a person writes it: `(input, dtype=None, *, device=None)`."""
        return self.written(typed=False)

    def written(self, *, typed: bool) -> str:
        words: list[str] = []
        previous = None
        for parameter in self.parameters:
            kind = parameter.kind
            if previous is ParameterKind.POSITIONAL_ONLY and kind is not previous:
                words.append("/")
            if kind is ParameterKind.KEYWORD_ONLY and previous not in (
                kind,
                ParameterKind.VAR_POSITIONAL,
            ):
                words.append("*")
            words.append(_typed_text(parameter) if typed else parameter.text)
            previous = kind
        if previous is ParameterKind.POSITIONAL_ONLY:
            words.append("/")
        returns = f" -> {self.returns}" if typed and self.returns else ""
        return f"({', '.join(words)}){returns}"


def _typed_text(parameter: Parameter) -> str:
    if parameter.type is None:
        return parameter.text
    default = "" if parameter.default is None else f" = {parameter.default}"
    return f"{_STARS.get(parameter.kind, '')}{parameter.name}: {parameter.type}{default}"
