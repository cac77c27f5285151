"""Remembering answers: for one request, and for the life of the process."""

import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import Future
from typing import Generic, TypeVar

from cachetools import LRUCache

from catalog.runtime.pacing import pace, result_of

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Batch(Generic[K, V]):
    """Loads every expected key when the first is asked for, so a page costs what a row does."""

    def __init__(self, load: Callable[[list[K]], Mapping[K, V]]) -> None:
        self._load = load
        self._expected: dict[K, None] = {}
        self._loaded: dict[K, V] = {}

    def expect(self, keys: Iterable[K]) -> None:
        self._expected.update(dict.fromkeys(keys))

    def __getitem__(self, key: K) -> V:
        if key not in self._loaded:
            wanted, self._expected = {**self._expected, key: None}, {}
            self._loaded.update(self._load([each for each in wanted if each not in self._loaded]))
        return self._loaded[key]


class SharedCache(Generic[K, V]):
    """Bounded and thread-safe. Keys are digests or event hashes, so nothing ever goes stale."""

    def __init__(self, capacity: int, size: Callable[[V], int] | None = None) -> None:
        self._cache: LRUCache[K, V] = LRUCache(capacity, size)
        self._making: dict[K, Future[V | None]] = {}
        self._lock = threading.Lock()

    def get(self, key: K) -> V | None:
        pace()
        with self._lock:
            return self._cache.get(key)

    def put(self, key: K, value: V) -> V:
        if self._cache.getsizeof(value) <= self._cache.maxsize:
            with self._lock:
                self._cache[key] = value
        return value

    def clear(self) -> None:
        with self._lock:
            self._cache.clear()

    def obtain(self, key: K, make: Callable[[], V]) -> V:
        """Of those who ask at once, one makes it and the others wait. If it stops, another does."""
        while True:
            pace()
            with self._lock:
                if (found := self._cache.get(key)) is not None:
                    return found
                if (making := self._making.get(key)) is None:
                    making = self._making[key] = Future()
                    break
            if (found := result_of(making)) is not None:
                return found
        made = None
        try:
            made = self.put(key, make())
            return made
        finally:
            with self._lock:
                del self._making[key]
            making.set_result(made)
