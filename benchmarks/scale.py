"""A generated catalog, and one with ten times the events."""

import random
import time
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.databases import NewDatabase, random_questions
from benchmarks.processes import opcat
from benchmarks.results import Result, duration
from benchmarks.serving import WHEN, serving
from catalog.model.ops.definition import Definition, Entry, OpKind
from catalog.model.ops.paths import module_key, parent
from catalog.model.ops.signature import Parameter, Signature, SignatureRole
from catalog.model.releases.snapshot import Snapshot, Source
from catalog.store.db.opening import open_database
from catalog.store.read import queries
from catalog.store.write.recording import Author, Recorder
from ingest.pipeline import rare_collections

_CHURN = 0.04
"""The share of ops that change in each release."""
_APPENDED = 5
_ROUNDS = 10
_MEASURED_OPS = 10_000
"""The project that is appended to has this many ops in both, so the work is the same."""
_COMMANDS = {
    "explain": "AttributeError: module 'p0.module0' has no attribute 'came_later'",
    "stack": "p0.module0.op0",
    "search": "op1234",
}


class Size(NamedTuple):
    projects: int
    releases: int
    ops: int


SMALL, LARGE = Size(2, 8, 10_000), Size(9, 16, 19_000)


class Generated(NamedTuple):
    url: str
    events: int
    next_releases: Iterator[Snapshot]
    questions: list[dict[str, str]]


def measure(new: NewDatabase) -> Iterator[Result]:
    """The two catalogs take turns, so that a busy moment of the machine hits both alike."""
    both = small, large = _generate(new(), SMALL), _generate(new(), LARGE)
    yield Result("Events, generated", f"{small.events:,} to {large.events:,}")
    for command in ("verify", "export", "rebuild"):
        before, after = (opcat(each.url, command) for each in both)
        measured = (
            f"{duration(before.seconds)} to {duration(after.seconds)}; "
            f"{before.megabytes:.0f} to {after.megabytes:.0f} MB"
        )
        yield Result(f"10x: `opcat {command}`", measured)
    with serving(small.url) as first, serving(large.url) as second:
        rounds = [
            (
                first.seconds(WHEN, small.questions[start::_ROUNDS]),
                second.seconds(WHEN, large.questions[start::_ROUNDS]),
            )
            for start in range(_ROUNDS)
        ]
    yield _growth("10x: a point query", rounds)
    for command, text in _COMMANDS.items():
        runs = [[opcat(each.url, command, text).seconds for each in both] for _ in range(5)]
        yield _growth(f"10x: `opcat {command}`", [(before, after) for before, after in runs])
    appends = [(_append(small), _append(large)) for _ in range(_APPENDED)]
    yield _growth("10x: appending a release", appends)


def _growth(work: str, rounds: list[tuple[float, float]]) -> Result:
    before, after = (min(each) for each in zip(*rounds, strict=True))
    measured = f"{duration(before)} to {duration(after)}: {after / before:.2f}x"
    return Result(work, measured)


def _generate(url: str, size: Size) -> Generated:
    measured = _releases("p0", _MEASURED_OPS)
    with open_database(url) as database:
        recorder = Recorder(database, Author("benchmark"))
        for project in [measured, *(_releases(f"p{n}", size.ops) for n in range(1, size.projects))]:
            for _ in range(size.releases):
                recorder.record([next(project)])
        with database.reading() as connection:
            head = queries.head(connection)
    questions = random_questions(url, f"p{size.projects - 1}", 2000)
    return Generated(url, head.position if head else 0, measured, questions)


def _append(catalog: Generated) -> float:
    """With a new recorder, which has to read the base as a new process would."""
    snapshot = next(catalog.next_releases)
    with open_database(catalog.url) as database, rare_collections():
        began = time.perf_counter()
        Recorder(database, Author("benchmark")).record([snapshot])
        return time.perf_counter() - began


def _releases(project: str, ops: int) -> Iterator[Snapshot]:
    chance = random.Random(project)
    paths = [f"{project}.module{number % 200}.op{number}" for number in range(ops)]
    entries = {path: _entry(path, 0) for path in paths}
    for name in {project, *map(parent, paths)}:
        entries[module_key(name)] = Entry(Definition(OpKind.MODULE, name))
    for release in range(1, 1000):
        source = Source(f"{project}-{release}", None, "generated", 1)
        yield Snapshot(project, f"{release}.0", source, dict(entries))
        entries[f"{project}.module0.came_later"] = _entry(f"{project}.module0.came_later", 0)
        for path in chance.sample(paths, int(ops * _CHURN)):
            entries[path] = _entry(path, release)


def _entry(path: str, release: int) -> Entry:
    parameters = (
        Parameter("input"),
        Parameter("dim", default="0"),
        Parameter(f"o{release}", default="1"),
    )
    signatures = (Signature(SignatureRole.CALL, parameters),)
    calls = (f"{parent(path)}.op200",) if path.endswith(".op0") else None
    return Entry(Definition(OpKind.FUNCTION, path, signatures=signatures, calls=calls))
