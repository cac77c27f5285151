import codecs
import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.model.errors import BadInput
from ingest.readers.formats import decode_document
from tests.support.documents import facts, read_all, read_one

JSON_SAMPLES = {
    "ascendc": [{"name": "Mix", "compute_units": ["a"], "note": "größer"}],
    "op-plugin": {"torch_npu": {"v2.6": ["npu_mix"], "all_version": ["npu_old"]}},
    "snapshot": {
        "opcat_snapshot": 1,
        "project": "t",
        "release": "1.0",
        "ops": {"t.f": {"kind": "NAME", "attributes": {"compute_units": 1, "torch_npu": 2}}},
    },
}
SAMPLES = {
    **{name: json.dumps(each, indent=2, ensure_ascii=False) for name, each in JSON_SAMPLES.items()},
    "schemas": "# Größe\n- func: f(Tensor x) -> ()\n  variants: method",
}
SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "blank-lines": lambda text: f"\n{text}\n\n",
    "trailing-spaces": lambda text: text.replace("\n", "  \n"),
    **{
        encoding: lambda text, encoding=encoding: text.encode(encoding)
        for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
    },
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_format_is_recognised_by_content(name):
    assert read_one(SAMPLES[name]).source.reader == name


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_reads_the_same_however_it_was_saved(name, saving):
    assert facts(read_one(SAVINGS[saving](SAMPLES[name]))) == facts(read_one(SAMPLES[name]))


@pytest.mark.parametrize("name", JSON_SAMPLES)
def test_key_order_and_indentation_do_not_matter(name):
    compact = json.dumps(JSON_SAMPLES[name], sort_keys=True, separators=(",", ":"))
    assert facts(read_one(compact)) == facts(read_one(SAMPLES[name]))


@pytest.mark.parametrize("name", JSON_SAMPLES)
def test_json_that_is_cut_off_anywhere_is_refused(name):
    for length in range(len(SAMPLES[name])):
        with pytest.raises(BadInput):
            read_one(SAMPLES[name][:length])


def test_the_digest_is_of_the_bytes_as_given():
    data = "a\r\n".encode("utf-16")
    assert decode_document("input", data).sha256 == hashlib.sha256(data).hexdigest()


@pytest.mark.parametrize("name", ["ascendc", "op-plugin", "schemas"])
def test_a_file_that_names_no_release_asks_for_the_flag(name):
    with pytest.raises(BadInput, match="--release"):
        read_all(SAMPLES[name])


def test_a_forced_format_says_why_the_file_is_not_of_it():
    with pytest.raises(BadInput, match="line 1: expected a list"):
        read_one(SAMPLES["op-plugin"], format="ascendc")


ROW = '[{"name": "A", "compute_units": [],\n'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "input is empty"),
        ("[]", "lists nothing"),
        ("\nDear reader,\n", "line 2: 'Dear reader,' begins none of the formats"),
        (b"a\n\xe9", "line 2: this is not UTF-8"),
        (b"PK\x03\x04\x00\x00", "binary data"),
        (ROW + '"a": 1 "b": 2}]', "line 2, column 8: not valid JSON"),
        (ROW + '"name": "B"}]', "line 2: the key 'name' is given twice, first on line 1"),
        (ROW + '"a": NaN}]', "line 2: 'NaN' is not a finite number"),
        (ROW + '"a": 1e999}]', "line 2: '1e999' is not a finite number"),
        (ROW + '"a": ' + "9" * 5000 + "}]", "line 2: .* not a finite number"),
        (ROW + '"a": "\\ud800"}]', "line 2: .* half of a character"),
        (ROW + '"a": ' + "[" * 70 + "]" * 70 + "}]", "line 2: nested deeper"),
        (ROW + '"a": ' + "[" * 100_000, "line 2: nested deeper"),
        (ROW + '"a": 1}]\n[]', "line 3: more follows"),
    ],
    ids=lambda value: ascii(value[-16:]),
)
def test_a_doubtful_file_is_refused_with_the_line_and_cause(content, message):
    with pytest.raises(BadInput, match=message):
        read_one(content)


@given(st.sampled_from(list(SAMPLES.values())), st.data())
def test_a_damaged_file_gives_ops_or_a_refusal(text, data):
    whole = text.encode()
    start = data.draw(st.integers(0, len(whole)))
    noise = data.draw(st.binary(max_size=3) | st.text('[]{},:"\\1e-', max_size=4).map(str.encode))
    try:
        snapshot = read_one(whole[:start] + noise + whole[start + data.draw(st.integers(0, 9)) :])
    except BadInput as error:
        assert str(error).startswith("input")
    else:
        assert snapshot.entries
