"""Unified diffs, under the headers of a wheel diff, of `git diff` or of `diff -u`."""

import re
from typing import NamedTuple

from catalog.model.decoding import decoded
from catalog.model.errors import BadInput
from ingest.readers.documents.text import quoted, refusal
from ingest.readers.reader import Document

OLD, NEW = SIDES = ("-", "+")
"""Each side is named by the sign of the lines that only it has."""

_WHEEL = r"([^\s_]+)__(\S+?)\.whl"
_WHEELS = re.compile(rf"\s*+([\w.-]++)[ \t]+{_WHEEL}[ \t]*(?:→|-+>|=>)[ \t]*{_WHEEL}[ \t]*$", re.M)
_RANGE = r"([0-9]{1,9})(?:,([0-9]{1,9}))?"
_HUNK = re.compile(rf"@@ -{_RANGE} \+{_RANGE} @@ ?(.*)")
_PLAIN_HEADER = re.compile(r"^diff --git |^--- .*\n\+\+\+ |^@@ -[0-9]", re.M)
_GIT_HEADER = re.compile(r'diff --git ("(?:[^"\\]|\\.)*+"|\S++) ("(?:[^"\\]|\\.)*+"|\S++)')
_NO_FILE = "/dev/null"
# A file that is missing on one side has this time there, in any zone, or Subversion's remark.
_NEVER_WRITTEN = re.compile(r"\s(?:1970-01-01|1969-12-31) |\t.* 19(?:69|70)\b|\(nonexistent\)")
_EMPTY_BLOBS = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)
_MOST_LOST_BLANKS = 1


class Build(NamedTuple):
    release: str
    tags: str


class Hunk(NamedTuple):
    line: int
    """Where its header is in the diff."""
    offsets: dict[str, int]
    """For each side, how many lines of the file come before it."""
    heading: str
    """The text after `@@`: the last unindented line above the hunk, on the old side."""
    lines: list[tuple[str, str]]
    """Each with its sign: a side, or a space for a line that both have."""

    def text(self, side: str) -> list[str]:
        return [text for sign, text in self.lines if sign in (side, " ")]


class FileDiff(NamedTuple):
    line: int
    paths: dict[str, str]
    """As the headers give them, for each side that has the file."""
    hunks: list[Hunk]
    renamed: bool = False
    by_git: bool = False
    whole: bool = False
    """One side is empty or missing, so the other is shown from its first line to its last."""

    @property
    def has_empty_side(self) -> bool:
        """Or, in a diff without context, only its first lines came or went."""
        return len(self.hunks) == 1 and any(
            self.hunks[0].offsets[side] == 0 and not self.hunks[0].text(side) for side in SIDES
        )

    def lacks(self, side: str) -> bool:
        """Whether it is seen to have no lines on that side."""
        return self.whole and not self.hunks[0].text(side)


class Diff(NamedTuple):
    files: list[FileDiff]
    project: str | None
    builds: dict[str, Build]
    """Only a wheel diff names them."""
    warnings: list[str]


def other(side: str) -> str:
    return NEW if side == OLD else OLD


def as_bytes(text: str) -> bytes:
    """A diff's text as the files that it compares have it."""
    return text.encode(errors="surrogateescape")


def is_diff(document: Document) -> bool:
    return bool(_WHEELS.match(document.text) or _PLAIN_HEADER.search(document.text))


def parse_diff(document: Document) -> Diff:
    parser = _Parser(document)
    if wheels := _WHEELS.match(document.text):
        builds = {OLD: Build(wheels[2], wheels[3]), NEW: Build(wheels[4], wheels[5])}
        diff = Diff(parser.wheel_files(wheels[0].count("\n") + 1), wheels[1], builds, [])
    else:
        diff = Diff(parser.plain_files(), None, {}, parser.warnings)
    if not diff.files:
        raise refusal(document.name, 1, "this diff shows no files")
    return diff._replace(files=_with_whole_files(diff.files))


