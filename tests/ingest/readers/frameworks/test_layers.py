"""What holds for any package that is built on a framework."""

from tests.support.python_package import Package


def test_the_python_that_canns_build_generates_is_internal():
    glue = "pkg.vendors.op_impl.ai_core.tbe.radius"
    package = Package({glue.replace(".", "/") + ".py": "def f(): ...", "pkg/a.py": "def f(): ..."})
    assert (package.entry(f"{glue}.f").public, package.entry("pkg.a.f").public) == (False, True)
