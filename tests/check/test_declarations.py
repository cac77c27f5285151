"""`--declared`: the releases that the project's own requirement admits."""

import shlex
from pathlib import Path

import pytest
import yaml

from tests.support.wheels import sdist_members, tarred, write_folder

CODE = """
    import mindspore as ms
    ms.ops.fresh(1)
"""
FROM_1_5 = {
    "pyproject": {"pyproject.toml": '[project]\ndependencies = ["MindSpore >= 1.5", "numpy"]'},
    "an extra": {"pyproject.toml": '[project.optional-dependencies]\nms = ["mindspore>=1.5"]'},
    "poetry": {"pyproject.toml": '[tool.poetry.dependencies]\nmindspore = ">=1.5"'},
    "setup.cfg": {"setup.cfg": "[options]\r\ninstall_requires =\r\n  mindspore>=1.5  # why\r\n"},
    "setup.py": {"setup.py": 'setup(install_requires=["mindspore>=1.5"])'},
    "requirements": {"requirements.txt": "--pre\n\nmindspore>=1.5 \\\n  --hash=sha256:0\n"},
    "saved by PowerShell": {"Requirements.TXT": "mindspore>=1.5\r\n".encode("utf-16")},
    "included": {"requirements.txt": "-r base.txt", "base.txt": "-r base.txt\nmindspore>=1.5"},
    "beside one for developers": {
        "requirements-dev.txt": "mindspore==2.0",
        "requirements/runtime.txt": "mindspore>=1.5",
    },
}


@pytest.mark.parametrize("layout", FROM_1_5)
def test_every_admitted_release_is_checked(report, tmp_path, layout):
    write_folder(tmp_path, FROM_1_5[layout])
    found = report(CODE, "--declared", status=1)
    (project,) = found["projects"]
    assert project["declared"] == "mindspore>=1.5"
    assert [each["release"] for each in project["releases"]] == ["1.5", "2.0", "3.0"]
    assert [(each["line"], each["release"]) for each in found["findings"]] == [(2, "1.5")]


POETRY = "[tool.poetry.dependencies]\nmindspore = %s"
WHEEL = "https://example.org/mindspore-2.0%2Bcpu-py3-none-any.whl"
FOR_DEVELOPERS = {"requirements-dev.txt": "mindspore==3.0"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"requirements.txt": "mindspore>=1.5", "requirements/tpu.txt": "mindspore==3"}, ">=1.5"),
        ({"requirements/base.txt": "mindspore>1", "requirements/tpu.txt": "mindspore==3"}, ">1"),
        ({"requirements-a.txt": "mindspore>1", "requirements-b.txt": "MindSpore > 1"}, ">1"),
        ({"requirements.in": "mindspore>1", "requirements.txt": "mindspore==2.0"}, ">1"),
        ({"requirements.txt": "-c c.txt\nmindspore>1", "c.txt": "mindspore<3\nx==1"}, ">1,<3"),
        ({"requirements.txt": "-cc.txt", "c.txt": "mindspore<3", **FOR_DEVELOPERS}, "==3.0"),
        ({"requirements.txt": "# not \\\nmindspore>1\n-e .\n./x"}, ">1"),
        ({"requirements.txt": f"mindspore @ {WHEEL}#sha256=0 ; os_name == 'posix'"}, "==2.0"),
        ({"requirements.txt": WHEEL}, "==2.0"),
        ({"requirements.txt": "wheels/mindspore-2.0.tar.gz"}, "==2.0"),
        ({"pyproject.toml": POETRY % '">=2.0 <2.3"'}, ">=2.0,<2.3"),
        ({"pyproject.toml": POETRY % '"^2.0, !=2.0.1"'}, ">=2.0,!=2.0.1,<3.0"),
        ({"pyproject.toml": POETRY % '"=2.0"'}, "==2.0"),
        ({"pyproject.toml": POETRY % '"1.0 | 2.0"'}, "==1.0 or mindspore==2.0"),
        ({"pyproject.toml": POETRY % f'{{url = "{WHEEL}"}}'}, "==2.0"),
        (
            {
                "pyproject.toml": 'project.dependencies = ["mindspore>1"]\n'
                + POETRY % '{source="a"}'
            },
            ">1",
        ),
        ({"setup.py": 'A = ["mindspore>1"]\nsetup(install_requires=A)', **FOR_DEVELOPERS}, ">1"),
        ({"setup.py": 'A = []\nA += ["mindspore>1"]\nsetup(**dict(install_requires=A))'}, ">1"),
        ({"setup.py": 'setup(extras_require={"ms": ["mindspore>1"]})', **FOR_DEVELOPERS}, ">1"),
        ({"setup.py": "setup(install_requires=f())", "requirements.txt": "mindspore>1"}, ">1"),
        (
            {
                "setup.py": 'with open("CHANGES.txt") as f: text = f.read()\n'
                'with open(join(here, "deps", "run.txt")) as f: needs = f.readlines()\n'
                "setup(install_requires=needs)",
                "deps/run.txt": "mindspore>1",
                "requirements.txt": "mindspore==3.0",
            },
            ">1",
        ),
    ],
)
def test_the_requirement_is_the_one_that_pip_would_use(report, tmp_path, files, expected):
    write_folder(tmp_path, files)
    (project,) = report("import mindspore", "--declared", status=0)["projects"]
    assert project["declared"] == f"mindspore{expected}"


