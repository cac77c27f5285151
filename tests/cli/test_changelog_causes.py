"""One cause is one entry, and every breaking entry says why."""

import json

import pytest

from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.dtypes import Dtypes
from catalog.model.ops.signature import Parameter, Signature, SignatureRole
from catalog.model.releases.listing import ListedRelease, Listing
from catalog.query.catalog import Catalog
from catalog.reports.wording.tallies import release_news
from catalog.store.write.recording import Author, Recorder
from tests.support.snapshots import function, klass, method, module, record, signature, snapshot

NAMES = ["any", "max", "min", "sum"]


def schema(name, text):
    return Definition(OpKind.SCHEMA, f"ns::{name}", signatures=(signature(text),))


def stub(path, *overloads):
    signatures = tuple(signature(each, documented=True) for each in overloads)
    return Definition(OpKind.FUNCTION, path, "p.pyi", signatures)


@pytest.fixture
def labels(database):
    """The type Label leaves the schemas, and Python loses what led to them."""
    kept = [schema(name, "dim: int") for name in NAMES]
    lost = [schema(f"{name}.label", "dim: Label") for name in [*NAMES, "relabel"]]
    old = [stub(f"p.{name}", "dim: int", "dim: str") for name in NAMES]
    new = [stub(f"p.{name}", "dim: int") for name in NAMES]
    others = [method("p.T.relabel"), function("p.onnx.sum"), schema("plain", "dim: int")]
    record(database, snapshot("1", *kept, *lost, *old, *others), snapshot("2", *kept, *new))


def changelog(opcat, *flags):
    return opcat("changelog", "demo", "1", "2", *flags).stdout


def test_a_type_that_leaves_schemas_functions_and_methods_is_one_entry(labels, opcat):
    blocks = changelog(opcat).split("\n\n")
    assert blocks[2:5] == [
        "## Common causes (10)",
        "- **The type `Label` is gone from 10 ops**: 10 changes, all breaking. "
        "Code that uses it fails.\n"
        "  - removed, in `ns::`: `any.label`, `max.label`, `min.label`, "
        "`relabel.label`, `sum.label`\n"
        "  - lost overloads, in `p`: `any`, `max`, `min`, `sum`\n"
        "  - removed, in `p.T`: `relabel`",
        "## Removed (2)",
    ]


def test_json_keeps_every_change_with_its_id_and_its_reason(labels, opcat):
    report = json.loads(changelog(opcat, "--format", "json"))
    (cause,) = report["causes"]
    alone = [each["path"] for each in report["changes"] if each["id"] not in cause["changes"]]
    assert (len(report["changes"]), alone) == (12, ["ns::plain", "p.onnx.sum"])
    assert all(each["reason"] or each["brokenCall"] for each in report["changes"])


def test_a_parameter_that_leaves_many_ops_is_one_entry_with_a_broken_call(database, opcat):
    paths = [f"p.{name}" for name in "abcde"]
    old = (function(path, f"x, verbose={n}") for n, path in enumerate(paths))
    record(database, snapshot("1", *old), snapshot("2", *(function(path, "x") for path in paths)))
    assert (
        "- **The parameter `verbose` is gone from 5 ops**: 5 changes, all breaking. "
        "Breaks positional and keyword callers, as in `a(x, verbose=...)`."
    ) in changelog(opcat).splitlines()


def test_a_cause_that_only_stubs_show_says_so_and_kwargs_is_none(database, opcat):
    def release(version, text):
        return snapshot(version, *(stub(f"p.{name}", text) for name in "abcde"))

    record(database, release("1", "x, y, **kwargs"), release("2", "x"))
    causes = json.loads(changelog(opcat, "--format", "json"))["causes"]
    assert [each["summary"] for each in causes] == [
        "The parameter y is gone from 5 ops, as documented"
    ]


def test_a_break_that_no_failing_call_shows_gives_its_reason(database, opcat):
    record(
        database,
        snapshot("1", function("p.f", "**kw"), schema("g", "*, a=0")),
        snapshot("2", function("p.f", "*, stop=0, **kw"), schema("g", "*, b=0, a=0")),
    )
    text = changelog(opcat)
    assert "`ns::g`: gained `b=0`. Existing arguments now come later" in text
    assert "1 breaking, 0 risky, 1 safe" in text


def test_a_type_that_only_left_annotations_is_not_said_to_be_gone(database, opcat):
    kept = [schema(name, "dim: int") for name in NAMES]
    lost = [schema(f"{name}.label", "dim: Label") for name in NAMES]
    old = [stub(f"p.{name}", "dim: int", "dim: Size, names") for name in NAMES]
    new = [stub(f"p.{name}", "dim: int") for name in NAMES]
    record(database, snapshot("1", *kept, *lost, *old), snapshot("2", *kept, *new))
    assert (
        "**The type `Label` is gone from 8 ops, and with it the parameter `names`**"
        in changelog(opcat)
    )


