"""A learner that stays up, and peers that send it what they should not."""

import asyncio
import json
from itertools import count
from types import SimpleNamespace

import pytest

from ostend.agents.xmpp.folders import peer_folder, thread_folder
from ostend.agents.xmpp.limits import MAX_CONVERSATIONS, TokenBucket
from ostend.protocols.codec import MAX_BODY_BYTES, encode
from ostend.protocols.messages import Cancel, Examples, Message, NotUnderstood, Offer, Sample
from support.agents import DIETICIAN, OWNER, Agents, result, until
from support.peers import peer
from support.prosody import Prosody
from support.requirements import program

OFFER = Offer(iri="urn:test:class")
_threads = count()


@pytest.fixture(scope="module")
def staying(tmp_path_factory):
    """Each test takes a teacher's JID of its own from `teachers`."""
    program("prosody")
    folder = tmp_path_factory.mktemp("staying")
    with Prosody(folder / "server", settings="c2s_stanza_size_limit = 2000000") as server, Agents(folder) as agents:
        jid, teachers = server.register("learner"), [server.register("teacher") for _ in range(30)]
        arguments = (
            "learner",
            DIETICIAN,
            "--stay",
            "--open",
            "--unsealed",
            "--peer",
            ",".join(teachers),
            "--out",
            folder / "out",
        )
        process = agents.start(server, jid, *arguments, FORCE_COLOR="").says("Logged in")
        yield SimpleNamespace(server=server, jid=jid, teachers=teachers, process=process, out=folder / "out")
        assert process.running
        assert "Traceback" not in process.stderr


@pytest.fixture
async def teacher(staying):
    async with peer(staying.server, staying.teachers.pop(), staying.jid) as logged_in:
        await logged_in.invited()
        yield logged_in


async def settled(teacher):
    """Returns once the learner has dealt with all that this peer sent before."""
    thread = f"probe {next(_threads)}"
    teacher.say(thread, 0, OFFER)
    await teacher.hear(thread, "reply")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "seq", "reason"),
    [
        ("hello", 0, "malformed"),
        ("[" * 100_000, 0, "malformed"),
        ('{"version": 9, "seq": 2}', 2, "version"),
        ('{"seq": 2, "padding": "' + "x" * MAX_BODY_BYTES + '"}', 2, "larger than the limit"),
        (encode(Message.of(8, "teacher", Examples(members=("a",)))), 8, "out of turn"),
        (encode(Message.of(2, "teacher", Sample(members=("a",)))), 2, "out of turn"),
        (encode(Message.of(2, "learner", Examples(members=("a",)))), 2, "talks only to a teacher"),
    ],
    ids=["not json", "deep", "other version", "oversized", "wrong number", "wrong type", "wrong sender"],
)
async def test_a_bad_message_is_not_understood_and_the_dialogue_goes_on(teacher, body, seq, reason):
    teacher.say("thread", 0, OFFER)
    await teacher.hear("thread", "reply")
    teacher.send("thread", body)
    complaint = await teacher.hear("thread", "not-understood")
    assert complaint.seq == seq
    assert reason in complaint.content.reason
    teacher.say("thread", 2, Examples(members=("a",), exhausted=True))
    assert (await teacher.hear("thread", "outcome")).content.status == "unshared"


@pytest.mark.slow
async def test_only_an_offer_on_a_thread_opens_a_conversation(teacher, staying):
    teacher.say("unknown", 2, Examples(members=("a",)))
    teacher.send("rubbish", "[]")
    teacher.say("x" * 5000, 0, OFFER)
    assert "no record" in (await teacher.hear("unknown", "not-understood")).content.reason
    assert "malformed" in (await teacher.hear("rubbish", "not-understood")).content.reason
    assert "needs a thread" in (await teacher.hear(None, "not-understood")).content.reason
    assert not peer_folder(staying.out, teacher.client.boundjid.bare).exists()


@pytest.mark.slow
async def test_a_conversation_whose_folder_cannot_be_used_is_cancelled_until_it_can(teacher, staying):
    folder = thread_folder(staying.out, teacher.client.boundjid.bare, "thread")
    folder.mkdir(parents=True)
    (folder / "ontology.ttl").write_text("mine")
    teacher.say("thread", 0, OFFER)
    await teacher.hear("thread", "cancel")
    staying.process.says(f"{folder} already holds ontology.ttl")
    (folder / "ontology.ttl").unlink()
    teacher.say("thread", 0, OFFER)
    await teacher.hear("thread", "reply")


@pytest.mark.slow
async def test_a_broken_form_is_not_understood(teacher):
    form = "<x xmlns='jabber:x:data'><title>spade:x:metadata</title><field><value>1</value></field></x>"
    deep = "<a xmlns='urn:test'>" * 1500 + "</a>" * 1500
    teacher.client.send_raw(f"<message to='{teacher.other}' type='chat'><body>1</body>{form}{deep}</message>")
    await teacher.hear(None, "not-understood")


