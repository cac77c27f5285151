"""A generated catalog, and one with ten times the events."""

import random
import time
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from benchmarks.databases import NewDatabase, random_questions
from benchmarks.processes import opcat
from benchmarks.results import Result, duration
from benchmarks.serving import WHEN, serving
from catalog.model.definition import Definition, Entry, OpKind
from catalog.model.signature import Parameter, Signature, SignatureRole
from catalog.model.snapshot import Snapshot, Source
from catalog.store import queries
from catalog.store.database import open_database
from catalog.store.recording import Author, Recorder

_CHURN = 0.04
"""The share of ops that change in each release."""
_APPENDED = 5
_MEASURED_OPS = 10_000
"""The project that is appended to has this many ops in both, so the work is the same."""


class Size(NamedTuple):
    projects: int
    releases: int
    ops: int


SMALL, LARGE = Size(2, 8, 10_000), Size(9, 16, 19_000)


class Figures(NamedTuple):
    events: int
    point_query: float
    append: float
    seconds: dict[str, float]
    megabytes: dict[str, float]


def measure(new: NewDatabase) -> Iterator[Result]:
    small, large = _figures(new(), SMALL), _figures(new(), LARGE)
    growth = large.events / small.events
    yield Result("Events, generated", "10x", f"{small.events:,} to {large.events:,}", growth >= 10)
    for work, before, after in (
        ("10x: a point query", small.point_query, large.point_query),
        ("10x: appending a release", small.append, large.append),
    ):
        measured = f"{duration(before)} to {duration(after)}: {after / before:.2f}x"
        yield Result(work, "within 1.5x", measured, after / before <= 1.5)
    for command, before in small.seconds.items():
        after, memory = large.seconds[command], (small.megabytes[command], large.megabytes[command])
        measured = f"{duration(before)} to {duration(after)}; {memory[0]:.0f} to {memory[1]:.0f} MB"
        met = after / before <= 1.2 * growth and memory[1] / memory[0] <= 1.5
        yield Result(f"10x: `opcat {command}`", "linear time, flat memory", measured, met)


def _figures(url: str, size: Size) -> Figures:
    measured = _releases("p0", _MEASURED_OPS)
    with open_database(url) as database:
        recorder = Recorder(database, Author("benchmark"))
        for project in [measured, *(_releases(f"p{n}", size.ops) for n in range(1, size.projects))]:
            for _ in range(size.releases):
                recorder.record([next(project)])
        with database.reading() as connection:
            head = queries.head(connection)
    costs = {command: opcat(url, command) for command in ("verify", "export", "rebuild")}
    questions = random_questions(url, f"p{size.projects - 1}", 2000)
    with serving(url) as client:
        point_query = median(client.seconds(WHEN, questions[start::10]) for start in range(10))
    return Figures(
        head.position if head else 0,
        point_query,
        median(_append(url, next(measured)) for _ in range(_APPENDED)),
        {command: cost.seconds for command, cost in costs.items()},
        {command: cost.megabytes for command, cost in costs.items()},
    )


def _append(url: str, snapshot: Snapshot) -> float:
    """With a new recorder, which has to read the base as a new process would."""
    with open_database(url) as database:
        began = time.perf_counter()
        Recorder(database, Author("benchmark")).record([snapshot])
        return time.perf_counter() - began


def _releases(project: str, ops: int) -> Iterator[Snapshot]:
    chance = random.Random(project)
    paths = [f"{project}.module{number % 200}.op{number}" for number in range(ops)]
    entries = {path: _entry(path, 0) for path in paths}
    for release in range(1, 1000):
        source = Source(f"{project}-{release}", None, "generated", 1)
        yield Snapshot(project, f"{release}.0", source, dict(entries))
        for path in chance.sample(paths, int(ops * _CHURN)):
            entries[path] = _entry(path, release)


def _entry(path: str, release: int) -> Entry:
    parameters = (
        Parameter("input"),
        Parameter("dim", default="0"),
        Parameter(f"o{release}", default="1"),
    )
    signatures = (Signature(SignatureRole.CALL, parameters),)
    return Entry(Definition(OpKind.FUNCTION, path, signatures=signatures))