def test_a_class_shares_no_cause_with_a_function_of_its_name(database, opcat):
    def results(version, text):
        classes = (klass(f"p.results.{name}", text) for name in NAMES)
        lost = [schema(f"{name}.label", "dim: Label") for name in [*NAMES, "relabel"]]
        return snapshot(version, *classes, *(lost if text else [schema("plain", "")]))

    record(database, results("3", "indices"), results("4", ""))
    assert "**The type `Label` is gone from 5 ops**" in opcat("changelog", "demo", "3", "4").stdout


def test_a_cause_hides_no_replacement(database, opcat):
    lost = [schema(f"{name}.label", "dim: Label") for name in "abcdef"]
    lost[0] = lost[0].changed(deprecated=True, deprecation=Deprecation("", "ns::z"))
    record(database, snapshot("1", *lost), snapshot("2", schema("z", "")))
    text = changelog(opcat)
    assert "## Common causes (5)" in text
    assert "- `ns::a.label`: removed; use `ns::z`." in text


def test_a_name_that_leaves_many_classes_is_one_line(database, opcat):
    classes = [klass(f"p.{name}") for name in "ABC"]
    methods = [method(f"p.{name}.size") for name in "ABC"]
    record(database, snapshot("1", *classes, *methods), snapshot("2", *classes))
    assert "- 3 ops, removed: `size` of `p.A`, `p.B`, `p.C`" in changelog(opcat).splitlines()


def test_a_member_of_a_private_base_names_each_public_class_that_had_it(database, opcat):
    classes = [klass("p._B"), *(klass(f"p.{n}", bases=("p._B",), mro=("p._B",)) for n in "XY")]
    record(database, snapshot("1", *classes, method("p._B.m")), snapshot("2", *classes))
    assert "- `p.X.m` (also `p.Y.m`): removed." in changelog(opcat).splitlines()


def test_every_line_of_one_ops_breaks_has_its_call(database, opcat):
    record(
        database,
        snapshot("1", function("p.f", "a=0, b=0, c=0, **kw")),
        snapshot("2", function("p.f", "a, b, **kw")),
    )
    assert [line for line in changelog(opcat).splitlines() if line.startswith("  - ")] == [
        "  - lost `c=0`. Breaks positional callers: `f(a, b, c)`.",
        "  - `a` lost its default `0`. Breaks positional and keyword callers: `f()`.",
        "  - `b` lost its default `0`. Breaks positional and keyword callers: `f()`.",
    ]


def test_a_lost_keyword_that_kwargs_now_takes_gives_its_reason(database, opcat):
    old, new = function("p.f", "x, *, rate=1, **kw"), function("p.f", "x, **kw")
    record(database, snapshot("1", old), snapshot("2", new))
    assert "lost `rate=1`. Such a keyword now goes with the other" in changelog(opcat)


def test_what_was_not_read_is_called_what_it_is(database, opcat):
    holes = {"": True, "ns::": False, "aten::Bool": False, "host": False, "host.plugin": True}
    record(database, *(snapshot(version, covers=holes | {"p._C": False}) for version in "12"))
    assert changelog(opcat).splitlines()[-2:] == [
        "- 1 module could not be read in either release (compiled, broken, or not in the source)"
        ": `p._C`.",
        "- No definition was found for 1 operator that a release names "
        "(compiled, generated or closed): `aten::Bool`.",
    ]


def test_removals_and_deprecations_lead_with_their_way_out(database, opcat):
    def deprecated(path, *notice):
        return function(path, deprecated=True, deprecation=Deprecation(*notice))

    current = [function(path, deprecated=False) for path in ("p.b", "p.c")]
    record(
        database,
        snapshot("1", deprecated("p.a", "", "p.z"), *current, module("p.m"), function("p.m.f")),
        snapshot("2", deprecated("p.b", "", "p.y"), deprecated("p.c", "<b>Ends</b> in ``v_3``.")),
    )
    assert [line for line in changelog(opcat).splitlines() if line.startswith("- `")] == [
        "- `p.a`: removed; use `p.z`.",
        "- `p.m`: removed. The module had `f`.",
        "- `p.b`: deprecated; use `p.y`.",
        '- `p.c`: deprecated. "\\<b\\>Ends\\</b\\> in `v_3`."',
    ]


