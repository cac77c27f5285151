"""`opcat search`."""

import click

from catalog.cli.options import as_of_option, format_option, project_option, reading
from catalog.cli.terminal import say, say_json, say_table
from catalog.model.errors import NotFound
from catalog.query.catalog import AsOf
from catalog.reports.records import lifetime_record
from catalog.reports.wording.lifetimes import brief


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--limit", default=20, type=click.IntRange(1), show_default=True)
@project_option
@as_of_option
@format_option
def search(
    text: tuple[str, ...], limit: int, project: str | None, as_of: AsOf, output: str
) -> None:
    """Find ops by name, by parameter, or by a pasted Python error."""
    wanted = " ".join(text)
    with reading(as_of) as view:
        hits = view.search(wanted, project)
        view.expect_ops([hit.op for hit in hits[:limit]])
        results = [(hit, *view.explain(hit)) for hit in hits[:limit]]
    if not hits:
        raise NotFound(f"nothing in the catalog matches {wanted[-200:]}")
    if output == "json":
        say_json(
            [
                {
                    "project": hit.op.project.name,
                    "path": hit.op.path,
                    "kind": hit.kind,
                    "parameter": parameter,
                    **(lifetime_record(lifetime) if lifetime else {}),
                }
                for hit, parameter, lifetime in results
            ]
        )
        return
    say_table(
        [
            [
                hit.op.path,
                hit.op.project.name,
                hit.kind.lower(),
                (f"{parameter} in " if parameter else "") + (brief(lifetime) if lifetime else ""),
            ]
            for hit, parameter, lifetime in results
        ]
    )
    if len(hits) > limit:
        say(f"and {len(hits) - limit:,} more; raise --limit to see them")
