import json
import re

import pytest
from click.testing import CliRunner

from opcat.main import main
from tests.support.repositories import Repository
from tests.support.wheels import write_folder, write_wheel

SCHEMAS = "src/torchgen/packaged/ATen/native/native_functions.yaml"
OPS = """\
def f(a): ...


class Pool:
    def __init__(self, size): ...

    def forward(self, x): ...


def gone(): ...
"""
PROJECT = {
    "pyproject.toml": '[project]\nname = "demo"\nversion = "1.0"\n',
    "src/demo/__init__.py": "\nfrom demo.ops import (\n    Pool,\n    f,\n)\n",
    "src/demo/ops.py": OPS,
    SCHEMAS: "- func: abs(Tensor x) -> Tensor\n- func: abs.out(Tensor x) -> Tensor\n",
}


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setenv("OPCAT_DATABASE_URL", "no database is needed")

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def repository(tmp_path, monkeypatch):
    made = Repository(tmp_path / "demo")
    made.commit(PROJECT, "v1.0")
    monkeypatch.chdir(made.folder)
    return made


def annotated(result):
    pattern = r"^::(\w+) file=([^,]+),line=(\d+),title=[^:]*::(\S+): "
    found = re.findall(pattern, result.stdout, re.MULTILINE)
    return [(level, path, f"{file}:{line}") for level, file, line, path in found]


def test_moving_a_function_is_no_change(run, repository):
    write_folder(".", {"src/demo/ops.py": "\n\n" + OPS[OPS.index("class") :] + "def f(a): ...\n"})
    assert run("diff", "git:.#v1.0", ".", "--fail-on", "risky", "--format", "github").stdout == ""


@pytest.mark.parametrize("old", ["git:.#v1.0", "git:.#main", "git:.#HEAD"])
def test_a_breaking_change_fails_the_gate_until_it_is_waived(run, repository, old):
    write_folder(".", {"src/demo/ops.py": OPS.replace("f(a)", "f(renamed)")})
    gate = ["diff", old, ".", "--fail-on", "breaking"]
    assert "renamed" in run(*gate, status=1).stdout
    run(*gate, "--prefix", "demo.Pool")
    (change,) = json.loads(run("diff", old, ".", "--format", "json").stdout)["changes"]
    write_folder(
        ".", {"waivers.toml": f'[[waiver]]\nid = "{change["id"]}"\nreason = "100%\\nok"\n'}
    )
    waived = run(*gate, "--waivers", "waivers.toml", "--format", "github")
    assert annotated(waived) == [("notice", "demo.f", "src/demo/ops.py:1")]
    assert waived.stdout.count("\n") == 1
    assert "100%25" in waived.stdout


@pytest.mark.parametrize("new", [".", "git:.#HEAD"])
def test_each_change_is_annotated_at_its_line_the_worst_first(run, repository, new):
    ops = OPS.replace("size", "width").replace("x)", "x, pad=0)").replace("def gone(): ...\n", "")
    repository.commit(
        {
            "src/demo/ops.py": f"# A comment.\n{ops}",
            "src/demo/__init__.py": "from demo.ops import Pool\n",
            SCHEMAS: PROJECT[SCHEMAS].replace("out(Tensor x", "out(Tensor y"),
        }
    )
    found = annotated(run("diff", "git:.#v1.0", new, "--format", "github"))
    assert found[-1] == ("notice", "demo.Pool", "src/demo/ops.py:8")
    assert sorted(found[:-1]) == [
        ("error", "aten::abs.out", f"{SCHEMAS}:2"),
        ("error", "demo.Pool", "src/demo/ops.py:6"),
        ("error", "demo.f", "src/demo/__init__.py:4"),
        ("error", "demo.ops.gone", "src/demo/ops.py:10"),
    ]


@pytest.mark.parametrize("new", ["libs/a", "git:libs/a#HEAD"])
def test_files_are_named_from_the_root_of_the_repository(run, repository, new):
    repository.commit({f"libs/a/{path}": text for path, text in PROJECT.items()}, "v2")
    repository.commit({"libs/a/src/demo/ops.py": OPS.replace("f(a)", "f(b)")})
    found = annotated(run("diff", "git:libs/a#v2", new, "--format", "github"))
    assert found == [("error", "demo.f", "libs/a/src/demo/ops.py:1")]


def test_two_wheels_are_compared_in_the_order_given(run, tmp_path):
    one = write_wheel(tmp_path, "demo", "1", {"demo/__init__.py": "def f(): ..."})
    two = write_wheel(tmp_path, "demo", "2", {"demo/__init__.py": "def f(): ...\ndef g(): ..."})
    for old, new, expected in ((one, two, "12OP_ADDED"), (two, one, "21OP_REMOVED")):
        report = json.loads(run("diff", old, new, "--format", "json").stdout)
        assert report["from"] + report["to"] + report["changes"][0]["kind"] == expected
    run("diff", one, one, "--fail-on", "risky")


def test_a_saved_snapshot_is_a_baseline(run, repository, tmp_path):
    (tmp_path / "api.json").write_text(run("snapshot", ".").stdout)
    run("diff", tmp_path / "api.json", ".", "--fail-on", "risky")
    write_folder(".", {"src/demo/ops.py": OPS.replace("f(a)", "f()")})
    run("diff", tmp_path / "api.json", ".", "--fail-on", "breaking", status=1)


