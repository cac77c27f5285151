"""Keeping the process under its limit of memory."""

import ctypes
import gc
import platform
import sys
import threading
import time
from collections.abc import Callable

import psutil

# As shares of the limit. The room above the last is for what one step allocates unwatched.
_TIDY_ABOVE = 0.65
_TIDY_STEP = 0.05
_SHORT_FOR_COSTLY = 0.82
_SHORT_FOR_ALL = 0.9
_TIDY_AGAIN_SECONDS = 1.0
_FULL = 0.7


class Memory:
    def __init__(self, limit: int | None, empty_caches: Callable[[], None]) -> None:
        self._limit = limit
        self._empty_caches = empty_caches
        self._process = psutil.Process()
        self._lock = threading.Lock()
        self._tidy_share = 0.0
        """What was in use after the last tidying, or the least since."""
        self._tidied_at = 0.0
        self._most_objects = 0

    def is_short(self, *, for_costly: bool = False) -> bool:
        """Whether too much is in use even without garbage and caches.

        At first it says so once for each tidying, since stopping one request may be enough.
        """
        if self._share() <= _TIDY_ABOVE:
            self._tidy_share = 0.0
            return False
        most = _SHORT_FOR_COSTLY if for_costly else _SHORT_FOR_ALL
        with self._lock:
            share = self._share()
            self._tidy_share = min(self._tidy_share, share)
            stale = time.monotonic() > self._tidied_at + _TIDY_AGAIN_SECONDS
            if share > self._tidy_share + _TIDY_STEP or (share > most and stale):
                share = self._tidy()
                if share > most and self._is_heap_full():
                    return True
            return share > _SHORT_FOR_ALL

    def _tidy(self) -> float:
        gc.collect()
        _return_free_pages()
        if self._share() > _TIDY_ABOVE:
            self._empty_caches()
            _return_free_pages()
        self._tidy_share, self._tidied_at = self._share(), time.monotonic()
        return self._tidy_share

    def _is_heap_full(self) -> bool:
        """Python gives back little of what it once held, but it does fill that again first."""
        objects = sys.getallocatedblocks()
        self._most_objects = max(self._most_objects, objects)
        return objects >= _FULL * self._most_objects

    def _share(self) -> float:
        return self._process.memory_info().rss / self._limit if self._limit else 0.0


def _return_free_pages() -> None:
    """glibc keeps what a thread has freed for that thread."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
