"""Keeping text from a source harmless where it is shown."""

from collections.abc import Iterator, Sequence


def printable(text: str) -> str:
    """One line, with control and direction characters spelled out as escapes."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def aligned(rows: Sequence[Sequence[str]], indent: int = 0) -> Iterator[str]:
    """Yield rows in columns that are never wrapped or cut, so that `grep` finds whole names."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield " " * indent + "  ".join(map(str.ljust, row, widths)).rstrip()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
