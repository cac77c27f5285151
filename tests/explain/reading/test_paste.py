"""A traceback reads the same however it was copied."""

import html
import json
from io import StringIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from catalog.compat.reference import Arguments
from catalog.explain.reading import symptoms as s
from catalog.explain.reading.forms import FORMS
from catalog.explain.reading.paste import Paste
from catalog.explain.reading.source import chains

ERROR = "TypeError: full() got an unexpected keyword argument 'names'"
SYMPTOM = s.BadCall("full", s.UnexpectedKeyword("names"))
TRACEBACK = f"""Traceback (most recent call last):
  File "train.py", line 9, in <module>
    build()
  File "/env/site-packages/nets/build.py", line 4, in build
    return torch.full((2,), 1.0, names=("N",))
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
{ERROR}
"""


def each_line(*prefixes):
    return "".join(f"{prefix}{line}\n" for line in TRACEBACK.splitlines() for prefix in prefixes)


COPIES = {
    "plain": TRACEBACK,
    "two ranks in turn": each_line("[rank0]: ", "[rank1]: "),
    "a worker's log": each_line("\x1b[1;36m(Worker pid=5)\x1b[0m ERROR 05-18 08:55:27 [a.py:9] "),
    "colour codes without their escape": TRACEBACK.replace("full", "[0;31mfull[0m"),
    "quoted": each_line("> "),
    "in one line": TRACEBACK.replace("\n", " "),
    "wrapped": TRACEBACK.replace("unexpected keyword", "unexpected\nkeyword"),
    "JSON": json.dumps({"message": TRACEBACK}),
    "HTML": html.escape(TRACEBACK),
    "Windows": TRACEBACK.replace("/", "\\").replace("\n", "\r\n"),
    "Chinese": "报错如下：" + TRACEBACK.replace("'names'\n", "‘names’请问怎么解决？"),  # noqa: RUF001
    "raised again": f"{TRACEBACK}\nThe above exception was the direct cause of the following "
    'exception:\n\nTraceback (most recent call last):\n  File "run.py", line 2, in main\n'
    f"    raise Failed(error) from error\nRuntimeError: no model: {ERROR[11:]}",
    "Python 3.13": 'Traceback (most recent call last):\n  File "a.py", line 4, in build\n'
    "    return torch.full(\n           ~~~~~~~~~~^\n        (2,), 1.0,\n        ^^^^^^^^^^\n"
    f'        names=("N",),\n        ^^^^^^^^^^^^^\n    )\n    ^\n{ERROR}',
    "IPython": "TypeError    Traceback (most recent call last)\nCell In[1], line 2\n"
    "      1 import nets\n----> 2 nets.build()\n\nFile ~/nets/build.py:4, in build(n)\n"
    "      3     a = np.full(3, 0)\n----> 4     return torch.full(\n      5         (2,), 1.0,\n"
    f'      6         names=("N",))\n\n{ERROR}',
    "pytest": "    def build(n):\n        a = np.full(3, 0)\n"
    f'>       return torch.full((2,), 1.0, names=("N",))\nE       {ERROR}\n\n'
    f"build.py:4: TypeError\nFAILED test_a.py::test_it - {ERROR}",
    "the prompt": '>>> torch.full((2,), 1.0, names=("N",))\nTraceback (most recent call last):\n'
    f'  File "<stdin>", line 1, in <module>\n{ERROR}\n>>> ',
}


def last_call(text):
    error = Paste(text).errors()[0]
    sources = [frame.source for frame in error.frames if frame.source]
    return error.symptom, next(chain for chain in chains(sources[-1]) if chain.calls)


@pytest.mark.parametrize("text", COPIES.values(), ids=COPIES)
def test_the_error_and_its_line_are_found(text):
    symptom, chain = last_call(text)
    assert (symptom, chain.names) == (SYMPTOM, ("torch", "full"))
    assert chain.calls == (Arguments(("tuple", "float"), (("names", "tuple"),)),)


def test_richs_frames_are_read():
    class torch:
        def full(size): ...

    console = Console(file=StringIO(), force_terminal=True, width=200)
    try:
        torch.full(2, names=1)
    except TypeError:
        console.print_exception()
    symptom, chain = last_call(console.file.getvalue())
    assert (symptom.fault, chain.names) == (SYMPTOM.fault, ("torch", "full"))


def test_a_windows_path_names_its_module():
    text = f'File "C:\\env\\Lib\\site-packages\\torch\\nn\\init.py", line 1, in f\n  g()\n{ERROR}'
    assert Paste(text).errors()[0].frames[-1].module_in("torch") == "torch.nn.init"


def test_an_error_that_was_handled_is_left_out_unless_the_handler_only_rewords_it():
    def chained(handler):
        text = (
            f"{TRACEBACK}\nDuring handling of the above exception, another exception occurred:\n\n"
            f'Traceback (most recent call last):\n  File "train.py", line 11, in <module>\n'
            f"    {handler}\nValueError: no"
        )
        return SYMPTOM in [each.symptom for each in Paste(text).errors()]

    assert not chained("int('x')")
    assert chained("raise ValueError('no')")


@pytest.mark.parametrize(
    ("text", "versions"),
    [
        (
            "torch==2.1.2+cu121 torch_npu 2.1.0.post3",
            {"torch": "2.1.2", "torch-npu": "2.1.0.post3"},
        ),
        ("cannot import name 'x' from 'a'\ntorch 2.1.2", {"torch": "2.1.2"}),
        ("torch 2.0.1cu118", {"torch": "2.0.1"}),
        ("PyTorch version: 2.4.1", {"torch": "2.4.1"}),
        ("MindSpore版本：2.7.0", {"mindspore": "2.7.0"}),  # noqa: RUF001
        ("/usr/local/Ascend/ascend-toolkit/8.2.RC1/opp", {"cann": "8.2rc1"}),
        ("/envs/PyTorch-2.1.0/lib", {}),
        ("requires torch>=2.4.0; upgrade to torch 2.6.0", {}),
        ("torch 2.1.2 and torch 2.4.1", {}),
    ],
)
def test_a_version_counts_only_where_it_is_the_installed_one(text, versions):
    found = {
        name: Paste(text).version_of(name) for name in ("torch", "torch-npu", "mindspore", "cann")
    }
    assert {name: version for name, version in found.items() if version} == versions


PIECES = [form.cue for form in FORMS] + list("'\"()[]\\.:\n ❱") + TRACEBACK.split(" ")


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40))
def test_any_text_is_read_without_failing(pieces):
    for error in Paste(" ".join(pieces)).errors():
        for frame in error.frames:
            assert all(chain.names for chain in chains(frame.source))
