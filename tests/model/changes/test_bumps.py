import pytest

from catalog.model.changes.bumps import Bump, agrees
from catalog.model.releases.requirements import stricter_python, stricter_requirements


@pytest.mark.parametrize(
    ("old", "new", "enough_for"),
    [
        ("1.4.2", "2.0.0", "major minor patch"),
        ("1.4.2", "1.5", "minor patch"),
        ("1.4.2", "1.4.3", "patch"),
        ("1.4.2", "1.4.2.post1", "patch"),
        ("1.4.2", "2.0.0rc1", "major minor patch"),
        ("0.4.2", "1.0.0", "major minor patch"),
        ("0.4.2", "0.5.0", "major minor patch"),
        ("0.4.2", "0.4.3", "minor patch"),
        ("0.0.2", "0.0.3", "major minor patch"),
    ],
)
def test_a_step_in_the_numbers_allows_some_bumps(old, new, enough_for):
    assert [each for each in Bump if agrees(each, old, new)] == enough_for.split()


@pytest.mark.parametrize(
    ("old", "new"), [("2.0", "1.0"), ("1.0", "1.0.0"), ("main", "1.0"), ("2.0rc1", "2.0")]
)
def test_other_pairs_promise_nothing(old, new):
    assert agrees(Bump.MAJOR, old, new) is None


@pytest.mark.parametrize(
    ("old", "new", "listed"),
    [
        (">=3.8", ">=3.10", True),
        (">=3.8", ">=3.8,<3.13", True),
        ("", ">=3.9", True),
        (">=3.10", ">=3.8", False),
        (">=3.8", ">= 3.8.0", False),
        (">=3.8", "", False),
        (None, ">=3.9", False),
        (">=3.8", "three", False),
    ],
)
def test_only_a_narrower_python_is_listed(old, new, listed):
    assert bool(list(stricter_python(old, new))) == listed


@pytest.mark.parametrize(
    ("old", "new", "listed"),
    [
        ([], "numpy", True),
        (["numpy>=1"], "numpy>=2", True),
        (["numpy==1.2"], "numpy==1.3", True),
        (["numpy===1.2"], "numpy===1.3", True),
        (["hub"], "hub[fast]", True),
        (["numpy; extra == 'np'"], "numpy", True),
        (["numpy; os_name == 'nt'"], "numpy", True),
        (["numpy"], "numpy; os_name == 'nt'", False),
        (["Typing_Extensions (>=4.1)"], "typing-extensions>=4", False),
        (["numpy"], "pytest; (os_name == 'nt' and extra == 'dev')", False),
        (None, "numpy", False),
    ],
)
def test_only_a_new_or_narrower_requirement_is_listed(old, new, listed):
    assert bool(list(stricter_requirements(old, [new]))) == listed
