"""`opcat check` beside running the code: python -m benchmarks.trial PROJECT PYTHON...

Each PYTHON has a release of the project installed, and the catalog has that release.
"""

import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import click

from benchmarks.processes import OPCAT

PROGRAMS = Path(__file__).with_name("programs")
# One import of the framework, and a fork for each program so that none sees another's patches.
_RUNNER = """
import importlib, os, runpy, sys, traceback
print(importlib.import_module(sys.argv[1]).__version__, flush=True)
results = os.dup(1)
os.dup2(2, 1)
for file in sys.argv[2:]:
    if os.fork() == 0:
        line = 0
        try:
            runpy.run_path(file)
        except SystemExit:
            pass
        except Exception as error:
            line = [e for e in traceback.extract_tb(error.__traceback__) if e[0] == file][-1][1]
        os.write(results, b"%d\\n" % line)
        os._exit(0)
    assert os.wait()[1] == 0, file
"""


@click.command()
@click.argument("project", type=click.Choice(sorted(e.stem for e in PROGRAMS.glob("*.txt"))))
@click.argument("pythons", nargs=-1, required=True)
def main(project: str, pythons: tuple[str, ...]) -> None:
    """Count the failures that are found on their line, and the alarms about programs that run."""
    _, *parts = re.split(r"(?m)^### (.*)\n", (PROGRAMS / f"{project}.txt").read_text())
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        titles = {}
        for number, (title, code) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
            file = Path(folder, f"program_{number}.py")
            file.write_text(code)
            titles[str(file)] = title
        for python in pythons:
            release, *lines = _output(python, "-c", _RUNNER, project, *titles).split()
            breaks = _breaks(folder, f"{project}=={release}")
            for (name, title), line in zip(titles.items(), map(int, lines), strict=True):
                outcome = _outcome(line, {at for where, at in breaks if where == name})
                tally[outcome] += 1
                if outcome in ("missed", "false alarm"):
                    click.echo(f"{outcome} on {release}: {title}")
    failures, clean = tally["found"] + tally["missed"], tally["clean"] + tally["false alarm"]
    click.echo(
        f"{len(titles)} programs: {tally['found']} of {failures} failures found; "
        f"{tally['false alarm']} false alarms in {clean} clean runs"
    )


def _outcome(failed_at: int, reported: set[int]) -> str:
    if failed_at:
        return "found" if failed_at in reported else "missed"
    return "false alarm" if reported else "clean"


def _breaks(folder: str, release: str) -> set[tuple[str, int]]:
    report = json.loads(_output(OPCAT, "check", folder, "--release", release, "--format", "json"))
    return {(e["file"], e["line"]) for e in report["findings"] if e["severity"] == "BREAKING"}


def _output(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if not done.stdout:
        raise click.ClickException(done.stderr)
    return done.stdout


if __name__ == "__main__":
    main()
