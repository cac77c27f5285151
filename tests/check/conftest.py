import json
from textwrap import dedent

import pytest
from click.testing import CliRunner

from opcat.main import main
from tests.check.frameworks import REQUIRES, WHEELS, wheel_requiring


@pytest.fixture(scope="session")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    return {
        key: wheel_requiring(REQUIRES.get(key, ()), folder, *key, files)
        for key, files in WHEELS.items()
    }


@pytest.fixture(scope="session")
def catalog_url(wheels, tmp_path_factory):
    """One catalog for the many tests that only read it."""
    url = f"sqlite:///{tmp_path_factory.mktemp('catalog')}/catalog.db"
    arguments = ["ingest", *map(str, wheels.values())]
    result = CliRunner().invoke(main, arguments, env={"OPCAT_DATABASE_URL": url})
    assert result.exit_code == 0, result.output
    return url


@pytest.fixture
def run(catalog_url, tmp_path, monkeypatch):
    """Runs `opcat check` in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, status=None):
        environment = {"OPCAT_DATABASE_URL": catalog_url}
        result = CliRunner().invoke(
            main, ["check", *arguments], env=environment, catch_exceptions=False
        )
        assert result.exit_code in ((0, 1) if status is None else (status,)), result.output
        return result

    return invoke


@pytest.fixture
def report(run, tmp_path):
    """The JSON report on one file."""

    def check(source, *arguments, status=None):
        (tmp_path / "net.py").write_text(dedent(source).lstrip("\n"))
        return json.loads(run(".", "--format", "json", *arguments, status=status).stdout)

    return check


@pytest.fixture
def breaks_as_marked(report):
    """Asserts that exactly the lines ending in `# breaks` do."""

    def check(source, release="2.0", *arguments):
        lines = dedent(source).lstrip("\n").splitlines()
        marked = [number for number, line in enumerate(lines, 1) if line.endswith("# breaks")]
        found = report(source, "--release", release, *arguments)
        assert not found["unreadable"]
        breaks = [each for each in found["findings"] if each["severity"] == "BREAKING"]
        assert [each["line"] for each in breaks] == marked, [each["message"] for each in breaks]
        assert any(each["releases"][0]["breaking"] for each in found["projects"]) == bool(marked)
        return found

    return check
