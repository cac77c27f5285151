"""Signatures of functions and classes."""

import pytest

from tests.support.python_package import Package, module


def test_every_kind_of_parameter_is_read():
    package = module("async def f(a, /, b=1, *rest, c, d=None, **more): ...")
    assert package.texts("pkg.f") == ["(a, /, b=1, *rest, c, d=None, **more)"]


def test_spelling_prose_bodies_and_order_change_nothing():
    first = module("""
        def f(x: "list['T']" = u"a", eps=1e-5, shape=(1,2)) -> "int":
            '''Prose.'''
            return 1
        class C:
            def b(self): ...
            def a(self): ...
    """)
    second = module(
        b"class C:\r\n def a(self): pass\r\n def b(self): pass\r\n"
        b"def f(x: list[T]='a',\r\n eps=0.00001, shape=(1, 2,)) -> int: pass  # why\r\n"
    )
    assert first.reading == second.reading
    assert list(first.entries) == list(second.entries)


def test_strings_in_literal_keep_their_quotes():
    (signature,) = module("def f(x: Optional[\"Literal['a']\"]): ...")["pkg.f"].signatures
    assert signature.parameters[0].type == "Optional[Literal['a']]"


def test_methods_are_listed_under_each_alias_without_self():
    package = Package(
        {
            "pkg/__init__.py": "from .a import C\nmake = C.make\nrun = C().run",
            "pkg/a.py": """
                class C:
                    limit = 1
                    def __init__(self, x):
                        self.x, self._y = x, 2
                    def __call__(self, y): ...
                    def run(self, a): ...
                    go = run
                    @staticmethod
                    def plain(a): ...
                    @classmethod
                    def make(cls, a): ...
                    @property
                    def size(self): ...
                    @size.setter
                    def size(self, value): ...
                    class Inner:
                        def m(self): ...
            """,
        }
    )
    assert package.ops_in("pkg.C") == {"run", "go", "plain", "make", "size", "Inner", "limit", "x"}
    for path in ("C.run", "C.go", "C.plain", "C.make", "make", "run"):
        assert package.texts(f"pkg.{path}") == ["(a)"]
    assert package["pkg.C.size"].kind == "PROPERTY"
    assert package["pkg.C.Inner.m"].defined_at == "pkg.a.C.Inner.m"
    assert set(package["pkg.C"].names) == {"__call__", "__init__", "_y"}


def test_inherited_signatures_name_their_class_and_methods_are_not_copied():
    package = module("""
        class Root:
            def __init__(self, a): ...
            def method(self): ...
        class Left(Root): ...
        class Right(Root):
            def __init__(self, b): ...
            def forward(self, x): ...
        class Both(Left, Right): ...
    """)
    both = package["pkg.Both"]
    assert (both.bases, both.mro) == (
        ("pkg.Left", "pkg.Right"),
        ("pkg.Left", "pkg.Right", "pkg.Root"),
    )
    assert [(s.text, s.inherited_from) for s in both.signatures] == [
        ("(b)", "pkg.Right"),
        ("(x)", "pkg.Right"),
    ]
    assert package.ops_in("pkg.Both") == set()


@pytest.mark.parametrize(
    ("body", "call"),
    [
        ("def __call__(self, a): ...\n def construct(self, b): ...", ["(a)"]),
        ("def __call__(self, *args, **kwargs): ...\n def construct(self, b): ...", ["(b)"]),
        ("def forward(self, b): ...", ["(b)"]),
        ("@staticmethod\n def forward(ctx, b): ...", ["(base)"]),
        ("pass", ["(base)"]),
    ],
)
def test_which_method_is_the_call(body, call):
    package = module(f"class Base:\n def __call__(self, base): ...\nclass C(Base):\n {body}")
    assert package.texts("pkg.C") == call


@pytest.mark.parametrize(
    ("base", "init", "call", "is_open"),
    [
        ("", ["()"], [], False),
        ("object", ["()"], [], False),
        ("abc.ABC, typing.Generic[T]", ["()"], [], False),
        ("dict", None, [], False),
        ("typing.List[int]", None, [], False),
        ("numpy.ndarray", None, None, True),
        ("make_base()", None, None, True),
    ],
)
def test_a_base_that_was_not_read_makes_roles_and_members_unknown(base, init, call, is_open):
    package = module(f"import abc, numpy, typing\nclass C({base}): ...")
    assert package.texts("pkg.C", "INIT") == init
    assert package.texts("pkg.C") == call
    assert package["pkg.C"].open == is_open


def test_members_of_a_builtin_base_are_names():
    assert "keys" in module("class C(dict): ...")["pkg.C"].names


def test_records_get_the_init_that_python_generates():
    package = module("""
        from dataclasses import KW_ONLY, dataclass, field
        from typing import ClassVar, NamedTuple
        import attrs
        @dataclass
        class Base:
            a: int
            shared: ClassVar[int] = 0
            _: KW_ONLY
            b: list = field(default_factory=list)
        @dataclass(frozen=True)
        class Sub(Base):
            c: int = 1
            d: int = field(init=False)
        class Pair(NamedTuple):
            left: int
            right: int = 0
        @attrs.define
        class Other:
            x: int
        class Made:
            def __new__(cls, size): ...
    """)
    assert package.texts("pkg.Sub", "INIT") == ["(a, c=1, *, b=list())"]
    assert package.texts("pkg.Pair", "INIT") == ["(left, right=0)"]
    assert package.texts("pkg.Other", "INIT") == ["(x)"]
    assert package.texts("pkg.Made", "INIT") == ["(size)"]


