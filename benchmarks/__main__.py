import os
import platform
import tempfile
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

import click

from benchmarks import baselines, checking, doctor, library, real, scale, wheels, whole_stack
from benchmarks.databases import KINDS, databases
from benchmarks.processes import compile_checkout
from benchmarks.results import Result, duration, table

PARTS = ("real", "library", "stack", "check", "doctor", "scale")


@click.command()
@click.option(
    "--wheels", "folder", type=Path, default=".bench", help="Where wheels are kept (7 GB)."
)
@click.option("--database", "kinds", type=click.Choice(KINDS), multiple=True, default=KINDS)
@click.option("--only", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--runs", default=3, help="Of long work, on both sides. The fastest run counts.")
@click.option("--baseline", "commit", default="5fbfc7c", help="The commit to compare with.")
def main(
    folder: Path, kinds: tuple[str, ...], parts: tuple[str, ...], runs: int, commit: str
) -> None:
    """Measure opcat beside griffe, pyright and an earlier commit, and print Markdown."""
    folder.mkdir(exist_ok=True)
    compile_checkout()
    notes = [
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, "
        f"griffe {version('griffe')}."
    ]
    if "real" in parts:
        releases = wheels.local_releases(folder, "mindspore")
        series = [real.ONE, real.FOUR, list(releases)]
        griffe = baselines.measure_griffe(releases, series, runs)
        floors = [baselines.parsing_floor(releases[v] for v in versions) for versions in series]
        notes.append(f"Floor for one, four and all releases: {', '.join(map(duration, floors))}.")
        fetched, size = wheels.bytes_fetched("2.7.1"), releases["2.7.1"].wheel.stat().st_size
        notes.append(f"Fetched {fetched / 1e6:.1f} of {size / 1e6:.0f} MB: {fetched / size:.2%}.")
    beside = library.beside_griffe(folder, runs) if "library" in parts else None
    pyright = checking.pyright(folder) if {"check", "doctor"} & set(parts) else None
    if pyright and "doctor" in parts:  # It uses no database.
        notes.append(table({"`opcat doctor`": list(doctor.measure(folder, pyright, runs))}))
    results: dict[str, list[Result]] = {kind: [] for kind in kinds}
    for kind in kinds:
        with (
            tempfile.TemporaryDirectory(dir=folder) as scratch,
            databases(kind, Path(scratch).resolve()) as new,
        ):
            if "real" in parts:
                results[kind] += _shown(kind, real.measure(releases, griffe, new, runs))
            if beside:
                results[kind] += _shown(kind, library.measure(*beside, new, runs))
            if "stack" in parts:
                earlier = whole_stack.baseline(commit, folder)
                results[kind] += _shown(kind, whole_stack.measure(earlier, new, runs))
            if pyright and "check" in parts:
                results[kind] += _shown(kind, checking.measure(pyright, new, runs))
            if "scale" in parts:
                results[kind] += _shown(kind, scale.measure(new))
    click.echo("\n\n".join([*([table(results)] if any(results.values()) else []), *notes]))


def _shown(kind: str, results: Iterable[Result]) -> Iterable[Result]:
    for result in results:
        click.echo(f"{kind}: {result.work}: {result.measured}", err=True)
        yield result


if __name__ == "__main__":
    main()
