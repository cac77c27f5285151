"""`opcat doctor`: which installed packages do not fit each other?"""

from pathlib import Path

import click

from catalog.check.environments import Pair, WaysOut
from catalog.cli.options import format_option
from catalog.cli.terminal import say, say_json, warn
from catalog.reports import environments
from catalog.runtime.collector import collector_paused
from ingest.commands.fetching import FetchingCommand, advice, fetch_option, fetcher_if
from ingest.doctor.cache import Cache
from ingest.doctor.examining import examine
from ingest.doctor.installed import Installed
from ingest.doctor.pool import Pool
from ingest.progress import Display
from ingest.sources.environment import read_environment


@click.command(cls=FetchingCommand)
@click.argument("given", required=False, metavar="[ENV]", type=click.Path(path_type=Path))
@click.option("--all", "whole", is_flag=True, help="Also list what fails later than on import.")
@fetch_option
@format_option
def doctor(given: Path | None, whole: bool, fetch: bool, output: str) -> None:
    """Find the installed packages that do not fit each other, without running any.

    ENV is a virtual environment, its Python or a site-packages folder; by default the active one.
    """
    environment = read_environment(given)
    place = str(environment.folders.root)
    ways: dict[Pair, WaysOut] = {}
    with Cache() as cache, Pool() as pool:
        installed = Installed(environment, cache, pool, Display())
        with collector_paused(freeze=True):
            examination = examine(installed)
        pairs = dict.fromkeys(each.pair for each in examination.shown(whole=whole))
        with fetcher_if(fetch and bool(pairs), None) as fetcher:
            if fetcher:
                from ingest.doctor.offers import Offers

                offers = Offers(installed, examination, fetcher)
                ways = {each: offers.ways_out(each) for each in pairs}
    for line in (*environments.warnings(examination), *filter(None, [cache.fault])):
        warn(line)
    if output == "json":
        say_json(environments.as_json(examination, ways, place))
    else:
        for line in environments.as_text(examination, ways, place, whole=whole):
            say(line)
        if pairs and not fetch:
            click.echo(advice("find releases that fit"), err=True)
    if examination.shown(whole=False):
        raise click.exceptions.Exit(1)