@pytest.mark.slow
async def test_a_complaint_is_never_answered(teacher):
    teacher.say("one", 4, NotUnderstood(reason="why"))
    teacher.send("two", "rubbish", "not-understood")
    teacher.send("three", '{"version": 9, "performative": "not-understood"}')
    teacher.say("four", 0, Cancel(reason="why"))
    await settled(teacher)
    assert [teacher.messages(thread) for thread in ("one", "two", "three", "four")] == [[]] * 4


@pytest.mark.slow
async def test_complaints_to_a_peer_that_only_sends_rubbish_run_out(teacher):
    for _ in range(60):
        teacher.send("thread", "rubbish")
    await settled(teacher)
    assert 20 <= len(teacher.messages("thread")) < 30


async def test_a_stranger_gets_no_answer_of_any_kind(teacher, staying):
    await settled(teacher)
    address = str(teacher.heard[0].sender)  # The learner's full JID.
    jid = staying.server.register("stranger")
    async with peer(staying.server, jid, staying.jid) as stranger:
        stranger.say("thread", 0, OFFER)
        stranger.send("thread", "rubbish")
        stranger.client.send_raw(f"<iq type='get' id='1' to='{address}'><ping xmlns='urn:xmpp:ping'/></iq>")
        await stranger.client.ping()
        received = []
        stranger.client.incoming_filter = lambda xml: received.append(xml.get("from")) or xml
        await settled(teacher)
        await stranger.client.ping()
    assert (stranger.heard, set(received)) == ([], {"localhost"})
    assert not peer_folder(staying.out, jid).exists()


@pytest.mark.slow
async def test_a_peer_gets_only_so_many_conversations_at_once(teacher, staying):
    threads = [f"thread {number}" for number in range(MAX_CONVERSATIONS + 1)]
    for thread in threads:
        teacher.say(thread, 0, OFFER)
    for thread in threads[:-1]:
        await teacher.hear(thread, "reply")
    assert len(list(peer_folder(staying.out, teacher.client.boundjid.bare).iterdir())) == MAX_CONVERSATIONS
    teacher.say(threads[0], 0, Cancel(reason="making room"))
    async with asyncio.timeout(60):
        while not teacher.messages(threads[-1]):
            teacher.say(threads[-1], 0, OFFER)
            await asyncio.sleep(0.2)


async def test_a_peers_text_becomes_no_path_and_no_terminal_escape(teacher, staying):
    jid, thread = teacher.client.boundjid.bare, "../../../escaped"
    teacher.say(thread, 0, Offer(iri="urn:test:../../escaped\x1b]0;title\x07[bold]"))
    await teacher.hear(thread, "reply")
    teacher.say(thread, 0, Cancel(reason="marker \x1b[2J\x9b1m\r\nError: [bold]forged"))
    await asyncio.to_thread(staying.process.says, "marker")
    (line,) = [line for line in staying.process.stderr.split("\n") if "marker" in line]
    assert line.isprintable()
    assert "[bold]forged" in line
    assert list(peer_folder(staying.out, jid).iterdir()) == [thread_folder(staying.out, jid, thread)]
    assert list(staying.out.parent.rglob("*escaped*")) == []
    assert (
        json.loads((thread_folder(staying.out, jid, thread) / "conversation.json").read_text())["thread"] == thread
    )


@pytest.mark.slow
async def test_a_flood_from_one_peer_does_not_hold_up_another(teacher, staying, agents, tmp_path):
    jid = staying.teachers.pop()
    honest = agents.start(
        staying.server, jid, "teacher", OWNER, "HighQuality", "--open", "--unsealed", "--peer", staying.jid
    )
    while honest.running:
        for number in range(20):
            teacher.send(f"thread {number}", "rubbish")
        await asyncio.sleep(0.1)
    honest.succeeds()
    (folder,) = peer_folder(staying.out, jid).iterdir()
    until((folder / "result.json").exists)
    assert result(folder)["status"] == "agreed"


@pytest.mark.parametrize("jid", ["..@host", "a%2f..@host", "é" * 500 + "@host", "a\\b*?@host"])
def test_a_jid_is_one_harmless_part_of_a_path(tmp_path, jid):
    folder = peer_folder(tmp_path, jid)
    folder.mkdir()
    assert list(tmp_path.iterdir()) == [folder]
    assert not set(folder.name) & set("/\\*?")


def test_a_token_bucket_refills_up_to_its_burst(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now)
    now = 0
    monkeypatch.setattr("ostend.agents.xmpp.limits.time", clock)
    allowance = TokenBucket(3, 0.5)
    assert [allowance.take() for _ in range(4)] == [True, True, True, False]
    now = 2
    assert [allowance.take() for _ in range(2)] == [True, False]
    now = 1000
    assert sum(allowance.take() for _ in range(10)) == 3
