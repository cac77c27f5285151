"""What decorators make of a signature."""

from textwrap import dedent

import pytest

from tests.support.python_package import module


def decorated(wrapper, target="def f(x, axis=0): ..."):
    body = dedent(wrapper).strip().replace("\n", "\n    ")
    return module(
        "import functools, warnings\n"
        f"def wrap(function):\n    @functools.wraps(function)\n    {body}\n    return wrapper\n"
        f"@wrap\n{target}\n"
    )


def parameters(package, path="pkg.f"):
    return {each.name: each for each in package[path].signatures[0].parameters}


@pytest.mark.parametrize(
    ("wrapper", "names"),
    [
        ("def wrapper(*args, **kwargs): return function(*args, **kwargs)", ["x", "axis"]),
        (
            "def wrapper(*args, policy=None, **kwargs): return function(*args, **kwargs)",
            ["x", "axis", "policy"],
        ),
        (
            "def wrapper(*a, **k):\n    k.pop('resume', None)\n    return function(*a, **k)",
            ["x", "axis", "resume"],
        ),
        ("def wrapper(*args, **kwargs): return function(1, *args, **kwargs)", ["axis"]),
    ],
)
def test_a_wrapper_adds_swallows_or_supplies_arguments(wrapper, names):
    package = decorated(wrapper)
    assert list(parameters(package)) == names
    assert package["pkg.f"].signatures[0].doubts == ()


def test_a_keyword_that_a_wrapper_renames_is_deprecated_with_its_replacement():
    package = decorated("""
        def wrapper(*args, **kwargs):
            if "dim" in kwargs:
                warnings.warn("dim is deprecated", FutureWarning)
                kwargs["axis"] = kwargs.pop("dim")
            return function(*args, **kwargs)
    """)
    assert parameters(package)["dim"].deprecation.replacement == "axis"
    assert not package["pkg.f"].deprecated


def test_a_decorator_that_was_not_read_leaves_a_refusal_in_doubt():
    (signature,) = module("import other\n@other.wrap\ndef f(x): ...")["pkg.f"].signatures
    assert "KEYWORDS" in signature.doubts
    assert signature.unfollowed == ("other.wrap",)


def test_declaring_an_interface_leaves_no_doubt():
    package = module("""
        from zope.interface import implementer
        @implementer(Interface)
        class C:
            def __init__(self): ...
    """)
    assert [each.doubts for each in package["pkg.C"].signatures] == [()]


@pytest.mark.parametrize(
    ("body", "is_doubted"),
    [
        ("return super().__new__(Custom)", True),
        ("cls = Custom; return super().__new__(cls)", True),
        ("return super().__new__(cls)", False),
    ],
)
def test_a_class_that_makes_another_may_take_that_ones_arguments(body, is_doubted):
    package = module(f"""
        class Operator:
            def __new__(cls, *args, **kwargs): {body}
            def __init__(self, shape): ...
        class Custom(Operator):
            def __init__(self, shape, matvec): ...
    """)
    assert bool(package["pkg.Operator"].signatures[0].doubts) is is_doubted


def test_a_decorated_lambda_is_a_function():
    package = module("""
        def documented(text): return lambda function: function
        f = documented("docs")(lambda x, /, out=None: x)
    """)
    assert package.texts("pkg.f") == ["(x, /, out=None)"]


@pytest.mark.parametrize("hands_on", [False, True])
def test_long_work_on_docs_does_not_hide_what_happens_to_the_constructor(hands_on):
    rows = tuple(range(30))
    package = module(f"""
        def takes_more(cls):
            own = cls.__init__
            def init(self, *args, extra=None, **kwargs): own(self, *args, **kwargs)
            cls.__init__ = init
        def documented(cls):
            for a in {rows}:
                for b in {rows}:
                    for c in {rows}:
                        cls.__doc__ = getattr(cls, "text") + c
            {"takes_more(cls)" if hands_on else ""}
            return cls
        class Base:
            def __init__(self, config): ...
        @documented
        class Net(Base):
            prefix: str = "net"
    """)
    if hands_on:
        assert package.texts("pkg.Net", "INIT") != ["(config)"]
    else:
        assert package.texts("pkg.Net", "INIT") == ["(config)"]
        assert package["pkg.Net"].signatures[0].doubts == ()


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (
            "import enum\nclass C(enum.Enum):\n A = 1, 2\n def __init__(self, a, b): ...",
            "(value, *values)",
        ),
        (
            "class M(type):\n def __call__(cls, key): ...\n"
            "class C(metaclass=M):\n def __init__(self, a): ...",
            "(key)",
        ),
        (
            "import attrs\n@attrs.define\n"
            "class C:\n x = attrs.field()\n _y = attrs.field(default=0)",
            "(x, y=0)",
        ),
        (
            "from dataclasses import dataclass\nfrom typing import ClassVar\n"
            "@dataclass\nclass B:\n a: int = 1\n b: int = 2\n"
            "@dataclass\nclass C(B):\n a: int\n b: ClassVar[int]",
            "(a=1)",
        ),
    ],
)
def test_a_class_is_called_as_its_metaclass_or_its_fields_say(source, text):
    assert module(source).texts("pkg.C", "INIT") == [text]
