"""Taking off what terminals, loggers, notebooks and chat programs put around a traceback."""

import html
import re
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from catalog.runtime.pacing import paced

MARK = "❱"
"""Starts the line that failed, where a traceback shows several."""
ERROR_TYPE = re.compile(r"(?<![\w.'\"])[\w.]{0,80}(?:Error|Exception):(?:\s|$)")

_COLOUR = re.compile(
    r"(?:\x1b|\^\[|␛|\\x1b|\\u001b|\\033|#033)\[[\d;]{0,40}[A-Za-z]|\[\d[\d;]{0,40}m", re.ASCII
)
_BOX_DRAWING = set(map(chr, range(0x2500, 0x2580))) - {"└"}
_PLAIN = str.maketrans(
    dict(zip("‘’“”`：，（）。", "''\"\"':,().", strict=True))  # noqa: RUF001
    | dict.fromkeys(_BOX_DRAWING, " ")
    | dict.fromkeys("\0\u200b\ufeff")
)
_ESCAPED_LINES = re.compile(r"\\n[\sA-Z]")
_ESCAPE = re.compile(r"""\\{1,3}(["'])|\\([nrt\\])""")
_RANK = re.compile(r"\[rank\d+\]|\([\w:]+ pid=\d+\)")
_PREFIX = re.compile(
    r"""(?:\s*+(?:
        \[[^\]]{0,80}\]:?(?!\s=) | \([^()]{0,60}pid=[^()]{0,60}\)
        | (?:ERROR|WARNING|INFO|CRITICAL|E|\d+:|\d+[-/][\d/:.,TZ+-]++|\d\d:[\d:.,]++|[|+-])(?=\s)
    ))*+""",
    re.VERBOSE,
)
_LEVEL = re.compile(
    r"(?P<mild>\b(?:WARNING|WARN|INFO|DEBUG)\b|\[W[ \d]|^W\d{4} |[Ww]arning: )"
    r"|\b(?:ERROR|CRITICAL)\b|(?:Error|Exception): "
)
_RETYPED = re.compile(r"(?<=Error) ?: ?(?=\w)")
# IPython, rich, the interactive prompt, and pytest.
_POINTER = re.compile(rf"(?<!\S)(?:-{{1,6}}>|{MARK}) ?\d+(?!\S)|^>[> ]*")


class Log(NamedTuple):
    text: str
    starts: list[int]
    """Of its lines."""
    warnings: list[bool]
    """For each line, whether it is a warning or was logged below the level of an error."""

    def is_warning(self, position: int) -> bool:
        return bool(self.warnings) and self.warnings[bisect_right(self.starts, position) - 1]


def clean(text: str) -> Log:
    """Return it with one space between words, no blank lines, and each process's lines together."""
    text = html.unescape(_COLOUR.sub("", text)).translate(_PLAIN)
    by_rank: dict[str, list[tuple[str, bool]]] = {}
    rank = ""
    for line in paced(each for one in text.splitlines() for each in _unescaped(one).splitlines()):
        if tag := _RANK.search(line, 0, 100):
            rank = tag[0]
        line = line.partition("└")[0]  # loguru hangs the values of variables from it.
        prefix, level = _PREFIX.match(line), _LEVEL.search(line, 0, 400)
        if words := line[prefix.end() if prefix else 0 :].split():
            plain = _RETYPED.sub(": ", _POINTER.sub(f"{MARK} ", " ".join(words)))
            is_warning = bool(level and level["mild"])
            by_rank.setdefault(rank, []).append((" ".join(plain.split()), is_warning))
    lines = [each for some in by_rank.values() for each in some]
    starts = list(accumulate((len(line) + 1 for line, _ in lines[:-1]), initial=0))
    return Log("\n".join(line for line, _ in lines), starts, [each for _, each in lines])


def _unescaped(line: str) -> str:
    """A line of JSON, or a `repr`. Elsewhere `\\n` begins a folder of a Windows path."""
    if "\\" not in line:
        return line
    letters = {"n": "\n", "r": "", "t": " ", "\\": "\\"} if _ESCAPED_LINES.search(line) else {}
    return _ESCAPE.sub(lambda found: found[1] or letters.get(found[2], found[0]), line)
