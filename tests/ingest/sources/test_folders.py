import os

import pytest

from tests.support.repositories import Repository
from tests.support.wheels import wheel_members, write_folder, write_wheel

CODE = "def f(x): ...\n"
PYPROJECT = '[project]\nname = "demo"\nversion = "1.0"\n'
PKG_INFO = "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n"
CLUTTER = {
    "setup.py": CODE,
    "tests/__init__.py": CODE,
    "docs/conf.py": CODE,
    "build/lib/demo/__init__.py": "def stale(): ...",
    ".tox/x.py": CODE,
    "env/pyvenv.cfg": "",
    "env/lib/x.py": CODE,
}
INSTALLED = wheel_members("demo", "1.0", {"demo/__init__.py": CODE})
SITE_PACKAGES = {**INSTALLED, **wheel_members("other", "2", {"other/__init__.py": CODE})}


def ops(read):
    return [path for path in read["ops"] if not path.endswith("*")]


@pytest.mark.parametrize(
    ("files", "given"),
    [
        pytest.param(INSTALLED, "", id="an unpacked wheel"),
        pytest.param(SITE_PACKAGES, "demo", id="a package in site-packages"),
        pytest.param({"PKG-INFO": PKG_INFO, "demo/__init__.py": CODE}, "", id="an sdist"),
        pytest.param({"pyproject.toml": PYPROJECT, "demo.py": CODE}, "", id="one module"),
        pytest.param(
            {"pyproject.toml": PYPROJECT, "demo/__init__.py": CODE, **CLUTTER}, "", id="flat"
        ),
        pytest.param(
            {"pyproject.toml": PYPROJECT, "src/demo/__init__.py": CODE, **CLUTTER}, "", id="src"
        ),
        pytest.param(
            {"pyproject.toml": PYPROJECT, "src/demo/__init__.py": CODE},
            "src/demo",
            id="the package of a checkout",
        ),
        pytest.param(
            {"pyproject.toml": PYPROJECT, "demo/python/demo/__init__.py": CODE, "ci/x.py": CODE},
            "",
            id="a package deep in a checkout",
        ),
        pytest.param(
            {"setup.cfg": "[metadata]\nname = demo\nversion = 1.0", "demo/__init__.py": CODE},
            "",
            id="setup.cfg",
        ),
        pytest.param(
            {"pyproject.toml": PYPROJECT.replace("project", "tool.poetry"), "demo.py": CODE},
            "",
            id="poetry",
        ),
    ],
)
def test_each_layout_gives_the_package_and_nothing_else(tmp_path, snapshot, files, given):
    read = snapshot(write_folder(tmp_path, files) / given)
    assert (read["project"], read["release"], ops(read)) == ("demo", "1.0", ["demo.f"])


def test_an_unpacked_wheel_reads_as_the_wheel_does(tmp_path, snapshot):
    files = {"demo/__init__.py": "from ._c import *", "demo/_c.so": "\0", "tests/t.py": CODE}
    folder = snapshot(write_folder(tmp_path / "a", wheel_members("demo", "1.0", files)))
    wheel = snapshot(write_wheel(tmp_path, "demo", "1.0", files))
    assert (folder["ops"], folder["coverage"]) == (wheel["ops"], wheel["coverage"])


def test_a_folder_without_metadata_asks_for_the_release(tmp_path, snapshot, refusal):
    write_folder(tmp_path, {"demo/__init__.py": CODE, "demo/tests/__init__.py": CODE})
    assert "give --release" in refusal(tmp_path)
    for folder in (tmp_path, tmp_path / "demo"):
        read = snapshot(folder, "--release", "3")
        assert (read["project"], ops(read)) == ("demo", ["demo.f", "demo.tests.f"])


def test_a_version_that_only_a_build_knows_is_asked_for(tmp_path, refusal):
    config = "[metadata]\nname = demo\nversion = attr: demo.VERSION"
    assert "give --release" in refusal(write_folder(tmp_path, {"setup.cfg": config, "a.py": CODE}))


def test_site_packages_needs_a_project_picked(tmp_path, snapshot, refusal):
    write_folder(tmp_path, SITE_PACKAGES)
    assert "--project" in refusal(tmp_path)
    assert ops(snapshot(tmp_path, "--project", "other")) == ["other.f"]


def test_part_of_a_package_is_refused(tmp_path, refusal):
    write_folder(tmp_path, {"demo/__init__.py": CODE, "demo/ops/__init__.py": CODE})
    assert "only a part of the package demo" in refusal(tmp_path / "demo/ops", "--release", "1")


