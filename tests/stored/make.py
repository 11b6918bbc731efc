"""Makes the stored runs of a release, given the Python in which that release is installed.

PYTHONPATH=tests python tests/stored/make.py PYTHON

What it makes is the record of that release, so it replaces nothing.
"""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from support.agents import Agents, until
from support.prosody import Prosody
from support.stored import ANSWERS, CONVERSATIONS, JIDS, PLACE, REVIEW, SECOND, SECOND_COMMANDS

HERE = Path(__file__).parent
KILLED = 9
DYING = """
import os
from ostend.agents.runs.folder import RunFolder
from ostend.agents.runs.journal import Journal
from ostend.societies import running

def append(self, lines, append=Journal.append):
    append(self, lines)
    if self.path and self.path.name in ("dialogue.jsonl", "runs.jsonl") and len(self.read()) >= {lines}:
        os._exit(9)

def write(self, files, *more, write=RunFolder.write):
    os._exit(9) if self.path and "result.json" in files else write(self, files, *more)

Journal.append, RunFolder.write = append, write
running.CHECKPOINT_SECONDS = running.PLAYING_TO_SAVING = 0
"""


def launch(like=None):
    """The release's command. Given a finished run, it dies two thirds of the way through the same one."""
    prelude = ""
    if like:
        journals = [like / name for name in ("dialogue.jsonl", "runs.jsonl", "first/dialogue.jsonl")]
        lines = next((len(file.read_text().splitlines()) for file in journals if file.exists()), 0)
        prelude = DYING.format(lines=lines * 2 // 3)
    return sys.argv[1], "-c", f"{prelude}\nfrom ostend.cli import main\nmain()"


def run(*arguments, like=None, typed=ANSWERS):
    done = subprocess.run([*launch(like), *arguments], input=typed, capture_output=True, text=True)
    assert done.returncode in ((KILLED,) if like else (0, 3)), (arguments, done.stderr)


def converse(root, made):
    with Prosody(root / "server") as server, Agents(root) as agents:
        state = {"OSTEND_LEDGER": str(made / "ledger"), "OSTEND_KEYS": str(made / "keys")}
        for jid in JIDS.values():
            server.register(jid)

        def start(side, arguments, out, like=None):
            peer = JIDS["learner" if side == "teacher" else "teacher"]
            given = (side, *arguments.split(), "--peer", peer, "--out", out)
            return agents.start(server, JIDS[side], *given, launch=launch(like), **state)

        for name, sides in CONVERSATIONS.items():
            finished, unfinished = made / "finished" / name, made / "unfinished" / name
            for process in [start(side, arguments, finished / side) for side, arguments in sides.items()]:
                process.succeeds()
            teacher = start("teacher", sides["teacher"], unfinished / "teacher")
            learner = start("learner", sides["learner"], unfinished / "learner", finished / "learner")
            assert learner.wait() == KILLED
            teacher.kill()

        # A staying learner learns one class, and is then cut off in its second lesson.
        staying = made / "finished/staying"
        learner = start("learner", "learner.ttl --stay", staying)
        start("teacher", "teacher.ttl Accepted", root / "first").succeeds()
        until((staying / "ontology.ttl").exists)
        learner.popen.send_signal(signal.SIGINT)
        learner.succeeds()
        staying = shutil.copytree(staying, made / "unfinished/staying/learner")
        learner = start("learner", "learner.ttl --stay", staying, made / "finished/agents/learner")
        teacher = start("teacher", "teacher.ttl Paper", staying.with_name("teacher"))
        assert learner.wait() == KILLED
        teacher.kill()


def main(root):
    os.chdir(shutil.copytree(HERE / "inputs", root / "inputs"))
    made = root / SECOND
    for name, command in SECOND_COMMANDS.items():
        run(*shlex.split(command), "--out", made / "finished" / name)
        run(*shlex.split(command), "--out", made / "unfinished" / name, like=made / "finished" / name)
    for state, like in (("finished", None), ("unfinished", made / "finished/learn")):
        run("review", made / "finished/align", "--all", "--out", made / state / "reviewed", like=like, typed=REVIEW)
    converse(root, made)
    for file in made.rglob("*.*"):
        if file.name.endswith(".lock"):
            file.unlink()
        elif file.is_file():
            file.write_bytes(file.read_bytes().replace(bytes(root), PLACE.encode()))
    shutil.copytree(made, HERE / SECOND)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch).resolve())
