"""Checking a large project for PyTorch, beside pyright."""

import json
import os
import subprocess
import time
import venv
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.databases import NewDatabase
from benchmarks.processes import fastest, opcat
from benchmarks.results import Result, against

_CODE = "diffusers==0.43.0"
_PYRIGHT = "pyright[nodejs]==1.1.414"
_TORCH = "torch==2.13.0"
_CATALOGUED = ("pypi:torch==2.1.2", "pypi:torch==2.4.1", "pypi:torch==2.8.0", f"pypi:{_TORCH}")


class Pyright(NamedTuple):
    code: Path
    seconds: float


def pyright(folder: Path) -> Pyright:
    """It needs the release installed. That and the code are kept for the next run."""
    home = folder.resolve() / "pyright"
    code, python = home / "code" / "diffusers", home / "bin" / "python"
    if not code.exists():
        venv.create(home, with_pip=True)
        install = [str(python), "-m", "pip", "install", "--quiet"]
        subprocess.run([*install, _PYRIGHT], check=True)
        subprocess.run([*install, "--no-deps", _TORCH], check=True)
        subprocess.run([*install, "--no-deps", "--target", code.parent, _CODE], check=True)
    began = time.perf_counter()
    done = subprocess.run(
        [home / "bin" / "pyright", "--pythonpath", python, "--outputjson", code.name],
        cwd=code.parent,
        env={**os.environ, "NODE_OPTIONS": "--max-old-space-size=8192"},
        capture_output=True,
        check=False,
    )
    seconds = time.perf_counter() - began
    # It exits with 1 for a finding and for a crash alike.
    if not done.stdout or not json.loads(done.stdout)["summary"]["filesAnalyzed"]:
        raise SystemExit(f"pyright failed: {done.stderr.decode()}")
    return Pyright(code, seconds)


def measure(theirs: Pyright, new: NewDatabase, runs: int) -> Iterator[Result]:
    url = new()
    opcat(url, "ingest", *_CATALOGUED)
    arguments = ("check", theirs.code, "--release", _TORCH)
    ours = fastest([opcat(url, *arguments, findings=True) for _ in range(runs)])
    yield against("`opcat check` on diffusers, against pyright", ours.seconds, theirs.seconds)
