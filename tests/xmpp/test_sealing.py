"""What a server can read and do when two agents seal their messages."""

import base64
import json
import re
import stat
import tracemalloc
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from spade.message import Message as Envelope

from ostend.agents import teach
from ostend.agents.xmpp.channel import Packet
from ostend.agents.xmpp.keys import Keyring, fingerprints_of
from ostend.agents.xmpp.sealing import SealedChannel
from ostend.base.errors import InputError
from ostend.protocols.codec import MAX_BODY_BYTES
from support.agents import DIETICIAN, OSTEND, OWNER, result, transcript

ANN, BOB = "ann@example.org", "bob@example.org"


class End:
    """One process's channel, with a list in place of the server."""

    def __init__(self, keys, own, peer, **given):
        self.sent, self.heard, self.failures, self.notices = [], [], [], []
        self.keyring = Keyring(own, keys, **given)
        connection = SimpleNamespace(post=self.sent.append, limits_stanzas=False)
        self.channel = SealedChannel(connection, "teacher", peer, self.notices.append, self.keyring)
        self.channel.listeners.append(SimpleNamespace(on_ready=lambda: None, abort=self.failures.append))

    def say(self, body):
        self.channel.post(Packet("thread", body))
        return self.sent[-1]

    def read(self, *envelopes):
        for envelope in envelopes:
            if packet := self.channel.read(envelope):
                self.heard.append(packet.body)


def exchange(one, other):
    """Pass on all that is sent, until both are silent. Gives all of it."""
    seen = []
    while one.sent or other.sent:
        assert len(seen) < 20
        for sender, receiver in ((one, other), (other, one)):
            while sender.sent:
                seen.append(sender.sent.pop(0))
                receiver.read(seen[-1])
    return seen


def meet(one, other):
    one.say("")
    return exchange(one, other)


@pytest.fixture
def ann(tmp_path):
    return End(tmp_path, ANN, BOB)


@pytest.fixture
def bob(tmp_path):
    return End(tmp_path, BOB, ANN)


def test_each_altered_byte_is_noticed_and_the_forgeries_crowd_out_nothing(ann, bob):
    meet(ann, bob)
    original = ann.say("yes")
    prefix, _, text = original.body.partition(":")
    data = base64.b64decode(text)
    for place in range(len(data)):
        altered = data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]
        bob.read(Envelope(body=f"{prefix}:{base64.b64encode(altered).decode()}"))
    bob.read(*(Envelope(body=original.body[:length]) for length in range(0, len(original.body) - 3, 7)))
    assert (bob.heard, bob.failures) == ([], [])
    bob.read(original)
    assert bob.heard == ["yes"]


def test_a_replay_is_ignored_now_and_after_either_side_restarts(ann, bob, tmp_path):
    recorded = meet(ann, bob)
    recorded += [ann.say("first"), ann.say("second")]
    exchange(ann, bob)
    bob.read(*recorded)
    assert bob.heard == ["first", "second"]

    later_ann, later_bob = End(tmp_path, ANN, BOB), End(tmp_path, BOB, ANN)
    later_bob.read(*recorded)
    assert (later_bob.heard, later_bob.channel.ready) == ([], False)
    meet(later_ann, bob)
    bob.read(*recorded)
    bob.say("still in touch")
    exchange(later_ann, bob)
    assert (bob.heard, later_ann.heard) == (["first", "second"], ["still in touch"])


@pytest.mark.parametrize("lost", range(4))
def test_a_handshake_outlasts_a_lost_stanza_and_a_forgery_before_each(ann, bob, lost):
    count = 0
    for _ in range(2):
        ann.say("")
        while ann.sent or bob.sent:
            sender, receiver = (ann, bob) if ann.sent else (bob, ann)
            envelope, count = sender.sent.pop(0), count + 1
            prefix, _, text = envelope.body.partition(":")
            if count - 1 != lost:
                forged = base64.b64decode(text)[:-1] + bytes([base64.b64decode(text)[-1] ^ 1])
                receiver.read(Envelope(body=f"{prefix}:{base64.b64encode(forged).decode()}"), envelope)
    bob.read(ann.say("heard"))
    assert (bob.heard[-1], ann.failures, bob.failures) == ("heard", [], [])


def test_both_sides_may_begin_at_once(ann, bob):
    bob.say("")
    meet(ann, bob)
    bob.read(ann.say("to bob"))
    ann.read(bob.say("to ann"))
    assert (ann.heard, bob.heard) == (["to ann"], ["to bob"])


