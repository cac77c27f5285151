import msgspec
from hypothesis import example, given
from hypothesis import strategies as st

from catalog.model.log import validity
from catalog.model.log.encoding import canonical, decode_definition, encode
from catalog.model.ops.definition import Definition, OpKind

TEXT = st.text(st.characters(max_codepoint=130) | st.characters(categories=["Cs", "Lo", "So"]))


@given(TEXT, st.dictionaries(TEXT, st.none() | TEXT))
@example("\x7f", {})
@example("\\ud800 \ud800 \x1f\b/", {"b": None, "B": None, "a_": None, "a": None})
def test_any_text_is_written_canonically_and_read_back(text, names):
    definition = Definition(OpKind.MODULE, text, names=names)
    body = encode(definition)
    assert body == canonical(msgspec.to_builtins(definition))
    assert decode_definition(body) == validity.definition(body) == definition
