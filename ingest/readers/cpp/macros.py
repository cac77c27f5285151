"""Expanding the macros that the sources themselves define."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ingest.readers.cpp.values import StepBudget

_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)(.*)$", re.MULTILINE)
_DEFINITION = re.compile(r"\s*(\w+)(?:\(([^)]*)\))?(.*)")
_WORD = re.compile(r"[A-Za-z_]\w*")
_TOKEN = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.){1,4}'|\w+|##|\s+|.""")


class _Macro(NamedTuple):
    parameters: tuple[str, ...] | None
    body: tuple[str, ...]


class Macros:
    """Conditionals stay in the text, since the build's own definitions are not known."""

    def __init__(self, budget: StepBudget) -> None:
        self._budget = budget
        self._defined: dict[str, _Macro] = {}
        self._disputed: set[str] = set()

    def expanded(self, text: str) -> str:
        """Its definitions hold for the texts that follow."""
        text = text.replace("\\\n", " ")
        pieces, start = [], 0
        for line in _DIRECTIVE.finditer(text):
            pieces.append(self._code(text[start : line.start()]))
            start = line.end()
            if line[1] == "define":
                self._define(line[2])
            elif line[1] == "undef":
                self._defined.pop(line[2].strip(), None)
            elif line[1] not in ("include", "pragma"):
                pieces.append(line[0])
        return "".join([*pieces, self._code(text[start:]), "\n"])

    def _define(self, text: str) -> None:
        if not (found := _DEFINITION.match(text)):
            return
        name, listed, body = found.groups()
        parameters = None
        if listed is not None:
            parameters = tuple(listed.replace("...", "__VA_ARGS__").replace(",", " ").split())
        macro = _Macro(parameters, tuple(_TOKEN.findall(re.sub(r"\s*##\s*", "##", body.strip()))))
        # One that each arm of an `#if` defines in its own way is left as an unknown name.
        if self._defined.setdefault(name, macro) != macro or name in self._disputed:
            self._disputed.add(name)
            del self._defined[name]

    def _code(self, text: str) -> str:
        if not self._defined or self._defined.keys().isdisjoint(_WORD.findall(text)):
            return text
        return "".join(self._expand(_TOKEN.findall(text), frozenset()))

    def _expand(self, tokens: list[str], active: frozenset[str]) -> Iterator[str]:
        self._budget.spend(len(tokens))
        at = 0
        while at < len(tokens):
            token = tokens[at]
            at += 1
            macro = None if token in active else self._defined.get(token)
            if macro and macro.parameters is None:
                yield from self._expand(list(macro.body), active | {token})
            elif macro and (call := self._arguments(tokens, at)):
                arguments, at = call
                body = self._substituted(macro, arguments, active)
                yield from self._expand(_TOKEN.findall(body), active | {token})
            else:
                yield token

    def _arguments(self, tokens: list[str], at: int) -> tuple[list[list[str]], int] | None:
        """With the place after the closing bracket."""
        arguments: list[list[str]] = [[]]
        depth = 0
        for end in range(at, len(tokens)):
            self._budget.spend()
            token = tokens[end]
            if depth == 0 and token != "(":
                if token.isspace():
                    continue
                return None
            depth += (token == "(") - (token == ")")
            if depth == 0:
                return arguments, end + 1
            if depth == 1 and token == ",":
                arguments.append([])
            elif (depth, token) != (1, "("):
                arguments[-1].append(token)
        return None

    def _substituted(
        self, macro: _Macro, arguments: list[list[str]], active: frozenset[str]
    ) -> str:
        names = macro.parameters or ()
        given = {name: "".join(each).strip() for name, each in zip(names, arguments, strict=False)}
        if "__VA_ARGS__" in names:
            given["__VA_ARGS__"] = ",".join("".join(each) for each in arguments[len(names) - 1 :])
        body = ("", *macro.body, "")
        pieces = []
        for before, token, after in zip(body, body[1:], body[2:], strict=False):
            if token not in given:
                pieces.append("" if token in ("#", "##") else token)
            elif before == "#":
                pieces.append(f'"{given[token]}"')
            elif "##" in (before, after):
                pieces.append(given[token])
            else:
                pieces += self._expand(_TOKEN.findall(given[token]), active)
        self._budget.spend(sum(map(len, pieces)) // 8)
        return "".join(pieces)
