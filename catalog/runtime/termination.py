"""Ending on SIGTERM as on Ctrl-C, so that `with` and `finally` clean up."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


class Terminated(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.exit_status = 128 + number


@contextmanager
def termination_raised() -> Iterator[None]:
    """Raise Terminated on the first SIGTERM or SIGHUP, unless that is ignored, as by `nohup`."""
    raised = False

    def terminate(number: int, _frame: FrameType | None) -> None:
        nonlocal raised
        # `timeout` sends the signal twice, and the second must not cut the cleaning short.
        if not raised:
            raised = True
            raise Terminated(number)

    on_main_thread = threading.current_thread() is threading.main_thread()
    taken = [n for n in _SIGNALS if on_main_thread and signal.getsignal(n) is signal.SIG_DFL]
    for number in taken:
        signal.signal(number, terminate)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
