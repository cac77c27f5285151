"""The Python in a Jupyter notebook, with every line where it was."""

import ast
import json
import re
import warnings
from collections.abc import Iterator

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_PYTHON_CELL_MAGICS = frozenset({"time", "timeit", "capture", "prun"})
_TIMED = re.compile(
    r"(\s*(?:\w[\w., ]*=\s*)?)(%(?:time|timeit|prun)\s+(?:-[nrp] ?\d+\s+|-[oqtc]+\s+)*)(?=[\w(\[])"
)
_CAPTURED = re.compile(r"(\s*[\w., ]+=\s*)[%!]")
_ESCAPED = re.compile(r"(\s*)(?:[%!?]|[\w.]+\?\??\s*$|(?:pip|conda|cd|ls) +[\w./~-])")


def code_cells(data: bytes) -> Iterator[tuple[int, str]]:
    """Raises ValueError for what is not a notebook."""
    try:
        notebook = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON: {error}") from None
    match notebook:
        case {"metadata": {"kernelspec": {"language": str(language)}}} if (
            "python" not in language.lower()
        ):
            return
        case {"cells": list(cells)}:
            for number, cell in enumerate(cells, 1):
                match cell:
                    case {"cell_type": "code", "source": str(source) | list(source)}:
                        yield number, "".join(map(str, source))
        case _:
            raise ValueError("it is not a notebook of format 4")


def without_magics(source: str) -> str:
    magic = _CELL_MAGIC.match(source)
    if magic and magic[1] not in _PYTHON_CELL_MAGICS:
        return ""
    lines = re.split(r"\r\n?|\n", source)
    # A line may start with % or != inside an expression, so only those that Python refuses go.
    while (index := _refused_line(lines)) is not None:
        replacement = _as_python(lines[index])
        if replacement is None:
            break
        continued = lines[index].endswith("\\") and not replacement.endswith("\\")
        lines[index] = replacement
        while continued and (index := index + 1) < len(lines):
            continued, lines[index] = lines[index].endswith("\\"), ""
    return "\n".join(lines)


def _refused_line(lines: list[str]) -> int | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse("\n".join(lines))
    except SyntaxError as error:
        # The tokeniser may complain of a later line, such as a shell command with one quote.
        return min(error.lineno or 1, len(lines)) - 1
    except (ValueError, RecursionError, MemoryError):
        pass
    return None


def _as_python(line: str) -> str | None:
    if timed := _TIMED.match(line):
        # After `y =`, blanks keep the columns; before a statement they would indent it.
        gap = " " * len(timed[2]) if timed[1].strip() else ""
        return timed[1] + gap + line[timed.end() :]
    if captured := _CAPTURED.match(line):
        return captured[1] + "..."
    if escaped := _ESCAPED.match(line):
        return escaped[1] + "pass"
    return None
