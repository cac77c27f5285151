"""Signatures that are written only in a docstring."""

import ast
import re
from collections.abc import Callable

from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from ingest.readers.python.parsing.spelling import annotation_text, escaped, source_text

MAX_SIGNATURE_LENGTH = 2_000
MAX_OVERLOADS = 100

_FIRST_LINE = re.compile(r"\s*+(?:\w++\.)*+(\w++)\(")
_DIRECTIVE = re.compile(r"\.\. (?:function|method):: *+(?:\w++\.)*+(\w++)\(")
_TOKEN = re.compile(r"""'[^'\n]*'|"[^"\n]*"|[][(){},]""")
_ENDING = re.compile(r"[ \t]*+(?:->([^\n]*+)|[:.]?[ \t]*+(?:\n|\Z))")
_PARAMETER = re.compile(
    r"(?:(?:bool|int|float|str|Tensor) )?(\*{0,2})([^\W\d]\w*+)\s*+(?::([^=]++))?(?:=(.++))?",
    re.DOTALL,
)


def documented_signatures(text: str) -> tuple[Signature, ...]:
    """The first line and each `.. function::`; none if any of them cannot be understood."""
    first = _FIRST_LINE.match(text)
    starts = [first] if first else []
    starts += [each for each in _DIRECTIVE.finditer(text) if not first or each[1] == first[1]]
    if len(starts) > MAX_OVERLOADS:
        return ()
    try:
        found = [
            _signature(text[each.end() : each.end() + MAX_SIGNATURE_LENGTH]) for each in starts
        ]
    except ValueError:
        return ()
    return tuple(dict.fromkeys(found))


def _signature(text: str) -> Signature:
    """`text` starts after the opening bracket."""
    words, end = _split(text)
    ending = _ENDING.match(text, end)
    if ending is None:
        raise ValueError("prose that begins like a call")
    returns = (ending[1] or "").strip().rstrip(":.")
    return Signature(SignatureRole.CALL, _parameters(words), _spelled(returns, annotation_text))


def _split(text: str) -> tuple[list[str], int]:
    words, start, depth = [], 0, 0
    for token in _TOKEN.finditer(text):
        if depth == 0 and token[0] in ",)":
            words.append(text[start : token.start()].strip())
            start = token.end()
            if token[0] == ")":
                return [word for word in words if word], start
        elif token[0] in "([{":
            depth += 1
        elif token[0] in ")]}":
            depth -= 1
    raise ValueError("no closing bracket")


def _parameters(words: list[str]) -> tuple[Parameter, ...]:
    """More lenient than Python: `empty(*size, *, dtype=None)` is understood."""
    parameters: list[Parameter] = []
    kind = ParameterKind.POSITIONAL_OR_KEYWORD
    for word in words:
        word = word.replace("\\*", "*")
        if word == "*":
            kind = ParameterKind.KEYWORD_ONLY
        elif word == "/" and kind is ParameterKind.POSITIONAL_OR_KEYWORD:
            parameters = [each.changed(kind=ParameterKind.POSITIONAL_ONLY) for each in parameters]
        else:
            parameters.append(_parameter(word, kind))
            if parameters[-1].variadic:
                kind = ParameterKind.KEYWORD_ONLY
    repeats = len({each.name for each in parameters}) < len(parameters)
    if repeats or any(each.kind is ParameterKind.VAR_KEYWORD for each in parameters[:-1]):
        raise ValueError("no function has these parameters")
    return tuple(parameters)


def _parameter(word: str, kind: ParameterKind) -> Parameter:
    match = _PARAMETER.fullmatch(word)
    if match is None or (match[1] == "*" and kind is ParameterKind.KEYWORD_ONLY):
        raise ValueError("not a parameter")
    stars, name, annotation, default = match.groups("")
    if stars:
        kind = ParameterKind.VAR_POSITIONAL if stars == "*" else ParameterKind.VAR_KEYWORD
        default = ""
    return Parameter(
        name, kind, _spelled(default, source_text), _spelled(annotation, annotation_text)
    )


def _spelled(text: str, spell: Callable[[ast.expr], str | None]) -> str | None:
    try:
        return spell(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return escaped(" ".join(text.split())) or None
