"""What real servers do: refuse a mechanism, limit bandwidth, bounce messages, and stand behind SRV records."""

import asyncio
import re
import socket
import threading
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import dns.asyncresolver
import dns.message
import dns.rcode
import dns.rrset
import psutil
import pytest
from spade.message import Message as Envelope

from ostend.agents.session.party import Party
from ostend.agents.xmpp import behaviour, runner
from ostend.agents.xmpp.accounts import account, locate
from ostend.agents.xmpp.agent import ConnectedAgent
from ostend.agents.xmpp.channel import Channel, Packet
from ostend.agents.xmpp.limits import Timeouts
from ostend.agents.xmpp.runner import converse
from ostend.base.errors import OstendError
from support.agents import DIETICIAN, PATIENCE, result, transcript, until
from support.ejabberd import PACKAGED, Ejabberd
from support.requirements import missing
from support.scripted import Listener, Reciter


@pytest.mark.slow
def test_a_dialogue_on_stock_ejabberd(agents, tmp_path):
    if not PACKAGED.exists():
        missing("Debian's ejabberd is not installed")
    server = Ejabberd(tmp_path / "server")
    pair = agents.pair(server)
    with server:
        pair.run()
        node = psutil.Process(server._process.pid)
        sockets = [each for process in (node, *node.children(True)) for each in process.net_connections()]
        assert {each.laddr for each in sockets} == {("127.0.0.1", server.port)}
        assert "check the JID and the password" in pair.start(
            "learner", "--out", tmp_path / "other", OSTEND_PASSWORD="wrong"
        ).fails(1)
    assert result(pair.folders["learner"])["status"] == "agreed"
    assert transcript(pair.folders["learner"]) == transcript(pair.folders["teacher"])


@pytest.mark.slow
def test_a_long_message_is_repeated_less_often_than_a_short_one(make_prosody):
    server = make_prosody(log_stanzas=True)
    server.start()

    def replies():
        return len(re.findall(r"RECV: <message.*disconfirm", server.log.read_text()))

    def think():
        if learner.heard[-1] != "last":
            before = replies()
            until(lambda: replies() >= before + 2, "two repeats of the learner's reply")

    learner = Listener(think)
    accounts = [server.account(server.register(side)) for side in ("teacher", "learner")]
    converse(Party(Reciter([[f"{number:1000}" for number in range(55)], ["last"]])), Party(learner), *accounts)
    assert len(re.findall(r"RECV: <message.{55000}", server.log.read_text())) == 1


@pytest.mark.slow
def test_a_long_message_that_was_said_during_an_outage_is_soon_repeated(make_prosody, monkeypatch):
    monkeypatch.setattr(behaviour, "RESEND_BYTES_A_SECOND", 1)  # So the usual repeat comes after the time-out.
    monkeypatch.setattr(runner, "IN_ONE_PROCESS", Timeouts(peer=20))
    server = make_prosody()
    server.start()

    class Interrupted(Reciter):
        def script(self, conversation):
            for content in super().script(conversation):
                if content.type == "examples":
                    server.kill()
                    time.sleep(0.5)
                    threading.Timer(0.5, server.start).start()
                yield content

    learner = Listener()
    accounts = [server.account(server.register(side)) for side in ("teacher", "learner")]
    converse(Party(Interrupted([["a name"]])), Party(learner), *accounts)
    assert learner.heard == ["a name"]


def test_a_peer_whose_server_cannot_be_reached_is_an_error_at_once(prosody, agents):
    """This server talks to no other, so it answers with an error and looks nothing up."""
    arguments = ("learner", DIETICIAN, "--peer", "ann@elsewhere.test", "--timeout", 0)
    error = agents.start(prosody, prosody.register("learner"), *arguments).fails(1)
    assert "the server does not deliver messages to ann@elsewhere.test (not-allowed" in error


