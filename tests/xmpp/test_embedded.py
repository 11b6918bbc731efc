import asyncio
import os
import signal
import socket
import sys
import threading
import time
from dataclasses import replace

import psutil
import pytest

from ostend.agents.session.party import Party
from ostend.agents.xmpp import EmbeddedServer
from ostend.agents.xmpp.client import Client, Outage
from ostend.base.errors import OstendError
from support.agents import until
from support.scripted import Listener, Reciter

ENDLESS_FIT = """
import sys
from ostend.agents.session.party import Party
from ostend.agents.xmpp import EmbeddedServer
from support.scripted import Listener, Reciter

def think():
    print("fitting", file=sys.stderr, flush=True)
    while True:
        pass

try:
    with EmbeddedServer() as server:
        server.converse(Party(Reciter()), Party(Listener(think)))
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.fixture(scope="module")
def server():
    with EmbeddedServer() as running:
        yield running


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_server_holds_loopback_sockets_alone(server):
    child, seen = psutil.Process(server.pid), []
    server.converse(Party(Reciter()), Party(Listener(lambda: seen.extend(child.net_connections()))))
    assert {each.laddr.port for each in seen if each.status == "LISTEN"} == {server.account("teacher").port}
    assert len({each.raddr for each in seen if each.status == "ESTABLISHED"}) == 2
    assert {address.ip for each in seen for address in (each.laddr, each.raddr) if address} == {"127.0.0.1"}
    assert {each.type for each in seen} == {socket.SOCK_STREAM}
    assert child.children() == []


def test_no_message_arrives_while_the_server_is_frozen(server):
    heard_while_frozen = []

    def thaw():
        heard_while_frozen.extend(learner.heard)
        os.kill(server.pid, signal.SIGCONT)

    def freeze():
        if learner.heard == ["a"]:
            os.kill(server.pid, signal.SIGSTOP)
            threading.Timer(0.7, thaw).start()

    learner = Listener(freeze)
    server.converse(Party(Reciter()), Party(learner))
    assert (heard_while_frozen, learner.heard) == (["a"], ["a", "b"])


async def test_nobody_else_can_register_or_log_in(server):
    intruder = replace(server.account("teacher"), jid="other@localhost", password="guess")
    client = Client(intruder, [], print)

    def register(_):
        query = "<query xmlns='jabber:iq:register'><username>other</username><password>guess</password></query>"
        client.send_raw(f"<iq type='set' id='1'>{query}</iq>")
        return True

    client.register_feature("mechanisms", register, restart=True, order=100)
    for attempt in (client, Client(intruder, [], print)):
        with pytest.raises((Outage, OstendError)):
            await attempt.log_in()
        await attempt.close(1)


@pytest.mark.slow
def test_messages_keep_flowing_during_a_long_fit(server, monkeypatch):
    arrivals = []

    def record(self, data, original=Client.data_received):
        arrivals.append(data)
        original(self, data)

    def think():
        before, deadline = len(arrivals), time.monotonic() + 60
        while not any(b"body>" in data for data in arrivals[before:]):  # Never sleeps, as a fit does not.
            assert time.monotonic() < deadline

    monkeypatch.setattr(Client, "data_received", record)
    learner = Listener(think)
    server.converse(Party(Reciter([["a"]])), Party(learner))
    assert learner.heard == ["a"]


async def test_it_runs_under_a_callers_own_loop_and_leaves_that_alone(server):
    loop, policy, threads = asyncio.get_running_loop(), asyncio.get_event_loop_policy(), set(threading.enumerate())
    learner = Listener()
    server.converse(Party(Reciter()), Party(learner))
    assert learner.heard == ["a", "b"]
    assert (asyncio.get_event_loop(), asyncio.get_event_loop_policy()) == (loop, policy)
    assert set(threading.enumerate()) <= threads


def test_a_failure_in_a_role_reaches_the_caller(server):
    with pytest.raises(ZeroDivisionError):
        server.converse(Party(Reciter()), Party(Listener(lambda: 1 / 0)))


@pytest.mark.slow
def test_the_death_of_the_server_is_reported():
    with EmbeddedServer() as server, pytest.raises(OstendError, match=r"embedded XMPP server stopped"):
        server.converse(Party(Reciter()), Party(Listener(lambda: os.kill(server.pid, signal.SIGKILL))))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "during"),
    [(signal.SIGINT, "fit"), (signal.SIGKILL, "fit"), (signal.SIGKILL, "start")],
    ids=["ctrl-c in a fit", "kill in a fit", "kill at the start"],
)
def test_nothing_outlives_the_command(agents, tmp_path, ending, during):
    (temporary := tmp_path / "temporary").mkdir()
    path = os.pathsep.join(sys.path)
    parent = agents.run(sys.executable, "-c", ENDLESS_FIT, TMPDIR=str(temporary), PYTHONPATH=path)
    (child,) = until(psutil.Process(parent.popen.pid).children)
    if during == "fit":
        parent.says("fitting")
    parent.popen.send_signal(ending)
    assert parent.wait() == (130 if ending == signal.SIGINT else -signal.SIGKILL)
    assert parent.stderr in ("", "fitting\n")
    until(lambda: is_gone(child), "the server to end")
    assert list(temporary.iterdir()) == []
