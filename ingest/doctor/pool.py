"""Sharing a list of jobs among workers, where there is enough to read."""

import gc
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from catalog.runtime.workers import Workers, processors

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_MOST_WORKERS = 4
"""Each may hold the whole of a large package."""
_WORTH_STARTING = 1_000_000
"""In bytes of source."""


class Pool(Workers):
    def __init__(self) -> None:
        super().__init__(min(processors(), _MOST_WORKERS))
        self._size = 0

    def mapped(
        self, function: Callable[[_Job], _Result], jobs: Sequence[_Job], size: int
    ) -> Iterator[_Result]:
        """Yield the result of each job, in order. `size` is that of the source that they read."""
        self._size += size
        if self._size >= _WORTH_STARTING and jobs[1:]:
            calls = deque(self.submit(function, each) for each in jobs)
            while calls:
                yield calls.popleft().result()
            return
        for job in jobs:
            yield function(job)
            gc.collect(0)  # The collector is paused, so the cycles that a job leaves are all young.
