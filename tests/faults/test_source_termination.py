"""A terminated ingest leaves no clone and no copy of its input."""

import os
import socket
import subprocess
import sys
import time

import pytest

from tests.faults.processes import finish


@pytest.fixture
def start(tmp_path):
    (tmp_path / "temporary").mkdir()
    inherited = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    return lambda source: subprocess.Popen(
        [sys.executable, "-m", "opcat", "snapshot", source],
        env={**inherited, "TMPDIR": str(tmp_path / "temporary")},
        text=True,
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    )


def test_a_clone_is_removed(start, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(120)
        process = start(f"git://127.0.0.1:{silent.getsockname()[1]}/demo")
        with silent.accept()[0]:
            assert list((tmp_path / "temporary").iterdir())
            process.terminate()
            assert finish(process, 143) == "error: terminated\n"
    assert list((tmp_path / "temporary").iterdir()) == []


def test_the_copy_of_standard_input_is_removed(start, tmp_path):
    process = start("-")
    while not list((tmp_path / "temporary").glob("*/source")) and process.poll() is None:
        time.sleep(0.02)
    process.terminate()
    assert finish(process, 143) == "error: terminated\n"
    assert list((tmp_path / "temporary").iterdir()) == []
