import json
import re

import pytest
from markdown_it import MarkdownIt

from tests.support.snapshots import function, module, record, snapshot
from tests.support.story import GENERATED, record_story

RELEASES = ("changelog", "mindspore", "2.7.0", "2.7.1")


@pytest.fixture
def story(database, opcat):
    record_story(database)
    return opcat


def changes(result):
    return {each["path"]: each for each in json.loads(result.stdout)["changes"]}


def test_markdown_has_counts_then_the_worst_first_and_operators_before_other_api(story):
    assert story(*RELEASES).stdout.split("\n\n") == [
        "# mindspore 2.7.0 to 2.7.1",
        "**4 changes**: 2 breaking, 1 risky, 1 safe; 3 of them to operators. "
        "The public changes call for a major version; 2.7.0 to 2.7.1 is too small a step.",
        "## Removed (1)",
        "Breaking: code that uses one of these paths fails.",
        "### Operators",
        f"- `{GENERATED}.TableEvict`: removed.",
        "## Breaking (1)",
        "These are still there, but some use of them no longer works.",
        "### Operators",
        "- `mindspore.ops.Transpose`: renamed `input_perm` to `dims`. "
        "Breaks keyword callers: `Transpose()(input, input_perm=...)`.",
        "## Risky (1)",
        "### Other API",
        "- `mindspore.ops.pad`: default of `mode` changed from `'constant'` to `'edge'`.",
        "## New parameters and overloads (1)",
        "### Operators",
        f"- `{GENERATED}.EmptyLike`: gained `pin_memory=False`.",
        "## Not covered",
        "- Signatures and declarations were compared, not behaviour.\n"
        "- Left out: 1 change to internal API.\n",
    ]


def test_like_changes_share_a_line(database, opcat):
    names = ["p.a", "p.b", "p.c"]
    record(
        database,
        snapshot("1", *map(function, names), function("p.f", "x, y, z=1")),
        snapshot(
            "2",
            *(function(name, "out=None") for name in names),
            function("p.f", "*, x, y"),
            function("p.new.one"),
            function("p.new.two"),
        ),
    )
    lines = opcat("changelog", "demo", "1", "2").stdout.splitlines()
    assert "- 3 ops in `p`, gained `out=None`: `a`, `b`, `c`" in lines
    assert "- 2 ops in `p.new`, added: `one`, `two`" in lines
    start = lines.index("- `p.f`:")
    assert lines[start + 1].startswith("  - lost `z=1`.")
    assert lines[start + 2].startswith("  - `x`, `y` are now keyword-only")


def test_it_says_what_the_sources_did_not_cover(database, opcat):
    record(
        database,
        snapshot("1", covers={"": True, "p.broken": False}),
        snapshot("2", covers={"p.a": True}, name="fix.diff"),
    )
    text = opcat("changelog", "demo", "1", "2").stdout
    assert "Only part of 2 was seen, in `fix.diff`." in text
    assert (
        "1 module could not be read in 1 (compiled, broken, or not in the source): `p.broken`"
        in text
    )


def test_markup_in_a_source_stays_text(database, opcat):
    default = "'``<script>*x*[a](b)`'"
    record(
        database,
        snapshot("1", function("p.f", "x=0")),
        snapshot("<b>_2_", function("p.f", f"x={default}"), function("p.<i>`"), function("p.g")),
    )
    html = MarkdownIt().render(opcat("changelog", "demo", "1", "<b>_2_").stdout)
    assert "<code>'``&lt;script&gt;*x*[a](b)`'</code>" in html
    assert not any(tag in html for tag in ("<script", "<b>", "<i>", "<em>", "<a "))


def test_json_can_be_filtered(story):
    def paths(*flags):
        return sorted(changes(story(*RELEASES, "--format", "json", *flags)))

    assert paths("--severity", "risky") == ["mindspore.ops.pad"]
    assert paths("--kind", "OP_ADDED", "--internal") == ["mindspore._helper"]
    assert paths("--prefix", f"{GENERATED}.Tr") == [f"{GENERATED}.Transpose"]


def test_a_downgrade_is_the_reverse(story):
    found = changes(story("changelog", "mindspore", "2.7.1", "2.7.0", "--format", "json"))
    assert found[f"{GENERATED}.EmptyLike"]["severity"] == "BREAKING"
    assert found[f"{GENERATED}.TableEvict"]["kind"] == "OP_ADDED"


def test_fail_on_gives_way_to_waivers_until_they_expire(story, tmp_path):
    found = changes(story(*RELEASES, "--format", "json", "--fail-on", "breaking", status=1))
    ids = [each["id"] for each in found.values() if each["severity"] == "BREAKING"]
    waivers = tmp_path / "waivers.toml"

    def run(level, expires, status):
        tables = (f'[[waiver]]\nid = "{i}"\nreason = "unused"\nexpires = {expires}\n' for i in ids)
        waivers.write_text("".join(tables))
        return story(*RELEASES, "--fail-on", level, "--waivers", waivers, status=status)

    assert "## Waived (2)" in run("breaking", "2999-01-01", 0).stdout
    assert "1 change without a waiver" in run("risky", "2999-01-01", 1).stderr
    assert "expired on 2001-01-01" in run("breaking", "2001-01-01", 1).stderr


def test_waiving_all_that_a_module_had_waives_its_removal(database, opcat, tmp_path):
    names = ["p.m.f", "p.m.g"]
    old = snapshot("1", module("p"), module("p.m"), *map(function, names))
    record(database, old, snapshot("2", module("p")))
    waivers, text = tmp_path / "waivers.toml", ""
    for name, status in zip(names, [1, 0], strict=True):
        history = opcat("history", name, "--format", "json").stdout
        (found,) = re.findall(r'"id": "(\w+)"', history)
        text += f'[[waiver]]\r\nid = "{found}"\r\nreason = "unused"\r\n'
        waivers.write_bytes(text.encode("utf-16"))
        flags = "--fail-on", "breaking", "--waivers", waivers
        opcat("changelog", "demo", "1", "2", *flags, status=status)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[waiver", "line 1"),
        ('[[waiver]]\nid = "a"', "needs `reason`"),
        ('[[waiver]]\nid = "a"\nreason = "r"\nexpiry = 2030-01-01', "expiry is not one of"),
        ('[[waiver]]\nid = "a"\nreason = "r"\nexpires = "soon"', "must be a day"),
        ('id = "a"', "only [[waiver]] tables"),
    ],
)
def test_a_bad_waiver_file_is_refused_with_the_cause(opcat, tmp_path, text, cause):
    (tmp_path / "w.toml").write_text(text + "\n")
    assert cause in opcat(*RELEASES, "--waivers", tmp_path / "w.toml", status=2).stderr
