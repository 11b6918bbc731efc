"""Two agents on Debian's ejabberd with its rate limit, beside the same on Prosody with none.

Usage: python benchmarks/servers.py, with OSTEND_DATA set.
"""

import os
import re
import resource
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.agents import Agents, result, transcript
from support.ejabberd import Ejabberd
from support.prosody import Prosody, Server

DATA = Path(os.environ["OSTEND_DATA"], "populated-conference")


def align(server: Server, agents: Agents, name: str) -> list:
    link = ("--link", "local-name")
    pair = agents.pair(server, name, teaches=(DATA / "ekaw_eswc.ttl", *link), learns=(DATA / "cmt_eswc.ttl", *link))
    with server:
        began, used = time.monotonic(), cpu_seconds()
        processes = [pair.start(side) for side in pair.jids]
        for process in processes:
            process.says("Logged in")
        logged_in = time.monotonic()
        processes[0].says("individuals shared with")
        met = time.monotonic()
        for process in processes:
            assert process.popen.wait() == 0, process.stderr
        ended, used = time.monotonic(), cpu_seconds() - used
    messages = len(transcript(pair.folders["learner"]))
    seconds = f"{ended - began:.0f} | {ended - logged_in:.0f} | {ended - met:.1f}"
    print(f"| {name} | {messages} | {seconds} | {used:.0f} |", flush=True)
    return result(pair.folders["learner"])["correspondences"]


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main() -> None:
    print("| ekaw to cmt | Messages | Seconds | After the logins | After the meeting | Agents' CPU seconds |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder, Agents(folder) as agents:
        prosody = Prosody(Path(folder, "first"), log_stanzas=True)
        rows = align(prosody, agents, "Prosody")
        same = align(Ejabberd(Path(folder, "second")), agents, "ejabberd") == rows
        sent = sum(map(len, re.findall(r"RECV: (<message\b.*</message>)", prosody.log.read_text())))
    print(f"\nThe same {len(rows)} rows: {'yes' if same else 'no'}. Stanzas on Prosody, both ways: {sent:,} bytes.")


if __name__ == "__main__":
    main()
