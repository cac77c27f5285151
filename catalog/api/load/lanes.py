"""Which requests run, and which wait.

What a request will cost shows only as it runs. So each starts in the quick lane, and moves to a
slower one when it has used that lane's time. If the slower lane is full, it drops its work and
starts again there later: requests only read, and one that waits should hold no thread, connection
or memory.
"""

import asyncio
import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from catalog.api.limits import COSTLY, Limits
from catalog.api.load.jobs import LANES, Attempt, Job, busy
from catalog.api.load.memory import Memory
from catalog.runtime.pacing import Overloaded

T = TypeVar("T")

_GIVE_WAY_SECONDS = 0.015


class Lanes:
    def __init__(self, limits: Limits, memory: Memory) -> None:
        self.memory = memory
        self._limits = limits
        self._threads = ThreadPoolExecutor(sum(lane.places for lane in LANES), "request")
        self._changed = threading.Condition()
        self._waiting: dict[Hashable, Job] = {}
        self._running: dict[Hashable, Attempt] = {}
        self.clients = 0

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    @property
    def running(self) -> int:
        return len(self._running)

    async def run(self, key: Hashable, work: Callable[[], T], costly: bool = False) -> T:
        """Runs `work` on a thread, perhaps more than once. Cancelling this stops it.

        Requests with equal keys share a run, but never one that has begun: it could miss an ingest.
        """
        client: Future[T] = Future()
        with self._changed:
            if self.clients >= self._limits.open_requests:
                raise busy()
            self.clients += 1
            job = self._waiting.setdefault(key, Job(key, work, COSTLY if costly else 0))
            job.clients.append(client)
            self._dispatch()
        try:
            async with asyncio.timeout(self._limits.seconds):
                return await asyncio.wrap_future(client)
        except TimeoutError:
            raise Overloaded(
                f"the request was not answered within {self._limits.seconds:g} seconds; "
                "try again, or ask for less"
            ) from None
        finally:
            self._leave(key, client)

    def turn_all_away(self) -> None:
        with self._changed:
            for job in [*self._waiting.values(), *(each.job for each in self._running.values())]:
                job.answer(None, Overloaded("the server is stopping; try again"))
                job.clients = []
            self._waiting.clear()
            for attempt in self._running.values():
                attempt.stop()

    def move_on(self, job: Job) -> bool:
        """To the next lane. Says whether there is a place for it now."""
        with self._changed:
            placed = self._has_place(job, job.lane + 1)
            job.lane += 1
            self._dispatch()
            return placed

    def is_cheaper_waiting(self, job: Job) -> bool:
        with self._changed:
            return any(e.lane == job.lane and e.cost < job.cost for e in self._ready())

    def give_way(self, job: Job) -> None:
        """Threads share one interpreter, which a busy one would keep nearly to itself."""

        def is_clear() -> bool:
            return all(each.idle or each.job.lane >= job.lane for each in self._running.values())

        with self._changed:
            self._changed.wait_for(is_clear, _GIVE_WAY_SECONDS)

    def _leave(self, key: Hashable, client: Future[Any]) -> None:
        with self._changed:
            self.clients -= 1
            if (job := self._waiting.get(key)) and client in job.clients:
                job.clients.remove(client)
                if not job.clients:
                    del self._waiting[key]
            elif (attempt := self._running.get(key)) and client in attempt.job.clients:
                attempt.job.clients.remove(client)
                if not attempt.job.clients:
                    attempt.stop()

    def _has_place(self, job: Job, lane: int) -> bool:
        return LANES[lane].admits(job, sum(e.job.lane == lane for e in self._running.values()))

    def _ready(self) -> Iterator[Job]:
        for job in self._waiting.values():
            if job.key not in self._running and (job.after is None or job.after.done()):
                yield job

    def _dispatch(self, *_: object) -> None:
        with self._changed:
            for job in sorted(self._ready(), key=lambda job: job.cost):
                if self._has_place(job, job.lane):
                    job.after = None
                    self._running[job.key] = attempt = Attempt(self, self._waiting.pop(job.key))
                    self._threads.submit(self._attempt, attempt)
            self._changed.notify_all()

    def _attempt(self, attempt: Attempt) -> None:
        job = attempt.job
        value, error = attempt.run()
        with self._changed:
            del self._running[job.key]
            if attempt.stopped:
                self._put_back(job)
            else:
                job.answer(value, error)
            self._dispatch()

    def _put_back(self, job: Job) -> None:
        if not job.clients:
            return
        if twin := self._waiting.pop(job.key, None):
            job.clients += twin.clients
        costly = sum(each.is_costly and not each.after for each in self._waiting.values())
        if job.after is None and costly >= self._limits.costly_waiting:
            job.answer(None, busy())
            return
        self._waiting[job.key] = job
        if job.after:
            job.after.add_done_callback(self._dispatch)
