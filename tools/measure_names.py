"""Adds releases to a framework's measured names, or measures them again.

    python tools/measure_names.py torch ~/venvs/torch-2.8/bin/python ~/venvs/torch-2.9/bin/python

Each interpreter must have one release of the framework installed, which is imported and so run.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from packaging.version import Version

from ingest.readers.frameworks.compiled.measurements import Measurements, Names

FRAMEWORKS = Path(__file__).parents[1] / "ingest/readers/frameworks"
FILES = {"torch": "pytorch/compiled_names.json", "mindspore": "mindspore/compiled_names.json"}


def probe(python: str, project: str) -> tuple[str, Names]:
    command = [python, str(Path(__file__).with_name("probe_names.py").resolve()), project]
    with tempfile.TemporaryDirectory() as empty:  # MindSpore leaves logs in the current folder
        found = json.loads(subprocess.check_output(command, cwd=empty))
    names = {owner: frozenset(each) for owner, each in found["names"].items()}
    return Version(found["release"]).base_version, names


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", choices=FILES)
    parser.add_argument("pythons", nargs="+", metavar="PYTHON")
    arguments = parser.parse_args()
    file = FRAMEWORKS / FILES[arguments.project]
    releases = Measurements.parse(file.read_bytes()).by_release() if file.exists() else {}
    for python in arguments.pythons:
        release, releases[release] = probe(python, arguments.project)
        file.write_text(Measurements.of(releases).text())
        print(f"{arguments.project} {release}: {sum(map(len, releases[release].values())):,} names")


if __name__ == "__main__":
    main()
