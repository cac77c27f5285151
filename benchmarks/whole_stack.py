"""Every release of MindSpore, PyTorch and torch-npu, beside an earlier commit of opcat."""

import subprocess
import tempfile
import venv
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import first_answers
from benchmarks.databases import NewDatabase, stored_bytes
from benchmarks.processes import OPCAT, environment, opcat
from benchmarks.results import Result, against, duration
from benchmarks.serving import Client, serving
from catalog.store.db.opening import open_database
from catalog.store.read import queries

_SOURCES = ("pypi:mindspore", "pypi:torch", "pypi:torch-npu")
_CHANGELOG = ("changelog", "torch", "2.1.2", "2.13.0")
_WHEN = ("when", "EmptyLike", "pin_memory")
_TRACEBACK = """Traceback (most recent call last):
  File "train.py", line 8, in <module>
    buffer = mindspore.mint.empty_like(x, pin_memory=True)
TypeError: empty_like() got an unexpected keyword argument 'pin_memory'"""
_EXPLAIN = ("explain", _TRACEBACK)
_CHANGES = "{ changes(filter: {severities: [BREAKING]}, first: 5) { nodes { summary } } }"
_FIRST_ANSWERS: dict[str, Callable[[Client], float]] = {
    "torch's feed": lambda client: client.page_seconds("/projects/torch/releases.atom"),
    "The first page of `changes`": lambda client: client.seconds(_CHANGES, [{}]),
}


class Baseline(NamedTuple):
    program: str
    export: Path
    """The stack as that program reads it."""
    events: int


def baseline(commit: str, folder: Path) -> Baseline:
    """Installed, and its stack read from the index, once; both are kept for the next run."""
    home = folder.resolve() / f"opcat-{commit}"
    program, export = str(home / "bin" / "opcat"), home / "stack.jsonl"
    if not export.exists():
        checkout = Path(__file__).resolve().parents[1]
        venv.create(home, with_pip=True)
        install = ["install", "--quiet", "--constraint", str(checkout / "constraints.txt")]
        subprocess.run(
            [home / "bin" / "pip", *install, f"git+{checkout.as_uri()}@{commit}"], check=True
        )
        url = f"sqlite:///{home / 'stack.db'}"
        opcat(url, "ingest", *_SOURCES, program=program)
        with (home / "exporting").open("wb") as file:
            subprocess.run([program, "export"], env=environment(url), stdout=file, check=True)
        (home / "exporting").rename(export)
    with export.open() as lines:
        return Baseline(program, export, sum(line.startswith('{"hash":') for line in lines))


def measure(earlier: Baseline, new: NewDatabase, runs: int) -> Iterator[Result]:
    ours, theirs = new(), new()
    opcat(theirs, "import", earlier.export, program=earlier.program)
    ingest = opcat(ours, "ingest", *_SOURCES)
    with open_database(ours) as database, database.reading() as connection:
        head = queries.checkpoint(connection)
    events = head.position if head else 0
    cost = f"{events:,} events in {duration(ingest.seconds)}, {ingest.megabytes:.0f} MB"
    yield Result("The stack from the index", cost)
    yield against("Pulling it, against that", _pull(ours, new()), ingest.seconds)

    size, before = stored_bytes(ours), stored_bytes(theirs)
    yield Result("Its size", f"{size / 1e6:.0f} against {before / 1e6:.0f} MB: {size / before:.2f}")
    for work, ask in _FIRST_ANSWERS.items():
        times = (_first(ask, ours, OPCAT), _first(ask, theirs, earlier.program))
        yield against(f"{work}, on a new server", *times)

    yield from first_answers.measure(ours)

    def in_turns(now: Sequence[str], then: Sequence[str], times: int) -> tuple[float, float]:
        pairs = [
            (opcat(ours, *now).seconds, opcat(theirs, *then, program=earlier.program).seconds)
            for _ in range(times)
        ]
        return min(first for first, _ in pairs), min(second for _, second in pairs)

    yield against("torch's changelog, 2.1.2 to 2.13.0", *in_turns(_CHANGELOG, _CHANGELOG, 3))
    yield against("`opcat when`", *in_turns(_WHEN, _WHEN, 15))
    yield against("`opcat explain`, against `when`", *in_turns(_EXPLAIN, _WHEN, 15))
    now, then = in_turns(["verify"], ["verify"], runs)
    yield against(
        "`opcat verify`, for 100,000 events", now / events * 1e5, then / earlier.events * 1e5
    )


def _first(ask: Callable[[Client], float], url: str, program: str) -> float:
    with serving(url, "--request-timeout", "600", program=program) as client:
        return ask(client)


def _pull(origin: str, mirror: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        key, site = Path(folder, "key"), Path(folder, "site")
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        opcat(origin, "publish", site, "--key", key)
        return opcat(mirror, "pull", site.as_uri(), "--signer", f"{key}.pub").seconds
