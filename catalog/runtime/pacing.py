"""Lets a server pause or stop a long computation. Outside a server, nothing is ever stopped."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import Protocol, TypeVar

from catalog.model.errors import OpcatError

T = TypeVar("T")

_WAIT_SECONDS = 0.02


class Stopped(BaseException):
    """The work is no longer wanted. As with KeyboardInterrupt, `except Exception` lets it pass."""


class Overloaded(OpcatError):
    """The server lacks the time or the memory for a request, which may succeed later."""

    code = "UNAVAILABLE"
    retry_seconds = 5


class Pacer(Protocol):
    def pace(self, waited: float = 0) -> None: ...

    def blocking(self, cancel: Callable[[], None] | None) -> AbstractContextManager[None]: ...


PACER: ContextVar[Pacer | None] = ContextVar("pacer", default=None)


def pace() -> None:
    """It may sleep, or raise Stopped.

    Each statement, field and definition calls it. So only a loop over a client's own text, or
    over a whole release, needs to as well.
    """
    if pacer := PACER.get():
        pacer.pace()


def paced(items: Iterable[T]) -> Iterator[T]:
    for item in items:
        pace()
        yield item


def result_of(other: Future[T]) -> T:
    """Waits for another thread's work, which counts as time used. It may raise Stopped."""
    while (pacer := PACER.get()) and not other.done():
        with pacer.blocking(None):
            wait([other], _WAIT_SECONDS)
        pacer.pace(_WAIT_SECONDS)
    return other.result()


def blocking(cancel: Callable[[], None]) -> AbstractContextManager[None]:
    """Around a call that cannot `pace`, but that `cancel` ends from another thread."""
    pacer = PACER.get()
    return pacer.blocking(cancel) if pacer else nullcontext()
