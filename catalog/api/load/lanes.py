"""Which requests run, and which wait.

What a request will cost shows only as it runs. So each starts in the quick lane, and moves to a
slower one when it has used that lane's time. If the slower lane is full, it drops its work and
starts again there later: requests only read, and one that waits should hold no thread, connection
or memory.
"""

import asyncio
import math
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from catalog.api.limits import Limits
from catalog.api.load.memory import Memory
from catalog.runtime.pacing import PACER, Overloaded, Stopped

T = TypeVar("T")


class Lane(NamedTuple):
    seconds: float
    """The time that a request may have used, and still be in it."""
    places: int


LANES = (Lane(0.1, 6), Lane(1.5, 3), Lane(math.inf, 2))
BUSY = "the server has too many requests waiting; try again"
SHORT_OF_MEMORY = "the server is short of memory; try again, or ask for less"
_LOOK_SECONDS = 0.005
_GIVE_WAY_SECONDS = 0.015


class Lanes:
    def __init__(self, limits: Limits, memory: Memory) -> None:
        self.memory = memory
        self._waiting: dict[Hashable, Job] = {}
        self._running: dict[Hashable, Job] = {}
        self._limits = limits
        self._threads = ThreadPoolExecutor(sum(lane.places for lane in LANES), "request")
        self._changed = threading.Condition()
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
                raise Overloaded(BUSY)
            self.clients += 1
            self._queue(Job(self, key, work, int(costly), [client]))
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
            for job in [*self._waiting.values(), *self._running.values()]:
                job.answer(None, Overloaded("the server is stopping; try again"))
                job.stop()
            self._waiting.clear()

    def move_on(self, job: "Job") -> None:
        """To the next lane. With no place there, the job stops, to start again later."""
        with self._changed:
            if not self._free_places(job.lane + 1):
                job.stop()
            job.lane += 1
            self._dispatch()

    def give_way(self, job: "Job") -> None:
        """Threads share one interpreter, which a busy one would keep nearly to itself."""
        with self._changed:
            self._changed.wait_for(
                lambda: all(each.idle or each.lane >= job.lane for each in self._running.values()),
                _GIVE_WAY_SECONDS,
            )

    def _leave(self, key: Hashable, client: Future[Any]) -> None:
        with self._changed:
            self.clients -= 1
            for job in filter(None, (self._waiting.get(key), self._running.get(key))):
                if client in job.clients:
                    job.clients.remove(client)
                    if not job.clients:
                        job.stop()
                        self._dispatch()

    def _free_places(self, lane: int) -> int:
        return max(0, LANES[lane].places - sum(job.lane == lane for job in self._running.values()))

    def _queue(self, job: "Job") -> None:
        costly = sum(each.lane > 0 for each in self._waiting.values()) if job.lane else 0
        if twin := self._waiting.get(job.key):
            twin.clients += job.clients
            twin.lane = max(twin.lane, job.lane)
        elif job.lane and costly >= self._limits.costly_waiting and not self._free_places(job.lane):
            job.answer(None, Overloaded(BUSY))
        else:
            self._waiting[job.key] = job
        self._dispatch()

    def _dispatch(self) -> None:
        free = list(map(self._free_places, range(len(LANES))))
        for key, job in list(self._waiting.items()):
            if not job.clients:
                del self._waiting[key]
            elif free[job.lane] and key not in self._running:
                free[job.lane] -= 1
                self._running[key] = self._waiting.pop(key)
                self._threads.submit(self._run, job)
        self._changed.notify_all()

    def _run(self, job: "Job") -> None:
        value, error = job.run()
        with self._changed:
            del self._running[job.key]
            if job.stopped and not job.refusal:
                self._queue(Job(self, job.key, job.work, job.lane, job.clients))
            else:
                job.answer(value, job.refusal or error)
                self._dispatch()


class Job:
    """One run of a computation, the clients that wait for it, and the pacer of its thread."""

    def __init__(
        self,
        lanes: Lanes,
        key: Hashable,
        work: Callable[[], Any],
        lane: int,
        clients: list[Future[Any]],
    ) -> None:
        self.key, self.work, self.lane, self.clients = key, work, lane, clients
        self.stopped = self.idle = False
        self.refusal: Overloaded | None = None
        self._lanes = lanes
        self._cancel: Callable[[], None] | None = None
        self._cancelling = threading.Lock()
        self._began = self._next_look = 0.0

    def run(self) -> tuple[object, BaseException | None]:
        self._began, self._next_look = time.thread_time(), time.monotonic() + _LOOK_SECONDS
        token = PACER.set(self)
        try:
            return self.work(), None
        except (Stopped, Exception) as error:
            return None, error
        finally:
            PACER.reset(token)

    def answer(self, value: object, error: BaseException | None) -> None:
        clients, self.clients = self.clients, []
        for client in filter(Future.set_running_or_notify_cancel, clients):
            if error:
                client.set_exception(error)
            else:
                client.set_result(value)

    def stop(self) -> None:
        """Whatever the work then returns is void: it may have taken the stop for an error."""
        self.stopped = True
        if self._cancel:
            threading.Thread(target=self._cancel_call, daemon=True).start()

    def pace(self, waited: float = 0) -> None:
        self._began -= waited
        if not self.stopped and time.monotonic() > self._next_look:
            spent = time.thread_time() - self._began
            if spent > _LOOK_SECONDS and self._lanes.memory.is_short(for_costly=self.lane > 0):
                self.refusal, self.stopped = Overloaded(SHORT_OF_MEMORY), True
            elif spent > LANES[self.lane].seconds:
                self._lanes.move_on(self)
            elif self.lane:
                self._lanes.give_way(self)
            self._next_look = time.monotonic() + _LOOK_SECONDS
        if self.stopped:
            raise Stopped

    def leave_quick_lane(self) -> None:
        if self.lane == 0:
            self._lanes.move_on(self)
        self.pace()

    @contextmanager
    def blocking(self, cancel: Callable[[], None] | None) -> Iterator[None]:
        self._cancel = cancel
        try:
            self.pace()
            self.idle = True
            yield
        finally:
            # Under the lock, or a late cancel could hit the connection's next user.
            with self._cancelling:
                self._cancel, self.idle = None, False

    def _cancel_call(self) -> None:
        with self._cancelling, suppress(Exception):  # The statement's own time limit remains.
            if self._cancel:
                self._cancel()


def declare_costly() -> None:
    """Take the request on this thread out of the way of cheap ones."""
    if isinstance(job := PACER.get(), Job):
        job.leave_quick_lane()
