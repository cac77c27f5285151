"""PyTorch's rule for operator schemas."""

import json

import pytest

from catalog.model.changes.compare import compare_definitions
from ingest.readers.formats import decode_document, read_document
from ingest.readers.reader import Request


def definition(schema):
    document = decode_document("ops.yaml", f"- func: {json.dumps('f' + schema)}\n".encode())
    (snapshot,) = read_document(document, Request(release="1"), None)
    return snapshot.entries["aten::f"].definition


OUT = "Tensor(a!) out"
CASES = [
    ("(int a) -> ()", "(int? a) -> ()", "SAFE"),
    ("(int? a) -> ()", "(int a) -> ()", "BREAKING"),
    ("(float? a) -> ()", "(Scalar? a) -> ()", "SAFE"),
    ("(Scalar a) -> ()", "(float a) -> ()", "BREAKING"),
    ("(int[] a) -> ()", "(Scalar[] a) -> ()", "BREAKING"),
    ("(int[2] a) -> ()", "(SymInt[2] a) -> ()", "SAFE"),
    ("(int[2] a) -> ()", "(int[] a) -> ()", "BREAKING"),
    ("(ScalarType a) -> ()", "(int a) -> ()", "SAFE"),
    ("(int a) -> ()", "(int b) -> ()", "BREAKING"),
    ("(int a) -> ()", "(int a=1) -> ()", "SAFE"),
    ("(int a=1) -> ()", "(int a=2) -> ()", "RISKY"),
    ("(int a=1) -> ()", "(int a) -> ()", "BREAKING"),
    ("(int[2] a=1) -> ()", "(int[2] a=[1, 1]) -> ()", "SAFE"),
    ("(float a=1) -> ()", "(float a=1.0) -> ()", "SAFE"),
    ("(int a) -> ()", "(*, int a) -> ()", "BREAKING"),
    ("(*, int a) -> ()", "(int a) -> ()", "SAFE"),
    ("(Tensor a) -> ()", "(Tensor(a!) a) -> ()", "RISKY"),
    ("(Tensor a) -> ()", "(Tensor(a) a) -> ()", "BREAKING"),
    ("(int a) -> ()", "(int a, int b=0) -> ()", "SAFE"),
    ("(int a) -> ()", "(int a, int b) -> ()", "BREAKING"),
    ("(*, int a=0) -> ()", "(*, int b=0, int a=0) -> ()", "BREAKING"),
    ("(*, int a=0, int b=0) -> ()", "(*, int b=0, int a=0) -> ()", "BREAKING"),
    (f"(int a, *, {OUT}) -> ()", f"(int a, int b=0, *, {OUT}) -> ()", "SAFE"),
    ("() -> Tensor?", "() -> Tensor", "SAFE"),
    ("() -> Tensor", "() -> Tensor?", "BREAKING"),
    ("() -> Tensor", "() -> (Tensor, Tensor)", "BREAKING"),
    ("() -> (Tensor a, Tensor b)", "() -> (Tensor a, Tensor c)", "BREAKING"),
]


@pytest.mark.parametrize(("old", "new", "worst"), CASES)
def test_the_worst_change_follows_pytorchs_rule(old, new, worst):
    severities = [d.verdict.severity for d in compare_definitions(definition(old), definition(new))]
    assert min(severities, key=lambda severity: severity.rank, default="SAFE") == worst
