"""SIGTERM unwinds a command as Ctrl-C does."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from catalog.store.db.opening import open_database
from catalog.store.mirror.publishing import publish
from tests.faults.processes import finish
from tests.store.story import begin_story, finish_story
from tests.support.repositories import Repository

STALLED = """
import signal, time
from catalog.store.audit import verifying
from catalog.store.mirror import publishing, pulling
from ingest.ingestion import Ingestion
from opcat.main import main

def stall(*_, **__):
    print("stalled", flush=True)
    time.sleep(300)

signal.signal(signal.SIGHUP, signal.SIG_DFL)
verifying.FEWEST_EVENTS_TO_SHARE, verifying.processors = 1, lambda: 2
publishing.sign = verifying._walk = pulling.continue_log = Ingestion.run = stall
main()
"""


@pytest.fixture
def stalled(tmp_path):
    url = f"sqlite:///{tmp_path}/catalog.db"
    with open_database(url) as database:
        begin_story(database)
        finish_story(database)

    (tmp_path / "tmp").mkdir()

    def start(*arguments, url=url):
        process = subprocess.Popen(
            [sys.executable, "-c", STALLED, *arguments],
            env={**os.environ, "OPCAT_DATABASE_URL": url, "TMPDIR": str(tmp_path / "tmp")},
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        assert process.stdout.readline() == "stalled\n"
        return process

    return start


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_terminated_publish_leaves_nothing_in_the_folder(stalled, tmp_path, number):
    process = stalled("publish", tmp_path / "site", "--key", __file__)
    assert list((tmp_path / "site").glob(".publishing-*"))
    process.send_signal(number)
    assert finish(process, 128 + number) == "error: terminated\n"
    assert [each.name for each in (tmp_path / "site").rglob("*")] == ["log"]


def test_a_terminated_verify_ends_its_worker(stalled):
    process = stalled("verify")
    while not (children := psutil.Process(process.pid).children()):
        assert process.poll() is None
    (worker,) = children
    process.terminate()
    finish(process, 143)
    assert not worker.is_running()


def test_a_terminated_pull_leaves_no_segments(stalled, tmp_path):
    key, site = tmp_path / "key", tmp_path / "site"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with open_database(f"sqlite:///{tmp_path}/catalog.db") as database:
        publish(database, site, key)
    process = stalled("pull", site, "--signer", f"{key}.pub", url=f"sqlite:///{tmp_path}/new.db")
    assert list((tmp_path / "tmp").glob("opcat-*/*"))
    process.terminate()
    finish(process, 143)
    assert not list((tmp_path / "tmp").iterdir())


def test_a_terminated_ingest_leaves_no_clone(stalled, tmp_path):
    repository = Repository(tmp_path / "demo")
    repository.commit({"demo/__init__.py": ""}, "v1.0")
    process = stalled("ingest", f"git:{repository.folder.as_uri()}", "--project", "demo")
    assert list((tmp_path / "tmp").glob("opcat-*/*"))
    process.terminate()
    finish(process, 143)
    assert not list((tmp_path / "tmp").iterdir())
