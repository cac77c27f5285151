"""Folders, encodings and notebooks."""

import json

import pytest

from tests.check.frameworks import wheel_requiring
from tests.support.wheels import write_folder

BROKEN = "from mindspore.ops import gone\n"


def check(run, *paths, status=1):
    return json.loads(run(*paths, "--release", "2.0", "--format", "json", status=status).stdout)


def notebook(*cells):
    kinds = [("markdown" if each.startswith("# ") else "code", each) for each in cells]
    return json.dumps({"cells": [{"cell_type": k, "source": s.splitlines(True)} for k, s in kinds]})


def test_folders_are_searched_for_the_users_own_code(run, tmp_path):
    names = ["a.py", "deep/b.py", ".git/c.py", "env/d.py", "x/site-packages/e.py", "f.txt", "run"]
    write_folder(tmp_path, {**dict.fromkeys(names, BROKEN), "env/pyvenv.cfg": ""})
    (tmp_path / "loop").symlink_to(tmp_path)
    found = check(run, ".", "a.py", "run")
    assert [each["file"] for each in found["findings"]] == ["a.py", "deep/b.py", "run"]


@pytest.mark.parametrize(
    "data",
    [
        f"# é\n{BROKEN}".encode("utf-8-sig"),
        f"# coding: latin-1\n{BROKEN}# é".encode("latin-1"),
        f"# coding: gbk\n{BROKEN}# 转置".encode("gbk"),
        f"'\\d'\r\n{BROKEN}".encode(),
        f"\f\r{BROKEN}".encode(),
    ],
)
def test_files_are_read_however_they_were_saved(run, tmp_path, data):
    write_folder(tmp_path, {"a.py": data})
    assert [each["line"] for each in check(run, "a.py")["findings"]] == [2]


def test_columns_count_characters(report):
    found = report("import mindspore\n'转置'; mindspore.gone", "--release", "2.0")
    assert found["findings"][0]["column"] == 7


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bad.py", "print 'old'"),
        ("bad.py", "\0"),
        ("bad.py", "import os".encode("utf-16")),
        ("bad.py", "x" + ".y()" * 900),
        ("bad.py", "(" * 5000),
        ("bad.ipynb", "{"),
        ("bad.ipynb", "[]"),
    ],
    ids=["syntax", "nul", "utf-16", "long chain", "nesting", "json", "no notebook"],
)
def test_a_file_that_cannot_be_read_is_named_and_the_rest_is_checked(run, tmp_path, name, content):
    write_folder(tmp_path, {name: content, "good.py": BROKEN})
    found = check(run, ".")
    assert [each["file"] for each in found["unreadable"]] == [name]
    assert [each["file"] for each in found["findings"]] == ["good.py"]
    assert name in run(".").stderr
    assert "no file could be read" in run(name, status=2).stderr


def test_notebooks_are_one_program_without_their_magics(run, tmp_path):
    cells = [
        "# Title",
        "!pip install \\\n  mindspore\n%matplotlib inline\nfrom mindspore import ops\nops.add?",
        "%%bash\nops.gone(1)",
        "%%time\nfiles = !ls\nif files:\n    !echo it's here\n    %time ops.gone(1)",
        "a cell of prose",
        "x = (1\n% ops.gone(1))\nawait ops.add(1)",
    ]
    write_folder(tmp_path, {"a.ipynb": notebook(*cells)})
    found = check(run, "a.ipynb", status=2)
    assert [(each["cell"], each["line"]) for each in found["findings"]] == [(4, 5), (6, 2), (6, 3)]
    assert [each["cell"] for each in found["unreadable"]] == [5]
    assert "a.ipynb:cell 6:3:7: breaking" in run("a.ipynb", "--release", "2.0", status=2).stdout
    annotations = run("a.ipynb", "--release", "2.0", "--format", "github", status=2).stdout
    assert "::error file=a.ipynb,title=Breaking on mindspore 2.0::cell 4, line 5: " in annotations


def test_a_notebook_is_known_in_any_case_and_a_timed_assignment_is_checked(run, tmp_path):
    cell = "from mindspore import ops\ny = %time ops.gone(1)"
    write_folder(tmp_path, {"NOTEBOOK.IPYNB": notebook(cell)})
    for path in (".", "NOTEBOOK.IPYNB"):
        (found,) = check(run, path)["findings"]
        assert (found["cell"], found["line"], found["column"]) == (1, 2, 11)


def test_a_wheel_is_checked_against_its_own_requirement(run, tmp_path):
    wheel = wheel_requiring(["mindspore>=1.5"], tmp_path, "app", "1.0", {"app/net.py": BROKEN})
    assert [each["file"] for each in check(run, wheel.name)["findings"]] == ["app/net.py"]
    assert "You declare mindspore>=1.5 in app" in run(wheel.name, "--declared", status=1).stdout
    assert "is a package" in run(wheel.name, "--release", "2.0", "--fix", status=2).stderr


def test_checked_code_is_never_run(report, tmp_path):
    report("import mindspore\nopen('ran', 'w')", status=0)
    assert not (tmp_path / "ran").exists()
