"""What the hunks show of one side of a Python file, rebuilt as a module that parses."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ingest.readers.diffs.parsing import NEW, OLD, SIDES, FileDiff, Hunk
from ingest.readers.diffs.statements import Statement, split_statements

_DEFINITION = re.compile(r"\s*(class|def|async\s+def)\s+(\w+)")
_ASSIGNMENT = re.compile(r"\s*(\w+)\s*(?::[^=]*)?=")
_DOCSTRING = re.compile(r"""\s*[rRuU]?["']""")
_METHOD = re.compile(r"def\s+\w+\s*\(\s*(?:self|cls)\b|@staticmethod")
_ACCESSOR = re.compile(r"@[\w.]+\.(?:setter|deleter|getter)\b")
_OVERLOAD = re.compile(r"@[\w.]*overload")
_HEADING = re.compile(r"[^\W\d]|\$")
"""The lines that git and `diff -p` copy after `@@`."""
_ONLY_SELF = re.compile(r"\(\s*\w+\s*\)\s*(?:->|:)")
_BINDING_WORDS = ("import ", "from ", "del ")
_WIDEST_INDENT = 4
_USUAL_CONTEXT = 3
"""A hunk with more may have been widened to whole functions (`git diff -W`), each by its own."""


@dataclass
class Excerpt:
    """Names are those below the module: `f`, `C`, `C.m`."""

    blocks: dict[object, list[str]] = field(default_factory=dict)
    whole_file: bool = False
    whole: set[str] = field(default_factory=set)
    """Seen from the first decorator to the last line."""
    headed: set[str] = field(default_factory=set)
    """The header is seen whole."""
    overloaded: set[str] = field(default_factory=set)
    """It seems to have further headers, which may not all be seen."""
    documented: set[str] = field(default_factory=set)
    """The docstring is seen whole, or seen not to exist."""
    changed: set[str] = field(default_factory=set)
    """Defined on a line that only this side has."""
    without_bases: set[str] = field(default_factory=set)
    tangled: set[str] = field(default_factory=set)
    """Classes that run on into lines which the other side has under another class."""
    lines: list[str] = field(default_factory=list)
    class_text: dict[str, str] = field(default_factory=dict)
    """All that is seen of each class, the parts that do not parse included."""

    @property
    def source(self) -> str:
        return "".join(f"{text}\n" for block in self.blocks.values() for text in block)


class _Block(NamedTuple):
    """A statement with its decorators and all that is indented below it."""

    decorators: Sequence[Statement]
    header: Statement
    body: Sequence[Statement]
    closed: bool
    may_follow_overload: bool

    @property
    def text(self) -> str:
        return _joined([*self.decorators, self.header, *self.body])


def excerpts(diff: FileDiff) -> dict[str, Excerpt]:
    sides = {side: Excerpt() for side in SIDES}
    context = min(_USUAL_CONTEXT, max((_context(hunk.lines) for hunk in diff.hunks), default=0))
    enclosing = dict.fromkeys(SIDES, "")
    for hunk in diff.hunks:
        # The heading is the old side's: an earlier hunk that showed it may have replaced it.
        if not (hunk.heading and enclosing[OLD].startswith(hunk.heading)):
            enclosing = dict.fromkeys(SIDES, hunk.heading)
        ends_file = diff.whole or _context(hunk.lines[::-1]) < context
        for side, excerpt in sides.items():
            _Fragment(excerpt, hunk, side).add(enclosing[side], ends_file)
            headings = [line for line in hunk.text(side) if _HEADING.match(line)]
            enclosing[side] = headings[-1].rstrip() if headings else enclosing[side]
        if enclosing[OLD] != enclosing[NEW] and not ends_file:
            for side, excerpt in sides.items():
                excerpt.tangled.add(_name(enclosing[side]))
    return sides


def _context(lines: Sequence[tuple[str, str]]) -> int:
    """How many unchanged lines come first. A hunk has fewer than usual only at a file's edge."""
    return next((index for index, (sign, _) in enumerate(lines) if sign != " "), len(lines))


