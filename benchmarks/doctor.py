"""The doctor on an environment for machine learning, beside pyright on one package of it."""

import os
import subprocess
import tempfile
import venv
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.checking import Pyright
from benchmarks.processes import fastest, opcat
from benchmarks.results import Result, against

_PINS = (
    *("torch==2.13.0", "transformers==5.27.1", "diffusers==0.43.0"),
    *("scipy==1.17.1", "pandas==3.1.2"),
)


def measure(folder: Path, theirs: Pyright, runs: int) -> Iterator[Result]:
    environment = _environment(folder)
    firsts, seconds = [], []
    for _ in range(runs):
        with (
            tempfile.TemporaryDirectory(dir=folder.resolve()) as cache,
            patch.dict(os.environ, XDG_CACHE_HOME=cache),
        ):
            firsts.append(opcat("", "doctor", environment))
            seconds.append(opcat("", "doctor", environment))
    first, second = fastest(firsts), fastest(seconds)
    yield against("The first run, against pyright on diffusers", first.seconds, theirs.seconds)
    yield Result("Its memory", f"{first.megabytes:,.0f} MB")
    yield against("The second run, against the first", second.seconds, first.seconds)


def _environment(folder: Path) -> Path:
    """It is kept for the next run."""
    home = folder.resolve() / "doctor"
    if not (done := home / "installed").exists():
        venv.create(home, with_pip=True)
        install = [str(home / "bin" / "python"), "-m", "pip", "install", "--quiet", "--no-compile"]
        subprocess.run([*install, *_PINS], check=True)
        done.touch()
    return home
