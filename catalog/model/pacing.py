"""Lets a server pause or stop a long computation. Outside a server, none of this does anything."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import Protocol, TypeVar

T = TypeVar("T")


class Stopped(BaseException):
    """The work is no longer wanted. As with KeyboardInterrupt, `except Exception` lets it pass."""


class Pacer(Protocol):
    def pace(self, waited: float) -> None: ...

    def blocking(self, cancel: Callable[[], None]) -> AbstractContextManager[None]: ...


PACER: ContextVar[Pacer | None] = ContextVar("pacer", default=None)


def pace(waited: float = 0.0) -> None:
    """Call it at least every few milliseconds of a long loop. It may sleep, or raise Stopped.

    `waited` is time spent waiting for another's work, which counts as one's own.
    """
    if pacer := PACER.get():
        pacer.pace(waited)


def paced(items: Iterable[T]) -> Iterator[T]:
    for item in items:
        pace()
        yield item


def blocking(cancel: Callable[[], None]) -> AbstractContextManager[None]:
    """Around a call that cannot `pace`, but that `cancel` ends from another thread."""
    pacer = PACER.get()
    return pacer.blocking(cancel) if pacer else nullcontext()
