"""A stack as a value."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from catalog.model.log.inventory import Release
from catalog.model.ops.definition import Definition
from catalog.model.releases.lifetime import Lifetime
from catalog.query.ops import Op

MOST_STEPS = 400
"""In each direction. Past that, a step is shown without those beyond it."""


class Found(NamedTuple):
    """An op in the release that is used for its layer."""

    op: Op
    release: Release
    definition: Definition


class Why(StrEnum):
    NO_PROJECT = "NO_PROJECT"
    """The project that would know is not in the catalog."""
    ABSENT = "ABSENT"
    NOT_COVERED = "NOT_COVERED"
    """The release's sources do not show whether it is there."""
    NOT_DEFINED = "NOT_DEFINED"
    """The release's sources name a kernel or an aclnn function, and hold no definition."""
    NO_EVIDENCE = "NO_EVIDENCE"
    """It is there, and its source does not show what it calls."""
    OTHER_PLATFORM = "OTHER_PLATFORM"
    """Only the Linux wheel would show what it calls."""
    OLD_READER = "OLD_READER"
    TOO_MANY = "TOO_MANY"


class Route(StrEnum):
    """How one of the framework's schemas runs on the backend's devices."""

    NATIVE = "NATIVE"
    COMPOSED = "COMPOSED"
    """The backend leaves it to the framework, which builds it from other ops."""
    CPU_FALLBACK = "CPU_FALLBACK"
    """Neither: its tensors are copied to the CPU and back."""


class DeadEnd(NamedTuple):
    """Why the way is not known past a step."""

    why: Why
    project: str | None = None
    release: Release | None = None
    elsewhere: Lifetime | None = None
    """The project's releases that do have it."""


class Step(NamedTuple):
    path: str
    found: tuple[Found, ...] = ()
    """Several for a schema: the project that defines it, then the one that implements it."""
    beyond: tuple["Step", ...] = ()
    """What it may call, or on the way up, what may call it."""
    gap: DeadEnd | None = None
    repeated: bool = False
    """It stands earlier in the stack, with all that lies beyond it."""
    route: Route | None = None
    """None where it is not known, and for all but schemas."""

    def walk(self) -> Iterator["Step"]:
        yield self
        for step in self.beyond:
            yield from step.walk()


class Stack(NamedTuple):
    top: Step
    callers: tuple[Step, ...]
