"""Deprecations, and functions that only raise."""

from textwrap import dedent, indent

import pytest

from catalog.model.releases.presence import look_up
from tests.support.python_package import Package, module


def old(body, decorator=""):
    block = indent(dedent(body).strip(), "    ")
    header = "import warnings\ndef new(x): ...\n"
    return module(f"{header}{decorator}\ndef old(x, keep=None, p=None):\n{block}")


def documented(text):
    return f'"""Does it.\n\n{dedent(text)}\n"""'


@pytest.mark.parametrize(
    ("body", "decorator"),
    [
        ("...", '@deprecated("It is going. Use `pkg.new` instead.")'),
        (documented(".. deprecated:: 1.2\n    Use :func:`new` instead."), ""),
        (documented(".. warning::\n    This function is deprecated in favor of `new`."), ""),
        (documented("Deprecated (see `new`)."), ""),
        ('warnings.warn("old is deprecated; use new() instead", FutureWarning)', ""),
        ('warnings.warn("old is deprecated. Please see `new()` for the new way.")', ""),
        ('text = "Use pkg.new."\nwarnings.warn(text, DeprecationWarning)\nreturn x', ""),
    ],
)
def test_a_deprecation_has_its_words_and_its_replacement(body, decorator):
    found = old(body, decorator)["pkg.old"]
    assert found.deprecated
    assert "new" in found.deprecation.message
    assert found.deprecation.replacement == "pkg.new"


@pytest.mark.parametrize(
    "body",
    [
        'if x:\n    warnings.warn("old is deprecated", DeprecationWarning)',
        'if x:\n    return x\nwarnings.warn("old is deprecated", DeprecationWarning)',
        'warnings.warn("this may be slow")',
        'warnings.warn("Passing a list is deprecated", DeprecationWarning)',
        documented("It replaces `older`, which is deprecated."),
        documented("This function is deprecated for sparse input."),
        documented("Args:\n    keep: Deprecated."),
    ],
)
def test_what_holds_for_some_calls_or_for_another_op_deprecates_nothing(body):
    assert old(body)["pkg.old"].deprecated is False


def test_a_replacement_that_the_package_lacks_is_not_offered():
    found = old("...", '@deprecated("Use `pkg.missing` instead.")')["pkg.old"]
    assert (found.deprecated, found.deprecation.replacement) == (True, None)


def test_a_class_is_deprecated_by_its_constructor_and_a_module_by_its_import():
    package = Package(
        {
            "pkg/__init__.py": """
                class Old:
                    def __init__(self):
                        warnings.warn("Old is deprecated.", FutureWarning)
            """,
            "pkg/legacy.py": 'warnings.warn("Use pkg.modern instead.", DeprecationWarning)',
            "pkg/modern.py": "",
        }
    )
    assert package["pkg.Old"].deprecated
    assert package.module("pkg.legacy").deprecation.replacement == "pkg.modern"
    assert package.module("pkg.modern").deprecated is False


def notices(body):
    parameters = old(body)["pkg.old"].signatures[0].parameters
    return {each.name: each.deprecation for each in parameters if each.deprecation}


@pytest.mark.parametrize(
    "body",
    [
        'if keep:\n    warnings.warn("The parameter `keep` is deprecated, use `p` instead.")',
        documented("Args:\n    keep (float): Deprecated. Use `p` instead.\n    p (float): Rate."),
        documented("Args:\n    keep (float): Deprecated(see `p`). Rate."),
        documented(":param keep: This argument is deprecated in favor of `p`."),
    ],
)
def test_a_parameter_is_deprecated_alone(body):
    assert {name: each.replacement for name, each in notices(body).items()} == {"keep": "p"}


@pytest.mark.parametrize(
    "text",
    [
        "Args:\n    keep: On.\n\n        .. deprecated:: 2\n            `keep=1` is deprecated.",
        "Args:\n    keep: Options.\n\n        - fast: Quick. This parameter will be removed.",
    ],
)
def test_one_of_its_values_or_keys_does_not_deprecate_a_parameter(text):
    assert notices(documented(text)) == {}


@pytest.mark.parametrize(
    "text",
    [
        ".. versionchanged:: 2\n    `x` is deprecated. Omit it.\n    `p` is now deprecated.",
        "Note:\n    - `x` is deprecated. Omit it.\n    - Slow.\n    - `p` is now deprecated.",
    ],
)
def test_each_parameter_of_one_note_has_its_own_words(text):
    assert {name: each.message for name, each in notices(documented(text)).items()} == {
        "x": "`x` is deprecated. Omit it.",
        "p": "`p` is now deprecated.",
    }


def test_a_function_that_only_raises_is_absent_and_so_is_one_that_only_calls_it():
    package = module("""
        def eigh(a): ...
        def symeig(a):
            raise RuntimeError("This function is now removed. Please use `pkg.eigh` instead.")
        class Tensor:
            def symeig(self):
                from pkg import symeig
                return symeig(self)
    """)
    for path in ("pkg.symeig", "pkg.Tensor.symeig"):
        state = look_up(package, path)
        assert (state.presence, state.removal.replacement) == ("ABSENT", "pkg.eigh")
        assert "now removed" in state.removal.message


@pytest.mark.parametrize(
    "method",
    [
        "def run(self): raise NotImplementedError",
        'def run(self): raise NotImplementedError("Subclasses implement this.")',
        '@abstractmethod\ndef run(self): raise RuntimeError("It was removed.")',
        'def run(self, name): raise KeyError(f"{name} was removed")',
        'def run(self, x):\n    if x:\n        raise RuntimeError("It was removed.")',
    ],
)
def test_a_method_that_raises_for_another_reason_is_there(method):
    assert module(f"class Base:\n{indent(method, '    ')}").presence("pkg.Base.run") == "PRESENT"
