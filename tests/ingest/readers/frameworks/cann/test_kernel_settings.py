import pytest

from catalog.model.errors import BadInput
from catalog.model.ops.definition import Claim, OpKind
from tests.support.documents import facts, read_one


def row(name, units, **settings):
    return {"name": name, "compute_units": units.split(), **settings}


def test_a_kernel_has_every_setting_for_each_of_its_units():
    options = {"b": ["-O2"], "unlisted": ["-g"]}
    snapshot = read_one([row("Mix", "b a", auto_sync={"a": False}, compile_options=options, x=1)])
    definition = snapshot.entries["Mix"].definition
    assert (snapshot.project, definition.kind) == ("cann", OpKind.KERNEL)
    assert (definition.targets, definition.claim) == (("a", "b"), Claim.LISTED)
    assert definition.attributes == {
        "auto_sync": {"a": False, "b": True},
        "impl_mode": {"a": "high_performance", "b": "high_performance"},
        "compile_options": {"a": [], "b": ["-O2"]},
        "x": 1,
    }


def test_names_differ_by_case():
    assert set(read_one([row("OneTwo", "a"), row("Onetwo", "a")]).entries) == {"OneTwo", "Onetwo"}


@pytest.mark.parametrize("default", [{"impl_mode": ""}, {"impl_mode": "high_performance"}])
def test_a_default_that_is_written_out_changes_nothing(default):
    written = read_one([row("Mix", "a", auto_sync=True, **default)])
    assert facts(written) == facts(read_one([row("Mix", "a")]))


def test_rows_add_up_with_the_last_auto_sync_and_the_first_of_the_rest():
    snapshot = read_one(
        [
            row("Mix", "a b", auto_sync=True, impl_mode="exact", compile_options={"b": ["-1"]}),
            row("Mix", "b c", auto_sync=False, impl_mode="fast", compile_options={"b": ["-2"]}),
        ]
    )
    assert snapshot.entries["Mix"].definition.attributes == {
        "auto_sync": {"a": True, "b": False, "c": False},
        "impl_mode": {"a": "exact", "b": "exact", "c": "fast"},
        "compile_options": {"a": [], "b": ["-1"], "c": []},
    }
    (warning,) = snapshot.source.warnings
    assert "Mix disagree on auto_sync for b" in warning


def test_rows_for_different_units_do_not_disagree():
    rows = [row("Mix", "a", auto_sync=True), row("Mix", "b", auto_sync=False)]
    assert read_one(rows).source.warnings == ()


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('{"name": "B"}', 'line 2: B needs "compute_units"'),
        ('{"compute_units": ["a"]}', 'line 2: this row needs a "name"'),
        ('{"name": "B", "compute_units": ["a"],\n"auto_sync": "no"}', "line 3: auto_sync of B"),
        ("3", "line 2: expected an object"),
    ],
)
def test_a_doubtful_row_is_refused_with_its_line(second, message):
    with pytest.raises(BadInput, match=message):
        read_one(f'[{{"name": "A", "compute_units": ["a"]}},\n{second}]')
