from cProfile import Profile

import pytest
from starlette.requests import Request

from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.query.catalog import Catalog
from catalog.web.pages.op import in_project
from tests.support.snapshots import (
    function,
    klass,
    method,
    module,
    primitive,
    public_modules,
    record,
    snapshot,
)
from tests.support.story import GENERATED

SYMBOLS = {
    "present": "=",
    "added": "+",
    "changed": "~",
    "removed": "x",
    "absent": ".",
    "unknown": "?",
}


def grid(page):
    """As a screen reader is told it, one character for each release."""
    return {
        row.th.get_text(): "".join(SYMBOLS[mark["aria-label"]] for mark in row.select(".mark"))
        for row in page.select(".grid tbody tr:not(.group)")
    }


def signature(page):
    return page.texts(".signature .indented")


def test_each_parameter_says_since_when(story, visit):
    assert signature(visit("/op/EmptyLike")) == [
        "input, since 2.7.0 or earlier",
        "dtype=None, since 2.7.0 or earlier",
        "pin_memory=False, since 2.7.1",
    ]


def test_separators_and_stars_are_where_python_has_them(database, visit):
    record(
        database, snapshot("1", function("demo.f", "a, /, b, *, c: int = 1", "*rest, d, **more"))
    )
    assert visit("/op/f").texts(".signature .indented code") == [
        *["a,", "/,", "b,", "*,", "c: int = 1,"],
        *["*rest,", "d,", "**more,"],
    ]


def test_the_grid_shows_what_came_changed_and_went(story, visit):
    assert grid(visit("/op/Transpose")) == {
        "Transpose": "=~=",
        "input": "===",
        "dims": ".+=",
        "input_perm": "=x.",
    }
    assert grid(visit("/op/pad"))["mode"] == "=~="


def test_a_change_has_its_severity_its_broken_call_and_its_evidence(story, visit):
    page = visit("/op/Transpose")
    assert page.texts(".changes .tag") == ["breaking", "inferred"]
    assert "renamed input_perm to dims" in page.words(".changes")
    assert "input_perm=..." in page.words(".broken code")
    assert page.select_one(page.select_one(".grid a.changed")["href"])
    evidence = visit(page.link("evidence"))
    assert "(input, input_perm)" in evidence.words("#before")
    assert "(input, dims)" in evidence.words("#after")
    assert "mindspore-2.7.1-" in evidence.words()


def test_any_release_can_be_shown(story, visit):
    assert "input_perm" in visit("/op/Transpose", release="v2.7").words(".signature")
    assert "absent from this release" in visit("/op/imag", release="2.7.1").words("#signature")


def test_a_removed_op_is_shown_as_it_last_was(story, visit):
    page = visit("/op/TableEvict")
    assert page.words("#signature h2") == "In 2.7.0"
    assert "removed in 2.7.1" in page.texts(".heading .tag")
    assert page.words(".pin code") == "mindspore==2.7.0"


def test_what_a_source_did_not_cover_is_unknown_and_makes_since_inexact(database, visit):
    record(
        database,
        snapshot("1", function("demo.f", "x")),
        snapshot("2", function("demo.other"), covers={"demo.other": True}),
        snapshot("3", function("demo.f", "x, y=1", targets=("CPU",))),
    )
    page = visit("/op/f")
    assert grid(page) == {"f": "=?~", "x": "=?=", "y": ".?+", "CPU": "??="}
    assert signature(page)[1] == "y=1, since 3 or earlier"
    assert "Unknown" in visit("/op/f", release="2").words("#signature")


@pytest.fixture
def parallel_lines(database):
    old, new = function("demo.f", "x"), function("demo.f", "x, y=1")
    record(
        database,
        snapshot("1.0", old, day="2025-01-01"),
        snapshot("2.0", old, day="2025-02-01"),
        snapshot("1.0.post1", new, day="2025-03-01"),
        snapshot("2.0.post1", new, day="2025-03-01"),
    )


def test_a_backport_is_no_removal_on_the_next_line(parallel_lines, visit):
    page = visit("/op/f")
    assert grid(page)["y"] == ".+.+"
    assert page.texts("thead .branches") == ["2.0"]


