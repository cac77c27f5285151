"""Timing a whole process, and watching its memory."""

import compileall
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

OPCAT = str(Path(sys.executable).with_name("opcat"))


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the resident memory of the process and its workers, added up."""


def compile_checkout() -> None:
    """As pip does for an installed program. With PYTHONDONTWRITEBYTECODE, nothing else would."""
    for package in ("catalog", "ingest", "migrations"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)


def environment(database_url: str) -> dict[str, str]:
    return {**os.environ, "OPCAT_DATABASE_URL": database_url}


def opcat(
    database_url: str, *arguments: object, program: str = OPCAT, findings: bool = False
) -> Cost:
    """With `findings`, exit status 1 is no failure."""
    with tempfile.TemporaryFile() as errors:
        began = time.perf_counter()
        child = subprocess.Popen(
            [program, *map(str, arguments)],
            env=environment(database_url),
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        with _peak_memory(child.pid) as peak:
            child.wait()
            seconds = time.perf_counter() - began
        if child.returncode not in ((0, 1) if findings else (0,)):
            errors.seek(0)
            raise SystemExit(f"opcat {arguments[0]} failed: {errors.read().decode()}")
    return Cost(seconds, peak[0] / 1e6)


def fastest(costs: list[Cost]) -> Cost:
    """With the most memory that any of the runs took."""
    return Cost(min(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


@contextmanager
def _peak_memory(pid: int) -> Iterator[list[int]]:
    peak, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            with suppress(psutil.Error):
                parent = psutil.Process(pid)
                family = [parent, *parent.children(recursive=True)]
                peak[0] = max(peak[0], sum(each.memory_info().rss for each in family))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()
