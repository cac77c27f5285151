import json
import os
import pty
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from ingest import pipeline
from ingest.readers.frameworks import readers
from tests.support.index import LoopbackIndex, point_pip_at
from tests.support.wheels import LINUX, WINDOWS, wheel_bytes, write_folder, write_wheel

OLD = {"demo/__init__.py": "def f(x):\n    pass\n", "demo/other.py": "def g(): ...\n"}
NEW = {**OLD, "demo/__init__.py": "def f(x, pin=False):\n    pass\n"}
SCHEMAS = "torchgen/packaged/ATen/native/native_functions.yaml"
TORCH = {"torch/__init__.py": "def f(): ...\n", SCHEMAS: "- func: abs(Tensor self) -> Tensor\n"}
DIFF = f"""demo 1.0__{LINUX}.whl → 2.0__{LINUX}.whl

demo/__init__.py
@@ -1,2 +1,2 @@
-def f(x):
+def f(x, pin=False):
     pass
"""


@pytest.fixture(autouse=True)
def index(monkeypatch):
    with LoopbackIndex() as index:
        point_pip_at(index, monkeypatch)
        yield index


@pytest.fixture
def query(opcat):
    return lambda text: json.loads(opcat("query", text).stdout)["data"]


@pytest.fixture
def presence(query):
    def ask(op, release):
        found = query(f'{{op(name:"{op}"){{at(release:"{release}"){{presence}}}}}}')
        return found["op"]["at"]["presence"]

    return ask


@pytest.fixture
def head(query):
    return lambda: query("{head{position hash}}")["head"]


def releases_in(result):
    return [line.partition(":")[0] for line in result.stdout.splitlines()]


def test_every_release_is_recorded_oldest_first_with_one_line_each(index, opcat):
    for version, files in (("1.10", NEW), ("1.9", OLD), ("1.10rc1", NEW)):
        index.publish("demo", version, files)
    result = opcat("ingest", "pypi:demo")
    assert releases_in(result) == ["demo 1.9", "demo 1.10rc1", "demo 1.10"]
    assert result.stderr == ""
    assert "1.10rc1" in opcat("when", "demo.f", "pin").stdout


def test_one_release_failing_loses_no_other_and_running_again_continues(index, opcat):
    uploads = [index.publish("demo", version, OLD) for version in ("1", "2", "3")]
    index.faults = lambda request: 500 if "demo-2-" in request.path else None
    result = opcat("ingest", "pypi:demo", "absent.whl", status=2)
    assert releases_in(result) == ["demo 1", "demo 3"]
    assert uploads[1].filename in result.stderr
    assert "absent.whl" in result.stderr

    index.faults = lambda request: None
    index.requests.clear()
    assert "demo 2: recorded" in opcat("ingest", "pypi:demo").stdout
    assert index.files_requested == {uploads[1].filename}


@pytest.mark.parametrize("times_given", [1, 2])
def test_a_wheel_that_vanishes_before_it_is_hashed_loses_no_other(
    index, opcat, tmp_path, times_given
):
    wheel = write_wheel(tmp_path, "demo", "1", OLD)
    opcat("ingest", wheel)
    index.publish("demo", "2", NEW)
    index.faults = lambda request: wheel.unlink(missing_ok=True)
    result = opcat("ingest", *[wheel] * times_given, "pypi:demo", status=2)
    assert releases_in(result) == ["demo 2"]
    assert wheel.name in result.stderr


def test_the_same_source_again_appends_nothing(index, opcat, head, tmp_path):
    index.publish("demo", "1", OLD).sha256 = None
    sources = [
        "pypi:demo",
        write_wheel(tmp_path, "demo", "2", NEW),
        write_folder(tmp_path / "a", {**NEW, "PKG-INFO": "Name: demo\nVersion: 3\n"}),
    ]
    opcat("ingest", *sources)
    before = head()
    write_folder(tmp_path / "a", {"README.md": "Not code.", "demo/__pycache__/x.py": ""})
    index.requests.clear()
    assert opcat("ingest", *sources).stdout.count("already recorded") == 3
    assert not index.files_requested
    assert head() == before


def test_a_refused_source_records_nothing(opcat, head):
    opcat("ingest", "-", input=wheel_bytes("demo", "1", OLD)[:-30], status=2)
    assert head() is None


def test_the_database_is_checked_before_the_index_is_asked(index, tmp_path):
    index.publish("demo", "1", OLD)
    (tmp_path / "catalog.db").write_text("This is not a database. " * 100)
    done = subprocess.run(
        [sys.executable, "-m", "opcat", "ingest", "pypi:demo"],
        env={**os.environ, "OPCAT_DATABASE_URL": f"sqlite:///{tmp_path}/catalog.db"},
        capture_output=True,
    )
    assert (done.returncode, index.requests) == (2, [])


def test_the_log_has_the_digest_and_the_actor_but_no_credentials(index, opcat):
    index.credentials = "user:s3cret"
    upload = index.publish("demo", "1", OLD)
    url = index.url.replace("://", "://user:s3cret@")
    result = opcat("ingest", "pypi:demo", "--index-url", url, "--actor", "nightly")
    log = opcat("export").stdout
    assert upload.sha256 in log
    assert "nightly" in log
    assert "s3cret" not in log + result.output


