import pytest

from catalog.check.checking import LONGEST_CODE, MOST_NAMES
from tests.support.story import record_story

CHECK = """query($code: String!, $release: String, $from: String) {
  check(code: $code, project: "mindspore", release: $release, from: $from)
}"""
CODE = "from mindspore import ops\r\nops.Transpose()(1, input_perm=2)"


def test_code_is_checked_as_the_command_checks_it(database, ask):
    record_story(database)
    found = ask(CHECK, code=CODE, release="2.7.1", **{"from": "2.7.0"})["check"]
    assert [(each["line"], each["replacement"]) for each in found["findings"]] == [(2, "dims")]
    assert ask(CHECK, code=CODE, release="2.7.0")["check"]["findings"] == []


@pytest.mark.parametrize(
    ("code", "release", "cause"),
    [
        ("def (", None, "code.py:1:5: invalid syntax"),
        (CODE, "9", "has no release 9"),
        ("#" * (LONGEST_CODE + 1), None, "the limit is 200,000"),
        ("".join(f"x.a{n}\n" for n in range(MOST_NAMES + 1)), None, "the limit is 2,000"),
    ],
    ids=["syntax", "release", "length", "names"],
)
def test_what_cannot_be_checked_is_refused_with_its_cause(database, post, code, release, cause):
    record_story(database)
    (error,) = post(CHECK, code=code, release=release)["errors"]
    assert cause in error["message"]
