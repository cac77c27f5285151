"""Names that lead across projects, and names that modules and constants share with ops."""

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.paths import module_key
from catalog.query.log import EventFilter
from catalog.query.names import resolve
from tests.support.snapshots import function, klass, method, module, primitive, snapshot


def found(view, *names):
    matches = resolve(view.loader, view.inventory.projects, names)
    return [[f"{op.project.name}: {op.path}" for op in matches[name]] for name in names]


def test_what_a_plugin_adds_to_another_namespace_is_the_plugins(view_of):
    view = view_of(
        snapshot(
            "1",
            module("host"),
            klass("host.Base"),
            method("host.Base.to"),
            klass("host.Tensor", bases=("host.Base",), mro=("host.Base",)),
            project="host",
        ),
        snapshot(
            "1",
            module("plug"),
            module("plug.npu"),
            function("plug.npu.sync"),
            aliases={
                module_key("host.npu"): module_key("plug.npu"),
                "host.Tensor.to": "plug.npu.sync",
                "host.wait": "plug.npu.sync",
            },
            project="plug",
        ),
    )
    assert found(view, "host.npu.sync", "host.npu", "host.wait", "host.Tensor.to", "host.no") == [
        ["plug: host.npu.sync"],
        ["plug: host.npu"],
        ["plug: host.wait"],
        ["host: host.Tensor.to"],
        [],
    ]


def test_a_module_or_a_constant_makes_no_tie_with_an_op(view_of):
    view = view_of(
        snapshot("1", module("a.relu"), function("a.deep.relu"), module("a.f"), function("a.f")),
        snapshot("1", Definition(OpKind.CONSTANT, "b.relu"), project="b"),
    )
    assert found(view, "relu", "a.relu", "f") == [
        ["demo: a.deep.relu"],
        ["demo: a.relu"],
        ["demo: a.f"],
    ]
    assert view.timeline(view.op("a.f"))["1"].definition.kind is OpKind.FUNCTION


def test_the_log_of_a_name_has_the_events_of_every_project(view_of):
    view = view_of(
        snapshot("1", primitive("demo.ops.Abs")),
        snapshot("1", Definition(OpKind.KERNEL, "Abs"), project="kernels"),
    )
    events = view.events(view.select_events(EventFilter(op="Abs")).after(0, 10))
    assert [event.op for event in events] == ["demo.ops.Abs", "Abs"]


def test_a_schema_makes_no_tie_with_its_python_path(view_of):
    schema = function("npu::gelu", kind=OpKind.SCHEMA)
    view = view_of(snapshot("1", schema, aliases={"plug.gelu": "npu::gelu"}))
    assert found(view, "gelu", "plug.gelu") == [["demo: npu::gelu"], ["demo: plug.gelu"]]


def test_a_value_may_have_members_that_its_class_does_not_list(view_of):
    flags = Definition(OpKind.CONSTANT, "demo.flags", instance_of="demo.Flags")
    view = view_of(snapshot("1", klass("demo.Flags"), flags))
    release = view.inventory.project("demo").release("1")
    states = [view.state(release, f"demo.{owner}.fast") for owner in ("flags", "Flags")]
    assert [state.presence for state in states] == ["UNKNOWN", "ABSENT"]
