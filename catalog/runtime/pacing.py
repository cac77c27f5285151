"""Lets a server pause or stop a long computation. Outside a server, nothing is ever stopped."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

from catalog.model.errors import OpcatError

T = TypeVar("T")


class Stopped(BaseException):
    """The work is no longer wanted. As with KeyboardInterrupt, `except Exception` lets it pass."""


class Overloaded(OpcatError):
    """The server lacks the time or the memory for a request, which may succeed later."""

    code = "UNAVAILABLE"
    retry_seconds = 5


class Pacer(Protocol):
    def pace(self) -> None: ...

    def wait_for(self, other: Future[Any]) -> None: ...

    def blocking(self, cancel: Callable[[], None]) -> AbstractContextManager[None]: ...


PACER: ContextVar[Pacer | None] = ContextVar("pacer", default=None)


def pace() -> None:
    """Call it every few milliseconds of a long loop. It may sleep, or raise Stopped."""
    if pacer := PACER.get():
        pacer.pace()


def paced(items: Iterable[T]) -> Iterator[T]:
    for item in items:
        pace()
        yield item


def result_of(other: Future[T]) -> T:
    """Waits for another thread's work. It may raise Stopped."""
    if pacer := PACER.get():
        pacer.wait_for(other)
    return other.result()


def blocking(cancel: Callable[[], None]) -> AbstractContextManager[None]:
    """Around a call that cannot `pace`, but that `cancel` ends from another thread."""
    pacer = PACER.get()
    return pacer.blocking(cancel) if pacer else nullcontext()
