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
    def __init__(self, *, spare: bool = False) -> None:
        """With `spare`, it leaves a core to the caller."""
        self._count = min(processors() - spare, _MOST_WORKERS)
        super().__init__(max(self._count, 1))
        self._size = 0

    def is_worth(self, size: int) -> bool:
        """Return whether to use it for that much more source."""
        self._size += size
        return self._count > 0 and self._size >= _WORTH_STARTING

    def mapped(
        self, function: Callable[[_Job], _Result], jobs: Sequence[_Job], size: int
    ) -> Iterator[_Result]:
        """Yield the result of each job, in order. `size` is that of the source that they read."""
        if self.is_worth(size) and jobs[1:]:
            calls = deque(self.submit(function, each) for each in jobs)
            while calls:
                yield calls.popleft().result()
            return
        for job in jobs:
            yield function(job)
            gc.collect(0)  # The collector is paused, so the cycles that a job leaves are all young.
