"""A process that summarises source text, and the handle by which its parent talks to it.

It is a plain child rather than one of `multiprocessing`'s: those import the parent's main module
again and outlive a killed parent, whereas this one ends when its input closes.
"""

import gc
import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

from catalog.model.errors import BadInput
from ingest.readers.python.parsing.statements import NoteTaker, summarise_source
from ingest.readers.python.summary import Summary

_Result = TypeVar("_Result")
_IMPORT_ROOT = Path(__file__).parents[__name__.count(".")]
_START = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve()"


def summarise_all(sources: Sequence[str], notes: NoteTaker | None) -> list[Summary]:
    with warnings.catch_warnings(action="ignore"):  # such as invalid escapes in what is read
        return [summarise_source(source, notes) for source in sources]


class Worker:
    def __init__(self) -> None:
        # -P keeps the current folder, which may be what is being read, off the import path.
        # A session of its own keeps Ctrl-C for the parent.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, str(_IMPORT_ROOT)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._requests = cast(BinaryIO, self._process.stdin)
        self._replies = cast(BinaryIO, self._process.stdout)

    def summarise(self, sources: Sequence[str], notes: NoteTaker | None) -> list[Summary]:
        return self.call(summarise_all, sources, notes)

    def call(self, function: Callable[..., _Result], *arguments: object) -> _Result:
        """Return what a module's function returns there."""
        try:
            _send(self._requests, (function, arguments))
            return cast(_Result, _receive(self._replies))
        except (OSError, EOFError, ValueError):
            self.stop()
            raise BadInput(
                f"A process that parses Python ended with status {self._process.returncode}. "
                "The machine may be out of memory; run the command again."
            ) from None

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()


def serve() -> None:
    gc.disable()  # syntax trees have no cycles
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, arguments = cast(tuple[Any, Any], _receive(sys.stdin.buffer))
            _send(sys.stdout.buffer, function(*arguments))
    os._exit(0)


def _send(pipe: BinaryIO, message: object) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    pipe.write(len(data).to_bytes(8) + data)
    pipe.flush()


def _receive(pipe: BinaryIO) -> object:
    size = int.from_bytes(pipe.read(8))
    data = pipe.read(size)
    if not size or len(data) < size:
        raise EOFError
    return pickle.loads(data)
