"""`opcat` as a process of its own, on sources big enough to be interrupted."""

import os
import subprocess
import sys

import httpx2

from ingest.readers.snapshots.reading import dump_snapshot
from tests.support.snapshots import function, snapshot

DEMO_QUERY = """{
  head { position hash }
  op(name: "Empty") { parameter(name: "pin") { addedIn { version } } history { nodes { id } } }
  project(name: "demo") { releases { version ops { totalCount } } changelog(to: "1.1") }
  search(text: "train") { nodes { path } }
  events { nodes { hash data } }
}"""


def start(url, *arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "opcat", *map(str, arguments)],
        # Buffered, as for a user, whatever the machine sets.
        env={**os.environ, "OPCAT_DATABASE_URL": url, "PYTHONUNBUFFERED": ""},
        text=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
    )


def finish(process, status=0):
    """What it wrote to standard error."""
    _, errors = process.communicate(timeout=300)
    assert process.returncode == status, errors
    assert "Traceback" not in errors
    return errors


def write_releases(folder, count, ops):
    """Snapshot files of `demo`, in which each release changes half of the ops."""
    files = []
    for number in range(count):
        signatures = ((n, f"x, y={number * (n % 2)}") for n in range(number, ops + number))
        release = snapshot(f"1.{number}", *(function(f"demo.f{n}", s) for n, s in signatures))
        files.append(folder / f"demo-1.{number}.json")
        files[-1].write_text(dump_snapshot(release))
    return files


def client(base_url):
    return httpx2.Client(base_url=base_url, trust_env=False, timeout=120)


def ask(base_url, query=DEMO_QUERY):
    with client(base_url) as http:
        reply = http.post("/graphql", json={"query": query}).json()
    assert not reply.get("errors"), reply["errors"]
    return reply["data"]
