"""What opcat is measured against: griffe, and the floor that parsing alone sets."""

import ast
import gc
import logging
import time
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple, TypeVar

import griffe

from benchmarks.wheels import SOURCE_SUFFIXES, Release

Result = TypeVar("Result")


class Griffe(NamedTuple):
    loads: dict[str, float]
    comparisons: dict[tuple[str, str], float]

    def history(self, versions: list[str]) -> float:
        """Loading each release once, and comparing it with the one before."""
        loads = sum(self.loads[version] for version in versions)
        return loads + sum(self.comparisons[pair] for pair in pairwise(versions))


def measure_griffe(releases: dict[str, Release], series: Iterable[list[str]], runs: int) -> Griffe:
    """Each pair in a fresh process, so that griffe never pays for trees that it is done with."""
    result = Griffe({}, {})
    for old, new in sorted({pair for versions in series for pair in pairwise(versions)}) * runs:
        *loads, comparison = _isolated(_compare, releases[old], releases[new])
        for version, seconds in zip((old, new), loads, strict=True):
            result.loads[version] = min(seconds, result.loads.get(version, inf))
        result.comparisons[old, new] = min(comparison, result.comparisons.get((old, new), inf))
    return result


def parsing_floor(releases: Iterable[Release]) -> float:
    """`ast.parse` on one core, without garbage collection, of each distinct file once."""
    files = (path for each in releases for path in each.unpacked.rglob("*"))
    sources = {path.read_bytes() for path in files if path.suffix in SOURCE_SUFFIXES}
    return _isolated(_parse, sources)


def _isolated(function: Callable[..., Result], *arguments: Any) -> Result:
    with ProcessPoolExecutor(1) as process:
        return process.submit(function, *arguments).result()


def _compare(*releases: Release) -> list[float]:
    logging.disable()
    warnings.simplefilter("ignore")
    marks, trees = [time.perf_counter()], []
    for package, _, folder in releases:
        trees.append(
            griffe.load(
                package, search_paths=[folder], allow_inspection=False, resolve_aliases=True
            )
        )
        marks.append(time.perf_counter())
    for _change in griffe.find_breaking_changes(*trees):
        pass
    marks.append(time.perf_counter())
    return [end - start for start, end in pairwise(marks)]


def _parse(sources: set[bytes]) -> float:
    gc.disable()
    warnings.simplefilter("ignore")
    began = time.perf_counter()
    for source in sources:
        with suppress(SyntaxError):
            ast.parse(source)
    return time.perf_counter() - began
