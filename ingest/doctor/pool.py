"""Running functions in worker processes, so that reading uses several cores."""

import gc
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import TypeVar

from ingest.readers.python.parsing.summariser import processors
from ingest.readers.python.parsing.worker import Worker

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_MOST_WORKERS = 4
"""Each may hold the whole of a large package."""
_WORTH_A_WORKER = 1_000_000
"""In bytes of source."""


def mapped(
    function: Callable[[_Job], _Result], jobs: Sequence[_Job], size: int
) -> Iterator[_Result]:
    """Yield the result of each job, in order. `size` is that of all the source that they read."""
    if size < _WORTH_A_WORKER or not jobs[1:]:
        yield from (_collected(function, each) for each in jobs)
        return
    workers = [Worker() for _ in range(min(processors(), _MOST_WORKERS, len(jobs)))]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for each in workers:
        idle.put(each)

    def run(job: _Job) -> _Result:
        worker = idle.get()
        try:
            return worker.call(partial(_collected, function, job))
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(len(workers))
    try:
        yield from threads.map(run, jobs)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for each in workers:
            each.stop()


def _collected(function: Callable[[_Job], _Result], job: _Job) -> _Result:
    """The collector is paused meanwhile, so the cycles that a job leaves are all young."""
    result = function(job)
    gc.collect(0)
    return result
