"""One line of the report."""

from typing import NamedTuple


class Result(NamedTuple):
    work: str
    measured: str


def against(work: str, ours: float, theirs: float) -> Result:
    return Result(work, f"{duration(ours)} against {duration(theirs)}: {theirs / ours:.1f}x")


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1000:.{0 if seconds >= 0.01 else 2}f} ms"


def table(by_database: dict[str, list[Result]]) -> str:
    lines = [["Work", *by_database], ["---"] * (1 + len(by_database))]
    for results in zip(*by_database.values(), strict=True):
        lines.append([results[0].work, *(each.measured for each in results)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
