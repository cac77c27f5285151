"""One poll of the log's head, for all the subscribers of a process."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from catalog.model.errors import LimitExceeded, OpcatError

_POLL_SECONDS = 0.25
"""Polling works on a replica and on SQLite, where nothing can be listened to."""


class Subscribers:
    def __init__(
        self, most: int, read_head: Callable[[], Awaitable[int]], stopping: threading.Event
    ) -> None:
        self.count = 0
        self._most = most
        self._read_head = read_head
        self._stopping = stopping
        self._waiting: dict[asyncio.Event, int] = {}
        self._poll: asyncio.Task[None] | None = None

    @contextmanager
    def one_more(self) -> Iterator[None]:
        if self.count >= self._most:
            raise LimitExceeded(f"this server has its limit of {self.count} subscribers")
        self.count += 1
        try:
            yield
        finally:
            self.count -= 1

    async def wait_past(self, position: int) -> None:
        """Until a poll finds the log longer than that, or the server stops."""
        woken = asyncio.Event()
        self._waiting[woken] = position
        if self._poll is None or self._poll.done():
            self._poll = asyncio.create_task(self._keep_polling())
        try:
            await woken.wait()
        finally:
            del self._waiting[woken]

    async def _keep_polling(self) -> None:
        while self._waiting:
            await asyncio.sleep(_POLL_SECONDS)
            head = 0
            with suppress(OpcatError):
                head = await self._read_head()
            for woken, position in self._waiting.items():
                if position < head or self._stopping.is_set():
                    woken.set()
