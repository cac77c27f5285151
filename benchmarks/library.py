"""Reading transformers, a large lazy package, beside griffe."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.baselines import Griffe, measure_griffe
from benchmarks.databases import NewDatabase
from benchmarks.processes import fastest, opcat
from benchmarks.results import Result, against
from benchmarks.wheels import Release, local_releases

_EIGHT = ["4.50.0", "4.51.0", "4.52.1", "4.53.0", "4.54.0", "4.55.0", "4.56.0", "4.57.1"]


def beside_griffe(folder: Path, runs: int) -> tuple[dict[str, Release], Griffe]:
    releases = local_releases(folder, *(f"transformers=={each}" for each in _EIGHT))
    return releases, measure_griffe(releases, [_EIGHT], runs)


def measure(
    releases: dict[str, Release], griffe: Griffe, new: NewDatabase, runs: int
) -> Iterator[Result]:
    for work, versions in (("One release", _EIGHT[-1:]), ("Eight releases", _EIGHT)):
        wheels = [releases[version].wheel for version in versions]
        cost = fastest([opcat(new(), "ingest", *wheels) for _ in range(runs)])
        yield against(f"{work} of transformers", cost.seconds, griffe.history(versions))
        yield Result("Memory for that", f"{cost.megabytes:.0f} MB")
