"""One line of the report."""

from typing import NamedTuple

RUNS = 3
"""Of griffe and of opcat alike the fastest run counts: a busy host only ever adds time."""


class Result(NamedTuple):
    work: str
    target: str
    measured: str
    met: bool


def faster(work: str, ours: float, griffe: float, times: float) -> Result:
    measured = f"{duration(ours)} against {duration(griffe)}: {griffe / ours:.1f}x"
    return Result(work, f"{times:g}x griffe", measured, griffe / ours >= times)


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1000:.{0 if seconds >= 0.01 else 2}f} ms"


def table(by_database: dict[str, list[Result]]) -> str:
    lines = [["Work", "Target", *by_database], ["---"] * (2 + len(by_database))]
    for results in zip(*by_database.values(), strict=True):
        cells = [each.measured + ("" if each.met else " (**missed**)") for each in results]
        lines.append([results[0].work, results[0].target, *cells])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
