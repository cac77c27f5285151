"""PyTorch's operator schemas: `add.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)`.

Parsing gives one spelling for each meaning, so that equal text means an equal schema.
"""

import math
import re
import sys
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from ingest.readers.documents.text import quoted

MAX_SCHEMA_LENGTH = 20_000
_MAX_DEPTH = 16

_T = TypeVar("_T")
_WORD = r"[A-Za-z_]\w*"
OP_NAME = re.compile(rf"(?:{_WORD}::)?{_WORD}(?:\.\w+)?", re.ASCII)
_TOKEN = re.compile(
    rf"""(?:{_WORD}::)?{_WORD}(?:\.\w+)*
      | -?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?
      | "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+'
      | -> | \S""",
    re.VERBOSE | re.ASCII,
)
_ESCAPE = re.compile(r"\\([0-7]{1,3}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_GENERIC_TYPES = frozenset({"Dict", "Future", "RRef", "Await", "Union"})
_END = ""


class SchemaError(ValueError):
    """Text that is not a schema."""


class Schema(NamedTuple):
    name: str
    """With its overload, and with its namespace if it was written with one."""
    signature: Signature

    @property
    def text(self) -> str:
        words = []
        for parameter in self.signature.parameters:
            if parameter.kind is ParameterKind.KEYWORD_ONLY and "*" not in words:
                words.append("*")
            words.append(f"{parameter.type} {parameter.text}")
        return f"{self.name}({', '.join(words)}) -> {self.signature.returns}"


def parse_schema(text: str) -> Schema:
    if len(text) > MAX_SCHEMA_LENGTH:
        raise SchemaError(f"it is longer than the limit of {MAX_SCHEMA_LENGTH:,} characters")
    return _Parser(text).schema()


class _Parser:
    """Recursive descent, with one method for each rule of the grammar."""

    def __init__(self, text: str) -> None:
        self._tokens: list[str] = [*_TOKEN.findall(text), _END]
        self._position = 0
        self._depth = 0
        self._kind = ParameterKind.POSITIONAL_OR_KEYWORD

    def schema(self) -> Schema:
        if not OP_NAME.fullmatch(self._next):
            raise self._expected("an operator's name")
        name = self._take()
        parameters = self._list("(", self._parameter, ")")
        for repeated, count in Counter(each.name for each in parameters).items():
            if count > 1:
                raise SchemaError(f"two arguments are named {quoted(repeated)}")
        self._require("->")
        returns = self._returns()
        if self._next != _END:
            raise self._expected("the end")
        return Schema(name, Signature(SignatureRole.CALL, tuple(parameters), returns))

    def _parameter(self) -> Parameter:
        if self._kind is not ParameterKind.KEYWORD_ONLY and self._skip("*"):
            self._kind = ParameterKind.KEYWORD_ONLY
            self._require(",")
        type_ = self._type()
        name = self._identifier("an argument's name")
        default = self._default(type_) if self._skip("=") else None
        return Parameter(name, self._kind, default, type_, mutated="!" in type_)

    def _returns(self) -> str:
        returns = self._list("(", self._return, ")") if self._next == "(" else [self._return()]
        if len(returns) == 1 and not returns[0][1] and not returns[0][0].startswith("("):
            return returns[0][0]
        return f"({', '.join(f'{type_} {name}'.rstrip() for type_, name in returns)})"

    def _return(self) -> tuple[str, str]:
        type_ = self._type()
        return type_, self._identifier("a name") if self._next.isidentifier() else ""

    def _type(self) -> str:
        if self._next == "(":
            text = self._type_list()
        elif self._next in _GENERIC_TYPES:
            text = self._take() + self._type_list()
        elif self._next.isascii() and self._next.partition(".")[0].isidentifier():
            text = self._take()
        else:
            raise self._expected("a type")
        while True:
            if self._skip("?"):
                text += "?"
            elif self._skip("!"):
                text += "!"
            elif self._skip("["):
                length = self._take() if self._next.isascii() and self._next.isdigit() else ""
                self._require("]")
                text += f"[{length}]"
            elif self._next == "(":
                text += self._alias_annotation()
            else:
                return text

    def _type_list(self) -> str:
        return f"({', '.join(self._list('(', self._type, ')'))})"

    def _alias_annotation(self) -> str:
        self._require("(")
        text = self._alias_sets()
        if self._skip("!"):
            text += "!"
        if self._skip("->"):
            text += f" -> {self._alias_sets()}"
        self._require(")")
        return f"({text})"

    def _alias_sets(self) -> str:
        sets: set[str] = set()
        while not sets or self._skip("|"):
            sets.add("*" if self._skip("*") else self._identifier("an alias set"))
        return "|".join(sorted(sets))

    def _default(self, type_: str) -> str:
        if self._next != "[":
            return self._constant(type_)
        items = self._list("[", lambda: self._default(type_), "]")
        # `int[2] stride=1` is PyTorch's short form of `[1, 1]`.
        repeats = len(set(items)) == 1 and f"[{len(items)}]" in type_
        if repeats and items[0].lstrip("-").isdigit():
            return items[0]
        return f"[{', '.join(items)}]"

    def _constant(self, type_: str) -> str:
        token = self._next
        if len(token) > 1 and token[0] in "'\"":
            return repr(_ESCAPE.sub(_unescaped, self._take()[1:-1]))
        if token.isascii() and token.lstrip("-.")[:1].isdigit():
            return _number(self._take(), real=re.match(r"float\b", type_) is not None)
        sign = "-" if self._skip("-") else ""
        if not (self._next.isascii() and self._next.partition(".")[0].isidentifier()):
            raise self._expected("a default value")
        return sign + self._take()

    def _list(self, opening: str, item: Callable[[], _T], closing: str) -> list[_T]:
        self._require(opening)
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise SchemaError(f"it is nested deeper than the limit of {_MAX_DEPTH} levels")
        items: list[_T] = []
        while not self._skip(closing):
            if items and not self._skip(","):
                raise self._expected(f"',' or '{closing}'")
            items.append(item())
        self._depth -= 1
        return items

    def _identifier(self, what: str) -> str:
        if not (self._next.isascii() and self._next.isidentifier()):
            raise self._expected(what)
        return self._take()

    @property
    def _next(self) -> str:
        return self._tokens[self._position]

    def _take(self) -> str:
        self._position += 1
        return self._tokens[self._position - 1]

    def _skip(self, token: str) -> bool:
        found = self._tokens[self._position] == token
        self._position += found
        return found

    def _require(self, token: str) -> None:
        if not self._skip(token):
            raise self._expected(f"'{token}'")

    def _expected(self, what: str) -> SchemaError:
        found = "it ends" if self._next == _END else f"found {quoted(self._next)}"
        before = self._tokens[max(0, self._position - 3) : self._position]
        place = f" after {quoted(' '.join(before))}" if before else ""
        return SchemaError(f"expected {what}{place}, but {found}")


def _number(token: str, *, real: bool) -> str:
    value = float(token)
    if not math.isfinite(value) or len(token) > sys.int_info.str_digits_check_threshold:
        raise SchemaError(f"the number {quoted(token)} is too large")
    return repr(value) if real or not token.lstrip("-").isdigit() else str(int(token))


def _unescaped(match: re.Match[str]) -> str:
    escape = match[1]
    if escape[0] in "01234567":
        return chr(int(escape, 8))
    if len(escape) == 1:
        return _CONTROLS.get(escape, escape)
    if int(escape[1:], 16) > sys.maxunicode:
        raise SchemaError(f"{quoted(match[0])} is not a character")
    return chr(int(escape[1:], 16))
