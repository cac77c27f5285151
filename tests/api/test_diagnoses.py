from tests.support.story import record_story

EXPLAIN = """query($error: String!, $at: Position) {
  explain(error: $error, asOf: $at) { project path subject specifier replacement }
}"""


def test_an_error_is_explained_as_the_catalog_stood(database, ask):
    record_story(database)
    error = "TypeError: Transpose.__call__() got an unexpected keyword argument 'input_perm'"
    assert ask(EXPLAIN, error=error)["explain"] == [
        {
            "project": "mindspore",
            "path": "mindspore.ops.Transpose",
            "subject": "input_perm",
            "specifier": "==2.7.0",
            "replacement": "dims",
        }
    ]
    assert ask(EXPLAIN, error=error, at=0)["explain"] == []
    assert ask(EXPLAIN, error="ZeroDivisionError: division by zero")["explain"] == []
