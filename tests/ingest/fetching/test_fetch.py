import json
import shlex
import subprocess

import pytest
from packaging.specifiers import SpecifierSet

from tests.support.environments import Venv
from tests.support.index import LoopbackIndex, point_pip_at

ERROR = "ImportError: cannot import name 'old' from 'demo'"


def code_of(minor):
    """`old` is there from 1.5 to 1.20, and `Job` loses a keyword in 1.13."""
    old = "def old(): ...\n" if 5 <= minor <= 20 else ""
    keyword = "strategy" if minor < 13 else "plan"
    return f"{old}class Job:\n    def __init__(self, {keyword}=None): ...\n"


@pytest.fixture(autouse=True)
def index(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with LoopbackIndex() as index:
        point_pip_at(index, monkeypatch)
        for minor in range(32):
            day = f"{1990 + minor}-01-01"
            index.publish("demo", f"1.{minor}", {"demo/__init__.py": code_of(minor)}, uploaded=day)
        index.publish("demo", "1.21rc1", {"demo/__init__.py": code_of(21)})
        index.publish("demo", "1.20.1", {"demo/__init__.py": code_of(20)}, yanked=True)
        yield index


def recorded(opcat, project="demo", **options):
    listed = opcat("releases", project, "--format", "json", **options).stdout
    return [each["version"] for each in json.loads(listed)]


def pin(opcat, *arguments, **options):
    result = opcat("explain", *arguments, "--fetch", "--format", "json", **options)
    return SpecifierSet(json.loads(result.stdout)[0]["specifier"])


def test_an_empty_catalog_finds_the_neighbouring_releases(opcat, index):
    result = opcat("explain", ERROR, "--fetch")
    assert "removed in 1.21." in result.stdout
    assert "<=1.20" in result.stdout
    assert "Reading demo 1.31" in result.stderr
    assert recorded(opcat) == ["1.15", "1.19", "1.20", "1.21", "1.23", "1.31"]
    index.requests.clear()
    log = opcat("export").stdout
    assert opcat("explain", ERROR, "--fetch").stdout == result.stdout
    assert (index.files_requested, opcat("export").stdout) == (set(), log)


def test_an_environment_gives_the_distribution_its_release_and_who_made_the_use(
    opcat, index, tmp_path
):
    for minor in (20, 21, 22):
        index.publish("odd-name", f"1.{minor}", {"odd/__init__.py": code_of(minor)})
    venv = Venv(tmp_path / "venv").install("odd-name==1.22", {"odd/__init__.py": ""})
    venv.install("user==3.0", {"user/run.py": ""}).install("timer==1", {"timer.py": ""})
    frames = {"app.py": "run()", "user/run.py": "go()", "timer.py": "return f(*args, **kwargs)"}
    error = "".join(
        f'  File "/elsewhere/site-packages/{file}", line 1, in f\n    {source}\n'
        for file, source in frames.items()
    )
    error = f"Traceback (most recent call last):\n{error}{ERROR.replace('demo', 'odd')}"
    result = opcat("explain", error, "--env", venv.root, "--fetch", "--format", "json")
    (found,) = json.loads(result.stdout)
    assert (found["project"], found["usedBy"]) == ("odd-name", "user")
    assert "You have 1.22. It is user 3.0 that uses it." in found["summary"]


def test_nothing_is_fetched_unasked_and_the_advice_works(opcat, index):
    message = opcat("explain", ERROR, "--format", "json", status=1).stderr
    assert index.requests == []
    command = shlex.split(message.rpartition("run: ")[2])
    assert command == ["opcat", "explain", "--fetch", ERROR, "--format", "json"]
    assert "<=1.20" in opcat(*command[1:]).stdout


def test_an_inexact_answer_advises_fetching(opcat):
    opcat("ingest", "pypi:demo==1.10", "pypi:demo==1.30")
    assert "--fetch" in opcat("explain", ERROR).stderr
    assert "1.20" in pin(opcat, ERROR)
    assert opcat("explain", ERROR).stderr == ""


def test_a_version_in_the_paste_names_the_project(opcat):
    error = "TypeError: Job.__init__() got an unexpected keyword argument 'strategy'"
    found = pin(opcat, f"{error}\nPython 3.11.4, demo 1.14.0")
    assert ("1.12" in found, "1.13" in found) == (True, False)
    assert "1.14" in recorded(opcat)


def test_an_error_that_names_no_package_needs_a_project(opcat, index):
    error = "TypeError: Job.__init__() got an unexpected keyword argument 'strategy'"
    assert "--project" in opcat("explain", error, "--fetch", status=1).stderr
    assert index.requests == []
    assert "1.12" in pin(opcat, error, "--project", "demo")


def test_the_search_starts_at_the_callers_date(opcat, index):
    index.publish("caller", "2.0.0", {"caller/__init__.py": ""}, uploaded="2009-06-01")
    frame = 'File "/env/site-packages/caller/__init__.py", line 1, in <module>'
    pin(opcat, f"caller==2.0.0\nTraceback (most recent call last):\n  {frame}\n{ERROR}")
    assert recorded(opcat)[0] == "1.19"


def test_an_import_name_is_mapped_to_its_distribution(opcat, index):
    for version, code in {"1.0": "def old(): ...\n", "2.0": "x = 1\n"}.items():
        index.publish("pyyaml", version, {"yaml/__init__.py": code})
    assert pin(opcat, ERROR.replace("demo", "yaml")) == "==1.0"


def test_a_namesake_without_the_package_is_not_recorded(opcat, index):
    index.publish("mine", "1.0", {"other/__init__.py": "x = 1\n"})
    result = opcat("explain", ERROR.replace("demo", "mine"), "--fetch", status=2)
    assert "mine on the index has no package mine" in result.stderr
    assert "mine" not in opcat("export").stdout


def test_a_package_that_is_not_installed_takes_one_release(opcat):
    opcat("explain", "ModuleNotFoundError: No module named 'demo'", "--fetch", status=1)
    assert recorded(opcat) == ["1.31"]


def test_a_release_that_cannot_be_read_is_passed_over_once(opcat, index):
    index.upload("demo", "demo-1.15-py3-none-any.whl", b"not a wheel")
    assert "demo 1.15 is passed over" in opcat("explain", ERROR, "--fetch").stderr
    index.requests.clear()
    assert "1.20" in pin(opcat, ERROR)
    assert index.files_requested == set()


def test_a_search_that_broke_off_goes_on(opcat, index):
    index.faults = lambda request: 500 if "demo-1.19-" in request.path else None
    assert "HTTP 500" in opcat("explain", ERROR, "--fetch", status=2).stderr
    index.faults = lambda request: None
    index.requests.clear()
    assert "1.20" in pin(opcat, ERROR)
    assert {name.split("-")[1] for name in index.files_requested} == {"1.19", "1.20", "1.21"}


def test_a_pulled_catalog_is_left_as_it_is(opcat, index, new_database_url, tmp_path):
    key, site, mirror = tmp_path / "key", tmp_path / "site", new_database_url()
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    for published, read in (("1.19", {"1.20", "1.21"}), ("1.20", {"1.21"})):
        opcat("ingest", f"pypi:demo=={published}", "pypi:demo==1.22", "pypi:demo==1.31")
        opcat("publish", site, "--key", key)
        opcat("pull", site, "--signer", f"{key}.pub", url=mirror)
        for expected in (read, set()):
            index.requests.clear()
            assert pin(opcat, ERROR, url=mirror) == ">=1.19,<=1.20"
            assert {name.split("-")[1] for name in index.files_requested} == expected
        assert recorded(opcat, url=mirror) == recorded(opcat)
    assert len(list((tmp_path / "cache").rglob("*.db"))) == 1


def test_a_read_only_catalog_is_copied(opcat, tmp_path):
    file = tmp_path / "shared.db"
    opcat("ingest", "pypi:demo==1.19", url=f"sqlite:///{file}")
    assert "1.20" in pin(opcat, ERROR, url=f"sqlite:///file:{file}?mode=ro&uri=true")
    assert recorded(opcat, url=f"sqlite:///{file}") == ["1.19"]


def test_as_of_rules_out_fetching(opcat):
    assert "--as-of" in opcat("explain", ERROR, "--fetch", "--as-of", "0", status=2).stderr


@pytest.fixture
def app(tmp_path):
    (folder := tmp_path / "app").mkdir()
    (folder / "main.py").write_text("import demo\ndemo.old()\n")
    return folder


def test_check_reads_the_releases_that_are_named(opcat, app):
    assert "--fetch" in opcat("check", app, "--release", "demo==1.7", status=2).stderr
    opcat("check", app, "--release", "1.7", "--fetch")
    assert "--fetch" in opcat("check", app, "--release", "demo==1.8", status=2).stderr
    opcat("check", app, "--release", "demo==latest")
    opcat("check", app, "--release", "demo==latest", "--from", "demo==1.8", "--fetch", status=1)
    assert recorded(opcat) == ["1.7", "1.8", "1.31"]
    assert "9.9" in opcat("check", app, "--release", "demo==9.9", "--fetch", status=2).stderr


def test_check_passes_over_an_import_that_no_index_has(opcat, app):
    (app / "main.py").write_text("import demo, inhouse\n")
    command = shlex.split(opcat("check", app, status=2).stderr.rpartition("run: ")[2])
    report = json.loads(opcat(*command[1:], "--format", "json").stdout)
    assert report["uncheckedImports"] == ["inhouse"]


@pytest.mark.parametrize(
    ("declared", "status", "needed", "most"),
    [
        ("demo>=1.2", 1, {"1.4", "1.5", "1.20", "1.21"}, 12),
        ("demo>=1.6,<1.18", 0, {"1.6", "1.17"}, 2),
        ("demo==1.20.1", 0, {"1.20.1"}, 1),
    ],
)
def test_check_bisects_what_is_declared(opcat, app, declared, status, needed, most):
    (app / "requirements.txt").write_text(f"{declared}\nunimported\n")
    opcat("check", app, "--declared", "--fetch", status=status)
    assert needed <= set(recorded(opcat))
    assert len(recorded(opcat)) <= most


def test_check_fetches_nothing_that_is_not_named(opcat, app, index):
    assert "--declared" in opcat("check", app, "--fetch", status=2).stderr
    assert index.requests == []


def test_when_finds_where_a_name_came_and_went(opcat, index):
    assert "opcat when --fetch demo.old" in opcat("when", "demo.old", status=1).stderr
    assert index.requests == []
    answer = opcat("when", "demo.old", "--fetch").stdout
    assert "added in demo 1.5" in answer
    assert "removed in 1.21" in answer
    assert len(recorded(opcat)) <= 11
    assert opcat("when", "demo.old").stderr == ""


def test_when_finds_a_parameter_of_a_short_name(opcat):
    assert "--project" in opcat("when", "Job", "plan", "--fetch", status=2).stderr
    assert "demo 1.13" in opcat("when", "Job", "plan", "--project", "demo", "--fetch").stdout
    assert "1.12" in recorded(opcat)


def test_when_says_that_it_only_sampled(opcat):
    result = opcat("when", "demo.never", "--fetch", status=1)
    assert "none of the 12 releases of demo that were sampled" in result.stderr
