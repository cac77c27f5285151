import json

import pytest
from click.testing import CliRunner

from opcat.main import main
from tests.support.index import LoopbackIndex, point_pip_at


@pytest.fixture(autouse=True)
def index(monkeypatch):
    with LoopbackIndex() as index:
        point_pip_at(index, monkeypatch)
        yield index


@pytest.fixture
def run_snapshot(monkeypatch):
    monkeypatch.setenv("OPCAT_DATABASE_URL", "no database is needed")

    def run(*arguments, status, input=None):
        arguments = ["snapshot", *map(str, arguments)]
        result = CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result

    return run


@pytest.fixture
def snapshot(run_snapshot):
    """What `opcat snapshot` prints, with its warnings under "stderr"."""

    def run(*arguments, input=None):
        result = run_snapshot(*arguments, status=0, input=input)
        return {**json.loads(result.stdout), "stderr": result.stderr}

    return run


@pytest.fixture
def refusal(run_snapshot):
    """The message with which `opcat snapshot` refuses a source."""

    def run(*arguments, input=None):
        result = run_snapshot(*arguments, status=2, input=input)
        assert result.stdout == ""
        return result.stderr

    return run