def test_since_follows_the_shown_releases_own_line(parallel_lines, visit):
    assert signature(visit("/op/f"))[1] == "y=1, since 2.0.post1"
    assert signature(visit("/op/f", release="1.0.post1"))[1] == "y=1, since 1.0.post1"


def test_a_change_made_on_several_lines_is_told_once(parallel_lines, visit):
    page = visit("/op/f")
    assert page.texts(".episode .version") == ["2.0.post1", "1.0.post1"]
    assert len(page.select(".changes li")) == 1


def test_other_paths_are_kept_apart_from_namesakes(database, story, visit):
    schemas = [function(f"aten::{n}", kind=OpKind.SCHEMA) for n in ("transpose.int", "transpose_")]
    record(database, snapshot("2.0", *schemas, project="torch"))
    page = visit("/op/mindspore.ops.Transpose")
    assert page.texts("#paths a") == [f"{GENERATED}.Transpose"]
    assert page.texts("#namesakes a") == ["aten::transpose.int"]
    assert "matched by name" in page.words("#namesakes h2")
    assert visit(page.link("aten::transpose.int")).texts("#namesakes a") == [
        "mindspore.ops.Transpose"
    ]


def test_an_inherited_method_has_a_page(database, visit):
    child = klass("demo.Child", bases=("demo.Base",), mro=("demo.Base",))
    base = [klass("demo.Base"), method("demo.Base.run", "fast=True")]
    record(database, snapshot("1", module("demo"), child, *base))
    page = visit("/op/Child.run")
    assert page.words("h1") == "demo.Child.run"
    assert page.texts("#paths a") == ["demo.Base.run"]


def test_leaving_a_list_is_not_worded_as_a_removal(database, visit):
    kernel = Definition(OpKind.KERNEL, "Add", targets=("a1",), claim=Claim.LISTED)
    record(database, snapshot("1", kernel), snapshot("2", kernel.changed(defined_at="Abs")))
    page = visit("/op/Add")
    assert "no longer listed" in page.words(".answer")
    assert "removed" not in page.words("main > .heading, .answer, .changes")
    assert not page.select(".signature")


def test_a_short_name_leads_to_the_lasting_address(story, client):
    for url in ("/op/Transpose", "/projects/MindSpore/ops/ops.Transpose"):
        response = client.get(url, params={"release": "2.7.0"}, follow_redirects=False)
        assert (
            response.headers["location"]
            == "/projects/mindspore/ops/mindspore.ops.Transpose?release=2.7.0"
        )


def test_an_ambiguous_name_gets_a_choice(database, story, visit):
    record(database, snapshot("1", primitive("other.concat"), project="other"))
    paths = ["mindspore.mint.concat", "mindspore.ops.concat", "other.concat"]
    page = visit("/op/concat", 300)
    assert page.texts(".results a") == paths
    assert [visit(page.link(path)).words("h1") for path in paths] == paths


def test_a_misspelt_name_gets_suggestions(story, visit):
    assert visit("/op/Transpoze", 404).texts(".results a") == ["mindspore.ops.Transpose"]


def test_each_parameter_and_target_has_a_pin_of_its_own(database, visit):
    old, new = (
        function("demo.f", "x, y", targets=()),
        function("demo.f", "x, z=1", targets=("CPU",)),
    )
    record(database, snapshot("1", old), snapshot("2", new))
    page = visit("/op/f")
    assert list(zip(page.texts(".pins dt"), page.texts(".pins dd"), strict=True)) == [
        ("x", "Pin demo>=1"),
        ("z, CPU", "Pin demo>=2"),
        ("y", "Pin demo==1"),
    ]


def test_a_constant_shows_its_value_and_a_module_leads_to_its_members(database, visit):
    constant = Definition(OpKind.CONSTANT, "demo.nn.EPS", value="1e-06")
    modules = module("demo"), module("demo.nn")
    record(database, public_modules(snapshot("1", *modules, constant, function("demo.nn.f"))))
    assert visit("/op/EPS").words(".signature") == "EPS = 1e-06"
    page = visit("/op/demo.nn")
    assert not page.select(".signature, #stack")
    assert page.texts(".members") == ["Functions 1 f", "Constants 1 EPS"]
    assert visit(page.link("EPS")).words("h1") == "demo.nn.EPS"
    assert visit("/op/demo").texts(".members") == ["Modules 1 nn"]


