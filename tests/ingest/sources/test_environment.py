import pytest

from catalog.model.errors import BadInput
from ingest.sources.environment import read_environment
from tests.support.environments import Venv, write


@pytest.fixture
def venv(tmp_path):
    return Venv(tmp_path / "env").install("Sci_Kit==1.2", {"sk/__init__.py": "", "sk/a.py": ""})


def owner(environment, dotted):
    found = environment.distribution_of(dotted)
    return found and found.name


@pytest.mark.parametrize("part", [".", "bin/python", "lib/python3.11/site-packages"])
def test_an_environment_is_named_by_its_folder_its_python_or_its_packages(venv, part):
    environment = read_environment(venv.root / part)
    assert environment.folders == (venv.root, [venv.site], "3.11", True)
    assert environment.distribution_of("sk.a.f") == ("sci-kit", "1.2", (), False)


def test_a_linked_python_stands_for_its_environment_and_not_for_its_target(venv, tmp_path):
    other = Venv(tmp_path / "base")
    (venv.root / "bin/python3").symlink_to(other.root / "bin/python")
    (venv.root / "lib64").symlink_to("lib")
    assert read_environment(venv.root / "bin/python3").folders.sites == [venv.site]


def test_the_active_environment_is_the_default(venv, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", str(venv.root))
    assert list(read_environment().distributions) == ["sci-kit"]


@pytest.mark.parametrize(
    ("part", "cause"),
    [("nowhere", "no such"), ("bin", "neither an environment"), ("pyvenv.cfg", "not the Python")],
)
def test_what_is_no_environment_is_refused(venv, part, cause):
    with pytest.raises(BadInput, match=cause):
        read_environment(venv.root / part)


def test_a_shared_namespace_is_divided_among_its_distributions(venv):
    venv.install("one==1", {"ns/one/__init__.py": ""}).install("two==1", {"ns/two.py": ""})
    environment = read_environment(venv.root)
    found = [owner(environment, each) for each in ("ns.one.x", "ns.two", "ns.three", "os")]
    assert found == ["one", "two", None, None]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("mine.pth", "# note\nimport sys; sys.exit()\n{root}\r\n"),
        ("__editable___mine_finder.py", "MAPPING: dict = {{'mine': '{root}/mine'}}"),
        ("_editable_impl_mine.py", "F.map_module('mine', '{root}/mine/__init__.py')"),
    ],
)
def test_an_editable_install_is_read_where_it_lies(venv, tmp_path, file, text):
    root = tmp_path / "checkout"
    write(root, {"mine/__init__.py": "", "setup.py": ""})
    environment = read_environment(venv.install("My-Own==1", {file: text.format(root=root)}).root)
    assert (owner(environment, "mine"), owner(environment, "setup")) == ("my-own", None)
    assert environment.distribution_at(str(root / "mine/__init__.py")).name == "my-own"


def test_the_system_packages_come_after_the_environments_own(venv, tmp_path):
    base = Venv(tmp_path / "base").install("sci-kit==0.9", {"sk/old.py": "", "sk/__init__.py": ""})
    base.install("more==1", {"more.py": ""})
    (base.root / "pyvenv.cfg").unlink()
    write(venv.root, {"pyvenv.cfg": f"home = {base.root}/bin\ninclude-system-site-packages = true"})
    environment = read_environment(venv.root)
    assert [each.version for each in environment.distributions.values()] == ["1", "1.2"]
    assert sorted(environment.files) == ["more.py", "sk/__init__.py", "sk/a.py"]


def test_a_file_of_a_traceback_from_elsewhere_is_found_by_its_path_in_site_packages(venv):
    found = read_environment(venv.root).distribution_at(r"C:\env\Lib\site-packages\sk\a.py")
    assert found.name == "sci-kit"


def test_a_record_without_metadata_is_named(venv):
    (venv.site / "half-1.dist-info").mkdir()
    assert read_environment(venv.root).unreadable == (str(venv.site / "half-1.dist-info"),)
