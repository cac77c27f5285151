"""The frames of a traceback, as Python, IPython, rich, pytest and MindSpore print them."""

import re
from itertools import pairwise
from typing import NamedTuple

from catalog.explain.reading.cleaning import MARK

_LONGEST_SOURCE = 2000
_FILE = r"(?<!\S)(?P<{}>\S{{1,300}}\.py)"
_HEADER = re.compile(
    "|".join(
        [
            r"""File ["'](?P<file0>[^"'\n]{1,400})["'], line \d+(?:, in (?P<function0>\S+))?""",
            r"(?:# \d+ )?In file (?P<file1>\S{1,300}):\d+[\d,~ ]{0,20}/?",
            _FILE.format("file2")
            + r"(?:(?::\d+[,:]?)?\sin\s(?P<function2>[\w.<>]+)(?:\([^\n]{0,300}?\)(?!\S))?|:\d+:)",
            r"(?:Cell|Input) In ?\[\d+\](?:, line \d+)?|<ipython-input-[\w-]{1,40}> in \S+",
        ]
    )
)
_UNDERLINE = re.compile(r"(?<!\S)[~^]{2,}(?!\S)|\.\.\.<\d+ lines>\.\.\.")
_LINE_NUMBER = re.compile(r"^\d+ ", re.MULTILINE)
_INSTALLED = re.compile(r".*(?:-packages|\.egg)/")
_INTERPRETERS = re.compile(r"^<frozen |/(?:lib/python3[\d.]*|Lib)/(?!\w+-packages/)")


class Frame(NamedTuple):
    file: str = ""
    """With forward slashes."""
    function: str = ""
    source: str = ""
    """The failing line, and whatever more is shown of its statement."""

    @property
    def installed_package(self) -> str | None:
        found = _INSTALLED.match(self.file)
        return self.file[found.end() :].partition("/")[0] if found else None

    @property
    def passes_on(self) -> bool:
        """It is the interpreter's own, or a wrapper's, so its caller chose what it does."""
        return bool(_INTERPRETERS.search(self.file)) or "(*args, **kwargs)" in self.source

    def module_in(self, package: str) -> str | None:
        """Its dotted name, if the file lies in a folder of that name."""
        if self.installed_package not in (None, package):
            return None
        inner = _INSTALLED.sub("", self.file) if self.installed_package else self.file
        folders = inner.removesuffix(".py").removesuffix("/__init__").split("/")
        if package not in folders:
            return None
        # A checkout may be named as its package is.
        start = 0 if self.installed_package else len(folders) - 1 - folders[::-1].index(package)
        return ".".join(folders[start:])

    @property
    def forwards(self) -> bool:
        """It only passes on, or refuses, what it was given."""
        passes_on = re.search(r"[(,] ?\*(?:args|inputs?)\b|\(args, kwargs\)", self.source)
        return bool(passes_on) or self.source.startswith("raise ")


def frames(text: str) -> list[Frame]:
    """Outermost first. Code that stands before any of them is a frame without a file."""
    headers = list(_HEADER.finditer(text))
    found = [Frame(source=_source(text[: headers[0].start() if headers else None], last=True))]
    for header, following in pairwise([*headers, None]):
        assert header
        file = header["file0"] or header["file1"] or header["file2"] or ""
        function = (header["function0"] or header["function2"] or "").rpartition(".")[2]
        body = text[header.end() : following.start() if following else None]
        found.append(Frame(re.sub(r"\\+", "/", file), function, _source(body)))
    return [frame for frame in found if frame.file or frame.source]


def _source(body: str, *, last: bool = False) -> str:
    if MARK in body:
        marked = body.rpartition(MARK)[2] if last else body.partition(MARK)[2].replace(MARK, "")
        body = _LINE_NUMBER.sub("", marked)
    elif last:
        body = body[-_LONGEST_SOURCE:].rstrip().rpartition("\n")[2]
    lines = _UNDERLINE.sub("", body[:_LONGEST_SOURCE]).strip().splitlines()
    depth = 0
    for count, line in enumerate(lines, 1):
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        if depth <= 0:
            return " ".join(lines[:count]).strip()
    return " ".join(lines)
