"""Which part of a long log tells why the program stopped."""

import re
from collections.abc import Iterator
from itertools import pairwise

from catalog.explain.reading.cleaning import ERROR_TYPE, Log

TRACEBACK = "Traceback (most recent call last)"
HANDLED = "During handling of the above exception"

_MOST_FAILURES = 200
_LINES_IN_A_ROW = 3
"""An error this soon after another is part of its message."""
_START = re.compile(
    rf"(?P<header>{re.escape(TRACEBACK)})|^[\w.]{{1,80}}(?:Error|Exception):(?= |$)", re.MULTILINE
)
_CRASH = re.compile(r"^(?:\w+ out of memory|Killed$|Segmentation fault|Aborted\b)", re.MULTILINE)
_CHAINED = re.compile(f"{HANDLED}|exception was the direct cause")
_IGNORED = re.compile(r"Exception ignored|Error in atexit")
# What launchers, wrappers and the other processes of a job say when something else has failed.
_PASSED_ON = re.compile(
    r"ChildFailedError|CalledProcessError|Process(?:Exited|Raised)Exception|BrokenProcessPool"
    r"|SignalException|Dist(?:Backend|Network|Store)Error|Ray\w*Error|Engine\w*DeadError"
    r"|Connection (?:closed|reset) by peer|exit(?:ed)? (?:unexpectedly|with|status|code)"
    r"|(?:[Ee]ngine|[Ww]orker)[\w ]{0,30} (?:failed|died)|(?:as|cause|errors?|logs?|see) above"
    r"|ACL [\w ]{0,30}(?:failed|error)|NPU function error"
)


def fatal_parts(log: Log) -> list[range]:
    """Return the last failure, then the earlier ones that it only passes on. Empty with none."""
    text = log.text
    starts = list(_starts(log, with_warnings=False))
    starts = starts or [e.start() for e in _CRASH.finditer(text) if not log.is_warning(e.start())]
    starts = starts or list(_starts(log, with_warnings=True))
    parts = [range(*each) for each in pairwise([0, *starts[-_MOST_FAILURES:], len(text)])]
    found = []
    for part in reversed(parts if starts else []):
        lead_in = "\n".join(text[max(part.start - 400, 0) : part.start].splitlines()[-2:])
        if _IGNORED.search(lead_in) and part.start != starts[0]:
            continue
        found.append(part)
        error = ERROR_TYPE.search(text, part.start, part.stop)
        said = text[error.start() : min(error.start() + 500, part.stop)] if error else ""
        if not (_CHAINED.search(lead_in) or _PASSED_ON.search(said.partition("\n")[0])):
            break
    return found


def _starts(log: Log, *, with_warnings: bool) -> Iterator[int]:
    """Yield where each traceback begins, and each error that has none."""
    awaits_error, last_error = False, None
    for found in _START.finditer(log.text):
        if log.is_warning(found.start()) and not with_warnings:
            continue
        follows = last_error is not None and (
            log.text.count("\n", last_error, found.start()) <= _LINES_IN_A_ROW
        )
        if found["header"] or not (awaits_error or follows):
            yield found.start()
        awaits_error, last_error = bool(found["header"]), None if found["header"] else found.end()