def test_a_key_of_small_order_opens_no_session(ann):
    ann.read(Envelope(body=f"ostend-2-hello:{base64.b64encode(bytes(32)).decode()}"))
    assert (ann.sent, ann.failures, ann.channel.ready) == ([], [], False)


def test_the_sealing_of_the_last_release_is_refused_with_the_upgrade_step(ann):
    ann.read(Envelope(body=f"ostend-1-hello:{base64.b64encode(bytes(range(64))).decode()}"))
    assert not ann.channel.ready and "must upgrade" in ann.notices[0]


def test_a_reflection_is_ignored(ann, bob):
    ann.say("")
    for _ in range(5):
        if ann.sent:
            ann.read(ann.sent.pop())
    assert (ann.channel.ready, ann.failures, ann.keyring.expected(BOB)) == (False, [], None)
    ann.read(*meet(ann, bob), ann.say("mine"))
    assert (ann.heard, ann.failures) == ([], [])


def test_an_unsealed_message_is_never_heard(ann, bob):
    plain = Envelope(body='{"seq": 0}', thread="thread", metadata={"performative": "query-if"})
    bob.read(plain, Envelope(metadata={"performative": "subscribe"}))
    assert "takes only sealed messages" in bob.sent[0].body
    meet(ann, bob)
    bob.read(plain)
    assert (bob.heard, bob.failures, ann.heard, ann.failures) == ([], [], [], [])


def test_a_changed_key_stops_both_sides_until_its_fingerprint_is_given(ann, bob, tmp_path):
    meet(ann, bob)
    other = End(tmp_path / "elsewhere", ANN, BOB)
    meet(other, bob)
    assert f"has changed: it is {other.keyring.fingerprint}, and not {ann.keyring.fingerprint}" in str(bob.failures)
    assert f"fingerprint='{other.keyring.fingerprint}'" in str(*other.failures)
    assert (other.channel.ready, bob.keyring.expected(ANN)) == (False, ann.keyring.fingerprint)

    other = End(tmp_path / "elsewhere", ANN, BOB)
    meet(other, End(tmp_path, BOB, ANN, fingerprints={ANN: other.keyring.fingerprint}))
    assert (other.channel.ready, Keyring(BOB, tmp_path).expected(ANN)) == (True, other.keyring.fingerprint)


def test_a_given_fingerprint_holds_from_the_first_use(ann, tmp_path):
    bob = End(tmp_path, BOB, ANN, fingerprints={ANN: "0" * 40})
    meet(ann, bob)
    assert (len(ann.failures), len(bob.failures), bob.channel.ready) == (1, 1, False)
    assert Keyring(BOB, tmp_path).expected(ANN) is None


def test_short_messages_have_one_length_and_long_ones_shrink(ann, bob):
    meet(ann, bob)
    assert len({len(ann.say(json.dumps({"status": status})).body) for status in ("agreed", "inexpressible")}) == 1
    names = json.dumps([f"http://example.org/people#person{number}" for number in range(1000)])
    assert len(ann.say(names).body) < len(names) / 5


def test_a_body_is_expanded_only_just_past_the_limit(ann, bob):
    meet(ann, bob)
    ann.say("0" * 30_000_000)
    tracemalloc.start()
    bob.read(*ann.sent)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert MAX_BODY_BYTES < len(bob.heard[0]) < peak < 3_000_000


def test_fingerprints_as_people_paste_them():
    digits = "ab12" * 10
    assert fingerprints_of([" AB12" * 10], [ANN]) == {ANN: digits}
    assert fingerprints_of([f"Ann@example.org={digits}, {BOB}={'ab:12:' * 10}"], [ANN, BOB]) == dict.fromkeys(
        (ANN, BOB), digits
    )
    for text, peers, complaint in [
        (digits[1:], [ANN], "40 hex digits"),
        (digits, [ANN, BOB], "JID=FINGERPRINT"),
        (f"{BOB}={digits}", [ANN], "not a peer"),
        (f"{digits},{'0' * 40}", [ANN], "two fingerprints"),
    ]:
        with pytest.raises(InputError, match=complaint):
            fingerprints_of([text], peers)


def test_the_secret_key_is_private_and_is_not_replaced_when_damaged(ann, tmp_path):
    file = tmp_path / ANN / "secret.json"
    assert (stat.S_IMODE(file.stat().st_mode), stat.S_IMODE(file.parent.stat().st_mode)) == (0o600, 0o700)
    file.write_text('{"format": 1, "secret_key": "12"}')
    with pytest.raises(InputError, match=r"secret\.json is damaged"):
        Keyring(ANN, tmp_path)