@pytest.mark.slow
def test_a_peer_with_no_account_is_remarked_on_at_once_and_in_the_time_out(prosody, agents):
    arguments = ("learner", DIETICIAN, "--peer", "typo@localhost", "--timeout", 5)
    process = agents.start(prosody, prosody.register("learner"), *arguments)
    trouble = "typo@localhost is not logged in, or has no account (service-unavailable)"
    assert process.fails(1).endswith(trouble)
    assert process.stderr.splitlines().count(trouble) == 1


def test_a_server_that_goes_missing_is_waited_for_once_the_peer_has_spoken():
    notices, failures = [], []
    channel = Channel(None, "learner", "ann@example.org", notices.append)
    channel.listeners.append(SimpleNamespace(abort=failures.append))
    channel.bounced("cancel", "remote-server-not-found", "")
    assert (len(notices), len(failures)) == (0, 1)
    assert channel.read(Envelope(body="{}", thread="thread")) == Packet("thread", "{}", "")
    channel.bounced("cancel", "remote-server-not-found", "down\x1b[2J")
    assert (len(notices), len(failures), notices[0].isprintable()) == (1, 1, True)


@pytest.fixture
def zone(monkeypatch):
    """The SRV records that a name server on loopback gives, by name. No other name server is asked."""
    records, asked = {}, []

    def serve():
        with suppress(OSError):
            while (packet := listener.recvfrom(512))[0]:
                response = dns.message.make_response(dns.message.from_wire(packet[0]))
                asked.append(name := response.question[0].name.to_text())
                if name in records:
                    response.answer.append(dns.rrset.from_text(name, 60, "IN", "SRV", *records[name]))
                else:
                    response.set_rcode(dns.rcode.NXDOMAIN)
                listener.sendto(response.to_wire(), packet[1])

    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        resolver = dns.asyncresolver.Resolver(configure=False)
        resolver.port, resolver.nameservers = listener.getsockname()[1], ["127.0.0.1"]
        monkeypatch.setattr(dns.asyncresolver, "default_resolver", resolver)
        yield SimpleNamespace(records=records, asked=asked)
        listener.sendto(b"", listener.getsockname())
        thread.join()


SERVICE = "_xmpp-client._tcp.chat.test."


async def servers_of(jid, server=None):
    return [each.server for each in await locate(account(jid, "secret", server))]


async def test_srv_records_are_ordered_by_priority_and_then_by_weight(zone):
    zone.records[SERVICE] = ["20 100 3 last.test.", "10 1 2 light.test.", "10 60000 1 heavy.test."]
    orders = [await servers_of("ann@chat.test") for _ in range(5)]
    assert {order[2] for order in orders} == {"last.test:3"}
    assert orders.count(["heavy.test:1", "light.test:2", "last.test:3"]) >= 3


async def test_the_domain_itself_is_used_only_where_there_are_no_records(zone):
    assert await servers_of("ann@chat.test") == ["chat.test:5222"]
    zone.records[SERVICE] = ["0 0 0 ."]
    with pytest.raises(OstendError, match="has no XMPP server"):
        await servers_of("ann@chat.test")
    assert await servers_of("ann@chat.test", "host.test") == ["host.test:5222"]
    assert await servers_of("ann@localhost") == ["localhost:5222"]
    assert zone.asked == [SERVICE] * 2


@contextmanager
def refusing_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.mark.parametrize("certified", ["chat.test", "127.0.0.1"])
async def test_the_next_target_is_tried_and_its_certificate_must_be_for_the_jid(zone, make_prosody, certified):
    server = make_prosody(domain="chat.test", certified=certified)
    server.start()
    jid, notices = server.register("ann"), []
    agent = ConnectedAgent(
        account(jid, server.passwords[jid], None, server.ca_file), [], Timeouts(0), notices.append
    )
    with refusing_port() as dead:
        zone.records[SERVICE] = [f"1 0 {dead} 127.0.0.1.", f"2 0 {server.port} 127.0.0.1."]
        await agent.start()
        try:
            async with asyncio.timeout(PATIENCE):
                await agent.unless_given_up(agent.online.wait())
        except OstendError as error:
            notices.append(str(error))
        await agent.stop()
    (notice,) = notices
    assert (f"Logged in to {server.address}" if certified == "chat.test" else "not valid for 'chat.test'") in notice
