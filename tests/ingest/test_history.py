"""Ingesting commits, and releases that come in parts."""

import base64
import functools
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ingest import ingestion
from tests.support.repositories import Repository
from tests.support.wheels import wheel_members, write_folder, write_wheel, zipped

PROJECT = {
    "pyproject.toml": '[project]\nname = "demo"\ndependencies = ["torch>=2"]\n',
    "demo/__init__.py": "def f(x): ...\n",
}
LATER = {"demo/__init__.py": "def f(x, pin=False): ...\n"}


@pytest.fixture
def repository(tmp_path):
    made = Repository(tmp_path / "demo")
    made.commit(
        {"demo/__init__.py": "", "setup.py": "setup(name='old-name')"}, "v0.9", "2024-01-01"
    )
    made.commit(PROJECT, "v1.9", day="2025-01-02")
    made.commit(LATER, "v1.10", day="2025-02-03")
    return made


@pytest.fixture
def releases(opcat):
    def ask():
        text = '{project(name:"demo"){releases{version releasedAt requires sources{commit}}}}'
        return json.loads(opcat("query", text).stdout)["data"]["project"]["releases"]

    return ask


def test_each_tag_is_a_release_of_one_project_dated_by_its_commit(opcat, repository, releases):
    opcat("ingest", repository)
    assert [(each["version"], each["releasedAt"][:10]) for each in releases()] == [
        ("0.9", "2024-01-01"),
        ("1.9", "2025-01-02"),
        ("1.10", "2025-02-03"),
    ]
    assert releases()[2]["sources"] == [{"commit": repository.git("rev-parse", "@").decode()[:-1]}]
    assert [each["requires"] for each in releases()[:2]] == [None, ["torch>=2"]]
    assert "demo>=1.10" in opcat("when", "demo.f", "pin").stdout


def test_the_same_commit_appends_nothing_from_wherever_it_comes(opcat, repository, tmp_path):
    opcat("ingest", repository)
    before = opcat("export").stdout
    repository.git("clone", "--bare", ".", tmp_path / "mirror.git")
    again = opcat("ingest", f"git:{(tmp_path / 'mirror.git').as_uri()}")
    assert again.stdout.count("already recorded") == 3
    assert opcat("export").stdout == before


def test_of_tags_for_one_version_the_last_committed_is_read(opcat, repository, releases):
    repository.git("tag", "1.10", "v1.9")
    last = repository.commit({"demo/__init__.py": "def f(y): ...\n"}, "v1.10.0", day="2025-02-04")
    assert "v1.10.0, which was committed last" in opcat("ingest", repository).stderr
    assert releases()[-1]["sources"] == [{"commit": last}]


def test_a_tag_that_has_moved_is_a_contradiction(opcat, repository):
    opcat("ingest", repository)
    repository.commit({"demo/__init__.py": "def f(other): ...\n"}, "v1.10")
    assert "--replace" in opcat("ingest", repository, status=2).stderr
    replaced = opcat("ingest", f"{repository}#v1.10", "--replace", "--reason", "retagged")
    assert "replaced" in replaced.stdout
    assert "other" in opcat("show", "demo.f").stdout


def test_a_password_gets_a_repository_from_a_plain_file_server_and_is_not_kept(
    opcat, repository, monkeypatch
):
    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            if self.headers["Authorization"] == f"Basic {base64.b64encode(b'me:s3cret').decode()}":
                super().do_GET()
            else:
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="git"')
                self.end_headers()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(repository.folder / "absent"))
    repository.git("update-server-info")
    serving = functools.partial(Handler, directory=repository.folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), serving) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            result = opcat(
                "ingest", f"git:http://me:s3cret@127.0.0.1:{server.server_port}/demo/.git"
            )
        finally:
            server.shutdown()
    log = opcat("export").stdout
    assert "demo#v1.10" in log
    assert "s3cret" not in log + result.output


def test_parts_make_one_release_and_each_is_recorded_once(opcat, tmp_path):
    def part(name):
        folder = write_folder(tmp_path / name, {f"{name}/__init__.py": "def f(): ..."})
        return opcat("ingest", folder, "--project", "demo", "--release", "1", "--part", name).stdout

    assert part("nn") == "demo 1 (nn): recorded 1 op\n"
    assert "demo 1 (math): recorded" in part("math")
    assert part("nn") == "demo 1 (nn): already recorded\n"
    for name in ("nn", "math"):
        assert f"{name}.f" in opcat("show", f"{name}.f").stdout


def test_a_wheels_requirements_are_recorded_as_written(opcat, tmp_path, releases):
    members = wheel_members("demo", "2", LATER)
    members["demo-2.dist-info/METADATA"] += b"Requires-Dist: torch (==2.1)\n"
    opcat("ingest", write_wheel(tmp_path, "demo", "1", LATER), "-", input=zipped(members))
    assert [each["requires"] for each in releases()] == [[], ["torch (==2.1)"]]


def test_a_newer_python_reads_again_what_an_older_could_not_parse(opcat, tmp_path, monkeypatch):
    whole = write_wheel(tmp_path, "demo", "1", LATER)
    broken = write_wheel(tmp_path, "demo", "2", {**LATER, "demo/new.py": "def f(:\n"})
    opcat("ingest", whole, broken)
    read = []
    read_packages = ingestion.Pipeline.read_packages

    def noting(pipeline, packages):
        read.append([each.release for each in packages])
        return read_packages(pipeline, packages)

    monkeypatch.setattr(ingestion.Pipeline, "read_packages", noting)
    opcat("ingest", whole, broken)
    monkeypatch.setattr(ingestion, "_THIS_PYTHON", "3.99")
    opcat("ingest", whole, broken)
    assert read == [[], ["2"]]


def test_a_tag_from_before_there_was_code_is_skipped(opcat, tmp_path):
    made = Repository(tmp_path / "demo")
    made.commit({"README": "Soon."}, "v0.1")
    made.commit(PROJECT, "v1")
    assert "demo 0.1 is skipped: it has no Python code" in opcat("ingest", made).stderr
    assert "no Python" in opcat("ingest", f"{made}#v0.1", "--project", "demo", status=2).stderr