def test_a_baseline_from_before_deprecations_were_read_shows_no_change_in_them(run, tmp_path):
    ops = {
        "demo.*": {"kind": "MODULE", "defined_at": "demo", "public": False},
        "demo._impl.*": {"kind": "MODULE", "defined_at": "demo._impl"},
        "demo.f": {"kind": "FUNCTION", "parameters": ["a"], "deprecated": False},
    }
    baseline = {"opcat_snapshot": 1, "project": "demo", "release": "1", "ops": ops}
    source = 'def f(a):\n    """F.\n\n    .. deprecated:: 1\n    """\n'
    write_folder(tmp_path / "new", {"demo/__init__.py": source, "demo/_impl.py": ""})
    for stated, status in (({}, 0), ({"unsought": []}, 1)):
        (tmp_path / "api.json").write_text(json.dumps(baseline | stated))
        run("diff", tmp_path / "api.json", tmp_path / "new", "--fail-on", "risky", status=status)


def test_a_side_that_is_not_one_release_is_refused(run, repository):
    repository.commit({"src/demo/ops.py": ""}, "v2.0")
    assert "holds 2 releases" in run("diff", "git:.", ".", status=2).stderr
    write_folder(".", {"change.diff": repository.git("diff", "v1.0")})
    assert "is itself a diff" in run("diff", "change.diff", ".", status=2).stderr


@pytest.mark.parametrize(
    ("edit", "bump", "agrees"),
    [
        (("def f(a): ...", "def f(a): pass"), "patch", True),
        (("f(a)", "f(a, b=1)"), "minor", True),
        (("f(a)", "f()"), "major", False),
    ],
)
def test_the_changes_call_for_a_bump(run, repository, edit, bump, agrees):
    version = PROJECT["pyproject.toml"].replace("1.0", "1.1")
    write_folder(".", {"src/demo/ops.py": OPS.replace(*edit), "pyproject.toml": version})
    found = json.loads(run("diff", "git:.#v1.0", ".", "--format", "json").stdout)
    assert (found["bump"], found["bumpAgrees"]) == (bump, agrees)
    step = "allows that" if agrees else "is too small a step"
    said = f"a {bump} version; 1.0 to 1.1 {step}." if found["changes"] else "No changes."
    assert said in run("diff", "git:.#v1.0", ".").stdout


@pytest.mark.parametrize(
    ("file", "template"),
    [
        ("pyproject.toml", '[project]\nname="demo"\nrequires-python=">={}"\ndependencies=["{}"]'),
        (
            "setup.cfg",
            "[metadata]\nname=demo\n[options]\npython_requires=>={}\ninstall_requires={}",
        ),
        ("setup.py", 'setup(name="demo", python_requires=">={}", install_requires=["{}"])'),
        (
            "pyproject.toml",
            '[tool.poetry]\nname="demo"\n[tool.poetry.dependencies]\npython=">={}"\n{}="*"',
        ),
    ],
)
def test_narrower_requirements_are_listed_and_fail_no_gate(run, tmp_path, file, template):
    sides = [tmp_path / "old", tmp_path / "new"]
    for side, values in zip(sides, [("3.8", "six"), ("3.10", "numpy")], strict=True):
        write_folder(side, {"demo/__init__.py": "def f(): ...", file: template.format(*values)})
    text = run("diff", *sides, "--fail-on", "risky").stdout
    assert "- Requires-Python is now `>=3.10` (was `>=3.8`).\n- Now requires `numpy` (new)." in text
    found = json.loads(run("diff", *sides, "--format", "json").stdout)
    assert [each["name"] for each in found["requirements"]] == ["Requires-Python", "numpy"]
    assert found["bump"] == "minor"


def test_sarif_has_each_change_at_its_line_and_a_waived_one_suppressed(run, repository, tmp_path):
    write_folder(".", {"src/demo/ops.py": OPS.replace("f(a)", "f(b)").replace("gone", "new")})

    def results(*options):
        log = json.loads(run("diff", "git:.#v1.0", ".", "--format", "sarif", *options).stdout)
        assert (log["version"], log["runs"][0]["properties"]["bump"]) == ("2.1.0", "major")
        return {each["ruleId"]: each for each in log["runs"][0]["results"]}

    found = results()
    assert {rule: each["level"] for rule, each in found.items()} == {
        "PARAMETER_RENAMED": "error",
        "OP_REMOVED": "error",
        "OP_ADDED": "note",
    }
    assert found["OP_ADDED"]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "src/demo/ops.py"},
        "region": {"startLine": 10},
    }
    (change_id,) = found["OP_REMOVED"]["partialFingerprints"].values()
    (tmp_path / "w.toml").write_text(f'[[waiver]]\nid = "{change_id}"\nreason = "unused"')
    waived = results("--waivers", tmp_path / "w.toml")["OP_REMOVED"]
    assert waived["suppressions"] == [{"kind": "external", "justification": "unused"}]


@pytest.mark.parametrize("path", ["src/demo/ops.py", SCHEMAS])
def test_a_gate_does_not_pass_a_change_that_it_could_not_parse(run, tmp_path, path):
    files = {**PROJECT, "src/demo/template.py": "def ${name}(): ...\n"}
    old = write_folder(tmp_path / "old", files)
    new = write_folder(tmp_path / "new", {**files, path: "- [ def ("})
    run("diff", old, old, "--fail-on", "breaking")
    run("diff", old, new)
    refusal = run("diff", old, new, "--fail-on", "breaking", status=2).stderr.splitlines()[-1]
    assert f"cannot tell what changed in {path}, which" in refusal
