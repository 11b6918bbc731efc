"""`ostend agent` as real processes."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

DATA = Path(__file__).parents[2] / "scenarios/data"
OWNER, DIETICIAN = DATA / "restaurant/owner.ttl", DATA / "restaurant/dietician.ttl"
ENGLISH, ITALIAN = DATA / "academic/english.ttl", DATA / "academic/italian.ttl"

PATIENCE = 120
"""Far longer than anything should take, even on a busy machine."""

OSTEND = (sys.executable, "-m", "ostend.cli")


def ostend_after(prelude):
    """The command, with some Python run in its process first."""
    return (sys.executable, "-c", f"{prelude}\nfrom ostend.cli import main\nmain()")


def until(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def transcript(folder):
    file = Path(folder, "dialogue.jsonl")
    return [json.loads(line) for line in file.read_text().split("\n")[:-1]] if file.exists() else []


def without_secrets(messages):
    """The meeting's content depends on secrets that are new for each conversation."""
    blinded = ("blinded", "evaluated", "shared")
    return [each | {"content": None} if each["content"]["type"] in blinded else each for each in messages]


def result(folder):
    """result.json, without what differs from one run to the next."""

    def timeless(pairs):
        return {key: value for key, value in pairs if key != "seconds"}

    return json.loads(Path(folder, "result.json").read_text(), object_pairs_hook=timeless)


class Process:
    def __init__(self, command, environment, log):
        self._stdout, self._stderr = log.with_suffix(".out"), log.with_suffix(".err")
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            self.popen = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )

    @property
    def stdout(self):
        return self._stdout.read_text()

    @property
    def stderr(self):
        return self._stderr.read_text()

    @property
    def running(self):
        return self.popen.poll() is None

    @property
    def paused(self):
        return self.running and psutil.Process(self.popen.pid).status() == psutil.STATUS_STOPPED

    def wait(self):
        return self.popen.wait(PATIENCE)

    def succeeds(self):
        assert self.wait() == 0, self.stderr

    def fails(self, code):
        """The one line of the error."""
        assert self.wait() == code, self.stderr
        *progress, error = self.stderr.splitlines()
        assert error.startswith("Error: ")
        assert not any("Error" in line or "Traceback" in line for line in progress), self.stderr
        return error

    def says(self, text):
        until(lambda: text in self.stderr or not self.running, repr(text))
        assert text in self.stderr, self.stderr
        return self

    def kill(self):
        self.popen.kill()
        self.popen.wait()


class Agents:
    """Starts processes, and kills those that are left when it exits."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self._processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()

    def run(self, *command, **variables):
        kept = {key: value for key, value in os.environ.items() if not key.startswith("OSTEND_") or "CACHE" in key}
        state = {"OSTEND_LEDGER": str(self.folder / "ledger"), "OSTEND_KEYS": str(self.folder / "keys")}
        environment = kept | state | {"OMP_NUM_THREADS": "1"} | variables
        log = self.folder / f"process-{len(self._processes)}"
        self._processes.append(Process(list(map(str, command)), environment, log))
        return self._processes[-1]

    def start(self, server, jid, *arguments, launch=OSTEND, **variables):
        return self.run(*launch, "agent", *arguments, **server.environment(jid) | variables)

    def pair(self, server, name="pair", **options):
        return Pair(self, server, self.folder / name, **options)


class Pair:
    """A teacher and a learner that can each be started any number of times, on the same folders.

    The default dialogue is short, and yet has every kind of step.
    """

    def __init__(self, agents, server, folder, teaches=(ENGLISH, "Student"), learns=(ITALIAN, "--threshold", 0.4)):
        self._agents, self._server = agents, server
        self._arguments = {"teacher": teaches, "learner": learns}
        self.jids = {side: server.register(side) for side in self._arguments}
        self.folders = {side: folder / side for side in self._arguments}

    def start(self, side, *more, **options):
        peer = self.jids["learner" if side == "teacher" else "teacher"]
        arguments = (side, *self._arguments[side], "--peer", peer, "--out", self.folders[side], *more)
        return self._agents.start(self._server, self.jids[side], *arguments, **options)

    def run(self, *more):
        for process in [self.start("learner", *more), self.start("teacher", *more)]:
            process.succeeds()
        return self

    def records(self):
        """All that must come out the same however the dialogue was disturbed."""
        return {
            side: (without_secrets(transcript(folder)), result(folder)) for side, folder in self.folders.items()
        }
