"""The cause that is given is the one that the paste shows."""

import pytest

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from tests.explain.frameworks import SYMEIG, TORCH, traceback
from tests.support.snapshots import function, module, snapshot

VERBOSE = "TypeError: StepLR.__init__() got an unexpected keyword argument 'verbose'"
GONE = "ImportError: cannot import name 'old_norm' from 'torch'"


@pytest.fixture
def first(explainer):
    return explainer(*TORCH)


def test_the_line_that_is_explained_is_quoted_unless_it_is_all_there_is(first):
    assert f'"{GONE}"' in first(traceback("from torch import old_norm", GONE))["summary"]
    assert GONE not in first(GONE)["summary"]
    assert '"MemoryError: none left"' in first(traceback("f()", "MemoryError: none left"))["doubt"]


@pytest.mark.parametrize("line", ["made = kind(o, 1, verbose=True)", "made = kind("])
def test_a_class_that_refuses_the_packages_own_call_is_the_users(first, line):
    found = first(traceback("optim.build(Mine)", VERBOSE, ("torch/optim/a.py", "build", line)))
    assert found["specifier"] is None
    assert "torch itself makes this call" in found["doubt"]


@pytest.mark.parametrize("line", ["made = kind(o, **options)", "made = kind("])
def test_a_keyword_that_the_package_only_passes_on_is_still_pinned(first, line):
    text = traceback("optim.build(verbose=True)", VERBOSE, ("torch/optim/a.py", "build", line))
    assert first(text)["specifier"] == ">=2.1.0,<=2.4.0"


@pytest.mark.parametrize("folder", ["ajax", "jax", "jaxson"])
def test_a_folder_does_not_name_a_package(explainer, folder):
    first = explainer(
        snapshot("1.0", module("demo"), function("demo.spin", "a"), project="demo"),
        snapshot("2.0", module("demo"), function("demo.spin", "a, pin=1"), project="demo"),
    )
    text = traceback("spin(1, pin=2)", "TypeError: spin() got an unexpected keyword argument 'pin'")
    found = first(text.replace("train.py", f"/srv/{folder}/train.py"))
    assert found["specifier"] == ">=2.0"


@pytest.mark.parametrize(
    ("package", "distribution"),
    [("sklearn", "scikit-learn"), ("cv2", "opencv-python"), ("PIL", "pillow")],
)
def test_a_missing_project_is_named_as_the_index_has_it(first, package, distribution):
    assert f"needs {distribution}" in first(f"module '{package}' has no attribute 'x'")["doubt"]


def test_every_replacement_that_a_message_names_is_given(explainer):
    notice = Deprecation(SYMEIG, "demo.values", ("demo.vectors",))
    gone = Definition(OpKind.TOMBSTONE, "demo.both", deprecated=True, deprecation=notice)
    first = explainer(snapshot("1.0", module("demo"), gone, project="demo"))
    found = first(f"RuntimeError: {SYMEIG}")
    assert found["replacements"] == ["demo.values", "demo.vectors"]
    assert "demo.values or demo.vectors" in found["summary"]


def test_a_deprecation_warning_gets_its_replacement_and_no_pin(first):
    found = first("a.py:1: FutureWarning: `torch.old_norm(x)` is deprecated. Use `torch.zeros`.")
    assert (found["replacement"], found["specifier"]) == ("torch.zeros", None)
    assert "It was removed after torch 2.1.0, by 2.4.0" in found["summary"]
    assert "known to deprecate" in first("UserWarning: torch.zeros is deprecated")["doubt"]


def test_a_folder_that_hides_a_package_gets_no_pin(first):
    assert "a folder" in first(f"{GONE} (unknown location)")["doubt"]
