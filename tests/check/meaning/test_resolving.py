"""What a name stands for. `ops.gone` is in 1.x only, and `ops.add` takes two arguments."""

import pytest

from tests.support.wheels import write_folder

CASES = {
    "imports in any spelling": """
        import mindspore
        import mindspore as ms
        import mindspore.ops as O
        import importlib
        from mindspore import ops as F
        from mindspore.ops import add as plus
        mindspore.ops.gone(1)  # breaks
        ms.ops.gone(1)  # breaks
        O.gone(1)  # breaks
        F.gone  # breaks
        plus(1)  # breaks
        plus(1, 2)
        getattr(F, "gone")  # breaks
        importlib.import_module("mindspore.ops").gone(1)  # breaks
    """,
    "a failed import is not repeated at each use": """
        from mindspore.ops import (
            add,
            gone,  # breaks
        )
        import mindspore.api as api  # breaks
        gone(1)
        api.jit(print)
        def f():
            return gone(2)
    """,
    "a module behind a function of its name can be imported from": """
        from mindspore.ops.norm import norm
        from mindspore.ops.norm import other  # breaks
        norm(1)
    """,
    "aliases": """
        from mindspore import ops
        plus, minus = ops.add, None
        plus(1)  # breaks
        old = ops.gone  # breaks
        old(1)
        (again := plus)(1, 2)
        again(1)  # breaks
    """,
    "parameters, locals and targets shadow": """
        from mindspore import ops
        def f(ops): ops.gone()
        def g():
            ops = load()
            ops.gone()
            return lambda: ops.gone()
        def h():
            for ops in load(): ops.gone()
        def i():
            with load() as ops: ops.gone()
        def j():
            try: load()
            except KeyError as ops: ops.gone()
        def k(value):
            match value:
                case [ops]: ops.gone()
        [ops.gone() for ops in load()]
        lambda *ops: ops.gone()
        [x for x in ops.gone()]  # breaks
        def m(ops=ops.gone): ...  # breaks
    """,
    "a class body's names are not its methods'": """
        from mindspore import ops
        class Net:
            ops = load()
            ops.gone()
            def f(self):
                ops.gone()  # breaks
    """,
    "reassignment is followed in order": """
        from mindspore import ops
        op = ops.Add()
        op(1)  # breaks
        op = load()
        op(1)
        def later():
            op(1)
    """,
    "a name with two meanings is left alone": """
        from mindspore import ops
        if load():
            from mindspore.ops import add as op
        else:
            from mindspore.ops import relu as op
        op(1)
        op(1, 2)
        f = ops.add if load() else ops.relu
        f(1)
    """,
    "a branch that leaves does not blur what follows": """
        from mindspore import ops
        def f(x):
            op = ops.add
            if x:
                op = ops.relu
                return op(x)
            return op(x)  # breaks
    """,
    "a loop may come round with another value": """
        from mindspore import ops
        op = ops.add
        for index in range(2):
            op(1, 2) if index == 0 else op(1)
            op = ops.relu
    """,
    "global and nonlocal rebind from afar": """
        from mindspore import ops
        op = ops.add
        def switch():
            global op
            op = ops.relu
        switch()
        op(1)
        def outer():
            inner_op = ops.add
            def switch():
                nonlocal inner_op
                inner_op = ops.relu
            switch()
            inner_op(1)
    """,
    "a function sees imports that come after it": """
        def f():
            ops.gone(1)  # breaks
        from mindspore import ops
    """,
    "a relative import is not the framework": """
        import mindspore
        from .mindspore import ops
        from ... import mindspore as ms
        ops.gone()
        ms.ops.gone()
    """,
    "a star import supplies what some release has": """
        from mindspore.ops import *
        add(1)  # breaks
        gone(1)  # breaks
        print(defined_elsewhere(1))
    """,
    "a star import may replace a name": """
        from mindspore import ops
        from mindspore.ops import add
        from numpy import *
        add(1, 2, out=3)
        ops.gone(1)  # breaks
    """,
    "operators are built in one method and called in another": """
        from mindspore import nn
        from mindspore.ops import operations as P
        class Net(nn.Cell):
            shared = P.Add()
            def construct(this, x):
                this.transpose(x, dims=1)
                this.transpose(x, input_perm=1)  # breaks
                this.sharded(x)  # breaks
                this.shared(x)  # breaks
                this.optional(x)  # breaks
                P.Add()(x)  # breaks
                return [this.transpose(y) for y in x]  # breaks
            def __init__(self, more):
                self.transpose = P.Transpose()
                self.sharded = P.Add().shard(1)
                self.optional = P.Add() if more else None
    """,
    "an attribute with two meanings is left alone": """
        from mindspore import nn, ops
        class Net(nn.Cell):
            def __init__(self):
                self.first = self.second = self.third = self.fourth = ops.Add()
            def reset(self):
                self.first = nn.Dense(1)
                def later():
                    self.fourth = load()
            def construct(self, x):
                self.first(x), self.second(x), self.fourth(x)
                self.third(x)  # breaks
        class Other(Net):
            def __init__(self):
                self.second = nn.Dense(1)
        class Unrelated:
            def __init__(self):
                self.third = nn.Dense(1)
            @staticmethod
            def f(self):
                self.third(1, 2)
    """,
    "what the code sets on the framework is there": """
        from mindspore import ops
        ops.gone = load()
        setattr(ops, "add", load())
        ops.gone(1), ops.add(1)
    """,
    "attributes of functions, instances and constants are not ops": """
        import mindspore as ms
        ms.float32.itemsize, ms.__file__, ms.ops.add.cache, ms.nn.Dense.mro()
        ms.ops.Add().anything, ms.ops.add(1, 2).shape, ms.ops.add(1, 2)(3)
        ms.nn.Dense.nothing  # breaks
    """,
    "annotations count where Python evaluates them": """
        from mindspore import ops
        def f(x: ops.gone):  # breaks
            y: ops.gone = x
    """,
    "postponed annotations do not count": """
        from __future__ import annotations
        from mindspore import ops
        def f(x: ops.gone) -> ops.gone: ...
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_names_resolve_as_python_resolves_them(breaks_as_marked, case):
    breaks_as_marked(CASES[case])


def test_names_are_followed_through_the_users_own_modules(run, tmp_path):
    base = """
from mindspore import ops as F
class Base:
    def __init__(self):
        self.add = self.replaced = F.Add()
    def f(self):
        self.replaced(1)
"""
    net = """
from . import F
from app.base import *
class Net(Base):
    def __init__(self):
        self.replaced = print
    def g(self):
        self.add(1)
        F.gone(1)
"""
    files = {"app/__init__.py": "from .base import F", "app/base.py": base, "app/net.py": net}
    write_folder(tmp_path, files)
    lines = run("app", "--release", "2.0", status=1).stdout.splitlines()
    assert [each.split(": ")[0] for each in lines[:-3]] == ["app/net.py:8:9", "app/net.py:9:9"]


def test_circular_names_end(report, tmp_path):
    write_folder(tmp_path, {"a.py": "from b import *\nx = y", "b.py": "from a import *\ny = x"})
    source = """
        import mindspore
        from a import x, z
        x(), z()
        class Net(Net):
            def f(self):
                self.a, self.b = self.b.c, self.a.c
                self.a()
    """
    assert report(source, status=0)["findings"] == []


def test_long_chains_are_read_to_their_end(breaks_as_marked):
    total = " + ".join(["1"] * 600)
    branches = "".join(f"elif x == {number}: pass\n" for number in range(300))
    source = f"from mindspore import ops\nx = {total}\nif x: pass\n{branches}ops.gone  # breaks"
    breaks_as_marked(source)
