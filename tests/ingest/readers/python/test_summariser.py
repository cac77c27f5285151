"""Parsing in worker processes, and only once."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from catalog.model.errors import BadInput
from ingest.readers.python import Summariser, read_python
from ingest.readers.python.parsing import summariser as summariser_module
from ingest.readers.python.parsing.summariser import summarise_all

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="looks at processes through /proc")


def large_package(parameter="x"):
    """Enough text to be worth several workers."""
    prose = "word " * 4000
    return {f"pkg/m{n}.py": f"def f{n}({parameter}):\n    '{prose}'\n".encode() for n in range(60)}


@pytest.fixture
def parsed(monkeypatch):
    """The texts that are parsed in this process."""
    texts = []

    def record(sources, notes):
        texts.extend(sources)
        return summarise_all(sources, notes)

    monkeypatch.setattr(summariser_module, "summarise_all", record)
    return texts


@pytest.fixture
def started(monkeypatch):
    """The processes that the test starts."""
    processes = []
    start = subprocess.Popen

    def record(*arguments, **options):
        processes.append(start(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", record)
    return processes


def test_only_new_definitions_are_parsed_whatever_their_order_and_line_ends(parsed, started):
    with Summariser() as summariser:
        read_python("pkg", {"pkg/a.py": b"def f(): ...\ndef g(): ...\n"}, summariser)
        parsed.clear()
        shuffled = b"def g(): ...\r\ndef new(): ...\r\ndef f(): ...\r\n"
        reading = read_python("pkg", {"pkg/b.py": shuffled}, summariser)
    assert parsed == ["def new(): ...\n"]
    assert reading.entries["pkg.b.f"].definition.file == "pkg/b.py"
    assert started == []


def test_what_no_recent_reading_used_is_forgotten(parsed):
    kept, dropped = b"def kept(): ...\n", b"def dropped(): ...\n"
    with Summariser() as summariser:
        read_python("pkg", {"a.py": kept, "b.py": dropped}, summariser)
        for _ in range(5):
            read_python("pkg", {"a.py": kept}, summariser)
        read_python("pkg", {"a.py": kept, "b.py": dropped}, summariser)
    assert parsed == [each.decode() for each in (kept, dropped, dropped)]


def test_workers_and_prefetching_give_the_same_reading_in_any_file_order(started):
    files = large_package()
    reports = []
    with Summariser(workers=2) as summariser:
        prefetch = threading.Thread(target=summariser.prefetch, args=(files,))
        prefetch.start()
        first = read_python("pkg", files, summariser, lambda *report: reports.append(report))
        prefetch.join()
    with Summariser(workers=1) as summariser:
        second = read_python("pkg", dict(reversed(files.items())), summariser)
    assert first == second
    assert list(first.entries) == list(second.entries)
    assert "pkg.m59.f59" in first.entries
    assert reports[-1] == (60, 60)
    assert started
    assert all(process.poll() is not None for process in started)


def test_a_crashed_worker_is_a_clear_error_and_the_next_reading_works(started):
    with Summariser(workers=1) as summariser:
        read_python("pkg", large_package(), summariser)
        started[0].kill()
        with pytest.raises(BadInput, match="ended with status"):
            read_python("pkg", large_package("y"), summariser)
        assert "pkg.m0.f0" in read_python("pkg", large_package("y"), summariser).entries


def test_workers_import_nothing_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    with Summariser() as summariser:
        assert "pkg.m0.f0" in read_python("pkg", large_package(), summariser).entries


PARENT = """
import signal, time
from ingest.readers.python import Summariser, read_python
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with Summariser(workers=1) as summariser:
        read_python("pkg", {"a.py": b"#" * 10**6}, summariser)
        print("ready", flush=True)
        time.sleep(60)
except KeyboardInterrupt:
    pass
"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def children_of(pid):
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                found.append(stat.parent.name)
    return found


@on_linux
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT"])
def test_workers_end_quietly_with_their_parent(ending):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", PARENT], start_new_session=True, **pipes
    ) as parent:
        assert parent.stdout.readline() == b"ready\n"
        (child,) = children_of(parent.pid)
        os.killpg(parent.pid, getattr(signal, ending))
        assert parent.stderr.read() == b""
    deadline = time.monotonic() + 30
    while is_running(child) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not is_running(child)
