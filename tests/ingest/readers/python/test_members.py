"""Abstract methods, and the attributes that a constructor sets."""

import pytest

from tests.support.python_package import Package, module


@pytest.mark.parametrize(
    ("bases", "enforced"),
    [
        ("abc.ABC", True),
        ("metaclass=abc.ABCMeta", True),
        ("metaclass=Meta", True),
        ("Base", True),
        ("collections.abc.Sized", True),
        ("object", False),
    ],
)
def test_a_method_is_abstract_where_python_enforces_it(bases, enforced):
    package = module(f"""
        import abc, collections.abc
        class Meta(abc.ABCMeta): ...
        class Base(abc.ABC): ...
        class C({bases}):
            @abc.abstractmethod
            def a(self): ...
            @property
            @abc.abstractmethod
            def p(self): ...
            @abc.abstractmethod
            def __call__(self, x): ...
            def plain(self): ...
    """)
    found = [package[f"pkg.C{name}"].abstract for name in (".a", ".p", "", ".plain")]
    assert found == [enforced, enforced, enforced, False]


def test_two_underscores_in_a_stub_mean_positional_only():
    stub = "def f(a, __x, y): ...\nclass C:\n    def m(self, __x, *, __k=1): ...\n"
    package = Package({"pkg/__init__.py": "def g(__x): ...", "pkg/fast.pyi": stub})
    assert package.texts("pkg.fast.f") == ["(a, x, /, y)"]
    assert package.texts("pkg.fast.C.m") == ["(x, /, *, __k=1)"]
    assert package.texts("pkg.g") == ["(__x)"]