def test_a_folder_without_code_is_refused(tmp_path, refusal):
    assert "no Python code" in refusal(write_folder(tmp_path, {"pyproject.toml": PYPROJECT}))


def test_broken_metadata_is_named(tmp_path, refusal):
    message = refusal(write_folder(tmp_path, {"pyproject.toml": "[project", "demo.py": CODE}))
    assert "pyproject.toml cannot be read" in message


def test_links_are_followed_but_not_in_circles(tmp_path, snapshot):
    write_folder(tmp_path, {"demo/__init__.py": CODE, "elsewhere/data.py": CODE})
    (tmp_path / "demo/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "demo/again").symlink_to(tmp_path / "demo")
    (tmp_path / "demo/up").symlink_to(tmp_path)
    assert ops(snapshot(tmp_path, "--release", "1", "--project", "demo")) == [
        "demo.f",
        "demo.linked.data.f",
    ]


def test_a_pipe_among_the_files_is_refused_rather_than_waited_for(tmp_path, refusal):
    write_folder(tmp_path, INSTALLED)
    os.mkfifo(tmp_path / "demo/pipe.py")
    assert "demo/pipe.py is a broken link, or not a regular file" in refusal(tmp_path)


@pytest.mark.parametrize(
    "declared",
    [
        {
            "pyproject.toml": PYPROJECT
            + '[tool.setuptools]\npackages = ["demo"]\npy-modules = ["extra"]'
        },
        {"pyproject.toml": PYPROJECT, "setup.py": "setup(packages=['demo'], py_modules=['extra'])"},
        {"pyproject.toml": PYPROJECT, "demo.egg-info/top_level.txt": "demo\nextra\n"},
    ],
)
def test_loose_python_beside_the_package_is_read_only_if_declared(tmp_path, snapshot, declared):
    files = dict.fromkeys(["demo/__init__.py", "extra.py", "release.py", "ci/run.py"], CODE)
    assert ops(snapshot(write_folder(tmp_path, files | declared))) == ["demo.f", "extra.f"]


def test_scripts_beside_code_of_another_kind_are_no_api(tmp_path, snapshot):
    functions = "custom:\n  - func: npu_mix(Tensor x) -> Tensor\n    op_api: all_version\n"
    files = {"op_plugin/config/op_plugin_functions.yaml": functions, "codegen/__init__.py": CODE}
    read = snapshot(write_folder(tmp_path, files), "--project", "op-plugin", "--release", "1")
    assert "npu::npu_mix" in ops(read)
    assert "codegen.f" not in ops(read)


@pytest.fixture
def checkout(tmp_path):
    made = Repository(tmp_path / "demo")
    made.commit({"pyproject.toml": PYPROJECT, "demo/__init__.py": CODE, ".gitignore": "local*\n"})
    return made


SECRET = "PASSWORD = 'made-up'\n"


@pytest.mark.parametrize("given", ["", "demo"])
def test_what_git_ignores_is_not_read(checkout, snapshot, given):
    files = {"demo/local_settings.py": SECRET, "demo/local/keys.py": SECRET, "demo/new.py": CODE}
    write_folder(checkout.folder, files)
    (checkout.folder / "demo/conf.py").symlink_to("local_settings.py")
    read = snapshot(checkout.folder / given)
    assert ops(read) == ["demo.f", "demo.new.f"]
    assert "made-up" not in str(read)


def test_an_ignored_folder_is_read_if_it_is_named(checkout, snapshot):
    write_folder(
        checkout.folder, {"local/pyproject.toml": PYPROJECT, "local/demo/__init__.py": CODE}
    )
    assert ops(snapshot(checkout.folder / "local")) == ["demo.f"]


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("conf.py", "outside/keys.py"),
        ("conf", "outside"),
        ("conf.py", "nowhere"),
        ("conf", "nowhere"),
    ],
)
def test_a_link_out_of_the_folder_is_unknown(checkout, tmp_path, snapshot, link, target):
    write_folder(tmp_path, {"outside/keys.py": SECRET, "outside/__init__.py": SECRET})
    (checkout.folder / "demo" / link).symlink_to(tmp_path / target)
    read = snapshot(checkout.folder)
    assert ops(read) == ["demo.f"]
    assert "made-up" not in str(read)
    assert f"is unknown: demo/{link}" in read["stderr"]


def test_a_submodule_that_is_not_checked_out_is_unknown(checkout, snapshot):
    commit = checkout.git("rev-parse", "HEAD").decode().strip()
    checkout.git("update-index", "--add", "--cacheinfo", f"160000,{commit},demo/vendor")
    (checkout.folder / "demo/vendor").mkdir()
    assert "is unknown: demo/vendor" in snapshot(checkout.folder)["stderr"]
