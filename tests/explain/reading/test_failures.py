"""Only the error that stopped the program is read."""

import pytest

from catalog.explain.reading import symptoms as s
from catalog.explain.reading.paste import Paste
from tests.explain.frameworks import traceback

MISSING = "ModuleNotFoundError: No module named 'torch.gone'"
FAILURE = traceback("import torch.gone", MISSING)
NO_MEMORY = traceback("y = net(x)", "torch.OutOfMemoryError: CUDA out of memory.")
LAUNCHER = traceback("main()", "torch.distributed.elastic.errors.ChildFailedError:")
PEER = traceback("barrier()", "RuntimeError: Connection closed by peer [::1]:4")
WARNING = "WARNING: No module named 'torch.gone', falling back\n"
STEPS = "step 1\n" * 30


def prefixed(prefix, text):
    return "".join(f"{prefix} {line}\n" for line in text.splitlines())


HARMLESS = {
    "a warning above": WARNING + STEPS + NO_MEMORY,
    "a warning just above": WARNING + NO_MEMORY,
    "a warning below": NO_MEMORY + WARNING,
    "in one line": (WARNING + NO_MEMORY).replace("\n", " "),
    "a printed error": f"{MISSING}\n{STEPS}RuntimeError: CUDA error: device-side assert",
    "a traceback that was logged": FAILURE + STEPS + NO_MEMORY,
    "a traceback logged as a warning": NO_MEMORY + prefixed("WARNING", FAILURE),
    "another failure behind a launcher": FAILURE + STEPS + NO_MEMORY + LAUNCHER,
    "a launcher and a warning": WARNING + STEPS + LAUNCHER,
    "an interrupt": WARNING + traceback("net(x)", "KeyboardInterrupt"),
    "killed": f"{WARNING}{STEPS}Killed\n",
    "at exit": f"{NO_MEMORY}Exception ignored in: <function A.__del__>\n{FAILURE}",
}
FATAL = {
    "alone": FAILURE,
    "logged whole as a warning": prefixed("WARNING", FAILURE),
    "only a warning": WARNING,
    "behind a launcher": FAILURE + STEPS + LAUNCHER,
    "behind another rank": prefixed("[rank0]:", FAILURE) + prefixed("[rank1]:", PEER) + LAUNCHER,
    "behind a server": FAILURE + traceback("run()", "RuntimeError: Engine core start failed."),
    "the cause of another": f"{FAILURE}\nThe above exception was the direct cause of the following "
    f"exception:\n\n{traceback('raise Failed from e', 'RuntimeError: no model')}",
    "before an error at exit": f"{FAILURE}Exception ignored in: <function A.__del__>\n{NO_MEMORY}",
    "before a crash": f"{FAILURE}Segmentation fault (core dumped)\n",
    "before a runner's exit": f"{FAILURE}{STEPS}Error: Process completed with exit code 1.\n",
}


def is_read(text):
    return s.NoModule("torch.gone") in [each.symptom for each in Paste(text).errors()]


@pytest.mark.parametrize("text", HARMLESS.values(), ids=HARMLESS)
def test_what_did_not_stop_the_program_is_passed_over(text):
    assert not is_read(text)


@pytest.mark.parametrize("text", FATAL.values(), ids=FATAL)
def test_what_stopped_the_program_is_read(text):
    assert is_read(text)
