"""A request's computation, and what happens at each `pace` in it."""

import math
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, Protocol

from catalog.api.limits import COSTLY
from catalog.api.load.memory import Memory
from catalog.runtime.pacing import PACER, Overloaded, Stopped


class Lane(NamedTuple):
    seconds: float
    """The processor time that a request may have used, and still be in it."""
    places: int
    reserved: int
    """Those of its places that no request takes which is known to be costly."""

    def admits(self, job: "Job", taken: int) -> bool:
        return taken < self.places - (self.reserved if job.cost else 0)


LANES = (Lane(0.1, 6, 2), Lane(1.5, 3, 1), Lane(math.inf, 2, 0))
_LOOK_SECONDS = 0.005


class Job:
    """One computation, and the clients that wait for it."""

    def __init__(self, key: Hashable, work: Callable[[], Any], cost: int) -> None:
        self.key = key
        self.work = work
        self.clients: list[Future[Any]] = []
        self.lane = 0
        self.cost = cost
        """As declared, if that makes it costly."""
        self.after: Future[Any] | None = None
        """Another's work, without which it cannot go on."""

    @property
    def is_costly(self) -> bool:
        return bool(self.lane or self.cost)

    def answer(self, value: object, error: BaseException | None) -> None:
        for client in self.clients:
            if not client.set_running_or_notify_cancel():
                continue
            if error:
                client.set_exception(error)
            else:
                client.set_result(value)


class Scheduler(Protocol):
    """What a running job asks of the lanes."""

    memory: Memory

    def move_on(self, job: Job) -> bool: ...

    def is_cheaper_waiting(self, job: Job) -> bool: ...

    def give_way(self, job: Job) -> None: ...


class Attempt:
    """One run of a job, and the pacer of its thread."""

    def __init__(self, lanes: Scheduler, job: Job) -> None:
        self.job = job
        self.stopped = False
        self.idle = False
        self._lanes = lanes
        self._refusal: Overloaded | None = None
        self._cancel: Callable[[], None] | None = None
        self._cancelling = threading.Lock()
        self._began = self._next_look = 0.0

    def run(self) -> tuple[object, BaseException | None]:
        self._began, self._next_look = time.thread_time(), time.monotonic() + _LOOK_SECONDS
        token = PACER.set(self)
        outcome: tuple[object, BaseException | None] = None, None
        try:
            outcome = self.job.work(), None
        except Stopped:
            pass
        except Exception as error:
            outcome = None, error
        finally:
            PACER.reset(token)
        if self._refusal:
            self.stopped = False
            return None, self._refusal
        return outcome

    def stop(self) -> None:
        """Once set, whatever the work returns is void: it may have taken the stop for an error."""
        self.stopped = True
        if self._cancel:
            threading.Thread(target=self._cancel_call, daemon=True).start()

    def pace(self) -> None:
        if not self.stopped and time.monotonic() > self._next_look:
            self._look()
            self._next_look = time.monotonic() + _LOOK_SECONDS
        if self.stopped:
            raise Stopped

    def declare(self, cost: int) -> None:
        if cost >= COSTLY and not self.job.cost:
            self.job.cost = cost
            if self._lanes.is_cheaper_waiting(self.job):
                self.stop()
        self.pace()

    def wait_for(self, other: Future[Any]) -> None:
        """Keeps its place for as long as starting again would cost, then gives it up."""
        until = time.monotonic() + self._spent()
        self.idle = True
        while not wait([other], _LOOK_SECONDS).done and not self.stopped:
            if time.monotonic() > until:
                self.job.after = other
                self.stop()
        self.idle = False
        self.pace()

    @contextmanager
    def blocking(self, cancel: Callable[[], None]) -> Iterator[None]:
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

    def _spent(self) -> float:
        return time.thread_time() - self._began

    def _look(self) -> None:
        job, spent = self.job, self._spent()
        if spent > _LOOK_SECONDS and self._lanes.memory.is_short(for_costly=job.lane > 0):
            self._refusal, self.stopped = short_of_memory(), True
        elif spent > LANES[job.lane].seconds and not self._lanes.move_on(job):
            self.stopped = True
        elif job.lane:
            self._lanes.give_way(job)


def declare_cost(cost: int) -> None:
    """Of the request on this thread. A costly one lets cheaper ones go first."""
    if isinstance(attempt := PACER.get(), Attempt):
        attempt.declare(cost)


def busy() -> Overloaded:
    return Overloaded("the server has too many requests waiting; try again")


def short_of_memory() -> Overloaded:
    return Overloaded("the server is short of memory; try again, or ask for less")