def test_a_contradiction_needs_replace_and_a_reason(opcat, tmp_path):
    opcat("ingest", write_wheel(tmp_path / "a", "demo", "1", OLD))
    other = write_wheel(tmp_path / "b", "demo", "1", NEW)
    assert "--replace" in opcat("ingest", other, status=2).stderr
    assert "--reason" in opcat("ingest", other, "--replace", status=2).stderr
    assert "replaced" in opcat("ingest", other, "--replace", "--reason", "rebuilt").stdout
    assert "pin" in opcat("show", "demo.f").stdout


def test_released_at_corrects_a_date_without_a_download(index, opcat):
    index.publish("demo", "1", OLD, uploaded="2025-01-01")
    opcat("ingest", "pypi:demo")
    index.requests.clear()
    opcat("ingest", "pypi:demo", "--released-at", "2024-05-06")
    assert "2024-05-06" in opcat("releases", "demo").stdout
    assert not index.files_requested


def test_the_index_dates_a_local_wheel_but_never_undoes_a_correction(index, opcat, tmp_path):
    index.publish("demo", "1", OLD, uploaded="2025-01-01")
    opcat("ingest", write_wheel(tmp_path, "demo", "1", OLD))
    assert "now dated 2025-01-01" in opcat("ingest", "pypi:demo").stdout
    opcat("ingest", "pypi:demo", "--released-at", "2024-05-06")
    assert opcat("ingest", "pypi:demo").stdout == "demo 1: already recorded\n"
    assert "2024-05-06" in opcat("releases", "demo").stdout


@pytest.mark.parametrize("flag", ["--project=other", "--release=2", "--released-at=2024-05-06"])
def test_a_flag_meant_for_a_missing_file_does_not_fall_on_the_wheel(opcat, head, tmp_path, flag):
    opcat("ingest", write_wheel(tmp_path, "demo", "1", OLD), "absent.diff", flag, status=2)
    assert head() is None


def test_one_release_name_for_several_wheels_is_refused(opcat, tmp_path):
    wheels = [write_wheel(tmp_path, "demo", version, OLD) for version in ("1", "2")]
    assert "hold several" in opcat("ingest", *wheels, "--release", "1", status=2).stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--released-at", "2024-05-06"], "dates one release"),
        (["--released-at", "May"], "not a day"),
        (["--release", "7"], "7 is not among the releases given: 1, 2"),
        (["--release", " "], "empty"),
        (["--base", "1"], "--base does not apply"),
        (["--schemas-only"], "no source has operator schemas"),
    ],
)
def test_a_flag_that_does_not_fit_the_sources_is_refused(index, opcat, head, flags, message):
    index.publish("demo", "1", OLD)
    index.publish("demo", "2", NEW)
    assert message in opcat("ingest", "pypi:demo", *flags, status=2).stderr
    assert head() is None


def test_a_full_read_completes_a_schemas_only_one(index, opcat, presence):
    index.publish("torch", "1", TORCH)
    index.publish("torch", "2", TORCH)
    opcat("ingest", "pypi:torch", "--schemas-only")
    opcat("ingest", "pypi:torch==2")
    assert [presence(op, "1") for op in ("aten::abs", "torch.f")] == ["PRESENT", "UNKNOWN"]
    assert [presence(op, "2") for op in ("aten::abs", "torch.f")] == ["PRESENT", "PRESENT"]


def test_schemas_only_after_a_full_read_appends_nothing(index, opcat, head):
    index.publish("torch", "1", TORCH)
    opcat("ingest", "pypi:torch")
    before = head()
    opcat("ingest", "pypi:torch", "--schemas-only")
    assert head() == before


def test_a_wheel_without_a_schema_file_leaves_operators_unknown(index, opcat, presence):
    index.publish("torch", "1", {"torch/__init__.py": "", "torch/hub.py": ""})
    index.publish("torch", "2", {**TORCH, "torch/hub.py": "def f(): ...\n"})
    quick = opcat("ingest", "pypi:torch", "--schemas-only")
    assert "torch 1 is skipped: it has no schema file" in quick.stderr
    opcat("ingest", "pypi:torch")
    assert [presence(op, "1") for op in ("aten::abs", "torch.hub.f")] == ["UNKNOWN", "ABSENT"]


def test_an_unreadable_schema_file_is_an_error_when_nothing_else_is_read(index, opcat, head):
    index.publish("torch", "1", {**TORCH, SCHEMAS: "- func: abs(("})
    assert SCHEMAS in opcat("ingest", "pypi:torch", "--schemas-only", status=2).stderr
    assert head() is None


def test_a_file_on_standard_input_is_recognised_unless_a_format_is_forced(opcat, presence):
    opcat("ingest", "-", "--release", "v2", input=TORCH[SCHEMAS])
    assert presence("aten::abs", "2") == "PRESENT"
    opcat("ingest", "-", "--release", "3", "--format", "snapshot", input=TORCH[SCHEMAS], status=2)


