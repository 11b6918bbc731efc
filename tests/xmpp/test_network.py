"""Many SPADE agents in one process."""

import os
import re
import signal

import psutil
import pytest

from ostend.agents.xmpp import Network
from ostend.base.errors import OstendError


@pytest.mark.slow
def test_agents_on_the_embedded_server_come_and_go_and_its_death_is_reported():
    others = set(psutil.Process().children())
    with Network() as network:
        (server,) = set(psutil.Process().children()) - others
        names = ["ann", "Bob Smith", "é/@"]
        for sender in names:
            for receiver in set(names) - {sender}:
                body = f'{{"to": "<{len(receiver)}>&"}}'
                assert network.carry(sender, receiver, body) == body
        assert sum(each.status == "ESTABLISHED" for each in server.net_connections()) == 3
        network.leave("ann")
        assert network.carry("Bob Smith", "ann", "back again") == "back again"
        os.kill(server.pid, signal.SIGKILL)
        with pytest.raises(OstendError, match="embedded XMPP server stopped"):
            network.carry("ann", "Bob Smith", "lost")


def test_agents_share_one_account_of_another_server_and_outlast_its_restart(make_prosody):
    server = make_prosody(log_stanzas=True)
    server.start()
    with Network(server.account(server.register("society"))) as network:
        assert network.carry("a", "b", "first") == "first"
        server.kill()
        server.start()
        assert network.carry("b", "c", "second") == "second"
    assert set(re.findall(r"RECV: <message.*<body>(\w+)<", server.log.read_text())) == {"first", "second"}
