"""A list of changes shows each real change once."""

from catalog.model.changes.change import ChangeFilter
from catalog.model.ops.definition import Definition, OpKind
from catalog.reports.wording.changes import summary
from tests.support.snapshots import (
    function,
    klass,
    method,
    module,
    primitive,
    signature,
    snapshot,
)


def changes(view, old="1", new="2", **chosen):
    project = view.inventory.project("demo")
    return view.changes(project.release(old), project.release(new), ChangeFilter(**chosen))


def lines(view, *releases, **chosen):
    return [f"{each.path}: {summary(each)}" for each in changes(view, *releases, **chosen)]


def instance(path, of, call):
    signatures = (signature(call, inherited_from=of),)
    return Definition(OpKind.INSTANCE, path, signatures=signatures, instance_of=of)


def test_a_change_is_listed_under_its_most_public_path(view_of):
    aliases = {"p.b.f": "p.impl.deep.f", "p.a.f": "p.impl.deep.f", "p._f": "p.impl.deep.f"}
    view = view_of(
        snapshot("1", function("p.impl.deep.f", "x"), aliases=aliases),
        snapshot("2", function("p.impl.deep.f", "x, y=1"), aliases=aliases),
    )
    (change,) = changes(view)
    assert (change.path, change.also_at) == ("p.a.f", ["p._f", "p.b.f", "p.impl.deep.f"])
    assert [each.path for each in changes(view, prefix="p.b")] == ["p.b.f"]


def test_a_class_that_comes_or_goes_is_one_change(view_of):
    new = [primitive("p.C"), method("p.C.m"), instance("p.c", "p.C", "input")]
    view = view_of(snapshot("1"), snapshot("2", *new))
    assert lines(view, internal=True) == ["p.C: added"]
    assert lines(view, "2", "1", internal=True) == ["p.C: removed"]
    assert [summary(each) for each in view.history(view.op("C.m"))] == ["added"]


def test_a_class_that_changes_is_one_change_with_its_instances_and_subclasses(view_of):
    def release(version, call):
        heir = Definition(OpKind.CLASS, "p.A", signatures=(signature(call, inherited_from="p.C"),))
        return snapshot(version, klass("p.C", call=call), instance("p.c", "p.C", call), heir)

    view = view_of(release("1", "x"), release("2", "x, y=1"))
    assert [(each.path, each.also_at) for each in changes(view)] == [("p.C", ["p.A"])]


def test_what_came_and_went_in_between_is_not_listed(view_of):
    view = view_of(
        snapshot("1", function("p.f", "a")),
        snapshot("2", function("p.f", "a, b=1"), function("p.brief")),
        snapshot("3", function("p.f", "a, c=2")),
    )
    assert lines(view, "1", "3") == ["p.f: gained c=2"]
    assert lines(view, "3", "1") == ["p.f: lost c=2"]


def test_an_id_does_not_depend_on_the_releases_compared(view_of):
    view = view_of(
        snapshot("1", function("p.f", "a")),
        snapshot("2", function("p.f", "a")),
        snapshot("3", function("p.f", "a, b=1")),
    )
    ids = {changes(view, old, "3")[0].id for old in "12"} | {view.history(view.op("f"))[0].id}
    # Waiver files name ids, so this one may never change.
    assert ids == {"b51439f300252189"}


def test_internal_api_is_hidden_unless_it_is_an_operator(view_of):
    view = view_of(snapshot("1"), snapshot("2", function("p._f"), primitive("p._P")))
    assert lines(view) == ["p._P: added"]
    assert lines(view, internal=True) == ["p._P: added", "p._f: added"]


def test_a_definition_that_changes_file_is_one_move_and_its_public_path_has_one_history(view_of):
    view = view_of(
        snapshot("1", function("p.old.f", "a"), aliases={"p.f": "p.old.f"}),
        snapshot("2", function("p.new.f", "b"), aliases={"p.f": "p.new.f"}),
    )
    assert lines(view) == ["p.f: renamed a to b", "p.old.f: moved to p.new.f; still at p.f"]
    assert [summary(each) for each in view.history(view.op("p.f"))] == ["renamed a to b"]
    assert [each.kind for each in view.history(view.op("old.f"))] == ["OP_MOVED"]


def test_a_namesake_with_another_signature_is_no_move(view_of):
    view = view_of(snapshot("1", function("p.a.f", "x")), snapshot("2", function("p.b.f", "y, z")))
    assert lines(view) == ["p.a.f: removed", "p.b.f: added"]


def test_a_lost_alias_says_where_the_op_still_is(view_of):
    view = view_of(
        snapshot("1", function("p.m.f"), aliases={"p.f": "p.m.f"}), snapshot("2", function("p.m.f"))
    )
    assert lines(view) == ["p.f: removed here; still at p.m.f"]


def test_a_name_that_is_still_imported_was_not_removed(view_of):
    view = view_of(
        snapshot("1", module("p.a"), function("p.a.f", "x")),
        snapshot("2", module("p.a", names={"f": "p.b.f"}), function("p.b.f", "x")),
    )
    assert [each.kind for each in changes(view)] == ["OP_ADDED"]
    assert view.lifetime(view.op("p.a.f")).releases == ["1", "2"]


def test_a_method_that_moves_to_a_base_class_was_not_removed(view_of):
    classes = klass("p.Base"), klass("p.C", bases=("p.Base",), mro=("p.Base",))
    view = view_of(
        snapshot("1", *classes, method("p.C.m")), snapshot("2", *classes, method("p.Base.m"))
    )
    assert lines(view) == ["p.Base.m: added"]
    assert view.history(view.op("C.m")) == []


def test_nothing_is_claimed_outside_the_coverage(view_of):
    view = view_of(
        snapshot("1", function("p.a.f"), function("p.b.g")),
        snapshot("2", covers={"p.a": True}),
        snapshot("3"),
    )
    assert lines(view) == ["p.a.f: removed"]
    (removal,) = view.history(view.op("g"))
    assert (removal.from_release, removal.to_release) == ("1", "3")


def test_a_source_that_knows_less_hides_no_change_from_history(view_of):
    view = view_of(
        snapshot("1", function("p.f", "a", targets=("CPU",))),
        snapshot("2", function("p.f", "a, b=1"), covers={}),
        snapshot("3", function("p.f", "a, b=1", targets=("CPU", "GPU"))),
    )
    assert [(c.from_release, c.to_release, summary(c)) for c in view.history(view.op("f"))] == [
        ("1", "2", "gained b=1"),
        ("1", "3", "now supported on GPU"),
    ]
