import json

import pytest

from tests.support.environments import Venv, write
from tests.support.index import LoopbackIndex, point_pip_at
from tests.support.wheels import wheel_members, wheel_name, zipped


def dep(minor):
    """`old` is there from 1.5 to 1.12, and `new` from 1.13."""
    name = "old" if 5 <= minor <= 12 else "new" if minor > 12 else "early"
    return {"dep/__init__.py": f"def {name}(): ...\n"}


def app(minor):
    return {"app/__init__.py": f"from dep import {'old' if minor < 9 else 'new'}\n"}


@pytest.fixture(autouse=True)
def index(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with LoopbackIndex() as index:
        point_pip_at(index, monkeypatch)
        for minor in range(20):
            index.publish("dep", f"1.{minor}", dep(minor), uploaded=f"{2000 + minor}-01-01")
            index.publish("app", f"2.{minor}", app(minor), uploaded=f"{2004 + minor}-02-01")
        yield index


@pytest.fixture
def venv(tmp_path):
    return Venv(tmp_path / "env").install("dep==1.17", dep(17)).install("app==2.3", app(3))


def offers(opcat, venv):
    result = opcat("doctor", str(venv.root), "--fetch", "--format", "json", status=1)
    found = json.loads(result.stdout)["findings"][0]["offers"]
    return [each["requirement"] or each["obstacle"] for each in found]


def test_nothing_is_fetched_unasked(opcat, venv, index):
    assert "opcat doctor --fetch" in opcat("doctor", str(venv.root), status=1).stderr
    assert index.requests == []


def test_the_nearest_release_of_each_is_offered_and_a_second_run_fetches_none(opcat, venv, index):
    result = opcat("doctor", str(venv.root), "--fetch", status=1)
    assert '  Either pip install "dep==1.12"\n  or     pip install "app==2.9"\n' in result.stdout
    assert len(index.files_requested) <= 14
    assert "1.12" in opcat("releases", "dep").stdout
    index.requests.clear()
    assert opcat("doctor", str(venv.root), "--fetch", status=1).stdout == result.stdout
    assert index.files_requested == set()


def test_a_dependency_that_is_too_old_is_raised_or_its_user_lowered(opcat, tmp_path):
    venv = Venv(tmp_path / "env").install("dep==1.7", dep(7)).install("app==2.15", app(15))
    assert offers(opcat, venv) == ["dep==1.13", "app==2.8"]


def test_an_offer_is_within_the_ranges_that_others_declare(opcat, venv):
    venv.install("other==1", {"other.py": ""}, ["dep!=1.12", "app>=2.0,!=2.9", "dep<1; extra=='x'"])
    assert offers(opcat, venv) == ["dep==1.11", "app==2.10"]


def test_a_range_that_leaves_no_release_is_named(opcat, venv):
    venv.install("other==1", {"other.py": ""}, ["dep>=1.14"])
    cause = "none that was read works, of those that suit Python 3.11 and other's dep>=1.14"
    assert offers(opcat, venv) == [cause, "app==2.9"]


def test_no_offer_breaks_another_package(opcat, venv):
    venv.install("other==1", {"other.py": "from dep import new"})
    cause = "with 1.12, other would fail on dep.new (other.py:1)"
    assert offers(opcat, venv) == [cause, "app==2.9"]


def test_a_release_whose_own_range_excludes_what_is_installed_is_passed_over(opcat, venv, index):
    members = wheel_members("app", "2.9", app(9))
    members["app-2.9.dist-info/METADATA"] += b"Requires-Dist: dep<1.15\n"
    index.upload("app", wheel_name("app", "2.9"), zipped(members))
    assert offers(opcat, venv)[1] == "app==2.10"


def test_a_release_with_no_build_for_this_python_is_not_offered(opcat, venv, index):
    del index.uploads[wheel_name("dep", "1.12")]
    index.publish("dep", "1.12", dep(12), tags="cp39-cp39-linux_x86_64")
    assert offers(opcat, venv)[0] == "dep==1.11"


def test_the_name_of_a_package_from_a_folder_is_not_sent_to_the_index(opcat, venv, index):
    write(venv.site, {"app-2.3.dist-info/direct_url.json": "{}"})
    assert offers(opcat, venv)[0] == "dep==1.12"
    assert not any("app" in each.path for each in index.requests)


def test_a_dependency_that_is_not_installed_is_offered_in_its_newest_working_release(
    opcat, tmp_path
):
    venv = Venv(tmp_path / "env").install("app==2.15", app(15), ["dep"])
    assert offers(opcat, venv)[0] == "dep==1.19"