class _Fragment:
    """One side of one hunk."""

    def __init__(self, excerpt: Excerpt, hunk: Hunk, side: str) -> None:
        self._excerpt = excerpt
        self._lines = hunk.text(side)
        self._changed = [sign == side for sign, _ in hunk.lines if sign in (side, " ")]
        self._starts_file = hunk.offsets[side] == 0
        self._statements = split_statements(self._lines, starts_file=self._starts_file)

    def add(self, enclosing: str, ends_file: bool) -> None:
        excerpt = self._excerpt
        excerpt.lines += self._lines
        if self._starts_file and ends_file:
            excerpt.whole_file = True
            excerpt.blocks = {"": self._lines}
            return
        statements = self._statements
        top = next((index for index, each in enumerate(statements) if not each.indent), None)
        if enclosing.startswith("class ") and not self._starts_file:
            self._continue_class(enclosing, statements[:top], top is not None or ends_file)
        for block in _blocks(statements, 0, ends_file):
            self._add_top_level(block)

    def _continue_class(self, heading: str, body: Sequence[Statement], closed: bool) -> None:
        name = _name(heading)
        if name not in self._excerpt.blocks:
            # A long heading is cut short, and a class's header may take several lines.
            header = heading.partition("#")[0].rstrip()
            if not _parses(f"{header} pass"):
                if not re.match(r"class \w+\(", header):
                    return
                header = f"class {name}(__unseen__):"
            self._begin_class(name, header)
        self._add_members(name, body, closed)

    def _add_top_level(self, block: _Block) -> None:
        excerpt, header = self._excerpt, block.header
        name = _name(header.text)
        if not _DEFINITION.match(header.text):
            if header.text.startswith(_BINDING_WORDS) or _ASSIGNMENT.match(header.text):
                self._add_simple_statement(block)
        elif self._is_whole(block) and _parses(block.text):
            excerpt.blocks[name] = [block.text]
            excerpt.class_text[name] = block.text
            self._note_whole(name, block)
        elif header.text.startswith("class"):
            if _parses(f"{header.text}\n pass"):
                self._begin_class(name, header.text)
                self._note_change(name, block)
                self._add_members(name, block.body, block.closed)
        elif stub := self._stub(name, block):
            excerpt.blocks[name] = [stub]

    def _add_simple_statement(self, block: _Block) -> None:
        text = block.header.text
        if "__future__" not in text and _parses(text):
            self._excerpt.blocks[object()] = [text]
            if assignment := _ASSIGNMENT.match(text):
                self._note_change(assignment[1], block)

    def _begin_class(self, name: str, header: str) -> None:
        self._excerpt.blocks[name] = [header, "    pass"]
        self._note_bases(name, header)

    def _add_members(self, owner: str, body: Sequence[Statement], closed: bool) -> None:
        seen = self._excerpt.class_text
        seen[owner] = f"{seen.get(owner, '')}\n{_joined(body)}"
        indent = min((each.indent for each in body), default=0)
        if not 0 < indent <= _WIDEST_INDENT:
            return
        pieces = self._excerpt.blocks[owner]
        for block in _blocks(body, indent, closed):
            name, text = f"{owner}.{_name(block.header.text)}", None
            if _ASSIGNMENT.match(block.header.text) and not block.body:
                text = block.header.text if _parses(block.header.text) else None
                self._excerpt.whole.update([name] if text else [])
            elif block.header.text.lstrip().startswith("del ") and _parses(block.header.text):
                text = block.header.text
            elif _is_method(block) and not self._may_be_property(block):
                if self._is_whole(block) and _parses(block.text):
                    text = block.text
                    self._note_whole(name, block)
                else:
                    text = self._stub(name, block)
            if text:
                pieces[1] = f"{_margin(text)}pass"
                pieces.append(text)

    def _stub(self, name: str, block: _Block) -> str | None:
        """A function's header and docstring, without the body that is only partly seen."""
        if not (self._decorators_seen(block) or self._changed[block.header.start]):
            return None
        first = block.body[0] if block.body else None
        has_docstring = first is not None and _DOCSTRING.match(first.text) is not None
        body = first.text if first and first.finished and has_docstring else None
        head = _joined([*block.decorators, block.header])
        is_complete = _is_one_liner(block.header)
        stub = head if is_complete else f"{head}\n{body or _margin(head) + ' pass'}"
        if not _parses(stub):
            return None
        self._note_header(name, block)
        if body or (first and not has_docstring):
            self._excerpt.documented.add(name)
        return stub

    def _note_whole(self, name: str, block: _Block) -> None:
        self._note_header(name, block)
        self._excerpt.documented.add(name)
        self._excerpt.whole.add(name)
        if block.header.text.lstrip().startswith("class"):
            self._note_bases(name, block.header.text)
            for member in _blocks(block.body, block.body[0].indent if block.body else 0, True):
                inner = f"{name}.{_name(member.header.text)}"
                self._excerpt.headed.add(inner)
                self._note_change(inner, member)

    def _note_header(self, name: str, block: _Block) -> None:
        is_overload = (
            block.may_follow_overload
            or _OVERLOAD.search(_joined(block.decorators))
            or (block.header.text.endswith("...") and not self._decorators_seen(block))
        )
        if not block.header.text.startswith("class") and (
            is_overload or name in self._excerpt.headed
        ):
            self._excerpt.overloaded.add(name)
        self._excerpt.headed.add(name)
        self._note_change(name, block)

    def _note_change(self, name: str, block: _Block) -> None:
        if self._changed[block.header.start]:
            self._excerpt.changed.add(name)

    def _note_bases(self, name: str, header: str) -> None:
        if re.match(r"\s*class\s+\w+\s*(\(\s*(object)?\s*\))?\s*:", header):
            self._excerpt.without_bases.add(name)

    def _may_be_property(self, block: _Block) -> bool:
        is_settled = self._decorators_seen(block) or "property" in _joined(block.decorators)
        return not is_settled and _ONLY_SELF.search(block.header.text) is not None

    def _is_whole(self, block: _Block) -> bool:
        return block.closed and self._decorators_seen(block)

    def _decorators_seen(self, block: _Block) -> bool:
        start = (block.decorators or [block.header])[0].start
        if start == 0:
            return self._starts_file
        # Above the first statement there may be the tail of a decorator's arguments.
        return start > self._statements[0].start or not self._lines[start - 1].rstrip().endswith(
            ")"
        )


