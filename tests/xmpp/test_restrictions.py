"""Servers and machines that allow only what they must."""

import secrets
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from ostend.agents.xmpp import Network
from ostend.agents.xmpp.channel import Channel, Packet
from ostend.agents.xmpp.parts import Joiner, expanded, split
from support.agents import OSTEND, result
from support.dialogues import each, write

SMALL_STANZAS = "c2s_stanza_size_limit = 10000"


def test_parts_are_joined_only_when_none_is_missing():
    body = secrets.token_hex(20_000)
    parts, joiner = split("thread", body), Joiner()
    assert len(parts) > 2
    for lost in range(len(parts)):
        assert set(map(joiner.add, parts[:lost] + parts[lost + 1 :])) == {None}
        *before, packed = map(joiner.add, parts)
        assert not any(before) and expanded(packed) == ("thread", body)
    assert [joiner.add(part) for part in (b"", b"\0", b"\0\1", b"\0\1" + bytes(10_000))] == [None] * 4
    assert expanded(b"not compressed") is None


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--unsealed",)], ids=["sealed", "unsealed"])
def test_agents_finish_on_a_server_that_limits_stanzas_to_10000_bytes(make_prosody, agents, tmp_path, options):
    server = make_prosody(settings=SMALL_STANZAS)
    server.start()
    teacher = write(tmp_path, "teacher", each(range(700), "i:x{n} a :All .") + each(range(99), "i:x{n} a :Few ."))
    learner = write(tmp_path, "learner", each(range(700), "i:x{n} a :Any .") + each(range(99), "i:x{n} a :Rare ."))
    pair = agents.pair(server, teaches=(teacher, "Few"), learns=(learner,)).run(*options)
    assert max(map(len, (pair.folders["learner"] / "dialogue.jsonl").read_text().splitlines())) > 10_000
    assert result(pair.folders["learner"])["definition"] == "Rare"
    # An unsealed agent first tries a whole message, is cut off, and logs in again. So the server keeps its limit.
    assert (server.log.read_text().count("Authenticated as") > 2) == bool(options)


def test_an_unsealed_message_goes_in_parts_only_after_a_server_has_refused_it_whole():
    sent, failures, packet = [], [], Packet("thread", secrets.token_hex(20_000))
    connection = SimpleNamespace(post=sent.append, limits_stanzas=False)
    sender, receiver = (Channel(connection, side, "peer@localhost", print) for side in ("teacher", "learner"))
    sender.listeners.append(SimpleNamespace(abort=failures.append))
    sender.post(packet)
    assert sent.pop().body == packet.body
    sender.bounced("modify", "policy-violation", "")
    sender.post(packet)
    assert max(len(each.body) for each in sent) < 9000
    assert ([receiver.read(each) for each in sent][-1], failures) == (packet, [])


def test_a_societys_long_message_passes_such_a_server(make_prosody):
    server, body = make_prosody(settings=SMALL_STANZAS), secrets.token_hex(20_000)
    server.start()
    with Network(server.account(server.register("society"))) as network:
        assert network.carry("a", "b", body) == body


@pytest.mark.slow
def test_agents_finish_where_the_temporary_folder_is_noexec(prosody, agents, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    # The mount is private to the command, and ends with it.
    mounting = ("unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o noexec none "$0" && exec "$@"', temporary)
    if not shutil.which("unshare") or subprocess.run([*mounting, "true"], capture_output=True).returncode:
        pytest.skip("this system does not let a process mount a folder of its own")
    pair, cache = agents.pair(prosody), tmp_path / "cache"
    variables = {"launch": (*mounting, *OSTEND), "TMPDIR": str(temporary)}
    processes = [
        pair.start("teacher", OSTEND_CACHE=str(cache), **variables),
        pair.start("learner", OSTEND_CACHE=str(temporary / "cache"), **variables),
    ]
    for process in processes:
        process.succeeds()
    assert result(pair.folders["learner"])["status"] == "agreed"
    assert not list(cache.glob("ostend-*"))
