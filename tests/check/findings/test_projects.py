"""What the command says, and its exit status."""

import pytest

from tests.support.wheels import write_folder

OPS = "from mindspore import nn, ops\n"


def test_a_break_says_why_since_when_and_the_new_name(opcat, wheels, tmp_path):
    opcat("ingest", *(path for (project, _), path in wheels.items() if project == "mindspore"))
    source = OPS + "ops.Transpose()(1, input_perm=2)\nfrom mindspore.api import jit\n"
    file = write_folder(tmp_path, {"net.py": source}) / "net.py"
    assert opcat("check", file, "--release", "v3.0.0", status=1).stdout.splitlines() == [
        f"{file}:2:1: breaking: a call of mindspore.ops.Transpose() has no keyword argument"
        " input_perm; renamed input_perm to dims (since 2.0; works in 1.5)",
        f"{file}:3:27: breaking: mindspore.api is not in mindspore 3.0;"
        " now at mindspore.graph.jit (since 2.0; works in 1.5)",
        "",
        "mindspore 3.0: 2 breaking.",
        "Checked 5 uses in 1 file.",
    ]


def test_a_use_that_is_too_new_says_from_when_it_works(report):
    (finding,) = report(OPS + "ops.fresh(1)", "--release", "1.0", status=1)["findings"]
    assert (finding["kind"], finding["since"], finding["worksIn"]) == ("MISSING", None, "2.0")


def test_an_upgrade_lists_the_risky_changes_that_touch_the_code(report):
    source = """
        from mindspore import nn, ops
        from mindspore.ops import relu
        ops.softmax(1)
        ops.softmax(1, 0), ops.softmax(1, axis=0), ops.pad(1, 2, mode="edge")
        relu(1)
        nn.Dense(1)(2)
    """
    found = report(source, "--release", "3.0", "--from", "1.0", status=0)["findings"]
    assert [(each["line"], each["severity"], each["since"]) for each in found] == [
        (3, "RISKY", "2.0"),
        (5, "RISKY", "2.0"),
        (6, "RISKY", "2.0"),
    ]
    assert "default of axis changed from -1 to None" in found[0]["message"]
    report(source, "--release", "3.0", "--from", "1.0", "--fail-on", "risky", status=1)
    without_origin = report(source, "--release", "3.0", status=0)["findings"]
    assert [each["kind"] for each in without_origin] == ["DEPRECATED"]


def test_an_argument_that_lands_on_another_parameter_breaks_an_upgrade(report):
    source = OPS + "ops.pad(1, 2, 'edge')\nops.Transpose()(1, 2)"
    (finding,) = report(source, "--release", "2.0", "--from", "1.5", status=1)["findings"]
    assert (finding["severity"], finding["kind"]) == ("BREAKING", "ARGUMENT_MOVED")
    assert "argument 3 was mode and is now value" in finding["message"]


def test_an_upgrade_ignores_overloads_and_bases_that_the_code_does_not_use(report):
    source = "import torch\ndef f(x: torch.Tensor):\n    torch.any(x, 0), x.abs()"
    assert report(source, "--release", "2.5", "--from", "2.0", status=0)["findings"] == []


def test_deprecations_name_the_replacement_and_fail_only_on_request(report):
    source = "from torch import nn\nnn.clip(1)\nnn.scale(1, 2)\nnn.scale(1, legacy=True)"
    found = report(source, "--release", "2.5", status=0)["findings"]
    assert [(each["line"], each["kind"], each["since"], each["replacement"]) for each in found] == [
        (2, "DEPRECATED", "2.5", "torch.nn.scale"),
        (4, "DEPRECATED", "2.5", None),
    ]
    report(source, "--release", "2.5", "--fail-on", "deprecated", status=1)
    report(source, "--release", "2.0", "--fail-on", "deprecated", status=0)


def test_without_a_release_it_gives_a_specifier_and_the_lines_that_bound_it(report, run):
    found = report(OPS + "from mindspore import mint\nops.gone(1)", status=0)
    assert found["projects"][0]["specifier"] == "==1.5"
    assert [(each["line"], each["release"]) for each in found["findings"]] == [
        (2, "1.0"),
        (3, "2.0"),
    ]
    assert "Runs on mindspore==1.5 (the catalog has 1.0 to 3.0)." in run(".").stdout
    assert run(".", "--format", "github").stdout.startswith("::notice file=net.py,line=2,")


def test_code_that_runs_nowhere_fails_with_the_nearest_miss(report):
    found = report(OPS + "ops.gone(1)\nops.fresh(1)\nops.fresh(2)", status=1)
    assert found["projects"][0]["specifier"] is None
    assert [(each["line"], each["release"]) for each in found["findings"]] == [(2, "3.0")]


def test_a_release_with_unknown_uses_is_not_called_verified(report, run):
    (project,) = report("from mindspore.mint import abs\nabs(1)", status=0)["projects"]
    assert (project["runsOn"], project["unverified"]) == (["1.5", "2.0"], ["3.0"])
    assert (project["specifier"], project["possibleSpecifier"]) == (">=1.5,<=2.0", ">=1.5")
    assert "May run on mindspore>=1.5, not verified" in run(".").stdout
    assert "not verified" in run(".", "--release", "3.0", status=0).stdout


def test_what_is_not_checked_is_counted_with_its_reason(report):
    source = """
        import mindspore as ms
        ms.ops.add(**options)
        getattr(ms.ops, name)(1)
        ms.ops.add.cache
        (ms.ops.add if name else print)(1)
        ms.ops.gone  # opcat: ignore
    """
    found = report(source, "--release", "2.0", status=0)
    reasons = ["UNPACKED", "DYNAMIC", "NOT_AN_OP", "AMBIGUOUS", "SILENCED"]
    assert [each["reason"] for each in found["notChecked"]] == reasons


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ((), ["mindspore", "torch"]),
        (("--project", "torch"), ["torch"]),
        (("--project", "torch", "--project", "torch_npu"), ["torch", "torch-npu"]),
    ],
)
def test_projects_are_those_named_or_else_those_imported(report, arguments, names):
    found = report("import mindspore, torch, numpy", *arguments, status=0)
    assert [each["name"] for each in found["projects"]] == names


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["missing.py"], 2, "no such file"),
        (["empty"], 2, "no .py or .ipynb files"),
        (["plain.py"], 2, "imports none of the catalog's projects"),
        (["both.py", "--release", "2.0"], 2, "say which of mindspore, torch"),
        (["both.py", "--from", "1.0"], 2, "--from needs a --release"),
        (["both.py", "--release", "1.0", "--release", "1.5"], 2, "give one release"),
        (["both.py", "--release", "torch-npu==2.5"], 2, "is not being checked"),
        (["both.py", "--project", "torch", "--release", "9"], 2, "it has 2.0, 2.5"),
        (["both.py", "--project", "jax"], 2, "no project jax"),
        (["both.py", "--as-of", "0"], 2, "the catalog is empty"),
    ],
)
def test_bad_use_names_its_cause(run, tmp_path, arguments, status, cause):
    write_folder(tmp_path, {"both.py": "import mindspore, torch", "plain.py": "", "empty/a": ""})
    result = run(*arguments, status=status)
    assert cause in result.stderr
    assert result.stdout == ""
