"""What crosses the server, read from the stanzas themselves."""

import json
import re
import sys
from collections import defaultdict
from xml.etree import ElementTree

import pytest

from ostend.agents import Settings, teach
from ostend.agents.session.party import Party
from ostend.agents.teacher.role import TeacherRole
from ostend.agents.teacher.syllabus import Syllabus
from ostend.agents.xmpp.client import Client
from ostend.agents.xmpp.runner import converse
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.vocabulary import Vocabulary
from support.agents import DIETICIAN, ENGLISH, ITALIAN, OWNER, ostend_after, result, transcript
from support.indexes import make_index
from support.scripted import Listener, Reciter

PROTOCOL_WORDS = {
    "teacher", "learner", "query-if", "disconfirm", "inform", "request", "propose", "accept-proposal",
    "reject-proposal", "offer", "reply", "examples", "more-examples", "sample-request", "sample", "proposal",
    "validation", "outcome", "done", "class", "iri", "agreed",
}  # fmt: skip

WATCHING_SOCKETS = ostend_after("""
import sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.bind"):
        print("socket", *arguments[1][:2], file=sys.stderr)
    elif event.startswith(("socket.getaddrinfo", "socket.gethostby", "socket.getnameinfo")):
        print("lookup", arguments[0], file=sys.stderr)

sys.addaudithook(watch)

import aiodns  # It looks names up from C, where the hook would not see it.
aiodns.DNSResolver = lambda *_, **__: print("lookup by aiodns", file=sys.stderr)
""")


def strings_in(value):
    match value:
        case str():
            return {value}
        case dict():
            return strings_in(list(value.values()))
        case list():
            return set().union(*map(strings_in, value))
    return set()


def check_stanzas(stanzas, folder):
    """They hold the whole transcript, and no text but the class, names of individuals and the protocol's words."""
    bodies = {}
    for stanza in stanzas:
        parts = {child.tag.rpartition("}")[2]: child for child in stanza}
        assert set(parts) <= {"body", "x", "no-store"}
        assert {field.get("var") for field in parts["x"].iterfind("{*}field")} <= {"performative", "_thread_node"}
        if "body" in parts:
            message = json.loads(parts["body"].text)
            assert bodies.setdefault(message["seq"], message) == message
    assert [bodies[seq] for seq in sorted(bodies)] == transcript(folder)
    offer = bodies[0]["content"]
    assert offer["iri"].endswith("#HighQuality")
    assert re.fullmatch("[0-9a-f]*", offer["salt"])
    individuals = {name for file in (OWNER, DIETICIAN) for name in load(file).index.individuals}
    assert strings_in(list(bodies.values())) - PROTOCOL_WORDS - individuals == {offer["iri"], offer["salt"]}


@pytest.fixture(scope="module")
def in_memory(tmp_path_factory):
    folder = tmp_path_factory.mktemp("memory")
    teach(OWNER, DIETICIAN, "HighQuality", Settings(seed=3, open_names=True), transport="memory", out=folder)
    return folder


def test_stanzas_cross_pyjabber_and_give_the_result_of_the_memory_transport(in_memory, tmp_path, monkeypatch):
    received = defaultdict(bytes)

    def record(self, data, original=Client.data_received):
        received[self] += data
        original(self, data)

    monkeypatch.setattr(Client, "data_received", record)
    teach(OWNER, DIETICIAN, "HighQuality", Settings(seed=3, open_names=True), transport="xmpp", out=tmp_path)
    found = re.finditer(rb"<(\w+:)?message\b.*?</(\w+:)?message>", b"".join(received.values()), re.DOTALL)
    check_stanzas([ElementTree.fromstring(match[0]) for match in found], tmp_path)
    assert (transcript(tmp_path), result(tmp_path)) == (transcript(in_memory), result(in_memory))


