"""Random guards: where the evaluator picks a branch, it is the one that Python takes."""

import operator
import random
import re
from types import SimpleNamespace

import pytest
from packaging import version
from packaging.specifiers import SpecifierSet

PRELUDE = """import operator, re
import mindspore as ms
from mindspore import ops
from packaging import version
from packaging.specifiers import SpecifierSet
"""
HELPERS = """
PARTS = tuple(int(each) for each in ms.__version__.split("."))
def at_least(wanted, strictly=False):
    if strictly:
        return version.parse(ms.__version__) > version.parse(wanted)
    return version.parse(ms.__version__) >= version.parse(wanted)
def reaches(wanted):
    for have, need in zip(PARTS, wanted):
        if have != need:
            return have > need
    return True
"""
TESTS = [
    "ms.__version__ {op} {text}",
    "version.parse(ms.__version__) {op} version.Version({text})",
    "version.parse({text}) {op} version.parse(ms.__version__) {op2} version.parse({text2})",
    "version.parse(ms.__version__).release[{index}] {op} {number}",
    "PARTS {op} {parts}",
    "PARTS[:1] {op} {parts}",
    "PARTS[0] * 10 + PARTS[-1] - {number} {op} 14",
    "list(map(int, ms.__version__.split('.'))) {op} list({parts})",
    "float(ms.__version__[:3]) {op} {number}.5",
    "ms.__version__.startswith(({text}, {text2}))",
    "ms.__version__ {isin} [{text}, {text2}]",
    "ms.__version__ {isin} SpecifierSet('{op}' + {text})",
    "f'{{PARTS[0]}}.{{PARTS[1]}}' {op} {text}",
    "re.match({text}, ms.__version__) {same} None",
    "operator.{function}(PARTS, {parts})",
    "{{True: {number}, False: 1}}[PARTS {op} {parts}]",
    "{{ms.__version__, {text}}} {op} {{{text2}, {text}}}",
    "len(set([ms.__version__, {text}])) {op} {number}",
    "len({{each > 5 for each in PARTS}}) {op} {number}",
    "PARTS[0] {isin} {{{number}, 5}}",
    "{fold}(each {op} {number} for each in PARTS if each {op2} 1)",
    "max(PARTS, {parts}) == PARTS",
    "at_least({text})",
    "at_least({text}, strictly=True)",
    "reaches({parts})",
    "hasattr(ops, {name})",
    "getattr(ops, {name}, None) {same} None",
]
COMBINED = ["not ({0})", "({0}) and ({1})", "({0}) or ({1})", "({0}) if ({1}) else ({2})"]
COMBINED += ["bool({0}) != bool({1})", "all([{0}, {1}])"]
NAMES = {"1.5": ["gone", "pad"], "2.0": ["fresh", "pad"]}


def guard(rng, depth):
    if depth and rng.random() < 0.6:
        return rng.choice(COMBINED).format(*(guard(rng, depth - 1) for _ in range(3)))
    texts, comparisons = (
        ["1.5", "1.10", "2", "2.0", "2.0.0", "10.0"],
        ["<", "<=", "==", "!=", ">=", ">"],
    )
    return rng.choice(TESTS).format(
        op=rng.choice(comparisons),
        op2=rng.choice(comparisons),
        text=repr(rng.choice(texts)),
        text2=repr(rng.choice(texts)),
        parts=rng.choice([(1, 5), (1, 10), (2,), (2, 0), (2, 0, 0)]),
        number=rng.randrange(3),
        index=rng.choice([0, 1, -1]),
        isin=rng.choice(["in", "not in"]),
        same=rng.choice(["is", "is not"]),
        fold=rng.choice(["any", "all"]),
        function=rng.choice(["lt", "ge", "eq"]),
        name=repr(rng.choice(["gone", "fresh", "pad"])),
    )


@pytest.mark.parametrize("release", NAMES)
def test_the_branch_that_is_checked_is_the_one_that_python_takes(report, release):
    rng = random.Random(0)
    guards = [guard(rng, 2) for _ in range(400)]
    python = {"operator": operator, "re": re, "version": version, "SpecifierSet": SpecifierSet}
    python["ms"] = SimpleNamespace(__version__=release)
    python["ops"] = SimpleNamespace(**dict.fromkeys(NAMES[release], print))
    exec(HELPERS, python)
    branches = (f"if {each}: ops.yes_{i}\nelse: ops.no_{i}\n" for i, each in enumerate(guards))
    found = report(PRELUDE + HELPERS + "".join(branches), "--release", release)["findings"]
    checked = {each["path"].rpartition(".")[2] for each in found}
    not_taken = [f"{'no' if eval(e, python) else 'yes'}_{i}" for i, e in enumerate(guards)]
    assert [each for each, name in zip(guards, not_taken, strict=True) if name in checked] == []
    assert len(checked) > 0.8 * len(guards)
