"""What is known of MindSpore."""

from textwrap import dedent

import pytest

from tests.support.python_package import Package, module

OPS = "mindspore.ops.x"
PRIMITIVE = """
    from mindspore._c_expression import Primitive_
    class Primitive(Primitive_):
        def __init__(self, name): ...
        def __call__(self, *args): ...
    class PrimitiveWithInfer(Primitive): ...
"""


@pytest.fixture(params=["whole package", "lone file"])
def operators(request):
    def read(source):
        header = "from mindspore.ops.primitive import Primitive, PrimitiveWithInfer\n"
        files = {"mindspore/ops/x.py": header + dedent(source)}
        if request.param == "whole package":
            files["mindspore/ops/primitive.py"] = PRIMITIVE
        return Package(files, "mindspore")

    return read


def test_a_primitive_has_its_call_mutation_and_attributes(operators):
    package = operators("""
        class Scale(Primitive):
            __mindspore_signature__ = (
                sig.make_sig('input', sig.sig_rw.RW_WRITE, dtype=sig.sig_dtype.T1),
                sig.make_sig('factor', dtype=sig.sig_dtype.T1),
            )
            @prim_arg_register
            def __init__(self, axis=()):
                self.add_prim_attr("side_effect_mem", True)
                self.add_prim_attr("computed", axis)
                if axis:
                    self.add_prim_attr("mode", 1)
                else:
                    self.add_prim_attr("mode", 2)
                self._set_prim_arg("axis", type_it(
                    'Scale', 'axis', axis, (D.DT_LIST_INT, D.DT_INT), D.DT_TENSOR))
            def __call__(self, input, factor=1): ...
        scale_op=Scale()
    """)
    scale = package[f"{OPS}.Scale"]
    assert scale.kind == "PRIMITIVE"
    assert [each.text for each in scale.signatures] == ["(axis=())", "(input, factor=1)"]
    assert [each.mutated for each in scale.signatures[1].parameters] == [True, False]
    assert scale.attributes == {
        "accepts.axis": ["Tensor", "int", "list[int]"],
        "dtype_groups": "0, 1",
        "side_effect_mem": True,
    }
    assert package[f"{OPS}.scale_op"].instance_of == f"{OPS}.Scale"


@pytest.mark.parametrize(
    ("signature", "init", "call"),
    [
        ("(make_sig('a'), make_sig('b', default=None))", "pass", ["(a, b=None, /)"]),
        ("(T, T)", "self.init_prim_io_names(inputs=['x', 'y'], outputs=['z'])", ["(x, y, /)"]),
        ("()", "self.init_prim_io_names(['x'], ['z'])", ["(x, /)"]),
        ("()", "self.init_prim_io_names(inputs=names, outputs=['z'])", None),
        ("()", "pass", None),
    ],
)
def test_without_a_call_method_the_declared_inputs_are_positional(operators, signature, init, call):
    package = operators(f"""
        class Op(PrimitiveWithInfer):
            __mindspore_signature__ = {signature}
            def __init__(self):
                {init}
        class Sub(Op): ...
    """)
    assert package.texts(f"{OPS}.Op") == package.texts(f"{OPS}.Sub") == call
    assert package[f"{OPS}.Sub"].kind == "PRIMITIVE"


@pytest.mark.parametrize(
    ("section", "targets", "deprecated"),
    [
        ("Supported Platforms:\n    ``GPU`` ``Ascend``", ("Ascend", "GPU"), False),
        ("Supported Platforms:\n    'Ascend', 'CPU'", ("Ascend", "CPU"), False),
        ("Supported Platforms:\n    ``CPU/GPU``", ("CPU", "GPU"), False),
        ("Supported Platforms:\n    Deprecated", None, True),
        ("Supported Platforms:\n\nExamples:", None, False),
        ("Only prose.", None, False),
    ],
)
def test_targets_come_from_supported_platforms(section, targets, deprecated):
    function = module(f'def f():\n """Text.\n\n{section}\n"""', "mindspore")["pkg.f"]
    assert (function.targets, function.deprecated) == (targets, deprecated)


DOCUMENTED = '''
    def top(*args, **kwargs):
        r"""
        top(input) -> Tensor

        .. function:: top(input, dim,
            keepdim=False) -> tuple(Tensor)
            :noindex:
        """
'''


def test_a_docstring_gives_the_overloads_of_a_function_that_takes_anything():
    assert module(DOCUMENTED, "mindspore").texts("pkg.top") == [
        "(input)",
        "(input, dim, keepdim=False)",
    ]


def test_docstrings_of_other_projects_are_prose():
    assert module(DOCUMENTED).texts("pkg.top") == ["(*args, **kwargs)"]


@pytest.mark.parametrize(("version", "is_open"), [("2.7.1", False), ("3.0.0", True)])
def test_compiled_tensor_methods_are_found_by_their_docstrings(version, is_open):
    package = Package(
        {
            "mindspore/version.py": f"__version__ = '{version}'",
            "mindspore/common/tensor.py": """
                from mindspore._c_expression import TensorPy
                class Tensor(TensorPy): ...
            """,
            "mindspore/common/_tensor_docs.py": '''
                from mindspore.common.tensor import Tensor
                attach_docstr("to", r"""to(dtype=None) -> Tensor

                .. method:: Tensor.to(other, copy=False) -> Tensor
                """)
            ''',
        },
        "mindspore",
    )
    tensor = "mindspore.common.tensor.Tensor"
    assert package.texts(f"{tensor}.to") == ["(dtype=None)", "(other, copy=False)"]
    assert package[tensor].open == is_open
    assert package.presence(f"{tensor}.device") == ("UNKNOWN" if is_open else "PRESENT")


def test_the_deprecating_decorator_is_given_the_words_that_it_logs():
    source = """
        def new(): ...
        @deprecated("2.1", "pkg.new", False)
        def old(): ...
    """
    notice = module(source, "mindspore")["pkg.old"].deprecation
    assert notice.message.startswith("'old' is deprecated from version 2.1")
    assert notice.replacement == "pkg.new"
