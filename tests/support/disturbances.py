"""A dialogue between real processes in which something is killed at every step."""

import signal
import time

from support.agents import ostend_after, transcript, until

PAUSING = ostend_after("""
import os, signal
from ostend.runs.journal import Journal

def append(self, lines, append=Journal.append):
    append(self, lines)
    if self.path and self.path.name == "dialogue.jsonl":
        signal.raise_signal(signal.SIGSTOP)

Journal.append = append
""")
"""Freezes each time that it has recorded a message: before it answers one, and before it sends one."""


def kill_agent_at_each_step(pair, victim):
    """The seconds from each restart until the dialogue moved on."""
    other = pair.start("learner" if victim == "teacher" else "teacher")
    delays = []
    while True:
        started = time.monotonic()
        process = pair.start(victim, launch=PAUSING)
        until(lambda process=process: process.paused or not process.running, "the next message")
        delays.append(time.monotonic() - started)
        if not process.running:
            process.succeeds()
            other.succeeds()
            return delays[1:]
        process.kill()


def kill_server_at_each_step(pair, server):
    """The seconds from each restart until the next message arrived. Each message is first sent to a dead server."""
    processes = {side: pair.start(side, launch=PAUSING) for side in ("learner", "teacher")}
    delays, restarted = [], None

    def news():
        paused = [side for side, process in processes.items() if process.paused]
        return paused or (not any(process.running for process in processes.values()) and [None])

    while side := until(news, "the next message")[0]:
        if transcript(pair.folders[side])[-1]["sender"] == side:
            server.kill()
            server.start()
            restarted = time.monotonic()
        else:
            delays.append(time.monotonic() - restarted)
        processes[side].popen.send_signal(signal.SIGCONT)
    for process in processes.values():
        process.succeeds()
    return delays
