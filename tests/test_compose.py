"""What Compose and the image would run, tried without a Docker engine."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import psycopg
import pytest
import yaml

from catalog.api.hosts import hosts_for
from ingest.sources.git.command import Git, GitFailed
from tests.support.postgres import Postgres

ROOT = Path(__file__).parent.parent


def services(**variables):
    text = (ROOT / "docker-compose.yml").read_text()
    filled = re.sub(r"\$\{(\w+):-(.*?)\}", lambda found: variables.get(found[1], found[2]), text)
    return yaml.safe_load(filled)["services"]


def test_the_server_answers_only_local_names_and_those_given():
    allowed = services(OPCAT_ALLOWED_HOSTS="a.example")["api"]["environment"]["OPCAT_ALLOWED_HOSTS"]
    given = hosts_for("0.0.0.0", "0.0.0.0", [allowed])
    usual = hosts_for(
        "0.0.0.0", "0.0.0.0", [services()["api"]["environment"]["OPCAT_ALLOWED_HOSTS"]]
    )
    for hosts, admitted in ((usual, False), (given, True)):
        assert all(map(hosts.admit, ["localhost:8000", "127.0.0.1:8000", "api:8000"]))
        assert hosts.admit("a.example") is admitted


def test_changed_passwords_reach_a_database_that_exists(postgres_binaries, monkeypatch):
    def bring_up(**variables):
        found = services(**variables)
        for name, value in found["roles"]["environment"].items():
            monkeypatch.setenv(name, value)
        command = [each.removeprefix("/") for each in found["roles"]["command"]]
        server.run(*found["roles"]["entrypoint"], "--port", str(server.port), *command)
        return [found[name]["environment"] for name in ("ingest", "api")]

    def connect(environment):
        url = environment["OPCAT_DATABASE_URL"].replace("@postgres", "@")
        where = {"host": str(server.folder), "port": server.port}
        psycopg.connect(url, password=environment["PGPASSWORD"], **where).close()

    with Postgres() as server:
        # As in the image, only the loopback is trusted; the socket stands for the other containers.
        rules = "host all all 127.0.0.1/32 trust\nlocal all all scram-sha-256\n"
        (server.data / "pg_hba.conf").write_text(rules)
        setup = ["SELECT pg_reload_conf()", "CREATE USER opcat SUPERUSER", "CREATE DATABASE opcat"]
        server.run("psql", *(f"--command={each}" for each in setup), server.url)
        shutil.copytree(ROOT / "deploy", server.folder / "deploy")
        before = bring_up()
        after = bring_up(OPCAT_WRITER_PASSWORD="w@/'%", OPCAT_READER_PASSWORD="r@/'%")
        for old, new in zip(before, after, strict=True):
            connect(new)
            with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
                connect(old)


def test_git_in_the_image_reads_the_mounted_checkout_of_another_user(tmp_path, monkeypatch):
    checkout = tmp_path / "sources"
    subprocess.run(["git", "init", "--quiet", checkout], check=True)
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    with pytest.raises(GitFailed, match="ownership"):
        Git(str(checkout), "git:.").subfolder()
    mounted = services()["ingest"]["working_dir"]
    for command in re.findall(r"git config [^\\\n]*", (ROOT / "Dockerfile").read_text()):
        subprocess.run(shlex.split(command.replace(mounted, str(checkout))), check=True)
    assert Git(str(checkout), "git:.").subfolder() == ""