@pytest.mark.parametrize(
    ("wrapper", "seen"),
    [
        ("def wrapper(*args, **kwargs): ...", "(x)"),
        ("@wraps(fn)\n def wrapper(other): ...", "(x)"),
        ("def wrapper(other): ...", "(other)"),
        ("def wrapper(*args, out=None, **kwargs): ...", "(x, *, out=None)"),
    ],
)
def test_a_decorator_changes_a_signature_only_as_its_wrapper_does(wrapper, seen):
    package = module(f"def deco(fn):\n {wrapper}\n return wrapper\n@deco\ndef f(x): ...")
    assert package.texts("pkg.f") == [seen]


def test_factories_and_lambdas_make_functions():
    package = module("""
        def factory(n):
            def made(a, b=1): ...
            return made
        first = factory(1)
        second = lambda z: z
    """)
    assert (package.texts("pkg.first"), package.texts("pkg.second")) == (["(a, b=1)"], ["(z)"])
    assert package["pkg.first"].defined_at == "pkg.first"


@pytest.mark.parametrize(
    ("implementation", "texts"),
    [
        ("*args, **kwargs", ["(a)", "(b, c)"]),
        ("a", ["(a)", "(b, c)"]),
        ("a, c=None", ["(a)", "(a, c=None)", "(b, c)"]),
    ],
)
def test_overloads_are_signatures(implementation, texts):
    overloads = "@overload\ndef f(b, c): ...\n@typing.overload\ndef f(a): ...\n"
    assert module(f"{overloads}def f({implementation}): ...").texts("pkg.f") == texts


def test_a_generic_function_takes_what_its_variants_take():
    package = module("""
        @functools.singledispatch
        def impl(name, types): ...
        @impl.register
        def _(lib: Library, name, key=""): ...
        @impl.register(int)
        def _(name, types): ...
        class Box:
            @singledispatchmethod
            def put(self, item): ...
            @put.register(list)
            def _(self, items, start=0): ...
        def registry(name): ...
        @registry.register
        def other(x, y): ...
    """)
    assert package.texts("pkg.impl") == ["(lib, name, key='')", "(name, types)"]
    assert package.texts("pkg.Box.put") == ["(item)", "(items, start=0)"]
    assert package.texts("pkg.registry") == ["(name)"]


@pytest.mark.parametrize(
    "name", ["cached.cache_clear", "plain.__name__", "plain.calls", "Pair.left", "C.m.cache_info"]
)
def test_an_attribute_of_a_function_is_unknown(name):
    package = module("""
        @functools.lru_cache
        def cached(): ...
        def plain(): ...
        plain.calls = 0
        if enabled():
            Pair = collections.namedtuple("Pair", ["left", "right"])
        else:
            def Pair(left, right): ...
        class C:
            @functools.cache
            def m(self): ...
    """)
    assert package.presence(f"pkg.{name}") == "UNKNOWN"


def test_a_module_that_a_function_shadows_still_lacks_names():
    package = Package({"pkg/__init__.py": "from .run import run", "pkg/run.py": "def run(): ..."})
    assert package.presence("pkg.run.walk") == "ABSENT"


def test_deprecation_is_read_from_decorators():
    package = module("""
        @deprecated("1.0")
        def old(): ...
        @deprecated_argument("x")
        def current(x): ...
        class Old:
            @typing_extensions.deprecated("no")
            def __init__(self): ...
    """)
    flags = [package[f"pkg.{name}"].deprecated for name in ("old", "current", "Old")]
    assert flags == [True, False, True]


def test_an_instance_that_cannot_be_called_is_a_constant():
    package = module("class F:\n def __call__(self, x): ...\nclass D: ...\nf = F()\nd = D()")
    assert (package["pkg.f"].kind, package["pkg.f"].instance_of) == ("INSTANCE", "pkg.F")
    assert package["pkg.f"].signatures[0].inherited_from == "pkg.F"
    assert (package["pkg.d"].kind, package["pkg.d"].instance_of) == ("CONSTANT", "pkg.D")


def test_what_a_metaclass_gives_its_class_is_not_absent():
    package = module("""
        class Meta(type):
            @property
            def WORLD(cls): ...
        class group(metaclass=Meta): ...
    """)
    assert package["pkg.group"].names == {"WORLD": None}


def test_only_signatures_from_a_stub_are_marked_as_documented():
    package = Package({"pkg/__init__.py": "def f(x): ...", "pkg/_fast.pyi": "def g(x): ..."})
    marks = [package[path].signatures[0].documented for path in ("pkg.f", "pkg._fast.g")]
    assert marks == [False, True]


@pytest.mark.parametrize(
    ("default", "recorded"),
    [
        # Python 3.12 reuses quotes inside an f-string, and knows more of Unicode than 3.11.
        ("f\"{names['a']!r:>{width}}\"", "f\"{names['a']!r:>{width}}\""),
        ("'\\U0001fae8'", "'\U0001fae8'"),
        ("['\\U0001fae8\\u200b']", "['\U0001fae8\\u200b']"),
    ],
)
def test_a_default_is_spelt_the_same_on_every_python(default, recorded):
    assert module(f"def f(x={default}): ...").texts("pkg.f") == [f"(x={recorded})"]


def test_members_of_a_builtin_base_are_those_of_any_supported_python():
    package = module("class Count(int): ...\nclass Ratio(float): ...")
    assert package.presence("pkg.Count.is_integer") == "UNKNOWN"
    assert package.presence("pkg.Ratio.from_number") == "UNKNOWN"
