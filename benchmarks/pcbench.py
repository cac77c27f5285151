"""`opcat check` on the programs of PCBench (Zhang et al., IEEE TSE 2026), by its authors' labels.

A program's name ends in YY if it runs on both releases of its pair, and in NN if only on the older.
"""

import json
import subprocess
import tempfile
import zlib
from collections import defaultdict
from pathlib import Path, PurePosixPath

import click

from benchmarks.processes import OPCAT, environment, opcat

_DISTRIBUTIONS = {"sklearn": "scikit-learn", "PIL": "pillow"}
_PER_API_AND_LABEL = 4


@click.command()
@click.argument("repository", type=Path)
@click.argument("pairs", nargs=-1, required=True, metavar="LIBRARY:OLD:NEW...")
def main(repository: Path, pairs: tuple[str, ...]) -> None:
    for pair in pairs:
        library, old, new = pair.split(":")
        project = _DISTRIBUTIONS.get(library, library)
        with tempfile.TemporaryDirectory() as scratch:
            url, folder = f"sqlite:///{scratch}/catalog.db", Path(scratch, "programs")
            names = _copy_programs(repository, library, f"@{old}-{new}", folder)
            opcat(url, "ingest", f"pypi:{project}=={old}", f"pypi:{project}=={new}")
            before = _breaking(url, folder, project, "--release", old)
            after = _breaking(url, folder, project, "--release", new, "--from", old)
        failing = {name for name in names if name.endswith("NN.py")}
        alarms = [*before, *(after - failing)]
        click.echo(
            f"{pair}: {len(after & failing)} of {len(failing)} failures found; "
            f"{len(alarms)} false alarms in {2 * len(names) - len(failing)} clean runs"
        )
        for word, wrong in (("missed", failing - after), ("false", alarms)):
            for name in sorted(wrong):
                click.echo(f"  {word}: {name}", err=True)


def _copy_programs(repository: Path, library: str, suffix: str, folder: Path) -> list[str]:
    git = ["git", "-C", str(repository)]
    listing = [*git, "ls-tree", "-r", "--name-only", "HEAD", f"Benchmark/{library}"]
    sampled: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for line in subprocess.check_output(listing, text=True).splitlines():
        path = PurePosixPath(line)
        api, case = path.parents[1].name, path.parent.name.rpartition("#")[2]
        if api.endswith(suffix) and path.name.endswith(("YY.py", "NN.py")):
            name = f"{api.removesuffix(suffix).replace('.', '_')}_{case}.py"
            sampled[api, case[-2:]][name] = line
    folder.mkdir()
    for paths in sampled.values():
        # By checksum, so that the sample is the same on every run.
        for name in sorted(paths, key=lambda each: zlib.crc32(each.encode()))[:_PER_API_AND_LABEL]:
            source = subprocess.check_output([*git, "show", f"HEAD:{paths[name]}"])
            (folder / name).write_bytes(source)
    return [each.name for each in folder.iterdir()]


def _breaking(url: str, folder: Path, project: str, *options: str) -> set[str]:
    command = [OPCAT, "check", str(folder), "--project", project, *options, "--format", "json"]
    done = subprocess.run(command, env=environment(url), stdout=subprocess.PIPE, check=False)
    findings = json.loads(done.stdout)["findings"]
    return {Path(each["file"]).name for each in findings if each["severity"] == "BREAKING"}


if __name__ == "__main__":
    main()