def strings_in(value):
    if isinstance(value, dict | list):
        return set().union(*map(strings_in, value.values() if isinstance(value, dict) else value))
    return {value} if isinstance(value, str) else set()


@pytest.mark.slow
def test_the_servers_log_holds_no_name_class_or_label(make_prosody, agents, tmp_path):
    server = make_prosody(log_stanzas=True)
    server.start()
    pair = agents.pair(server, teaches=(OWNER, "HighQuality"), learns=(DIETICIAN,)).run()
    messages = transcript(pair.folders["learner"])
    assert messages == transcript(pair.folders["teacher"])
    teach(OWNER, DIETICIAN, "HighQuality", transport="memory", out=tmp_path / "alone")
    lesson = [each["content"] for each in transcript(tmp_path / "alone")]
    assert [each["content"] for each in messages[1 - len(lesson) :]] == lesson[1:]
    words = {re.split("[#/]", text)[-1] for text in strings_in([each["content"] for each in messages])}
    words = {word for word in words if len(word) > 6} | {"HighQuality", "members", "proposal", "outcome", "agreed"}
    assert len(words) > 50

    log = server.log.read_text()
    stanzas = [ElementTree.fromstring(each) for each in re.findall(r"RECV: (<message\b.*</message>)", log)]
    assert len(stanzas) >= len(messages)
    assert {child.tag for stanza in stanzas for child in stanza} == {"body", "{urn:xmpp:hints}no-store"}
    decoded = b"".join(base64.b64decode(stanza.findtext("body").partition(":")[2]) for stanza in stanzas)
    thread = json.loads((pair.folders["learner"] / "conversation.json").read_text())["thread"]
    assert [word for word in {*words, thread} if word in log or word.encode() in decoded] == []


MEDDLING = """
local st = require "util.stanza"
local busy, earlier = false, {}
local cancel = [[{"version":1,"seq":0,"sender":"teacher","performative":"cancel",
    "content":{"type":"cancel","reason":"forged"}}]]

module:hook("message/bare", function(event)
    local stanza = event.stanza
    local body, to, from = stanza:get_child_text("body"), stanza.attr.to, stanza.attr.from
    if busy or not body then return end
    busy = true
    local function send(receiver, sender, text)
        module:send(st.message({ to = receiver, from = sender, type = "chat" }, text))
    end
    send(to, from, body:sub(1, 50) .. (body:sub(51, 51) == "A" and "B" or "A") .. body:sub(52))
    send(from, to, body)
    send(to, from, cancel)
    if earlier[to] then send(to, from, earlier[to]) end
    earlier[to] = body
    module:log("info", "meddled")
    busy = false
end, 100)
"""


@pytest.mark.slow
def test_a_server_that_alters_reflects_forges_and_replays_changes_nothing(prosody, make_prosody, agents):
    server = make_prosody(modules=["meddling"])
    (server.folder / "mod_meddling.lua").write_text(MEDDLING)
    server.start()
    disturbed = agents.pair(server, "disturbed").run()
    assert server.log.read_text().count("meddled") >= len(transcript(disturbed.folders["teacher"]))
    assert disturbed.records() == agents.pair(prosody).run().records()


@pytest.mark.slow
def test_the_command_checks_a_fingerprint_and_stops_at_another_key(prosody, agents, tmp_path):
    pair = agents.pair(prosody)
    printing = agents.run(*OSTEND, "agent", "key", "--jid", pair.jids["teacher"])
    printing.succeeds()
    fingerprint = printing.stdout.strip()
    learner = pair.start("learner", "--fingerprint", fingerprint)
    impostor = pair.start("teacher", "--keys", tmp_path / "other", "--out", tmp_path / "impostor")
    assert f"and not {fingerprint}" in learner.fails(1)
    assert "expects another key" in impostor.fails(1)
    assert transcript(pair.folders["learner"]) == []
    pair.run()
    assert result(pair.folders["learner"])["status"] == "agreed"


@pytest.mark.slow
def test_agents_that_differ_in_sealing_both_say_so(prosody, agents):
    pair = agents.pair(prosody)
    sealed, unsealed = pair.start("learner"), pair.start("teacher", "--unsealed")
    sealed.says("sends unsealed messages")
    assert "takes only sealed messages" in unsealed.fails(1)
    assert transcript(pair.folders["learner"]) == []
