"""Running functions in worker processes, so that reading uses several cores."""

import gc
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ingest.readers.workers import Workers, processors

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
    with Workers(min(processors(), _MOST_WORKERS)) as workers:
        calls = deque(workers.submit(function, each) for each in jobs)
        while calls:
            yield calls.popleft().result()


def _collected(function: Callable[[_Job], _Result], job: _Job) -> _Result:
    """The collector is paused meanwhile, so the cycles that a job leaves are all young."""
    result = function(job)
    gc.collect(0)
    return result
