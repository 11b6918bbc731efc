"""How soon a dialogue on Prosody goes on after a kill, at each of its steps; and what the embedded server costs.

python benchmarks/recovery.py
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import ostend.agents.api  # noqa: F401 (a command has loaded it before its first conversation)
from ostend.agents.session.party import Party
from ostend.agents.xmpp import EmbeddedServer
from support.agents import Agents, transcript
from support.disturbances import kill_agent_at_each_step, kill_server_at_each_step
from support.prosody import Prosody
from support.scripted import Listener, Reciter


def recovery() -> None:
    print("| Killed | Restarts | Median seconds to the next message | Most | Same transcript and results |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, Prosody(folder) as server, Agents(folder) as agents:
        undisturbed = agents.pair(server).run().records()
        for victim in ("server", "teacher", "learner"):
            pair = agents.pair(server, victim)
            if victim == "server":
                delays = kill_server_at_each_step(pair, server)
            else:
                delays = kill_agent_at_each_step(pair, victim)
                delays = delays[: len(transcript(pair.folders[victim])) - 1]  # No message follows the last.
            same = "yes" if pair.records() == undisturbed else "no"
            figures = f"{len(delays)} | {statistics.median(delays):.1f} | {max(delays):.1f} | {same}"
            print(f"| {victim} | {figures} |", flush=True)


def embedded() -> None:
    def seconds_for(server: EmbeddedServer, pages: int) -> float:
        began = time.monotonic()
        server.converse(Party(Reciter([[str(page)] for page in range(pages)])), Party(Listener()))
        return time.monotonic() - began

    began = time.monotonic()
    with EmbeddedServer() as server:
        server.account("teacher")
        start = time.monotonic() - began
        first, later, long = (seconds_for(server, pages) for pages in (1, 1, 501))
    print("\n| Embedded server | Seconds |\n|---|---|")
    print(f"| Start | {start:.2f} |\n| First conversation, with SPADE's import | {first:.2f} |")
    print(f"| A later one | {later:.2f} |\n| Each further message | {(long - later) / 1000:.4f} |")


if __name__ == "__main__":
    recovery()
    embedded()
