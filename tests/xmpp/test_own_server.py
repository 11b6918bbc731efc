"""The server that docs/agents.md tells users to set up."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from support.agents import DIETICIAN, OSTEND, OWNER, result, until
from support.prosody import free_port
from support.requirements import program

PAGE = Path(__file__).parents[2] / "docs" / "agents.md"


@pytest.mark.slow
def test_the_documented_commands_give_a_server_that_two_agents_can_use(tmp_path):
    program("prosody")
    program("openssl")
    script = re.search(r"## A server of your own.*?```sh\n(.*?)```", PAGE.read_text(), re.DOTALL)[1]
    port, started = str(free_port()), []

    def start(*command):
        started.append(subprocess.Popen(command, cwd=tmp_path, start_new_session=True))
        return started[-1]

    def agent(name, peer, *arguments):
        account = ("--jid", f"{name}@localhost", "--peer", f"{peer}@localhost", "--server", f"127.0.0.1:{port}")
        login = ("--password-file", f"{name}.password", "--ca-file", "localhost.crt")
        return start(*OSTEND, "agent", *arguments, *account, *login, "--out", name, "--keys", "keys")

    try:
        start("sh", "-ec", script.replace("5222", port))
        until(lambda: (tmp_path / "localhost" / "accounts" / "bob.dat").exists())
        pair = agent("ann", "bob", "teacher", OWNER, "HighQuality"), agent("bob", "ann", "learner", DIETICIAN)
        assert [process.wait(120) for process in pair] == [0, 0]
    finally:
        for process in started:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
    assert result(tmp_path / "bob")["status"] == "agreed"