def _with_whole_files(files: list[FileDiff]) -> list[FileDiff]:
    """Where no header tells, an empty side is an empty file, unless the diff has no context."""
    others = [hunk for file in files if not file.has_empty_side for hunk in file.hunks]
    if others and not any(sign == " " for hunk in others for sign, _ in hunk.lines):
        return files
    return [f._replace(whole=f.whole or (f.has_empty_side and not f.by_git)) for f in files]


class _Parser:
    def __init__(self, document: Document) -> None:
        self._name = document.name
        self._lines = document.text.removesuffix("\n").split("\n")
        self._position = 0
        self.warnings: list[str] = []

    def wheel_files(self, start: int) -> list[FileDiff]:
        self._position = start
        files = []
        while self._skip_blanks():
            line, path = self._position + 1, self._take()
            if path.startswith(("@@", "+", "-", " ")):
                raise self._stray(line)
            self._skip_blanks()
            hunks = self._hunks()
            if not hunks and (path.strip().endswith((".py", ".pyi")) or not self._skip_blanks()):
                raise self._refusal(line, f"no hunks follow {quoted(path)}: was the diff cut off?")
            files.append(FileDiff(line, dict.fromkeys(SIDES, path.strip()), hunks))
        return files

    def plain_files(self) -> list[FileDiff]:
        files: list[FileDiff] = []
        while self._skip_blanks():
            line, text = self._position + 1, self._peek()
            if text.startswith("diff --git "):
                files.append(self._git_file())
            elif self._at_file_header():
                files.append(self._file(line))
            elif text.startswith(("@@@ ", "diff --cc ")):
                raise self._refusal(line, "this is the diff of a merge. Compare two commits")
            elif text.startswith("@@ ") or (files and text.startswith(("--- ", "diff --g"))):
                raise self._stray(line)
            elif text.startswith("Only in "):
                self.warnings.append(f"{quoted(self._take())} was not read; `diff -N` shows it.")
            else:
                self._take()  # a commit message, or the command that made the diff
        return files

    def _git_file(self) -> FileDiff:
        line = self._position + 1
        names = _GIT_HEADER.fullmatch(self._take().rstrip())
        paths = {OLD: _path(names[1]), NEW: _path(names[2])} if names else {}
        renamed = expects_hunks = is_empty = False
        while not self._at_file_header() and re.match(r"(?!diff )[a-z]+ ", self._peek()):
            text = self._take()
            renamed |= text.startswith("rename ")
            if text.startswith("copy "):
                raise self._refusal(line, "copies cannot be read. Make the diff without -C")
            if text.startswith(("new file", "deleted file")):
                paths.pop(OLD if text.startswith("new") else NEW, None)
            if text.startswith("index "):
                blobs = re.findall(r"\b[0-9a-f]{4,}", text)[:2]
                is_empty = any(empty.startswith(b) for b in blobs for empty in _EMPTY_BLOBS)
                expects_hunks = not is_empty
        if self._at_file_header():
            file = self._file(line)
            whole = file.whole or (is_empty and file.has_empty_side)
            return file._replace(renamed=renamed, by_git=True, whole=whole)
        is_binary = self._peek().startswith(("Binary files ", "GIT binary patch"))
        if not is_binary and (expects_hunks or self._position == line):
            raise self._refusal(line, "no hunks follow this header: was the diff cut off?")
        return FileDiff(line, paths, [], renamed, by_git=True)

    def _at_file_header(self) -> bool:
        return self._peek().startswith("--- ") and self._peek(1).startswith("+++ ")

    def _file(self, line: int) -> FileDiff:
        headers = {side: self._take()[4:] for side in SIDES}
        paths = {side: path for side in SIDES if (path := _path(headers[side])) != _NO_FILE}
        hunks = self._hunks()
        if not hunks:
            raise self._refusal(line, "no hunks follow this header: was the diff cut off?")
        file = FileDiff(line, paths, hunks)
        is_missing = len(paths) < len(SIDES) or any(map(_NEVER_WRITTEN.search, headers.values()))
        return file._replace(whole=is_missing and file.has_empty_side)

    def _hunks(self) -> list[Hunk]:
        hunks: list[Hunk] = []
        ends = dict.fromkeys(SIDES, 0)
        while self._peek().startswith("@"):
            hunk = self._hunk()
            gaps = {hunk.offsets[side] - ends[side] for side in SIDES}
            if len(gaps) > 1 or min(gaps) < 0:
                cause = "this hunk's line numbers do not follow from those above: is one missing?"
                raise self._refusal(hunk.line, cause)
            ends = {side: hunk.offsets[side] + len(hunk.text(side)) for side in SIDES}
            hunks.append(hunk)
            after = self._peek()
            is_signature = after.rstrip() == "--"  # which `git format-patch` ends with
            if after.strip() and after[0] in "+- " and not (is_signature or after[:4] == "--- "):
                raise self._stray(self._position + 1)
            self._skip_blanks()
        return hunks

    def _hunk(self) -> Hunk:
        line = self._position + 1
        header = _HUNK.fullmatch(self._take())
        if not header:
            raise self._refusal(line, "expected a hunk header such as `@@ -1,4 +1,5 @@`")
        left = {OLD: int(header[2] or 1), NEW: int(header[4] or 1)}
        # An empty range gives the line before it, and any other its own first line.
        offsets = {OLD: int(header[1]) - bool(left[OLD]), NEW: int(header[3]) - bool(left[NEW])}
        lines = []
        while any(left.values()):
            if self._position == len(self._lines):
                lines += self._lost_blanks(line, left)
                break
            text = self._take()
            sign = text[:1] or " "  # editors strip the space from a blank line
            if sign == "\\":
                continue
            counted = SIDES if sign == " " else (sign,)
            if not all(left.get(side) for side in counted):
                cause = f"{quoted(text)} does not fit the hunk that begins on line {line}"
                raise self._refusal(self._position, cause)
            for side in counted:
                left[side] -= 1
            lines.append((sign, text[1:]))
        if self._peek().startswith("\\"):
            self._take()
        return Hunk(line, offsets, header[5].rstrip(), lines)

    def _lost_blanks(self, line: int, left: dict[str, int]) -> list[tuple[str, str]]:
        """Saving a diff may strip the blank line of context that it ended with."""
        if left[OLD] != left[NEW] or left[OLD] > _MOST_LOST_BLANKS:
            cause = f"the diff is cut off inside the hunk that begins on line {line}"
            raise self._refusal(len(self._lines), cause)
        return [(" ", "")] * left[OLD]

    def _peek(self, ahead: int = 0) -> str:
        position = self._position + ahead
        return self._lines[position] if position < len(self._lines) else ""

    def _take(self) -> str:
        self._position += 1
        return self._lines[self._position - 1]

    def _skip_blanks(self) -> bool:
        """Whether anything is left."""
        while self._position < len(self._lines) and not self._peek().strip():
            self._position += 1
        return self._position < len(self._lines)

    def _stray(self, line: int) -> BadInput:
        cause = "has no file header above it, or lies beyond the lines that its hunk counts"
        return self._refusal(line, f"{quoted(self._lines[line - 1])} {cause}")

    def _refusal(self, line: int, cause: str) -> BadInput:
        return refusal(self._name, line, cause)


def _path(header: str) -> str:
    """Without the time that `diff -u` adds, and without git's quoting."""
    path = re.split(r"\t| +(?=[0-9]{4}-[0-9]{2}-[0-9]{2} )", header, maxsplit=1)[0].strip()
    if len(path) > 1 and path[0] == path[-1] == '"':
        escaped = re.sub(rb"\\([0-3][0-7]{2})", _byte, as_bytes(path[1:-1]))
        path = decoded(escaped, "replace").replace("\\\\", "\\")
    return path.replace("\\", "/")


def _byte(octal: re.Match[bytes]) -> bytes:
    return bytes([int(octal[1], 8)])
