"""Expected failures. Each message gives the cause and, where there is one, the way out."""

from collections.abc import Sequence
from typing import NamedTuple


class OpcatError(Exception):
    """Shown as one message, without a traceback."""

    code = "BAD_INPUT"
    exit_status = 2


class BadInput(OpcatError):
    """A source or an argument cannot be used as it is."""


class DatabaseUnusable(OpcatError):
    """The database cannot be reached, written or understood."""

    code = "UNAVAILABLE"


class LimitExceeded(OpcatError):
    """A request asks for more work than the server allows."""

    code = "LIMIT_EXCEEDED"


class Tampered(OpcatError):
    """A log, or a table derived from it, is not what was recorded."""

    code = "TAMPERED"
    exit_status = 1


class Candidate(NamedTuple):
    project: str
    path: str


class NotFound(OpcatError):
    """No such project, release, op or parameter. `candidates` are near misses."""

    code = "NOT_FOUND"
    exit_status = 1

    def __init__(self, message: str, candidates: Sequence[Candidate] = ()) -> None:
        super().__init__(message)
        self.candidates = tuple(candidates)


class Ambiguous(NotFound):
    """Several ops match a name equally well. `candidates` are those ops."""

    code = "AMBIGUOUS"
