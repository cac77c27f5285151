from tests.support.snapshots import function, record, snapshot
from tests.support.story import GENERATED

COMPARE = "/projects/mindspore/compare"


def test_with_no_releases_named_the_newest_is_compared_with_the_one_before(story, visit):
    page = visit(COMPARE)
    assert page.words("h1") == "mindspore 2.7.1 to 2.8.0"
    assert page.texts(".entries .path") == ["mindspore.ops.imag"]


def test_changes_are_listed_worst_first(story, visit):
    page = visit(f"{COMPARE}?from=2.7.0&to=2.7.1")
    assert page.texts(".totals .tag") == ["2 breaking", "1 risky", "1 safe"]
    assert page.texts("#removed .path") == [f"{GENERATED}.TableEvict"]
    assert page.texts("#breaking .path") == ["mindspore.ops.Transpose"]
    assert "input_perm=..." in page.words("#breaking .broken")
    assert "mindspore.ops.Transpose" in visit(page.select_one("#breaking .evidence")["href"]).words(
        ".answer"
    )


def test_filters_stay_in_the_form_and_in_every_link(story, visit, client):
    page = visit(
        f"{COMPARE}?from=2.7.0&to=2.8.0&severity=risky&severity=safe&prefix=mindspore.ops.p"
    )
    assert page.texts(".entries .path") == ["mindspore.ops.pad"]
    assert [box["value"] for box in page.select("[checked]")] == ["risky", "safe"]
    assert page.texts("[selected]") == ["2.7.0", "2.8.0"]
    backwards = visit(COMPARE + page.link("Reverse"))
    assert "a downgrade" in backwards.words(".heading")
    assert backwards.texts(".entries .path") == ["mindspore.ops.pad"]
    assert "Transpose" not in client.get(page.link("As a file")).text


def test_internal_changes_are_one_link_away(story, visit):
    page = visit(COMPARE, to="2.7.1")
    assert "mindspore._helper" not in page.texts(".path")
    wider = visit(COMPARE + page.link("1 change to internal API"))
    assert "mindspore._helper" in wider.texts(".path")


def test_the_markdown_is_what_the_command_prints(story, visit, client, opcat):
    printed = opcat("changelog", "mindspore", "2.7.0", "2.8.0").stdout
    page = visit(f"{COMPARE}?from=2.7.0&to=2.8.0")
    assert page.textarea.get_text() == client.get(page.link("As a file")).text == printed


def test_a_long_comparison_is_paged_without_loss(database, visit):
    names = [f"f{number:04}" for number in range(2100)]
    added = (function(f"demo.{name}") for name in names)
    record(database, snapshot("1", function("demo.gone")), snapshot("2", *added))
    first = visit("/projects/demo/compare")
    second = visit("/projects/demo/compare" + first.link("Next"))
    listed = first.texts(".entries .path") + second.texts(".entries .path")
    assert listed == ["demo.gone", *names]
    assert second.texts("#added h2") == ["Added 2,100, with 101 on this page"]
    assert first.texts(".contents a")[:2] == second.texts(".contents a")[:2]
    assert second.link("Removed 1") == "?page=1#removed"


def test_a_partial_source_is_said_to_be_one(database, visit):
    record(
        database, snapshot("1", function("demo.f")), snapshot("2", function("demo.g"), covers={})
    )
    assert "Only part of 2 was seen" in visit("/projects/demo/compare").words("#not-covered")


def test_the_totals_say_that_they_are_filtered_or_partial(database, visit):
    gone = map(function, ["demo.a.f", "demo.b.f", "demo.c.f"])
    record(database, snapshot("1", *gone), snapshot("2", covers={"demo": True}))
    for query in ("prefix=demo.a&prefix=demo.b", "prefix=demo.a,+demo.b"):
        page = visit(f"/projects/demo/compare?{query}")
        assert page.texts(".entries .path") == ["demo.a.f", "demo.b.f"]
        assert page.select_one("[name=prefix]")["value"] == "demo.a demo.b"
        assert "Filtered from 3 changes in all" in page.words(".caveats")
        assert "2 is only partly known" in page.words(".caveats")


def test_a_common_cause_opens_the_page_and_its_changes_are_not_repeated(database, visit):
    paths = [f"demo.{name}" for name in "abcde"]
    old = (function(path, "verbose=0") for path in paths)
    record(database, snapshot("1", *old), snapshot("2", *map(function, paths)))
    page = visit("/projects/demo/compare")
    assert "The parameter verbose is gone" in page.words("#common-causes")
    assert page.texts(".entries .path") == list("abcde")


def test_the_changes_of_one_op_stand_under_its_name(database, visit):
    old, new = function("demo.f", "a, b"), function("demo.f", "x, y")
    record(database, snapshot("1", old), snapshot("2", new))
    page = visit("/projects/demo/compare")
    assert page.texts("#breaking .path") == ["demo.f"]
    assert len(page.select("#breaking li li .evidence")) == 2


def test_a_long_list_of_safe_changes_is_folded_and_a_total_leads_to_its_changes(database, visit):
    added = (function(f"demo.f{number}") for number in range(101))
    record(database, snapshot("1", function("demo.gone")), snapshot("2", *added))
    url = "/projects/demo/compare"
    page = visit(url)
    assert page.texts("section > details[open] h2") == ["Removed 1"]
    assert visit(url + page.link("101 safe")).texts("section > details[open] h2") == ["Added 101"]


def test_several_kinds_can_be_chosen_and_links_keep_the_release(story, visit):
    page = visit(f"{COMPARE}?from=2.7.0&to=2.7.1&kind=op_removed&kind=parameter_renamed")
    assert [box["value"] for box in page.select("[checked]")] == ["op_removed", "parameter_renamed"]
    assert [each["href"].rpartition(".ops.")[2] for each in page.select(".entries .path")] == [
        "auto_generate.gen_ops_prim.TableEvict?release=2.7.0",
        "Transpose?release=2.7.1",
    ]
