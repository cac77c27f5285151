"""Names and calls in a failing line, which is often only the start of a statement."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from catalog.compat.reference import Arguments

_STRING = re.compile(r"""("[^"]*"|'[^']*')|#.*""")
_CHAIN = re.compile(r"(?<![\w.])[A-Za-z_][\w.]*+|(?<=[)\]\"])\.[\w.]++", re.ASCII)
_KEYWORD = re.compile(r"(\w+) ?=(?!=) ?(.*)")
_LITERALS = {
    r"-?\d+": "int",
    r"-?\d*\.\d*(e-?\d+)?|-?\d+e-?\d+": "float",
    r"True|False": "bool",
    r"None": "NoneType",
    r'""': "str",
    r"\[[^\[\]]*\]": "list",
    r"\([^()]*,[^()]*\)": "tuple",
}


class Chain(NamedTuple):
    """`torch.nn.Linear`. One that continues an expression, as in `f().g`, starts with ""."""

    names: tuple[str, ...]
    calls: tuple[Arguments, ...]
    """Two for `Transpose()(x, dims)`."""

    def up_to(self, name: str) -> tuple[str, ...]:
        return self.names[: self.names.index(name, 1 if name in self.names[1:] else 0) + 1]


def chains(source: str) -> Iterator[Chain]:
    code = _STRING.sub(lambda found: '""' if found[1] else "", source)
    for found in _CHAIN.finditer(code):
        calls: list[Arguments] = []
        end = found.end()
        while code.startswith("(", end) and len(calls) < 2:
            arguments, end = _arguments(code, end)
            calls.append(arguments)
        yield Chain(tuple(found[0].rstrip(".").split(".")), tuple(calls))


def listed_types(text: str) -> Arguments:
    """As an error lists them: `Tensor, dim=list`."""
    pieces, _ = _split(f"({text})", 0)
    named = [(found[1], found[2]) for each in pieces if (found := _KEYWORD.fullmatch(each))]
    return Arguments(tuple(each for each in pieces if not _KEYWORD.fullmatch(each)), tuple(named))


def _arguments(code: str, opening: int) -> tuple[Arguments, int]:
    pieces, end = _split(code, opening)
    positional, keywords = [], []
    for piece in pieces:
        if keyword := _KEYWORD.fullmatch(piece):
            keywords.append((keyword[1], _literal_type(keyword[2])))
        elif not piece.startswith("*"):
            positional.append(_literal_type(piece))
    cut_short = end is None
    starred = [piece.startswith("**") for piece in pieces if piece.startswith("*")]
    more_positional = (cut_short and not keywords) or False in starred
    arguments = Arguments(
        tuple(positional), tuple(keywords), more_positional, cut_short or True in starred
    )
    return arguments, end or len(code)


def _split(code: str, opening: int) -> tuple[list[str], int | None]:
    """What stands between the commas of a bracket, and where it ends, if it does."""
    pieces, depth, start = [], 0, opening + 1
    for sign in re.compile(r"[][(){},]").finditer(code, opening):
        depth += (sign[0] in "([{") - (sign[0] in ")]}")
        if depth == 0 or (depth == 1 and sign[0] == ","):
            pieces.append(code[start : sign.start()].strip())
            start = sign.end()
        if depth == 0:
            return list(filter(None, pieces)), start
    return list(filter(None, [*pieces, code[start:].strip()])), None


def _literal_type(text: str) -> str | None:
    return next((name for pattern, name in _LITERALS.items() if re.fullmatch(pattern, text)), None)