def test_a_printed_snapshot_can_be_ingested(index, opcat):
    index.publish("demo", "1", OLD)
    index.publish("demo", "2", NEW)
    for release in ("1", "2"):
        opcat("ingest", "-", input=opcat("snapshot", "pypi:demo", "--release", release).stdout)
    assert "demo>=2" in opcat("when", "demo.f", "pin").stdout


@pytest.mark.parametrize("where", ["wheel", "folder", "index"])
def test_a_diff_is_applied_to_the_build_that_it_names(index, opcat, tmp_path, where):
    beside = []
    if where == "index":
        index.publish("demo", "1.0", OLD, LINUX)
    elif where == "wheel":
        beside = [write_wheel(tmp_path, "demo", "1.0", OLD, LINUX)]
    else:
        beside = [write_folder(tmp_path, {**OLD, "PKG-INFO": "Name: demo\nVersion: 1.0\n"})]
    result = opcat("ingest", "-", *beside, input=DIFF)
    assert "demo>=2.0" in opcat("when", "demo.f", "pin").stdout
    assert "Neither build" not in result.stderr


def test_a_diff_is_not_applied_to_another_build(index, opcat):
    index.publish("demo", "1.0", NEW, WINDOWS)
    opcat("ingest", "-", input=DIFF)
    assert not index.files_requested


def test_offline_a_diff_is_read_without_the_index(index, opcat):
    index.publish("demo", "1.0", OLD, LINUX)
    assert releases_in(opcat("ingest", "-", "--offline", input=DIFF)) == ["demo 1.0", "demo 2.0"]
    assert index.requests == []


def test_an_index_that_fails_leaves_a_diff_its_hunks(index, opcat):
    index.faults = lambda request: 403
    assert "HTTP 403" in opcat("ingest", "-", input=DIFF).stderr
    assert "demo>=2.0" in opcat("when", "demo.f", "pin").stdout


@pytest.mark.parametrize("release", ["1.0", "2.0"])
def test_either_side_of_a_diff_can_be_printed(opcat, release):
    printed = opcat("snapshot", "-", "--offline", "--release", release, input=DIFF).stdout
    assert json.loads(printed)["release"] == release
    assert ("pin" in printed) == (release == "2.0")


def test_progress_goes_to_the_terminal_and_results_to_standard_output(index, tmp_path):
    index.publish("demo", "1", OLD)
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "opcat", "ingest", "pypi:demo"],
        env={**os.environ, "OPCAT_DATABASE_URL": f"sqlite:///{tmp_path}/c.db", "TERM": "xterm"},
        stdout=subprocess.PIPE,
        stderr=terminal,
    ) as process:
        os.close(terminal)
        drawn = b"".join(until_closed(screen))
        assert process.stdout.read() == b"demo 1: recorded 2 ops\n"
    assert b"Reading demo 1" in drawn


def test_an_interrupt_does_not_wait_for_a_stalled_download(index, tmp_path):
    index.publish("demo", "1", OLD)
    stalled = threading.Event()
    index.faults = lambda request: request.range and (stalled.set() or "stall")
    settings = {"OPCAT_DATABASE_URL": f"sqlite:///{tmp_path}/c.db", "PIP_TIMEOUT": "600"}
    with subprocess.Popen(
        [sys.executable, "-m", "opcat", "ingest", "pypi:demo"],
        env={**os.environ, **settings},
        stderr=subprocess.PIPE,
        # A test run that was started in the background ignores the signal, as would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert stalled.wait(120)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=120)[1] == b"error: interrupted\n"
    assert process.returncode == 130


def until_closed(screen):
    with open(screen, "rb", buffering=0) as stream, suppress(OSError):
        yield from iter(lambda: stream.read(4096), b"")


def test_a_file_that_no_release_parses_is_named_once(opcat, tmp_path):
    wheels = [
        write_wheel(tmp_path, "demo", version, {**OLD, "demo/broken.py": f"{start}def ("})
        for version, start in (("1.0", ""), ("2.0", "\n"))
    ]
    assert opcat("ingest", *wheels).stderr.count("demo/broken.py") == 1


def test_releases_that_workers_link_are_recorded_as_one_at_a_time_would_be(
    index, opcat, monkeypatch
):
    monkeypatch.setattr(pipeline, "processors", lambda: 3)
    monkeypatch.setattr(readers, "_WORTH_A_LINKER", 0)
    too_deep = "class C0: ...\n" + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(101))
    releases = {"1": OLD, "2": {"demo/__init__.py": too_deep}, "3": NEW | TORCH, "4": NEW}
    for version, files in releases.items():
        index.publish("demo", version, files)
    with monkeypatch.context() as patch:
        patch.delattr(readers.python.python, "link")
        result = opcat("ingest", "pypi:demo", status=2)
    assert releases_in(result) == ["demo 1", "demo 3", "demo 4"]
    assert "more than 100 ancestors" in result.stderr
    for version in "134":
        again = opcat("ingest", f"pypi:demo=={version}", "--replace", "--reason", "to compare")
        assert again.stdout == f"demo {version}: already recorded\n"
