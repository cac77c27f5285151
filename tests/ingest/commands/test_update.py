import json
import subprocess

import pytest

from tests.support.repositories import Repository
from tests.support.wheels import write_folder

PROJECT = {"pyproject.toml": '[project]\nname = "demo"\n'}


@pytest.fixture
def repository(tmp_path):
    made = Repository(tmp_path / "demo")
    made.commit({**PROJECT, "demo/__init__.py": "def f(a): ...\n"}, "v1.0")
    return made


@pytest.fixture
def update(opcat, tmp_path):
    def run(text, **options):
        (tmp_path / "opcat.toml").write_bytes(text.encode())
        return opcat("update", tmp_path / "opcat.toml", **options)

    return run


def test_it_takes_what_is_new_and_says_what_changed(update, repository):
    sources = '[[source]]\nfrom = "git:demo"\n'
    assert update(sources).stdout == "demo is new, with 1 release: 1.0.\n"
    assert update(sources).stdout == "Nothing new.\n"
    repository.commit({"demo/__init__.py": "def f(): ...\ndef g(): ...\n"}, "v1.1")
    assert update(sources).stdout == (
        "demo 1.1 is new. Public names since 1.0: 1 added, 1 changed, 0 removed; "
        "1 with breaking changes. Released on 2025-03-04.\n"
    )


def test_options_are_those_of_ingest_in_a_file_as_windows_saves_it(
    update, opcat, tmp_path, monkeypatch
):
    write_folder(tmp_path / "src", {"demo/__init__.py": "def f(): ...\n"})
    sources = (
        '\ufeff[[source]]\r\nfrom = "src"\r\nproject = "demo"\r\nrelease = "2.10"\r\n'
        'actor = "nightly"\r\noffline = true\r\nschemas_only = false\r\nreleased-at = {}\r\n'
    )
    update(sources.format("2025-01-02"))
    event = json.loads(opcat("log", "--format", "json").stdout)[0]
    assert (event["release"], event["actor"]) == ("2.10", "nightly")
    assert update(sources.format('"2025-01-03"')).stdout == "demo 2.10 is now dated 2025-01-03.\n"
    monkeypatch.chdir(tmp_path)
    assert opcat("update").stdout == "Nothing new.\n"


def test_a_source_that_fails_does_not_stop_the_others(update, repository):
    result = update('[[source]]\nfrom = "gone.whl"\n[[source]]\nfrom = "git:demo"\n', status=2)
    assert "demo is new" in result.stdout
    assert "opcat.toml, source 1: " in result.stderr and "no such file" in result.stderr


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("[[source]]\nproject = 'demo'", "source 2: it needs `from`"),
        ("[[source]]\nfrom = '-'", "source 2: `from` names a path"),
        ("release = 2.10", "source 1: `release` is text; put it in quotes"),
        ("sdist = 'yes'", "`sdist` is true or false"),
        ("projekt = 'demo'", "`projekt` is not one of from, project, "),
        ("released-at = 'soon'", "'soon' is not a day"),
        ("replace = true", "--replace needs --reason"),
        ("[pull]\nurl = 'site'\nsigner = 'key.pub'", "has both [pull] and [[source]]"),
        ("[[sources]]\nfrom = 'git:demo'", "and not `sources`"),
        ("from =", "is not a TOML file"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_recorded(update, opcat, repository, rest, cause):
    assert cause in update(f'[[source]]\nfrom = "git:demo"\n{rest}\n', status=2).stderr
    assert opcat("log").stdout == ""


def test_a_mirror_pulls_and_says_what_came_and_went(update, opcat, repository, tmp_path):
    key, publisher = tmp_path / "key", f"sqlite:///{tmp_path}/publisher.db"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)

    def published(*command):
        opcat(*command, url=publisher)
        opcat("publish", tmp_path / "site", "--key", key, url=publisher)
        return update('[pull]\nurl = "site"\nsigner = "key.pub"\n').stdout

    repository.commit({}, "v1.1")
    assert published("ingest", repository) == "demo is new, with 2 releases: 1.0, 1.1.\n"
    assert published("withdraw", "demo", "1.1", "--reason", "early") == "demo 1.1 was withdrawn.\n"
    assert "opcat detach" in update('[[source]]\nfrom = "git:demo"\n', status=2).stderr
    assert "[pull] takes `url`" in update('[pull]\nurl = "site"\n', status=2).stderr


def test_it_does_not_undo_a_withdrawal_or_a_replacement(update, opcat, repository, tmp_path):
    repository.commit({"demo/__init__.py": "def wrong(): ...\n"}, "v1.1")
    (tmp_path / "ops.json").write_text(
        opcat("snapshot", f"{repository}#v1.0", "--project", "other").stdout
    )
    sources = '[[source]]\nfrom = "git:demo"\n[[source]]\nfrom = "ops.json"\n'
    assert "other is new" in update(sources).stdout
    for project in ("demo", "other"):
        opcat("withdraw", project, "1.0", "--reason", "a test tag")
    write_folder(tmp_path / "right", {"demo/__init__.py": "def right(): ...\n"})
    naming = ("--project", "demo", "--release", "1.1")
    opcat("ingest", tmp_path / "right", *naming, "--replace", "--reason", "wrong tag")
    assert update(sources).stdout == "Nothing new.\n"
