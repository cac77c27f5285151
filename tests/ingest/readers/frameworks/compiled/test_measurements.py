"""The data files of names that were measured."""

import pytest

from ingest.readers.frameworks.compiled.measurements import Measurements, measurements_of

BY_RELEASE = {
    "1.0.0": {"m": frozenset({"kept", "back"})},
    "1.1.1": {"m": frozenset({"kept", "new"}), "m.Empty": frozenset()},
    "1.10.0": {"m": frozenset({"kept", "new", "back"})},
}


def test_a_file_gives_back_what_was_measured():
    assert (
        Measurements.parse(Measurements.of(BY_RELEASE).text().encode()).by_release() == BY_RELEASE
    )


def test_a_patch_release_is_sure_only_of_what_both_of_its_neighbours_have():
    names = Measurements.of(BY_RELEASE).names_in("1.1.0")
    assert (names.possible["m"], names.certain["m"]) == ({"kept", "new"}, {"kept"})


@pytest.mark.parametrize("release", ["1.2.0", "2.0.0", "1.1.0a0", "1.1.0.dev1", "main"])
def test_nothing_is_said_of_another_minor_release_or_of_a_nightly(release):
    assert Measurements.of(BY_RELEASE).names_in(release) is None


@pytest.mark.parametrize("framework", ["mindspore", "pytorch"])
def test_the_shipped_files_are_as_the_tool_writes_them(framework):
    shipped = measurements_of(f"ingest.readers.frameworks.{framework}")
    assert Measurements.of(shipped.by_release()) == shipped