@pytest.mark.slow
def test_unsealed_stanzas_cross_prosody_and_give_the_result_of_the_memory_transport(
    in_memory, make_prosody, agents
):
    server = make_prosody(log_stanzas=True)
    server.start()
    pair = agents.pair(server, teaches=(OWNER, "HighQuality", "--seed", 3), learns=(DIETICIAN, "--seed", 3))
    pair.run("--open", "--unsealed")
    logged = re.findall(r"RECV: (<message\b.*</message>)", server.log.read_text())
    check_stanzas([ElementTree.fromstring(stanza) for stanza in logged], pair.folders["learner"])
    assert transcript(pair.folders["teacher"]) == transcript(pair.folders["learner"]) == transcript(in_memory)
    assert (pair.folders["learner"] / "definition.ttl").read_text() == (in_memory / "definition.ttl").read_text()
    assert result(pair.folders["teacher"])["disclosed"] == result(in_memory)["disclosed"]


@pytest.mark.slow
def test_an_agent_dials_and_looks_up_only_its_server_even_after_losing_it(make_prosody, agents):
    server = make_prosody()
    server.start()
    pair = agents.pair(server)
    learner = pair.start("learner", launch=WATCHING_SOCKETS).says("Logged in")
    server.kill()
    learner.says("Lost the XMPP server")
    server.start()
    pair.start("teacher").succeeds()
    learner.succeeds()
    seen = {line for line in learner.stderr.splitlines() if line.startswith(("socket", "lookup"))}
    assert seen - {"lookup 127.0.0.1"} == {f"socket 127.0.0.1 {server.port}"}


@pytest.mark.slow
def test_a_hundred_thousand_names_get_through(prosody):
    names = [f"http://example.org/things#it's&{number}" for number in range(100_000)]
    teacher = Vocabulary(make_index({"urn:test:Wanted": names}))
    role = TeacherRole(Syllabus(teacher, Settings(examples="random", open_names=True)).offer("<urn:test:Wanted>"))
    learner = Listener()
    accounts = [prosody.account(prosody.register(side)) for side in ("teacher", "learner")]
    converse(Party(role), Party(learner), *accounts)
    assert sorted(learner.heard) == sorted(names)


def test_names_with_markup_and_control_characters_arrive_unchanged(prosody):
    names = ["</body><x/>", "\x00\x1b[2J\ufffe", "é😀 \"&amp;'", "]]>"]
    learner = Listener()
    accounts = [prosody.account(prosody.register(side)) for side in ("teacher", "learner")]
    converse(Party(Reciter([names])), Party(learner), *accounts)
    assert learner.heard == names


@pytest.mark.slow
def test_a_teacher_on_aioxmpp_teaches_the_learner(prosody, agents, tmp_path, pytestconfig):
    if sys.version_info >= (3, 13):
        pytest.skip("aioxmpp does not install on Python 3.13")
    index = load(ENGLISH).index
    (student,) = [row for row, iri in enumerate(index.classes) if iri.endswith("#Student")]
    members = {index.individuals[each] for each in index.types[[student]].indices}
    (tmp_path / "members.txt").write_text("\n".join(sorted(members)))
    (tmp_path / "others.txt").write_text("\n".join(sorted(set(index.individuals) - members)))
    pair = agents.pair(prosody, learns=(ITALIAN,))
    example = pytestconfig.rootpath / "examples/aioxmpp_teacher.py"
    without_ostend = (
        f"import runpy, sys; sys.modules['ostend'] = None; runpy.run_path({str(example)!r}, None, '__main__')"
    )
    learner = pair.start("learner", "--open", "--unsealed")
    teacher = agents.run(
        *(sys.executable, "-c", without_ostend, pair.jids["teacher"], pair.jids["learner"], "urn:example:Student"),
        *(tmp_path / "members.txt", tmp_path / "others.txt"),
        *("--host", "127.0.0.1", "--port", prosody.port, "--ca-file", prosody.ca_file),
        XMPP_PASSWORD=prosody.passwords[pair.jids["teacher"]],
    )
    teacher.succeeds()
    learner.succeeds()
    assert json.loads(teacher.stdout)["status"] == "agreed"
    assert result(pair.folders["learner"])["definition"] == "Studente"
    assert transcript(pair.folders["learner"])[-1]["content"]["type"] == "done"
