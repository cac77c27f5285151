"""Taking off what terminals, loggers, notebooks and chat programs put around a traceback."""

import html
import re

from catalog.runtime.pacing import paced

MARK = "❱"
"""Starts the line that failed, where a traceback shows several."""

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
# IPython, rich, the interactive prompt, and pytest.
_POINTER = re.compile(rf"(?<!\S)(?:-{{1,6}}>|{MARK}) ?\d+(?!\S)|^>[> ]*")


def clean(text: str) -> str:
    """One space between words, no blank lines, and each process's lines kept together."""
    text = html.unescape(_COLOUR.sub("", text)).translate(_PLAIN)
    by_rank: dict[str, list[str]] = {}
    rank = ""
    for line in paced(each for one in text.splitlines() for each in _unescaped(one).splitlines()):
        if tag := _RANK.search(line, 0, 100):
            rank = tag[0]
        line = line.partition("└")[0]  # loguru hangs the values of variables from it.
        prefix = _PREFIX.match(line)
        if words := line[prefix.end() if prefix else 0 :].split():
            by_rank.setdefault(rank, []).append(_POINTER.sub(f"{MARK} ", " ".join(words)))
    lines = (" ".join(line.split()) for lines in by_rank.values() for line in lines)
    return "\n".join(lines)


def _unescaped(line: str) -> str:
    """A line of JSON, or a `repr`. Elsewhere `\\n` begins a folder of a Windows path."""
    if "\\" not in line:
        return line
    letters = {"n": "\n", "r": "", "t": " ", "\\": "\\"} if _ESCAPED_LINES.search(line) else {}
    return _ESCAPE.sub(lambda found: found[1] or letters.get(found[2], found[0]), line)
