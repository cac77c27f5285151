"""What a check leaves out is said, and what it could not read does not pass."""

import json
import subprocess

import pytest

from catalog.check.code import files
from tests.support.wheels import write_folder

FINE = "import mindspore\n"
BROKEN = "from mindspore.ops import gone\n"
ON = ("--release", "2.0")


@pytest.mark.parametrize(
    "content",
    [FINE + "def f(:\n", FINE.encode("utf-16"), FINE + "x = [" + "1," * files.MOST_TOKENS + "]"],
    ids=["syntax", "utf-16", "too many tokens"],
)
def test_an_unreadable_file_that_names_a_checked_package_fails_the_gate(run, tmp_path, content):
    write_folder(tmp_path, {"ok.py": FINE, "gen/new.py": content})
    result = run(".", *ON, status=2)
    assert "nothing found that breaks" in result.stdout
    assert "--exclude gen/new.py" in result.stderr
    for pattern in ("gen/new.py", "gen", "gen/", "new.py", "**/n*.py", "./gen"):
        run(".", *ON, "--exclude", pattern, status=0)
    run(".", *ON, "--exclude", "ew.py", status=2)


def test_a_package_that_only_an_unreadable_file_imports_counts(run, tmp_path):
    write_folder(tmp_path, {"ok.py": FINE, "new.py": "import torch\ndef f(:\n"})
    run(".", "--release", "mindspore==2.0", status=2)
    run(".", "--project", "mindspore", *ON, status=0)


def test_an_unreadable_file_that_names_none_is_a_warning(run, tmp_path):
    write_folder(tmp_path, {"ok.py": FINE, "template.py": "def ${name}(): ...\n"})
    assert "template.py:1:5: not checked" in run(".", *ON, status=0).stderr


def test_linked_folders_are_checked_and_dangling_links_do_not_pass(run, tmp_path):
    write_folder(tmp_path, {"src/ok.py": FINE, "lib/net.py": BROKEN})
    (tmp_path / "src/lib").symlink_to(tmp_path / "lib")
    assert "src/lib/net.py:1" in run("src", *ON, status=1).stdout
    (tmp_path / "src/lost.py").symlink_to(tmp_path / "nowhere.py")
    assert "src/lost.py could not be read" in run("src", *ON, status=2).stderr


def test_imports_that_the_catalog_lacks_are_named_with_the_command_that_covers_them(run, tmp_path):
    code = FINE + "import json, helper, app.tools, peft\nfrom sklearn import svm\nfrom . import x\n"
    write_folder(tmp_path, {"run/a.py": code, "run/helper.py": "", "app/tools.py": ""})
    found = json.loads(run("run/a.py", "--format", "json", status=0).stdout)
    assert found["uncheckedImports"] == ["peft", "sklearn"]
    command = "opcat check run/a.py --fetch --release peft==latest --release scikit-learn==latest"
    assert command in run("run/a.py", status=0).stdout


def test_code_that_imports_nothing_catalogued_is_told_how_to_check_it(run, tmp_path):
    write_folder(tmp_path, {"a.py": "import peft\n"})
    assert "opcat check a.py --fetch --release peft==latest" in run("a.py", status=2).stderr


def test_annotations_name_files_from_the_root_of_the_repository(run, tmp_path, monkeypatch):
    write_folder(tmp_path, {"services/train/net.py": BROKEN})
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    monkeypatch.chdir(tmp_path / "services")
    said = run("train", *ON, "--format", "github", status=1).stdout
    assert "::error file=services/train/net.py,line=1" in said


def test_a_long_chain_of_subclasses_is_followed(breaks_as_marked):
    chain = "".join(f"class C{n + 1}(C{n}):\n    def f(self): self.op(1)\n" for n in range(2000))
    breaks_as_marked(
        "from mindspore import ops\nclass C0:\n    def __init__(self): self.op = ops.Transpose()\n"
        f"{chain}    def g(self): self.op(1, input_perm=2)  # breaks\n".replace("(1)", "(1, 2)")
    )
