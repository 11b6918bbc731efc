import json
from pathlib import Path
from xml.sax.saxutils import escape

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ostend.protocols import Message, PeerFault, decode, encode
from ostend.protocols.codec import MAX_BODY_BYTES, wire_size
from ostend.protocols.messages import Examples, Offer, Outcome, Proposal, Refusal, Reply, Sample, Validation
from ostend.protocols.reference import json_schema, state_diagram

DOCS = Path(__file__).parents[2] / "docs"
SCHEMA = jsonschema.Draft202012Validator(json.loads(json_schema()))

keys = st.text(min_size=1, max_size=20)
names = st.lists(keys | st.tuples(keys, keys), max_size=4).map(tuple)
contents = st.one_of(
    st.builds(Offer, iri=keys),
    st.builds(Reply, known=st.booleans(), count=st.integers(0, 99)),
    st.builds(Examples, members=names),
    st.builds(Sample, members=names, exhausted=st.booleans()),
    st.builds(Proposal, non_members=names),
    st.builds(Validation, wrong=names, unknown=names),
    st.builds(Refusal, reason=keys),
    st.builds(Outcome, status=st.sampled_from(["agreed", "stalled"]), labels=st.just(3), rounds=st.just(1)),
)
messages = st.builds(Message.of, st.integers(0, 999), st.sampled_from(["teacher", "learner"]), contents)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner, max_size=3),
    max_leaves=6,
)


def decodes_or_is_refused_safely(body):
    try:
        message = decode(body)
    except PeerFault as fault:
        assert str(fault).isascii()
        assert str(fault).isprintable()
        assert len(str(fault)) <= 500
    else:
        assert decode(encode(message)) == message


@given(messages)
def test_a_message_survives_the_wire_as_printable_ascii_that_fits_the_schema(message):
    body = encode(message)
    assert body.isascii()
    assert not any(character < " " for character in body)
    assert decode(body) == message
    SCHEMA.validate(json.loads(body))


@settings(max_examples=300)
@given(messages, st.data())
def test_fuzz_with_any_field_replaced(message, data):
    document = json.loads(encode(message))
    target = data.draw(st.sampled_from([document, document["content"]]))
    target[data.draw(st.sampled_from(sorted(target)) | st.text(max_size=600))] = data.draw(json_values)
    decodes_or_is_refused_safely(json.dumps(document))


@settings(max_examples=300)
@given(messages, st.integers(0, 200), st.integers(0, 5), st.text(st.characters(), max_size=5))
def test_fuzz_with_the_text_spliced(message, at, cut, insert):
    body = encode(message)
    decodes_or_is_refused_safely(body[:at] + insert + body[at + cut :])


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("", "malformed"),
        ("[" * 100_000, "malformed"),
        ('{"version": 1, "seq": "\ud800"}', "malformed"),
        (" " * (MAX_BODY_BYTES + 1), "larger than the limit"),
        ('{"version": 2}', "speaks version 3 .* upgrade the older agent"),
        (encode(Message.of(0, "teacher", Offer(iri="c"))).replace("query-if", "inform"), "must be query-if"),
        (encode(Message.of(0, "teacher", Offer(iri="c"))).replace('"c"', f'"{"c" * 2001}"'), "at most 2000"),
        (
            encode(Message.of(2, "teacher", Examples(members=("a",), non_members=("b",)))).replace('"b"', '"a"'),
            "both",
        ),
    ],
    ids=["empty", "nested", "surrogate", "oversized", "version", "performative", "long name", "contradiction"],
)
def test_a_bad_body_is_refused_with_its_cause(body, complaint):
    with pytest.raises(PeerFault, match=complaint):
        decode(body)


@given(names)
def test_wire_size_never_underestimates_the_escaped_text(page):
    escaped = escape(json.dumps(page, separators=(",", ":")), {'"': "&quot;", "'": "&apos;"})
    assert sum(map(wire_size, page)) + 2 >= len(escaped)


def test_the_docs_hold_the_current_schema_and_diagram():
    assert (DOCS / "message.schema.json").read_text() == json_schema()
    assert state_diagram() in (DOCS / "protocol.md").read_text()
