"""Makes the stored runs. They are the record of a release: run this only with that release on the path.

PYTHONPATH=tests python tests/stored/make.py
"""

import json
import shlex
import shutil
import tempfile
from pathlib import Path

from support.agents import Agents
from support.dialogues import ostend
from support.prosody import Prosody
from support.stored import AGENTS, ANSWERS, COMMANDS, PLACE

HERE = Path(__file__).parent
KEPT_BY_A_KILL = {"run.json", "dialogue.jsonl", "trace.jsonl", "runs.jsonl", "conversation.json"}


def converse(root):
    (root / "server").mkdir()
    with Prosody(root / "server") as server, Agents(root) as agents:
        jids = {side: server.register(side) for side in AGENTS}
        processes = []
        for side, peer in (("learner", "teacher"), ("teacher", "learner")):
            file, *rest = AGENTS[side].split()
            out = root / "finished/agents" / side
            arguments = (side, root / "inputs" / file, *rest, "--peer", jids[peer], "--out", out)
            processes.append(agents.start(server, jids[side], *arguments, OSTEND_LEDGER=str(root / "ledger")))
        for process in processes:
            process.succeeds()


def interrupt(folder):
    """Leaves what a kill would have left, two thirds of the way through."""
    for file in folder.iterdir():
        if file.is_file() and file.name not in KEPT_BY_A_KILL and file.stem != "answers":
            file.unlink()
    if (
        journal := next((f for f in (folder / "dialogue.jsonl", folder / "runs.jsonl") if f.exists()), None)
    ) is None:
        (folder / "trace.jsonl").unlink(missing_ok=True)
        return
    lines = journal.read_text().splitlines(keepends=True)
    kept = len(lines) * 2 // 3
    journal.write_text("".join(lines[:kept]) + lines[kept][:20])
    if (trace := folder / "trace.jsonl").exists():
        events = trace.read_text().splitlines(keepends=True)
        late = next((n for n, line in enumerate(events) if json.loads(line).get("seq", 0) >= kept), -1)
        trace.write_text("".join(events[:late]))


def main(root):
    shutil.copytree(HERE / "inputs", root / "inputs")
    for name, command in COMMANDS.items():
        done = ostend(*shlex.split(command), "--out", f"../finished/{name}", typed=ANSWERS, cwd=root / "inputs")
        assert done.returncode in (0, 3), done.stderr
    converse(root)
    shutil.copytree(root / "finished", root / "unfinished")
    for folder in ("align/reverse", "align/queries", "scenario/second"):
        shutil.rmtree(root / "unfinished" / folder)
    for manifest in (root / "unfinished").rglob("run.json"):
        interrupt(manifest.parent)
    for part in ("finished", "unfinished", "ledger"):
        for file in (root / part).rglob("*.*"):
            if file.name.endswith(".lock"):
                file.unlink()
            elif file.is_file():
                file.write_bytes(file.read_bytes().replace(bytes(root), PLACE.encode()))
        shutil.copytree(root / part, HERE / part)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch).resolve())
