"""Ingesting and querying real MindSpore releases."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import mean

from benchmarks.baselines import Griffe
from benchmarks.databases import NewDatabase, random_questions, stored_bytes
from benchmarks.processes import Cost, fastest, opcat
from benchmarks.results import Result, against
from benchmarks.serving import CHANGELOG, WHEN, serving
from benchmarks.wheels import Release
from catalog.model.releases.snapshot import Snapshot
from catalog.store.db.opening import open_database
from catalog.store.read import replay
from catalog.store.write.recording import Author, Recorder

ONE = ["2.7.1"]
FOUR = ["2.7.0", "2.7.1", "2.8.0", "2.9.0"]
_QUESTIONS = 3000
_ROUNDS = 10


def measure(
    releases: dict[str, Release], griffe: Griffe, new: NewDatabase, runs: int
) -> Iterator[Result]:
    def ingest(versions: list[str]) -> tuple[Cost, str]:
        urls = [new() for _ in range(runs)]
        wheels = [releases[version].wheel for version in versions]
        return fastest([opcat(url, "ingest", *wheels) for url in urls]), urls[0]

    cost, single = ingest(ONE)
    yield against("One wheel, cold", cost.seconds, griffe.history(ONE))
    yield against("Four releases, cold", ingest(FOUR)[0].seconds, griffe.history(FOUR))
    cost, url = ingest(list(releases))
    yield against(f"All {len(releases)} releases", cost.seconds, griffe.history(list(releases)))
    yield Result("Memory for that", f"{cost.megabytes:.0f} MB")

    when = fastest([opcat(url, "when", "EmptyLike", "pin_memory") for _ in range(9)])
    yield against("`opcat when`", when.seconds, griffe.loads["2.7.0"] + griffe.loads["2.7.1"])
    yield _when_over_http(url)
    yield from _changelogs(url, griffe)
    yield _unchanged_release(single, new())


def _when_over_http(url: str) -> Result:
    questions = random_questions(url, "mindspore", _QUESTIONS)
    with serving(url) as client:
        # In alternating rounds, so that a busy moment of the machine hits both alike.
        rounds = [
            (client.seconds(WHEN, some), client.seconds("{__typename}", [{}] * len(some)))
            for some in (questions[start::_ROUNDS] for start in range(_ROUNDS))
        ]
    when, floor = (mean(each) for each in zip(*rounds, strict=True))
    measured = f"{1 / when:.0f} against {1 / floor:.0f} a second: {floor / when:.2f}"
    return Result('"When" over HTTP, against `{__typename}`', measured)


def _changelogs(url: str, griffe: Griffe) -> Iterator[Result]:
    first, again = [], []
    for _ in range(5):
        with serving(url) as client:
            first.append(client.seconds(CHANGELOG, [{"to": "2.7.1"}]))
            again.append(client.seconds(CHANGELOG, [{"to": "2.7.1"}] * 10))
    comparison = griffe.comparisons["2.7.0", "2.7.1"]
    yield against("A changelog, first asked", min(first), comparison)
    yield against("A changelog, asked again", min(again), comparison)


def _unchanged_release(url: str, empty_url: str) -> Result:
    empty, before = stored_bytes(empty_url), stored_bytes(url)
    with open_database(url) as database:
        with database.reading() as connection:
            (recorded,) = replay.current_inventory(connection).snapshots.values()
            entries, coverage = replay.replay(connection, recorded)
        same = Snapshot("mindspore", "", recorded.source, entries, coverage)
        # Files grow by pages, so one release alone could seem to take nothing.
        copies = [replace(same, release=f"99.{number}") for number in range(20)]
        recorder = Recorder(database, Author("benchmark"))
        for copy in copies:
            recorder.record([copy])
    each, first = (stored_bytes(url) - before) / len(copies), before - empty
    measured = f"{each / 1e3:.1f} kB of {first / 1e6:.0f} MB: {each / first:.3%}"
    return Result("Storing an unchanged release", measured)
