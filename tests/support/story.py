"""A small framework over three releases, for tests of what is served and printed."""

from tests.support.snapshots import function, primitive, record, snapshot

GENERATED = "mindspore.ops.auto_generate.gen_ops_prim"


def release(version, day, empty_like, transpose, *others):
    return snapshot(
        version,
        primitive(f"{GENERATED}.EmptyLike", call=empty_like, targets=("Ascend", "CPU")),
        primitive(f"{GENERATED}.Transpose", call=transpose),
        function("mindspore.ops.concat", "tensors, axis=0"),
        function("mindspore.mint.concat", "tensors, dim=0"),
        *others,
        aliases={"mindspore.ops.Transpose": f"{GENERATED}.Transpose"},
        project="mindspore",
        day=day,
    )


OLD = release(
    "2.7.0",
    "2025-09-10",
    "input, dtype=None",
    "input, input_perm",
    primitive(f"{GENERATED}.TableEvict"),
    function("mindspore.ops.pad", "x, mode='constant'"),
)
MIDDLE = release(
    "2.7.1",
    "2025-10-27",
    "input, dtype=None, pin_memory=False",
    "input, dims",
    function("mindspore.ops.pad", "x, mode='edge'"),
    function("mindspore._helper"),
)
NEW = release(
    "2.8.0",
    "2026-01-30",
    "input, dtype=None, pin_memory=False",
    "input, dims",
    function("mindspore.ops.pad", "x, mode='edge'"),
    function("mindspore.ops.imag", "input"),
)


def record_story(database):
    record(database, OLD, MIDDLE, NEW)
