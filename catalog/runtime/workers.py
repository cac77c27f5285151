"""Calling functions in other processes, so that long work uses several cores.

A worker is a plain child rather than one of `multiprocessing`'s: those import the parent's main
module again and outlive a killed parent, whereas this one ends when its input closes.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Self, TypeVar, cast

from catalog.model.errors import BadInput

_Result = TypeVar("_Result")
_IMPORT_ROOT = Path(__file__).parents[__name__.count(".")]
_START = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve()"


def processors() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers:
    """Up to `count` processes, each started when there is a call for it."""

    def __init__(self, count: int) -> None:
        self._threads = ThreadPoolExecutor(count, "worker")
        self._lock = threading.Lock()
        self._workers: dict[int, _Worker] = {}
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_closed = True
            for each in self._workers.values():
                each.process.kill()
        self._threads.shutdown(cancel_futures=True)
        for each in self._workers.values():
            each.stop()

    def submit(self, function: Callable[..., _Result], *arguments: object) -> Future[_Result]:
        """`function` is a module's, and its arguments and its result can be pickled."""
        return self._threads.submit(self._call, function, arguments)

    def _call(self, function: Callable[..., _Result], arguments: tuple[object, ...]) -> _Result:
        thread = threading.get_ident()
        with self._lock:
            if self._is_closed:
                raise RuntimeError("the workers have been stopped")
            if thread not in self._workers or self._workers[thread].process.returncode is not None:
                self._workers[thread] = _Worker()
        result, error = self._workers[thread].exchange((function, arguments))
        if error:
            raise error
        return cast(_Result, result)


class _Worker:
    def __init__(self) -> None:
        # -P keeps the current folder, which may be what is being read, off the import path.
        # A session of its own keeps Ctrl-C for the parent.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, str(_IMPORT_ROOT)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._requests = cast(BinaryIO, self.process.stdin)
        self._replies = cast(BinaryIO, self.process.stdout)

    def exchange(self, request: object) -> Any:
        try:
            _send(self._requests, request)
            return pickle.load(self._replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.stop()
            raise BadInput(
                f"A worker process ended with status {self.process.returncode}. "
                "The machine may be out of memory; run the command again."
            ) from None

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()


def serve() -> None:
    gc.disable()
    with suppress(EOFError, BrokenPipeError):
        while True:
            _send(sys.stdout.buffer, _reply(*pickle.load(sys.stdin.buffer)))
            gc.collect(0)  # With the collector off, the cycles that a call leaves are all young.
    os._exit(0)


def _reply(function: Callable[..., object], arguments: tuple[object, ...]) -> tuple[object, object]:
    try:
        return function(*arguments), None
    except BadInput as error:
        return None, BadInput(str(error))
    except MemoryError:
        raise
    except Exception:
        return None, RuntimeError(f"in a worker:\n{traceback.format_exc()}")


def _send(pipe: BinaryIO, message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()
