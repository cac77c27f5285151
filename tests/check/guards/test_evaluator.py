"""The branch that would run on a release is the one that is checked."""

import pytest

from tests.support.wheels import write_folder

PRELUDE = """
import importlib.metadata, importlib.util, inspect, operator, re
import mindspore as ms
from mindspore import ops
from packaging import version
from packaging.specifiers import SpecifierSet

try:
    from mindspore.ops import fresh
    IMPORTED = True
except ImportError:
    fresh, IMPORTED = None, False

FLAG = version.parse(ms.__version__) >= version.parse("2")
COMPARE = {">=": operator.ge, "<": operator.lt}

def holds(how, wanted):
    return COMPARE[how](version.parse(ms.__version__), version.parse(wanted))

def reaches(current, wanted):
    for x, y in zip(current.split("."), wanted.split(".")):
        if int(x) != int(y):
            return int(x) > int(y)
    return True
"""
FROM_2_ON = [
    "version.Version(ms.__version__).major >= 2",
    'tuple(map(int, ms.__version__.split(".")[:2])) >= (2, 0)',
    '[int(each) for each in ms.__version__.split(".")] > [1, 10]',
    'ms.__version__ >= "2"',
    'not ms.__version__.startswith("1.")',
    'ms.__version__ in SpecifierSet(">=2")',
    'int(re.match(r"(\\d+)", ms.__version__)[1]) > 1',
    'importlib.metadata.version("mindspore") >= "2"',
    'importlib.util.find_spec("mindspore.graph")',
    'hasattr(ops, "fresh")',
    '"value" in inspect.signature(ops.pad).parameters',
    'holds(">=", "2.0")',
    'reaches(ms.__version__, "2.0")',
    "FLAG",
    "IMPORTED",
    "fresh is not None",
]


@pytest.mark.parametrize("test", FROM_2_ON)
def test_each_release_takes_its_own_branch(report, test):
    source = f"{PRELUDE}if {test}:\n    ops.only_new\nelse:\n    ops.only_old"
    for release, path in (("1.5", "mindspore.ops.only_old"), ("2.0", "mindspore.ops.only_new")):
        assert [each["path"] for each in report(source, "--release", release)["findings"]] == [path]


CASES = {
    "a guard that cannot be evaluated shelters only what it guards": """
        if compare(ms.__version__):
            ops.gone(1)
        ops.gone(1)  # breaks
    """,
    "refusing an argument shelters nothing": """
        class Net:
            def __init__(self, version):
                if not version:
                    raise ValueError
                ops.gone(1)  # breaks
            def f(self):
                ops.gone(1)  # breaks
    """,
    "a module that refuses the release breaks there": """
        if ms.__version__ >= "2":
            raise ImportError("too new")  # breaks
    """,
    "an outcome that is handed on": """
        class Net:
            def __init__(self, old):
                if old: ops.gone(1)
        class Settings:
            legacy = ms.__version__ < "2"
        def build(settings):
            if settings.legacy: ops.gone(1)
            if settings.other: ops.gone(1)  # breaks
        Net(old=hasattr(ops, "gone"))
    """,
    "a table that the version indexes": """
        def old(): ops.gone(1)
        {True: old, False: print}[ms.__version__ < "2"]()
    """,
    "a decorator that names a release": """
        @only_before("2.0")
        def f(): ops.gone(1)
        @deprecated("2.0")
        def g(): ops.gone(1)  # breaks
    """,
    "a helper that ends the program": """
        def stop_if_new():
            if ms.__version__ >= "2": sys.exit(0)
        def stop_if_empty(data):
            if not data: sys.exit(0)
        def test():
            stop_if_empty(load())
            ops.gone(1)  # breaks
            stop_if_new()
            ops.gone(1)
    """,
    "a probe that catches everything": """
        def attempt(): ops.gone(1)
        def works():
            try: attempt()
            except Exception: return False
            return True
    """,
    "a short function whose caller catches everything": """
        def deeper(): ops.gone(1)  # breaks
        def attempt(): ops.gone(1), deeper()
        try: attempt()
        except Exception: pass
    """,
    "tests of Python's version": """
        import sys
        if sys.version_info < (3, 0): ops.gone(1)
        if sys.version_info < (3, 12): ops.gone(1)  # breaks
    """,
    "a choice between the code's own functions ends": """
        def a(): return b
        def b(): return a
        if (a if load() else b)() or ms.__version__ >= "2": ops.gone(1)  # breaks
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_how_far_a_guard_reaches(breaks_as_marked, case):
    breaks_as_marked("        import mindspore as ms; from mindspore import ops" + CASES[case])


def test_torchs_version_compares_as_a_version_and_its_text_as_text(breaks_as_marked):
    source = """
        import torch
        if torch.__version__ >= "2.10" or torch.__version__ < (2, 1): torch.nn.OLD_LIMIT
        if str(torch.__version__) >= "2.10": torch.nn.OLD_LIMIT  # breaks
    """
    breaks_as_marked(source, "2.5")


def test_a_module_that_is_imported_only_for_type_checkers_is_checked(run, tmp_path):
    lazy = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from .net import f"
    net = "from mindspore import ops\ndef f():\n    ops.gone(1)"
    write_folder(tmp_path, {"app/__init__.py": lazy, "app/net.py": net})
    assert run(".", "--release", "2.0", status=1).stdout.startswith("app/net.py:3:5: breaking")


def test_a_loose_version_is_compared_with_text_as_with_a_version(breaks_as_marked):
    breaks_as_marked("""
        import mindspore as ms
        from distutils.version import LooseVersion
        if LooseVersion(ms.__version__) == "2.0":
            ms.ops.gone(1)  # breaks
        if LooseVersion(ms.__version__) >= "10.0" or "1.9" >= LooseVersion(ms.__version__):
            ms.ops.gone(1)
    """)
