"""Keeping the process under its limit of memory."""

import gc
import threading
import time
from collections.abc import Callable

import psutil

# As shares of the limit. The room above the last is for what one step allocates unwatched.
_TIDY_ABOVE = 0.65
_TIDY_STEP = 0.05
_SHORT_ABOVE = 0.85
_TIDY_AGAIN_SECONDS = 1.0


class Memory:
    def __init__(self, limit: int | None, empty_caches: Callable[[], None]) -> None:
        self._limit = limit
        self._empty_caches = empty_caches
        self._process = psutil.Process()
        self._lock = threading.Lock()
        self._tidy_share = 0.0
        """What was in use after the last tidying, or the least since."""
        self._tidied_at = 0.0

    def is_short(self) -> bool:
        """Whether too much is in use even without garbage and caches."""
        if self._share() <= _TIDY_ABOVE:
            self._tidy_share = 0.0
            return False
        with self._lock:
            share = self._share()
            self._tidy_share = min(self._tidy_share, share)
            stale = time.monotonic() > self._tidied_at + _TIDY_AGAIN_SECONDS
            if share > self._tidy_share + _TIDY_STEP or (share > _SHORT_ABOVE and stale):
                share = self._tidy()
            return share > _SHORT_ABOVE

    def _tidy(self) -> float:
        gc.collect()
        if self._share() > _TIDY_ABOVE:
            self._empty_caches()
        self._tidy_share, self._tidied_at = self._share(), time.monotonic()
        return self._tidy_share

    def _share(self) -> float:
        return self._process.memory_info().rss / self._limit if self._limit else 0.0