def test_a_module_marks_what_is_deprecated_and_leads_to_its_changes(database, visit):
    def release(version, **going):
        own = function("demo.nn.f", **going), function("demo.nn._g"), function("demo.nn.sub.h")
        modules = module("demo.nn"), module("demo.other.nn")
        return public_modules(snapshot(version, *modules, *own, function("demo.k", f"x{version}")))

    record(database, release("1", deprecated=False), release("2", deprecated=True))
    page = visit("/op/demo.nn")
    assert page.texts(".members li") == ["f deprecated"]
    assert visit(page.link("Their changes since 1")).texts(".entries .path") == ["demo.nn.f"]
    assert not page.select("#paths")
    assert page.texts("#namesakes .path") == ["demo.other.nn"]


def test_a_deprecation_has_the_sources_words_and_the_way_out(database, visit):
    going = Deprecation("`f(<x>)` is slow.", "demo.g")
    f = function("demo.f", "x", deprecated=True, deprecation=going)
    (own,) = f.signatures
    x = own.parameters[0].changed(deprecation=Deprecation(replacement="input"))
    f = f.changed(signatures=(own.changed(parameters=(x,)),))
    before = function("demo.f", "x", deprecated=False)
    record(database, snapshot("1", before), snapshot("2", f, function("demo.g")))
    page = visit("/op/f")
    assert page.words(".answer").endswith("It is deprecated since 2; use demo.g.")
    assert page.words(".notice") == "Deprecated. f(<x>) is slow. Use demo.g instead."
    assert page.texts(".notice code") == ["f(<x>)"]
    assert page.link("demo.g") == "/projects/demo/ops/demo.g"
    assert page.words(".remark") == "Deprecated; use input."


def test_a_function_that_only_raises_says_what_it_says(database, visit):
    def raising(path):
        return Definition(OpKind.TOMBSTONE, path, deprecation=Deprecation(replacement="demo.g"))

    never = raising("demo.never")
    record(database, snapshot("1", function("demo.f")), snapshot("2", raising("demo.f"), never))
    assert "It now only raises; use demo.g." in visit("/op/f").words(".answer")
    assert "Use demo.g instead." in visit("/op/f", release="2").words("#signature")
    page = visit("/op/never")
    assert "in 2 it only raises." in page.words(".answer")
    assert page.link("demo.g") == "/search?q=demo.g"


def test_a_choice_says_what_each_op_is(database, visit):
    record(database, snapshot("1", function("a.Abs"), project="a"))
    record(database, snapshot("1", primitive("b.Abs"), project="b"))
    assert visit("/op/Abs", 300).texts(".results li") == ["a.Abs a function", "b.Abs b primitive"]


def test_targets_from_a_docstring_are_marked_as_documented(database, visit):
    prose = function("demo.f", file="demo/f.py", targets=("CPU",))
    record(database, snapshot("1", prose, function("demo.g", file="g.yaml", targets=("CPU",))))
    assert "CPU as documented" in visit("/op/f").words(".facts")
    assert "as documented" not in visit("/op/g").words(".facts")


def test_the_work_for_a_page_grows_no_faster_than_the_parameters(database):
    def calls_for(count):
        def release(version, default, size):
            names = ", ".join(f"p{number}={default}" for number in range(size))
            return snapshot(version, function("demo.f", names), project=f"of{count}")

        record(database, release("1", 0, count // 2), release("2", 1, count))
        named = {"project": f"of{count}", "name": "demo.f"}
        request = Request({"type": "http", "query_string": b"", "path_params": named})
        with Catalog(database).session() as session, Profile() as profile:
            assert in_project(request, session.view()).status_code == 200
        return sum(each.callcount for each in profile.getstats())

    calls_for(2)  # The first page compiles the templates.
    assert calls_for(400) < 4.5 * calls_for(100)