def test_an_sdist_declares_in_its_packaging_files(run, tmp_path):
    files = {
        "app/__init__.py": "import mindspore\nmindspore.ops.fresh(1)",
        "setup.cfg": "[options]\ninstall_requires = mindspore>=1.5",
    }
    (tmp_path / "app-1.tar.gz").write_bytes(tarred(sdist_members("app", "1", files)))
    said = run("app-1.tar.gz", "--declared", status=1).stdout
    assert "mindspore>=1.5 in app-1.tar.gz/setup.cfg" in said


def test_it_says_what_the_line_needs(run, tmp_path):
    code = "import mindspore\nmindspore.ops.fresh(1)"
    write_folder(tmp_path, {"requirements.txt": "mindspore>=1.0", "src/net.py": code})
    said = "You declare mindspore>=1.0 in requirements.txt, but line 2 of src/net.py needs 2.0."
    assert said in run("src", "--declared", status=1).stdout


def test_a_test_with_one_outcome_is_a_dead_guard_and_no_failure(report, tmp_path):
    write_folder(tmp_path, {"requirements.txt": "mindspore>=1.5"})
    source = """
        import sys, mindspore as ms
        from packaging.version import Version
        if Version(ms.__version__) < Version("1.2"): ms.ops.ancient()
        if Version(ms.__version__) >= Version("1.5"): pass
        if Version(ms.__version__) >= Version("2.0"): pass
        if Version(ms.__version__) >= Version("9.0"): pass
        if Version(ms.__version__) == Version("1.7"): pass
        if sys.version_info >= (3, 0) or 1 < 2: pass
    """
    found = report(source, "--declared", status=0)["findings"]
    assert [(each["line"], each["kind"], each["message"]) for each in found] == [
        (3, "DEAD_GUARD", "this test is always false for mindspore>=1.5"),
        (4, "DEAD_GUARD", "this test is always true for mindspore>=1.5"),
    ]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"requirements.txt": "numpy"}, "no requirement of mindspore is declared"),
        ({"requirements.txt": "mindspore>=9"}, "no release that mindspore>=9"),
        ({"requirements.txt": "mindspore=>1"}, "'mindspore=>1' is not a requirement"),
        ({"pyproject.toml": "[project"}, "pyproject.toml: Expected ']'"),
        ({"pyproject.toml": "[project]\ndependencies = 1"}, "not laid out as packaging asks"),
        (
            {"requirements-cpu.txt": "mindspore>1", "requirements/tpu.txt": "mindspore==3"},
            "requirements-cpu.txt has mindspore>1, requirements/tpu.txt has mindspore==3",
        ),
        ({"setup.py": "setup(install_requires=f())", **FOR_DEVELOPERS}, "only a build can tell"),
        ({"requirements.txt": "-c gone.txt\nmindspore"}, "includes gone.txt, which cannot be read"),
        ({"requirements.txt": "mindspore @ git+https://example.org/m@v2"}, "names no release"),
        ({"requirements.txt": "-e git+https://example.org/m#egg=mindspore"}, "names no release"),
        ({"pyproject.toml": POETRY % '"latest"'}, "'latest' is not a version constraint"),
    ],
)
def test_a_requirement_that_cannot_be_used_is_bad_input(run, tmp_path, files, cause):
    write_folder(tmp_path, {"net.py": "import mindspore", **files})
    assert cause in run(".", "--declared", status=2).stderr


def test_the_pre_commit_hook_checks_the_declared_releases(run, tmp_path):
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    program, command, *arguments = shlex.split(hook["entry"])
    assert (program, command) == ("opcat", "check")
    code = "from mindspore.ops import gone"
    write_folder(tmp_path, {"requirements.txt": "mindspore<2", "net.py": code})
    run(*arguments, *hook["args"], status=0)
    write_folder(tmp_path, {"requirements.txt": "mindspore"})
    run(*arguments, *hook["args"], status=1)