def _blocks(statements: Sequence[Statement], indent: int, closed: bool) -> Iterator[_Block]:
    starts = [index for index, each in enumerate(statements) if each.indent == indent]
    decorators: list[Statement] = []
    previous_name = None
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        header = statements[start]
        if header.text.lstrip().startswith("@"):
            decorators.append(header)
            continue
        name = _name(header.text)
        above = statements[max(0, start - len(decorators) - 1) : start - len(decorators)]
        has_no_body = any(each.text.rstrip().endswith(("...", " pass")) for each in above)
        follows = name == previous_name or (previous_name is None and has_no_body)
        body = statements[start + 1 : end]
        is_closed = closed or end is not None or _is_one_liner(header)
        yield _Block(decorators, header, body, is_closed, follows)
        decorators, previous_name = [], name


def _is_one_liner(header: Statement) -> bool:
    """`def f(x): return x`, which nothing below it can continue."""
    return header.finished and bool(_DEFINITION.match(header.text)) and _parses(header.text)


def _is_method(block: _Block) -> bool:
    """A setter is left out: it is part of a property whose getter may not be seen."""
    head = _joined([*block.decorators, block.header])
    return bool(_METHOD.search(head)) and not _ACCESSOR.search(head)


def _name(text: str) -> str:
    if definition := _DEFINITION.match(text):
        return definition[2]
    assignment = _ASSIGNMENT.match(text)
    return assignment[1] if assignment else ""


def _joined(statements: Sequence[Statement]) -> str:
    return "\n".join(each.text for each in statements)


def _margin(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]


def _parses(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(f"class _:\n{text}" if _margin(text) else text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
