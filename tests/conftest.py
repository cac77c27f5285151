import os
import uuid
from contextlib import ExitStack

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from catalog.query.catalog import Catalog
from catalog.store.db.opening import open_database
from opcat.main import main
from tests.support import postgres
from tests.support.snapshots import record

NO_POSTGRES = "no PostgreSQL: install its server, or name one in OPCAT_TEST_POSTGRES"

# Seeded, so that a run can be repeated; untimed, since speed belongs in benchmarks.
settings.register_profile(
    "opcat", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("opcat")


@pytest.fixture(scope="session")
def postgres_binaries():
    """For tests that stop, start or replicate a server of their own."""
    if not postgres.binaries():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_POSTGRES)


@pytest.fixture(scope="session")
def postgres_server(request):
    if named := os.environ.get("OPCAT_TEST_POSTGRES"):
        yield named
        return
    request.getfixturevalue("postgres_binaries")
    with postgres.Postgres() as server:
        yield server.url


@pytest.fixture(params=["sqlite", "postgresql"])
def new_database_url(request, tmp_path):
    """Makes empty databases; a test that uses it runs once on each kind."""
    server = request.param == "postgresql" and request.getfixturevalue("postgres_server")
    with ExitStack() as made:

        def make():
            if server:
                return made.enter_context(postgres.new_database(server))
            return f"sqlite:///{tmp_path / uuid.uuid4().hex}.db"

        yield make


@pytest.fixture
def database_url(new_database_url):
    return new_database_url()


@pytest.fixture
def database(database_url):
    with open_database(database_url) as opened:
        yield opened


@pytest.fixture
def opcat(database_url):
    """Runs the command in this process, and checks its exit status."""

    def run(*arguments, status=0, input=None, url=database_url):
        result = CliRunner().invoke(
            main,
            list(map(str, arguments)),
            input=input,
            env={"OPCAT_DATABASE_URL": url},
            catch_exceptions=False,
        )
        assert result.exit_code == status, result.output
        return result

    return run


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    if count := sum(NO_POSTGRES in str(report.longrepr) for report in skipped):
        terminalreporter.write_sep("!", f"{count} TESTS WERE SKIPPED; {NO_POSTGRES}", red=True)


@pytest.fixture
def view_of(database):
    """Records snapshots, and returns a view of the catalog."""
    with ExitStack() as sessions:

        def make(*snapshots):
            record(database, *snapshots)
            return sessions.enter_context(Catalog(database).session()).view()

        yield make