def test_the_totals_say_what_was_filtered_and_what_is_partly_known(database, opcat):
    record(
        database,
        snapshot("1", *map(function, ["p.a.f", "p.b.f", "p.c.f"])),
        snapshot("2", function("p.a.g", "x"), covers={"p": True}),
    )
    text = changelog(opcat, "--prefix", "p.a", "--prefix", "p.b", "--severity", "breaking")
    assert text.split("\n\n")[1] == (
        "**2 changes**: 2 breaking, 0 risky, 0 safe. "
        "Filtered from 4 changes in all: breaking; paths that start with `p.a` or `p.b`. "
        "2 is only partly known, so there may be more changes. "
        "The changes under the prefix call for a major version; 1 to 2 allows that."
    )


def test_kernels_that_lose_the_same_chips_share_a_line(database, opcat):
    def release(version, *chips):
        return snapshot(version, *(Definition(OpKind.KERNEL, k, targets=chips) for k in "ABC"))

    record(database, release("1", "a", "b"), release("2"))
    assert "- 3 kernels, no longer stated for `a`, `b`: `A`, `B`, `C`. It may" in changelog(opcat)


def test_the_totals_say_when_they_are_mostly_one_new_target(database, opcat):
    def release(version, *chips):
        kernels = (Definition(OpKind.KERNEL, f"K{n}", targets=chips) for n in range(100))
        return snapshot(version, *kernels)

    record(database, release("1", "a"), release("2", "a", "b"))
    assert "100 of the changes only add the target `b`." in changelog(opcat).split("\n\n")[1]


def test_a_kernel_that_enters_a_part_is_not_claimed_to_be_new(database, opcat):
    kernel = Definition(OpKind.KERNEL, "K")
    record(database, snapshot("1", part="nn"), snapshot("2", kernel, part="nn"))
    assert "it may ship in a closed package" in changelog(opcat).split("\n\n")[1]


def test_a_list_that_gains_a_fixed_length_has_a_reason_and_no_broken_call(database, opcat):
    def release(version, written):
        call = Signature(SignatureRole.CALL, (Parameter("size", type=written),))
        return snapshot(version, Definition(OpKind.SCHEMA, "ns::f", signatures=(call,)))

    record(database, release("1", "int[]"), release("2", "int[4]"))
    (change,) = json.loads(changelog(opcat, "--format", "json"))["changes"]
    assert (change["severity"], change["brokenCall"]) == ("BREAKING", None)
    assert change["reason"].startswith("PyTorch calls this incompatible")


def kernel(name, targets=("ascend950",), rows=None, **fields):
    table = rows and {"ascend950": Dtypes(("x", "y"), tuple(tuple(r.split()) for r in rows))}
    return Definition(OpKind.KERNEL, name, targets=targets, dtypes=table, **fields)


def test_a_heading_says_how_many_lost_a_target_and_how_many_gained_it(database, opcat):
    def release(version, having):
        chips = {name: ("ascend910b", "ascend950")[: 1 + (name in having)] for name in "ABCDEFG"}
        return snapshot(version, *(kernel(name, each) for name, each in chips.items()))

    record(database, release("1", "ABCDE"), release("2", "FG"))
    heading = "**The target `ascend950` is no longer stated for 5 kernels (2 gained it)**"
    assert heading in changelog(opcat)


@pytest.mark.parametrize("names", ["A", "ABCDE"])
def test_no_lost_combination_of_dtypes_is_left_out(database, opcat, names):
    kept = ["int8 int8", "bool bool"]
    old = (kernel(name, rows=[*kept, "int4 int8", "int8 bool", "bool int8"]) for name in names)
    record(database, snapshot("1", *old), snapshot("2", *(kernel(n, rows=kept) for n in names)))
    assert (
        "on `ascend950`, no longer takes `int4` for `x`; "
        "2 other combinations of dtypes for `x, y`: `bool, int8`; `int8, bool`"
    ) in changelog(opcat)


def test_what_only_left_a_list_is_not_counted_as_removed(database, opcat):
    listed = [kernel(name, claim=Claim.LISTED) for name in "ABC"]
    record(database, snapshot("1", *listed), snapshot("2", listed[0]))
    with Catalog(database).session() as session:
        view = session.view()
        old, new = view.inventory.project("demo").releases.values()
        news = release_news(new, old, view.tally(old, new), None)
    assert "0 removed, 2 no longer listed" in news


def test_it_says_which_releases_between_were_not_read(database, opcat):
    record(database, snapshot("1"), snapshot("2", function("p.f")))
    listing = Listing("index", tuple(map(ListedRelease, ["1", "1.9", "1.10", "2", "3"])))
    Recorder(database, Author("tester")).record_listing("demo", listing)
    assert "went unread, and a change may have come in any: `1.9`, `1.10`." in changelog(opcat)
